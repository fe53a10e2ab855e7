"""Whether a header names a role, and a label one of another file."""

import pandas as pd

from forest_core.tables.headers import folded, numbered, readings, words
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import GENETIC_NAMES, PLACE_NAMES, PLOT, SITE, STAND, STRATUM
from forest_core.tables.schema import Field

LETTER_RANK = 1000

Rank = tuple[int, bool]


def aliases(field: Field) -> dict[str, str]:
    """Name -> the unit that it implies, in order of trust."""
    listed = [field.name.replace("_", ""), *field.role.aliases.split(), *field.aliases.split()]
    return {name: unit for name, _, unit in (alias.partition(":") for alias in listed)}


def rank(field: Field, header: str, headers: list[str]) -> Rank | None:
    """How well the header names the field, lowest best; a column in the inside unit beats its converted twin."""
    meanings = readings(header)
    has_other_case = any(other[0] == header[:1].swapcase() and readings(other).keys() & meanings for other in headers)
    for position, alias in enumerate(aliases(field)):
        is_letter = len(alias) == 1
        if alias.lower() not in meanings or (is_letter and has_other_case and alias != header[0]):
            continue
        unit = meanings[alias.lower()]
        if unit is None or field.role.units:
            return (LETTER_RANK if is_letter else position), unit not in (None, field.role.unit)
    return None


def name_in(field: Field, header: str) -> str:
    """The header without the number that it has as one of a set."""
    parts = numbered(header, field.role.units)
    return parts.name if parts and field.in_sets else header


def find_header(wanted: str, table: RawTable) -> str | None:
    alike = [header for header in table.headers if words(header) == words(wanted)]
    return wanted if wanted in table.headers else alike[0] if len(alike) == 1 else None


def find_synonym(wanted: str, table: RawTable) -> str | None:
    """Especie for Species, or MATGEN for Clone."""
    return next((header for header in table.headers if genetic_kind(header) == genetic_kind(wanted) != ""), None)


def genetic_kind(header: str) -> str:
    """What a column of that header holds: `clone`, `species`, or neither."""
    return next((names.split()[0] for names in GENETIC_NAMES if is_named(header, names)), "")


def label_kind(header: str) -> str:
    """The kind of label that a header names, such as `species`, `project` or `stand`; empty for any other."""
    kinds = {"project": PLACE_NAMES, "region": "region regiao"}
    kinds |= {role.name: f"{role.name} {role.aliases}" for role in (STRATUM, SITE, STAND, PLOT)}
    return genetic_kind(header) or next((kind for kind, names in kinds.items() if is_named(header, names)), "")


def is_named(header: str, names: str) -> bool:
    return not readings(header).keys().isdisjoint(names.split())


def in_spelling_of(known: pd.Series | pd.Index, labels: pd.Series) -> pd.Series:
    """The labels, with those that differ from a `known` one only in case or leading zeros spelt as that one is."""
    spelling = {folded(label): label for label in known.unique()}
    unknown = set(labels.unique()) - set(known.unique())
    changes = {label: spelling[folded(label)] for label in unknown if folded(label) in spelling}
    return labels.replace(changes) if changes else labels
