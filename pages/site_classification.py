import streamlit as st

from forest_core.site.analysis import ANALYSIS
from forest_core.site.applied import AppliedClasses
from pages.components.apply import apply_step
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.results import show_answer, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import show_header, show_step
from pages.views import site as views

ensure_navigation()
show_header(ANALYSIS.key)
work = data_step(ANALYSIS)
settings = settings_step(work, unused=() if work.table.has("plot", "stand") else ["classify"])
table = check_step(work, settings)
fitted = run_step(work, table, settings)


@st.fragment
def show_results() -> None:
    choices = {"model": {key: fitted.labels[key] for key in fitted.curves}}
    result = with_choices(work, fitted, choices)
    mapped = result.mapped
    show_step("3. Results")
    show_answer(result)
    choice_widgets(work, ["model", "class_limits_m"], choices)
    show_tabs(
        ANALYSIS.key,
        {
            "Classes": lambda: views.show_classes(result),
            "Curves": lambda: views.show_curves(result),
            "Map": (lambda: views.show_map(result, mapped)) if mapped else None,
            "Variables": (lambda: views.show_planes(result, mapped)) if mapped else None,
            "Agreement": (lambda: views.show_agreement(result)) if mapped else None,
            "Map quality": (lambda: views.show_map_quality(result, mapped)) if mapped else None,
            "Diagnostics": (lambda: views.show_diagnostics(result)) if mapped or result.unit_fits is not None else None,
        },
    )
    result = apply_step(
        work,
        result,
        "4. Classify another file",
        "Next year's plots, with age and dominant height. The curve, the limits and the maps stay as they are.",
    )
    if isinstance(result.applied, AppliedClasses):
        views.show_applied(result.applied)
    download_step(work, result)


show_results()
