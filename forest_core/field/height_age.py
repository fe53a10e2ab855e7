"""Height-age curves, and the series of measurements that they are fitted to. Heights are in m."""

from typing import Any

import numpy as np
import pandas as pd

AGE, HEIGHT = "age_months", "dominant_height_m"
FROM_AGE, FROM_HEIGHT = "from_age_months", "from_height_m"


def chapman_richards(age: np.ndarray, a: float, k: float, c: float) -> np.ndarray:
    return a * (-np.expm1(-k * age)) ** c


def bailey_clutter(age: np.ndarray, b0: float, b1: float, c: float) -> np.ndarray:
    return np.exp(b0 + b1 * age**-c)


def anamorphic(height: Any, guide_at_start: np.ndarray, guide_at_end: np.ndarray) -> np.ndarray:
    """A plot's later height, where every site's curve is a multiple of the guide curve."""
    return height * (guide_at_end / guide_at_start)


def schumacher_polymorphic(height: np.ndarray, start: np.ndarray, end: np.ndarray, a: float) -> np.ndarray:
    return a * (height / a) ** (start / end)


def bailey_clutter_polymorphic(
    height: np.ndarray, start: np.ndarray, end: np.ndarray, a: float, c: float
) -> np.ndarray:
    return a * (height / a) ** ((start / end) ** c)


def chapman_richards_polymorphic(
    height: np.ndarray, start: np.ndarray, end: np.ndarray, a: float, k: float
) -> np.ndarray:
    return a * (height / a) ** (np.log1p(-np.exp(-k * end)) / np.log1p(-np.exp(-k * start)))


def last_of_each_plot(rows: pd.DataFrame) -> pd.DataFrame:
    """For rows in order of plot and age."""
    return rows.drop_duplicates("plot_number", keep="last")


def consecutive_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Each measurement beside the one before it, and then each beside the one after it."""
    pairs = []
    for direction, step in (("forward", 1), ("backward", -1)):
        other = rows[["plot_number", "row", AGE, HEIGHT]].shift(step)
        origin = {"from_row": other["row"], FROM_AGE: other[AGE], FROM_HEIGHT: other[HEIGHT]}
        pairs.append(rows.assign(direction=direction, **origin)[other["plot_number"] == rows["plot_number"]])
    return pd.concat(pairs, ignore_index=True).astype({"from_row": int})
