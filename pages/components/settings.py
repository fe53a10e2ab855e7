"""Widgets made from the settings' own declarations."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import streamlit as st
from pydantic import BaseModel

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.analysis.settings import Place
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import readable
from forest_core.tables.status import NO_CODES, status_codes
from pages.components.state import Visit
from pages.components.text import show_problem, show_step, stop_on_problem

OwnResult = TypeVar("OwnResult", bound=Result)
Choices = Mapping[str, Mapping[str, str]]
"""Setting -> value -> label, for settings whose values come from the file."""

METHODS = {"recommended": "Recommended", "published": "As published"}
PLACES: tuple[Place, ...] = ("main", "more")
WIDGETS_PER_ROW = 3


def settings_step(visit: Visit, choices: Choices | None = None, unused: Sequence[str] = ()) -> Any:
    """`unused` names the settings that mean nothing for this file."""
    form, offered = visit.analysis.settings, {"models": visit.analysis.models, **(choices or {})}
    main, more = ([name for name in form.names_at(place) if name not in unused] for place in PLACES)
    show_step("2. Settings")
    values = _widget_rows(visit, main, offered, visit.table)
    with st.expander("More settings"):
        values |= _widget_rows(visit, more, offered, visit.table)
    with stop_on_problem(titles_of(form)):
        return visit.analysis.parse_settings(values)


def with_choices(visit: Visit, result: OwnResult, choices: Choices | None = None) -> OwnResult:
    """The result under the settings that stand among the results, wherever `choice_widgets` draws them."""
    form = visit.analysis.settings
    values = {name: visit.defaults[name] for name in form.names_at("results") if name in visit.defaults}
    values |= {
        name: st.session_state[key]
        for name in form.names_at("results")
        if (key := f"{visit.scope}.{name}") in st.session_state
    }
    for name, offered in (choices or {}).items():
        if isinstance(values.get(name), str) and values[name] not in ("", *offered):
            del values[name]  # chosen in an earlier run, and not part of this one
    try:
        return result.choose(**values)
    except InputError as error:
        show_problem(error, titles_of(form))
        choice_widgets(visit, list(values), choices)
        st.stop()


def choice_widgets(
    visit: Visit, names: Sequence[str], choices: Choices | None = None, table: CheckedTable | None = None
) -> None:
    """Draws settings that need no refit. `table` is the file whose status codes are meant, if not the fitted one."""
    _widget_rows(visit, names, choices or {}, table or visit.table)


def _widget_rows(visit: Visit, names: Sequence[str], choices: Choices, table: CheckedTable) -> dict[str, Any]:
    codes = {code: code for code in status_codes(table)}
    names = [name for name in names if codes or not name.endswith("_codes")]
    status = {name: codes | {NO_CODES: "None of these"} for name in names if name.endswith("_codes")}
    values = {}
    for start in range(0, len(names), WIDGETS_PER_ROW):
        cells = st.columns(WIDGETS_PER_ROW, gap="medium", vertical_alignment="bottom")
        for name, cell in zip(names[start:], cells, strict=False):
            with cell:
                offered = {**status, **choices}.get(name)
                values[name] = setting_widget(visit.analysis.settings, name, visit.scope, visit.defaults, offered)
    return values


@cache
def _declarations(form: type[BaseModel]) -> dict[str, dict[str, Any]]:
    properties = form.model_json_schema()["properties"]
    return {name: declared | declared.get("anyOf", [{}])[0] for name, declared in properties.items()}


def titles_of(form: type[BaseModel]) -> dict[str, str]:
    """What messages call each setting, with the way to those that are folded away."""
    return {
        name: ("More settings › " if declared.get("place") == "more" else "") + declared["title"]
        for name, declared in _declarations(form).items()
    }


def setting_widget(
    form: type[BaseModel], name: str, scope: str, defaults: Mapping[str, Any], choices: Mapping[str, str] | None = None
) -> Any:
    declared = _declarations(form)[name]
    kind, label, start = declared["type"], declared["title"], defaults.get(name, declared["default"])
    shared: dict[str, Any] = {"key": f"{scope}.{name}", "help": declared["description"], "persist_state": "session"}
    if choices is None and "enum" in declared:
        choices = dict(zip(declared["enum"], declared.get("labels") or map(readable, declared["enum"]), strict=True))

    if name == "method":
        return st.segmented_control(
            label, METHODS, default=start, format_func=METHODS.__getitem__, required=True, **shared
        )
    if choices is not None and kind == "array":
        chosen = [item for item in start or () if item in choices]
        shared |= {"placeholder": "All" if name == "models" else "Choose", "select_all": False}
        return st.multiselect(label, choices, chosen, choices.__getitem__, **shared) or declared["default"]
    if choices is not None:
        options = {"": "Automatic", **choices} if declared["default"] is None else choices
        index = list(options).index(start) if start in options else 0
        return st.selectbox(label, options, index, options.__getitem__, **shared)
    if kind == "boolean":
        return st.toggle(label, start, **shared)
    if kind in ("integer", "number"):
        return _number_widget(declared, start, shared)
    text = "; ".join(map(str, start or ())) if kind == "array" else start or ""
    return st.text_input(label, text, **shared)


def _number_widget(declared: dict[str, Any], start: float | None, shared: dict[str, Any]) -> float | None:
    number: Any = int if declared["type"] == "integer" else float
    low, high, value = (
        None if n is None else number(n) for n in (declared.get("minimum"), declared.get("maximum"), start)
    )
    if declared.get("slider"):
        return st.slider(declared["title"], low, high, value, **shared)
    form = "%d" if number is int else "%g"
    return st.number_input(declared["title"], low, high, value, format=form, placeholder="Not set", **shared)
