"""One file on its way in: its cells, its columns, and what earlier files and answers say about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from forest_core.field.sheets.plot_list import with_plot_list
from forest_core.field.sheets.reading import read_sheet
from forest_core.findings import refusal
from forest_core.tables.answers import Answers, FileOptions
from forest_core.tables.checked import SIMULATED, CheckedTable
from forest_core.tables.guessing import GivenColumns, given_texts, map_columns, suitability
from forest_core.tables.limits import MAX_ROWS_TO_FIT
from forest_core.tables.matching import find_header, find_synonym
from forest_core.tables.raw import RawTable
from forest_core.tables.reading import Source, read_table
from forest_core.tables.schema import Columns, Schema
from forest_core.tables.wording import Text


@dataclass(frozen=True)
class Seen:
    """What a recipe remembers of a file. Its answers hold for these columns and codes, and for no others."""

    digest: str = ""
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    codes: tuple[str, ...] | None = ()  # None: all those of the file with that digest

    def known_codes(self, raw: RawTable) -> frozenset[str] | None:
        """None where no codes were seen, so that none can be new."""
        if self.codes is not None:
            return frozenset(self.codes) or None
        if raw.digest != self.digest:
            return frozenset() if self.columns.get("status") else None
        headers = [header for name in ("status", "status_start") for header in self.columns.get(name, ())]
        return (
            frozenset(code for header in headers if header in raw.cells for code in raw.cells[header].unique()) or None
        )


@dataclass(frozen=True)
class FileKind:
    """One kind of file that an analysis takes."""

    schema: Schema
    simulate: Callable[[], pd.DataFrame]
    max_rows: int = MAX_ROWS_TO_FIT
    wanted: Mapping[str, Sequence[str]] = field(default_factory=dict)  # role -> headers that a saved model knows
    plot_list: RawTable | None = None

    @property
    def particulars(self) -> tuple[object, ...]:
        """What can differ between two readings of one file on one page."""
        return self.max_rows, dict(self.wanted), self.plot_list.digest if self.plot_list else ""

    def example(self) -> pd.DataFrame:
        """It serves as the template too. Its last column marks it, and all that is made from it, as simulated."""
        return self.simulate().assign(**{SIMULATED: "yes"})

    def read(self, source: Source, options: FileOptions) -> RawTable:
        table = read_table(source, options, partial(suitability, self.schema))
        if len(table.cells) > self.max_rows:
            raise refusal(Text.too_many_rows, count=len(table.cells), limit=self.max_rows)
        return with_plot_list(table, self.plot_list) if self.plot_list else table

    def columns(self, raw: RawTable, given: GivenColumns, answers: Answers, seen: Seen) -> Columns:
        """The user's choice beats the recipe, which beats the guess."""
        chosen = {**unless_taken(seen.columns, given), **given}
        guessed = map_columns(self.schema, raw, chosen, ignored=answers.ignore)
        wanted = {name: self._with_wanted(name, raw, guessed) for name in self.wanted if name not in chosen}
        if wanted := {name: headers for name, headers in wanted.items() if headers}:
            return map_columns(self.schema, raw, chosen | wanted, ignored=answers.ignore)
        return guessed

    def _with_wanted(self, role_name: str, raw: RawTable, guessed: Columns) -> list[str]:
        """The role's guessed headers and those that a model knows; or none, if that adds nothing."""
        own = [column.header for column in guessed.get(role_name, ())]
        found = [find_header(header, raw) or find_synonym(header, raw) for header in self.wanted[role_name]]
        if role_name == "input":
            return [header for header in found if header] if all(found) else []
        taken = {column.header for name, columns in guessed.items() if name != "carry" for column in columns}
        further = [header for header in dict.fromkeys(found) if header and header not in taken]
        return [*own, *further] if further else []

    def check(self, raw: RawTable, columns: Columns, given: GivenColumns, answers: Answers, seen: Seen) -> CheckedTable:
        """A role that the user unmaps is an answer about the columns that look like it. A recipe's is not."""
        unmapped = [name for name, texts in given.items() if not given_texts(texts)]
        table = read_sheet(self.schema, raw, columns, answers, unmapped, is_confirmed=raw.digest == seen.digest)
        return table if table.known_codes is not None else replace(table, known_codes=seen.known_codes(raw))


def unless_taken(columns: Mapping[str, list[str]], given: GivenColumns) -> dict[str, list[str]]:
    """These columns, without the roles that have a header which the user has since given to another role."""
    shareable = ("input", "carry", "fold", "trait")
    taken = {_header(text) for name, texts in given.items() if name not in shareable for text in given_texts(texts)}
    return {name: texts for name, texts in columns.items() if taken.isdisjoint(map(_header, texts))}


def _header(text: str) -> str:
    return text.rpartition(":")[0] or text
