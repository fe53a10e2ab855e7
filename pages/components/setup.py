"""The top of every page: its title, the file, the panels for data and settings, and the run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import Analysis
from forest_core.analysis.settings import RunSettings
from forest_core.app_folder import method_note
from forest_core.tables.checked import CheckedTable
from pages.components.attachments import is_ready, plot_list_form, saved_model_form
from pages.components.field_file import findings_in_brief, show_findings, show_reading
from pages.components.file_record import Reading
from pages.components.questions import FILE_TITLES, show_trouble
from pages.components.record import DATA, MODELS, SETTINGS, PageRecord
from pages.components.results import csv_button
from pages.components.run import fit_key, run_step
from pages.components.settings import Offer, fit_settings, settings_form
from pages.components.state import bind, remember
from pages.components.text import plain, show_problem
from pages.components.upload import TABLE_TYPES, show_file_name, uploader
from pages.components.widgets import titles_of

EVERYTHING = Offer()
TO_APPLY = "The file to apply the saved model to, laid out as the example file is."
ICONS = {DATA: ":material/table:", MODELS: ":material/function:", SETTINGS: ":material/tune:"}


@dataclass
class _Setup:
    """As far as the file and the settings can be used."""

    reading: Reading
    offer: Offer
    settings: RunSettings | None = None
    table: CheckedTable | None = None
    file_trouble: InputError | None = None
    settings_trouble: InputError | None = None


def open_analysis(analysis: Analysis, beside_title: Callable[[PageRecord], object] | None = None) -> PageRecord:
    record, entry = PageRecord.of(analysis), CATALOG[analysis.key]
    with st.container(horizontal=True, vertical_alignment="center", key="title_bar"):
        st.title(entry.title, anchor=False, width="content")
        st.caption(entry.question, width="stretch")
        if beside_title:
            beside_title(record)
        with st.popover("How it works", icon=":material/menu_book:", type="tertiary"):
            st.markdown(method_note(analysis.key))
            if entry.paper:
                st.caption(f"After the paper *{entry.paper}*.")
    return record


def fit_step(
    record: PageRecord,
    offer_for: Callable[[CheckedTable], Offer] | None = None,
    below_findings: Callable[[PageRecord, CheckedTable], None] | None = None,
    models_panel: Callable[[PageRecord], None] | None = None,
    offer: Offer = EVERYTHING,  # for any file, and until `offer_for` has one
) -> Any:
    """The fitted result. The page ends here while there is something to ask, or no result for what was given."""
    bar, prompts, panels = st.container(), st.container(), st.container()
    with prompts, st.spinner("Reading the file…"):
        setup = _check(record, offer, offer_for)
    _come_forward(record, setup.file_trouble or setup.settings_trouble)
    with bar:
        _file_bar(record, setup.table)
    if setup.file_trouble:
        with prompts:
            show_trouble(record, record.first, setup.file_trouble)
    with panels:
        if DATA in record.panels:
            with st.container(border=True):
                _data_panel(record, setup, below_findings)
        if models_panel and MODELS in record.panels:
            with st.container(border=True):
                models_panel(record)
        if SETTINGS in record.panels:
            with st.container(border=True):
                settings_form(record, setup.offer, _in_use(record, setup), _names_more_settings(record, setup))
        if setup.settings_trouble:
            show_problem(setup.settings_trouble, titles_of(record.analysis.settings))
    if not (setup.table and setup.settings and is_ready(record, setup.table)):
        st.stop()
    return run_step(record, setup.table, setup.settings)


def _check(record: PageRecord, offer: Offer, offer_for: Callable[[CheckedTable], Offer] | None) -> _Setup:
    reading = record.first.read()
    setup = _Setup(reading, offer, file_trouble=reading.trouble)
    if not (table := reading.table):
        return setup
    setup.offer = offer_for(table) if offer_for else offer
    try:
        setup.settings = settings = fit_settings(record, setup.offer)
    except InputError as error:
        setup.settings_trouble = error
        return setup
    try:
        key, prepare = fit_key(record, table, settings), record.analysis.prepare
        setup.table = remember(f"{record.first.slot}.prepared", key, lambda: prepare(table, settings).settled())
    except InputError as error:
        setup.file_trouble = error
    return setup


def _come_forward(record: PageRecord, trouble: InputError | None) -> None:
    """A new problem opens the panels, so that its remedy is on screen."""
    if trouble and str(trouble) != record.view.get("trouble"):
        record.panels = list(record.all_panels)
    record.view["trouble"] = str(trouble)


def _in_use(record: PageRecord, setup: _Setup) -> dict[str, str]:
    job = record.jobs.get("fit")
    if setup.table and job and job.result and job.key == fit_key(record, setup.table, setup.settings):
        return job.result.in_use
    return {}


def _names_more_settings(record: PageRecord, setup: _Setup) -> bool:
    """Once unfolded for a problem they stay so, or they would close under the user's hands."""
    message = str(setup.settings_trouble or setup.file_trouble)
    if any(f"`{name}`" in message for name in record.analysis.settings.names_at("more")):
        record.view["more_settings"] = True
    return record.view.get("more_settings", False)


