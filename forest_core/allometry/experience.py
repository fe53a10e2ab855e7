"""What the felled trees tell of a model: where it holds, how far one tree may depart from it, and how far a total."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from forest_core.comparison.uncertainty import MIN_STRATUM_ROWS, RatioIntervals, StratumRanges, new_stratum_reach
from forest_core.models.familiarity import SIZES
from forest_core.models.stored import Floats, Labels, Stored

Z_OF_90_PERCENT = 1.6448536269514722


def with_slenderness(trees: pd.DataFrame) -> pd.DataFrame:
    return trees.assign(slenderness=trees["height_m"] / trees["dbh_cm"]) if "height_m" in trees else trees


@dataclass(frozen=True, eq=False)
class TotalError(Stored, kind="total_error"):
    """The errors that trees share, and that so do not average out in a total.

    The held-out ratios are regressed on the logs of the sizes, and whole felled units count as the observations. For
    Schumacher-Hall that is the covariance of its coefficients, and it serves a learner just as well.
    """

    sizes: tuple[str, ...]
    centre: Floats  # of their logs
    spread: Floats  # a square root of the covariance of the level and the slopes
    degrees_of_freedom: int
    strata: Labels
    stratum_biases: Floats  # as the held-out trees of each show them
    stratum_errors: Floats  # of each one's own level, if the model gives it one
    new_stratum_error: float

    @classmethod
    def of(
        cls, trees: pd.DataFrame, held_out_m3: np.ndarray, needs: Sequence[str], new_stratum_error: float
    ) -> "TotalError":
        """`trees` have their measured `volume_m3`, and the `unit` with which they were held out."""
        trees, held_out_m3 = trees[held_out_m3 > 0], held_out_m3[held_out_m3 > 0]
        departures = trees["volume_m3"].to_numpy() / held_out_m3 - 1
        weights = np.minimum(held_out_m3 / np.median(held_out_m3), 1)  # small trees err more, and count for little
        sizes = [name for name in SIZES if name in needs]
        logs = np.log(trees[sizes].to_numpy(float))
        centre = np.average(logs, axis=0, weights=weights)
        design = np.column_stack([np.ones(len(trees)), logs - centre])
        pulls = (weights * departures)[:, None] * design @ np.linalg.pinv(design.T * weights @ design)
        by_unit = pd.DataFrame(pulls).groupby(trees["unit"].to_numpy()).sum().to_numpy()

        stratum = trees["stratum"].to_numpy() if "stratum" in trees else np.full(len(trees), "")
        sums = pd.DataFrame({"weight": weights, "departure": weights * departures}).groupby(stratum).sum()
        biases = sums["departure"] / sums["weight"] - np.average(departures, weights=weights)
        errors = np.zeros(len(sums))
        if len(sums) > 1 and any(name.startswith("stratum") for name in needs):
            errors = np.sqrt((by_unit[:, 0] ** 2).sum() * weights.sum() / sums["weight"].to_numpy())
            by_unit = by_unit * (np.arange(design.shape[1]) > 0)  # each stratum's level takes the place of the one
        spread = np.linalg.qr(by_unit).R.T
        strata = pd.Index(sums.index, dtype=str)
        return cls(tuple(sizes), centre, spread, len(by_unit) - 1, strata, biases.to_numpy(), errors, new_stratum_error)

    def by_plot(self, trees: pd.DataFrame, amounts: np.ndarray, plot: np.ndarray, plots: int) -> sparse.csr_array:
        """Plots × independent errors of size 1: how far each moves a plot's sum of these amounts."""
        logs = np.log(trees[list(self.sizes)].to_numpy(float)) - self.centre
        sums = [np.bincount(plot, amounts * term, plots) for term in (1, *logs.T)]
        shared = sparse.csr_array(np.column_stack(sums) @ self.spread)
        if "stratum" not in trees or len(self.strata) < 2:
            return shared
        stratum, names = pd.factorize(trees["stratum"])
        known = self.strata.get_indexer(names)
        errors = np.where(known >= 0, self.stratum_errors[known], self.new_stratum_error)
        biases = np.where(known >= 0, self.stratum_biases[known], 0)
        by_stratum = sparse.csr_array((amounts * errors[stratum], (plot, stratum)), (plots, len(names)))
        return sparse.hstack([shared, by_stratum, np.bincount(plot, amounts * biases[stratum], plots)[:, None]], "csr")


@dataclass(frozen=True, eq=False)
class Experience(Stored, kind="experience"):
    slenderness: float  # the median; NaN with no heights
    stratum_ranges: StratumRanges | None
    intervals: RatioIntervals
    intervals_within_strata: RatioIntervals
    new_stratum_reach: float  # in logs
    total_error: TotalError

    @classmethod
    def of(cls, trees: pd.DataFrame, held_out_m3: np.ndarray, needs: Sequence[str]) -> "Experience":
        """`trees` have their measured `volume_m3`, and the `unit` with which they were held out."""
        trees, measured_m3 = with_slenderness(trees), trees["volume_m3"].to_numpy()
        intervals = within = RatioIntervals.of(measured_m3, held_out_m3)
        ranges, reach = None, 0.0
        if "stratum" in trees:
            ratios = pd.Series(measured_m3 / held_out_m3).where(held_out_m3 > 0).groupby(trees["stratum"].to_numpy())
            of_stratum = ratios.transform("median").where(ratios.transform("count") >= MIN_STRATUM_ROWS, 1)
            within = RatioIntervals.of(measured_m3, held_out_m3 * of_stratum.to_numpy())
            numbers = trees[[name for name in (*SIZES, "age_months") if name in needs]].to_numpy(float)
            reach = new_stratum_reach(np.log(measured_m3), np.log(numbers), trees["stratum"])
        if "stratum" in needs:
            ranges = StratumRanges.of(trees, [*SIZES, "slenderness"] if "height_m" in needs else ["dbh_cm"])
        slenderness = float(trees["slenderness"].median()) if "slenderness" in trees else np.nan
        total_error = TotalError.of(trees, held_out_m3, needs, reach / Z_OF_90_PERCENT)
        return cls(slenderness, ranges, intervals, within, reach, total_error)

    def ratios(self, volume_m3: np.ndarray, is_of_a_new_stratum: np.ndarray) -> np.ndarray:
        """The (low, high) ends of each tree's 90% interval, as multiples of its volume."""
        ratios = np.array(self.intervals.around(volume_m3)) / volume_m3
        if is_of_a_new_stratum.any():
            new_m3 = volume_m3[is_of_a_new_stratum]
            of_stratum = np.exp([[-self.new_stratum_reach], [self.new_stratum_reach]]) * np.ones(len(new_m3))
            within = np.array(self.intervals_within_strata.around(new_m3)) / new_m3
            ratios[:, is_of_a_new_stratum] = combined(within, of_stratum)
        return ratios


def combined(ratios: np.ndarray, other_ratios: np.ndarray) -> np.ndarray:
    """The (low, high) ratios of two independent errors acting together."""
    logs = np.log([ratios, other_ratios])
    middle, reach = logs.mean(axis=1).sum(axis=0), np.hypot(*(logs[:, 1] - logs[:, 0])) / 2
    return np.exp([middle - reach, middle + reach])
