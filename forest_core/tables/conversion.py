"""Converts a raw table's mapped columns to inside units, and checks every cell."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from forest_core.findings import Finding, Question
from forest_core.tables.checked import CheckedTable, ColumnName
from forest_core.tables.dates import parse_dates
from forest_core.tables.names import unit_label
from forest_core.tables.numbers import is_missing
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import CARRY, INPUT, SPECIES, STATUS, STATUS_START, STRATUM, TRAIT, TREE, Role
from forest_core.tables.schema import Column, Field
from forest_core.tables.units import in_inside_unit
from forest_core.tables.wording import Text

LABEL_JOINER = " / "
ROLES_WHERE_NA_IS_A_NAME = (SPECIES, STRATUM)
ROLES_WITH_PARTS = (STRATUM, TRAIT, INPUT, CARRY)


@dataclass(frozen=True, eq=False)
class Fault:
    """The cells of one column that cannot be used, by the positions of their rows in the raw table."""

    role_name: str
    column: Column
    wording: Text
    positions: np.ndarray
    values: Mapping[str, Any]


@dataclass(eq=False)
class Converter:
    """Reads each column once, and gathers what it finds on the way."""

    table: CheckedTable
    raw: RawTable
    faults: list[Fault] = field(default_factory=list)
    _read: dict[tuple[str, Column], pd.Series] = field(default_factory=dict)

    def rows(self, columns: Mapping[str, Iterable[Column]]) -> pd.DataFrame:
        """These columns under their roles' names, with one row for each of the raw table's."""
        values = {}
        for name, mapped in columns.items():
            role = self.table.schema.field(name).role
            parts = {column.header: self.column(name, column) for column in mapped}
            if role not in (TRAIT, INPUT, CARRY):
                values[role.column] = _joined(role, list(parts.values()))
            if role in ROLES_WITH_PARTS:
                values |= {f"{name}:{header}": part for header, part in parts.items()}
        return pd.DataFrame(values, pd.RangeIndex(len(self.raw.cells)))

    def column(self, role_name: str, column: Column) -> pd.Series:
        if (role_name, column) not in self._read:
            self._read[role_name, column] = self._convert(self.table.schema.field(role_name), column)
        return self._read[role_name, column]

    def _convert(self, field: Field, column: Column) -> pd.Series:
        cells = self.raw.cells[column.header].reset_index(drop=True)
        if field.role is CARRY:
            return cells
        if field.role.kind == "label" or (field.role.kind == "any" and self._holds_categories(column.header)):
            values = self._labels(field.role, cells)
            is_blank = values == ""
        else:
            values, is_blank = self._measures(field, column, cells)
        if not field.blank_allowed:
            self._fault(field, column, Text.missing_value, is_blank)
        return values

    def _measures(self, field: Field, column: Column, cells: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The values, with NaN for a bad cell too, and which cells are blank."""
        role = field.role
        if role.kind == "date":
            parsed = parse_dates(self.raw.cells[column.header], self.raw.options.date_order)
            values = pd.Series(parsed.values)
        else:
            parsed = self.raw.numbers(column.header)
            values = in_inside_unit(self.raw, column, role)
        if parsed.question and not self.table.is_asking(parsed.question.name):
            self._add(parsed.question)
        if field.zero_is_blank:
            values = values.mask(values == 0)
        is_blank = values.isna() & ~parsed.unreadable

        if parsed.unreadable.sum() > values.count():
            wording = Text.text_for_dates if role.kind == "date" else Text.text_for_numbers
            example = cells[parsed.unreadable].iloc[0][:40]
            name = ColumnName(role, (column.header,))
            raise self.table.refusal(wording, parsed.unreadable, column=name, cell=example)
        self._fault(field, column, Text.not_a_date if role.kind == "date" else Text.not_a_number, parsed.unreadable)
        low, high = role.plausible
        is_implausible = (values < low) | (values > high)
        self._fault(
            field, column, Text.implausible, is_implausible, low=low, high=high, unit=unit_label(role.unit or "")
        )
        return values.mask(is_implausible), is_blank

    def _holds_categories(self, header: str) -> bool:
        parsed = self.raw.numbers(header)
        return bool(parsed.unreadable.sum() > 0.2 * np.isfinite(parsed.values).sum())

    def _labels(self, role: Role, cells: pd.Series) -> pd.Series:
        """As typed, except that spellings which differ only in case or spacing become the commonest one."""
        position, distinct = pd.factorize(cells)
        typed = labels = pd.Series(distinct, dtype=str)
        if role not in ROLES_WHERE_NA_IS_A_NAME:
            is_code = labels.isin(["-", "?"]) & (role in (STATUS, STATUS_START))
            labels = labels.mask(is_missing(labels) & ~is_code, "")
        if labels.str.fullmatch("([0-9]+[.,]0)?").all():
            labels = labels.str[:-2]  # whole numbers that some program wrote as fractions
        if role is not TREE:
            labels = self._in_commonest_spelling(labels, np.bincount(position), str(cells.name))
        return cells if labels.equals(typed) else labels.take(position).set_axis(cells.index)

    def _in_commonest_spelling(self, labels: pd.Series, uses: np.ndarray, header: str) -> pd.Series:
        by_use = labels.iloc[np.lexsort([labels.rank(), -uses])]
        folded = by_use.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True)
        commonest = by_use.groupby(folded).transform("first")
        if (is_variant := by_use != commonest).any():
            spellings = {"variants": tuple(by_use[is_variant][:5]), "usual": tuple(commonest[is_variant][:5])}
            self._add(Finding(Text.labels_merged, {"header": header, **spellings}))
        numbers = commonest[commonest.str.isdigit()].drop_duplicates().sort_values()
        if len(alike := numbers[numbers.str.lstrip("0").duplicated(keep=False)]):
            self._add(Finding(Text.leading_zeros, {"header": header, "label": alike.iloc[0]}))
        return commonest.sort_index()

    def _fault(self, field: Field, column: Column, wording: Text, is_bad: Any, **values: Any) -> None:
        if len(positions := np.flatnonzero(is_bad)):
            values["column"] = ColumnName(field.role, (column.header,))
            values["cell"] = self.raw.cells[column.header].iloc[positions[0]][:40]
            self.faults.append(Fault(field.name, column, wording, positions, values))

    def _add(self, finding: Finding) -> None:
        if isinstance(finding, Question):
            self.table = replace(self.table, questions=(*self.table.questions, finding))
        else:
            self.table = replace(self.table, findings=(*self.table.findings, finding))


def join_labels(parts: Iterable[pd.Series]) -> pd.Series:
    return reduce(lambda joined, part: joined + LABEL_JOINER + part, parts)


def _joined(role: Role, parts: list[pd.Series]) -> pd.Series:
    """Genus and epithet make one name, and a code and a remark one status, whichever of them is blank."""
    if role in (SPECIES, STATUS):
        return reduce(lambda joined, part: (joined + " " + part).str.strip(), parts)
    return join_labels(parts)
