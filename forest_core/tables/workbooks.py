"""The sheets of an xlsx, xls or ods workbook as grids of cells."""

import io
import zipfile
import zlib
from xml.parsers import expat

import pandas as pd
from python_calamine import CalamineError

from forest_core.errors import InputError
from forest_core.tables.limits import MAX_UNPACKED_WORKBOOK_MB, MAX_WORKBOOK_CELLS, MEGABYTE

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
UNREADABLE = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, ValueError, EOFError, RuntimeError)


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_sheet_grids(content: bytes) -> dict[str, pd.DataFrame]:
    try:
        if content.startswith(ZIP_SIGNATURE):
            _check_unpacked_size(content)
        return pd.read_excel(
            io.BytesIO(content), engine="calamine", sheet_name=None, header=None, dtype=str, na_filter=False
        )
    except InputError:
        raise
    except UNREADABLE:
        raise InputError(
            "This workbook cannot be opened: it is damaged, has a password, or is not a spreadsheet. "
            "Save it again as xlsx or CSV."
        ) from None


def _check_unpacked_size(content: bytes) -> None:
    """The reader holds the whole rectangle up to the last filled cell, however small the file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked_mb = sum(part.file_size for part in archive.infolist()) / MEGABYTE
        if unpacked_mb > MAX_UNPACKED_WORKBOOK_MB:
            raise InputError(
                f"This workbook unpacks to {unpacked_mb:,.0f} MB; the limit is {MAX_UNPACKED_WORKBOOK_MB} MB. "
                "Save the data sheet as CSV."
            )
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
            raise InputError(
                f"This workbook spans more than {MAX_WORKBOOK_CELLS:,} cells (a sheet reaches row {self.last_row:,} "
                f"and column {self.last_column:,}). Delete stray cells, or save the data sheet as CSV."
            )


def _column_number(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
