"""The usual ways to fit an `Equation`. None asks the user for starting values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from statsmodels.regression.linear_model import OLS

from forest_core.errors import FitError
from forest_core.models.equations import Equation, FittedEquation, Rows


def weighted_sum(terms: Sequence[Any], weights: Any) -> np.ndarray:
    return np.asarray(sum(weight * term for weight, term in zip(weights, terms, strict=True)))


def linear_equation(terms: Callable[[Rows], Sequence[Any]], logarithmic: bool = False, **record: Any) -> Equation:
    """The response, or its logarithm, is a weighted sum of the terms."""

    def curve(rows: Rows, estimates: np.ndarray) -> np.ndarray:
        total = weighted_sum(terms(rows), estimates)
        return np.exp(total) if logarithmic else total

    def solve(equation: Equation, table: pd.DataFrame) -> FittedEquation:
        design = np.column_stack(np.broadcast_arrays(*terms(table))).astype(float)
        observed = table[equation.response].to_numpy()
        if not np.isfinite(design).all():
            raise FitError("a term of the equation is infinite for some rows")
        size = np.abs(design).max(axis=0).clip(min=1e-300)  # terms such as D²H dwarf the intercept
        if np.linalg.matrix_rank(design / size, rtol=1e-12) < len(equation.parameters):
            raise FitError("the rows vary too little to tell its terms apart")
        fit = OLS(np.log(observed) if logarithmic else observed, design / size, hasconst=True).fit()
        return _fitted(equation, fit.params / size, fit.bse / size, fit.scale, logarithmic)

    return Equation(curve=curve, solve=solve, **record)


@dataclass(frozen=True)
class Nonlinear:
    """Least squares on the response, or on its logarithm, from a start that is taken from the data."""

    start: Callable[[pd.DataFrame], Sequence[float]]
    logarithmic: bool = False

    def __call__(self, equation: Equation, table: pd.DataFrame) -> FittedEquation:
        scaled = np.log if self.logarithmic else np.asarray
        observed = scaled(table[equation.response].to_numpy())

        def residuals(estimates: np.ndarray) -> np.ndarray:
            with np.errstate(all="ignore"):
                return scaled(equation.evaluate(table, estimates)) - observed

        start = np.array(self.start(table), dtype=float)
        if not np.isfinite(residuals(start)).all():
            raise FitError("the equation is undefined for some rows")
        solution = least_squares(residuals, start, x_scale="jac", ftol=1e-12)
        if not solution.success:
            raise FitError("least squares did not converge")
        variance = 2 * solution.cost / (len(table) - len(start))
        size = np.linalg.norm(solution.jac, axis=0).clip(min=1e-300)
        std_errors = np.sqrt(variance * (np.linalg.pinv(solution.jac / size) ** 2).sum(axis=1)) / size
        return _fitted(equation, solution.x, std_errors, variance, self.logarithmic)


def _fitted(
    equation: Equation, estimates: np.ndarray, std_errors: np.ndarray, variance: float, logarithmic: bool
) -> FittedEquation:
    bias_correction = np.exp(variance / 2) if logarithmic else 1.0
    return FittedEquation(equation, estimates, bias_correction, np.sqrt(variance), lambda: {"std_error": std_errors})
