"""Ties a file's columns to roles by their headers. Every guess is shown, and the user's own choice beats it."""

from collections.abc import Container, Mapping, Sequence

import numpy as np
import pandas as pd

from forest_core.findings import refusal
from forest_core.tables import roles
from forest_core.tables.dates import parse_dates
from forest_core.tables.headers import UNIT_SPELLINGS, words
from forest_core.tables.matching import find_header, is_named, rank
from forest_core.tables.raw import RawTable, has_twin
from forest_core.tables.schema import Column, Columns, Field, Schema, Standard
from forest_core.tables.sets import companion_sets, leading_sets
from forest_core.tables.units import with_units
from forest_core.tables.wording import Text

GivenColumns = Mapping[str, str | Sequence[str] | None]
"""Role name -> HEADER[:UNIT], or several of them. An empty one unmaps the role."""

NEVER_GUESSED = (roles.INPUT, roles.CARRY)
PLACES_IN_A_PLOT = "subplot subparcela subp subparc subquadrat fila linha linea hilera row line"
LABELS_OF_A_ROW = ("site", "stratum", "stand", "block", "plot", "family", "clone", "tree", "stem", "date", "age")


def map_columns(
    schema: Schema,
    table: RawTable,
    given: GivenColumns | None = None,
    earlier: Columns | None = None,
    ignored: Container[str] = (),
) -> Columns:
    """The given columns, and guesses for every other role, but none of an `ignored` header.

    `earlier` are the columns of the user's first file, whose units hold for the same headers.
    """
    chosen = {name: _parse(texts, schema.field(name), table) for name, texts in (given or {}).items()}
    standard = standard_of(schema, table)
    if standard:
        chosen = _with_standard_columns(standard, schema, table, chosen)
    chosen |= _guess_headers(schema, table, chosen, ignored)
    mapped = {name for name, columns in chosen.items() if columns}
    useful = [field for field in schema.fields if mapped.isdisjoint(role.name for role in field.unless)]
    ordered = {field.name: chosen[field.name] for field in useful if field.name in mapped}
    return with_units(schema, table, ordered, earlier or {}, standard)


def suitability(schema: Schema, table: RawTable) -> int:
    """0 for a sheet with no known header, 2 for one with every required role, 1 in between."""
    guessed = _guess_headers(schema, table, {}, ())
    is_complete = not schema.lacking(guessed) and has_a_form(schema, guessed)
    return 2 if standard_of(schema, table) else bool(guessed) + is_complete


def has_a_form(schema: Schema, columns: Columns) -> bool:
    """Whether one of the schema's forms is whole. A set of columns is a form of its own."""
    if len(columns.get(schema.leader, ())) > 1:
        return True
    return not schema.one_of or any(all(role.name in columns for role in form) for form in schema.one_of)


def standard_of(schema: Schema, table: RawTable) -> Standard | None:
    for standard in schema.standards:
        if all(find_header(header, table) for header in standard.known_by):
            return standard
    return None


def given_texts(texts: str | Sequence[str] | None) -> list[str]:
    listed = [texts] if isinstance(texts, str) else texts or []
    return [text for text in dict.fromkeys(listed) if text]


def _parse(texts: str | Sequence[str] | None, field: Field, table: RawTable) -> tuple[Column, ...]:
    columns = [Column.parse(text, field.role) for text in given_texts(texts)]
    if len(columns) > 1 and not field.takes_several:
        raise refusal(Text.one_column_only, name=field.name, number=len(columns))
    found = []
    for column in columns:
        header = find_header(column.header, table)
        name, _, unit = column.header.rpartition(":")
        if header is None and find_header(name, table) and (field.role.units or unit in UNIT_SPELLINGS):
            raise refusal(Text.no_such_unit, unit=unit, name=field.name, units=tuple(field.role.units))
        if header is None:
            raise refusal(Text.no_such_column, header=column.header, name=field.name, headers=tuple(table.headers))
        found.append(Column(header, column.unit))
    return tuple(found)


def _with_standard_columns(standard: Standard, schema: Schema, table: RawTable, chosen: Columns) -> Columns:
    chosen = dict(chosen)
    taken = {column.header for name, columns in chosen.items() if name != roles.INPUT.name for column in columns}
    for name, text in standard.columns.items():
        documented = Column.parse(text, roles.ROLES[name])
        header = find_header(documented.header, table)
        if header is None or name not in schema or table.is_empty(header):
            continue
        is_free = name not in chosen and header not in taken
        if is_free or chosen.get(name) == (Column(header),):
            chosen[name] = (Column(header, documented.unit),)
    return chosen


