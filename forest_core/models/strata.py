"""One fit per stratum, with the pooled fit for small and unseen strata."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.errors import FitError
from forest_core.models.contract import Fitted, HasCoefficients, Model


@dataclass(frozen=True)
class PerStratum:
    model: Model
    min_units: int = 10  # trees, as a rule
    counted: str | None = None  # the column that tells those trees apart, where a tree has several rows
    column: str = "stratum"
    max_strata: int = 300  # the largest ones; a column with thousands of values must not hang a run

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedPerStratum":
        groups = table.groupby(self.column)
        sizes = groups[self.counted].nunique() if self.counted else groups.size()
        own = {}
        for stratum in sizes[sizes >= self.min_units].nlargest(self.max_strata).index.sort_values():
            with suppress(FitError):
                own[stratum] = self.model.fit(table.iloc[groups.indices[stratum]], seed)
        return FittedPerStratum(self.model.fit(table, seed), own, self.column)


@dataclass(frozen=True, eq=False)
class FittedPerStratum:
    pooled: Fitted
    own: dict[str, Fitted]
    column: str

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        predicted = np.array(self.pooled.predict(table))
        for stratum, positions in table.groupby(self.column).indices.items():
            if stratum in self.own:
                predicted[positions] = self.own[stratum].predict(table.iloc[positions])
        return predicted

    def coefficients(self) -> pd.DataFrame:
        fits = {"": self.pooled} | self.own
        tables = [
            fit.coefficients().assign(stratum=stratum)
            for stratum, fit in fits.items()
            if isinstance(fit, HasCoefficients)
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
