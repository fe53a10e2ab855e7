"""Findings and questions as data: a code, rows and values. Their sentences stand in each folder's `wording.py`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from string import Formatter
from typing import Any, Literal

from forest_core.errors import InputError

MAX_NAMED_ROWS = 8
MAX_NAMED_VALUES = 30

Level = Literal["note", "warning", "blanked", "excluded"]
SECOND_FILE = "In the file to apply the result to:"


class Wording(Enum):
    """Each member's name is a code, and its value the sentences that say it.

    `{rows}` stands for the rows of the file, and a role such as `{dbh}` for that role with the user's header.
    """

    @property
    def placeholders(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.value) if name]


@dataclass(frozen=True)
class Finding:
    wording: Wording
    values: Mapping[str, Any] = field(default_factory=dict)
    rows: tuple[int, ...] = ()  # as a spreadsheet numbers them
    level: Level = "note"
    trees: tuple[str, ...] = ()  # the labels of the first few that were left out

    @property
    def code(self) -> str:
        return self.wording.name

    @property
    def sentences(self) -> str:
        values = {name: quoted(value) if type(value) is tuple else value for name, value in self.values.items()}
        return self.wording.value.format(rows=name_rows(self.rows), **values)

    @property
    def text(self) -> str:
        if self.level == "excluded":
            trees = f" ({'; '.join(self.trees)})" if self.trees else ""
            return f"Left out: {name_rows(self.rows)}{trees}. {self.sentences}"
        if self.level == "blanked":
            return f"A value counts as not measured in {name_rows(self.rows)}. {self.sentences}"
        return self.sentences


@dataclass(frozen=True)
class Choice:
    """One way to answer: these values for this setting, or these `HEADER[:UNIT]` for this role."""

    name: str
    values: tuple[str, ...]

    @classmethod
    def each(cls, name: str, values: Iterable[str]) -> tuple["Choice", ...]:
        return tuple(cls(name, (value,)) for value in values)

    @property
    def value(self) -> str:
        """The values as a setting takes them in one text."""
        if any("," in value for value in self.values):
            return ";".join(self.values) + ";"
        return ",".join(self.values)


@dataclass(frozen=True, kw_only=True)
class Question(Finding):
    name: str  # the setting or role that answers it
    choices: tuple[Choice, ...] = ()  # none where the answer is a number
    suggested: Choice | None = None  # what the evidence points to; it is never taken unasked
    in_second_file: bool = False

    @property
    def prompt(self) -> str:
        """The question with the ways to answer it, for a reader who has no form to fill in."""
        ways: dict[str, list[str]] = {}
        for choice in self.choices:
            ways.setdefault(choice.name, []).append(repr(list(choice.values) if choice.values[1:] else choice.value))
        answers = [f"`{name}` to {' or '.join(values[:MAX_NAMED_VALUES])}" for name, values in ways.items()]
        where = f"{SECOND_FILE} " if self.in_second_file else ""
        return f"{where}{self.text} Set {'; or '.join(answers) or f'`{self.name}`'}."


class RefusalError(InputError):
    """The file cannot be used as it is."""

    def __init__(self, finding: Finding, causes: Sequence[Finding] = ()) -> None:
        super().__init__(" ".join(one.text for one in (finding, *causes)))
        self.code = finding.code
        self.finding = finding
        self.causes = tuple(causes)


class OpenQuestionsError(InputError):
    """The file has several readings, and only its user can tell which is meant."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__("\n".join(question.prompt for question in questions))
        self.questions = tuple(questions)


def refusal(wording: Wording, rows: Iterable[int] = (), **values: Any) -> RefusalError:
    return RefusalError(Finding(wording, values, tuple(rows)))


def name_rows(rows: Iterable[int]) -> str:
    numbers = sorted(set(rows))
    named = ", ".join(map(str, numbers[:MAX_NAMED_ROWS]))
    if len(numbers) == 1:
        return f"row {named}"
    if len(numbers) > MAX_NAMED_ROWS:
        return f"rows {named} and {len(numbers) - MAX_NAMED_ROWS:,} more"
    return f"rows {named}"


def quoted(values: Sequence[object], joiner: str = ", ") -> str:
    named = joiner.join(f"“{value}”" for value in values[:MAX_NAMED_VALUES])
    return f"{named} …" if len(values) > MAX_NAMED_VALUES else named
