"""One workbook, with a sheet per table."""

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xlsxwriter

from forest_core.export.csv_files import with_decimal_commas_in_formulas

MAX_CELLS_PER_SHEET = 1_000_000  # a larger sheet takes minutes to write and hundreds of MB to hold
SHEET_NAME_LENGTH = 31
OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def workbook_bytes(tables: Mapping[str, pd.DataFrame], decimal_commas: bool = False) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, OPTIONS) as workbook:
        bold = workbook.add_format({"bold": True, "bottom": 1})
        for stem, table in tables.items():
            sheet = workbook.add_worksheet(stem[:SHEET_NAME_LENGTH])
            if table.size > MAX_CELLS_PER_SHEET:
                sheet.write_string(0, 0, f"{len(table):,} rows are too many for a sheet. See {stem}.csv in the ZIP.")
                continue
            table = with_decimal_commas_in_formulas(table) if decimal_commas else table
            sheet.freeze_panes(1, 0)
            for column, (header, values) in enumerate(table.items()):
                sheet.set_column(column, column, max(len(str(header)) + 2, 12))
                sheet.write_string(0, column, str(header), bold)
                for row, value in enumerate(values.replace([np.inf, -np.inf], np.nan).tolist(), start=1):
                    if isinstance(value, str):  # `write` would make a formula of {=1+1}, whatever the options
                        sheet.write_string(row, column, value)
                    elif not pd.isna(value):
                        sheet.write(row, column, value)
    return file.getvalue()
