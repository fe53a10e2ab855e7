"""A delimited text file as a grid of cells."""

import csv
import io
import re
from itertools import islice

import clevercsv
import pandas as pd
from bs4.dammit import UnicodeDammit

from forest_core.findings import OpenQuestionsError, Question, refusal
from forest_core.tables.limits import MAX_COLUMNS, MAX_ROWS_TO_APPLY, MAX_TEXT_CELLS
from forest_core.tables.raw import Grid
from forest_core.tables.wording import Text

USUAL_ENCODINGS = ["utf-8", "windows-1252"]
SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 200_000
SAMPLE_LINES = 200
QUOTE_WITHIN_A_CELL = re.compile(r'[^,;\t|\n ]"|"[^,;\t|\n ]')


def decode(content: bytes, encoding: str | None) -> str:
    chosen = [encoding] if encoding else []
    decoded = UnicodeDammit(content, known_definite_encodings=chosen, user_encodings=USUAL_ENCODINGS)
    if chosen and len(decoded.tried_encodings) > 1:
        raise OpenQuestionsError([Question(Text.wrong_encoding, {"encoding": encoding}, name="encoding")])
    if decoded.unicode_markup is None or "\0" in decoded.unicode_markup:
        raise refusal(Text.not_a_table)
    return decoded.unicode_markup


def find_separator(lines: list[str]) -> str:
    sample = "\n".join(line[:2000] for line in [line for line in lines if line.strip()][-50:])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def read_text_grid(content: bytes, encoding: str | None) -> Grid:
    text = decode(content, encoding).replace("\r\n", "\n").replace("\r", "\n")
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t|]*\n', text, re.IGNORECASE):
        text = text[declared.end() :]  # spreadsheets hide this line, so it has no row number
    if '"' in text and not QUOTE_WITHIN_A_CELL.search(text):
        text = text.replace('"', "〃")  # each stands alone in its cell, so it is a ditto mark and quotes nothing
    lines = text[:SAMPLE_CHARACTERS].split("\n")[:SAMPLE_LINES]
    separator = declared[1] if declared else find_separator(lines)
    line_count = text.count("\n")
    try:
        widths = [len(cells) for cells in islice(csv.reader(lines, delimiter=separator), SAMPLE_LINES)]
        width = max(widths, default=0) + 1  # one spare, so that a stray separator further down is found by its row
        _check_size(line_count, width)
        cells = pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=separator,
            header=None,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError):
        raise refusal(Text.stray_quote) from None
    if len(cells) < line_count:
        _refuse_swallowed_rows(cells, separator)
    return Grid(cells, point_is_usual=separator != ";", line_widths=widths)


def _refuse_swallowed_rows(cells: pd.DataFrame, separator: str) -> None:
    """A remark can have several lines, but not a whole row's worth of separators among them."""
    separators_in_a_row = max(cells.shape[1] - 2, 1)
    for _, column in cells.items():
        several_lines = column[column.str.contains("\n", regex=False)]
        swallowing = several_lines[several_lines.str.count(re.escape(separator)) >= separators_in_a_row]
        if len(swallowing):
            raise refusal(Text.quote_swallows_rows, [swallowing.index[0] + 1])


def _check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS + 1:
        raise refusal(Text.too_many_columns, limit=MAX_COLUMNS)
    if rows > MAX_ROWS_TO_APPLY + SAMPLE_LINES or rows * columns > MAX_TEXT_CELLS:
        raise refusal(
            Text.too_many_cells, count=rows, columns=columns - 1, row_limit=MAX_ROWS_TO_APPLY, cell_limit=MAX_TEXT_CELLS
        )
