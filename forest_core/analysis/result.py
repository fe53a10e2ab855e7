"""What an analysis returns. Page, command line, downloads and report all read it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.saved import SavedModel
from forest_core.analysis.settings import RunSettings, Settings
from forest_core.comparison.outcome import Comparison
from forest_core.errors import InputError
from forest_core.tables.checked import SIMULATED, CheckedTable
from forest_core.tables.guessing import GivenColumns
from forest_core.tables.reading import Source

BARK = "bark_basis"  # not `bark`, which would be read back as a thickness


class Headline(NamedTuple):
    label: str
    value: str
    explanation: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(ABC):
    ANALYSIS_KEY: ClassVar[str] = ""  # empty for the outcome of putting models to work
    MAIN_TABLE: ClassVar[str]

    data: CheckedTable
    settings: RunSettings
    applied: "Result | None" = None  # the outcome of putting it to work on a second file
    models: tuple[SavedModel, ...] = ()  # in such an outcome: those that it rests on
    attached: Mapping[str, list[str]] = field(default_factory=dict)  # the names of the run's `Attachments`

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

    @property
    def in_use(self) -> dict[str, str]:
        """In words, the value that each setting has if it is left unset."""
        return {}

    @property
    def saved_model(self) -> SavedModel | None:
        """The model in use, as `model.json` holds it."""
        return None

    @property
    def simulation_warning(self) -> str:
        """Empty, unless the result rests on simulated data."""
        if any(model.origin.is_simulated for model in self.models) and not self.data.is_simulated:
            return "The model was fitted to simulated data, so these figures do not describe your forest."
        return "These figures rest on simulated data." if self.data.is_simulated else ""

    @property
    def main_table(self) -> str:
        """The stem of the one table to hand on."""
        return self.applied.main_table if self.applied else self.MAIN_TABLE

    def subject(self, stem: str) -> dict[str, object]:
        """What the table of that name is for: its model, trait or bark."""
        return {"model": self.models[0].origin.key} if self.models else {}

    def marked(self, table: pd.DataFrame, stem: str) -> pd.DataFrame:
        """The table with last columns that say what it is for, so that it can be read on its own."""
        marks = {} if stem.endswith("excluded_rows") else self.subject(stem)
        if self.simulation_warning:
            marks[SIMULATED] = "yes"
        return table.assign(
            **{name: _repeated(value, len(table)) for name, value in marks.items() if name not in table}
        )

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = self.own_tables() | {"excluded_rows": self.data.excluded_rows}
        tables = {stem: self.marked(table, stem) for stem, table in tables.items()}
        if self.applied:
            applied = dict(self.applied.tables)
            applied["applied_excluded_rows"] = applied.pop("excluded_rows")
            return tables | applied
        return tables

    def apply(self, source: Source, columns: GivenColumns | None = None, **settings: Any) -> Self:
        """Puts the fitted model to work on a second file. It takes that file's answers, and settings with no refit."""
        if not self.ANALYSIS_KEY:
            raise InputError(
                "This is already the outcome of putting a model to work. Call `apply` on the fitted result."
            )
        return CATALOG[self.ANALYSIS_KEY].load().apply(self, source, columns or {}, settings)

    @property
    def choosable(self) -> list[str]:
        """The settings that `choose` takes."""
        return self.settings.without_refit() if self.ANALYSIS_KEY else []

    def choose(self, **choices: Any) -> Self:
        """The same fits under other values of the settings that need no refit."""
        settings = self.settings.parse(self.settings.model_dump() | choices)
        for name in choices:
            if name not in self.choosable and getattr(settings, name) != getattr(self.settings, name):
                raise InputError(f"Another `{name}` needs a new fit. Run the analysis again with it.")
        return self if settings == self.settings else replace(self, settings=settings, applied=None)


def _repeated(value: object, rows: int) -> object:
    """A text is held once, because there can be millions of rows."""
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), [value]) if isinstance(value, str) else value


@dataclass(frozen=True, kw_only=True, eq=False)
class ComparedResult(Result):
    """A result whose answer is the verdict of one comparison."""

    settings: Settings
    comparison: Comparison

    def __post_init__(self) -> None:
        self.comparison.chosen(self.settings.model)  # refuses a model that did not run

    @property
    def model(self) -> str:
        """The key of the model in use."""
        return self.comparison.chosen(self.settings.model)

    @property
    def answer(self) -> str:
        verdict, pair = self.comparison.verdict, self.papers_pair
        duel = self.comparison.duel(*pair) if pair and set(pair) != self.comparison.finalists else ""
        return f"{verdict} Of the paper's pair, {duel}" if duel else verdict

    @property
    def papers_pair(self) -> tuple[str, str] | None:
        """The two models that its paper sets against each other."""
        return None

    @property
    def in_use(self) -> dict[str, str]:
        return {"model": self.labels[self.comparison.recommended]}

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
