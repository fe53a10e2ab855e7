"""One file as it was read, be it the first or the second: its columns, answers, options and findings."""

import streamlit as st

from forest_core.tables.answers import FileOptions
from forest_core.tables.checked import SIMULATED, CheckedTable
from pages.components.file_record import FileRecord, Reading
from pages.components.mapping import mapping_form, show_at_a_glance
from pages.components.questions import about_form, answer_widgets, answers_in_words, titles
from pages.components.record import PageRecord
from pages.components.results import csv_button, show_frame, show_notes
from pages.components.text import in_words, plain

PREVIEW_ROWS = 100


def show_reading(file: FileRecord, reading: Reading) -> None:
    """The forms are drawn even when the file is refused, because the remedy is often in them."""
    raw, table = reading.raw, reading.table
    if not file.suits_recipe:
        st.info("The recipe is for another sheet, so its columns and answers are not used here. Its settings are.")
    elif lost := ", ".join(reading.lost_columns):
        st.warning(plain(f"The recipe names columns that this file lacks: {lost}. Check the columns below."))
    show_at_a_glance(reading.columns, reading.unused, answers_in_words(file))
    with st.container(gap="xsmall"):
        if raw:
            with st.expander("Columns and units", key=f"{file.slot}.columns_form"):
                mapping_form(file, reading.columns)
                st.caption(f"The first rows of {len(raw.cells):,}, as they were read:")
                st.dataframe(raw.cells.head(PREVIEW_ROWS), height=180)
        with st.expander("About this file", key=f"{file.slot}.about_form"):
            codes = sorted(set(table.rows["status"].unique()) - {""}) if table and table.has("status") else []
            about_form(file, reading.unused, codes)
        with st.expander("File options", key=f"{file.slot}.options_form"):
            _file_options(file, reading)


def _file_options(file: FileRecord, reading: Reading) -> None:
    sheets, findings = (reading.raw.sheets, reading.raw.findings) if reading.raw else ((), ())
    has_sheets = len(sheets) > 1 or file.own_answers.get("sheet")
    names = [name for name in FileOptions.model_fields if name != "sheet" or has_sheets]
    in_use = {"sheet": next((one.values["sheet"] for one in findings if one.code == "sheet_read"), "")}
    answer_widgets(file, names, {"sheet": {sheet: sheet for sheet in sheets}}, in_use)


def show_findings(page: PageRecord, table: CheckedTable, stem: str = "excluded_rows") -> None:
    show_notes([finding.text for finding in table.findings if finding.level == "note"], titles(page))
    if serious := [finding for finding in table.findings if finding.level != "note"]:
        st.warning("\n".join(f"- {in_words(finding.text, titles(page))}" for finding in serious))
    if len(excluded := table.excluded_rows):
        with st.expander(f"Rows left out, whole or in part: {excluded['row'].nunique():,}"):
            show_frame(excluded[["row", *excluded.columns[3:], "reason"]], {})
            csv_button(lambda: excluded.assign(**{SIMULATED: "yes"}) if table.is_simulated else excluded, stem)


def findings_in_brief(table: CheckedTable) -> str:
    left_out = table.excluded["row"].nunique()
    warnings = sum(finding.level in ("warning", "blanked") for finding in table.findings)
    counts = {
        "row left out" if left_out == 1 else "rows left out": left_out,
        "warning" if warnings == 1 else "warnings": warnings,
    }
    return ", ".join(f"{count:,} {things}" for things, count in counts.items() if count)
