import streamlit as st

from forest_core.inventory.result import Inventory
from forest_core.inventory.settings import INVENTORY_SETTINGS
from forest_core.volume.analysis import ANALYSIS
from forest_core.volume.prepare import has_sections
from forest_core.volume.settings import SECTION_SETTINGS
from pages.components.apply import apply_step
from pages.components.comparison import model_choices, show_diagnostics, show_leaderboard
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.inventory import TREE_LIST_NEEDS, inventory_views
from pages.components.navigation import ensure_navigation
from pages.components.results import show_answer, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import show_header, show_step
from pages.views import volume as views

ensure_navigation()
show_header(ANALYSIS.key)
work = data_step(ANALYSIS)
settings = settings_step(work, unused=() if has_sections(work.table) else SECTION_SETTINGS)
table = check_step(work, settings)
fitted = run_step(work, table, settings)


@st.fragment
def show_results() -> None:
    choices = model_choices(fitted.comparison)
    result = with_choices(work, fitted, choices)
    show_step("3. Results")
    show_answer(result)
    choice_widgets(work, ["model"], choices)
    show_tabs(
        ANALYSIS.key,
        {
            "Leaderboard": lambda: show_leaderboard(result.comparison),
            "Errors": lambda: views.show_errors(result),
            "Spread": lambda: views.show_spread(result),
            "Equations": lambda: views.show_equations(result),
            "Volume table": lambda: views.show_volume_table(result),
            "As published": (lambda: views.show_published(result)) if settings.published else None,
            "Diagnostics": lambda: show_diagnostics(result.comparison),
        },
    )
    result = apply_step(work, result, "4. Put it to work on a tree list", TREE_LIST_NEEDS, INVENTORY_SETTINGS)
    if isinstance(result.applied, Inventory):
        show_tabs(f"{ANALYSIS.key}.inventory", inventory_views(result.applied))
    download_step(work, result)


show_results()
