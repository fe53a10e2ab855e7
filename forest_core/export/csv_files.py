"""A table as a CSV that Excel opens with its accents, and without running any cell."""

import codecs
import io
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from forest_core.tables.raw import FORMULA_START
from forest_core.threads import WORKERS, in_parallel

ROWS_AT_ONCE = 100_000
FORMULAS = "spreadsheet_formula"


def write_csv(table: pd.DataFrame, semicolons: bool, file: IO[bytes]) -> None:
    """With `semicolons`, also decimal commas. Arrow writes ten times faster than pandas."""
    table = with_decimal_commas_in_formulas(table) if semicolons else table
    headers = _defused(pa.array([str(name) for name in table.columns], pa.string())).to_pylist()

    def lines(start: int) -> pa.Buffer:
        columns = [_column(values, semicolons) for _, values in table.iloc[start : start + ROWS_AT_ONCE].items()]
        options = csv.WriteOptions(include_header=start == 0, delimiter=";" if semicolons else ",")
        csv.write_csv(pa.table(columns, names=headers), text := pa.BufferOutputStream(), options)
        return text.getvalue()

    file.write(codecs.BOM_UTF8)
    starts = range(0, max(len(table), 1), ROWS_AT_ONCE)
    for first in range(0, len(starts), WORKERS):
        for text in in_parallel(lines, starts[first : first + WORKERS]):
            file.write(text)


def csv_bytes(table: pd.DataFrame, semicolons: bool = False) -> bytes:
    write_csv(table, semicolons, file := io.BytesIO())
    return file.getvalue()


def with_decimal_commas_in_formulas(table: pd.DataFrame) -> pd.DataFrame:
    if FORMULAS not in table or table.empty:
        return table
    return table.assign(**{FORMULAS: table[FORMULAS].str.replace(".", ",")})


def _column(values: pd.Series, decimal_comma: bool) -> pa.Array:
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and text in one column
        column = pa.array(values.astype(str))
    if pa.types.is_floating(column.type):
        return pc.replace_substring(column.cast(pa.string()), ".", ",") if decimal_comma else column
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column
    if pa.types.is_dictionary(column.type):
        return _defused(column.dictionary.cast(pa.string())).take(column.indices)
    return _defused(column.cast(pa.string()))


def _defused(text: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running the cell. Our reader takes it off again."""
    is_formula = pc.match_substring_regex(text, f"^{FORMULA_START}")
    if not pc.any(is_formula).as_py():
        return text
    is_negative_number = pc.match_substring_regex(text, r"^-[0-9]+([.,][0-9]+)?$")
    return pc.if_else(pc.and_not(is_formula, is_negative_number), pc.binary_join_element_wise("'", text, ""), text)
