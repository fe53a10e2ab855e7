"""The forest as it stands at its latest measurement: as a whole, by stratum and by stand."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.inventory.sampling import Sample, SharedError, Variance

WHOLE_FOREST, STRATUM, BARE_STAND = "Whole forest", "Stratum", "Stand with no plot"


def _with_numbers_in_order(labels: pd.Series) -> pd.Series:
    return labels.map(lambda label: re.sub(r"\d+", lambda digits: digits[0].zfill(12), label))


def none_below_zero(estimate: pd.DataFrame) -> pd.DataFrame:
    """With few plots, Student's t can reach below what any stand holds."""
    return estimate.assign(low=estimate["low"].clip(lower=0))


@dataclass(frozen=True, eq=False)
class Forest:
    plots: pd.DataFrame  # the latest visits
    bare_stands: pd.DataFrame  # with `own_stratum`, and `area_ha` if it is their own
    has_stands: bool

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of(self.plots)

    @cached_property
    def by_stratum(self) -> tuple[Sample, pd.Index]:
        return self._sample.by(self.plots["stratum"])

    @cached_property
    def by_stand(self) -> Sample:
        """With no stands in the file, the strata take their place."""
        return self._sample.by(self.plots["stand_number" if self.has_stands else "stratum"])[0]

    @cached_property
    def donors(self) -> np.ndarray:
        """Stands with no plot × plots: the weights of its stratum's mean, or with no plot in that, of the forest's."""
        strata, own = self.bare_stands["own_stratum"].unique(), self.plots["own_stratum"].to_numpy()
        is_alike = np.array([own == stratum for stratum in strata]).reshape(len(strata), len(own))
        weights = np.where(is_alike.any(axis=1, keepdims=True), is_alike, 1) * self._sample.weights
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _donor_of(self) -> np.ndarray:
        return pd.factorize(self.bare_stands["own_stratum"])[0]

    @cached_property
    def _bare_ha(self) -> np.ndarray:
        return self.bare_stands["area_ha"].fillna(0).to_numpy()

    @cached_property
    def whole(self) -> Sample:
        borrowed_ha = np.bincount(self._donor_of, self._bare_ha, len(self.donors)) @ self.donors
        return replace(self._sample, borrowed_ha=borrowed_ha)

    def of_bare_stands(self, values: pd.Series) -> np.ndarray:
        values = values[self.plots.index].to_numpy(float)
        with np.errstate(invalid="ignore"):
            return (self.donors @ np.nan_to_num(values) / (self.donors @ ~np.isnan(values)))[self._donor_of]

    def estimate(self, values: pd.Series, confidence_percent: float, shared: Mapping[str, SharedError]) -> pd.DataFrame:
        """Each stratum, the stands with an area but no plot, and last the whole forest, whose `stratum` is empty."""
        by_stratum, names = self.by_stratum
        strata = by_stratum.estimate(values, confidence_percent, shared).assign(scope=STRATUM, stratum=names)
        strata = strata.sort_values("stratum", key=_with_numbers_in_order)
        bare = self.bare_stands.assign(scope=BARE_STAND, plots=0, mean=self.of_bare_stands(values))
        bare = bare.assign(stratum=bare.get("stand")).loc[
            self._bare_ha > 0, ["scope", "stratum", "plots", "area_ha", "mean"]
        ]
        whole = self.whole.estimate(values, confidence_percent, shared, self._variance_of_bare_stands(values))
        parts = [
            strata[strata["stratum"] != ""] if len(strata) == 1 else strata,
            bare,
            whole.assign(scope=WHOLE_FOREST, stratum=""),
        ]
        return pd.concat([part for part in parts if len(part)], ignore_index=True)[["scope", "stratum", *whole]].pipe(
            none_below_zero
        )

    def _variance_of_bare_stands(self, values: pd.Series) -> Variance | None:
        """A stand with no plot can differ from its stratum's mean as much as the sampled stands do."""
        if not self._bare_ha.any():
            return None
        stands = self.by_stand
        means = pd.Series(stands.means(values))
        stratum = self.plots["own_stratum"].groupby(stands.scope).first()
        stratum = stratum if stratum.duplicated().any() else pd.Series("", stratum.index)
        df = len(means) - stratum.nunique()
        if not df:
            return Variance(np.nan, 1)
        between = ((means - means.groupby(stratum).transform("mean")) ** 2).sum() / df
        lent_ha = np.bincount(stands.scope, self.whole.borrowed_ha)
        return Variance(between * (np.sum(self._bare_ha**2) + np.sum(lent_ha**2)) / self.whole.areas_ha.item() ** 2, df)