def _file_bar(record: PageRecord, table: CheckedTable | None) -> None:
    brief = findings_in_brief(table) if table else ""
    labels = {name: f"{ICONS[name]} {name}" for name in record.all_panels}
    with st.container(horizontal=True, vertical_alignment="center", key="file_bar"):
        uploader(record.key, "Your field file", TABLE_TYPES, record.take_file)
        if upload := record.own.upload:
            show_file_name(record.key, upload, partial(record.take_file, None))
        else:
            st.badge("Showing a simulated example", icon=":material/science:", color="orange")
        if record.attached.models and DATA not in record.panels and MODELS not in record.all_panels:
            st.badge("Saved model", icon=":material/function:", color="blue", help="It is shown under Data.")
        if brief and DATA not in record.panels:
            st.badge(brief, icon=":material/rule:", color="gray", help="They are listed under Data.")
        bound = bind(f"{record.key}.panels", record.panels, partial(setattr, record, "panels"))
        st.segmented_control(
            "Show",
            labels,
            selection_mode="multi",
            default=record.panels,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            **bound,
        )


def _data_panel(
    record: PageRecord, setup: _Setup, below_findings: Callable[[PageRecord, CheckedTable], None] | None
) -> None:
    kind = record.analysis.file
    needs = TO_APPLY if record.attached.attachments.using and record.second else CATALOG[record.key].needs
    text, button = st.columns([5, 1], vertical_alignment="center")
    with text:
        st.caption(
            f"{needs} Up to {kind.max_rows:,} rows. "
            "On a shared server, your file leaves your computer and stays in the server's memory for this visit."
        )
    with button:
        csv_button(kind.example, f"simulated_{record.key}_example", "Example file")
    with st.container(gap="xsmall"):
        show_reading(record.first, setup.reading)
        if MODELS in record.all_panels:
            plot_list_form(record)
        elif record.analysis.model_kind:
            saved_model_form(record)
        _recipe_form(record, setup.reading.table)
    if setup.table:
        show_findings(record, setup.table)
        if below_findings:
            below_findings(record, setup.table)


def _recipe_form(record: PageRecord, table: CheckedTable | None) -> None:
    slot = f"{record.key}.recipe"
    with st.expander("Use a recipe", key=slot):
        st.caption("The run.json of an earlier run sets the columns, answers and settings as they were then.")
        uploader(slot, "The run.json of an earlier run", ["json"], record.take_recipe)
    if record.recipe_trouble:
        show_problem(record.recipe_trouble, FILE_TITLES | titles_of(record.analysis.settings))
    if record.recipe_file:
        show_file_name(slot, record.recipe_file, partial(record.take_recipe, None))
        if record.is_example:
            st.info("Upload your file too: the recipe holds only its columns and settings.")
        elif table and (remark := record.recipe.remark_on(table)):
            st.info(plain(remark))
