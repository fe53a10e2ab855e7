"""What every model promises: fitting returns a new object and changes nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pandas as pd

from forest_core.models.stored import Stored

if TYPE_CHECKING:
    from forest_core.models.equations import FittedEquation
    from forest_core.models.learners import FittedLearner

POOLED = ""  # in place of a group's name, for the fit to all rows


class Model(ABC):
    @abstractmethod
    def fit(self, table: pd.DataFrame, seed: int = 0) -> "Fitted":
        """Fit to the rows. Their `unit` column numbers the trees, plots or stands that must not be split."""

    @property
    def max_rows(self) -> float:
        """With more rows than these, it learns from a random sample."""
        return inf


class Fitted(Stored, ABC):
    @abstractmethod
    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """One answer per row, in the response's own unit."""

    @property
    @abstractmethod
    def needs(self) -> tuple[str, ...]:
        """The columns that `predict` reads."""

    @property
    def by_group(self) -> dict[str, "Fitted"]:
        """The fits of the groups that have one of their own."""
        return {}

    @property
    def equations(self) -> dict[str, "FittedEquation"]:
        """Group -> its equation, with `POOLED` first. Empty unless every prediction comes from one of them."""
        return {}

    @property
    def learners(self) -> tuple["FittedLearner", ...]:
        """Those that serve all the rows. A group's own are in `by_group`."""
        return ()

    def coefficients(self) -> pd.DataFrame:
        """`stratum` (empty when pooled), `parameter`, `estimate`, `std_error` and `bias_correction`; or no rows."""
        tables = [fit.coefficients().assign(stratum=group) for group, fit in self.equations.items()]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


@dataclass(frozen=True)
class Given(Model):
    """A model that is already fitted, such as the one that the user has today."""

    fitted: Fitted

    def fit(self, table: pd.DataFrame, seed: int = 0) -> Fitted:
        return self.fitted


class Trained(Stored, ABC):
    @abstractmethod
    def predict(self, inputs: np.ndarray) -> np.ndarray: ...

    @property
    def facts(self) -> dict[str, object]:
        """What papers report of such a learner, such as its number of support vectors."""
        return {}


class Trainer(Protocol):
    """A learning algorithm on plain numbers. `Learner` turns one into a `Model`."""

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> Trained:
        """Inputs and response come standardised. Any inner validation keeps each of the `units` whole."""


def needs_of(*parts: Fitted) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for part in parts for name in part.needs))
