"""Saved models and the list of plots: how they are given to a page, shown and removed."""

from functools import partial

import streamlit as st

from forest_core.analysis.catalog import CATALOG
from forest_core.tables.checked import CheckedTable
from pages.components import view
from pages.components.questions import FILE_TITLES
from pages.components.record import PageRecord
from pages.components.state import bind, fingerprint
from pages.components.text import plain, show_problem
from pages.components.upload import TABLE_TYPES, uploader

MODEL_TYPES = ["json", *TABLE_TYPES]
USES = {"using": "Apply it to my file, with no fit", "current": "Let it join the contest: keep it, or refit?"}


def saved_model_form(record: PageRecord) -> None:
    """For a page that fits."""
    analysis = record.plain_analysis
    with st.expander("Use a saved model", key=f"{record.key}.saved_model"):
        if analysis.without_a_fit:
            st.caption("The model.json of an earlier run. It needs neither its file nor a new fit.")
            uses = list(USES)
            chosen = uses.index(record.attached.use)
            bound = bind(f"{record.key}.model_use", record.attached.use, partial(setattr, record.attached, "use"))
            st.radio("What to do with it", uses, chosen, USES.__getitem__, horizontal=True, **bound)
        else:
            st.caption(
                "A model.json or a table of equations joins the contest, and the answer says whether to keep it or "
                "refit. To apply one with no fit, use the Inventory page."
            )
        uploader(f"{record.key}.model", "A saved model", MODEL_TYPES, partial(record.take_model, alone=True))
    show_models(record)


def show_models(record: PageRecord) -> None:
    if trouble := record.attached.trouble.get("model"):
        show_problem(trouble, FILE_TITLES)
    for name, models in record.attached.models.items():
        text, button = st.columns([5, 1], vertical_alignment="center")
        summary = " ".join(model.summary for model in models)
        text.markdown(f":material/function: **{plain(name)}**  \n:gray[{plain(summary)}]")
        key, remove = f"{record.key}.remove.{fingerprint(name)}", partial(record.attached.remove, name)
        button.button("Remove model", key=key, on_click=remove, type="tertiary", icon=":material/close:")


def plot_list_form(record: PageRecord) -> None:
    attached = record.attached
    with st.expander("Add a list of plots or stands", key=f"{record.key}.plot_list"):
        st.caption(
            "One row for each plot or stand, headed as in your tree list. Plots with no tree then count as zero, and "
            "stands with no plot take their stratum's mean. Its other columns, such as areas, join the trees."
        )
        uploader(f"{record.key}.plots", "A list of plots or stands", TABLE_TYPES, attached.take_plot_list)
    if trouble := attached.trouble.get("plots"):
        show_problem(trouble, FILE_TITLES)
    if attached.plots:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f":material/list: **{plain(attached.plots.name)}**", width="content")
            remove = partial(attached.take_plot_list, None)
            st.button("Remove list", on_click=remove, type="tertiary", icon=":material/close:")


def is_ready(record: PageRecord, table: CheckedTable) -> bool:
    """Says what is lacking, if the file and what goes with it cannot be run yet."""
    attachments = record.analysis.attachments
    simulated = {model.origin.is_simulated for model in (*attachments.using, *attachments.current)}
    if record.is_example and (False in simulated or attachments.plots):
        st.info(plain(f"Now upload your own file. {CATALOG[record.key].needs if not attachments.using else ''}"))
        return False
    lacking = [
        name for flag, names in record.recipe.attached.items() if flag not in attachments.names for name in names
    ]
    if lacking and not record.is_example:
        st.info(plain(f"The recipe was made with {', '.join(lacking)}. Give that too, or remove the recipe."))
        return False
    if table.is_simulated:
        question = "This file is **simulated**, and a model that you gave is of real trees."
    else:
        question = "A model here was fitted to **simulated** data, so it says nothing about your forest. Remove it."
    return simulated <= {table.is_simulated} or may_be_mixed(record, question, table.digest, attachments.digests)


def may_be_mixed(record: PageRecord, question: str, *digests: object) -> bool:
    """Simulated and real data meet only when the user has said so, for these very files."""
    name = f"mixed.{fingerprint(*digests)}"
    if not record.view.get(name):
        with st.container(border=True, key="prompt.simulated"):
            st.markdown(f":blue[:material/help:] {question}")
            st.button("Go on anyway, as a trial", on_click=view.keeper(record, name), args=(True,))
    return record.view.get(name, False)
