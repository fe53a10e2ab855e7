"""Getting a file in, and keeping it while the visitor is on other pages."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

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
