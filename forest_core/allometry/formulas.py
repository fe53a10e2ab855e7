"""A typed formula, evaluated by simpleeval with nothing but numbers, a tree's sizes, arithmetic and five functions."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from simpleeval import SimpleEval

from forest_core.allometry.wording import Text
from forest_core.findings import refusal
from forest_core.models.contract import Fitted

MAX_LENGTH = 500
COLUMNS = {
    "D": "dbh_cm",
    "H": "height_m",
    "hi": "section_height_m",
    "Hd": "dominant_height_m",
    "rho": "wood_density_g_cm3",
    "age_months": "age_months",
    "age_years": "age_months",
}
SPELLINGS = {name.lower(): name for name in COLUMNS} | {
    **dict.fromkeys(["dbh", "dap"], "D"),
    **dict.fromkeys(["ht", "height", "altura"], "H"),
    **dict.fromkeys(["hdom"], "Hd"),
    **dict.fromkeys(["wd", "ρ"], "rho"),
}
CONSTANTS = {"pi": np.pi, "e": np.e}
FUNCTIONS = {"exp": np.exp, "ln": np.log, "log10": np.log10, "sqrt": np.sqrt, "abs": np.abs}
OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
AS_PYTHON = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "×": "*", "·": "*", "−": "-", "–": "-", "[": "(", "]": ")"}
)


@dataclass(frozen=True, eq=False)
class Formula(Fitted, kind="formula"):
    text: str
    coefficients_by_name: dict[str, float]  # in lower case
    is_of_sections: bool = False  # then a small h is the height of the section, as in the literature of taper

    def __post_init__(self) -> None:
        _ = self._parsed

    @cached_property
    def _parsed(self) -> ast.expr:
        if len(self.text) > MAX_LENGTH:
            raise refusal(Text.formula_too_long, limit=MAX_LENGTH)
        text = re.sub(r"(?<=\d),(?=\d)", ".", self.text.translate(AS_PYTHON))  # no function takes two arguments
        try:
            return self._checked(ast.parse(_right_side(text), mode="eval").body)
        except (SyntaxError, OverflowError, RecursionError, MemoryError):
            raise refusal(Text.unreadable_formula, formula=self.text) from None

    def _checked(self, node: ast.expr) -> ast.expr:
        """The same sum with floats for all its numbers, and each name in its one spelling."""
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return ast.Constant(float(number))
            case ast.Name(name):
                return self._named(name)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return ast.BinOp(self._checked(left), operator, self._checked(right))
            case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
                return ast.UnaryOp(operator, self._checked(operand))
            case ast.Call(ast.Name(name), [argument], []) if name.lower() in FUNCTIONS:
                return ast.Call(ast.Name(name.lower()), [self._checked(argument)], [])
            case ast.Call(ast.Name(name)) if name.lower() == "log":
                raise refusal(Text.ambiguous_logarithm, formula=self.text)
        raise SyntaxError

    def _named(self, name: str) -> ast.expr:
        numbers = CONSTANTS | self.coefficients_by_name
        if name == "h" and self.is_of_sections:
            return ast.Name("hi")
        if name.lower() in numbers and name not in COLUMNS:
            return ast.Constant(numbers[name.lower()])
        if name.lower() in SPELLINGS and (self.is_of_sections or name.lower() != "hi"):
            return ast.Name(SPELLINGS[name.lower()])
        raise refusal(Text.unknown_name, formula=self.text, name=name)

    @cached_property
    def _variables(self) -> list[str]:
        named = {node.id for node in ast.walk(self._parsed) if isinstance(node, ast.Name)}
        return [name for name in COLUMNS if name in named]

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(COLUMNS[name] for name in self._variables))

    def predict(self, table: "pd.DataFrame | Mapping[str, np.ndarray]") -> np.ndarray:
        names = {name: np.asarray(table[COLUMNS[name]], dtype=float) for name in self._variables}
        if "age_years" in names:
            names["age_years"] = names["age_years"] / 12
        with np.errstate(all="ignore"):
            value = SimpleEval(OPERATORS, FUNCTIONS, names).eval(self.text, previously_parsed=self._parsed)
        return value + np.zeros(len(table["dbh_cm"]))


def _right_side(text: str) -> str:
    """“V = …” is the same as “…”, and “ln(V) = …” as exp(…)."""
    left, _, right = (part.strip() for part in text.rpartition("="))
    if re.fullmatch(r"ln *(\( *\w+ *\)|\w+)", left, re.IGNORECASE):
        return f"exp({right})"
    if re.fullmatch(r"(?!log)\w*", left, re.IGNORECASE):
        return right
    raise SyntaxError
