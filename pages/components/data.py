"""The data step: a file or the example, and a recipe if there is one."""

import streamlit as st

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import Analysis
from forest_core.export.recipe import Recipe, read_recipe
from pages.components.field_file import checked_file, example_upload
from pages.components.questions import TITLES, stop_on_trouble
from pages.components.record import FileRecord
from pages.components.results import csv_button
from pages.components.state import fingerprint
from pages.components.text import plain, show_step, stop_on_problem
from pages.components.upload import TABLE_TYPES, uploader
from pages.components.work import Work


def data_step(analysis: Analysis) -> Work:
    key, kind = analysis.key, analysis.file
    show_step("1. Data")
    upload = uploader(key, "Your field file", TABLE_TYPES)
    st.caption(
        f"{CATALOG[key].needs} Up to {kind.max_rows:,} rows. "
        "On a shared server, your file leaves your computer and stays in the server's memory for this visit."
    )
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        if not upload:
            st.badge("Showing a simulated example", icon=":material/science:", color="orange")
        csv_button(kind.example, f"simulated_{key}_example", "Example file")
        with st.popover("Use a recipe", icon=":material/history:"):
            saved = uploader(f"{key}.recipe", "The run.json of an earlier run", ["json"], show_label=True)
    with stop_on_problem(TITLES):
        recipe = read_recipe(saved.content, key) if saved and upload else Recipe.empty(key)
        defaults = recipe.settings if upload else analysis.example_settings
        _, answers, second_answers = analysis.parse(defaults)
    record = FileRecord.of(f"{key}.{upload is None}", kind, recipe.first, answers.model_dump(exclude_unset=True))
    with stop_on_trouble(record, {}):
        table = checked_file(record, upload or example_upload(key, kind), toolbar)
    if saved and not upload:
        st.info("Upload your file too: the recipe holds only its columns and settings.")
    if remark := recipe.remark_on(table):
        st.info(plain(remark))
    scope = f"{record.slot}.{fingerprint(table.headers, defaults)}"  # a corrected file keeps the user's choices
    return Work(analysis, record, table, st.container(), upload is None, recipe, defaults, second_answers, scope)
