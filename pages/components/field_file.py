"""One file on its way in, be it the first or the second: its options, columns, answers and findings."""

from dataclasses import replace
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.files import FileKind, Seen
from forest_core.export.csv_files import csv_bytes
from forest_core.tables.answers import FileOptions
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import find_header
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column, Columns
from pages.components.mapping import mapping_form, show_columns
from pages.components.questions import TITLES, about_form, answer_widget
from pages.components.record import FileRecord
from pages.components.results import show_notes, show_table
from pages.components.state import fingerprint, remember
from pages.components.text import in_words, plain
from pages.components.upload import Upload

PREVIEW_ROWS = 100


@st.cache_resource(show_spinner=False)
def example_upload(slot: str, _kind: FileKind) -> Upload:
    """The example takes the same way in as a user's file."""
    return Upload.of("simulated example", csv_bytes(_kind.example()))


def checked_file(record: FileRecord, file: Upload, toolbar: Any) -> CheckedTable:
    """The forms are drawn even when the file is refused, because the remedy is often in them."""
    record.follow_name(file.name)
    with toolbar, st.popover("File options", icon=":material/tune:"):
        raw = _read(record, file)
    record.follow_headers(tuple(raw.headers))
    seen, key = _without_lost_columns(record.seen, raw), record.key(raw)
    columns: Columns = {}
    table = None
    try:
        columns = remember(f"{record.slot}.columns", key, lambda: record.columns(raw, seen))
        table = remember(f"{record.slot}.checked", key, lambda: record.check(raw, columns))
        return table
    finally:
        _show_forms(record, raw, columns, table)


def _read(record: FileRecord, file: Upload) -> RawTable:
    options = record.answers.file_options
    sheets: tuple[str, ...] = ()
    try:
        with st.spinner("Reading the file…"):
            key = fingerprint(file.digest, options)
            raw = remember(f"{record.slot}.raw", key, lambda: record.kind.read(file.content, options))
        sheets = raw.sheets
        return raw
    finally:
        if len(sheets) > 1 or options.sheet:
            answer_widget(record, "sheet", {sheet: sheet for sheet in sheets or [str(options.sheet)]})
        for name in FileOptions.model_fields:
            if name != "sheet":
                answer_widget(record, name)


def _without_lost_columns(seen: Seen, raw: RawTable) -> Seen:
    if unknown := [name for name in seen.columns if name not in ROLES]:
        raise InputError(f"The recipe names an unknown role, “{unknown[0]}”. Choose the run.json of an earlier run.")
    found = {
        name: texts
        for name, texts in seen.columns.items()
        if all(find_header(Column.parse(text, ROLES[name]).header, raw) for text in texts)
    }
    if lost := [text for name, texts in seen.columns.items() if name not in found for text in texts]:
        st.warning(plain(f"The recipe names columns that this file lacks: {', '.join(lost)}. Check the columns below."))
    return replace(seen, columns=found)


def _show_forms(record: FileRecord, raw: RawTable, columns: Columns, table: CheckedTable | None) -> None:
    used = {column.header for mapped in columns.values() for column in mapped}
    unused = table.unused if table else [header for header in raw.headers if header not in used]
    with st.expander("Columns and units", key=f"{record.slot}.columns_form"):
        mapping_form(record, columns)
        st.caption(f"The first rows of {len(raw.cells):,}, as they were read:")
        st.dataframe(raw.cells.head(PREVIEW_ROWS), height=180)
    with st.expander("About this file", key=f"{record.slot}.about_form"):
        codes = sorted(set(table.rows["status"].unique()) - {""}) if table and table.has("status") else []
        about_form(record, unused, codes)
    show_columns(columns, unused)


def show_findings(table: CheckedTable, titles: dict[str, str], stem: str = "excluded_rows") -> None:
    titles = TITLES | titles
    show_notes([finding.text for finding in table.findings if finding.level == "note"], titles)
    if serious := [finding for finding in table.findings if finding.level != "note"]:
        st.warning("\n".join(f"- {in_words(finding.text, titles)}" for finding in serious))
    if len(excluded := table.excluded_rows):
        with st.expander(f"Rows left out, whole or in part: {excluded['row'].nunique():,}"):
            show_table(excluded, stem, columns=["row", "reason"])
