"""The data step: a file or the example, its columns, and what the checks found."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import Analysis, Intake
from forest_core.export.csv_files import csv_bytes
from forest_core.export.recipe import Recipe, read_recipe
from forest_core.tables.checked import CheckedTable
from forest_core.tables.guessing import find_header
from forest_core.tables.options import FileOptions
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column, Columns
from pages.components.mapping import describe_columns, mapping_form
from pages.components.results import csv_button, show_notes, show_table
from pages.components.settings import titles_of
from pages.components.state import Visit, fingerprint, remember
from pages.components.text import in_words, plain, show_step, stop_on_problem
from pages.components.upload import TABLE_TYPES, Upload, read_upload, uploader

PREVIEW_ROWS = 100
TITLES = {name: role.label for name, role in ROLES.items()} | {
    name: f"File options › {title}" for name, title in titles_of(FileOptions).items()
}


def data_step(analysis: Analysis) -> Visit:
    key, intake = analysis.key, analysis.intake
    show_step("1. Data")
    upload = uploader(key, "Your field file", TABLE_TYPES)
    st.caption(
        f"{CATALOG[key].needs} Up to {intake.max_rows:,} rows. "
        "On a shared server, your file leaves your computer and stays in the server's memory for this visit."
    )
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        if not upload:
            st.badge("Showing a simulated example", icon=":material/science:", color="orange")
        csv_button(intake.example, f"simulated_{key}_example", "Example file")
        with st.popover("Use a recipe", icon=":material/history:"):
            saved = uploader(f"{key}.recipe", "The run.json of an earlier run", ["json"], show_label=True)
    with stop_on_problem(TITLES):
        recipe = read_recipe(saved.content, key) if saved and upload else Recipe.empty(key)
        analysis.parse_settings({name: value for name, value in recipe.settings.items() if not _is_file_option(name)})
        file = upload or example_upload(key, intake)
        table, columns, scope = mapped_file(key, intake, file, recipe.columns, recipe.settings, toolbar)
        checked = remember(
            f"{key}.checked", fingerprint(table.digest, table.options, columns), lambda: intake.check(table, columns)
        )
    if saved and not upload:
        st.info("Upload your file too: the recipe holds only its columns and settings.")
    if recipe.file_digest not in ("", table.digest):
        st.info("The recipe was made on another file, so the models will be fitted again on this one.")
    defaults = recipe.settings if upload else analysis.example_settings
    return Visit(analysis, checked, upload is None, recipe, defaults, f"{scope}.{upload is None}")


def _is_file_option(name: str) -> bool:
    return name.removeprefix("apply_") in FileOptions.model_fields


@st.cache_resource(show_spinner=False)
def example_upload(slot: str, _intake: Intake) -> Upload:
    """The example takes the same way in as a user's file."""
    return Upload.of("simulated example", csv_bytes(_intake.example()))


def mapped_file(
    slot: str, intake: Intake, file: Upload, saved: dict[str, list[str]], defaults: Mapping[str, Any], toolbar: Any
) -> tuple[RawTable, Columns, str]:
    """The file's cells, its columns as the user leaves them, and a scope for widgets that depend on the two."""
    with toolbar, st.popover("File options", icon=":material/tune:"):
        table = read_upload(slot, intake, file, defaults)
    found = {name: texts for name, texts in saved.items() if _all_present(name, texts, table)}
    if lost := [text for name, texts in saved.items() if name not in found for text in texts]:
        st.warning(plain(f"The recipe names columns that this file lacks: {', '.join(lost)}. Check the columns below."))
    key = fingerprint(table.digest, table.options, found, intake.fitted)
    guessed = remember(f"{slot}.guess", key, lambda: intake.columns(table, found))
    scope = f"{slot}.{fingerprint(table.headers, guessed, defaults)}"  # a corrected file keeps the user's choices
    lacks_unit = any(ROLES[name].units and not mapped[0].unit for name, mapped in guessed.items())
    with st.expander("Columns and units", expanded=bool(lacks_unit or lost or intake.schema.lacking(guessed))):
        columns = mapping_form(slot, scope, intake, table, guessed)
        st.caption(f"The first rows of {len(table.cells):,}, as they were read:")
        st.dataframe(table.cells.head(PREVIEW_ROWS), height=180)
    st.caption(plain(describe_columns(columns)))
    return table, columns, scope


def _all_present(role_name: str, texts: list[str], table: RawTable) -> bool:
    if role_name not in ROLES:
        raise InputError(f"The recipe names an unknown role, “{role_name}”. Choose the run.json of an earlier run.")
    return all(find_header(Column.parse(text, ROLES[role_name]).header, table) for text in texts)


def show_findings(table: CheckedTable, titles: dict[str, str], stem: str = "excluded_rows") -> None:
    show_notes([finding.text for finding in table.findings if finding.level == "note"], titles)
    if serious := [finding for finding in table.findings if finding.level != "note"]:
        st.warning("\n".join(f"- {in_words(finding.text, titles)}" for finding in serious))
    if len(table.excluded):
        with st.expander(f"Rows left out: {len(table.excluded):,} of {len(table.excluded) + len(table.rows):,}"):
            show_table(table.excluded[["row", "reason"]], stem)
