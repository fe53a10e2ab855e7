"""The parts that a tab is made of. They say what to show, and nothing of how."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from forest_core.analysis.result import Result
from forest_core.figures.chart import Chart
from forest_core.threads import Progress


@dataclass(frozen=True)
class Text:
    text: str
    is_aside: bool = False


@dataclass(frozen=True)
class Formula:
    latex: str

    def spelt(self, decimal_commas: bool) -> str:
        return re.sub(r"(?<=\d)\.(?=\d)", "{,}", self.latex) if decimal_commas else self.latex


@dataclass(frozen=True)
class SpreadsheetFormula:
    text: str

    def spelt(self, decimal_commas: bool) -> str:
        return self.text.replace(".", ",") if decimal_commas else self.text


@dataclass(frozen=True)
class Charts:
    """Side by side, `per_row` or all of them."""

    charts: Sequence[Chart]
    per_row: int | None = None


@dataclass(frozen=True)
class Maps:
    """Charts of hexagons, and what to show of the one that the reader picks."""

    charts: Sequence[Chart]
    hexagons: int
    listing: Callable[[int], "Block"]
    beside: Sequence[Chart] = ()


@dataclass(frozen=True)
class Table:
    """Shows its `columns`, or all. The download is `stem`.csv: the whole table, or else `saved`."""

    table: pd.DataFrame
    stem: str
    title: str = ""
    reading: str = ""
    columns: Sequence[str] | None = None
    saved: Callable[[], pd.DataFrame] | None = None

    @property
    def shown(self) -> pd.DataFrame:
        return self.table if self.columns is None else self.table.filter(self.columns)


@dataclass(frozen=True)
class Download:
    label: str
    stem: str
    table: Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class Downloads:
    files: Sequence[Download]


@dataclass(frozen=True)
class Fold:
    """Detail that stays out of the way until it is asked for."""

    title: str
    blocks: Iterable["Block"]


@dataclass(frozen=True)
class Pick:
    """What is shown depends on a choice, such as a stratum. Picks of one `name` share the reader's choice."""

    name: str
    label: str
    options: Mapping[Any, str]  # value -> label, the one to start with first
    blocks: Callable[[Any], Iterable["Block"]]


@dataclass(frozen=True)
class PickRow:
    """What is shown depends on a row of the user's file."""

    label: str
    start: int
    blocks: Callable[[int], Iterable["Block"]]


@dataclass(frozen=True)
class Controls:
    """Settings that belong with what follows."""

    names: Sequence[str]


@dataclass(frozen=True)
class Slow:
    """A further result that takes time to work out, so that a page queues it."""

    name: str
    work: Callable[[Progress], Result]
    blocks: Callable[[Any], Iterable["Block"]]


Block: TypeAlias = (
    Text
    | Formula
    | SpreadsheetFormula
    | Chart
    | Charts
    | Maps
    | Table
    | Downloads
    | Fold
    | Pick
    | PickRow
    | Controls
    | Slow
)
Blocks: TypeAlias = Iterator[Block]
Tabs: TypeAlias = dict[str, Any]
"""Title -> a generator of blocks, so that a tab costs nothing until it is drawn; or None for no tab."""


def aside(text: str) -> Text:
    return Text(text, is_aside=True)


def download(label: str, stem: str, table: Callable[[], pd.DataFrame]) -> Downloads:
    return Downloads([Download(label, stem, table)])


def as_options(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def starting_with(first: str, options: Mapping[str, str]) -> dict[str, str]:
    return {first: options[first], **options} if first in options else dict(options)
