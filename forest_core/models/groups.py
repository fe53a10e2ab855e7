"""One fit for each stratum or species group, with a fit to all rows for small and unseen ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.errors import FitError
from forest_core.models.contract import POOLED, Fitted, Model, needs_of
from forest_core.models.equations import FittedEquation


@dataclass(frozen=True)
class PerGroup(Model):
    model: Model
    by: str = "stratum"
    fallback: Model | None = None  # the model itself, unless another is named
    min_trees: int = 10
    counted: str | None = None  # the column that tells trees apart, where a tree has several rows
    max_groups: int = 300  # the largest ones; a column with thousands of values must not hang a run

    @property
    def max_rows(self) -> float:
        return self.model.max_rows

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedPerGroup":
        groups = table.groupby(self.by)
        sizes = groups[self.counted].nunique() if self.counted else groups.size()
        own = {}
        reason = FitError(f"no {self.by} has {self.min_trees} trees to learn from")
        for group in sizes[sizes >= self.min_trees].nlargest(self.max_groups).index.sort_values():
            try:
                own[group] = self.model.fit(table.iloc[groups.indices[group]], seed)
            except FitError as error:
                reason = error
        if self.fallback and not own:  # or the fallback would run under this model's name
            raise reason
        return FittedPerGroup((self.fallback or self.model).fit(table, seed), own, self.by)


@dataclass(frozen=True, eq=False)
class FittedPerGroup(Fitted, kind="per_group"):
    pooled: Fitted
    own: dict[str, Fitted]
    by: str

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        predicted = np.empty(len(table))
        for group, positions in positions_by_group(table[self.by], self.own).items():
            predicted[positions] = self.own.get(group, self.pooled).predict(table.iloc[positions])
        return predicted

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*needs_of(self.pooled, *self.own.values()), self.by]))

    @property
    def by_group(self) -> dict[str, Fitted]:
        return self.own

    @property
    def equations(self) -> dict[str, FittedEquation]:
        fits = {POOLED: self.pooled} | self.own
        found = {group: fit.equations[POOLED] for group, fit in fits.items() if fit.equations}
        return found if len(found) == len(fits) else {}


def positions_by_group(groups: pd.Series, with_own_fit: Iterable[str]) -> dict:
    """The rows of each group that has a fit of its own, and under `POOLED` all the others."""
    named = groups.where(groups.isin(list(with_own_fit)), POOLED)
    return named.groupby(named).indices
