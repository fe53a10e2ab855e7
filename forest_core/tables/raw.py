"""A table as the file has it: text cells under a header, numbered as a spreadsheet shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.findings import Finding, refusal
from forest_core.tables.answers import FileOptions
from forest_core.tables.headers import readings, unit_named, words
from forest_core.tables.numbers import MISSING_CODES, Parsed, decimal_marks, looks_numeric, parse_numbers
from forest_core.tables.roles import ROLES
from forest_core.tables.wording import Text

HEADER_SEARCH_ROWS = 60
FORMULA_START = r"'*[=+\-@\t\r]"
TOTAL_WORDS = r"(grand |sub-?)?(totals?|totais|totales|sum|soma|suma)( geral| general)?:?"
STATISTIC_WORDS = r"(mean|average|m[eé]dia|promedio|m[ií]n\w{0,4}|m[aá]x\w{0,4}|sd|cv|desvio padr[aã]o)( geral)?[.:]?"
CLOSING_ROWS = 8
KNOWN_NAMES = {
    alias.split(":")[0].lower(): role
    for role in ROLES.values()
    for alias in [role.name.replace("_", ""), *role.aliases.split()]
}
LABEL_NAMES = {name for name, role in KNOWN_NAMES.items() if role.kind == "label"}


@dataclass(frozen=True, eq=False)
class Grid:
    """A sheet's cells as text, before its header is known."""

    cells: pd.DataFrame
    is_number: pd.DataFrame | None = None  # the cells that were stored as numbers, and so have no locale
    point_is_usual: bool = False  # whether 1.234 may be taken as a decimal when nothing else in the file tells
    line_widths: Sequence[int] = ()  # how many cells each of a text file's first lines really has


