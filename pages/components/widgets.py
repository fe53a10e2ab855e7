"""Widgets made from the settings' own declarations. Each shows a value, and hands any change to `keep`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, TypeVar

import streamlit as st
from pydantic import BaseModel

from forest_core.forms import listed
from forest_core.tables.answers import AUTOMATIC
from forest_core.tables.names import readable
from pages.components.state import bind

Item = TypeVar("Item")
Keep = Callable[[Any], None]

METHODS = {"recommended": "Recommended", "published": "As published"}
WIDGETS_PER_ROW = 3
WAYS = {"main": "Settings › ", "more": "Settings › More settings › ", "models": "Models › "}


def in_rows(
    items: Sequence[Item], per_row: int = WIDGETS_PER_ROW, alignment: Literal["top", "bottom"] = "bottom"
) -> Iterator[Item]:
    """What is drawn for each item goes into the next cell of a grid."""
    for start in range(0, len(items), per_row):
        cells = st.columns(per_row, gap="medium", vertical_alignment=alignment)
        for item, cell in zip(items[start:], cells, strict=False):
            with cell:
                yield item


@cache
def _declarations(form: type[BaseModel]) -> dict[str, dict[str, Any]]:
    properties = form.model_json_schema()["properties"]
    return {name: declared | declared.get("anyOf", [{}])[0] for name, declared in properties.items()}


def titles_of(form: type[BaseModel]) -> dict[str, str]:
    return {name: str(field.title) for name, field in form.model_fields.items()}


def setting_titles(form: type[BaseModel]) -> dict[str, str]:
    """What messages call each setting, with the way to those that are folded away."""
    return {name: WAYS.get(one["place"], "") + one["title"] for name, one in _declarations(form).items()}


def _with_distinct_labels(options: Mapping[Any, str]) -> dict[Any, str]:
    """Streamlit knows an option by its label, and would change the choice to the last of two that are alike."""
    uses: Counter[str] = Counter()
    distinct = {}
    for value, label in options.items():
        uses[label] += 1
        distinct[value] = label if uses[label] == 1 else f"{label} ({uses[label]})"
    return distinct


def select(slot: str, label: str, options: Mapping[Any, str], value: Any, keep: Keep, **style: Any) -> None:
    options = _with_distinct_labels(options)
    index = list(options).index(value) if value in options else None
    st.selectbox(label, options, index, options.__getitem__, **bind(slot, value, keep, options), **style)


def select_several(
    slot: str, label: str, options: Mapping[str, str], chosen: list[str], keep: Keep, **style: Any
) -> None:
    """What was chosen is shown even if it is no longer among the options."""
    options = _with_distinct_labels({**options, **{item: item for item in chosen if item not in options}})
    bound = bind(slot, chosen, keep, options)
    st.multiselect(label, options, chosen, options.__getitem__, select_all=False, **bound, **style)


def switch(slot: str, label: str, value: bool, keep: Keep, **style: Any) -> None:
    st.toggle(label, value, **bind(slot, value, keep), **style)


def text_box(slot: str, label: str, value: Any, keep: Keep, **style: Any) -> None:
    """For numbers too, because a browser's number box drops a decimal comma without a word."""
    text = as_typed(value)
    st.text_input(label, text, **bind(slot, text, keep), **style)


def as_typed(value: Any) -> str:
    """1.600 is shown as 1.6, so that whoever meant 1600 sees how it was read."""
    if isinstance(value, str) and re.fullmatch(r"\d+\.\d\d0", value):
        value = float(value)
    if isinstance(value, list | tuple):
        return "; ".join(map(as_typed, value))
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def setting_widget(
    form: type[BaseModel],
    name: str,
    slot: str,
    value: Any,
    keep: Keep,
    choices: Mapping[str, str] | None = None,
    in_use: str | None = "",
) -> None:
    """`in_use` is the value that the setting has while it is left unset; None where it must be given."""
    declared, slot = _declarations(form)[name], f"{slot}.{name}"
    kind, label, hint = declared["type"], declared["title"], declared["description"]
    unset = f"Automatic: {in_use}" if in_use else as_typed(declared["default"]) or declared["unset"]
    unset = "" if in_use is None else unset
    if choices is None and "enum" in declared:
        choices = dict(zip(declared["enum"], declared.get("labels") or map(readable, declared["enum"]), strict=True))

    if name == "method":
        bound = bind(slot, value, keep)
        st.segmented_control(
            label, METHODS, default=value, format_func=METHODS.__getitem__, required=True, **bound, help=hint
        )
    elif choices is not None and kind == "array":
        select_several(slot, label, choices, listed(value or ()), keep, placeholder=unset, help=hint)
    elif choices is not None:
        value = value or (AUTOMATIC if AUTOMATIC in choices else "")
        options = {"": unset, **choices} if declared["default"] is None and AUTOMATIC not in choices else dict(choices)
        if value not in options:  # from a recipe, to be refused by its name
            options[value] = str(value)
        select(slot, label, options, value, keep, help=hint)
    elif kind == "boolean":
        switch(slot, label, value in (True, "true"), keep, help=hint)
    elif declared["slider"]:
        number: Any = int if kind == "integer" else float
        low, high, value = map(number, (declared["minimum"], declared["maximum"], value))
        st.slider(label, low, high, value, help=hint, **bind(slot, value, keep))
    else:
        text_box(slot, label, value, keep, placeholder=unset, help=hint)
