"""The first screen of a result: the answer, its figures, the choices that change them, and the tabs."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from forest_core.analysis.result import Result
from forest_core.comparison.outcome import Comparison
from forest_core.views import tabs_of
from pages.components.downloads import download_step
from pages.components.record import PageRecord
from pages.components.results import show_answer, show_result_notes
from pages.components.settings import Choices, choice_widgets
from pages.components.tabs import Canvas, show_tabs

NOTES_IN_VIEW = 2  # more would push the first chart off a laptop's screen


def model_choices(comparison: Comparison) -> Choices:
    return {"model": {key: comparison.labels[key] for key in comparison.ranked}}


def show_saved_model_at_work(record: PageRecord, result: Result) -> None:
    """The page ends here if a saved model was applied in place of a fit."""
    if result.models:
        show_dashboard(record, result, (), {})
        download_step(record, result)
        st.stop()


def show_dashboard(
    record: PageRecord,
    result: Result,
    settings: Sequence[str],
    choices: Choices,
    own_tabs: Mapping[str, Callable[[], object]] | None = None,
) -> None:
    """`settings` stand beside the answer. The page ends here while one of them cannot be used."""
    answer, beside = st.columns([5, 2], gap="medium") if settings else (st.container(), st.container())
    with beside:
        if not choice_widgets(record, result, settings, choices, per_row=1):
            st.stop()
    with answer:
        show_answer(result)
    show_result_notes(result, NOTES_IN_VIEW)
    show_tabs(Canvas(record, result, "result"), tabs_of(record.key, result), own_tabs)
