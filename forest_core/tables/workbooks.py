"""The sheets of an xlsx, xls or ods workbook as grids of cells."""

import io
import zipfile
import zlib
from typing import Any, NamedTuple
from xml.parsers import expat

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from forest_core.errors import InputError
from forest_core.findings import refusal
from forest_core.tables.limits import MAX_UNPACKED_WORKBOOK_MB, MAX_WORKBOOK_CELLS, MEGABYTE
from forest_core.tables.raw import HEADER_SEARCH_ROWS, Grid
from forest_core.tables.wording import Text

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
UNREADABLE = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, ValueError, EOFError, RuntimeError)

MergedRange = tuple[tuple[int, int], tuple[int, int]]


class Sheet(NamedTuple):
    grid: Grid
    is_hidden: bool


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_sheets(content: bytes) -> dict[str, Sheet]:
    try:
        is_ods = False
        if content.startswith(ZIP_SIGNATURE):
            _check_unpacked_size(content)
            is_ods = "content.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            about.name: Sheet(_grid(workbook, about.name, is_ods), about.visible != SheetVisibleEnum.Visible)
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet
        }
    except InputError:
        raise
    except UNREADABLE:
        raise refusal(Text.broken_workbook) from None


def _grid(workbook: CalamineWorkbook, name: str, is_ods: bool) -> Grid:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)  # calamine cannot tell those of an ods
    cells = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    if not is_ods:
        cells = _unmerged(cells, sheet.merged_cell_ranges)
    return Grid(cells.map(_as_text), is_number=cells.map(lambda cell: type(cell) in (int, float)))


def _as_text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _unmerged(cells: pd.DataFrame, ranges: list[MergedRange]) -> pd.DataFrame:
    """A cell merged downward holds for each of its rows, and a header merged across for each of its columns."""
    values = cells.to_numpy(copy=True)
    is_filled = values != ""
    two_row_headers = set()
    for (top, left), (bottom, right) in ranges:
        if top + 1 >= len(values) or left >= values.shape[1]:
            continue
        heads_next_row = is_filled[top + 1, left : right + 1].all() and (is_filled[top] & ~is_filled[top + 1]).any()
        if right == left:
            values[top : bottom + 1, left] = values[top, left]
        elif heads_next_row and top < HEADER_SEARCH_ROWS:
            below = values[top + 1, left : right + 1]
            below[:] = [f"{_as_text(values[top, left])} {_as_text(cell)}" for cell in below]
            two_row_headers.add(top)
    for top in two_row_headers:
        values[top + 1] = [lower if lower != "" else upper for upper, lower in zip(*values[top : top + 2], strict=True)]
        values[top] = ""
    return pd.DataFrame(values, dtype=object)


def _check_unpacked_size(content: bytes) -> None:
    """The reader holds the whole rectangle up to the last filled cell, however small the file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked_mb = sum(part.file_size for part in archive.infolist()) / MEGABYTE
        if unpacked_mb > MAX_UNPACKED_WORKBOOK_MB:
            raise refusal(Text.workbook_too_large, size_mb=unpacked_mb, limit_mb=MAX_UNPACKED_WORKBOOK_MB)
        extent = _Extent()
        for name in archive.namelist():
            if name == "content.xml" or ("worksheets/" in name and name.endswith(".xml")):
                parser = expat.ParserCreate()
                parser.StartElementHandler = extent.visit
                parser.ParseFile(archive.open(name))


class _Extent:
    """Follows a workbook's XML, and refuses it once its filled rectangles pass the limit."""

    def __init__(self) -> None:
        self.earlier_sheets = self.last_row = self.last_column = self.row = self.column = 0
        self.reference = ""

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self.column += 1
                self.reference = attributes.get("r", "")
            case "v" | "is":
                self._fill(_column_number(self.reference) or self.column)
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            case "table-row":
                self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
            case "table-cell" | "covered-table-cell":
                self.column += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes:
                    self._fill(self.column)
            case "sheetData" | "table":
                self.earlier_sheets += self.last_row * self.last_column
                self.last_row = self.last_column = self.row = 0

    def _fill(self, column: int) -> None:
        self.last_row, self.last_column = max(self.row, self.last_row), max(column, self.last_column)
        if self.earlier_sheets + self.last_row * self.last_column > MAX_WORKBOOK_CELLS:
            raise refusal(Text.workbook_too_wide, limit=MAX_WORKBOOK_CELLS, row=self.last_row, column=self.last_column)


def _column_number(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
