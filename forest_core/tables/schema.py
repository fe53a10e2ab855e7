"""Which roles an analysis takes, and how a file's columns are tied to them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import Role


@dataclass(frozen=True)
class Field:
    """A role as one analysis uses it."""

    role: Role
    required: bool = False
    blank_allowed: bool = False  # otherwise a blank cell excludes its row
    zero_is_blank: bool = False
    forgiving: bool = False  # a bad cell is reported and blanked, and its row stays with `faulty` set
    aliases: str = ""  # tried after the role's own
    combined: str = ""  # failing every alias, all the headers among these names together make the role
    doubts_unit: "Callable[[RawTable, Columns], bool] | None" = None  # asks for an unstated unit, however usual


@dataclass(frozen=True)
class Proportion:
    """A ratio between columns that real trees keep to, so that a wrong unit or column shows."""

    name: str
    roles: tuple[Role, ...]
    ratio: Callable[..., pd.Series]  # takes one column per role, in inside units
    expected: tuple[float, float]
    causes: str
    other_unit: str | None = None  # a unit of the first role that this ratio can tell from its inside unit

    def median(self, rows: Mapping[str, pd.Series]) -> float:
        columns = [rows[role.column] for role in self.roles]
        return float(self.ratio(*[column.where(column > 0) for column in columns]).median())

    def is_broken_by(self, median: float) -> bool:
        return median < self.expected[0] or median > self.expected[1]


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    proportions: tuple[Proportion, ...] = ()
    layouts: tuple[Mapping[str, str], ...] = ()  # standard exports, as role -> HEADER[:UNIT]; used when all match
    one_of: tuple[tuple[Role, ...], ...] = ()  # for files that come in several forms: one set must be whole

    def lacking(self, columns: "Columns") -> str:
        """The roles that must still be mapped, in words; empty if there are none."""

        def absent(roles: Iterable[Role]) -> str:
            return " and ".join(f"{role.label} (`{role.name}`)" for role in roles if role.name not in columns)

        forms = [absent(roles) for roles in self.one_of]
        required = absent(field.role for field in self.fields if field.required)
        return "; nor for ".join(filter(None, [required, ", or else ".join(forms) if all(forms) else ""]))

    def field(self, role_name: str) -> Field:
        for field in self.fields:
            if field.role.name == role_name:
                return field
        known = ", ".join(field.role.name for field in self.fields)
        raise InputError(f"Unknown role “{role_name}”. This file's roles are: {known}.")


@dataclass(frozen=True)
class Column:
    header: str
    unit: str | None = None  # None where the role has no unit, or the user must still be asked

    def __str__(self) -> str:
        return f"{self.header}:{self.unit}" if self.unit else self.header

    @classmethod
    def parse(cls, text: str, role: Role) -> "Column":
        header, colon, unit = text.rpartition(":")
        return cls(header, unit) if colon and unit in role.units else cls(text)


Columns = dict[str, tuple[Column, ...]]
"""Role name -> its columns in the file."""
