"""The settings step, and the settings that stand among the results."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.forms import Place
from pages.components.text import show_problem, show_step, stop_on_problem
from pages.components.widgets import in_rows, setting_widget, titles_of
from pages.components.work import Work

OwnResult = TypeVar("OwnResult", bound=Result)
Choices = Mapping[str, Mapping[str, str]]
"""Setting -> value -> label, for settings whose values come from the file."""

PLACES: tuple[Place, ...] = ("main", "more")


def settings_step(work: Work, choices: Choices | None = None, unused: Sequence[str] = ()) -> Any:
    """`unused` names the settings that mean nothing for this file."""
    form, offered = work.analysis.settings, {"models": work.analysis.models, **(choices or {})}
    main, more = ([name for name in form.names_at(place) if name not in unused] for place in PLACES)
    show_step("2. Settings")
    values = choice_widgets(work, main, offered)
    with st.expander("More settings"):
        values |= choice_widgets(work, more, offered)
    with stop_on_problem(titles_of(form)):
        return work.analysis.parse(values)[0]


def with_choices(work: Work, result: OwnResult, choices: Choices | None = None) -> OwnResult:
    """The result under the settings that stand among the results, wherever `choice_widgets` draws them."""
    form = work.analysis.settings
    values = {name: work.defaults[name] for name in form.names_at("results") if name in work.defaults}
    values |= {
        name: st.session_state[key]
        for name in form.names_at("results")
        if (key := f"{work.scope}.{name}") in st.session_state
    }
    for name, offered in (choices or {}).items():
        if isinstance(values.get(name), str) and values[name] not in ("", *offered):
            del values[name]  # chosen in an earlier run, and not part of this one
    try:
        return result.choose(**values)
    except InputError as error:
        show_problem(error, titles_of(form))
        choice_widgets(work, list(values), choices)
        st.stop()


def choice_widgets(work: Work, names: Sequence[str], choices: Choices | None = None) -> dict[str, Any]:
    form, offered = work.analysis.settings, choices or {}
    return {name: setting_widget(form, name, work.scope, work.defaults, offered.get(name)) for name in in_rows(names)}
