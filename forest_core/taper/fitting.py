"""A taper equation as a record, and least squares that needs no starting values from the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.numdiff import approx_fprime

from forest_core.errors import FitError
from forest_core.models.equations import typed_estimates

RESPONSE = "section_diameter_cm"
MAX_STEPS = 100
SETTLED = 1e-11  # a step that promises less than this share of the squared error ends the search


class Point(NamedTuple):
    """Places on stems, in the letters of the literature. The arrays need only broadcast."""

    D: np.ndarray
    H: np.ndarray
    h: np.ndarray
    z: np.ndarray
    hb: float
    p: float


Terms = Callable[[Point], Sequence[Any]]


@dataclass(frozen=True, kw_only=True)
class TaperEquation:
    key: str
    name: str
    formula: tuple[str, ...]  # lines of LaTeX
    parameters: tuple[str, ...]
    curve: Callable[[Point, np.ndarray], np.ndarray]
    solve: Callable[[Point, np.ndarray], np.ndarray]  # from measured diameters to coefficients
    relative: bool = False  # least squares is on d/D
    breast_height_m: float = 1.3
    inflection_point: float = 0.3

    def at(self, dbh_cm: np.ndarray, height_m: np.ndarray, section_height_m: np.ndarray) -> Point:
        z = section_height_m / height_m
        return Point(dbh_cm, height_m, section_height_m, z, self.breast_height_m, self.inflection_point)

    def at_sections(self, sections: pd.DataFrame) -> Point:
        return self.at(*(sections[name].to_numpy(float) for name in ("dbh_cm", "height_m", "section_height_m")))

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedTaperEquation":
        if len(table) <= len(self.parameters):
            raise FitError(f"{len(table)} sections are too few for {len(self.parameters)} coefficients")
        with np.errstate(all="ignore"):
            return FittedTaperEquation(self, self.solve(self.at_sections(table), table[RESPONSE].to_numpy()), table)

    def given(self, estimates: Sequence[float]) -> "FittedTaperEquation":
        """With published or typed-in coefficients."""
        return FittedTaperEquation(self, typed_estimates(self.name, self.parameters, estimates))


@dataclass(frozen=True, eq=False)
class FittedTaperEquation:
    equation: TaperEquation
    estimates: np.ndarray
    sections: pd.DataFrame | None = field(default=None, repr=False)  # those it was fitted on

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedTaperEquation":
        """Typed-in coefficients enter a contest as they are."""
        return self

    def diameters_cm(self, point: Point) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.equation.curve(point, self.estimates)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.diameters_cm(self.equation.at_sections(table))

    def coefficients(self) -> pd.DataFrame:
        clustered, ordinary = (np.nan, np.nan) if self.sections is None else self._std_errors(self.sections)
        return pd.DataFrame(
            {
                "stratum": "",
                "parameter": self.equation.parameters,
                "estimate": self.estimates,
                "std_error": clustered,
                "ordinary_std_error": ordinary,
            }
        )

    def _std_errors(self, sections: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Clustered by tree, whose sections err together, and ordinary: residuals regressed on the Jacobian."""
        point = self.equation.at_sections(sections)
        scale = point.D if self.equation.relative else 1
        with np.errstate(all="ignore"):
            slopes = approx_fprime(self.estimates, lambda b: self.equation.curve(point, b) / scale, centered=True)
            residuals = (sections[RESPONSE].to_numpy() - self.diameters_cm(point)) / scale
            defined = np.isfinite(slopes).all(axis=1) & np.isfinite(residuals)
            size = np.linalg.norm(slopes[defined], axis=0).clip(min=1e-300)
            regression = OLS(residuals[defined], slopes[defined] / size, hasconst=False)
            if np.linalg.matrix_rank(regression.exog) < len(size):  # such as a join with no section beyond it
                return np.full(len(size), np.nan), np.full(len(size), np.nan)
            trees = sections["tree_number"].to_numpy()[defined]
            return regression.fit("pinv", "cluster", {"groups": trees}).bse / size, regression.fit().bse / size


def weighted_sum(terms: Sequence[Any], weights: np.ndarray) -> np.ndarray:
    return np.asarray(sum(weight * term for weight, term in zip(weights, terms, strict=True)))


def stacked(terms: Sequence[Any]) -> np.ndarray:
    """One row per term."""
    return np.array(np.broadcast_arrays(*terms), dtype=float)


def solve_linear(terms: np.ndarray, response: np.ndarray) -> np.ndarray:
    products = terms @ terms.T
    size = np.sqrt(np.diag(products)).clip(min=1e-300)
    solution, _, rank, _ = np.linalg.lstsq(products / np.outer(size, size), terms @ response / size, rcond=1e-13)
    if rank < len(terms):
        raise FitError("the trees and sections vary too little to tell its terms apart")
    return solution / size


def solve_exponential(terms: np.ndarray, diameters_cm: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Least squares on d = scale × exp(b · terms), by Gauss-Newton steps from a weighted fit of ln d.

    Such an equation is its own Jacobian, which makes these few lines much quicker than a general solver.
    """
    defined = np.isfinite(terms).all(axis=0)  # Bi's equation is not, at the ground
    if not defined.all():
        terms, diameters_cm, scale = terms[:, defined], diameters_cm[defined], scale[defined]
    weights = solve_linear(terms * diameters_cm, diameters_cm * np.log(diameters_cm / scale))
    step, lowest_error = np.zeros(len(weights)), np.inf
    for _ in range(MAX_STEPS):
        fitted = scale * np.exp((weights + step) @ terms)
        residuals = diameters_cm - fitted
        if not (error := residuals @ residuals) <= lowest_error:
            step /= 2
            continue
        weights, lowest_error, slopes = weights + step, error, terms * fitted
        step = solve_linear(slopes, residuals)
        if step @ (slopes @ residuals) <= SETTLED * (error + 1e-3):
            return weights + step
    raise FitError("least squares did not converge")
