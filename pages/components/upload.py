"""Getting a file in. The uploader only hands it over, so that nothing is lost when it is not drawn."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from forest_core.analysis.files import FileKind
from forest_core.export.csv_files import csv_bytes
from pages.components.text import plain

TABLE_TYPES = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"]
EXAMPLE_NAME = "Simulated example"

_examples: dict[Callable, "Upload"] = {}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        return cls(name, content, hashlib.sha256(content).hexdigest())


def example_upload(kind: FileKind) -> Upload:
    """The example takes the same way in as a user's file."""
    if kind.simulate not in _examples:
        _examples[kind.simulate] = Upload.of(EXAMPLE_NAME, csv_bytes(kind.example()))
    return _examples[kind.simulate]


def uploader(slot: str, label: str, types: list[str], keep: Callable[[Upload], None]) -> None:
    """It is empty again after each file, and Streamlit's own copy is let go."""
    number = st.session_state.get(f"{slot}.uploads", 0)
    key = f"{slot}.uploader.{number}"

    def hand_over() -> None:
        if (file := st.session_state[key]) and (context := get_script_run_ctx()):
            keep(Upload.of(file.name, file.getvalue()))
            cast(MemoryUploadedFileManager, context.uploaded_file_mgr).remove_file(context.session_id, file.file_id)
            st.session_state[f"{slot}.uploads"] = number + 1

    st.file_uploader(label, types, key=key, on_change=hand_over, label_visibility="collapsed")


def show_file_name(slot: str, upload: Upload, remove: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown(f":material/description: **{plain(upload.name)}**", width="content")
        st.button("Remove", key=f"{slot}.remove", on_click=remove, type="tertiary", icon=":material/close:")
