"""Widgets made from the settings' own declarations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import streamlit as st
from pydantic import BaseModel

from forest_core.tables.names import readable

Item = TypeVar("Item")

METHODS = {"recommended": "Recommended", "published": "As published"}
WIDGETS_PER_ROW = 3


def in_rows(items: Sequence[Item]) -> Iterator[Item]:
    """What is drawn for each item goes into the next cell of a grid."""
    for start in range(0, len(items), WIDGETS_PER_ROW):
        cells = st.columns(WIDGETS_PER_ROW, gap="medium", vertical_alignment="bottom")
        for item, cell in zip(items[start:], cells, strict=False):
            with cell:
                yield item


@cache
def _declarations(form: type[BaseModel]) -> dict[str, dict[str, Any]]:
    properties = form.model_json_schema()["properties"]
    return {name: declared | declared.get("anyOf", [{}])[0] for name, declared in properties.items()}


def titles_of(form: type[BaseModel], with_places: bool = True) -> dict[str, str]:
    """What messages call each setting, with the way to those that are folded away."""
    return {
        name: ("More settings › " if with_places and declared.get("place") == "more" else "") + declared["title"]
        for name, declared in _declarations(form).items()
    }


def setting_widget(
    form: type[BaseModel],
    name: str,
    scope: str,
    defaults: Mapping[str, Any],
    choices: Mapping[str, str] | None = None,
    keep: Callable[[Any], None] | None = None,
) -> Any:
    """With `keep`, which takes each change, the widget does not remember its value itself."""
    declared = _declarations(form)[name]
    kind, label, start = declared["type"], declared["title"], defaults.get(name, declared["default"])
    key = f"{scope}.{name}"
    shared: dict[str, Any] = {"key": key, "help": declared["description"]}
    shared |= {"on_change": lambda: keep(st.session_state[key])} if keep else {"persist_state": "session"}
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
        return st.toggle(label, bool(start), **shared)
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
