"""The form in which guessed columns and units are corrected."""

from dataclasses import replace

import streamlit as st

from forest_core.analysis.definition import Intake
from forest_core.tables.names import unit_label
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import FOLD, INPUT, ROLES
from forest_core.tables.schema import Columns, Field
from pages.components.state import fingerprint, remember

FIELDS_PER_ROW = 3


def mapping_form(slot: str, scope: str, intake: Intake, table: RawTable, guessed: Columns) -> Columns:
    fields = sorted(
        intake.schema.fields,
        key=lambda field: (field.role in (INPUT, FOLD), not field.required, field.role.kind == "label"),
    )
    cells = [cell for _ in range(0, len(fields), FIELDS_PER_ROW) for cell in st.columns(FIELDS_PER_ROW, gap="medium")]
    places, given = {}, {}
    for field, cell in zip(fields, cells, strict=False):
        name = field.role.name
        with (place := cell.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")):
            first_guess = {column.header: str(column) for column in guessed.get(name, ())}
            headers = _choose_headers(scope, field, table.headers, list(first_guess))
        places[name], given[name] = place, [first_guess.get(header, header) for header in headers]

    key = fingerprint(table.digest, table.options, given)
    columns = dict(remember(f"{slot}.columns", key, lambda: intake.columns(table, given)))
    for name, (column, *_) in list(columns.items()):
        if units := list(ROLES[name].units):
            unit = places[name].selectbox(
                f"Unit of {ROLES[name].label}",
                units,
                units.index(column.unit) if column.unit else None,
                unit_label,
                key=f"{scope}.unit.{name}.{column}",
                placeholder="Unit?",
                label_visibility="collapsed",
                width=118,
                persist_state="session",
            )
            columns[name] = (replace(column, unit=unit),)
    return columns


def _choose_headers(scope: str, field: Field, headers: list[str], guessed: list[str]) -> list[str]:
    label, key = field.role.label + " \\*" * field.required, f"{scope}.column.{field.role.name}"
    if field.role.repeatable:
        return st.multiselect(
            label, headers, guessed, key=key, placeholder="Not used", select_all=False, persist_state="session"
        )
    options = ["", *headers]
    index = options.index(guessed[0]) if guessed else 0
    header = st.selectbox(label, options, index, lambda header: header or "Not used", key, persist_state="session")
    return [header] if header else []


def describe_columns(columns: Columns) -> str:
    return "  ·  ".join(
        f"{ROLES[name].label}: {' + '.join(column.header for column in mapped)}"
        + (f" ({unit_label(mapped[0].unit)})" if mapped[0].unit else "")
        for name, mapped in columns.items()
    )
