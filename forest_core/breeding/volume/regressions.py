"""The paper's 15 regressions of volume on DBH. It only names them, so each is always shown with its formula."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from forest_core.breeding.traits import DBH, VOLUME
from forest_core.models.equations import Equation
from forest_core.models.least_squares import Nonlinear, linear_equation

LN_10 = np.log(10)
POWER_LAW = "ln_ln"
SAME_CURVE = {"power": POWER_LAW, "log_log": POWER_LAW, "common_log": "natural_log"}
EXPRESSIONS = {
    "linear": "a+b*D",
    "quadratic": "a+b*D+c*D^2",
    "cubic": "a+b*D+c*D^2+d*D^3",
    "square_root": "a+b*sqrt(D)+c*D",
    "power": "a*D^(b)",
    "exponential": "a*(b)^D",
    "hyperbolic_1": "a+b/D",
    "hyperbolic_2": "1/(a+b*D)",
    "natural_log": "a+b*ln(D)",
    "common_log": "a+b*log10(D)",
    "reciprocal_log": "10^(a+b/D)",
    "cubic_root": "a+b*sqrt(D)+c*D+d*D^1.5",
    "log_log": "10^(a+b*log10(D))",
    POWER_LAW: "exp(a+b*ln(D))",
    "exp_x": "a+b*exp(D)",
}


def _record(key: str, name: str, formula: str) -> dict[str, Any]:
    named = {"key": key, "name": name, "formula": formula, "expression": EXPRESSIONS[key]}
    return named | {"response": VOLUME, "inputs": (DBH,)}


def _linear(
    key: str, name: str, formula: str, terms: Callable[[np.ndarray], list], logarithmic: bool = False
) -> Equation:
    parameters = tuple("abcd"[: len(terms(np.ones(1)))])
    return linear_equation(
        lambda trees: terms(trees[DBH].to_numpy()), logarithmic, parameters=parameters, **_record(key, name, formula)
    )


def _nonlinear(
    key: str, name: str, formula: str, curve: Callable[..., np.ndarray], start: Callable[..., Sequence[float]]
) -> Equation:
    return Equation(
        parameters=("a", "b"),
        curve=lambda trees, estimates: curve(trees[DBH].to_numpy(), *estimates),
        solve=Nonlinear(lambda trees: start(trees[DBH], trees[VOLUME])),
        **_record(key, name, formula),
    )


def _power_start(d: pd.Series, v: pd.Series) -> list[float]:
    return [v.sum() / (d**2.5).sum(), 2.5]


def _exponential_start(d: pd.Series, v: pd.Series) -> list[float]:
    return [v.mean() * np.exp(-2), np.exp(2 / d.mean())]


def _hyperbola_start(d: pd.Series, v: pd.Series) -> list[float]:
    return [2 / v.mean(), -1 / (v.mean() * d.max())]  # its pole lies beyond the thickest tree


_EQUATIONS: list[Equation] = [
    _linear("linear", "Linear", "V = a + b D", lambda d: [1, d]),
    _linear("quadratic", "Quadratic", "V = a + b D + c D²", lambda d: [1, d, d**2]),
    _linear("cubic", "Cubic", "V = a + b D + c D² + d D³", lambda d: [1, d, d**2, d**3]),
    _linear("square_root", "Square root", "V = a + b √D + c D", lambda d: [1, d**0.5, d]),
    _nonlinear("power", "Power", "V = a D^b", lambda d, a, b: a * d**b, _power_start),
    _nonlinear("exponential", "Exponential", "V = a b^D", lambda d, a, b: a * b**d, _exponential_start),
    _linear("hyperbolic_1", "Hyperbolic 1", "V = a + b / D", lambda d: [1, 1 / d]),
    _nonlinear("hyperbolic_2", "Hyperbolic 2", "V = 1 / (a + b D)", lambda d, a, b: 1 / (a + b * d), _hyperbola_start),
    _linear("natural_log", "Natural log", "V = a + b ln D", lambda d: [1, np.log(d)]),
    _linear("common_log", "Common log", "V = a + b log D", lambda d: [1, np.log10(d)]),
    _linear("reciprocal_log", "Reciprocal-log", "log V = a + b / D", lambda d: [LN_10, LN_10 / d], True),
    _linear("cubic_root", "Cubic root", "V = a + b √D + c D + d D^1.5", lambda d: [1, d**0.5, d, d**1.5]),
    _linear("log_log", "Log-log", "log V = a + b log D", lambda d: [LN_10, np.log(d)], True),
    _linear(POWER_LAW, "Ln-ln", "ln V = a + b ln D", lambda d: [1, np.log(d)], True),
    _linear("exp_x", "Exp(D)", "V = a + b e^D", lambda d: [1, np.exp(d)]),
]
REGRESSIONS = {equation.key: equation for equation in _EQUATIONS}
