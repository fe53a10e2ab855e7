"""Which roles an analysis takes, and how a file's columns are tied to them."""

import dataclasses
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from forest_core.findings import Wording, refusal
from forest_core.tables.answers import FileOptions
from forest_core.tables.roles import Role
from forest_core.tables.wording import Text


@dataclass(frozen=True)
class Field:
    """A role as one analysis uses it."""

    role: Role
    required: bool = False
    blank_allowed: bool = False  # otherwise a blank cell excludes its row
    zero_is_blank: bool = False
    forgiving: bool = False  # a bad cell is reported and blanked, and its row stays with `faulty` set
    in_sets: bool = False  # it can come in numbered sets of columns, such as dbh1, dbh2 beside year1, year2
    watched: bool = False  # an unused column that looks like it is asked about
    aliases: str = ""  # tried after the role's own
    combined: str = ""  # failing every alias, all the headers among these names together make the role
    last_resort: bool = False  # it is guessed only from the headers that a `combined` field leaves
    or_else: Role | None = None  # another role that does for it, where it is required
    unless: tuple[Role, ...] = ()  # it has no use in a file with any of these

    @property
    def name(self) -> str:
        return self.role.name

    @property
    def takes_several(self) -> bool:
        return self.in_sets or self.role.repeatable


@dataclass(frozen=True)
class Proportion:
    """A ratio between columns that real trees keep to, so that a wrong unit or column shows."""

    wording: Wording  # of the refusal
    roles: tuple[Role, ...]
    ratio: Callable[..., pd.Series]  # takes one column per role, in inside units
    expected: tuple[float, float]
    other_unit: str | None = None  # a unit of the first role that this ratio can tell from its inside unit

    def median(self, rows: Mapping[str, pd.Series]) -> float:
        columns = [rows[role.column] for role in self.roles]
        return float(self.ratio(*[column.where(column > 0) for column in columns]).median())

    def is_broken_by(self, median: float) -> bool:
        return median < self.expected[0] or median > self.expected[1]


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    row_is: Literal["tree", "plot"] = "tree"  # a section counts as its tree
    proportions: tuple[Proportion, ...] = ()
    one_of: tuple[tuple[Role, ...], ...] = ()  # for files that come in several forms: one set must be whole
    dbh_columns: tuple[str, ...] = ()  # what several DBHs in one row can be here
    standards: tuple["Standard", ...] = ()
    own_answers: tuple[str, ...] = ()

    def __contains__(self, role_name: str) -> bool:
        return any(field.name == role_name for field in self.fields)

    @property
    def leader(self) -> str:
        """The role that each row measures. With several columns, it puts several measurements in one row."""
        return next(name for name in ("section_diameter", "dbh", "dominant_height") if name in self)

    @property
    def answers(self) -> tuple[str, ...]:
        """The names of all that can be said about such a file."""
        several_dbhs = ("dbh_columns",) if self.dbh_columns else ()
        return (*FileOptions.model_fields, "ignore", "repeated_rows", *several_dbhs, *self.own_answers)

    def lacking(self, mapped: Container[str]) -> list[Role]:
        """The required roles that have no column."""
        absent = [field for field in self.fields if field.required and field.name not in mapped]
        return [field.role for field in absent if not (field.or_else and field.or_else.name in mapped)]

    def field(self, role_name: str) -> Field:
        for field in self.fields:
            if field.name == role_name:
                return field
        raise refusal(Text.unknown_role, name=role_name, known=", ".join(field.name for field in self.fields))


@dataclass(frozen=True)
class Standard:
    """A documented export, known by its headers."""

    name: str
    known_by: tuple[str, ...]
    columns: Mapping[str, str]  # role -> HEADER[:UNIT], for those that the file has
    codes: Mapping[str, tuple[str, ...]]  # setting -> the status codes that its documentation gives
    either_unit: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # role -> the units in use
    is_per_hectare_of_forest: bool = True  # or of whole plots, as a total needs


@dataclass(frozen=True)
class Column:
    header: str
    unit: str | None = None  # None where the role has no unit, or the user must still be asked
    is_assumed: bool = dataclasses.field(default=False, compare=False)  # neither the file nor the user gave the unit

    def __str__(self) -> str:
        return f"{self.header}:{self.unit}" if self.unit else self.header

    @classmethod
    def parse(cls, text: str, role: Role) -> "Column":
        header, colon, unit = text.rpartition(":")
        return cls(header, unit) if colon and unit in role.units else cls(text)


Columns = dict[str, tuple[Column, ...]]
"""Role name -> its columns in the file."""


def describe_columns(columns: Columns, headers: Sequence[str]) -> str:
    """Each column as the command's flags would give it, and then those that have no role."""
    used = {column.header for mapped in columns.values() for column in mapped}
    mapping = " ".join(f"{name}={column}" for name, mapped in columns.items() for column in mapped)
    unused = ", ".join(header for header in headers if header not in used)
    return f"{mapping}. Not used: {unused}" if unused else mapping


def as_texts(columns: Columns) -> dict[str, list[str]]:
    """Role name -> `HEADER[:UNIT]` of each column, as the user would give them."""
    return {name: [str(column) for column in mapped] for name, mapped in columns.items()}
