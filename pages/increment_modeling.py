import streamlit as st

from forest_core.increment.analysis import ANALYSIS
from forest_core.increment.projection.result import Projection
from forest_core.increment.result import IncrementResult
from forest_core.increment.species_groups import species_choices
from pages.components.apply import apply_step
from pages.components.comparison import model_choices
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.results import show_answer, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import show_header, show_step
from pages.views import increment as views

ensure_navigation()
show_header(ANALYSIS.key)
work = data_step(ANALYSIS)
unused = () if work.table.has("species") else ("species_groups", "joined_species")
settings = settings_step(work, {"species_groups": species_choices(work.table)}, unused)
table = check_step(work, settings)
fitted: IncrementResult = run_step(work, table, settings)


@st.fragment
def show_results() -> None:
    choices = model_choices(fitted.comparison)
    result = with_choices(work, fitted, choices)
    show_step("3. Results")
    show_answer(result)
    choice_widgets(work, ["model"], choices)
    has_paper_view = result.sweeps is not None or result.published_scores is not None
    show_tabs(
        ANALYSIS.key,
        {
            "Leaderboard": lambda: views.show_models(result),
            "Growth curves": lambda: views.show_curves(result),
            "Projection": lambda: views.show_own_projection(work, result),
            "Trees and plots": lambda: views.show_trees(result),
            "ANFIS rules": (lambda: views.show_anfis(result)) if result.fuzzy_systems else None,
            "As published" if settings.published else "Sweeps": (
                (lambda: views.show_paper(result)) if has_paper_view else None
            ),
            "Diagnostics": lambda: views.show_checks(result),
        },
    )
    applied = apply_step(
        work,
        result,
        "4. Grow another tree list",
        "One row per standing tree, with plot, species, DBH, and the plot area or an expansion factor. "
        "The years and the target are those of the Projection tab.",
    )
    if isinstance(applied.applied, Projection):
        views.show_projection(applied, applied.applied)
    download_step(work, applied)


show_results()
