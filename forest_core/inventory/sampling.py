"""Means, totals and sampling errors of simple and stratified random samples of plots."""

from bisect import bisect_left

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from forest_core.field.geometry import M2_PER_HA
from forest_core.findings import refusal
from forest_core.inventory.wording import Text

MAX_PLOTS_NEEDED = 10**7


def summarise_strata(plots: pd.DataFrame) -> pd.DataFrame:
    """Without areas, strata weigh as their numbers of plots and the population counts as endless."""
    groups = plots.assign(area_ha=plots.get("area_ha", np.nan)).groupby("stratum")
    strata = groups["volume_m3_ha"].agg(plots="size", mean="mean", variance="var")
    strata["area_ha"], strata["sampled_ha"] = (
        groups["area_ha"].first(),
        groups["plot_area_m2"].sum(min_count=1) / M2_PER_HA,
    )
    if (overfull := strata.index[strata["sampled_ha"] > strata["area_ha"] * 1.001]).size:
        raise refusal(Text.plots_exceed_the_area, name=overfull[0])
    return strata.assign(weight=(size := strata["area_ha"].fillna(strata["plots"])) / size.sum())


def as_one_stratum(plots: pd.DataFrame) -> pd.DataFrame:
    whole_ha = summarise_strata(plots)["area_ha"].sum(min_count=1)
    return summarise_strata(plots.assign(stratum="", area_ha=whole_ha))


def estimate(strata: pd.DataFrame, confidence_percent: float, target_error_percent: float) -> dict[str, float]:
    """Of these strata together. A stratum with one plot borrows the variance within the others."""
    plots, mean_m3_ha, sampled_ha, area_ha = (
        strata[name].to_numpy() for name in ("plots", "mean", "sampled_ha", "area_ha")
    )
    weight, df = strata["weight"].to_numpy() / strata["weight"].sum(), plots - 1
    mean, margin, needed = float(weight @ mean_m3_ha), np.nan, np.nan
    if df.sum():
        variance = np.where(df > 0, strata["variance"], np.nansum(df * strata["variance"]) / df.sum())
        parts = weight**2 * variance / plots * (1 - np.nan_to_num(sampled_ha / area_ha)).clip(min=0)
        quantile = (1 + confidence_percent / 100) / 2
        margin = 0.0
        if parts.sum() > 0:
            satterthwaite_df = parts.sum() ** 2 / np.sum(parts**2 / np.where(df > 0, df, df.sum()))
            margin = stdtrit(min(satterthwaite_df, df.sum()), quantile) * np.sqrt(parts.sum())
        possible_plots = np.nan_to_num(np.sum(area_ha * plots / sampled_ha), nan=np.inf)
        allowed = mean * target_error_percent / 100
        needed = _plots_needed(weight @ variance, allowed, possible_plots, len(strata), quantile) if mean else np.nan
    return {
        "plots": plots.sum(),
        "area_ha": area_ha.sum(),
        "mean_m3_ha": mean,
        "low_m3_ha": mean - margin,
        "high_m3_ha": mean + margin,
        "sampling_error_percent": 100 * margin / mean if mean else np.nan,
        "total_m3": mean * area_ha.sum(),
        "total_low_m3": (mean - margin) * area_ha.sum(),
        "total_high_m3": (mean + margin) * area_ha.sum(),
        "plots_needed": needed,
    }


def _plots_needed(variance: float, allowed_error: float, possible_plots: float, strata: int, quantile: float) -> int:
    """The fewest plots, spread in proportion to area and at least two to a stratum, that reach the target."""

    def is_enough(plots: int) -> bool:
        variance_of_mean = variance * max(1 / plots - 1 / possible_plots, 0)
        return bool(stdtrit(plots - strata, quantile) * np.sqrt(variance_of_mean) <= allowed_error)

    return bisect_left(range(MAX_PLOTS_NEEDED), True, lo=2 * strata, key=is_enough)
