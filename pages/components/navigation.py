"""The frame around every page. It imports no analysis, so that the home page paints at once."""

import threading
from functools import cache
from importlib import import_module

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.navigation.page import StreamlitPage

from forest_core.analysis.catalog import CATALOG
from forest_core.app_folder import app_folder
from forest_core.errors import log_fault
from forest_core.tables.limits import MAX_FILE_MB, MEGABYTE
from pages.components.text import show_fault

LOGO = app_folder() / "assets" / "logo.svg"
MARK = app_folder() / "assets" / "mark.svg"
SEMICOLONS = "semicolons"
SIDEBAR_WIDTH = 224
STYLE = app_folder() / "assets" / "style.css"

MultiPartParser.spool_max_size = 2 * MAX_FILE_MB * MEGABYTE  # or an upload over 1 MB passes through a temporary file
_importing = threading.Lock()


def open_page() -> None:
    page = _navigate()
    st.html(STYLE)
    st.session_state["runs"] = runs = st.session_state.get("runs", 0) + 1
    st.html(f"<style>#run-{runs} {{ display: none }}</style>")  # tells a browser test that its click was taken up
    if page.url_path:
        _draw_frame()
        _import_analyses()
        try:
            page.run()
        except Exception as error:
            log_fault(error)
            show_fault()
    else:
        page.run()  # first, because drawing any image makes Streamlit load NumPy and Pillow
        _draw_frame()
        _import_in_background()


def wants_semicolons() -> bool:
    return st.session_state.get(SEMICOLONS, False)


def _draw_frame() -> None:
    st.sidebar.toggle(
        "CSVs with ; and decimal commas",
        key=SEMICOLONS,
        help="For Excel in Portuguese, Spanish, German and many other languages.",
        persist_state="session",
    )
    st.set_page_config(page_icon=str(MARK))
    st.logo(str(LOGO), size="large", icon_image=str(MARK))


def ensure_navigation() -> None:
    """On a fresh server, a link straight to a file in `pages/` runs it without `app.py`."""
    if "navigated" not in st.session_state:
        _navigate()
        st.rerun()


def _navigate() -> StreamlitPage:
    st.set_page_config("Forest Workbench", layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    st.session_state["navigated"] = True
    folder = app_folder() / "pages"
    analyses = [st.Page(folder / f"{one.page}.py", title=one.title, url_path=one.page) for one in CATALOG.values()]
    return st.navigation([st.Page(folder / "home.py", title="Home", default=True), *analyses])


@cache
def _import_analyses() -> None:
    """One thread at a time: scikit-learn's circular imports can fail when two visitors start them together."""
    with _importing:
        for entry in CATALOG.values():
            entry.load()
            import_module(f"forest_core.views.{entry.key}")


@cache
def _import_in_background() -> None:
    """While the first visitor reads the home page."""
    timer = threading.Timer(2, _import_analyses)
    timer.daemon = True
    timer.start()
