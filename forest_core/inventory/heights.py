"""Heights for the trees that were not measured, from height-diameter curves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.outcome import Candidate, Comparison
from forest_core.comparison.uncertainty import RatioIntervals
from forest_core.errors import FitError
from forest_core.findings import refusal
from forest_core.inventory.wording import Text

MIN_HEIGHTS = 8
MIN_LOCAL_HEIGHTS = 5
PRIOR_TREES = 3  # a local slope leans on the wider one as if that were worth this many trees of all sizes
MAX_COMPARED_HEIGHTS = 5000
MIN_ERRORS_PER_LEVEL = 20


@dataclass(frozen=True)
class HeightCurve:
    """A curve that a change of variables makes a straight line, so that every plot's fit is a few sums."""

    key: str
    name: str
    x: Callable[[np.ndarray], np.ndarray]  # of DBH
    y: Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # of DBH, height and breast height
    height_m: Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # of DBH, y and breast height


CURVES = [
    HeightCurve(
        "height_naslund",
        "Näslund: H = hb + D²/(a + bD)²",
        x=lambda d: d,
        y=lambda d, h, hb: d / np.sqrt(h - hb),
        height_m=lambda d, y, hb: hb + (d / y.clip(min=1e-9)) ** 2,
    ),
    HeightCurve(
        "height_curtis",
        "Curtis: H = hb + a(D/(1 + D))ᵇ",
        x=lambda d: np.log(d / (1 + d)),
        y=lambda d, h, hb: np.log(h - hb),
        height_m=lambda d, y, hb: hb + np.exp(y),
    ),
    HeightCurve(
        "height_logarithmic",
        "Logarithmic: ln H = b₀ + b₁/D",
        x=lambda d: 1 / d,
        y=lambda d, h, hb: np.log(h),
        height_m=lambda d, y, hb: np.exp(y),
    ),
]


@dataclass(frozen=True)
class NestedCurves:
    """One line for each group of each level that has enough heights; any other group keeps the wider line."""

    curve: HeightCurve
    levels: dict[str, int]  # column of group numbers -> how many groups there are; the widest first
    breast_height_m: float

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedCurves":
        dbh_cm, height_m = table["dbh_cm"].to_numpy(), table["height_m"].to_numpy()
        x, y = self.curve.x(dbh_cm), self.curve.y(dbh_cm, height_m, self.breast_height_m)
        if np.ptp(x) == 0:
            raise FitError("every tree with a height has the same DBH")
        lines: dict[str, np.ndarray] = {}
        residual, prior = y, 0.0
        for level, groups in self.levels.items():
            group = table[level].to_numpy()
            count = np.bincount(group, minlength=groups)
            mean_x, mean_y = (np.bincount(group, v, groups) / count.clip(min=1) for v in (x, residual))
            spread_x = x - mean_x[group]
            slope = np.bincount(group, spread_x * residual, groups) / (np.bincount(group, spread_x**2, groups) + prior)
            is_local = count >= (MIN_LOCAL_HEIGHTS if lines else 0)
            intercept, slope = lines[level] = np.array([mean_y - slope * mean_x, slope]) * is_local
            residual, prior = residual - intercept[group] - slope[group] * x, PRIOR_TREES * x.var()
        tallest_m = 1.25 * height_m.max()
        unadjusted = FittedCurves(self, lines, tallest_m).predict(table)
        return FittedCurves(self, lines, tallest_m, height_m.sum() / unadjusted.sum())


