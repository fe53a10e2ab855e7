"""Who takes part."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.comparison.contest import select_candidates
from forest_core.comparison.outcome import Candidate
from forest_core.increment.models.group_learner import MIN_GROUP_TREES, GroupLearner, WithEffects
from forest_core.increment.models.inputs import AvailableInputs, Inputs
from forest_core.increment.models.linear import RESPONSE, GroupMean, Linear
from forest_core.increment.settings import IncrementSettings
from forest_core.models.anfis.training import MOST_RULES, Anfis
from forest_core.models.contract import Fitted, Model, needs_of
from forest_core.models.corrections import Corrected, corrector
from forest_core.models.groups import PerGroup
from forest_core.models.network.training import Network
from forest_core.models.trainers import Boosting

LABELS = {
    "linear": "Linear model",
    "mean": "Group mean",
    "network": "Neural network (MLP)",
    "anfis": "ANFIS",
    "xgboost": "XGBoost",
    "blend": "Blend of linear and XGBoost",
    "current": "Your model",
}
EQUATIONS = ("linear", "mean")
RECOMMENDED_UNITS, PUBLISHED_UNITS = 2, 21
MAX_BOOSTED_ROWS = 50_000


@dataclass(frozen=True)
class Blend(Model):
    models: tuple[Model, ...]

    @property
    def max_rows(self) -> float:
        return min(model.max_rows for model in self.models)

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedBlend":
        return FittedBlend(tuple(model.fit(table, seed) for model in self.models))


@dataclass(frozen=True, eq=False)
class FittedBlend(Fitted, kind="blend"):
    members: tuple[Fitted, ...]

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return np.mean([member.predict(table) for member in self.members], axis=0)

    @property
    def needs(self) -> tuple[str, ...]:
        return needs_of(*self.members)


def candidates(
    available: AvailableInputs, learners: dict[str, GroupLearner], settings: IncrementSettings, *own: Candidate
) -> list[Candidate]:
    """The linear model answers for groups that are too small for a learner."""
    linear = Linear(Inputs((*available.measured, *available.own)))
    models: dict[str, Model] = {"linear": linear, "mean": GroupMean()}

    def correcting(learner: Model) -> Corrected:
        """A learner that is trained on the linear model's errors inherits its faults on a file of few plots."""
        return Corrected(linear, learner, RESPONSE, "whole", by="group")

    for key, learner in learners.items():
        by_group = PerGroup(learner, "group", linear, MIN_GROUP_TREES)
        models[key] = by_group if settings.published else correcting(WithEffects(linear, by_group))
    if not settings.published:
        boosting = Boosting(rounds=100, depth=3, learning_rate=0.08, min_leaf_rows=20)
        boosted = correcting(corrector(boosting, Inputs((*linear.inputs.names, "species")), MAX_BOOSTED_ROWS))
        models |= {"xgboost": boosted, "blend": Blend((linear, boosted))}
    offered = [Candidate(key, LABELS[key], model, key in EQUATIONS) for key, model in models.items()]
    return select_candidates([*offered, *own], settings.models)


def group_learners(
    survivors: pd.DataFrame, available: AvailableInputs, settings: IncrementSettings, published: bool
) -> dict[str, GroupLearner]:
    chosen = settings.input_combination
    combinations = (available.combination(chosen),) if chosen else tuple(available.combinations.values())
    shape, memberships = settings.membership_shape, settings.memberships_per_input
    # Each input multiplies the rules, so Recommended leaves the user's own to the linear model.
    fuzzy_own = tuple(survivors[list(available.own)].select_dtypes("number")) if published else ()
    feasible = tuple(names for names in combinations if memberships ** len(names + fuzzy_own) <= MOST_RULES)
    if published:
        network = Network((settings.hidden_units or PUBLISHED_UNITS,), regularisation="early_stopping")
    else:
        units = settings.hidden_units or RECOMMENDED_UNITS + bool(available.own)
        network = Network((units,), regularisation="bayesian", max_epochs=30)
    anfis = Anfis(shape, memberships, patience=None if published else 10)
    return {
        "network": GroupLearner(network, combinations, available.own, published),
        "anfis": GroupLearner(anfis, feasible or combinations[:1], fuzzy_own, published),
    }
