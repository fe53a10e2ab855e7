"""Everything at once, and the one table to hand on."""

from typing import cast

import streamlit as st

from forest_core.analysis.model_file import MODEL_FILE, model_bytes
from forest_core.analysis.result import Result
from forest_core.analysis.saved import SavedModel
from forest_core.export.bundle import zip_bytes
from forest_core.export.recipe import recipe_bytes
from forest_core.export.report import report_html
from forest_core.export.workbook import workbook_bytes
from forest_core.tables.names import readable
from pages.components.navigation import wants_semicolons
from pages.components.record import PageRecord
from pages.components.results import csv_button, download_button
from pages.components.settings import are_choices_usable
from pages.components.text import plain, show_step

HAND_ON = {
    "classes": "The class of each unit",
    "applied_classes": "The new classes",
    "stands": "Each stand",
    "own_projection_by_plot": "Each plot grown",
    "projection_by_plot": "Each plot grown",
    "selected_trees": "Trees to keep",
}


def download_step(record: PageRecord, result: Result) -> None:
    show_step("Take it away")
    if _must_wait(record, result):
        return
    key, semicolons, main = record.key, wants_semicolons(), result.main_table
    stem = f"simulated_{key}" if result.simulation_warning else key
    has_a_model = result.ANALYSIS_KEY and record.analysis.model_kind
    names = [file.upload.name for file in (record.first, record.second) if file and file.upload]
    with st.container(horizontal=True, key="downloads"):
        label = f"{HAND_ON.get(main, readable(main))}: the table to hand on"
        csv_button(lambda: result.tables[main], main, label, type="primary", key="download.main")
        download_button("Report", lambda: report_html(key, result, semicolons, names), f"{stem}_report.html")
        download_button("Workbook", lambda: workbook_bytes(result.tables, semicolons), f"{stem}_tables.xlsx")
        download_button("ZIP of all tables", lambda: zip_bytes(key, result, semicolons), f"{stem}.zip")
        if has_a_model:
            download_button("Model", lambda: model_bytes(key, cast(SavedModel, result.saved_model)), MODEL_FILE)
        download_button("Recipe", lambda: recipe_bytes(key, result), "run.json")
    if record.second and record.second.upload and not result.applied:
        st.caption(plain(f"These leave out {record.second.upload.name}, which has no result yet."))
    st.caption(
        "Reloading this page ends the visit, and nothing is kept. Your file and its recipe give this result again, "
        "and the recipe sets up next month's file."
        + (" The model is used again as it is, with no file and no fit." if has_a_model else "")
    )


def _must_wait(record: PageRecord, result: Result) -> bool:
    """A download must hold what the page says: not while work is in hand, or a setting cannot be used."""
    if not are_choices_usable(record, result):
        st.caption("The downloads wait until the setting above is corrected.")
        return True
    if is_applying := "apply" in record.jobs and not result.applied and not record.jobs["apply"].is_over:
        st.caption("The downloads come when the second file is done.")
    return is_applying
