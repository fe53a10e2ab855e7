"""Turns a trainer into a model of a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.models.contract import Fitted, Model, Trained, Trainer
from forest_core.models.inputs import Inputs
from forest_core.models.splits import sample_rows
from forest_core.models.stored import Floats, Labels, NamedFloats, Stored

MAX_CATEGORIES = 40  # per column; rarer ones share the code of an unseen category
PREDICTION_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Encoding(Stored, kind="encoding"):
    """Standardised numbers, then one 0/1 column per category, as learnt from training rows."""

    mean: NamedFloats
    spread: NamedFloats
    categories: dict[str, Labels]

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
class Learner(Model):
    trainer: Trainer
    inputs: Inputs
    response: str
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
class FittedLearner(Fitted, kind="learner"):
    inputs: Inputs
    encoding: Encoding
    trained: Trained
    mean: float
    spread: float
    limits: Floats | None = None  # the lowest and highest of each encoded number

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

    @property
    def needs(self) -> tuple[str, ...]:
        return self.inputs.columns

    @property
    def learners(self) -> tuple["FittedLearner", ...]:
        return (self,)
