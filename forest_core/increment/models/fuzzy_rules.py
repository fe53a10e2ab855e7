"""A trained ANFIS in the inputs' own units: its rules, and its memberships before and after training."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from forest_core.increment.models.group_learner import DATA_SETS
from forest_core.increment.wording import input_label
from forest_core.models.anfis.sugeno import Firing
from forest_core.models.anfis.training import TrainedAnfis
from forest_core.models.contract import Fitted
from forest_core.models.learners import FittedLearner
from forest_core.models.splits import sample_rows

LEVELS = {
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
}
CURVE_POINTS = 80
WEIGHED_TREES = 2000


@dataclass(frozen=True, eq=False)
class FuzzySystem:
    learner: FittedLearner

    @property
    def trained(self) -> TrainedAnfis:
        return cast(TrainedAnfis, self.learner.trained)

    @property
    def names(self) -> list[str]:
        return [input_label(name) for name in self.learner.encoding.mean.index]

    @property
    def levels(self) -> list[str]:
        return LEVELS[self.trained.memberships.parameters.shape[1]]

    def rules(self, trees: pd.DataFrame) -> pd.DataFrame:
        """Each rule's condition, its share of the firing on these trees, and its equation in cm a year."""
        learner, trained, encoding = self.learner, self.trained, self.learner.encoding
        slopes = learner.spread * trained.consequents[:, 1:] / encoding.spread.to_numpy()
        inputs = encoding.encode(learner.inputs(trees.iloc[sample_rows(len(trees), WEIGHED_TREES, 0)]))
        conditions = [
            " and ".join(f"{name} is {self.levels[level]}" for name, level in zip(self.names, rule, strict=True))
            for rule in trained.rules
        ]
        return pd.DataFrame(
            {
                "rule": np.arange(1, len(conditions) + 1),
                "if": conditions,
                "weight_percent": 100 * Firing(trained.memberships, inputs).strengths.mean(axis=1),
                "intercept": learner.mean
                + learner.spread * trained.consequents[:, 0]
                - slopes @ encoding.mean.to_numpy(),
            }
            | {f"× {name}": slope for name, slope in zip(self.names, slopes.T, strict=True)}
        )

    def memberships(self) -> pd.DataFrame:
        trained, encoding = self.trained, self.learner.encoding
        grid = np.linspace(trained.lowest, trained.highest, CURVE_POINTS)
        values = encoding.mean.to_numpy() + grid * encoding.spread.replace(np.inf, 0).to_numpy()
        before, after = trained.initial_memberships.degrees(grid), trained.memberships.degrees(grid)
        cells = pd.MultiIndex.from_product([encoding.mean.index, self.levels, range(CURVE_POINTS)]).to_frame(
            index=False
        )
        return pd.DataFrame(
            {
                "input": cells[0],
                "membership": cells[1],
                "value": np.broadcast_to(values.T[:, None], before.shape).ravel(),
                "before": before.ravel(),
                "after": after.ravel(),
            }
        )


def rules_table(fitted: Fitted, survivors: pd.DataFrame) -> pd.DataFrame:
    """As published, each group has four systems, whose outputs are averaged."""
    tables = [
        FuzzySystem(member).rules(survivors[survivors["group"] == group]).assign(group=group, data_set=data_set)
        for group, fit in fitted.by_group.items()
        for data_set, member in zip(DATA_SETS, fit.learners, strict=False)
    ]
    table = pd.concat(tables, ignore_index=True)
    keys = ["group", "data_set"] if table["data_set"].nunique() > 1 else ["group"]
    return table[[*keys, *table.columns.drop(["group", "data_set"])]]
