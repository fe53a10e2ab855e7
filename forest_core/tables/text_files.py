"""A delimited text file as a grid of cells."""

import csv
import io
import re
from itertools import islice

import charset_normalizer
import clevercsv
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.limits import MAX_COLUMNS, MAX_ROWS_TO_APPLY, MAX_TEXT_CELLS

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 200_000
SAMPLE_LINES = 200
NOT_A_TABLE = "This file cannot be read as a table. Save it as CSV, TSV, xlsx, xls or ods"


def decode(content: bytes, encoding: str | None) -> str:
    # A threshold of 1 turns off the test for "messy" text, which a table of codes and numbers can fail.
    encodings = [encoding] if encoding else USUAL_ENCODINGS
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{NOT_A_TABLE}, or set `encoding` (tried: {', '.join(encodings)}).")
    return str(match)


def find_separator(lines: list[str]) -> str:
    sample = "\n".join(line[:2000] for line in [line for line in lines if line.strip()][-50:])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def read_text_grid(content: bytes, encoding: str | None) -> tuple[pd.DataFrame, str, list[int]]:
    """The cells, the separator, and how many cells each of the first lines really has."""
    text = decode(content, encoding).replace("\r\n", "\n").replace("\r", "\n")
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t|]*\n', text, re.IGNORECASE):
        text = text[declared.end() :]  # spreadsheets hide this line, so it has no row number
    lines = text[:SAMPLE_CHARACTERS].split("\n")[:SAMPLE_LINES]
    separator = declared[1] if declared else find_separator(lines)
    try:
        widths = [len(cells) for cells in islice(csv.reader(lines, delimiter=separator), SAMPLE_LINES)]
        width = max(widths, default=0) + 1  # one spare, so that a stray separator further down is found by its row
        _check_size(text.count("\n"), width)
        grid = pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=separator,
            header=None,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        cause = str(error).split("C error: ")[-1].strip()
        raise InputError(f"{NOT_A_TABLE}, and look for a stray quote or separator ({cause}).") from None
    return grid, separator, widths


def _check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS + 1:
        raise InputError(f"The file has more than {MAX_COLUMNS} columns. Delete those that the analysis does not use.")
    if rows > MAX_ROWS_TO_APPLY + SAMPLE_LINES or rows * columns > MAX_TEXT_CELLS:
        raise InputError(
            f"The file has {rows:,} rows of {columns - 1} columns; the limit is {MAX_ROWS_TO_APPLY:,} rows and "
            f"{MAX_TEXT_CELLS:,} cells. Split it, or delete unused columns."
        )
