"""How far to trust one prediction: its interval, and whether it lies outside what the model has seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from forest_core.models.stored import Floats, Labels, Stored

CLASS_EDGES = [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8]  # finer at the small end, where relative errors grow
MIN_CLASS_ROWS = 50
MIN_STRATUM_ROWS = 10  # fewer say too little of a stratum's own range


@dataclass(frozen=True, eq=False)
class RatioIntervals(Stored, kind="ratio_intervals"):
    """Quantiles of held-out observed / predicted, within classes of predicted size."""

    sizes: Floats  # the median of each class; between them the ratios change gradually
    ratios: Floats  # classes × (low, high)

    @classmethod
    def of(cls, observed: np.ndarray, predicted: np.ndarray, level: float = 0.9) -> "RatioIntervals":
        usable = predicted > 0
        order = np.argsort(predicted[usable], kind="stable")
        sizes, ratios = predicted[usable][order], (observed[usable] / predicted[usable])[order]
        cuts = [0]
        for cut in (len(sizes) * np.array(CLASS_EDGES)).astype(int):
            if min(cut - cuts[-1], len(sizes) - cut) >= MIN_CLASS_ROWS:
                cuts.append(cut)
        # Weibull's positions are the ones that cover a new tree at the stated rate in a small class.
        tails = [(1 - level) / 2, (1 + level) / 2]
        limits = [np.quantile(part, tails, method="weibull") for part in np.split(ratios, cuts[1:])]
        return cls(np.array([np.median(part) for part in np.split(sizes, cuts[1:])]), np.array(limits))

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = (np.interp(predicted, self.sizes, ratios) for ratios in self.ratios.T)
        return low * predicted, high * predicted


def new_stratum_reach(logs: np.ndarray, terms: np.ndarray, strata: pd.Series, level: float = 0.9) -> float:
    """How far in logs a stratum that was never seen may depart, all its trees alike.

    Each stratum is left out in turn of a regression of the `logs` on the `terms`. Few strata tell little of how strata
    vary, which Student's t allows for, with Satterthwaite's degrees of freedom.
    """
    design = np.column_stack([np.ones(len(logs)), terms])
    products, sums = design.T @ design, design.T @ logs
    groups = list(strata.groupby(strata.to_numpy()).indices.values())
    if len(groups) < 2:
        return 0.0
    means, squares = [], 0.0
    for rows in groups:
        own = design[rows]
        weights = np.linalg.lstsq(products - own.T @ own, sums - own.T @ logs[rows])[0]
        errors = logs[rows] - own @ weights
        means.append(errors.mean())
        squares += errors.var() * len(rows)
    within = squares / max(len(logs) - len(groups), 1)
    between = max(np.mean(np.square(means)) - within * np.mean([1 / len(rows) for rows in groups]), 1e-12)
    degrees = (len(groups) - 1) * ((between + within) / between) ** 2
    t, z = stdtrit(degrees, (1 + level) / 2), ndtri((1 + level) / 2)
    return float(np.sqrt(max(t**2 * (between + within) - z**2 * within, 0)))


@dataclass(frozen=True, eq=False)
class StratumRanges(Stored, kind="stratum_ranges"):
    """The spans of each stratum that has enough rows to show them."""

    strata: Labels
    columns: tuple[str, ...]
    lowest: Floats  # strata × columns
    highest: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame, columns: Sequence[str]) -> "StratumRanges":
        by_stratum = rows.groupby("stratum")[list(columns)]
        is_large = by_stratum.size() >= MIN_STRATUM_ROWS
        lowest, highest = by_stratum.min()[is_large], by_stratum.max()[is_large]
        return cls(lowest.index, tuple(columns), lowest.to_numpy(float), highest.to_numpy(float))

    def outside(self, table: pd.DataFrame) -> np.ndarray:
        number = self.strata.get_indexer(table["stratum"])
        is_known, outside = number >= 0, np.zeros(len(table), dtype=bool)
        if is_known.any():
            values, number = table.loc[is_known, list(self.columns)].to_numpy(float), number[is_known]
            outside[is_known] = ((values < self.lowest[number]) | (values > self.highest[number])).any(axis=1)
        return outside


@dataclass(frozen=True, eq=False)
class FittedRange(Stored, kind="range"):
    """The spans of numbers and the labels that a model was fitted on."""

    spans: dict[str, tuple[float, float]]
    labels: dict[str, Labels]

    @classmethod
    def of(cls, rows: pd.DataFrame, columns: Sequence[str]) -> "FittedRange":
        numbers = rows[list(columns)].select_dtypes("number")
        return cls(
            {name: (float(values.min()), float(values.max())) for name, values in numbers.items()},
            {name: pd.Index(rows[name].unique()) for name in columns if name not in numbers},
        )

    def across(self, rows: int = 5) -> pd.DataFrame:
        """Made-up rows from the low ends to the high ones, with the first labels in turn."""
        numbers = {name: np.linspace(low, high, rows) for name, (low, high) in self.spans.items()}
        labels = {name: known[np.arange(rows) % len(known)] for name, known in self.labels.items()}
        return pd.DataFrame(numbers | labels)

    def outside(self, table: pd.DataFrame) -> np.ndarray:
        marks = [(table[name] < low) | (table[name] > high) for name, (low, high) in self.spans.items()]
        return np.any([np.zeros(len(table), dtype=bool), *marks], axis=0)

    def unseen(self, table: pd.DataFrame) -> np.ndarray:
        marks = [~table[name].isin(known) for name, known in self.labels.items()]
        return np.any([np.zeros(len(table), dtype=bool), *marks], axis=0)
