"""A result moves on to the page that puts it to work."""

from dataclasses import replace

import streamlit as st

from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.result import Result
from forest_core.export.csv_files import csv_bytes
from forest_core.inventory.result import Inventory
from pages.components.record import MODELS, SETTINGS, PageRecord
from pages.components.settings import are_choices_usable
from pages.components.state import fingerprint
from pages.components.text import plain, show_step
from pages.components.upload import EXAMPLE_NAME, Upload, example_upload

NEXT = ":material/arrow_forward:"


def model_to_inventory(record: PageRecord, result: Result, purpose: str) -> None:
    show_step("Put it to work")
    if not are_choices_usable(record, result):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button("Use this model in an inventory", icon=NEXT, icon_position="right", type="primary")
        st.caption(plain(f"{purpose} For another day, download the model below."), width="stretch")
    if is_pressed and (model := result.saved_model):
        inventory, name = PageRecord.of(CATALOG["inventory"].load()), f"From {CATALOG[record.key].title}"
        digest = fingerprint(record.jobs["fit"].key, result.settings)
        _clear_the_trial(inventory)
        inventory.attached.models[name] = (replace(model, name=model.origin.label, digest=digest),)
        if record.is_example and inventory.is_example and (application := record.analysis.application):
            inventory.take_file(example_upload(application.file))
        if record.recipe.apply_columns and not inventory.recipe_file:
            inventory.take_recipe(record.recipe_file)
        inventory.panels = [MODELS, SETTINGS] if inventory.own.upload else [MODELS]
        _go_to("inventory")


def _clear_the_trial(inventory: PageRecord) -> None:
    """A simulated tree list and its models were only there to try the page."""
    if inventory.own.upload and inventory.own.upload.name == EXAMPLE_NAME:
        inventory.take_file(None)


def plots_to_site(inventory: Inventory) -> None:
    show_step("Put it to work")
    plots = inventory.plot_table
    is_possible = "age_months" in plots and plots["dominant_height_m"].notna().any()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button(
            "Classify the sites of these plots", icon=NEXT, icon_position="right", disabled=not is_possible
        )
        needs = (
            "It takes the place of any file on that page."
            if is_possible
            else "That needs ages, heights and the plot size."
        )
        st.caption(
            f"The plots go to site classification, with their ages and dominant heights. {needs}", width="stretch"
        )
    if is_pressed:
        site = PageRecord.of(CATALOG["site"].load())
        site.take_file(Upload.of("Plots of the inventory", csv_bytes(inventory.marked(inventory.for_site, "plots"))))
        site.own.read()  # an answer holds for the sheet that was last read
        site.own.answer("area_of", "plot")
        _go_to("site")


def _go_to(key: str) -> None:
    st.switch_page(f"pages/{CATALOG[key].page}.py")
