"""The unit of each mapped column. Where header and values leave several, it stays open for the user to give."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.tables.headers import IMPERIAL_UNITS, readings
from forest_core.tables.matching import aliases, name_in
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import Role
from forest_core.tables.schema import Column, Columns, Field, Proportion, Schema, Standard

PER_AREA = {"ha": "per_ha", "acre": "per_acre", "m3": "per_ha", "m2": "per_ha"}


def written_unit(field: Field, header: str, table: RawTable) -> str | None:
    """The unit that the header or the units row gives, which may be one that the role does not take."""
    in_header = [unit for unit in readings(name_in(field, header)).values() if unit]
    written = in_header[-1] if in_header else table.units_row.get(header)
    if written and implied_unit(field, header).startswith("girth"):
        return f"girth_{written}"
    return PER_AREA.get(written or "", written) if field.role.unit == "per_ha" else written


def implied_unit(field: Field, header: str) -> str:
    """CAP is a girth, and TPA is per acre."""
    meanings = readings(header) | readings(name_in(field, header))
    return next((unit for name, unit in aliases(field).items() if name.lower() in meanings), "")


def with_units(
    schema: Schema, table: RawTable, columns: Columns, earlier: Columns, standard: Standard | None = None
) -> Columns:
    """`earlier` are the columns of the user's first file: the same header has the same unit, if its values agree."""
    known = {column.header: column for mapped in earlier.values() for column in mapped if not column.is_assumed}
    units_in_file = {unit for header in table.headers for unit in readings(header).values()}
    units_in_file |= {*table.units_row.values(), *(column.unit for mapped in columns.values() for column in mapped)}
    units_in_file |= {implied_unit(schema.field(name), mapped[0].header) for name, mapped in columns.items()}
    has_imperial = not IMPERIAL_UNITS.isdisjoint(units_in_file)

    def settled(field: Field, column: Column) -> Column:
        role, header = field.role, column.header
        if column.unit or not role.units:
            return column
        if written := written_unit(field, header, table):
            return Column(header, written if written in role.units else None)
        is_known = header in known and known[header].unit in role.units
        if is_known:
            candidates = [str(known[header].unit)]
        elif implied := implied_unit(field, header):
            candidates = [implied]
        elif standard and role.name in standard.either_unit:
            candidates = list(standard.either_unit[role.name])
        elif has_imperial and not IMPERIAL_UNITS.isdisjoint(role.units):
            candidates = []
        else:
            candidates = [str(role.unit)]
        fitting = [unit for unit in candidates if is_usual(table, Column(header, unit), role)]
        return Column(header, fitting[0] if len(fitting) == 1 else None, is_assumed=not is_known)

    columns = {name: tuple(settled(schema.field(name), one) for one in mapped) for name, mapped in columns.items()}
    for proportion in schema.proportions:
        columns = _told_by(proportion, table, columns)
    return columns


def _told_by(proportion: Proportion, table: RawTable, columns: Columns) -> Columns:
    """A volume in dm³ or a bark in mm shows in its proportion to the tree."""
    suspect, *others = proportion.roles
    if not proportion.other_unit or not all(role.name in columns for role in proportion.roles):
        return columns
    column = columns[suspect.name][0]
    rows = {role.column: in_inside_unit(table, columns[role.name][0], role) for role in others}
    others_are_known = all(columns[role.name][0].unit and rows[role.column].count() for role in others)
    if not (column.is_assumed and others_are_known):
        return columns

    def fits(unit: str | None) -> bool:
        values = in_inside_unit(table, Column(column.header, unit), suspect)
        return not proportion.is_broken_by(proportion.median(rows | {suspect.column: values}))

    fitting = list(filter(fits, [suspect.unit, proportion.other_unit]))
    if not fitting:
        return columns
    unit = fitting[0] if len(fitting) == 1 else None
    return columns | {suspect.name: tuple(replace(one, unit=unit) for one in columns[suspect.name])}


def in_inside_unit(table: RawTable, column: Column, role: Role) -> pd.Series:
    """While the unit is open, the values are those under the likeliest one."""
    unit = column.unit or likeliest_unit(table, column.header, role)
    return pd.Series(table.numbers(column.header).values * role.units.get(unit or "", 1))


def likeliest_unit(table: RawTable, header: str, role: Role, is_imperial: bool = False) -> str | None:
    units = sorted(role.units, key=lambda unit: is_imperial and unit not in IMPERIAL_UNITS)
    return next((unit for unit in units if is_usual(table, Column(header, unit), role)), role.unit)


def is_usual(table: RawTable, column: Column, role: Role) -> bool:
    values = table.numbers(column.header).values * role.units[str(column.unit)]
    sizes = values[values > 0]
    low, high = role.usual
    return not len(sizes) or bool(np.median(sizes) >= low and np.quantile(sizes, 0.9, method="lower") <= high)
