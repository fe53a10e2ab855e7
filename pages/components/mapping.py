"""The form in which guessed columns and units are corrected."""

from collections.abc import Sequence

import streamlit as st

from forest_core.tables.guessing import given_texts
from forest_core.tables.names import unit_label
from forest_core.tables.roles import CARRY, FOLD, INPUT, ROLES
from forest_core.tables.schema import Column, Columns, Field
from pages.components.record import FileRecord
from pages.components.state import fingerprint
from pages.components.text import plain
from pages.components.widgets import in_rows


def mapping_form(record: FileRecord, columns: Columns) -> None:
    fields = sorted(
        record.kind.schema.fields,
        key=lambda field: (field.role in (INPUT, FOLD, CARRY), not field.required, field.role.kind == "label"),
    )
    for field in in_rows(fields):
        mapped = columns.get(field.name, ())
        key = f"{record.slot}.{field.name}.{fingerprint(record.headers, mapped)}"
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            _header_widget(record, field, mapped, f"{key}.headers")
            if mapped and field.role.units:
                _unit_widget(record, field, mapped, f"{key}.unit")


def _header_widget(record: FileRecord, field: Field, mapped: Sequence[Column], key: str) -> None:
    with_units = {column.header: str(column) for column in mapped}

    def keep() -> None:
        headers = given_texts(st.session_state[key])
        record.given_columns[field.name] = [with_units.get(header, header) for header in headers]

    label, chosen = field.role.label + " \\*" * field.required, list(with_units)
    if field.takes_several:
        st.multiselect(label, record.headers, chosen, key=key, on_change=keep, placeholder="Not used", select_all=False)
    else:
        options = ["", *record.headers]
        index = options.index(chosen[0]) if chosen else 0
        st.selectbox(label, options, index, lambda header: header or "Not used", key, on_change=keep)


def _unit_widget(record: FileRecord, field: Field, mapped: Sequence[Column], key: str) -> None:
    def keep() -> None:
        record.given_columns[field.name] = [str(Column(column.header, st.session_state[key])) for column in mapped]

    units, (unit, *others) = list(field.role.units), {column.unit for column in mapped}
    st.selectbox(
        f"Unit of {field.role.label}",
        units,
        units.index(unit) if unit and not others else None,
        unit_label,
        key,
        on_change=keep,
        placeholder="Several" if others else "Unit?",
        label_visibility="collapsed",
        width=118,
    )


def describe_role(role_name: str, mapped: Sequence[Column]) -> str:
    def unit(column: Column) -> str:
        return f" ({unit_label(column.unit)}{', assumed' * column.is_assumed})" if column.unit else ""

    if len(set(map(unit, mapped))) == 1:
        return f"{ROLES[role_name].label}: {' + '.join(column.header for column in mapped)}{unit(mapped[0])}"
    return f"{ROLES[role_name].label}: {' + '.join(column.header + unit(column) for column in mapped)}"


def show_columns(columns: Columns, unused: Sequence[str]) -> None:
    used = "  ·  ".join(describe_role(name, mapped) for name, mapped in columns.items())
    lines = [f"**{title}** {plain(text)}" for title, text in (("Used", used), ("Not used", ", ".join(unused))) if text]
    st.caption("  \n".join(lines))
