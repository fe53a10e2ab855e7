"""Sorts a sheet's columns into sets, each of which is one measurement: DAP2 goes with Ano2 and Status2."""

from collections.abc import Sequence

from forest_core.field.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.headers import numbered
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column, Columns

OF_THE_FIRST_DATE = {"date": "date", "age": "age", "status_start": "status"}
OF_THE_LAST_DATE = {"date_end": "date"}
OF_EVERY_DATE = ("stem", "measuring_height")


def leading_columns(table: CheckedTable) -> tuple[str, tuple[Column, ...]]:
    """The role whose columns tell how many sets there are, and those columns."""
    diameters = (*table.columns.get("dbh", ()), *table.columns.get("dbh_end", ()))
    if len(diameters) > 1:
        return "dbh", diameters
    for name in ("dominant_height", "height", "volume"):
        if len(table.columns.get(name, ())) > 1:
            return name, table.columns[name]
    return "dbh", diameters


def header_numbers(columns: Sequence[Column], role_name: str) -> list[float]:
    """The number in each header; or 1, 2, 3, … unless each has one of its own."""
    parts = [numbered(column.header, ROLES[role_name].units) for column in columns]
    numbers = [one.number for one in parts if one]
    return numbers if len(set(numbers)) == len(columns) else list(range(1, len(columns) + 1))


def column_sets(table: CheckedTable, by_height: bool, by_date: bool) -> list[Columns]:
    """For each measurement in a row, the columns of every role. Labels and the like stand in every set."""
    if by_height:
        others = {name: mapped for name, mapped in table.columns.items() if name != "section_diameter"}
        for name in others:
            _refuse_several(table, name)
        return [others | {"section_diameter": (column,)} for column in table.columns["section_diameter"]]

    leader, leading = leading_columns(table)
    numbers = header_numbers(leading, leader) if len(leading) > 1 else [1.0]
    sets: list[Columns] = [{} for _ in numbers]
    for name, mapped in table.columns.items():
        role_name = OF_THE_FIRST_DATE.get(name) or OF_THE_LAST_DATE.get(name) or name
        if name == "dbh_end" or (name != role_name and not by_date):
            continue
        if name == leader:
            mapped = leading
        for position, columns in _placed(table, name, mapped, numbers, by_date).items():
            sets[position][role_name] = columns
    return sets


def _placed(
    table: CheckedTable, name: str, mapped: tuple[Column, ...], numbers: list[float], by_date: bool
) -> dict[int, tuple[Column, ...]]:
    """The position of each set that this role has columns in, and those columns."""
    everywhere = dict.fromkeys(range(len(numbers)), mapped)
    if name in (*OF_THE_LAST_DATE, "status_start"):
        return {0 if name == "status_start" else len(numbers) - 1: mapped}
    if name == "trait" and by_date:
        return {len(numbers) - 1: mapped}
    if not table.schema.field(name).in_sets:
        return everywhere
    own = [parts.number if (parts := numbered(column.header, ROLES[name].units)) else None for column in mapped]
    is_one_label = ROLES[name].repeatable and not by_date and not any(own)
    if len(mapped) == len(numbers) and not is_one_label:
        return {position: (column,) for position, column in enumerate(mapped)}
    if len(numbers) > 1 and all(number in numbers for number in own):
        return {numbers.index(number or 0): (column,) for number, column in zip(own, mapped, strict=True)}
    _refuse_several(table, name)
    if not by_date or name in OF_EVERY_DATE:
        return everywhere
    return {0 if name in OF_THE_FIRST_DATE else len(numbers) - 1: mapped}


def _refuse_several(table: CheckedTable, name: str) -> None:
    if len(table.columns[name]) > 1 and not ROLES[name].repeatable:
        raise table.refusal(Text.uneven_sets, column=table.describe(name), leader=table.describe(table.schema.leader))
