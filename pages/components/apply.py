"""The step that puts a result to work on a second file."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from pages.components.field_file import checked_file, example_upload, show_findings
from pages.components.questions import show_trouble
from pages.components.record import FileRecord
from pages.components.results import csv_button, show_answer
from pages.components.settings import choice_widgets
from pages.components.state import fingerprint, remember, table_fingerprint
from pages.components.text import show_step
from pages.components.upload import TABLE_TYPES, uploader
from pages.components.widgets import titles_of
from pages.components.work import Work

OwnResult = TypeVar("OwnResult", bound=Result)


def apply_step(
    work: Work,
    result: OwnResult,
    title: str,
    needs: str,
    settings: Sequence[str] = (),
    edit: Callable[[OwnResult], OwnResult] | None = None,
) -> OwnResult:
    """The result, with `applied` filled in once there is a usable file.

    `settings` are drawn once it is read. So is `edit`, for a setting that needs a form of its own.
    """
    application, slot = work.analysis.application, f"{work.analysis.key}.apply"
    assert application
    kind = application.file
    show_step(title)
    file = uploader(slot, title, TABLE_TYPES)
    st.caption(f"{needs} Up to {kind.max_rows:,} rows.")
    with (toolbar := st.container(horizontal=True, vertical_alignment="center")):
        if work.is_example and not file and st.toggle("Try a simulated file", key=slot, persist_state="session"):
            file = example_upload(slot, kind)
        csv_button(kind.example, f"simulated_{work.analysis.key}_second_file", "Example file")
    if not file:
        return result
    record = FileRecord.of(slot, kind, work.recipe.second, work.second_answers)
    record.first, titles = result.data, titles_of(work.analysis.settings)
    try:
        checked = checked_file(record, file, toolbar)
        key = fingerprint(table_fingerprint(checked), table_fingerprint(result.data))
        choice_widgets(work, settings)
        result = edit(result) if edit else result
        with st.spinner("Working…"):
            result = remember(
                f"{slot}.result",
                fingerprint(key, result.settings),
                lambda: application.apply(result, application.prepare(checked, result.data, result.settings)),
            )
    except InputError as error:
        show_trouble(error, record, titles)
        return result
    if result.applied:
        show_findings(result.applied.data, titles, "applied_excluded_rows")
        show_answer(result.applied)
    return result
