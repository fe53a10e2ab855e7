"""What an analysis returns. Page, command line, downloads and report all read it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import pandas as pd

from forest_core.analysis.settings import Settings
from forest_core.comparison.outcome import Comparison
from forest_core.tables.checked import CheckedTable


class Headline(NamedTuple):
    label: str
    value: str
    explanation: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(ABC):
    data: CheckedTable
    settings: Settings
    applied: "Result | None" = None  # the outcome of putting it to work on a second file

    @property
    @abstractmethod
    def answer(self) -> str:
        """A sentence or two of plain text."""

    @property
    @abstractmethod
    def headlines(self) -> list[Headline]:
        """Three or four figures."""

    @abstractmethod
    def own_tables(self) -> dict[str, pd.DataFrame]:
        """File stem -> table, the most telling first."""

    @property
    def notes(self) -> list[str]:
        """What a reader must know before acting on the answer."""
        return []

    @property
    def seconds(self) -> dict[str, float]:
        return {}

    @property
    def labels(self) -> dict[str, str]:
        """Readable names for the keys that stand in its tables, such as those of models."""
        return {}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = self.own_tables() | {"excluded_rows": self.data.excluded_rows}
        if self.applied:
            applied = dict(self.applied.tables)
            applied["applied_excluded_rows"] = applied.pop("excluded_rows")
            return tables | applied
        return tables

    def choose(self, **choices: Any) -> Self:
        """The same fits under other values of the settings that need no refit."""
        settings = self.settings.parse(self.settings.model_dump() | choices)
        return self if settings == self.settings else replace(self, settings=settings, applied=None)


@dataclass(frozen=True, kw_only=True, eq=False)
class ComparedResult(Result):
    """A result whose answer is the verdict of one comparison."""

    comparison: Comparison

    def __post_init__(self) -> None:
        self.comparison.chosen(self.settings.model)  # refuses a model that did not run

    @property
    def model(self) -> str:
        """The key of the model in use."""
        return self.comparison.chosen(self.settings.model)

    @property
    def answer(self) -> str:
        return self.comparison.verdict

    @property
    def notes(self) -> list[str]:
        if self.model == self.comparison.recommended:
            return self.comparison.notes
        return [f"The figures are those of {self.labels[self.model]}, which you chose.", *self.comparison.notes]

    @property
    def seconds(self) -> dict[str, float]:
        return self.comparison.seconds

    @property
    def labels(self) -> dict[str, str]:
        return self.comparison.labels