@dataclass(frozen=True, eq=False)
class RawTable:
    cells: pd.DataFrame  # indexed by row number, without empty rows
    digest: str
    options: FileOptions
    is_number: pd.DataFrame | None = None
    point_is_usual: bool = True
    units_row: dict[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    sheets: tuple[str, ...] = ()
    _numbers: dict[str, Parsed] = field(default_factory=dict, init=False, repr=False)

    @property
    def headers(self) -> list[str]:
        return list(self.cells.columns)

    def is_empty(self, header: str) -> bool:
        return not (self.cells[header] != "").any()

    def take(self, positions: np.ndarray) -> "RawTable":
        is_number = None if self.is_number is None else self.is_number.iloc[positions]
        return replace(self, cells=self.cells.iloc[positions], is_number=is_number)

    def copied_from(self, header: str, positions: np.ndarray) -> "RawTable":
        """The table in which each cell of one column is that of the row at its position."""

        def copied(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.assign(**{header: frame[header].array[positions]})

        is_number = None if self.is_number is None else copied(self.is_number)
        return replace(self, cells=copied(self.cells), is_number=is_number)

    def numbers(self, header: str) -> Parsed:
        if header not in self._numbers:
            self._numbers[header] = self._parse(header)
        return self._numbers[header]

    def _parse(self, header: str) -> Parsed:
        cells = self.cells[header]
        if self.is_number is None:
            return parse_numbers(cells, self._file_marks)
        is_number = self.is_number[header].to_numpy()
        typed = parse_numbers(cells.mask(is_number, ""), self._file_marks)
        stored = cells.where(is_number).astype(float).replace([*MISSING_CODES, np.inf, -np.inf], np.nan)
        return replace(typed, values=np.where(is_number, stored, typed.values))

    @cached_property
    def _file_marks(self) -> set[str]:
        if self.options.decimal:
            return {"." if self.options.decimal == "point" else ","}
        # Plot 1.10 is no clue, and neither is a cell that was stored as a number.
        measures = [header for header in self.headers if LABEL_NAMES.isdisjoint(readings(header))]
        step = 1 + self.cells.size // 20_000
        sample = self.cells.iloc[::step][measures]
        if self.is_number is not None:
            sample = sample.mask(self.is_number.iloc[::step][measures].to_numpy(bool), "")
        marks = decimal_marks(pd.Series(sample.to_numpy().ravel(), dtype=str))
        if len(marks) == 1:
            return marks
        points_only = not sample.apply(lambda cells: cells.str.fullmatch("[0-9]+,[0-9]+")).any(axis=None)
        return {"."} if self.point_is_usual and points_only else set()


def table_from_grid(sheet: Grid, digest: str, options: FileOptions) -> RawTable:
    """Finds the header, and sets aside what is not data."""
    grid = _numbered(sheet.cells).apply(_tidy)
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any()]
    if len(grid) < 2:
        raise refusal(Text.no_data)
    header_row = _header_row(grid.head(HEADER_SEARCH_ROWS))
    header = grid.loc[header_row]
    cells = grid.loc[header_row + 1 :]
    if header_row <= len(sheet.line_widths):
        _refuse_overlong_rows(cells.loc[:, cells.columns >= sheet.line_widths[header_row - 1]])

    findings = []
    if header_row != grid.index[0]:
        findings.append(Finding(Text.text_above_headers, rows=(header_row,)))
    not_data = {
        Text.repeated_headers: cells.index[(cells == header).all(axis=1)],
        Text.summary_row: _summary_rows(cells),
    }
    for wording, rows in not_data.items():
        if len(rows := rows.intersection(cells.index)):
            findings.append(Finding(wording, rows=tuple(rows), level="excluded"))
            cells = cells.drop(index=rows)
    names = _distinct_names(header)
    cells = cells.set_axis(names, axis=1)
    if units_row := _units_row(cells):
        findings.append(Finding(Text.units_row, rows=(cells.index[0],)))
        cells = cells.iloc[1:]
    if cells.empty:
        raise refusal(Text.no_data)

    is_number = None
    if sheet.is_number is not None:
        is_number = _numbered(sheet.is_number).loc[cells.index, header.index].set_axis(names, axis=1)
    return RawTable(cells, digest, options, is_number, sheet.point_is_usual, units_row, tuple(findings))


def _numbered(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.set_axis(range(1, len(grid) + 1)).set_axis(range(grid.shape[1]), axis=1)


def _tidy(cells: pd.Series) -> pd.Series:
    """Without padding, and without the apostrophe that keeps a spreadsheet from running a cell."""
    cells = cells.astype(str).fillna("").str.strip()
    if cells.str.startswith("'").any():
        return cells.mask(cells.str.match("'" + FORMULA_START), cells.str[1:])
    return cells


def _header_row(head: pd.DataFrame) -> int:
    """The first row with the most words: a title has few, and data has numbers."""
    cells = pd.Series(head.to_numpy().ravel(), dtype=str)
    numeric = looks_numeric(cells).to_numpy().reshape(head.shape)
    worded = (head != "").to_numpy() & ~numeric
    known = np.array([[not KNOWN_NAMES.keys().isdisjoint(readings(cell)) for cell in row] for row in head.to_numpy()])
    best = int((worded.sum(axis=1) + 2 * known.sum(axis=1) - numeric.sum(axis=1))[:-1].argmax())
    # Details of the export can have headers of their own, above those of the table.
    is_header = (known.sum(axis=1) >= np.maximum(2, worded.sum(axis=1) / 2)) & ~numeric.any(axis=1)
    later = np.flatnonzero((is_header & ~head.duplicated().to_numpy())[:-1])
    if len(later) and later[-1] > best + 1 and head.index[later[-1]] - head.index[later[-1] - 1] > 1:
        best = later[-1]
    if numeric[best].sum() > worded[best].sum() + known[best].sum() and known[best].sum() < 2:
        raise refusal(Text.no_headers)
    return int(head.index[best])


def _refuse_overlong_rows(beyond_header: pd.DataFrame) -> None:
    rows = beyond_header.index[(beyond_header != "").any(axis=1)]
    if len(rows):
        raise refusal(Text.overlong_rows, rows)


def _summary_rows(cells: pd.DataFrame) -> pd.Index:
    """Rows that start with Total, Mean or the like. A stratum can be called Média too, so the word must stand out."""
    first = pd.Series("", index=cells.index, dtype=str)
    for column in cells.columns[:3][::-1]:
        first = cells[column].where(cells[column] != "", first)
    is_among_numbers = looks_numeric(first.head(HEADER_SEARCH_ROWS)).mean() > 0.5
    found = first[first.str.fullmatch(f"{TOTAL_WORDS}|{STATISTIC_WORDS}", case=False)]
    usual_cells = (cells.head(HEADER_SEARCH_ROWS) != "").sum(axis=1).median()
    is_subtotal = found.str.fullmatch(TOTAL_WORDS, case=False) & (
        (cells.loc[found.index] != "").sum(axis=1) < usual_cells
    )
    is_closing = found.index.isin(cells.index[-CLOSING_ROWS:]) & ~found.duplicated(keep=False)
    return found.index[is_subtotal | is_closing | is_among_numbers]


def _units_row(cells: pd.DataFrame) -> dict[str, str]:
    """Units stand above numbers. Elsewhere “m3” is a cell like any other, and “M” a status."""
    if cells.empty or looks_numeric(cells.iloc[0].astype(str)).any():
        return {}
    units = {str(header): unit for header, cell in cells.iloc[0].items() if (unit := unit_named(cell))}
    below = (cells[header][cells[header] != ""].iloc[1:HEADER_SEARCH_ROWS] for header in units)
    return units if any(looks_numeric(column).any() for column in below) else {}


def _distinct_names(header: pd.Series) -> list[str]:
    names: list[str] = []
    for position, text in header.items():
        name = " ".join(text.split()) or f"Column {position + 1}"
        while name in names:
            name = f"{name} (column {position + 1})"
        names.append(name)
    return names


def has_twin(header: str, table: RawTable) -> bool:
    """Whether a column with other values carries the very same header."""
    twins = [other for other in table.headers if words(other)[:-1] == [*words(header), "column"]]
    return any(not table.cells[twin].equals(table.cells[header]) for twin in twins)
