"""A table of equations as a spreadsheet holds it: one row for each equation."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import inf, isnan
from typing import Any, cast

import pandas as pd

from forest_core.allometry import taper_equations, volume_equations
from forest_core.allometry.equation_table import Entry, EquationTable, Spans
from forest_core.allometry.formulas import Formula
from forest_core.allometry.profiles import STUMP_M, FittedProfile
from forest_core.allometry.table_headers import (
    BARKS,
    DBH_UNITS,
    HEIGHT_UNITS,
    KEY_MARK,
    MEANINGS,
    RESPONSES,
    TAPER,
    UNITS,
    coefficient_name,
    is_coefficient,
    meaning_of,
)
from forest_core.allometry.tree_models import (
    AS_GIVEN,
    BIOMASS,
    HEIGHT,
    PART_AS_GIVEN,
    VOLUME,
    BarkBasis,
    Response,
    StemModel,
    TreeModel,
)
from forest_core.allometry.wording import Text
from forest_core.analysis.saved import Origin
from forest_core.comparison.uncertainty import FittedRange
from forest_core.errors import InputError
from forest_core.field.geometry import cross_section_m2
from forest_core.findings import Finding, RefusalError, refusal
from forest_core.forms import listed, typed_number
from forest_core.models.contract import Fitted
from forest_core.tables.headers import folded, words
from forest_core.tables.numbers import is_missing
from forest_core.tables.raw import RawTable

MAX_EQUATIONS = 20_000
MAX_KEY_COLUMNS = 30
FORMS = {VOLUME: volume_equations.EQUATIONS, TAPER: taper_equations.EQUATIONS}
IMPERIAL = ("ft3", "lb", "ft", "in")
# Times a cylinder, for a taper times the DBH, and for a height times that of the usual tree
USUAL = {VOLUME: (0.1, 1.5), BIOMASS: (60, 3000), TAPER: (0.3, 1.3), HEIGHT: (0.05, 5)}


def read_equations(raw: RawTable, name: str) -> list[TreeModel]:
    """A model for each thing that the table gives, such as volume over bark, volume under bark and biomass."""
    if len(raw.cells) > MAX_EQUATIONS:
        raise refusal(Text.too_many_equations, limit=MAX_EQUATIONS)
    if {"formula", "form", "model"}.isdisjoint(MEANINGS.get("".join(words(header))) for header in raw.headers):
        raise refusal(Text.not_a_table_of_equations)
    sheet = _Sheet(raw)
    if len(sheet.key_headers) > MAX_KEY_COLUMNS:
        raise refusal(Text.too_many_keys, limit=MAX_KEY_COLUMNS)
    kinds: dict[tuple[str, str], list[_Row]] = {}
    for position, number in enumerate(raw.cells.index):
        row = _Row(sheet, position, name)
        try:
            kinds.setdefault((row.response, row.bark), []).append(row.checked())
        except InputError as error:
            raise _in_row(error, number) from None
    return [_model(rows, name, raw.digest) for rows in kinds.values()]


def _in_row(error: InputError, row: int) -> InputError:
    located = RefusalError(Finding(Text.in_row_of_equations, {"problem": str(error)}, (row,)))
    located.code = error.code or located.code
    return located


def _model(rows: list["_Row"], name: str, digest: str) -> TreeModel:
    first, table = rows[0], EquationTable(tuple(row.entry for row in rows))
    labels = {
        column: pd.Index(list(dict.fromkeys(key for row in rows for key in row.entry.keys.get(column, ()))), dtype=str)
        for column in table.key_columns
    }
    is_simulated = any(folded(row.text("simulated")) == "yes" for row in rows)
    shared: dict[str, Any] = {
        "origin": Origin(name, name, is_simulated),
        "known": FittedRange({}, {}),
        "own_inputs": {},
        "strata": labels,
        "bark": first.bark,
        "part": " or ".join(dict.fromkeys(row.part for row in rows)),
        "breast_height_m": first.breast_height_m,
        "digest": f"{digest} {first.response} {first.bark}",
    }
    if first.response != TAPER:
        return TreeModel(response=cast(Response, first.response), fitted=table, **shared)
    profile = FittedProfile(table, first.breast_height_m, first.number("lowest_section_m", STUMP_M))
    return StemModel(response="volume", fitted=profile, **shared)


@dataclass(frozen=True, eq=False)
class _Sheet:
    raw: RawTable

    @cached_property
    def headers(self) -> dict[str, str]:
        """Meaning -> header."""
        found: dict[str, str] = {}
        for header in self.raw.headers:
            if (meaning := meaning_of(header)) and found.setdefault(meaning, header) != header:
                raise refusal(Text.two_columns_alike, one=found[meaning], other=header)
        return found

    @cached_property
    def coefficient_headers(self) -> dict[str, str]:
        return {coefficient_name(header): header for header in self.raw.headers if is_coefficient(header)}

    @cached_property
    def key_headers(self) -> list[str]:
        taken = {*self.headers.values(), *self.coefficient_headers.values()}
        return [header for header in self.raw.headers if header not in taken and not self.raw.is_empty(header)]

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        """A dash is a blank, as people type one. NA can be a species."""
        blanked = self.raw.cells.apply(lambda cells: cells.mask(is_missing(cells) & (cells != "NA"), ""))
        return {header: list(cells) for header, cells in blanked.items()}

    def number(self, header: str, position: int) -> float:
        parsed = self.raw.numbers(header)
        if parsed.question:
            raise refusal(Text.unclear_decimal_mark, header=header)
        if parsed.unreadable[position]:
            raise refusal(Text.cell_is_no_number, header=header, cell=self.cells[header][position][:40])
        return float(parsed.values[position])


@dataclass(frozen=True, eq=False)
class _Row:
    sheet: _Sheet
    position: int
    table_name: str

    def text(self, meaning: str) -> str:
        header = self.sheet.headers.get(meaning)
        return self.sheet.cells[header][self.position] if header else ""

    def number(self, meaning: str, default: float) -> float:
        header = self.sheet.headers.get(meaning)
        number = self.sheet.number(header, self.position) if header else default
        return default if isnan(number) else number

    def choice(self, meaning: str, options: "dict[str, float]", default: str = "") -> str:
        unit = "".join(words(self.text(meaning))) or default
        if unit not in options:
            raise refusal(Text.unit_needed, header=self.sheet.headers.get(meaning, meaning), units=tuple(options))
        return unit

    @cached_property
    def response(self) -> str:
        """As its column names it. Failing that the unit tells, unless it is a length."""
        named = " ".join(words(self.text("response")))
        found = [response for response, pattern in RESPONSES.items() if re.search(pattern, named)]
        if not named:
            unit = "".join(words(self.text("unit")))
            found = [response for response in (VOLUME, BIOMASS) if unit in UNITS[response]]
        if not found:
            raise refusal(Text.response_needed)
        return found[0]

    @cached_property
    def bark(self) -> str:
        if self.response in (BIOMASS, HEIGHT):
            return AS_GIVEN
        named = " ".join(words(f"{self.text('bark')} {self.text('response')}"))
        found = [bark for bark, pattern in BARKS.items() if re.search(pattern, named)]
        if len(found) > 1 or (self.text("bark") and not found):
            raise refusal(Text.unclear_bark, cell=self.text("bark")[:40])
        return found[0] if found else AS_GIVEN

    @property
    def part(self) -> str:
        is_above_ground = re.search("above ground|aboveground|aerea", " ".join(words(self.text("response"))))
        return self.text("part") or ("the tree above ground" if is_above_ground else PART_AS_GIVEN)

    @property
    def breast_height_m(self) -> float:
        return self.number("breast_height_m", 1.3)

    @cached_property
    def entry(self) -> Entry:
        unit = self.choice("unit", UNITS[self.response])
        is_metric = unit not in IMPERIAL
        dbh_cm = DBH_UNITS[self.choice("dbh_unit", DBH_UNITS, "cm" if is_metric else "")]
        height_m = HEIGHT_UNITS[self.choice("height_unit", HEIGHT_UNITS, "m" if is_metric else "")]
        cells = {header: self.sheet.cells[header][self.position] for header in self.sheet.key_headers}
        return Entry(
            name=self.text("name") or f"{self.table_name}, row {self.sheet.raw.cells.index[self.position]}",
            fitted=self._fitted(height_m),
            keys={f"stratum:{header.removeprefix(KEY_MARK)}": _labels(cell) for header, cell in cells.items() if cell},
            times=self._spans(
                {"age_months": ("age_months", 1), "age_years": ("age_months", 12), "year": ("date_year", 1)}
            ),
            valid=self._spans({"dbh": ("dbh_cm", dbh_cm), "height": ("height_m", height_m)}),
            units={"dbh_cm": dbh_cm} | dict.fromkeys(["height_m", "section_height_m", "dominant_height_m"], height_m),
            factor=UNITS[self.response][unit] * self.number("bias_correction", 1),
            source=self.text("source"),
        )

    def _spans(self, measures: dict[str, tuple[str, float]]) -> Spans:
        spans = {}
        for name, (column, factor) in measures.items():
            low, high = self.number(f"{name}_from", 0), self.number(f"{name}_to", inf)
            if low > high:
                raise refusal(Text.range_runs_backwards, low=low, high=high)
            if (low, high) != (0, inf):
                spans[column] = (factor * low, factor * high)
        return spans

    def _fitted(self, height_m_per_unit: float) -> Fitted:
        numbers = {name: self.sheet.number(one, self.position) for name, one in self.sheet.coefficient_headers.items()}
        numbers = {name: number for name, number in numbers.items() if not isnan(number)}
        if self.text("formula"):
            return Formula(self.text("formula"), numbers, self.response == TAPER)
        forms = FORMS.get(self.response, {})
        form = self.text("form") or self.text("model")
        named = [one for one in forms.values() if words(form) in (words(one.key), words(one.name))]
        if not named:
            raise refusal(Text.unknown_form, form=form[:60], forms=tuple(forms) or ("none",))
        equation = named[0]
        if self.response == TAPER:
            constants = {"breast_height_m": self.breast_height_m / height_m_per_unit}
            equation = equation.under(**constants, inflection_point=self.number("inflection_point", 0.3))
        in_one_cell = [typed_number("coefficients", text) for text in listed(self.text("coefficients"))]
        if len(in_one_cell) != len(equation.parameters) and set(numbers) != set(equation.parameters):
            raise refusal(Text.coefficients_needed, form=equation.name, parameters=", ".join(equation.parameters))
        is_in_one_cell = len(in_one_cell) == len(equation.parameters)
        return equation.given(in_one_cell if is_in_one_cell else [numbers[name] for name in equation.parameters])

    def checked(self) -> "_Row":
        """Itself, if it gives a real tree. A wrong unit would pass unseen into every total."""
        require_a_real_tree(self.entry, self.response)
        return self


def require_a_real_tree(entry: Entry, response: str) -> None:
    tree = entry.usual_tree
    dbh_cm, height_m, value = tree["dbh_cm"].item(), tree["height_m"].item(), entry.predict(tree).item()
    cylinder_m3 = cross_section_m2(dbh_cm) * height_m
    low, high = USUAL[response]
    if not low < value / {VOLUME: cylinder_m3, BIOMASS: cylinder_m3, TAPER: dbh_cm, HEIGHT: height_m}[response] < high:
        unit = {VOLUME: "m³", BIOMASS: "kg", TAPER: "cm a third of the way up", HEIGHT: "m"}[response]
        raise refusal(Text.no_real_tree, dbh_cm=dbh_cm, height_m=height_m, value=value, unit=unit)
    if response == TAPER:
        at_tip = tree | {"section_height_m": tree["height_m"] - 1e-9}
        if abs(tip_cm := entry.predict(at_tip).item()) > taper_equations.MOST_AT_THE_TIP * dbh_cm:
            raise refusal(Text.open_at_the_tip, dbh_cm=dbh_cm, tip_cm=tip_cm)


def _labels(cell: str) -> tuple[str, ...]:
    """Several are parted by a bar."""
    return tuple(dict.fromkeys([cell, *filter(None, map(str.strip, cell.split("|")))]))


def typed_model(formula: str, response: Response, bark: BarkBasis, label: str) -> TreeModel:
    """For DBH in cm and heights in m; it gives m³, kg or m."""
    entry = Entry(name=label, fitted=Formula(formula, {}), keys={}, times={}, valid={}, units={}, factor=1)
    require_a_real_tree(entry, response)
    return TreeModel(
        origin=Origin("typed", label),
        known=FittedRange({}, {}),
        own_inputs={},
        response=response,
        bark=bark,
        fitted=EquationTable((entry,)),
        strata={},
        part="the part of the tree that you typed it for",
    )
