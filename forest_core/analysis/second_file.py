"""A second file starts from the first: its columns, units and answers hold wherever the headers match.

Any answer can be given for the second file alone, under its name with `apply_` in front.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from forest_core.analysis.files import FileKind, Seen, unless_taken
from forest_core.analysis.saved import own_inputs_of
from forest_core.errors import InputError
from forest_core.field.sheets.column_sets import leading_columns
from forest_core.field.wording import Text
from forest_core.findings import SECOND_FILE, Choice, OpenQuestionsError, Question
from forest_core.tables.answers import CODE_SETTINGS, Answers, FileOptions
from forest_core.tables.checked import CheckedTable
from forest_core.tables.guessing import GivenColumns, map_columns, standard_of
from forest_core.tables.matching import find_header, find_synonym
from forest_core.tables.raw import RawTable
from forest_core.tables.schema import Columns

PREFIX = "apply_"
OF_BOTH_FILES = ("ignore", "dbh_columns", "repeated_rows")  # asked under their plain names, while those are free


def inherited_answers(first: CheckedTable, own: Mapping[str, Any]) -> Answers:
    """The first file's answers, overlaid with the second's `own`. A code that those name loses its earlier meaning."""
    inherited = first.answers.model_dump(exclude=set(FileOptions.model_fields))
    given = Answers.parse(own)
    renamed = {code.lower() for name in CODE_SETTINGS for code in getattr(given, name) or ()}
    for name in CODE_SETTINGS:
        if inherited[name]:
            inherited[name] = [code for code in inherited[name] if code.lower() not in renamed]
    ignore = list(dict.fromkeys([*first.answers.ignore, *given.ignore]))
    return Answers.parse({**inherited, **own, "ignore": ignore})


def own_answers(second: CheckedTable, first: CheckedTable) -> dict[str, Any]:
    """What must be said of the second file, beside the first's answers, to give it those that it has."""
    differing = [
        name for name in second.schema.answers if getattr(second.answers, name) != getattr(first.answers, name)
    ]
    return second.answers.model_dump(mode="json", include={*FileOptions.model_fields, *differing})


def columns_after(
    first: CheckedTable, kind: FileKind, raw: RawTable, given: GivenColumns, answers: Answers, seen: Seen
) -> Columns:
    chosen = {**unless_taken(seen.columns, given), **given}
    guessed = map_columns(kind.schema, raw, chosen, ignored=answers.ignore)
    is_same_sheet = set(raw.headers) <= set(first.headers)
    inherited: dict[str, list[str]] = {}
    for field in kind.schema.fields:
        name = field.name
        if name in chosen or name not in first.schema or (standard_of(kind.schema, raw) and name != "input"):
            continue
        own = [column.header for column in guessed.get(name, ())]
        found = [_same_column(name, header, raw) for header in first.headers_of(name)]
        if not found and is_same_sheet and set(own) <= set(first.unused):
            inherited[name] = []
        elif found and all(found) and name == "stratum":
            inherited[name] = list(dict.fromkeys([*own, *found]))
        elif found and all(found) and (is_same_sheet or name == "input" or not set(found) <= set(own)):
            inherited[name] = found
    if first.has("dbh_end"):  # the DBH at the start of a period is no tree's present one
        inherited.pop("dbh", None)
    chosen = {**unless_taken(inherited, {name: texts for name, texts in chosen.items() if texts}), **chosen}
    return map_columns(kind.schema, raw, chosen, first.columns, answers.ignore)


def _same_column(role_name: str, header: str, raw: RawTable) -> str:
    synonym = find_synonym(header, raw) if role_name in ("stratum", "input") else None
    return find_header(header, raw) or synonym or ""


def check_after(
    first: CheckedTable,
    kind: FileKind,
    raw: RawTable,
    columns: Columns,
    given: GivenColumns,
    own: Mapping[str, Any],
    seen: Seen,
) -> CheckedTable:
    answers = inherited_answers(first, own)
    diameters = [column.header for column in leading_columns(first)[1]]
    if len(diameters) > 1 and "dbh_columns" not in own and not all(find_header(one, raw) for one in diameters):
        answers = answers.model_copy(update={"dbh_columns": None})
    table = kind.check(raw, columns, given, answers, seen)
    if first.codes and "dead_codes" not in own:
        return replace(table, known_codes=frozenset(first.codes) | (table.known_codes or frozenset()))
    return table


def about_second_file(question: Question, first: CheckedTable) -> Question:
    """The question under the names that answer it for the second file."""

    def renamed(name: str) -> str:
        is_free = name in OF_BOTH_FILES and getattr(first.answers, name) is None and not first.is_asking(name)
        if name not in first.schema.answers or is_free or name == "ignore":
            return name
        return PREFIX + name

    def own(choice: Choice) -> Choice:
        return Choice(renamed(choice.name), choice.values)

    return replace(
        question,
        name=renamed(question.name),
        choices=tuple(map(own, question.choices)),
        suggested=own(question.suggested) if question.suggested else None,
        in_second_file=True,
    )


@contextmanager
def naming_the_second_file(first: CheckedTable) -> Iterator[None]:
    """Errors say which file they are about, and the first file's open questions come with them."""
    try:
        yield
    except OpenQuestionsError as error:
        questions = [about_second_file(question, first) for question in error.questions]
        raise OpenQuestionsError([*first.questions, *questions]) from None
    except InputError as error:
        first.settled()
        error.args = (f"{SECOND_FILE} {error}",)
        raise


def input_sources(table: CheckedTable, own_inputs: Mapping[str, bool]) -> dict[str, str]:
    """A model's name for each of the user's inputs -> this file's, matched by name or else in order."""
    given = own_inputs_of(table)
    names = list(own_inputs) if own_inputs.keys() <= given.keys() else list(given)
    if [given[name] for name in names] != list(own_inputs.values()) or (given and not own_inputs):
        headers = tuple(name.removeprefix("input:") for name in own_inputs)
        raise table.refusal(Text.other_inputs if own_inputs else Text.no_inputs, headers=headers)
    return dict(zip(own_inputs, names, strict=True))


def with_fitted_inputs(table: CheckedTable, own_inputs: Mapping[str, bool]) -> CheckedTable:
    """The file's `input` columns under the names that the model knows."""
    sources = input_sources(table, own_inputs)
    return table.with_rows(table.rows.rename(columns={source: name for name, source in sources.items()}))
