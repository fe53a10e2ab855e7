import streamlit as st

from forest_core.breeding.analysis import ANALYSIS
from forest_core.breeding.prepare import entry_labels
from forest_core.breeding.settings import VOLUME_SETTINGS
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.results import show_answer, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import show_header, show_step
from pages.views import breeding as views
from pages.views import breeding_volume as volume_views

ensure_navigation()
show_header(ANALYSIS.key)
work = data_step(ANALYSIS)
has_volume = work.table.has("dbh", "height") or work.table.has("dbh", "volume")
offered = {"controls": {name: name for name in entry_labels(work.table)}, "model": ANALYSIS.models}
settings = settings_step(work, offered, unused=() if has_volume else VOLUME_SETTINGS)
table = check_step(work, settings)
fitted = run_step(work, table, settings)


@st.fragment
def show_results() -> None:
    choices = {"selection_trait": fitted.trait_labels}
    result = with_choices(work, fitted, choices)
    analysis = result.volume_analysis
    volume, fewer_heights = (analysis.volume, analysis.fewer_heights) if analysis else (None, None)
    show_step("3. Results")
    show_answer(result)
    several_traits = ["selection_trait"] * (len(result.analyses) > 1)
    choice_widgets(work, [*several_traits, "selected_share", "lower_is_better"], choices)
    show_tabs(
        ANALYSIS.key,
        {
            "Families": lambda: views.show_families(result),
            "Trees": lambda: views.show_trees(result, work),
            "Sites and traits": (lambda: views.show_rank_changes(result)) if result.has_rankings_to_compare else None,
            "Volume from DBH": (lambda: volume_views.show_models(result, analysis, volume)) if volume else None,
            "Fewer heights": (lambda: volume_views.show_fewer_heights(result, analysis, fewer_heights))
            if fewer_heights
            else None,
            "Genetics": lambda: views.show_genetics(result),
        },
    )
    download_step(work, result)


show_results()
