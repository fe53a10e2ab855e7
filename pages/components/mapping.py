"""The columns at a glance, and the form in which they and their units are corrected."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from forest_core.tables.guessing import given_texts
from forest_core.tables.names import unit_label
from forest_core.tables.roles import CARRY, FOLD, INPUT, ROLES
from forest_core.tables.schema import Column, Columns, Field
from pages.components.file_record import FileRecord
from pages.components.widgets import in_rows, select, select_several

NOT_USED = "Not used"


def mapping_form(record: FileRecord, columns: Columns) -> None:
    fields = sorted(
        record.kind.schema.fields,
        key=lambda field: (field.role in (INPUT, FOLD, CARRY), not field.required, field.role.kind == "label"),
    )
    for field in in_rows(fields):
        mapped = columns.get(field.name, ())
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
            _header_widget(record, field, mapped)
            if mapped and field.role.units:
                _unit_widget(record, field, mapped)


def _header_widget(record: FileRecord, field: Field, mapped: Sequence[Column]) -> None:
    with_units = {column.header: str(column) for column in mapped}

    def keep(headers: str | list[str]) -> None:
        record.given_columns[field.name] = [with_units.get(header, header) for header in given_texts(headers)]

    label = f"{field.role.label} \\*" if field.required else field.role.label
    slot, options = f"{record.slot}.column.{field.name}", {header: header for header in record.headers}
    if field.takes_several:
        select_several(slot, label, options, list(with_units), keep, placeholder=NOT_USED)
    else:
        select(slot, label, {"": NOT_USED, **options}, next(iter(with_units), ""), keep)


def _unit_widget(record: FileRecord, field: Field, mapped: Sequence[Column]) -> None:
    def keep(unit: str) -> None:
        record.given_columns[field.name] = [str(Column(column.header, unit)) for column in mapped]

    unit, *others = {column.unit for column in mapped}
    select(
        f"{record.slot}.unit.{field.name}",
        f"Unit of {field.role.label}",
        {unit: unit_label(unit) for unit in field.role.units},
        None if others else unit or None,
        keep,
        placeholder="Several" if others else "Unit?",
        label_visibility="collapsed",
        width=112,
    )


def describe_role(role_name: str, mapped: Sequence[Column]) -> str:
    def unit(column: Column) -> str:
        if not column.unit or column.header.endswith(f"({unit_label(column.unit)})"):
            return ""
        return f" ({unit_label(column.unit)}, assumed)" if column.is_assumed else f" ({unit_label(column.unit)})"

    if len(set(map(unit, mapped))) == 1:
        return f"{ROLES[role_name].label}: {' + '.join(column.header for column in mapped)}{unit(mapped[0])}"
    return f"{ROLES[role_name].label}: {' + '.join(column.header + unit(column) for column in mapped)}"


def show_at_a_glance(columns: Columns, unused: Sequence[str], answers: Sequence[str]) -> None:
    used = [describe_role(name, mapped) for name, mapped in columns.items()]
    lines = [("Used", "used", used), (NOT_USED, "unused", unused), ("Your answers", "answer", answers)]
    if shown := [_chips(*line) for line in lines if line[2]]:
        st.html(f'<dl class="glance">{"".join(shown)}</dl>')


def _chips(title: str, kind: str, texts: Iterable[str]) -> str:
    chips = " ".join(f'<span class="{kind}">{escape(text)}</span>' for text in texts)
    return f"<dt>{title}</dt><dd>{chips}</dd>"
