"""The volume equations. One line in `EQUATIONS` adds one to the contest, the page and the downloads."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from forest_core.models.equations import FittedEquation, LinearEquation


class Term(NamedTuple):
    latex: str
    cell: str  # as a spreadsheet has it, with DBH in A2 and height in B2
    value: Callable[[Any, Any], Any]


D = Term("D", "A2", lambda d, h: d)
H = Term("H", "B2", lambda d, h: h)
D2 = Term("D^2", "A2^2", lambda d, h: d**2)
H2 = Term("H^2", "B2^2", lambda d, h: h**2)
DH = Term("DH", "A2*B2", lambda d, h: d * h)
D2H = Term("D^2H", "A2^2*B2", lambda d, h: d**2 * h)
DH2 = Term("DH^2", "A2*B2^2", lambda d, h: d * h**2)
LN_D = Term(r"\ln D", "LN(A2)", lambda d, h: np.log(d))
LN_H = Term(r"\ln H", "LN(B2)", lambda d, h: np.log(h))
LN_D2H = Term(r"\ln(D^2H)", "LN(A2^2*B2)", lambda d, h: np.log(d**2 * h))


@dataclass(frozen=True, kw_only=True)
class VolumeEquation(LinearEquation):
    parts: tuple[Term, ...]

    @property
    def needs_height(self) -> bool:
        return any("B2" in term.cell for term in self.parts)

    def typeset(self, fitted: FittedEquation) -> str:
        total = _weighted_sum([f"{value:+.6g}" for value in fitted.estimates], [rf"\,{t.latex}" for t in self.parts])
        total = re.sub(r"e-0*(\d+)", r" \\cdot 10^{-\1}", total)
        return rf"V = {fitted.bias_correction:.5f}\,\exp({total})" if self.logarithmic else f"V = {total}"

    def spreadsheet_formula(self, fitted: FittedEquation) -> str:
        total = _weighted_sum([f"{value:+.12G}" for value in fitted.estimates], [f"*{t.cell}" for t in self.parts])
        return f"={fitted.bias_correction:.12G}*EXP({total})" if self.logarithmic else f"={total}"


def _weighted_sum(signed_weights: list[str], terms: list[str]) -> str:
    return "".join(weight + term for weight, term in zip(signed_weights, ["", *terms], strict=True)).lstrip("+")


def _equation(key: str, name: str, *parts: Term, logarithmic: bool = False) -> VolumeEquation:
    right_side = "".join(f" + b_{number} {term.latex}" for number, term in enumerate(parts, start=1))
    return VolumeEquation(
        key=key,
        name=name,
        formula=(r"\ln V" if logarithmic else "V") + f" = b_0{right_side}",
        response="volume_m3",
        parameters=tuple(f"b{number}" for number in range(len(parts) + 1)),
        terms=lambda trees: [
            1.0,
            *(term.value(trees["dbh_cm"].to_numpy(), np.asarray(trees.get("height_m"))) for term in parts),
        ],
        logarithmic=logarithmic,
        parts=parts,
    )


EQUATIONS = {
    equation.key: equation
    for equation in [
        _equation("schumacher_hall", "Schumacher-Hall", LN_D, LN_H, logarithmic=True),
        _equation("spurr", "Spurr", D2H),
        _equation("spurr_log", "Spurr, logarithmic", LN_D2H, logarithmic=True),
        _equation("stoate", "Stoate", D2, D2H, H),
        _equation("meyer", "Meyer", D, D2, DH, D2H, H),
        _equation("naslund", "Näslund, modified", D2, D2H, DH2, H2),
        _equation("husch", "Husch", LN_D, logarithmic=True),
        _equation("hohenadl_krenn", "Hohenadl-Krenn", D, D2),
    ]
}
