"""A learner that predicts what an equation gets wrong, so that it starts from forestry and not from nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from forest_core.models.contract import Fitted, Model, Trainer, needs_of
from forest_core.models.familiarity import Familiarity
from forest_core.models.inputs import Inputs
from forest_core.models.learners import FittedLearner, Learner
from forest_core.models.splits import sample_rows

CORRECTION = "correction"
MOST_CHANGE = 0.19  # of the equation's volume

Scale = Literal["ratio", "share_of_dbh", "whole"]
"""What the learner gives. With `whole` that is the response itself, and its gap to the equation is the correction."""


def corrector(trainer: Trainer, inputs: Inputs, max_rows: int = Learner.max_rows) -> Learner:
    return Learner(trainer, inputs, CORRECTION, max_rows, holds_range=True)


@dataclass(frozen=True)
class Corrected(Model):
    """The correction fades for trees unlike those of their stratum, and a ratio stays within `MOST_CHANGE`."""

    equation: Model
    learner: Model  # of the column `CORRECTION`
    response: str
    scale: Scale = "ratio"
    by: str = "stratum"

    @property
    def max_rows(self) -> float:
        return self.learner.max_rows

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedCorrected":
        equation, familiarity = self.equation.fit(table, seed), Familiarity.of(table, self.by)
        table = table.iloc[sample_rows(len(table), self.max_rows, seed)]
        observed, base = table[self.response].to_numpy(), equation.predict(table)
        correction = _correction(self.scale, observed, base, table)
        learner = self.learner.fit(table.assign(**{CORRECTION: correction}), seed)
        bias_correction = np.exp(np.var(correction - learner.predict(table)) / 2) if self.scale == "ratio" else 1.0
        return FittedCorrected(equation, learner, familiarity, self.scale, bias_correction)


@dataclass(frozen=True, eq=False)
class FittedCorrected(Fitted, kind="corrected"):
    equation: Fitted
    learner: Fitted
    familiarity: Familiarity
    scale: Scale
    bias_correction: float = 1.0

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        base, correction = self.equation.predict(table), self.learner.predict(table)
        weight = self.familiarity.weights(table)
        if self.scale == "whole":
            return base + weight * (correction - base)
        if self.scale == "share_of_dbh":
            return base + weight * correction * table["dbh_cm"].to_numpy()
        change = np.exp(correction) * self.bias_correction - 1
        return base * (1 + weight * change.clip(-MOST_CHANGE, MOST_CHANGE))

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*needs_of(self.equation, self.learner), *self.familiarity.needs]))

    @property
    def by_group(self) -> dict[str, Fitted]:
        return self.learner.by_group

    @property
    def learners(self) -> tuple[FittedLearner, ...]:
        return self.learner.learners


def _correction(scale: Scale, observed: np.ndarray, base: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    if scale == "ratio":
        return np.log(observed / base)
    return (observed - base) / table["dbh_cm"].to_numpy() if scale == "share_of_dbh" else observed