@dataclass(frozen=True, eq=False)
class FittedCurves:
    model: NestedCurves
    lines: dict[str, np.ndarray]  # level -> what each group adds to the wider intercept and slope
    tallest_m: float
    bias_correction: float = 1.0

    def predict(self, table: pd.DataFrame, depth: int | None = None) -> np.ndarray:
        """`depth` stops at that many levels."""
        curve, hb, dbh_cm = self.model.curve, self.model.breast_height_m, table["dbh_cm"].to_numpy()
        levels = list(self.lines)[:depth]
        intercept, slope = reduce(np.add, (self.lines[level][:, table[level].to_numpy()] for level in levels))
        height_m = curve.height_m(dbh_cm, intercept + slope * curve.x(dbh_cm), hb)
        return np.clip(self.bias_correction * height_m, hb + 0.1, self.tallest_m)

    def depths(self, table: pd.DataFrame) -> np.ndarray:
        """For each tree, the number of the narrowest level at which its group has a line of its own."""
        has_own = [lines[:, table[level].to_numpy()].any(axis=0) for level, lines in self.lines.items()]
        return np.max([(depth + 1) * own for depth, own in enumerate(has_own)], axis=0).clip(min=1)


@dataclass(frozen=True, eq=False)
class HeightEstimates:
    comparison: Comparison
    height_m: np.ndarray
    source: pd.Categorical  # the level whose curve gave it
    low_m: np.ndarray  # 90% interval
    high_m: np.ndarray


def estimate_heights(trees: pd.DataFrame, levels: list[str], breast_height_m: float, seed: int) -> HeightEstimates:
    """For the trees without `height_m`. `levels` name columns of group numbers, from the whole file to the plot."""
    missing, measured = trees[trees["height_m"].isna()], trees[trees["height_m"] > breast_height_m + 0.05]
    if len(measured) < MIN_HEIGHTS:
        raise refusal(Text.too_few_heights, missing=len(missing), measured=len(measured), needed=MIN_HEIGHTS)
    groups = {level: int(trees[level].max()) + 1 for level in levels}
    models = {curve.key: NestedCurves(curve, groups, breast_height_m) for curve in CURVES}
    sample = _whole_plots(measured, levels[-1], seed)
    # Trees are held out, and not plots, because a plot's own heights are at hand when its others are estimated.
    folds = random_folds(np.arange(len(sample)), "trees", seed, count=10)
    candidates = [Candidate(curve.key, curve.name, models[curve.key], is_equation=True) for curve in CURVES]
    comparison = compare(sample, "height_m", candidates, folds, seed)

    model = models[comparison.recommended]
    fitted = model.fit(measured)
    height_m, depth = fitted.predict(missing), fitted.depths(missing)
    low_m, high_m = np.empty((2, len(missing)))
    for level, intervals in enumerate(_intervals_by_depth(model, sample, folds.fold), start=1):
        low_m[depth == level], high_m[depth == level] = intervals.around(height_m[depth == level])
    return HeightEstimates(comparison, height_m, pd.Categorical.from_codes(depth - 1, levels), low_m, high_m)


def _whole_plots(measured: pd.DataFrame, plot: str, seed: int) -> pd.DataFrame:
    luck = np.random.default_rng(seed).random(measured[plot].max() + 1)[measured[plot].to_numpy()]
    order = np.lexsort([np.random.default_rng(seed).random(len(measured)), luck])
    return measured.iloc[np.sort(order[:MAX_COMPARED_HEIGHTS])].reset_index(drop=True)


def _intervals_by_depth(model: NestedCurves, sample: pd.DataFrame, fold: np.ndarray) -> list[RatioIntervals]:
    """A curve borrowed from other plots errs more than a plot's own, so each level gets its own errors."""
    held_out, depth = np.empty((len(model.levels), len(sample))), np.empty(len(sample))
    for held in (fold == label for label in np.unique(fold)):
        fitted = model.fit(sample[~held])
        held_out[:, held] = [fitted.predict(sample[held], level + 1) for level in range(len(model.levels))]
        depth[held] = fitted.depths(sample[held])
    intervals: list[RatioIntervals] = []
    for level, predicted in enumerate(held_out, start=1):
        reached = depth >= level
        is_sparse = intervals and reached.sum() < MIN_ERRORS_PER_LEVEL
        observed = sample["height_m"].to_numpy()[reached]
        intervals.append(intervals[-1] if is_sparse else RatioIntervals.of(observed, predicted[reached]))
    return intervals
