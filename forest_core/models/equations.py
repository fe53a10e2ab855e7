"""One record for every equation, be it of volume, taper, height, site or yield."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forest_core.errors import FitError, InputError
from forest_core.models.contract import POOLED, Fitted, Model
from forest_core.models.stored import Floats, stored_as, unstored

Rows = Any
"""A table, or arrays under the names of its columns. The arrays need only broadcast."""

_FORMS: dict[tuple[str, str], "Equation"] = {}


@dataclass(frozen=True, kw_only=True, eq=False)
class Equation(Model):
    key: str
    name: str
    formula: str  # names differ between books, so it is always shown; LaTeX, in one or several lines
    response: str
    inputs: tuple[str, ...]  # columns
    parameters: tuple[str, ...]
    curve: Callable[..., np.ndarray]  # takes rows, the estimates, and the constants by name
    solve: Callable[["Equation", pd.DataFrame], "FittedEquation"]  # see `least_squares.py`
    expression: str = ""  # the right side as a table of equations has it, such as exp(b0+b1*ln(D))
    constants: Mapping[str, float] = field(default_factory=dict)  # set by the user, and not fitted

    def evaluate(self, rows: Rows, estimates: Any) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(self.curve(rows, estimates, **self.constants), dtype=float)

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedEquation":
        if len(table) <= len(self.parameters):
            raise FitError(f"{len(table)} rows are too few for {len(self.parameters)} coefficients")
        return self.solve(self, table)

    def under(self, **constants: float) -> "Equation":
        return replace(self, constants={**self.constants, **constants})

    def given(self, estimates: Sequence[float]) -> "FittedEquation":
        """The equation with published or typed-in coefficients."""
        if len(estimates) != len(self.parameters):
            raise InputError(
                f"{self.name} has the coefficients {', '.join(self.parameters)}, but `current_coefficients` holds "
                f"{len(estimates)} numbers. With decimal commas, put semicolons between them."
            )
        return FittedEquation(self, np.array(estimates, dtype=float))


def catalogue(*equations: Equation) -> dict[str, Equation]:
    """The equations by key. A model file names its equation by response and key, so neither may change."""
    _FORMS.update({(equation.response, equation.key): equation for equation in equations})
    return {equation.key: equation for equation in equations}


class _Form(BaseModel):
    """An equation as a model file names it. The formula is there for its readers."""

    response: str
    key: str
    formula: str
    constants: dict[str, float]

    def equation(self) -> Equation:
        known = _FORMS.get((self.response, self.key))
        if not known or known.constants.keys() != self.constants.keys():
            raise ValueError("it names no known equation")
        return known.under(**self.constants)


def _named(equation: Equation) -> dict[str, Any]:
    return {name: getattr(equation, name) for name in _Form.model_fields}


@dataclass(frozen=True, eq=False)
class FittedEquation(Fitted, kind="equation"):
    equation: Annotated[Equation, stored_as(_Form, _Form.equation, _named)]
    estimates: Floats
    bias_correction: float = 1.0
    sigma: float = unstored(np.nan)  # residual standard deviation, on the scale that was fitted
    errors: Callable[[], Mapping[str, np.ndarray]] | None = unstored()  # `std_error` and the like, when asked for

    def __post_init__(self) -> None:
        if self.estimates.shape != (len(self.equation.parameters),):
            raise ValueError("it has the wrong number of coefficients")

    def predict(self, table: Rows) -> np.ndarray:
        return self.bias_correction * self.equation.evaluate(table, self.estimates)

    @property
    def needs(self) -> tuple[str, ...]:
        return self.equation.inputs

    @property
    def equations(self) -> dict[str, "FittedEquation"]:
        return {POOLED: self}

    @property
    def named_estimates(self) -> dict[str, float]:
        return dict(zip(self.equation.parameters, self.estimates, strict=True))

    def expression(self, number_format: str = ".17g") -> str:
        """The equation's expression with its numbers, and its bias correction in front."""
        numbers = {
            name: format(value, number_format)
            for name, value in (self.named_estimates | dict(self.equation.constants)).items()
        }
        text = re.sub(r"\w+", lambda word: numbers.get(word[0], word[0]), self.equation.expression).replace("+-", "-")
        return text if self.bias_correction == 1 else f"{self.bias_correction:{number_format}}*({text})"

    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "stratum": POOLED,
                "parameter": self.equation.parameters,
                "estimate": self.estimates,
                **(self.errors() if self.errors else {"std_error": np.nan}),
                "bias_correction": self.bias_correction,
            }
        )
