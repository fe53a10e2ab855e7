"""Height-diameter curves. One record in `CURVES` adds one to the contest and the downloads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from forest_core.errors import FitError
from forest_core.field.stand import dominant_heights_m
from forest_core.models.contract import Fitted, Model
from forest_core.models.equations import Equation, FittedEquation, Rows
from forest_core.models.least_squares import linear_equation

MIN_LOCAL_HEIGHTS = 5
PRIOR_TREES = 3  # a local slope leans on the wider one as if that were worth this many trees of all sizes
TALLEST = 1.25  # times the tallest measured tree
WITH_DOMINANT_HEIGHT = "height_dominant"


@dataclass(frozen=True)
class Straightened:
    """A change of variables that makes a curve the line y = b0 + b1 x, so that every plot's fit is a few sums."""

    x: Callable[[np.ndarray], np.ndarray]  # of DBH
    y: Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # of DBH, height and breast height

    def variables(self, equation: Equation, trees: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        dbh_cm = trees["dbh_cm"].to_numpy()
        if np.ptp(dbh_cm) == 0:
            raise FitError("every tree with a height has the same DBH")
        return self.x(dbh_cm), self.y(dbh_cm, trees["height_m"].to_numpy(), equation.constants["hb"])

    def __call__(self, equation: Equation, trees: pd.DataFrame) -> FittedEquation:
        return FittedEquation(equation, np.polynomial.polynomial.polyfit(*self.variables(equation, trees), deg=1))


def _straightened(key: str, name: str, expression: str, x: Any, y: Any, height_m: Any) -> Equation:
    def curve(trees: Rows, line: Any, hb: float) -> np.ndarray:
        dbh_cm = np.asarray(trees["dbh_cm"])
        return height_m(dbh_cm, line[0] + line[1] * x(dbh_cm), hb)

    return Equation(
        key=key,
        name=name,
        formula=f"H = {expression}",
        expression=expression,
        response="height_m",
        inputs=("dbh_cm",),
        parameters=("b0", "b1"),
        curve=curve,
        solve=Straightened(x, y),
        constants={"hb": 1.3},
    )


_CURVES = [
    _straightened(
        "height_naslund",
        "Näslund",
        "hb+D^2/(b0+b1*D)^2",
        x=lambda d: d,
        y=lambda d, h, hb: d / np.sqrt(h - hb),
        height_m=lambda d, y, hb: hb + (d / y.clip(min=1e-9)) ** 2,
    ),
    _straightened(
        "height_curtis",
        "Curtis",
        "hb+exp(b0+b1*ln(D/(1+D)))",
        x=lambda d: np.log(d / (1 + d)),
        y=lambda d, h, hb: np.log(h - hb),
        height_m=lambda d, y, hb: hb + np.exp(y),
    ),
    _straightened(
        "height_logarithmic",
        "Logarithmic",
        "exp(b0+b1/D)",
        x=lambda d: 1 / d,
        y=lambda d, h, hb: np.log(h),
        height_m=lambda d, y, hb: np.exp(y),
    ),
    linear_equation(
        lambda trees: [1.0, 1 / np.asarray(trees["dbh_cm"]), np.log(np.asarray(trees["dominant_height_m"]))],
        logarithmic=True,
        key=WITH_DOMINANT_HEIGHT,
        name="Logarithmic, with dominant height",
        formula="ln H = b0 + b1/D + b2 ln Hd",
        expression="exp(b0+b1/D+b2*ln(Hd))",
        response="height_m",
        inputs=("dbh_cm", "dominant_height_m"),
        parameters=("b0", "b1", "b2"),
    ),
]
CURVES = {curve.key: curve for curve in _CURVES}

Levels = dict[str, int]
"""Column of group numbers -> how many groups there are. The whole file comes first."""


def height_model(key: str, levels: Levels, breast_height_m: float) -> "NestedCurves | DominantHeightCurve":
    if key == WITH_DOMINANT_HEIGHT:
        return DominantHeightCurve(levels, breast_height_m)
    return NestedCurves(CURVES[key].under(hb=breast_height_m), levels)


@dataclass(frozen=True)
class NestedCurves(Model):
    """One line for each group of each level that has enough heights; any other group keeps the wider line."""

    curve: Equation
    levels: Levels

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedCurves":
        assert isinstance(self.curve.solve, Straightened)
        x, residual = self.curve.solve.variables(self.curve, table)
        lines: dict[str, np.ndarray] = {}
        prior = 0.0
        for level, groups in self.levels.items():
            group = table[level].to_numpy()
            count = np.bincount(group, minlength=groups)
            mean_x, mean_y = (np.bincount(group, v, groups) / count.clip(min=1) for v in (x, residual))
            spread_x = x - mean_x[group]
            slope = np.bincount(group, spread_x * residual, groups) / (np.bincount(group, spread_x**2, groups) + prior)
            is_local = count >= (MIN_LOCAL_HEIGHTS if lines else 0)
            intercept, slope = lines[level] = np.array([mean_y - slope * mean_x, slope]) * is_local
            residual, prior = residual - intercept[group] - slope[group] * x, PRIOR_TREES * x.var()
        fitted = FittedCurves(self.curve, lines, TALLEST * table["height_m"].max())
        return replace(fitted, bias_correction=table["height_m"].sum() / fitted.predict(table).sum())


@dataclass(frozen=True, eq=False)
class FittedCurves(Fitted):
    curve: Equation
    lines: dict[str, np.ndarray]  # level -> what each group adds to the wider intercept and slope
    tallest_m: float
    bias_correction: float = 1.0

    def predict(self, table: pd.DataFrame, depth: int | None = None) -> np.ndarray:
        """`depth` stops at that many levels."""
        height_m = self.bias_correction * self.curve.evaluate(table, self._line(table, depth))
        return np.clip(height_m, self.curve.constants["hb"] + 0.1, self.tallest_m)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dbh_cm", *self.lines)

    def depths(self, table: pd.DataFrame) -> np.ndarray:
        """For each tree, the number of the narrowest level at which its group has a line of its own."""
        has_own = [lines[:, table[level].to_numpy()].any(axis=0) for level, lines in self.lines.items()]
        return np.max([(depth + 1) * own for depth, own in enumerate(has_own)], axis=0).clip(min=1)

    def equations_of(self, trees: pd.DataFrame, depth: int) -> list[FittedEquation]:
        """The line of each tree's group at that level."""
        return [FittedEquation(self.curve, line, self.bias_correction) for line in self._line(trees, depth).T]

    def _line(self, table: pd.DataFrame, depth: int | None) -> np.ndarray:
        return reduce(np.add, (self.lines[level][:, table[level].to_numpy()] for level in list(self.lines)[:depth]))


def dominant_heights_by_level(measured: pd.DataFrame, levels: Levels) -> dict[str, np.ndarray]:
    """Each group's mean of its plots' dominant heights; NaN where it has none. With no dominant, the tallest counts."""
    heights_m, visit = measured["height_m"], measured["visit"]
    of_plots = dominant_heights_m(heights_m, measured["dominance"], visit).fillna(heights_m.groupby(visit).max())
    groups = measured.drop_duplicates([*levels, "visit"])
    dominant_m = groups["visit"].map(of_plots)
    return {
        level: dominant_m.groupby(groups[level]).mean().reindex(range(count)).to_numpy()
        for level, count in levels.items()
    }


def with_dominant_heights(trees: pd.DataFrame, by_level: dict[str, np.ndarray]) -> pd.DataFrame:
    """Each tree takes that of its narrowest group that has one."""
    dominant_m = np.full(len(trees), np.nan)
    for level, of_groups in by_level.items():
        own_m = of_groups[trees[level].to_numpy()]
        dominant_m = np.where(np.isnan(own_m), dominant_m, own_m)
    return trees.assign(dominant_height_m=dominant_m)


@dataclass(frozen=True)
class DominantHeightCurve(Model):
    """One equation for the whole file. The dominant heights come from the trees that it is fitted on."""

    levels: Levels
    breast_height_m: float

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedDominantHeightCurve":
        by_level = dominant_heights_by_level(table, self.levels)
        equation = CURVES[WITH_DOMINANT_HEIGHT].fit(with_dominant_heights(table, by_level))
        return FittedDominantHeightCurve(equation, by_level, self.breast_height_m, TALLEST * table["height_m"].max())


@dataclass(frozen=True, eq=False)
class FittedDominantHeightCurve(Fitted):
    equation: FittedEquation
    by_level: dict[str, np.ndarray]
    breast_height_m: float
    tallest_m: float

    def predict(self, table: pd.DataFrame, depth: int | None = None) -> np.ndarray:
        """`depth` stops at that many levels."""
        trees = with_dominant_heights(table[list(self.needs)], dict(list(self.by_level.items())[:depth]))
        return np.clip(self.equation.predict(trees), self.breast_height_m + 0.1, self.tallest_m)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dbh_cm", *self.by_level)

    def depths(self, table: pd.DataFrame) -> np.ndarray:
        """For each tree, the number of the narrowest level at which its group has a dominant height."""
        has_own = [np.isfinite(heights_m[table[level].to_numpy()]) for level, heights_m in self.by_level.items()]
        return np.max([(depth + 1) * own for depth, own in enumerate(has_own)], axis=0)

    def equations_of(self, trees: pd.DataFrame, depth: int) -> list[FittedEquation]:
        return [self.equation] * len(trees) if depth == 1 else []
