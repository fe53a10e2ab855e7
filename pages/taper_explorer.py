from functools import partial

import streamlit as st

from forest_core.figures.taper import colours
from forest_core.inventory.assortments import Assortments
from forest_core.inventory.settings import CUTTING_SETTINGS, INVENTORY_SETTINGS
from forest_core.taper.analysis import ANALYSIS
from pages.components.apply import apply_step
from pages.components.comparison import model_choices
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.inventory import TREE_LIST_NEEDS, inventory_views
from pages.components.navigation import ensure_navigation
from pages.components.results import show_answer, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import show_header, show_step
from pages.views import taper as views
from pages.views.taper_logs import edit_products, show_logs, show_products
from pages.views.taper_stem import explore_coefficients, explore_fitted

ensure_navigation()
show_header(ANALYSIS.key)
if st.toggle("No data: explore published coefficients, or your own", key="taper.no_data", persist_state="session"):
    explore_coefficients()
    st.stop()
work = data_step(ANALYSIS)
settings = settings_step(work)
table = check_step(work, settings)
views.show_suspects(table)
fitted = run_step(work, table, settings)


@st.fragment
def show_results() -> None:
    choices = model_choices(fitted.comparison)
    result = with_choices(work, fitted, choices)
    show_step("3. Results")
    show_answer(result)
    choice_widgets(work, ["model"], choices)
    published = result.published
    show_tabs(
        ANALYSIS.key,
        {
            "Explorer": lambda: explore_fitted(result, f"{work.scope}.explorer", colours(result)),
            "Leaderboard": lambda: views.show_leaderboard(result),
            "Errors": lambda: views.show_errors(result),
            "Three trees": lambda: views.show_three_trees(result),
            "Equations": lambda: views.show_equations(result),
            "As published": (lambda: views.show_published(published, result.labels)) if published else None,
            "Diagnostics": lambda: views.show_diagnostics(result),
        },
    )
    choices_to_cut, edit = INVENTORY_SETTINGS + CUTTING_SETTINGS, partial(edit_products, work)
    result = apply_step(work, result, "4. Cut a tree list into logs", TREE_LIST_NEEDS, choices_to_cut, edit)
    if isinstance(cut := result.applied, Assortments):
        products = {"Products": lambda: show_products(cut), "Logs": lambda: show_logs(cut)}
        show_tabs(f"{ANALYSIS.key}.inventory", products | inventory_views(cut))
    download_step(work, result)


show_results()
