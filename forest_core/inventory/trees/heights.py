"""Heights for the trees that were not measured, and how far they can be off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.table_headers import key_header
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.outcome import Candidate, Comparison
from forest_core.comparison.uncertainty import RatioIntervals
from forest_core.errors import FitError
from forest_core.field.keys import group_numbers
from forest_core.field.status import has_code
from forest_core.findings import refusal
from forest_core.inventory.trees.height_curves import (
    CURVES,
    WITH_DOMINANT_HEIGHT,
    DominantHeightCurve,
    FittedCurves,
    FittedDominantHeightCurve,
    Levels,
    NestedCurves,
    dominant_heights_by_level,
    height_model,
    with_dominant_heights,
)
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable

MIN_HEIGHTS = 8
MIN_PLOTS_WITH_HEIGHTS = 3  # for the curve with dominant height
MAX_COMPARED_HEIGHTS = 5000
MIN_ERRORS_PER_LEVEL = 20
REFITS = 12

HeightModel = NestedCurves | DominantHeightCurve


@dataclass(frozen=True, eq=False)
class HeightSample:
    """The live trees with their groups at each level. A broken tree's height says nothing of a whole one's."""

    trees: pd.DataFrame  # `row`, `dbh_cm`, `height_m`, `visit`, `dominance`, and a number for each level
    keys: dict[str, list[str]]  # level -> the columns of the table that tell its groups apart
    breast_height_m: float

    @classmethod
    def of(cls, table: CheckedTable, breast_height_m: float) -> "HeightSample":
        rows = table.rows
        is_broken = has_code(table, "broken_codes") & rows["height_m"].notna()
        live = rows[rows["is_live"] & ~is_broken]
        narrower = {
            "date": ["measurement"] if live["measurement"].max() > 0 else [],
            "stratum": ["stratum"] if table.has("stratum") else [],
            "stand": [name for name in ("site", "stand") if table.has(name, "stand")],
            "plot": ["visit"] if table.has("plot") or live["visit"].nunique() > 1 else [],
        }
        keys: dict[str, list[str]] = {"file": []}
        for level, columns in narrower.items():
            keys |= {level: [*list(keys.values())[-1], *columns]} if columns else {}
        numbers = {level: group_numbers(live, columns) for level, columns in keys.items()}
        return cls(live[["row", "dbh_cm", "height_m", "visit", "dominance"]].assign(**numbers), keys, breast_height_m)

    @cached_property
    def levels(self) -> Levels:
        return {level: int(self.trees[level].max()) + 1 for level in self.keys}

    @cached_property
    def measured(self) -> pd.DataFrame:
        return self.trees[self.trees["height_m"] > self.breast_height_m + 0.05]

    @property
    def dominant_heights_m(self) -> pd.Series:
        """Of each tree's plot, or else of its stand, stratum or file."""
        by_level = dominant_heights_by_level(self.measured, self.levels)
        return with_dominant_heights(self.trees, by_level)["dominant_height_m"]


@dataclass(frozen=True, eq=False)
class HeightEstimates:
    sample: HeightSample
    comparison: Comparison
    key: str  # of the curve in use
    fitted: FittedCurves | FittedDominantHeightCurve
    estimated: pd.DataFrame  # on the table's index: `height_m`, the `source` level, and the 90% `low_m` and `high_m`
    seed: int

    @cached_property
    def shared_errors(self) -> tuple[np.ndarray, np.ndarray]:
        """Each estimated tree's narrowest group, and groups × independent errors of size 1, as shares of the height.

        Each error is a refit in which the measured heights depart from their curves the other way at random.
        """
        measured, finest = self.sample.measured, list(self.sample.levels)[-1]
        trees = self.sample.trees.loc[self.estimated.index]
        _, first, group = np.unique(trees[finest].to_numpy(), return_index=True, return_inverse=True)
        squares = trees["dbh_cm"].to_numpy() ** 2
        typical = trees.iloc[first].assign(dbh_cm=np.bincount(group, squares**1.5) / np.bincount(group, squares))
        on_curve_m = self.fitted.predict(measured)
        model = height_model(self.key, self.sample.levels, self.sample.breast_height_m)
        random, refits = np.random.default_rng(self.seed), []
        for _ in range(REFITS):
            turned_m = on_curve_m**2 / measured["height_m"]
            is_turned = (random.random(len(measured)) < 0.5) & (turned_m > self.sample.breast_height_m + 0.05)
            refit = model.fit(measured.assign(height_m=turned_m.where(is_turned, measured["height_m"])))
            refits.append(np.log(refit.predict(typical)))
        return group, (refits - np.mean(refits, axis=0)).T / np.sqrt(REFITS - 1)

    @property
    def coefficients(self) -> pd.DataFrame:
        """Of every curve, as fitted to all the measured heights of the file."""
        sample, tables = self.sample, []
        for key in self.comparison.ranked:
            fitted = height_model(key, sample.levels, sample.breast_height_m).fit(sample.measured)
            (fit,) = fitted.equations_of(sample.measured.head(1), depth=1)
            tables.append(
                fit.coefficients().assign(model=key, formula=fit.equation.formula, trees=len(sample.measured))
            )
        return pd.concat(tables, ignore_index=True)[
            ["model", "formula", "trees", "parameter", "estimate", "bias_correction"]
        ]

    def as_equations(self, table: CheckedTable) -> pd.DataFrame:
        """The curve in use as a table of equations, with a row for each group that has a curve of its own."""
        measured, tables = self.sample.measured, []
        for depth, (level, keys) in enumerate(self.sample.keys.items(), start=1):
            firsts = measured.drop_duplicates(level).sort_values(level)
            if depth > 1:
                firsts = firsts[self.fitted.depths(firsts) >= depth]
            if equations := self.fitted.equations_of(firsts, depth):
                formulas = {"level": level, "formula": [equation.expression() for equation in equations]}
                tables.append(_keys_of(table, firsts.index, keys).assign(**formulas))
        rows = pd.concat(tables, ignore_index=True)
        names = f"{CURVES[self.key].name}, of the " + rows.pop("level")
        return pd.concat(
            [names.rename("name"), rows.assign(response="height", unit="m", formula=rows.pop("formula"))], axis=1
        )


