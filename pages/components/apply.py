"""The step that puts a result to work on a second file."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.tables.options import FileOptions
from pages.components.data import TITLES, example_upload, mapped_file, show_findings
from pages.components.results import csv_button, show_answer
from pages.components.settings import choice_widgets, titles_of
from pages.components.state import Visit, fingerprint, remember, table_fingerprint
from pages.components.text import show_problem, show_step
from pages.components.upload import TABLE_TYPES, uploader

OwnResult = TypeVar("OwnResult", bound=Result)


def apply_step(
    visit: Visit,
    result: OwnResult,
    title: str,
    needs: str,
    settings: Sequence[str] = (),
    edit: Callable[[OwnResult], OwnResult] | None = None,
) -> OwnResult:
    """The result, with `applied` filled in once there is a usable file.

    `settings` are drawn once it is read. So is `edit`, for a setting that needs a form of its own.
    """
    application, slot = visit.analysis.application, f"{visit.analysis.key}.apply"
    assert application
    intake = application.intake(result)
    show_step(title)
    file = uploader(slot, title, TABLE_TYPES)
    st.caption(f"{needs} Up to {intake.max_rows:,} rows.")
    with (toolbar := st.container(horizontal=True, vertical_alignment="center")):
        if visit.is_example and not file and st.toggle("Try a simulated file", key=slot, persist_state="session"):
            file = example_upload(slot, intake)
        csv_button(intake.example, f"simulated_{visit.analysis.key}_second_file", "Example file")
    if not file:
        return result
    options = {name: visit.recipe.settings.get(f"apply_{name}") for name in FileOptions.model_fields}
    titles = TITLES | titles_of(visit.analysis.settings)
    try:
        table, columns, _ = mapped_file(slot, intake, file, visit.recipe.apply_columns, options, toolbar)
        key = fingerprint(table.digest, table.options, columns)
        checked = remember(f"{slot}.checked", key, lambda: intake.check(table, columns))
        needless = (
            ["plot_area_m2"] if "plot_area_m2" in checked.rows and checked.rows["plot_area_m2"].notna().all() else []
        )
        choice_widgets(visit, [name for name in settings if name not in needless], table=checked)
        result = edit(result) if edit else result
        key = fingerprint(key, table_fingerprint(result.data), result.settings)
        with st.spinner("Working…"):
            result = remember(f"{slot}.result", key, lambda: application.apply(result, checked))
    except InputError as error:
        show_problem(error, titles)
        return result
    if result.applied:
        show_findings(result.applied.data, titles, "applied_excluded_rows")
        show_answer(result.applied)
    return result
