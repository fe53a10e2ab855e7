"""Equations as records, and least squares to fit them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from statsmodels.regression.linear_model import OLS

from forest_core.errors import FitError, InputError

Terms = Callable[[pd.DataFrame], Sequence["pd.Series | np.ndarray | float"]]
Curve = Callable[[pd.DataFrame, np.ndarray], np.ndarray]


def design_matrix(terms: Terms, table: pd.DataFrame) -> np.ndarray:
    return np.column_stack([np.broadcast_to(np.asarray(term, dtype=float), len(table)) for term in terms(table)])


def typed_estimates(name: str, parameters: Sequence[str], typed: Sequence[float]) -> np.ndarray:
    if len(typed) != len(parameters):
        raise InputError(
            f"{name} has the coefficients {', '.join(parameters)}, but `current_coefficients` holds {len(typed)} "
            "numbers. With decimal commas, put semicolons between them."
        )
    return np.array(typed, dtype=float)


@dataclass(frozen=True, kw_only=True)
class Equation:
    key: str
    name: str
    formula: str  # LaTeX; names differ between books, so it is always shown
    response: str
    parameters: tuple[str, ...]

    def evaluate(self, table: pd.DataFrame, estimates: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedEquation":
        raise NotImplementedError

    def given(self, estimates: Sequence[float]) -> "FittedEquation":
        """The equation with published or typed-in coefficients."""
        return FittedEquation(
            self, typed_estimates(self.name, self.parameters, estimates), np.full(len(estimates), np.nan)
        )

    def _require_rows(self, table: pd.DataFrame) -> None:
        if len(table) <= len(self.parameters):
            raise FitError(f"{len(table)} rows are too few for {len(self.parameters)} coefficients")


@dataclass(frozen=True, eq=False)
class FittedEquation:
    equation: Equation
    estimates: np.ndarray
    std_errors: np.ndarray
    sigma: float = np.nan  # residual standard deviation, on the scale that was fitted
    bias_correction: float = 1.0

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.bias_correction * self.equation.evaluate(table, self.estimates)

    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "stratum": "",
                "parameter": self.equation.parameters,
                "estimate": self.estimates,
                "std_error": self.std_errors,
                "bias_correction": self.bias_correction,
            }
        )


@dataclass(frozen=True, kw_only=True)
class LinearEquation(Equation):
    """The response, or its logarithm, is a weighted sum of terms."""

    terms: Terms
    logarithmic: bool = False

    def evaluate(self, table: pd.DataFrame, estimates: np.ndarray) -> np.ndarray:
        linear = design_matrix(self.terms, table) @ estimates
        return np.exp(linear) if self.logarithmic else linear

    def fit(self, table: pd.DataFrame, seed: int = 0) -> FittedEquation:
        self._require_rows(table)
        design, observed = design_matrix(self.terms, table), table[self.response].to_numpy()
        if not np.isfinite(design).all():
            raise FitError("a term of the equation is infinite for some rows")
        size = np.abs(design).max(axis=0).clip(min=1e-300)  # terms such as D²H dwarf the intercept
        if np.linalg.matrix_rank(design / size, rtol=1e-12) < len(self.parameters):
            raise FitError("the rows vary too little to tell its terms apart")
        fit = OLS(np.log(observed) if self.logarithmic else observed, design / size, hasconst=True).fit()
        correction = np.exp(fit.scale / 2) if self.logarithmic else 1.0
        return FittedEquation(self, fit.params / size, fit.bse / size, np.sqrt(fit.scale), correction)


@dataclass(frozen=True, kw_only=True)
class NonlinearEquation(Equation):
    curve: Curve
    start: Callable[[pd.DataFrame], Sequence[float]]  # from the data, so that users are never asked

    def evaluate(self, table: pd.DataFrame, estimates: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(self.curve(table, estimates), dtype=float)

    def fit(self, table: pd.DataFrame, seed: int = 0) -> FittedEquation:
        self._require_rows(table)
        observed = table[self.response].to_numpy()
        start = np.array(self.start(table), dtype=float)
        if not np.isfinite(self.evaluate(table, start)).all():
            raise FitError("the equation is undefined for some rows")
        solution = least_squares(lambda b: self.evaluate(table, b) - observed, start, x_scale="jac", ftol=1e-12)
        if not solution.success:
            raise FitError("least squares did not converge")
        variance = 2 * solution.cost / (len(table) - len(start))
        size = np.linalg.norm(solution.jac, axis=0).clip(min=1e-300)
        std_errors = np.sqrt(variance * (np.linalg.pinv(solution.jac / size) ** 2).sum(axis=1)) / size
        return FittedEquation(self, solution.x, std_errors, np.sqrt(variance))


@dataclass(frozen=True)
class Given:
    """A model that is already fitted, such as the equation that the user has today."""

    fitted: FittedEquation

    def fit(self, table: pd.DataFrame, seed: int = 0) -> FittedEquation:
        return self.fitted
