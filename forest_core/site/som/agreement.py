"""How far classes agree with each other, how well they can be told apart, and what they measure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import cohens_kappa

RIDGE = 1e-8  # basal area follows from diameter and stems, so the inputs can be exactly collinear


@dataclass(frozen=True, eq=False)
class Crosstab:
    """Units counted by one classification down and another across."""

    counts: np.ndarray

    @classmethod
    def of(cls, down: np.ndarray, across: np.ndarray, classes: int) -> "Crosstab":
        return cls(np.bincount((down - 1) * classes + across - 1, minlength=classes**2).reshape(classes, classes))

    @property
    def agreement(self) -> float:
        return float(np.trace(self.counts) / self.counts.sum())

    @property
    def kappa(self) -> float:
        with np.errstate(invalid="ignore"):  # undefined when both put every unit in one class
            return float(cohens_kappa(self.counts, return_results=False))

    def table(self, down: str, across: str) -> pd.DataFrame:
        numbers = range(1, len(self.counts) + 1)
        table = pd.DataFrame(self.counts, pd.Index(numbers, name=down), [f"{across}_{number}" for number in numbers])
        total = table.sum(axis=1)
        return table.assign(total=total, agreement_percent=100 * np.diag(self.counts) / total).reset_index()


def variance_explained(values: pd.Series, classes: pd.Series) -> float:
    """The share of the variance that lies between classes; NaN when there is none to explain."""
    values, classes = values[classes.notna()], classes.dropna()
    return float(values.groupby(classes).transform("mean").var() / values.var()) if values.std() > 1e-9 else np.nan


def leave_one_out_lda(inputs: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The class that linear discriminant analysis gives each row when fitted on all the others.

    Leaving a row out changes the pooled scatter by one outer product, so Sherman-Morrison replaces every refit.
    """
    labels, own, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    means = pd.DataFrame(inputs).groupby(own).mean().to_numpy()
    residuals = inputs - means[own]
    precision = np.linalg.inv(residuals.T @ residuals + RIDGE * len(inputs) * np.eye(inputs.shape[1]))
    stretch = sizes[own] / np.maximum(sizes[own] - 1, 1)  # how much further a row lies from its class without it
    pulled = residuals @ precision
    remaining = np.maximum(1 - stretch * (pulled * residuals).sum(axis=1), RIDGE)
    scores = np.empty((len(inputs), len(labels)))
    for position, mean in enumerate(means):
        is_own = own == position
        gaps = np.where(is_own[:, None], stretch[:, None] * residuals, inputs - mean)
        squared = (gaps @ precision * gaps).sum(axis=1) + stretch * (pulled * gaps).sum(axis=1) ** 2 / remaining
        with np.errstate(divide="ignore"):  # a class of one is gone without its row
            scores[:, position] = np.log(sizes[position] - is_own) - (len(inputs) - 1 - len(labels)) * squared / 2
    return labels[scores.argmax(axis=1)]
