"""Turns a trainer into a model of a table, on its own or as the corrector of an equation."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forest_core.models.contract import Fitted, Model, Trained, Trainer
from forest_core.models.familiarity import Familiarity
from forest_core.models.splits import sample_rows

MAX_CATEGORIES = 40  # per column; rarer ones share the code of an unseen category
PREDICTION_ROWS = 50_000
CORRECTION = "correction"
MOST_CHANGE = 0.19  # of the equation's volume


@dataclass(frozen=True, eq=False)
class Encoding:
    """Standardised numbers, then one 0/1 column per category, as learnt from training rows."""

    mean: pd.Series
    spread: pd.Series
    categories: dict[str, pd.Index]

    @classmethod
    def of(cls, inputs: pd.DataFrame) -> "Encoding":
        numbers = inputs.select_dtypes("number")
        spread = numbers.std(ddof=0).where(numbers.max() > numbers.min(), np.inf)
        counts = {name: inputs[name].value_counts().sort_index() for name in inputs if name not in numbers}
        categories = {name: count.nlargest(MAX_CATEGORIES).index for name, count in counts.items() if len(count) > 1}
        return cls(numbers.mean(), spread, categories)

    def encode(self, inputs: pd.DataFrame) -> np.ndarray:
        numbers = (inputs[self.mean.index].to_numpy(float) - self.mean.to_numpy()) / self.spread.to_numpy()
        codes = [
            known.get_indexer(inputs[name])[:, None] == np.arange(len(known)) for name, known in self.categories.items()
        ]
        return np.hstack([numbers, *codes])


@dataclass(frozen=True)
class Learner:
    trainer: Trainer
    inputs: Callable[[pd.DataFrame], pd.DataFrame]  # numbers, and text for categories
    response: str = CORRECTION
    max_rows: int = 20_000  # beyond this it trains on a random sample, so that no cost grows with rows squared
    holds_range: bool = False  # an input beyond those of training counts as at their edge

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedLearner":
        table = table.iloc[sample_rows(len(table), self.max_rows, seed)]
        inputs, observed = self.inputs(table), table[self.response].to_numpy()
        encoding, mean, spread = Encoding.of(inputs), observed.mean(), observed.std() or 1.0
        units = table["unit"].to_numpy() if "unit" in table else np.arange(len(table))
        encoded = encoding.encode(inputs)
        trained = self.trainer.train(encoded, (observed - mean) / spread, units, seed)
        numbers = encoded[:, : len(encoding.mean)]
        limits = np.array([numbers.min(axis=0), numbers.max(axis=0)]) if self.holds_range else None
        return FittedLearner(self.inputs, encoding, trained, mean, spread, limits)


@dataclass(frozen=True, eq=False)
class FittedLearner:
    inputs: Callable[[pd.DataFrame], pd.DataFrame]
    encoding: Encoding
    trained: Trained
    mean: float
    spread: float
    limits: np.ndarray | None = None  # the lowest and highest of each encoded number

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        standardised = np.empty(len(table))
        for start in range(0, len(table), PREDICTION_ROWS):
            part = slice(start, start + PREDICTION_ROWS)
            encoded = self.encoding.encode(self.inputs(table.iloc[part]))
            if self.limits is not None:
                numbers = encoded[:, : self.limits.shape[1]]
                numbers.clip(*self.limits, out=numbers)
            standardised[part] = self.trained.predict(encoded)
        return self.mean + self.spread * standardised


@dataclass(frozen=True)
class Corrected:
    """The learner predicts what the equation gets wrong, so it starts from forestry and not from nothing.

    The correction is ln(observed / equation), or with `scale` the difference as a share of that column. It fades
    for trees unlike those of their stratum, and a ratio changes the equation by `MOST_CHANGE` at most.
    """

    equation: Model
    learner: Learner
    response: str
    scale: str | None = None

    @property
    def max_rows(self) -> int:
        return self.learner.max_rows

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedCorrected":
        equation, familiarity = self.equation.fit(table, seed), Familiarity.of(table)
        table = table.iloc[sample_rows(len(table), self.max_rows, seed)]
        observed, base = table[self.response].to_numpy(), equation.predict(table)
        correction = (observed - base) / table[self.scale].to_numpy() if self.scale else np.log(observed / base)
        learner = replace(self.learner, holds_range=True).fit(table.assign(**{CORRECTION: correction}), seed)
        if self.scale:
            return FittedCorrected(equation, learner, familiarity, self.scale)
        bias_correction = np.exp(np.var(correction - learner.predict(table)) / 2)
        return FittedCorrected(equation, learner, familiarity, None, bias_correction)


@dataclass(frozen=True, eq=False)
class FittedCorrected:
    equation: Fitted
    learner: FittedLearner
    familiarity: Familiarity
    scale: str | None
    bias_correction: float = 1.0

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        base, correction = self.equation.predict(table), self.learner.predict(table)
        weight = self.familiarity.weights(table)
        if self.scale:
            return base + weight * correction * table[self.scale].to_numpy()
        change = np.exp(correction) * self.bias_correction - 1
        return base * (1 + weight * change.clip(-MOST_CHANGE, MOST_CHANGE))
