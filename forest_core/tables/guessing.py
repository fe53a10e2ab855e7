"""Tying a file's columns to roles and units. Where headers and values cannot tell, the user is asked."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.headers import readings, words
from forest_core.tables.raw import RawTable, has_twin
from forest_core.tables.roles import GENETIC_NAMES, INPUT, ROLES
from forest_core.tables.schema import Column, Columns, Field, Schema

GivenColumns = Mapping[str, str | Sequence[str] | None]
"""Role name -> HEADER[:UNIT], or several of them. An empty one unmaps the role."""

LETTER_RANK = 1000


def map_columns(
    schema: Schema, table: RawTable, given: GivenColumns | None = None, earlier: Columns | None = None
) -> Columns:
    """The given columns, and guesses for every other role. `earlier` are those of another file of this user."""
    chosen = {name: _parse(texts, schema.field(name), table) for name, texts in (given or {}).items()}
    taken = {column.header for name, columns in chosen.items() if name != INPUT.name for column in columns}
    for name, column in _matching_layout(schema, table).items():
        if (name not in chosen and column.header not in taken) or chosen.get(name) == (Column(column.header),):
            chosen[name] = (column,)
    chosen |= _guess_headers(schema, table, chosen)
    ordered = {field.role.name: chosen[field.role.name] for field in schema.fields if chosen.get(field.role.name)}
    return _settle_units(schema, table, ordered, earlier or {})


def suitability(schema: Schema, table: RawTable) -> int:
    """0 for a sheet with no known header, 2 for one with every required role, 1 in between."""
    guessed = _guess_headers(schema, table, {})
    return bool(guessed) + (not schema.lacking(guessed))


def _parse(texts: str | Sequence[str] | None, field: Field, table: RawTable) -> tuple[Column, ...]:
    listed = [texts] if isinstance(texts, str) else texts or []
    columns = [Column.parse(text, field.role) for text in dict.fromkeys(listed) if text]
    if len(columns) > 1 and not field.role.repeatable:
        raise InputError(f"`{field.role.name}` takes one column, but was given {len(columns)}.")
    found = []
    for column in columns:
        header = find_header(column.header, table)
        if header is None:
            units = f" Its units are: {', '.join(field.role.units)}." if field.role.units else ""
            raise InputError(
                f"The file has no column “{column.header}” for `{field.role.name}`. "
                f"Choose one of: {', '.join(table.headers)}.{units}"
            )
        found.append(Column(header, column.unit))
    return tuple(found)


def find_header(wanted: str, table: RawTable) -> str | None:
    alike = [header for header in table.headers if words(header) == words(wanted)]
    return wanted if wanted in table.headers else alike[0] if len(alike) == 1 else None


def find_synonym(wanted: str, table: RawTable) -> str | None:
    """Especie for Species, or MATGEN for Clone."""
    return next((header for header in table.headers if genetic_kind(header) == genetic_kind(wanted) != ""), None)


def genetic_kind(header: str) -> str:
    """The same text for every header of a clone, another for those of a species, and else none."""
    return next((names for names in GENETIC_NAMES if not readings(header).keys().isdisjoint(names.split())), "")


def _matching_layout(schema: Schema, table: RawTable) -> dict[str, Column]:
    for layout in schema.layouts:
        columns = {name: Column.parse(text, ROLES[name]) for name, text in layout.items()}
        found = {name: find_header(column.header, table) for name, column in columns.items()}
        if all(found.values()):
            return {name: Column(str(found[name]), column.unit) for name, column in columns.items()}
    return {}


def _aliases(field: Field) -> dict[str, str]:
    """Name -> the unit that it implies, in order of trust."""
    listed = [field.role.name.replace("_", ""), *field.role.aliases.split(), *field.aliases.split()]
    return {name: unit for name, _, unit in (alias.partition(":") for alias in listed)}


def _rank(field: Field, header: str, headers: list[str]) -> tuple[int, bool] | None:
    """How well the header names the field, lowest best; a column in the inside unit beats its converted twin."""
    meanings = readings(header)
    has_other_case = any(other[0] == header[0].swapcase() and readings(other).keys() & meanings for other in headers)
    for rank, alias in enumerate(_aliases(field)):
        if alias.lower() not in meanings or (len(alias) == 1 and has_other_case and alias != header[0]):
            continue
        unit = meanings[alias.lower()]
        if unit is None or field.role.units:
            return (LETTER_RANK if len(alias) == 1 else rank), unit not in (None, field.role.unit)
    return None


def _guess_headers(schema: Schema, table: RawTable, chosen: Columns) -> Columns:
    taken = {column.header for columns in chosen.values() for column in columns}
    free = [header for header in table.headers if header not in taken and (table.cells[header] != "").any()]
    fields = [field for field in schema.fields if field.role.name not in chosen and field.role is not INPUT]
    matches = [
        (rank, not field.required, position, header)
        for position, field in enumerate(fields)
        for header in free
        if (rank := _rank(field, header, table.headers))
    ]
    guessed: Columns = {}
    for *_, position, header in sorted(matches):
        name = fields[position].role.name
        if name not in guessed and header in free:
            if has_twin(header, table):
                raise InputError(f"Two different columns are both called “{header}”. Rename or delete one of them.")
            guessed[name] = (Column(header),)
            free.remove(header)
    for field in fields:
        first = [column.header for column in guessed.get(field.role.name, ())]
        together = [header for header in first + free if not readings(header).keys().isdisjoint(field.combined.split())]
        if together and set(first) <= set(together):
            guessed[field.role.name] = tuple(Column(header) for header in sorted(together, key=words))
    return guessed


def stated_unit(field: Field, header: str, table: RawTable) -> str | None:
    """The unit that the header or the units row gives, which may be one that the role does not take."""
    meanings = readings(header)
    implied = next((unit for name, unit in _aliases(field).items() if name.lower() in meanings), "")
    written = next((unit for unit in reversed(meanings.values()) if unit), table.units_row.get(header))
    if written and implied.startswith("girth"):
        return f"girth_{written}"
    if field.role.unit == "per_ha":
        written = {"ha": "per_ha", "acre": "per_acre", "m3": "per_ha", "m2": "per_ha"}.get(written or "", written)
    return written or implied or None


def _settle_units(schema: Schema, table: RawTable, columns: Columns, earlier: Columns) -> Columns:
    settled, unstated = dict(columns), set()
    for name, (column, *_) in columns.items():
        field = schema.field(name)
        if not field.role.units or column.unit:
            continue
        unit = stated_unit(field, column.header, table)
        if unit is None:
            unstated.add(name)
            is_doubtful = (
                not _is_usual(table.numbers(column.header).values, field.role.usual)
                or any(one.header == column.header and one.unit != field.role.unit for one in earlier.get(name, ()))
                or (field.doubts_unit is not None and field.doubts_unit(table, columns))
            )
            unit = None if is_doubtful else field.role.unit
        settled[name] = (Column(column.header, unit if unit in field.role.units else None),)

    for proportion in schema.proportions:
        suspect, *others = proportion.roles
        known = [role for role in others if role.name in settled and settled[role.name][0].unit]
        if proportion.other_unit and suspect.name in unstated and known == others:
            unstated.remove(suspect.name)
            header = settled[suspect.name][0].header
            rows = {role.column: in_inside_unit(table, settled[role.name][0], role.units) for role in others}
            fitting = [
                unit
                for unit in (suspect.unit, proportion.other_unit)
                if not proportion.is_broken_by(
                    proportion.median(
                        rows | {suspect.column: in_inside_unit(table, Column(header, unit), suspect.units)}
                    )
                )
            ]
            if fitting and all(values.count() for values in rows.values()):
                settled[suspect.name] = (Column(header, fitting[0] if len(fitting) == 1 else None),)
    return settled


def in_inside_unit(table: RawTable, column: Column, units: Mapping[str, float]) -> pd.Series:
    return pd.Series(table.numbers(column.header).values * units.get(column.unit or "", 1), index=table.cells.index)


def _is_usual(values: np.ndarray, usual: tuple[float, float]) -> bool:
    sizes = values[values > 0]
    return not len(sizes) or bool(np.median(sizes) >= usual[0] and np.quantile(sizes, 0.9, method="lower") <= usual[1])