def _keys_of(table: CheckedTable, index: pd.Index, keys: list[str]) -> pd.DataFrame:
    """The labels and times of these rows' groups, under the headers of a table of equations."""
    rows = table.rows
    columns = {key_header(name): name for name in table.parts("stratum") if "stratum" in keys}
    labels = ("site", "stand", "plot") if "visit" in keys else keys
    columns |= {name: name for name in labels if name in ("site", "stand", "plot") and table.has(name)}
    found = pd.DataFrame({header: rows.loc[index, name] for header, name in columns.items()}, index)
    time, header = ("date_year", "year") if table.has("date") else ("age_months", "age_months")
    if "measurement" in keys and time in rows:
        times = rows.groupby(keys)[time]
        found = found.assign(**{f"{header}_from": times.transform("min"), f"{header}_to": times.transform("max")})
    return found


def estimate_heights(sample: HeightSample, wanted: pd.Index, key: str | None, seed: int) -> HeightEstimates:
    """For the `wanted` trees, by the curve of that `key` or else the best one."""
    measured, levels, missing = sample.measured, sample.levels, sample.trees.loc[wanted]
    if len(measured) < MIN_HEIGHTS:
        raise refusal(Text.too_few_heights, missing=len(missing), measured=len(measured), needed=MIN_HEIGHTS)
    has_plots = measured["visit"].nunique() >= MIN_PLOTS_WITH_HEIGHTS
    keys = [one for one in CURVES if one != WITH_DOMINANT_HEIGHT or has_plots]
    models = {one: height_model(one, levels, sample.breast_height_m) for one in keys}
    compared = _whole_plots(measured, seed)
    # Trees are held out, and not plots, because a plot's own heights are at hand when its others are estimated.
    folds = random_folds(np.arange(len(compared)), "trees", seed, count=10)
    candidates = [Candidate(one, CURVES[one].name, model, is_equation=True) for one, model in models.items()]
    comparison = compare(compared, "height_m", candidates, folds, seed)
    key = key or comparison.recommended
    try:
        fitted = models[key].fit(measured) if key in comparison.fitted else None
    except FitError:
        fitted = None
    if not fitted:
        raise refusal(Text.curve_cannot_be_fitted, name=CURVES[key].name)

    height_m, depth = fitted.predict(missing), fitted.depths(missing)
    low_m, high_m = np.empty((2, len(missing)))
    for level, intervals in enumerate(_intervals_by_depth(models[key], compared, folds.fold), start=1):
        low_m[depth == level], high_m[depth == level] = intervals.around(height_m[depth == level])
    source = pd.Categorical.from_codes(depth - 1, list(levels))
    estimated = pd.DataFrame({"height_m": height_m, "source": source, "low_m": low_m, "high_m": high_m}, wanted)
    return HeightEstimates(sample, comparison, key, fitted, estimated, seed)


def _whole_plots(measured: pd.DataFrame, seed: int) -> pd.DataFrame:
    luck = np.random.default_rng(seed).random(measured["visit"].max() + 1)[measured["visit"].to_numpy()]
    order = np.lexsort([np.random.default_rng(seed).random(len(measured)), luck])
    return measured.iloc[np.sort(order[:MAX_COMPARED_HEIGHTS])].reset_index(drop=True)


def _intervals_by_depth(model: HeightModel, sample: pd.DataFrame, fold: np.ndarray) -> list[RatioIntervals]:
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
