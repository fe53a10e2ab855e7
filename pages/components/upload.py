"""Getting a file in, and keeping it while the visitor is on other pages."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.definition import Intake, take_file_options
from forest_core.tables.options import FileOptions
from forest_core.tables.raw import RawTable
from pages.components.settings import setting_widget
from pages.components.state import fingerprint, remember
from pages.components.text import plain

TABLE_TYPES = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        return cls(name, content, hashlib.sha256(content).hexdigest())


def uploader(slot: str, label: str, types: list[str], show_label: bool = False) -> Upload | None:
    """An uploader forgets its file when the page is left, so the content is copied into the session."""
    widget, kept = f"{slot}.uploader", f"{slot}.upload"

    def keep() -> None:
        file = st.session_state[widget]
        st.session_state[kept] = Upload.of(file.name, file.getvalue()) if file else None

    visibility: Any = "visible" if show_label else "collapsed"
    file = st.file_uploader(label, types, key=widget, on_change=keep, label_visibility=visibility)
    upload = st.session_state.get(kept)
    if upload and not file:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Still using **{plain(upload.name)}**")
            st.button("Remove", key=f"{slot}.remove", on_click=lambda: st.session_state.pop(kept, None))
    return upload


def read_upload(slot: str, intake: Intake, upload: Upload, defaults: Mapping[str, Any]) -> RawTable:
    """Reads the file, and draws the file options where it is called. Those are drawn even when reading fails."""
    scope = f"{slot}.{fingerprint(upload.name, defaults)}"
    values = {name: st.session_state.get(f"{scope}.{name}", defaults.get(name)) for name in FileOptions.model_fields}
    sheets: tuple[str, ...] = ()
    try:
        options = take_file_options(dict(values))
        with st.spinner("Reading the file…"):
            table = remember(
                f"{slot}.raw", fingerprint(upload.digest, options), lambda: intake.read(upload.content, options)
            )
        sheets = table.sheets
        return table
    except InputError as error:
        sheets = getattr(error, "sheets", ())
        raise
    finally:
        for name in FileOptions.model_fields:
            if name != "sheet" or len(sheets) > 1 or values["sheet"]:
                choices = {sheet: sheet for sheet in sheets} if name == "sheet" else None
                setting_widget(FileOptions, name, scope, defaults, choices)
