"""What every model promises: fitting returns a new object and changes nothing."""

from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd


class Fitted(Protocol):
    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """One answer per row, in the response's own unit."""


class Model(Protocol):
    def fit(self, table: pd.DataFrame, seed: int = 0) -> Fitted:
        """Fit to the rows. Their `unit` column numbers the trees, plots or stands that must not be split."""


@runtime_checkable
class HasCoefficients(Protocol):
    def coefficients(self) -> pd.DataFrame:
        """`stratum` (empty when pooled), `parameter`, `estimate`, `std_error` and `bias_correction`."""


class Trained(Protocol):
    def predict(self, inputs: np.ndarray) -> np.ndarray: ...


class Trainer(Protocol):
    """A learning algorithm on plain numbers. `Learner` turns one into a `Model`."""

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> Trained:
        """Inputs and response come standardised. Any inner validation keeps each of the `units` whole."""
