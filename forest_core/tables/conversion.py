"""Converts a raw table's mapped columns and checks every cell."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable, Finding
from forest_core.tables.dates import parse_dates
from forest_core.tables.guessing import in_inside_unit, stated_unit
from forest_core.tables.numbers import is_missing
from forest_core.tables.raw import RawTable, name_rows
from forest_core.tables.roles import INPUT, SPECIES, STRATUM, TRAIT, TREE
from forest_core.tables.schema import Column, Columns, Field, Schema

LABEL_JOINER = " / "
ROLES_WHERE_NA_IS_A_NAME = (SPECIES, STRATUM)
ROLES_WITH_PARTS = (STRATUM, TRAIT, INPUT)


@dataclass(frozen=True)
class _Fault:
    field: Field
    rows: pd.Index
    reason: str
    remedy: str


def check_table(schema: Schema, table: RawTable, columns: Columns, sort: bool = True) -> CheckedTable:
    """Rows come sorted by their content, in the schema's order, so that the file's order changes no result."""
    _refuse_incomplete_mapping(schema, table, columns)
    values: dict[str, pd.Series] = {}
    faults: list[_Fault] = []
    notes = list(table.notes)
    for name, mapped in columns.items():
        field = schema.field(name)
        parts = {column.header: _read_column(field, column, table, faults, notes) for column in mapped}
        if field.role not in (TRAIT, INPUT):
            values[field.role.column] = join_labels(parts.values())
        if field.role in ROLES_WITH_PARTS:
            values |= {f"{name}:{header}": part for header, part in parts.items()}

    rows = pd.DataFrame(values).assign(row=table.cells.index)
    set_aside = pd.DataFrame({"row": pd.Series(list(table.not_data), dtype=int), "reason": table.not_data.values()})
    if table.not_data:
        notes.append(f"Totals or repeated headers were set aside: {name_rows(set_aside['row'])}.")
    findings = tuple(Finding(note) for note in notes)
    checked = CheckedTable(rows, set_aside.astype({"reason": str}), findings, columns, table.digest, table.options)
    _refuse_broken_proportions(schema, checked)
    checked = _act_on_faults(schema, checked, faults)
    return checked.with_rows(checked.rows.sort_values([*values, "row"]) if sort else checked.rows)


def join_labels(parts: Iterable[pd.Series]) -> pd.Series:
    return reduce(lambda joined, part: joined + LABEL_JOINER + part, parts)


def _refuse_incomplete_mapping(schema: Schema, table: RawTable, columns: Columns) -> None:
    if wanted := schema.lacking(columns):
        raise InputError(
            f"No column was found for {wanted}. Check that this is the right file, then choose the column among: "
            f"{', '.join(table.headers[:40])}."
        )
    questions = [
        _unit_question(schema.field(name), column, table)
        for name, (column, *_) in columns.items()
        if schema.field(name).role.units and not column.unit
    ]
    if questions:
        raise InputError(" ".join(questions))
    measures = [column.header for name, mapped in columns.items() if _is_measured(schema, name) for column in mapped]
    for header in measures:
        if measures.count(header) > 1:
            raise InputError(f"Column “{header}” is chosen for two roles. Choose another column for one of them.")


def _is_measured(schema: Schema, role_name: str) -> bool:
    return schema.field(role_name).role.kind != "label"


def _unit_question(field: Field, column: Column, table: RawTable) -> str:
    role, values = field.role, table.numbers(column.header).values
    if stated := stated_unit(field, column.header, table):
        doubt = f"is marked as {stated}, which is not a unit of this role"
    else:
        doubt = f"has a typical value of {np.nanmedian(values):.4g}, which may not be in {role.unit}"
    return f"{role.label} (“{column.header}”) {doubt}. Choose the unit of `{role.name}`: {', '.join(role.units)}."


def _read_column(field: Field, column: Column, table: RawTable, faults: list[_Fault], notes: list[str]) -> pd.Series:
    role, cells = field.role, table.cells[column.header]
    name = f"“{column.header}”" if role in (TRAIT, INPUT) else f"{role.label} (“{column.header}”)"

    def fault(mask: "pd.Series | np.ndarray", problem: str, remedy: str) -> None:
        if mask.any():
            faults.append(_Fault(field, cells.index[mask], f"{name} {problem}", remedy))

    if role.kind == "label" or (role.kind == "any" and _holds_categories(table, column.header)):
        values = _labels(field, cells, notes)
        blank = values == ""
    else:
        parsed = parse_dates(cells, table.options.date_order) if role.kind == "date" else table.numbers(column.header)
        values = (
            pd.Series(parsed.values, cells.index) if role.kind == "date" else in_inside_unit(table, column, role.units)
        )
        values = values.mask(values == 0) if field.zero_is_blank else values
        blank = values.isna() & ~parsed.unreadable
        expected = "a date" if role.kind == "date" else "a number"
        if parsed.unreadable.any():
            example = f"such as “{cells[parsed.unreadable].iloc[0][:40]}”"
            if parsed.unreadable.sum() > values.count():
                raise InputError(
                    f"{name} holds text {example} where {expected} is expected "
                    f"({name_rows(cells.index[parsed.unreadable])}). Choose another column, or correct the cells."
                )
            fault(parsed.unreadable, f"is not {expected}", f"Correct cells {example}, or leave them blank.")
        low, high = role.plausible
        implausible = (values < low) | (values > high)
        unit = role.unit.replace("_", " ") if role.unit else ""
        if implausible.any():
            remedy = f"Look for a slip in cells such as “{cells[implausible].iloc[0]}”, and check the unit."
            fault(implausible, f"is outside {low:g} to {high:,.0f} {unit}".strip(), remedy)
        values = values.mask(implausible)
    if not field.blank_allowed:
        fault(blank, "is missing", "Fill it in" + ("." if field.required else ", or do not use this column."))
    return values


def _holds_categories(table: RawTable, header: str) -> bool:
    parsed = table.numbers(header)
    return bool(parsed.unreadable.sum() > 0.2 * np.isfinite(parsed.values).sum())


def _labels(field: Field, cells: pd.Series, notes: list[str]) -> pd.Series:
    """As typed, except that spellings which differ only in case or spacing become the commonest one."""
    position, distinct = pd.factorize(cells)
    typed = labels = pd.Series(distinct, dtype=str)
    if field.role not in ROLES_WHERE_NA_IS_A_NAME:
        is_code = labels.isin(["-", "?"]) & field.role.name.startswith("status")
        labels = labels.mask(is_missing(labels) & ~is_code, "")
    if labels.str.fullmatch("([0-9]+[.,]0)?").all():
        labels = labels.str[:-2]  # whole numbers that some program wrote as fractions
    if field.role is not TREE:
        by_use = labels.iloc[np.lexsort([labels.rank(), -np.bincount(position)])]
        commonest = by_use.groupby(by_use.str.lower().str.replace(r"\s+", " ", regex=True)).transform("first")
        if variants := sorted({(one, usual) for one, usual in zip(by_use, commonest, strict=True) if one != usual}):
            merged = "; ".join(f"“{variant}” as “{usual}”" for variant, usual in variants[:5])
            notes.append(f"Labels in “{cells.name}” that differ only in case or spacing were read as one: {merged}.")
        labels = commonest.sort_index()
        numbers = labels[labels.str.isdigit()].drop_duplicates().sort_values()
        if len(alike := numbers[numbers.str.lstrip("0").duplicated(keep=False)]):
            notes.append(
                f"“{cells.name}” has “{alike.iloc[0]}” with and without zeros in front: these are different labels."
            )
    return cells if labels.equals(typed) else labels.take(position).set_axis(cells.index)


def _refuse_broken_proportions(schema: Schema, table: CheckedTable) -> None:
    for proportion in schema.proportions:
        names = [role.name for role in proportion.roles]
        if table.has(*names) and proportion.is_broken_by(median := proportion.median(table.rows)):
            read_as = ", ".join(f"{table.describe(name)} in {table.columns[name][0].unit}" for name in names)
            low, high = proportion.expected
            raise InputError(
                f"The typical {proportion.name} is {median:.3g}, where real trees have {low:g} to {high:g}. "
                f"The file was read with {read_as}. Check the columns and units for {proportion.causes}."
            )


def _act_on_faults(schema: Schema, table: CheckedTable, faults: list[_Fault]) -> CheckedTable:
    if any(field.forgiving for field in schema.fields):
        table = table.with_rows(table.rows.assign(faulty=False))
    for fault in sorted(faults, key=lambda fault: fault.field.forgiving):
        hit = table.rows["row"].isin(fault.rows)
        if not fault.field.forgiving:
            table = table.exclude(hit, fault.reason, fault.remedy)
        elif hit.any():
            table = table.with_rows(table.rows.assign(faulty=table.rows["faulty"] | hit))
            table = table.warn(
                f"{fault.reason} in {name_rows(table.rows['row'][hit])}, and counts as not measured. {fault.remedy}"
            )
    return table
