"""The DBH × height table that crews carry."""

import numpy as np
import pandas as pd

from forest_core.models.contract import Fitted

MAX_CLASSES = 20
MAX_STRATA = 100


def volume_table(trees: pd.DataFrame, fitted: Fitted, columns: list[str]) -> pd.DataFrame:
    """For each stratum, with its other inputs at their typical values. Cells unlike any felled tree are marked."""
    sizes = [name for name in ("dbh_cm", "height_m") if name in trees]
    grid = pd.MultiIndex.from_product([_class_midpoints(trees[name]) for name in sizes], names=sizes).to_frame(False)
    cells = _typical_trees(trees, [name for name in columns if name not in sizes]).merge(grid, how="cross")
    volume_m3 = fitted.predict(cells)
    extrapolated = ~cells["dbh_cm"].between(trees["dbh_cm"].min(), trees["dbh_cm"].max())
    if "height_m" in trees:
        extrapolated |= _has_unusual_height(cells, trees)
    return cells[["stratum", *sizes]].assign(
        volume_m3=np.where(volume_m3 > 0, volume_m3, np.nan), extrapolated=extrapolated
    )


def _class_midpoints(values: pd.Series) -> np.ndarray:
    step = next((step for step in (0.5, 1, 2, 5, 10) if np.ptp(values) / step <= MAX_CLASSES), 20)
    return step * np.arange(max(round(values.min() / step), 1), round(values.max() / step) + 1, dtype=float)


def _typical_trees(trees: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    stratum = trees["stratum"] if "stratum" in trees else pd.Series("", index=trees.index, name="stratum")
    groups = trees[stratum.isin(stratum.value_counts().sort_index().nlargest(MAX_STRATA).index)].groupby(stratum)
    is_number = pd.api.types.is_numeric_dtype
    typical = {
        name: groups[name].median() if is_number(trees[name]) else groups[name].agg(lambda labels: labels.mode()[0])
        for name in columns
    }
    return pd.DataFrame(typical, index=groups.size().index).reset_index()


def _has_unusual_height(cells: pd.DataFrame, trees: pd.DataFrame) -> pd.Series:
    """Outside the band in which the felled trees lie around their own height curve."""
    ln_dbh, ln_height = np.log(trees["dbh_cm"]), np.log(trees["height_m"])
    trend = np.polynomial.Polynomial.fit(ln_dbh, ln_height, min(2, ln_dbh.nunique() - 1))
    departures = ln_height - trend(ln_dbh)
    in_band = (np.log(cells["height_m"]) - trend(np.log(cells["dbh_cm"]))).between(departures.min(), departures.max())
    return ~(in_band & cells["height_m"].between(trees["height_m"].min(), trees["height_m"].max()))
