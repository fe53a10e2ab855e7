"""From a raw table and its columns to checked rows, with a question for each thing that the sheet leaves open."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.sheets.labels import with_labels_filled_down
from forest_core.field.sheets.layouts import to_long_form
from forest_core.field.sheets.standards import as_documented
from forest_core.field.sheets.unused import ask_about_unused_columns
from forest_core.findings import Choice, refusal
from forest_core.tables.answers import Answers
from forest_core.tables.checked import SIMULATED, CheckedTable
from forest_core.tables.guessing import has_a_form, standard_of
from forest_core.tables.headers import IMPERIAL_UNITS
from forest_core.tables.matching import find_header, rank
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import ROLES, Role
from forest_core.tables.schema import Column, Columns, Schema
from forest_core.tables.units import likeliest_unit, written_unit
from forest_core.tables.wording import Text

PLACE_IN_FILE = ["row", "line", "set"]


def read_sheet(
    schema: Schema,
    raw: RawTable,
    columns: Columns,
    answers: Answers,
    unmapped_roles: Collection[str] = (),
    is_confirmed: bool = False,
) -> CheckedTable:
    """Rows come sorted by their content, in the schema's order, so that the file's order changes no result.

    No unused column is asked about if it looks like one of the `unmapped_roles`, or the file `is_confirmed` already.
    """
    table = _before_its_rows(schema, raw, columns, answers)
    standard = standard_of(schema, raw)
    table = _ask_for_units(table, raw)
    _require_columns(table, raw)
    if not standard:
        table = ask_about_unused_columns(table, raw, unmapped_roles, is_confirmed)
    table, raw = with_labels_filled_down(table, raw)
    table = to_long_form(table, raw)
    if standard:
        table = as_documented(table, raw, standard)
    _refuse_broken_proportions(table)
    content = [name for name in table.rows if name not in PLACE_IN_FILE and not name.startswith("carry:")]
    return table.with_rows(table.rows.sort_values([*content, "line"]))


def _before_its_rows(schema: Schema, raw: RawTable, columns: Columns, answers: Answers) -> CheckedTable:
    set_aside = [
        (row, finding.code, finding.sentences)
        for finding in raw.findings
        if finding.level == "excluded"
        for row in finding.rows
    ]
    excluded = pd.DataFrame(set_aside, columns=["row", "code", "reason"]).astype(
        {"row": int, "code": str, "reason": str}
    )
    rows = pd.DataFrame({"row": raw.cells.index})
    table = CheckedTable(schema, raw.digest, tuple(raw.headers), columns, answers, rows, excluded, raw.findings)
    if (mark := find_header(SIMULATED, raw)) and (raw.cells[mark].str.lower() == "yes").any():
        return replace(table, is_simulated=True, also_read=(mark,))
    return table


def _require_columns(table: CheckedTable, raw: RawTable) -> None:
    schema = table.schema
    measured = [header for name in table.columns if ROLES[name].kind != "label" for header in table.headers_of(name)]
    for header in measured:
        if measured.count(header) > 1:
            raise table.refusal(Text.one_column_two_roles, header=header)
    for field in schema.fields:
        headers = table.headers_of(field.name)
        is_needed = field.required or not field.blank_allowed
        if headers and is_needed and all(map(raw.is_empty, headers)):
            raise table.refusal(Text.empty_column, header=headers[0], role=field.role.label)

    lacking = dict.fromkeys(schema.lacking(table.columns), "")
    if not has_a_form(schema, table.columns):
        forms = [[role for role in form if role.name not in table.columns] for form in schema.one_of]
        nearest, *others = sorted(forms, key=len)
        alternatives = ", or ".join(" and ".join(f"{role.label} (`{role.name}`)" for role in form) for form in others)
        lacking |= dict.fromkeys(nearest, alternatives)
    for role, alternatives in lacking.items():
        table = _ask_for_column(table, raw, role, alternatives)
    if lacking:
        table.settled()


def _ask_for_column(table: CheckedTable, raw: RawTable, role: Role, alternatives: str) -> CheckedTable:
    field = table.schema.field(role.name)
    for header in table.unused:
        if raw.is_empty(header) and rank(field, header, raw.headers):
            raise refusal(Text.empty_column, header=header, role=role.label)
    choices = Choice.each(role.name, [header for header in table.unused if not raw.is_empty(header)])
    wording = Text.which_form if alternatives else Text.which_column
    return table.ask(wording, role.name, choices, role=role.label, role_name=role.name, others=alternatives)


def _ask_for_units(table: CheckedTable, raw: RawTable) -> CheckedTable:
    for name, mapped in table.columns.items():
        role = ROLES[name]
        open_columns = [column for column in mapped if role.units and not column.unit]
        if not open_columns:
            continue
        header = open_columns[0].header
        values = raw.numbers(header).values
        written = written_unit(table.schema.field(name), header, raw)
        choices = unit_choices(name, mapped, open_columns)
        is_imperial = any(one.unit in IMPERIAL_UNITS for columns in table.columns.values() for one in columns)
        table = table.ask(
            Text.foreign_unit if written else Text.which_unit,
            name,
            choices.values(),
            suggested=choices[str(likeliest_unit(raw, header, role, is_imperial))],
            column=table.describe(name),
            unit=written,
            typical=pd.Series(values[np.isfinite(values) & (values > 0)]).median(),
        )
    return table


def unit_choices(role_name: str, mapped: Collection[Column], doubted: Collection[Column]) -> dict[str, Choice]:
    """For each unit of the role, its columns with the doubted ones in that unit."""
    return {
        unit: Choice(role_name, tuple(str(Column(one.header, unit) if one in doubted else one) for one in mapped))
        for unit in ROLES[role_name].units
    }


def _refuse_broken_proportions(table: CheckedTable) -> None:
    for proportion in table.schema.proportions:
        if not all(role.name in table.columns and role.column in table.rows for role in proportion.roles):
            continue
        median = proportion.median(table.rows)
        if proportion.is_broken_by(median):
            names = [role.name for role in proportion.roles]
            read_as = ", ".join(f"{table.describe(name)} in {table.columns[name][0].unit}" for name in names)
            low, high = proportion.expected
            raise table.refusal(proportion.wording, median=median, low=low, high=high, read_as=read_as)
