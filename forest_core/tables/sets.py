"""Finds numbered sets of columns, such as DAP1, DAP2 beside Ano1, Ano2, or a diameter for each height."""

from collections.abc import Collection, Mapping

from forest_core.tables import roles
from forest_core.tables.headers import FIRST_YEAR, numbered
from forest_core.tables.matching import LETTER_RANK, Rank, rank
from forest_core.tables.schema import Field, Schema

MIN_HEIGHTS = 3
END_ROLES = {"dbh": "dbh_end", "date": "date_end", "status": "status_start"}
"""Roles that come in two, as another way to give a set of two."""

Members = dict[float, str]
"""Number -> header."""


def leading_sets(schema: Schema, fields: list[Field], free: list[str]) -> dict[str, list[str]]:
    """The sets that decide the layout: a diameter for each height, and several DBHs or dominant heights."""
    found: dict[str, list[str]] = {}
    for field in sorted(fields, key=lambda field: field.role is not roles.SECTION_DIAMETER):
        if field.role is roles.SECTION_DIAMETER:
            members = _diameters_by_height(field, free)
        elif field.role in (roles.DBH, roles.DOMINANT_HEIGHT) and field.in_sets:
            members = _measures_by_number(field, free, has_sections="section_diameter" in schema)
        else:
            continue
        if members:
            found[field.name] = _in_order(members)
            free = [header for header in free if header not in members.values()]
    return found


def companion_sets(
    schema: Schema, fields: list[Field], free: list[str], known: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """For each further field, the columns that carry the numbers of the leading set."""
    leading = [header for name in ("dbh", "dbh_end", "dominant_height") for header in known.get(name, ())]
    numbers = {parts.number for header in leading if (parts := numbered(header))}
    found: dict[str, list[str]] = {}
    for field in fields:
        if not (numbers and field.in_sets) or END_ROLES.get(field.name) in known or field.role == roles.DBH:
            continue
        for _, members in sorted(_sets_of(field, free).items()):
            if shared := {number: header for number, header in members.items() if number in numbers}:
                first = _unnumbered(field, free) if min(numbers) == 2 == min(shared) and len(leading) > 1 else None
                found[field.name] = _in_order(shared | ({1: first[1]} if first else {}))
                free = [header for header in free if header not in found[field.name]]
                break
    return found


def _diameters_by_height(field: Field, free: list[str]) -> Members:
    sets = [*_sets_of(field, free).values(), *_sets_of(Field(roles.DBH), free, letters=False).values()]
    sets = [members for members in (*sets, _bare_numbers(free)) if len(members) >= MIN_HEIGHTS]
    heights = [members for members in sets if max(members) < FIRST_YEAR and not are_ordinals(members)]
    return max(heights, key=len, default={})


def _measures_by_number(field: Field, free: list[str], has_sections: bool) -> Members:
    """A header with no number stands alone, unless the others count on from it: CAP, CAP2, CAP3."""
    sets = _sets_of(field, free, letters=not has_sections)
    sets = {ranked: members for ranked, members in sets.items() if ranked[0] < LETTER_RANK or len(members) > 1}
    plain = _unnumbered(field, free)
    if plain and any(ranked[0] == plain[0][0] and min(members) == 2 for ranked, members in sets.items()):
        return {1: plain[1]} | next(members for ranked, members in sets.items() if ranked[0] == plain[0][0])
    if plain:
        return {}
    if sets:
        return min(sets.items(), key=lambda item: (min(item[1]), item[0]))[1]
    return {number: header for number, header in _bare_numbers(free).items() if number >= FIRST_YEAR}


def _sets_of(field: Field, free: list[str], letters: bool = True) -> dict[Rank, Members]:
    """The numbered headers that name the field, by the alias that they use."""
    sets: dict[Rank, Members] = {}
    for header in free:
        parts = numbered(header, field.role.units)
        is_own_name = field.role.kind == "number" and rank(field, header, [])  # such as D13 or H100
        ranked = rank(field, parts.name, []) if parts and not is_own_name else None
        if parts and ranked and (letters or ranked[0] < LETTER_RANK):
            sets.setdefault(ranked, {}).setdefault(parts.number, header)
    return sets


def _unnumbered(field: Field, free: list[str]) -> tuple[Rank, str] | None:
    plain = [header for header in free if field.role.kind == "number" or not numbered(header)]
    return min(((ranked, header) for header in plain if (ranked := rank(field, header, free))), default=None)


def _bare_numbers(free: list[str]) -> Members:
    return {parts.number: header for header in free if (parts := numbered(header)) and not parts.name}


def are_ordinals(numbers: Collection[float]) -> bool:
    """Whether they are 1, 2, 3, …, which count columns and tell no height or age."""
    return sorted(numbers) == list(range(1, len(numbers) + 1))


def _in_order(members: Members) -> list[str]:
    return [header for _, header in sorted(members.items())]
