"""Choices that change only what is shown, such as a tab, a stratum or a tree. The record keeps them too."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from forest_core import InputError
from forest_core.forms import typed_number
from pages.components.record import PageRecord
from pages.components.widgets import Keep, select, switch, text_box


def keeper(record: PageRecord, name: str) -> Keep:
    return partial(record.view.__setitem__, name)


def pick(record: PageRecord, name: str, label: str, options: Mapping[Any, str], start: Any = None, **style: Any) -> Any:
    """The user's choice while it is among the options; else `start`, or the first."""
    value = record.view.get(name)
    if value not in options:
        value = start if start in options else next(iter(options))
    select(f"{record.key}.view.{name}", label, options, value, keeper(record, name), **style)
    return value


def toggle(record: PageRecord, name: str, label: str, **style: Any) -> bool:
    value = record.view.get(name, False) and not style.get("disabled")
    switch(f"{record.key}.view.{name}", label, value, keeper(record, name), **style)
    return value


def number_box(record: PageRecord, name: str, label: str, start: float | None, **style: Any) -> "Typed":
    value = record.view.get(name, start)
    text_box(f"{record.key}.view.{name}", label, value, keeper(record, name), **style)
    return Typed(label, value)


class Typed:
    """What stands in a box. It is read apart from drawing it, so that a slip in one box hides no other."""

    def __init__(self, label: str, value: Any) -> None:
        self._label, self._text = label, "" if value is None else str(value).strip()

    def __bool__(self) -> bool:
        return bool(self._text)

    @property
    def number(self) -> float:
        if not self:
            raise InputError(f"Fill in “{self._label}”.")
        return typed_number(self._label, self._text)
