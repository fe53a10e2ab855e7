"""What the user has said about one file. Widgets show this record and write to it, and hold nothing themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from forest_core.analysis import second_file
from forest_core.analysis.files import FileKind, Seen
from forest_core.findings import Choice
from forest_core.tables.answers import Answers, FileOptions
from forest_core.tables.checked import CheckedTable
from forest_core.tables.raw import RawTable
from forest_core.tables.schema import Columns
from pages.components.state import fingerprint, table_fingerprint


@dataclass(eq=False)
class FileRecord:
    slot: str
    kind: FileKind
    seen: Seen  # by the recipe
    saved_answers: Mapping[str, Any]  # from the recipe, or as the example needs them
    first: CheckedTable | None = None  # the fitted file, if this is the second
    file_name: str = ""
    headers: tuple[str, ...] = ()
    given_columns: dict[str, list[str]] = field(default_factory=dict)
    given_answers: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, slot: str, kind: FileKind, seen: Seen, saved_answers: Mapping[str, Any]) -> "FileRecord":
        """The visitor's record for this slot. Another recipe starts a new one."""
        record = st.session_state.get(f"{slot}.record")
        if record is None or (record.seen, record.saved_answers) != (seen, saved_answers):
            record = st.session_state[f"{slot}.record"] = cls(slot, kind, seen, saved_answers)
        return record

    def follow_name(self, file_name: str) -> None:
        """File options hold for one file."""
        if file_name != self.file_name:
            self.file_name = file_name
            self.given_answers = {name: value for name, value in self.given_answers.items() if not _is_option(name)}

    def follow_headers(self, headers: tuple[str, ...]) -> None:
        """Columns and answers hold for any file with the same headers, such as a corrected one."""
        if headers != self.headers:
            self.headers, self.given_columns = headers, {}
            self.given_answers = {name: value for name, value in self.given_answers.items() if _is_option(name)}

    def answer(self, name: str, value: Any) -> None:
        self.given_answers[name] = value

    def choose(self, choice: Choice) -> None:
        if choice.name in Answers.model_fields:
            self.answer(choice.name, choice.value)
        else:
            self.given_columns[choice.name] = list(choice.values)

    @property
    def own_answers(self) -> dict[str, Any]:
        return {**self.saved_answers, **self.given_answers}

    @property
    def answers(self) -> Answers:
        """All that is in force."""
        if self.first:
            return second_file.inherited_answers(self.first, self.own_answers)
        return Answers.parse(self.own_answers)

    def key(self, raw: RawTable) -> str:
        """Changes whenever the file would be read in another way."""
        first = table_fingerprint(self.first) if self.first else None
        return fingerprint(raw.digest, self.seen, self.given_columns, self.own_answers, first)

    def columns(self, raw: RawTable, seen: Seen) -> Columns:
        if self.first:
            return second_file.columns_after(self.first, self.kind, raw, self.given_columns, self.answers, seen)
        return self.kind.columns(raw, self.given_columns, self.answers, seen)

    def check(self, raw: RawTable, columns: Columns) -> CheckedTable:
        given, seen = self.given_columns, self.seen
        if self.first:
            return second_file.check_after(self.first, self.kind, raw, columns, given, self.own_answers, seen)
        return self.kind.check(raw, columns, given, self.answers, seen)


def _is_option(name: str) -> bool:
    return name in FileOptions.model_fields
