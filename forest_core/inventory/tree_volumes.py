"""Each standing tree's volume, its interval, and whether the model has seen its like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.comparison.uncertainty import (
    MIN_STRATUM_ROWS,
    FittedRange,
    RatioIntervals,
    new_stratum_reach,
    outside_of_stratum,
)
from forest_core.field.keys import group_numbers
from forest_core.field.status import has_code
from forest_core.inventory.calibration import Calibration, in_models_terms
from forest_core.inventory.heights import HeightEstimates, estimate_heights
from forest_core.inventory.wording import Text
from forest_core.models.familiarity import SIZES
from forest_core.models.splits import sample_rows
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress

SAMPLE_TREES = 3000  # enough for a ratio between two totals


@dataclass(frozen=True, eq=False)
class TreeVolumes:
    table: CheckedTable  # with `volume_m3`, its interval, the marks, and heights filled in
    live: pd.DataFrame  # the live trees as the models take them, on the index of the table's rows
    heights: HeightEstimates | None


def tree_volumes(table: CheckedTable, calibration: Calibration, seed: int, progress: Progress) -> TreeVolumes:
    table, live = in_models_terms(table, calibration)
    rows = table.rows.assign(height_m=table.rows.get("height_m", np.nan))
    is_estimated = rows["is_live"] & rows["height_m"].isna()
    heights = None
    if is_estimated.any() and ("height_m" in calibration.model.needs or rows["height_m"].count() >= 30):
        progress(0.1, "Fitting height curves")
        heights = _estimate_heights(table.with_rows(rows), calibration.breast_height_m, seed)
        rows.loc[is_estimated, "height_m"] = heights.height_m
        rows["height_curve"] = pd.Series(heights.source, rows.index[is_estimated])
    live = live.assign(height_m=rows["height_m"])

    progress(0.5, "Working out the volume of each tree")
    volume_m3 = calibration.model.volumes_m3(live)
    low_m3, high_m3 = RatioIntervals.of(calibration.measured_m3, calibration.held_out_m3).around(volume_m3)
    outside, unseen = _marks(live, calibration)
    if unseen.any() and "stratum" in calibration.trees:
        low_m3[unseen], high_m3[unseen] = _limits_in_a_new_stratum_m3(volume_m3[unseen], calibration)
    if heights and "height_m" in calibration.model.needs:
        of = is_estimated[live.index].to_numpy()
        height_ratios = np.array([heights.low_m, heights.high_m]) / heights.height_m
        ratios = _combine(
            np.array([low_m3[of], high_m3[of]]) / volume_m3[of], height_ratios ** _elasticity(live, calibration, seed)
        )
        low_m3[of], high_m3[of] = ratios * volume_m3[of]

    rows["height_estimated"] = is_estimated & (heights is not None)
    for name, values in {"volume_m3": volume_m3, "volume_low_m3": low_m3, "volume_high_m3": high_m3}.items():
        rows[name] = pd.Series(values, live.index).reindex(rows.index, fill_value=0.0)
    for name, marks in {"extrapolated": outside | unseen, "unseen_stratum": unseen}.items():
        rows[name] = pd.Series(marks, live.index).reindex(rows.index, fill_value=False)
    table = table.with_rows(rows).warn(Text.no_positive_volume, rows["volume_m3"].isna(), model=calibration.model.label)
    return TreeVolumes(table, live, heights)


def _estimate_heights(table: CheckedTable, breast_height_m: float, seed: int) -> HeightEstimates:
    is_broken = has_code(table, "broken_codes") & table.rows["height_m"].notna()
    live = table.rows[table.rows["is_live"] & ~is_broken]
    trees = live[["row", "dbh_cm", "height_m"]].assign(file=0)
    keys: list[str] = []
    for level, column in {"stratum": "stratum", "stand": "stand", "plot": "plot_number"}.items():
        if table.has(level):
            keys = [*keys, *(["site"] if level == "stand" and table.has("site") else []), column]
            trees[level] = group_numbers(live, keys)
    return estimate_heights(trees, list(trees.columns[3:]), breast_height_m, seed)


def _elasticity(live: pd.DataFrame, calibration: Calibration, seed: int) -> float:
    """By how many percent the volume grows with one percent of height."""
    trees = live.iloc[sample_rows(len(live), 200, seed)]
    shorter, taller = (calibration.model.volumes_m3(trees.assign(height_m=trees["height_m"] * f)) for f in (0.9, 1.1))
    return float(np.nanmedian(np.log(taller / shorter)) / np.log(1.1 / 0.9))


def _limits_in_a_new_stratum_m3(volume_m3: np.ndarray, calibration: Calibration) -> np.ndarray:
    """The model's errors within strata, together with what a whole new stratum may depart by."""
    felled, measured_m3, held_out_m3 = calibration.trees, calibration.measured_m3, calibration.held_out_m3
    ratios = pd.Series(measured_m3 / held_out_m3).where(held_out_m3 > 0).groupby(felled["stratum"].to_numpy())
    of_stratum = ratios.transform("median").where(ratios.transform("count") >= MIN_STRATUM_ROWS, 1).to_numpy()
    within = np.array(RatioIntervals.of(measured_m3, held_out_m3 * of_stratum).around(volume_m3)) / volume_m3
    numbers = felled[[name for name in (*SIZES, "age_months") if name in calibration.model.needs]]
    reach = new_stratum_reach(np.log(measured_m3), np.log(numbers.to_numpy(float)), felled["stratum"])
    return volume_m3 * _combine(within, np.exp([[-reach], [reach]]) * np.ones(len(volume_m3)))


def _combine(ratios: np.ndarray, other_ratios: np.ndarray) -> np.ndarray:
    """The (low, high) ratios of two independent errors acting together."""
    logs = np.log([ratios, other_ratios])
    middle, reach = logs.mean(axis=1).sum(axis=0), np.hypot(*(logs[:, 1] - logs[:, 0])) / 2
    return np.exp([middle - reach, middle + reach])


def _marks(live: pd.DataFrame, calibration: Calibration) -> tuple[np.ndarray, np.ndarray]:
    """Outside the sizes and shapes of the felled trees or of their stratum; and of a new stratum or category."""
    felled, columns = calibration.trees, list(calibration.model.needs)
    if "height_m" in columns:
        felled, live = (trees.assign(slenderness=trees["height_m"] / trees["dbh_cm"]) for trees in (felled, live))
        columns.append("slenderness")
    if (
        "stratum" in live
        and "stratum" not in columns
        and (live[calibration.data.parts("stratum")] != "").any(axis=None)
    ):
        columns.append("stratum")
    known = FittedRange.of(felled, columns)
    outside = known.outside(live)
    if "stratum" in calibration.model.needs:
        outside |= outside_of_stratum(felled, live, [name for name in (*SIZES, "slenderness") if name in columns])
    return outside, known.unseen(live)


def shifts_by_model(live: pd.DataFrame, weights: np.ndarray, calibration: Calibration, seed: int) -> pd.Series:
    """Each model's weighted total as a multiple of that of the model in use; on a sample, when the list is long."""
    chosen = sample_rows(len(live), SAMPLE_TREES, seed)
    trees = live.iloc[chosen]
    totals = {
        key: np.nansum(weights[chosen] * model.volumes_m3(trees))
        for key, model in calibration.models.items()
        if all(name in trees and trees[name].notna().all() for name in model.needs)
    }
    return pd.Series(totals) / totals[calibration.key]
