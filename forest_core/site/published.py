"""The paper's guide curve: Schumacher by stand, or by the next wider level, and then the mean of those fits."""

import numpy as np
import pandas as pd

from forest_core.errors import FitError
from forest_core.field.height_age import AGE, HEIGHT
from forest_core.site.curves.models import SCHUMACHER, SiteCurve

WHOLE_FILE = "whole file"
MIN_AGES, MIN_SPAN_MONTHS = 3, 18


def fit_by_level(rows: pd.DataFrame, levels: list[str]) -> SiteCurve:
    """Every unit is projected by the mean slope: its own rests on a few heights, and forecasts worse.

    `levels` come narrowest first, and each has its `<level>_number` in the rows.
    """
    units = rows.drop_duplicates("unit_number", keep="last").set_index("unit_number")
    found = []
    for level in levels:
        fits = _schumacher_by_group(rows, rows[f"{level}_number"].to_numpy())
        sound = fits[(fits["ages"] >= MIN_AGES) & (fits["span_months"] >= MIN_SPAN_MONTHS) & (fits["b1"] < 0)]
        found.append(units[[f"{level}_number"]].join(sound, on=f"{level}_number", how="inner").assign(level=level))
        units = units.drop(found[-1].index)
    if len(units):
        pooled = _schumacher_by_group(rows, np.zeros(len(rows))).iloc[0]
        if not pooled["b1"] < 0:
            raise FitError("height does not rise with age")
        found.append(pd.DataFrame(pooled.to_dict() | {"level": WHOLE_FILE}, index=units.index))
    unit_fits = pd.concat(found)[["level", "b0", "b1", "r2"]].sort_index()
    return SiteCurve(SCHUMACHER.given(list(unit_fits[["b0", "b1"]].mean())), unit_fits=unit_fits)


def _schumacher_by_group(rows: pd.DataFrame, group: np.ndarray) -> pd.DataFrame:
    """Least squares in closed form, because there may be tens of thousands of stands."""
    points = pd.DataFrame({"x": 1 / rows[AGE], "y": np.log(rows[HEIGHT])})
    means = points.groupby(group).mean()
    x, y = (points.to_numpy() - means.loc[group].to_numpy()).T
    sums = pd.DataFrame({"xx": x * x, "xy": x * y, "yy": y * y}).groupby(group).sum()
    ages, b1 = rows[AGE].groupby(group), sums["xy"] / sums["xx"]
    return pd.DataFrame(
        {
            "b0": means["y"] - b1 * means["x"],
            "b1": b1,
            "r2": b1 * sums["xy"] / sums["yy"],
            "ages": rows[AGE].round().groupby(group).nunique(),
            "span_months": ages.max() - ages.min(),
        }
    )
