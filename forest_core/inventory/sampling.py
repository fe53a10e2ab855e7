"""Means and errors of simple and stratified random samples of plots, for many parts of a forest at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from forest_core.field.geometry import M2_PER_HA
from forest_core.findings import refusal
from forest_core.inventory.wording import Text

MAX_PLOTS_NEEDED = 10**7
ERROR_PARTS = ("sampling", "model", "height")


class SharedError(NamedTuple):
    """An error that more plots do not shrink, such as that of a volume equation."""

    by_visit: sparse.csr_array  # visits × independent errors of size 1: how far each moves that visit's value
    degrees_of_freedom: float


class Variance(NamedTuple):
    value: float
    degrees_of_freedom: float


@dataclass(frozen=True, eq=False)
class Sample:
    """Plots, each in one scope: the whole forest, or a stratum, a stand or a date. Every scope is estimated apart."""

    plots: pd.DataFrame  # indexed by visit: `stratum`, `plot_area_m2`, and `share_ha`, which is NaN with no areas
    scope: np.ndarray  # numbered from 0
    borrowed_ha: "np.ndarray | float" = 0.0  # of stands with no plot, which take these plots' mean

    @classmethod
    def of(cls, plots: pd.DataFrame) -> "Sample":
        """As one scope. Without areas, strata weigh as their numbers of plots and the population counts as endless."""
        groups = plots.assign(area_ha=plots.get("area_ha", np.nan)).groupby("stratum")
        if len(
            overfull := groups.first().index[
                groups["plot_area_m2"].sum() / M2_PER_HA > 1.001 * groups["area_ha"].first()
            ]
        ):
            raise refusal(Text.plots_exceed_the_area, name=overfull[0])
        shares_ha = groups["area_ha"].transform("first") / groups["stratum"].transform("size")
        return cls(plots.assign(share_ha=shares_ha), np.zeros(len(plots), dtype=int))

    def by(self, labels: pd.Series) -> tuple["Sample", pd.Index]:
        """With a scope for each label, and those labels in the scopes' order."""
        scope, names = pd.factorize(labels, sort=True)
        return Sample(self.plots, scope), names

    def as_one_stratum(self) -> "Sample":
        return Sample(self.plots.assign(stratum="", share_ha=self.areas_ha.item() / len(self.plots)), self.scope)

    @cached_property
    def areas_ha(self) -> np.ndarray:
        return np.bincount(self.scope, self.plots["share_ha"] + self.borrowed_ha)

    @cached_property
    def weights(self) -> np.ndarray:
        """Of each plot in the mean of its scope."""
        sizes = (self.plots["share_ha"] + self.borrowed_ha).fillna(1).to_numpy()
        return sizes / np.bincount(self.scope, sizes)[self.scope]

    def means(self, values: pd.Series) -> np.ndarray:
        """Over the plots that have a value."""
        values = values[self.plots.index].to_numpy(float)
        with np.errstate(invalid="ignore"):
            return np.bincount(self.scope, self.weights * np.nan_to_num(values)) / np.bincount(
                self.scope, self.weights * ~np.isnan(values)
            )

    def estimate(
        self,
        values: pd.Series,
        confidence_percent: float,
        shared: Mapping[str, SharedError] | None = None,
        added: Variance | None = None,
    ) -> pd.DataFrame:
        """A row for each scope. The parts of its error are independent, so they add up in squares."""
        quantile = (1 + confidence_percent / 100) / 2
        cells = self._cells(values)
        variance, spread = cells["part"].groupby("scope").sum(min_count=1), cells["part"] ** 2 / cells["df"]
        spread = spread.groupby("scope").sum()
        most_df = (cells["plots"] - 1).groupby("scope").sum()
        if added:
            variance, spread = variance + added.value, spread + added.value**2 / added.degrees_of_freedom
        satterthwaite_df = np.fmin(variance**2 / spread.where(spread > 0), most_df.where(most_df > 0))
        margins = {"sampling": stdtrit(satterthwaite_df, quantile).to_numpy() * np.sqrt(variance.to_numpy())}
        by_scope = sparse.csr_array((self.weights, (self.scope, np.arange(len(self.plots)))))
        for name, error in (shared or {}).items():
            moved = by_scope @ error.by_visit[self.plots.index.to_numpy()]
            margins[name] = stdtrit(error.degrees_of_freedom, quantile) * np.sqrt(moved.power(2).sum(axis=1))

        mean, margin = self.means(values), np.sqrt(sum(one**2 for one in margins.values()))
        percent = 100 / np.abs(np.where(mean == 0, np.nan, mean))
        return pd.DataFrame(
            {
                "plots": np.bincount(self.scope),
                "area_ha": self.areas_ha,
                "mean": mean,
                "std_error": np.sqrt(variance.to_numpy()),
                "low": mean - margin,
                "high": mean + margin,
                "error_percent": margin * percent,
                **{f"{name}_error_percent": margins.get(name, np.nan) * percent for name in ERROR_PARTS},
            }
        )

    def _cells(self, values: pd.Series) -> pd.DataFrame:
        """Each stratum in each scope. One with a single plot borrows the variance within the scope's others."""
        plots = self.plots.assign(value=values, weight=self.weights, scope=self.scope)
        groups = plots.groupby(["scope", "stratum"])
        cells = groups.agg(plots=("value", "size"), variance=("value", "var"), weight=("weight", "sum"))
        areas = groups[["share_ha", "plot_area_m2"]].sum(min_count=1)
        sampled_share = areas["plot_area_m2"] / M2_PER_HA / areas["share_ha"]
        df = cells["plots"] - 1
        pooled_df = df.groupby("scope").transform("sum")
        pooled = (df * cells["variance"]).groupby("scope").transform("sum") / pooled_df.where(pooled_df > 0)
        variance = cells["variance"].fillna(pooled)
        return cells.assign(
            variance=variance,
            df=df.where(df > 0, pooled_df),
            part=cells["weight"] ** 2 * variance / cells["plots"] * (1 - sampled_share.fillna(0)).clip(lower=0),
            possible_plots=(cells["plots"] / sampled_share).fillna(np.inf),
        )

    def plots_needed(self, values: pd.Series, confidence_percent: float, target_error_percent: float) -> np.ndarray:
        """The fewest plots, spread in proportion to area and at least two to a stratum, that reach the target."""
        cells = self._cells(values)
        by_scope = cells.assign(variance=cells["weight"] * cells["variance"]).groupby("scope")
        variance, possible = (
            by_scope["variance"].sum(min_count=1).to_numpy(),
            by_scope["possible_plots"].sum().to_numpy(),
        )
        strata, allowed = by_scope.size().to_numpy(), self.means(values) * target_error_percent / 100
        too_few, enough = 2 * strata - 1, np.full(len(strata), MAX_PLOTS_NEEDED)
        while (enough - too_few > 1).any():
            plots = (too_few + enough + 1) // 2
            t = stdtrit(plots - strata, (1 + confidence_percent / 100) / 2)
            is_enough = t * np.sqrt(variance * np.maximum(1 / plots - 1 / possible, 0)) <= allowed
            too_few, enough = (
                np.where(is_enough, too_few, np.minimum(plots, enough - 1)),
                np.where(is_enough, plots, enough),
            )
        return np.where(np.isfinite(variance) & (allowed > 0), enough, np.nan)
