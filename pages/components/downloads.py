"""Everything at once."""

import streamlit as st

from forest_core.analysis.result import Result
from forest_core.export.bundle import result_files, zip_bytes
from forest_core.export.recipe import recipe_bytes
from forest_core.export.report import report_html
from forest_core.export.workbook import workbook_bytes
from pages.components.navigation import SEMICOLONS
from pages.components.results import download_button
from pages.components.text import show_step
from pages.components.work import Work


def download_step(work: Work, result: Result) -> None:
    key, semicolons = work.analysis.key, st.session_state.get(SEMICOLONS, False)
    stem = f"simulated_{key}" if work.is_example else key
    show_step("Take it away")
    with st.container(horizontal=True):
        download_button("Report", lambda: report_html(key, result), f"{stem}_report.html")
        download_button("Workbook", lambda: workbook_bytes(result.tables), f"{stem}_tables.xlsx")
        download_button("ZIP of all tables", lambda: zip_bytes(result_files(key, result, semicolons)), f"{stem}.zip")
        download_button("Recipe", lambda: recipe_bytes(key, result), "run.json")
    st.caption(
        "Reloading this page ends the visit, and nothing is kept. Your file and its recipe give this result again, "
        "and the recipe sets up next month's file."
    )
