"""The step that puts a result to work on a second file."""

from functools import partial
from typing import TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.tables.checked import CheckedTable
from forest_core.views import tabs_of
from pages.components.attachments import may_be_mixed
from pages.components.field_file import show_findings, show_reading
from pages.components.file_record import FileRecord
from pages.components.questions import show_trouble
from pages.components.record import PageRecord
from pages.components.results import csv_button, show_answer, show_result_notes
from pages.components.run import queued
from pages.components.settings import are_choices_usable
from pages.components.state import fingerprint, remember, table_fingerprint
from pages.components.tabs import Canvas, show_tabs
from pages.components.text import show_step
from pages.components.upload import TABLE_TYPES, example_upload, show_file_name, uploader

OwnResult = TypeVar("OwnResult", bound=Result)


def second_file_step(record: PageRecord, result: OwnResult, title: str, needs: str) -> OwnResult:
    """The result, with `applied` filled in once there is a usable file."""
    file, application = record.second, record.analysis.application
    assert file and application
    show_step(title)
    _file_bar(record, file, title, needs)
    if not file.upload:
        return result
    prompts, file.first = st.container(), result.data
    with prompts, st.spinner("Reading the file…"):
        reading = file.read()
    show_reading(file, reading)
    try:
        if not (table := reading.table):
            raise reading.trouble or InputError()
        with prompts:
            if not _may_be_joined(record, result.data, table):
                return result
        key = fingerprint(record.jobs["fit"].key, table_fingerprint(table))
        prepare = partial(application.prepare, table, result.settings, result.data)
        prepared = remember(f"{file.slot}.prepared", key, lambda: prepare().settled())
        findings = st.container()
        if not are_choices_usable(record, result):
            return result
        work = partial(application.apply, result, prepared)
        outcome = queued(record, "apply", fingerprint(key, result.settings), work)
    except InputError as error:
        with prompts:
            show_trouble(record, file, error)
        return result
    if not outcome:
        return result
    with findings:
        show_findings(record, outcome.applied.data, "applied_excluded_rows")
    show_answer(outcome.applied)
    show_result_notes(outcome.applied)
    show_tabs(Canvas(record, outcome.applied, "applied"), tabs_of(record.key, outcome.applied))
    return outcome


def _file_bar(record: PageRecord, file: FileRecord, title: str, needs: str) -> None:
    st.caption(f"{needs} Up to {file.kind.max_rows:,} rows.")
    with st.container(horizontal=True, vertical_alignment="center", key="second_file_bar"):
        uploader(file.slot, title, TABLE_TYPES, record.take_second_file)
        if file.upload:
            show_file_name(file.slot, file.upload, partial(record.take_second_file, None))
        elif record.is_example:
            st.button("Try a simulated file", on_click=lambda: record.take_second_file(example_upload(file.kind)))
        csv_button(file.kind.example, f"simulated_{record.key}_second_file", "Example file")


def _may_be_joined(record: PageRecord, first: CheckedTable, second: CheckedTable) -> bool:
    if first.is_simulated:
        question = (
            "The model above was fitted to **simulated** data, so it says nothing about your forest. Upload your own "
            "field file at the top of the page; this second file is kept meanwhile."
        )
    else:
        question = "This second file is **simulated**, and the model above was fitted to your own data."
    return first.is_simulated == second.is_simulated or may_be_mixed(record, question, first.digest, second.digest)
