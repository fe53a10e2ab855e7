"""What is worked out once and kept for a visitor. All of it lives in that visitor's session, and none on disk."""

import hashlib
import uuid
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.tables.checked import CheckedTable

Value = TypeVar("Value")

CODE_LOADED = uuid.uuid4()  # Streamlit loads this file again after an update, and so every fingerprint changes


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr((CODE_LOADED, parts)).encode()).hexdigest()[:16]


def table_fingerprint(table: CheckedTable) -> str:
    return fingerprint(table.digest, table.answers, table.columns, table.known_codes, table.questions)


def remember(slot: str, key: str, compute: Callable[[], Value]) -> Value:
    """The last value of `compute` for this slot, or its complaint, for as long as `key` stays the same."""
    memory = st.session_state.setdefault("memory", {})
    if slot not in memory or memory[slot][0] != key:
        memory.pop(slot, None)  # frees the old value before the new one is built
        try:
            memory[slot] = key, compute()
        except InputError as error:
            memory[slot] = key, error
    if isinstance(value := memory[slot][1], InputError):
        raise value.with_traceback(None)
    return value


def forget(slot: str) -> None:
    """Frees all that is remembered under this slot."""
    memory = st.session_state.get("memory", {})
    for name in [name for name in memory if name.startswith(f"{slot}.")]:
        del memory[name]


def bind(slot: str, value: Any, keep: Callable[[Any], None], options: object = None) -> dict[str, Any]:
    """The `key` and `on_change` that tie a widget to a value of the record, which must be its default too.

    The widget stays the same one while the user edits it, and so keeps the focus. It is replaced by a new one
    whenever the value or the `options` have changed in any other way.
    """
    bindings = st.session_state.setdefault("bindings", {})
    number, shown = bindings.get(slot, (0, None))
    if shown != (value, options):
        number += 1
    bindings[slot] = number, (value, options)
    key = f"{slot}.{number}"

    def on_change() -> None:
        bindings[slot] = number, (st.session_state[key], options)
        keep(st.session_state[key])

    return {"key": key, "on_change": on_change}
