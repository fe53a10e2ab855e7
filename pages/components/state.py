"""What a visit remembers. All of it lives in that visitor's session, and none on disk."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.tables.checked import CheckedTable
from forest_core.tables.schema import as_texts

Value = TypeVar("Value")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def table_fingerprint(table: CheckedTable) -> str:
    return fingerprint(table.digest, table.answers, as_texts(table.columns), table.known_codes, table.questions)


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
