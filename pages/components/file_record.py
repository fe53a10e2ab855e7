"""What the user has given and said about one file, and how it reads under that."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from forest_core import InputError
from forest_core.analysis import second_file
from forest_core.analysis.files import FileKind, Seen
from forest_core.findings import Choice
from forest_core.tables.answers import Answers, FileOptions
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import find_header
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column, Columns
from pages.components.state import fingerprint, forget, remember, table_fingerprint
from pages.components.upload import Upload

OPTIONS = tuple(FileOptions.model_fields)
TYPED_NUMBERS = [name for name, field in Answers.model_fields.items() if field.annotation == float | None]


@dataclass
class Reading:
    """As far as the file could be read."""

    raw: RawTable | None = None
    columns: Columns = field(default_factory=dict)
    lost_columns: list[str] = field(default_factory=list)  # named by the recipe, but not in the file
    table: CheckedTable | None = None
    trouble: InputError | None = None

    @property
    def unused(self) -> list[str]:
        if self.table:
            return list(self.table.unused)
        used = {column.header for mapped in self.columns.values() for column in mapped}
        return [header for header in (self.raw.headers if self.raw else ()) if header not in used]


@dataclass(eq=False)
class FileRecord:
    slot: str
    kind: FileKind
    upload: Upload | None = None
    seen: Seen = field(default_factory=Seen)  # by the recipe
    saved_answers: Mapping[str, Any] = field(default_factory=dict)  # likewise
    given_columns: dict[str, list[str]] = field(default_factory=dict)
    given_answers: dict[str, Any] = field(default_factory=dict)
    headers: tuple[str, ...] = ()  # for which those were given
    earlier: dict[tuple[str, ...], tuple[dict, dict]] = field(default_factory=dict)  # the same, for other sheets
    suits_recipe: bool = True  # whether the file has half of the recipe's columns or more
    first: CheckedTable | None = None  # the fitted file, if this is the second

    def take(self, upload: Upload | None) -> None:
        """File options hold for one file, which may come again corrected."""
        if not (upload and self.upload and upload.name == self.upload.name):
            self.given_answers = _answers_but(self.given_answers, OPTIONS)
        self.upload = upload
        forget(self.slot)

    def follow_recipe(self, seen: Seen, answers: Mapping[str, Any]) -> None:
        self.seen, self.saved_answers = seen, answers

    def start_afresh(self) -> None:
        self.given_columns, self.given_answers, self.earlier = {}, {}, {}

    def answer(self, name: str, value: Any) -> None:
        self.given_answers[name] = value

    def choose(self, choice: Choice) -> None:
        if choice.name in Answers.model_fields:
            self.answer(choice.name, choice.value)
        else:
            self.given_columns[choice.name] = list(choice.values)

    @property
    def own_answers(self) -> dict[str, Any]:
        saved = {name: value for name, value in self.saved_answers.items() if self.suits_recipe or name in OPTIONS}
        return {**saved, **self.given_answers}

    @property
    def answers(self) -> Answers:
        """All that is in force."""
        return self._in_force(self.own_answers)

    @property
    def answers_as_given(self) -> dict[str, Any]:
        """For the forms, which must be drawn even while a number in them is mistyped."""
        typed = {name: value for name, value in self.own_answers.items() if name in TYPED_NUMBERS}
        others = _answers_but(self.own_answers, typed)
        return self._in_force(others).model_dump() | typed

    def _in_force(self, own: Mapping[str, Any]) -> Answers:
        return second_file.inherited_answers(self.first, own) if self.first else Answers.parse(own)

    def read(self) -> Reading:
        reading, upload = Reading(), self.upload
        assert upload
        try:
            options = self.answers.file_options
            key = fingerprint(upload.digest, options, self.kind.particulars)
            reading.raw = raw = remember(f"{self.slot}.raw", key, lambda: self.kind.read(upload.content, options))
            self._follow_headers(raw)
            present = _present(self.seen.columns, raw)
            seen = replace(self.seen, columns=present) if self.suits_recipe else Seen()
            lost = [texts for name, texts in self.seen.columns.items() if name not in present]
            reading.lost_columns = [text for texts in lost for text in texts]
            first = table_fingerprint(self.first) if self.first else None
            key = fingerprint(key, seen, self.given_columns, self.own_answers, first)
            reading.columns = remember(f"{self.slot}.columns", key, lambda: self._columns(raw, seen))
            reading.table = remember(f"{self.slot}.checked", key, lambda: self._check(raw, reading.columns, seen))
        except InputError as error:
            reading.trouble = error
        return reading

    def _follow_headers(self, raw: RawTable) -> None:
        """Columns and answers hold for the same sheet again, even if it has gained or lost some columns."""
        headers = tuple(raw.headers)
        if not _is_same_sheet(self.headers, headers):
            self.earlier[self.headers] = self.given_columns, _answers_but(self.given_answers, OPTIONS)
            known = (said for earlier, said in reversed(self.earlier.items()) if _is_same_sheet(earlier, headers))
            self.given_columns, answers = next(known, ({}, {}))
            self.given_answers = {
                name: value for name, value in self.given_answers.items() if name in OPTIONS
            } | answers
        self.headers, self.given_columns = headers, _present(self.given_columns, raw)
        named = {name: texts for name, texts in self.seen.columns.items() if texts}
        self.suits_recipe = 2 * len(_present(named, raw)) >= len(named)

    def _columns(self, raw: RawTable, seen: Seen) -> Columns:
        if self.first:
            return second_file.columns_after(self.first, self.kind, raw, self.given_columns, self.answers, seen)
        return self.kind.columns(raw, self.given_columns, self.answers, seen)

    def _check(self, raw: RawTable, columns: Columns, seen: Seen) -> CheckedTable:
        given = self.given_columns
        if self.first:
            return second_file.check_after(self.first, self.kind, raw, columns, given, self.own_answers, seen)
        return self.kind.check(raw, columns, given, self.answers, seen)


def _answers_but(answers: Mapping[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: value for name, value in answers.items() if name not in names}


def _is_same_sheet(headers: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return set(headers) <= set(others) or set(others) <= set(headers)


def _present(columns: Mapping[str, list[str]], raw: RawTable) -> dict[str, list[str]]:
    """The roles whose columns are all in the file. An unknown role stays, to be refused by its name."""
    return {
        name: texts
        for name, texts in columns.items()
        if name not in ROLES or all(find_header(Column.parse(text, ROLES[name]).header, raw) for text in texts)
    }
