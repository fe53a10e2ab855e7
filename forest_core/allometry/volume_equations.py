"""The volume equations. One line in `EQUATIONS` adds one to the contest, the page and the downloads."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from forest_core.models.equations import Equation, FittedEquation, Rows, catalogue
from forest_core.models.least_squares import linear_equation


class Term(NamedTuple):
    latex: str
    expression: str
    value: Callable[[Any, Any], Any]


D = Term("D", "D", lambda d, h: d)
H = Term("H", "H", lambda d, h: h)
D2 = Term("D^2", "D^2", lambda d, h: d**2)
H2 = Term("H^2", "H^2", lambda d, h: h**2)
DH = Term("DH", "D*H", lambda d, h: d * h)
D2H = Term("D^2H", "D^2*H", lambda d, h: d**2 * h)
DH2 = Term("DH^2", "D*H^2", lambda d, h: d * h**2)
LN_D = Term(r"\ln D", "ln(D)", lambda d, h: np.log(d))
LN_H = Term(r"\ln H", "ln(H)", lambda d, h: np.log(h))
LN_D2H = Term(r"\ln(D^2H)", "ln(D^2*H)", lambda d, h: np.log(d**2 * h))


def typeset(fitted: FittedEquation) -> str:
    """Its formula in LaTeX, with its numbers."""
    left, right = fitted.equation.formula.split(" = ")
    for number, estimate in enumerate(fitted.estimates):
        right = right.replace(
            f" + b_{number} " if number else "b_0", rf"{estimate:+.6g}\," if number else f"{estimate:.6g}"
        )
    right = re.sub(r"e-0*(\d+)", r" \\cdot 10^{-\1}", right)
    return f"V = {right}" if left == "V" else rf"V = {fitted.bias_correction:.5f}\,\exp({right})"


def spreadsheet_formula(fitted: FittedEquation) -> str:
    """With DBH in A2 and height in B2."""
    return "=" + fitted.expression(".12G").upper().replace("D", "A2").replace("H", "B2")


def _equation(key: str, name: str, *parts: Term, logarithmic: bool = False) -> Equation:
    def terms(trees: Rows) -> list[Any]:
        dbh_cm, height_m = np.asarray(trees["dbh_cm"]), np.asarray(trees.get("height_m"))
        return [1.0, *(term.value(dbh_cm, height_m) for term in parts)]

    numbered = list(enumerate(parts, start=1))
    latex = "b_0" + "".join(f" + b_{number} {term.latex}" for number, term in numbered)
    expression = "b0" + "".join(f"+b{number}*{term.expression}" for number, term in numbered)
    return linear_equation(
        terms,
        logarithmic,
        key=key,
        name=name,
        formula=rf"\ln V = {latex}" if logarithmic else f"V = {latex}",
        expression=f"exp({expression})" if logarithmic else expression,
        response="volume_m3",
        inputs=("dbh_cm", "height_m") if "H" in expression else ("dbh_cm",),
        parameters=tuple(f"b{number}" for number in range(len(parts) + 1)),
    )


EQUATIONS = catalogue(
    _equation("schumacher_hall", "Schumacher-Hall", LN_D, LN_H, logarithmic=True),
    _equation("spurr", "Spurr", D2H),
    _equation("spurr_log", "Spurr, logarithmic", LN_D2H, logarithmic=True),
    _equation("stoate", "Stoate", D2, D2H, H),
    _equation("meyer", "Meyer", D, D2, DH, D2H, H),
    _equation("naslund", "Näslund, modified", D2, D2H, DH2, H2),
    _equation("husch", "Husch", LN_D, logarithmic=True),
    _equation("hohenadl_krenn", "Hohenadl-Krenn", D, D2),
)
