"""The network and ANFIS of one species group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.comparison.uncertainty import FittedRange
from forest_core.increment.models.inputs import MEASURED_COLUMNS, Inputs
from forest_core.increment.models.linear import RESPONSE, FittedLinear, Linear
from forest_core.models.contract import Fitted, Model, Trainer, needs_of
from forest_core.models.learners import Encoding, FittedLearner, Learner
from forest_core.models.splits import split_units
from forest_core.models.stored import unstored

MIN_GROUP_TREES = 20
MAX_GROUP_ROWS = 10_000
DATA_SETS = "ABCD"
INNER_FOLDS = 5


@dataclass(frozen=True)
class GroupLearner(Model):
    """Chooses among input combinations on its training trees, then trains once, or on the paper's four data sets."""

    trainer: Trainer
    combinations: tuple[tuple[str, ...], ...]
    own_inputs: tuple[str, ...] = ()
    averaged: bool = False

    def fit(self, trees: pd.DataFrame, seed: int = 0) -> "FittedGroup":
        inputs = Inputs((*best_combination(trees, self.combinations, seed), *self.own_inputs))
        learner = Learner(self.trainer, inputs, RESPONSE, MAX_GROUP_ROWS)
        spans = FittedRange.of(trees, MEASURED_COLUMNS).spans
        if not self.averaged:
            return FittedGroup(inputs, (learner.fit(trees, seed),), spans)
        data_set = split_units(np.arange(len(trees)), len(DATA_SETS), seed)
        members = tuple(learner.fit(trees[data_set != held], seed + held) for held in range(len(DATA_SETS)))
        return FittedGroup(inputs, members, spans, data_set)


@dataclass(frozen=True, eq=False)
class FittedGroup(Fitted, kind="group_learner"):
    inputs: Inputs
    members: tuple[FittedLearner, ...]
    spans: dict[str, tuple[float, float]]
    data_set: np.ndarray | None = unstored()  # for each training tree, the member that it validates

    def predict(self, trees: pd.DataFrame) -> np.ndarray:
        """Beyond the group's own sizes and crowding, growth stays as at the edge: DBH² would run away."""
        clipped = {name: trees[name].to_numpy().clip(*span) for name, span in self.spans.items()}
        held = pd.DataFrame({name: trees[name].array for name in self.inputs.own} | clipped, copy=False)
        return np.mean([member.predict(held) for member in self.members], axis=0)

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.spans, *self.inputs.own)

    @property
    def learners(self) -> tuple[FittedLearner, ...]:
        return self.members


def best_combination(trees: pd.DataFrame, combinations: tuple[tuple[str, ...], ...], seed: int) -> tuple[str, ...]:
    """Judged by least squares on held-out units, which costs next to nothing and is steadier than a network."""
    if len(combinations) == 1:
        return combinations[0]
    names = list(dict.fromkeys(name for combination in combinations for name in combination))
    values, observed = Inputs(tuple(names))(trees), trees[RESPONSE].to_numpy()
    design = np.column_stack([Encoding.of(values).encode(values), np.ones(len(trees))])
    fold = split_units(trees["unit"].to_numpy(), INNER_FOLDS, seed)

    def held_out_error(combination: tuple[str, ...]) -> float:
        terms, error = design[:, [*map(names.index, combination), -1]], 0.0
        for held in (fold == number for number in np.unique(fold)):
            products = terms[~held].T @ terms[~held] + np.eye(terms.shape[1])
            weights = np.linalg.solve(products, terms[~held].T @ observed[~held])
            error += np.sum((terms[held] @ weights - observed[held]) ** 2)
        return round(error, 9)

    return min(combinations, key=held_out_error)


@dataclass(frozen=True)
class WithEffects(Model):
    """The linear model supplies what the species and the user's own inputs add, and the learner the rest."""

    linear: Linear
    learner: Model

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedWithEffects":
        linear = self.linear.fit(table)
        rest = table[RESPONSE] - linear.effect(table, linear.inputs.own)
        return FittedWithEffects(linear, self.learner.fit(table.assign(**{RESPONSE: rest}), seed))


@dataclass(frozen=True, eq=False)
class FittedWithEffects(Fitted, kind="with_effects"):
    linear: FittedLinear
    learner: Fitted

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.linear.effect(table, self.linear.inputs.own) + self.learner.predict(table)

    @property
    def needs(self) -> tuple[str, ...]:
        return needs_of(self.linear, self.learner)

    @property
    def by_group(self) -> dict[str, Fitted]:
        return self.learner.by_group
