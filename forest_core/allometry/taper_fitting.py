"""How a taper equation is declared, and least squares that needs no starting values from the user."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.numdiff import approx_fprime

from forest_core.errors import FitError
from forest_core.models.equations import Equation, FittedEquation, Rows

RESPONSE = "section_diameter_cm"
PLACE = ("dbh_cm", "height_m", "section_height_m")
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

    @classmethod
    def of(cls, rows: Rows, breast_height_m: float, inflection_point: float) -> "Point":
        dbh_cm, total_m, at_m = (np.asarray(rows[name], dtype=float) for name in PLACE)
        return cls(dbh_cm, total_m, at_m, at_m / total_m, breast_height_m, inflection_point)


Terms = Callable[[Point], Sequence[Any]]


def relative_heights(sections: pd.DataFrame) -> np.ndarray:
    return sections["section_height_m"].to_numpy() / sections["height_m"].to_numpy()


def taper_equation(
    curve: Callable[[Point, np.ndarray], np.ndarray],
    solve: Callable[[Point, np.ndarray], np.ndarray],
    formula: Sequence[str],
    relative: bool = False,
    **record: Any,
) -> Equation:
    """`solve` goes from measured diameters to coefficients. If it is `relative`, its least squares is on d/D."""

    def fit(equation: Equation, sections: pd.DataFrame) -> FittedEquation:
        with np.errstate(all="ignore"):
            estimates = solve(Point.of(sections, **equation.constants), sections[RESPONSE].to_numpy())
        return FittedEquation(equation, estimates, errors=partial(_std_errors, equation, estimates, sections, relative))

    return Equation(
        formula="\n".join(formula),
        response=RESPONSE,
        inputs=PLACE,
        curve=lambda rows, estimates, **constants: curve(Point.of(rows, **constants), estimates),
        solve=fit,
        constants={"breast_height_m": 1.3, "inflection_point": 0.3},
        **record,
    )


def _std_errors(equation: Equation, estimates: np.ndarray, sections: pd.DataFrame, relative: bool) -> dict:
    """Clustered by tree, whose sections err together, and ordinary: residuals regressed on the Jacobian."""
    place = {name: sections[name].to_numpy(float) for name in PLACE}
    scale = place["dbh_cm"] if relative else 1
    with np.errstate(all="ignore"):
        slopes = approx_fprime(estimates, lambda b: equation.evaluate(place, b) / scale, centered=True)
        residuals = (sections[RESPONSE].to_numpy() - equation.evaluate(place, estimates)) / scale
        defined = np.isfinite(slopes).all(axis=1) & np.isfinite(residuals)
        size = np.linalg.norm(slopes[defined], axis=0).clip(min=1e-300)
        regression = OLS(residuals[defined], slopes[defined] / size, hasconst=False)
        if np.linalg.matrix_rank(regression.exog) < len(size):  # such as a join with no section beyond it
            return {"std_error": np.nan, "ordinary_std_error": np.nan}
        clustered = regression.fit("pinv", "cluster", {"groups": sections["tree_number"].to_numpy()[defined]})
        return {"std_error": clustered.bse / size, "ordinary_std_error": regression.fit().bse / size}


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