def _guess_headers(schema: Schema, table: RawTable, chosen: Columns, ignored: Container[str]) -> Columns:
    known = {name: [column.header for column in columns] for name, columns in chosen.items()}

    def free() -> list[str]:
        taken = {header for name, headers in known.items() if name != roles.CARRY.name for header in headers}
        return [header for header in filled if header not in taken]

    def open_fields() -> list[Field]:
        return [field for field in schema.fields if field.name not in known and field.role not in NEVER_GUESSED]

    filled = [header for header in table.headers if header not in ignored and not table.is_empty(header)]
    known |= leading_sets(schema, open_fields(), free())
    known |= companion_sets(schema, open_fields(), free(), known)
    known |= _single_headers([field for field in open_fields() if not field.last_resort], free(), table, known)
    for field in schema.fields:
        first = known.get(field.name, [])
        together = [header for header in first + free() if is_named(header, field.combined)]
        if field.name not in chosen and together and set(first) <= set(together):
            known[field.name] = sorted(together, key=words)
    known |= _single_headers([field for field in open_fields() if field.last_resort], free(), table, known)
    if "tree" in known and "tree" not in chosen:
        known["tree"] = [*_places_that_tell_trees_apart(table, free(), known), *known["tree"]]

    guessed = {name: headers for name, headers in known.items() if name not in chosen}
    if known.get("section_height") or not known.get("section_diameter"):  # a length alone makes no Huber's method
        guessed.pop("log_length", None)
    if known.get("volume") and not known.get("section_diameter"):
        guessed.pop("section_height", None)
    for header in (header for headers in guessed.values() for header in headers):
        if has_twin(header, table):
            raise refusal(Text.twin_headers, header=header)
    return {name: tuple(map(Column, headers)) for name, headers in guessed.items()}


def _single_headers(
    fields: list[Field], free: list[str], table: RawTable, known: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """The best header for each field, among those whose values do not rule it out."""
    matches = [
        (ranked, not field.required, position, header)
        for position, field in enumerate(fields)
        for header in free
        if (ranked := rank(field, header, table.headers))
    ]
    tree_headers = [header for *_, position, header in sorted(matches) if fields[position].role is roles.TREE]
    tree_headers = known.get("tree", tree_headers[:1])
    guessed: dict[str, list[str]] = {}
    for *_, position, header in sorted(matches):
        field = fields[position]
        is_open = field.name not in guessed and [header] not in guessed.values()
        if is_open and not _is_contradicted(field.role, header, table, tree_headers):
            guessed[field.name] = [header]
    return guessed


def _is_contradicted(role: roles.Role, header: str, table: RawTable, tree_headers: list[str]) -> bool:
    """Whether the column's values rule out the role that its header suggests."""
    cells = table.cells[header]
    if role.kind == "date":  # plantio 1, 2 and 3 are stands
        holds_numbers = not table.numbers(header).unreadable.any()
        return holds_numbers and bool(np.isnan(parse_dates(cells, None).values).all())
    if role is roles.STAND and is_named(header, roles.PLANTING_DATE.aliases):
        return not _is_contradicted(roles.PLANTING_DATE, header, table, tree_headers)
    if role is roles.STEM:  # stems count from 1, and scores of stem quality from 0
        return bool((cells == "0").any())
    if role is roles.SECTION_HEIGHT and is_named(header, "secao seccion"):  # sections 1, 2 and 3 are not heights
        return bool(cells.str.fullmatch("[0-9]*").all())
    if role is roles.SECTION_DIAMETER and tree_headers:  # one value for a whole tree is its DBH
        by_tree = cells.groupby([table.cells[tree] for tree in tree_headers])
        return bool(by_tree.size().max() > 1 and (by_tree.nunique() <= 1).mean() > 0.5)
    return False


def _places_that_tell_trees_apart(table: RawTable, free: list[str], known: Mapping[str, list[str]]) -> list[str]:
    """The subplot or the row, where trees are numbered within it."""
    places = [header for header in free if is_named(header, PLACES_IN_A_PLOT)]
    labels = [header for name in LABELS_OF_A_ROW for header in known.get(name, ())]
    if not places:
        return []
    trees: pd.DataFrame = table.cells[list(dict.fromkeys(labels + places))].drop_duplicates()
    return places if trees.duplicated(labels).any() else []
