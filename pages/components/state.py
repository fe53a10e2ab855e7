"""What a visit remembers. All of it lives in that visitor's session, and none on disk."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.definition import Analysis
from forest_core.export.recipe import Recipe
from forest_core.tables.checked import CheckedTable

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Visit:
    """What the data step hands to the later steps of a page."""

    analysis: Analysis
    table: CheckedTable
    is_example: bool
    recipe: Recipe
    defaults: Mapping[str, Any]  # where the settings start: from a recipe, or as the example needs them
    scope: str  # starts each widget's key; it changes, and so resets them, with another kind of file or a recipe


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def table_fingerprint(table: CheckedTable) -> str:
    return fingerprint(table.digest, table.options, table.columns)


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
