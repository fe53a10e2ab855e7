"""A table as the file has it: text cells under a header, numbered as a spreadsheet shows them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.headers import readings, unit_named, words
from forest_core.tables.numbers import Parsed, decimal_marks, looks_numeric, parse_numbers
from forest_core.tables.options import FileOptions
from forest_core.tables.roles import ROLES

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
class RawTable:
    cells: pd.DataFrame  # indexed by row number, without empty rows
    digest: str
    options: FileOptions
    point_is_usual: bool = True  # whether 1.234 may be taken as a decimal when nothing else in the file tells
    units_row: dict[str, str] = field(default_factory=dict)
    not_data: dict[int, str] = field(default_factory=dict)  # row -> why it was set aside
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    _numbers: dict[str, Parsed] = field(default_factory=dict, init=False, repr=False)

    @property
    def headers(self) -> list[str]:
        return list(self.cells.columns)

    def numbers(self, header: str) -> Parsed:
        if header not in self._numbers:
            self._numbers[header] = parse_numbers(self.cells[header], self._file_marks)
        return self._numbers[header]

    @cached_property
    def _file_marks(self) -> set[str]:
        if self.options.decimal:
            return {"." if self.options.decimal == "point" else ","}
        measures = [
            header for header in self.headers if LABEL_NAMES.isdisjoint(readings(header))
        ]  # plot 1.10 is no clue
        sample = self.cells.iloc[:: 1 + self.cells.size // 20_000][measures]
        marks = decimal_marks(pd.Series(sample.to_numpy().ravel(), dtype=str))
        if len(marks) == 1:
            return marks
        points_only = not sample.apply(lambda cells: cells.str.fullmatch("[0-9]+,[0-9]+")).any(axis=None)
        return {"."} if self.point_is_usual and points_only else set()


def table_from_grid(
    grid: pd.DataFrame, digest: str, options: FileOptions, point_is_usual: bool, line_widths: list[int] | None = None
) -> RawTable:
    """Finds the header, and sets aside what is not data."""
    grid = grid.set_axis(range(1, len(grid) + 1)).set_axis(range(grid.shape[1]), axis=1).apply(_tidy)
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any()]
    if len(grid) < 2:
        raise InputError("The file has no data. It needs a row of headers, and a row for each measurement below it.")
    header_row = _header_row(grid.head(HEADER_SEARCH_ROWS))
    header, cells = grid.loc[header_row], grid.loc[header_row + 1 :]
    if line_widths and header_row <= len(line_widths):
        _refuse_overlong_rows(cells.loc[:, cells.columns >= line_widths[header_row - 1]])
    notes = []
    if header_row != grid.index[0]:
        notes.append(f"The headers are in row {header_row}; the text above them was not read.")

    repeated_header = cells.index[(cells == header).all(axis=1)]
    not_data = dict.fromkeys(repeated_header, "the headers are repeated here") | _summary_rows(cells)
    cells = cells.drop(index=list(not_data)).set_axis(_distinct_names(header), axis=1)
    units_row = _units_row(cells)
    if units_row:
        notes.append(f"Row {cells.index[0]} was read as the units of the columns.")
        cells = cells.iloc[1:]
    if cells.empty:
        raise InputError(f"There are no rows of data below the headers in row {header_row}.")
    return RawTable(cells, digest, options, point_is_usual, units_row, not_data, tuple(notes))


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
    if numeric[best].sum() > worded[best].sum() + known[best].sum():
        raise InputError("No row of headers was found. Add a first row that names each column, such as DBH or Height.")
    return int(head.index[best])


def _refuse_overlong_rows(beyond_header: pd.DataFrame) -> None:
    rows = beyond_header.index[(beyond_header != "").any(axis=1)]
    if len(rows):
        raise InputError(
            f"There are more cells than headers in {name_rows(rows)}, so the columns cannot be trusted. Look for a "
            "missing header, or for a decimal comma or a separator inside a cell that is not in quotes."
        )


def _summary_rows(cells: pd.DataFrame) -> dict[int, str]:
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
    return dict.fromkeys(found.index[is_subtotal | is_closing | is_among_numbers], "this is a row of totals or means")


def _units_row(cells: pd.DataFrame) -> dict[str, str]:
    if cells.empty or looks_numeric(cells.iloc[0].astype(str)).any():
        return {}
    return {str(header): unit for header, cell in cells.iloc[0].items() if (unit := unit_named(cell))}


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


def name_rows(rows: "pd.Index | pd.Series", at_most: int = 8) -> str:
    shown = ", ".join(map(str, np.sort(rows)[:at_most]))
    more = f" and {len(rows) - at_most:,} more" if len(rows) > at_most else ""
    return f"row{'s' * (len(rows) > 1)} {shown}{more}"
