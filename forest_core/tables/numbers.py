"""Numbers as people type them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from forest_core.findings import Choice, Question
from forest_core.tables.wording import Text

MISSING_WORDS = {"", "na", "n/a", "n.a.", "n/d", "nd", "nan", "null", "none", "-", "--", "–", "—", ".", "?"}
SPREADSHEET_ERROR = r"#[\w/¡!?.]+"
MISSING_CODES = [-99, -999, -9999, -99999, -99.9, -999.9, -9999.9]

PLAIN = r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?"
TWO_READINGS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
GROUPED = {".": r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?", ",": r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?"}
SPACED = "[+-]?[1-9][0-9]{0,2}([ \u00a0\u202f'’][0-9]{3})+([.,][0-9]*)?"
OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Parsed:
    values: np.ndarray  # NaN where the cell is missing or unreadable
    unreadable: np.ndarray
    question: Question | None = None  # while it is open, the values are one of the readings


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING_WORDS) | cells.str.fullmatch(SPREADSHEET_ERROR)


def looks_numeric(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch("|".join(f"({form})" for form in (PLAIN, SPACED, *GROUPED.values())))


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that can only be decimal marks in these cells."""
    certain = cells[cells.str.fullmatch(PLAIN) & ~cells.str.fullmatch(TWO_READINGS)]
    plain = {mark for mark in ".," if certain.str.contains(mark, regex=False).any()}
    rest = cells[~cells.str.fullmatch(PLAIN)]
    return plain | {mark for mark, form in GROUPED.items() if rest.str.fullmatch(form).any()}


def parse_numbers(cells: pd.Series, file_marks: Iterable[str]) -> Parsed:
    """The column's own cells decide what 1.234 means; failing that, the rest of the file does."""
    position, distinct = pd.factorize(cells)
    text = pd.Series(distinct, dtype=str).str.replace("−", "-")
    text = text.mask(text.str.fullmatch(SPACED), text.str.replace("[^0-9.,+-]", "", regex=True))
    doubtful = text.str.fullmatch(TWO_READINGS)
    marks = (decimal_marks(text) or set(file_marks)) if doubtful.any() else set()
    question = None
    if doubtful.any() and not marks:
        first = doubtful.to_numpy()[position].argmax()
        question = about_cell(Text.which_decimal_mark, cells, first, Choice.each("decimal", ["point", "comma"]))
    for mark, form in GROUPED.items():
        grouped = text.str.fullmatch(form) & (~doubtful | (marks == {mark}))
        text = text.mask(grouped, text.str.replace(OTHER_MARK[mark], ""))
    text = text.str.replace(",", ".")
    readable = text.str.fullmatch(PLAIN)
    values = np.array(pa.array(text.where(readable)).cast(pa.float64()), dtype=float)
    # Among values such as 12,5 a lone 12.345 is more likely the other decimal mark than twelve thousand.
    largest_sure = np.nanmax(np.abs(values[~doubtful]), initial=0) or np.inf
    spoilt = np.isinf(values) | (doubtful.to_numpy() & (np.abs(values) > max(100 * largest_sure, 1000)))
    unreadable = spoilt | ~(readable | is_missing(text)).to_numpy()
    values[spoilt | np.isin(values, MISSING_CODES)] = np.nan
    return Parsed(values[position], unreadable[position], question)


def about_cell(wording: Text, cells: pd.Series, position: int, choices: tuple[Choice, ...]) -> Question:
    values = {"header": cells.name, "cell": cells.iloc[position]}
    return Question(wording, values, (int(cells.index[position]),), name=choices[0].name, choices=choices)
