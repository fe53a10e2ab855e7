"""Words on the page. Anything that may hold a user's text passes through `plain`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.app_folder import method_note
from forest_core.tables.names import readable

WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Text that Markdown shows as typed. Links and emoji survive backslashes, so an unseen joiner splits them."""
    unlinked = re.sub(r"(:(?=\S)|@|\bwww|<(?=[-=])|-(?=[->])|>(?==)|~(?==))", rf"\1{WORD_JOINER}", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(unlinked.split()))


def show_header(analysis_key: str) -> None:
    entry = CATALOG[analysis_key]
    st.title(entry.title, anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(entry.question, width="stretch")
        with st.popover("How it works", icon=":material/menu_book:"):
            st.markdown(method_note(analysis_key))
            st.caption(f"After the paper *{entry.paper}*.")


def show_step(title: str) -> None:
    st.subheader(title, anchor=False, divider="gray")


def in_words(message: object, titles: dict[str, str] | None = None) -> str:
    """Messages name roles and settings as the command line does; here they get the form's own `titles`."""
    text = re.sub(r" \(`\w+`\)", "", str(message))
    return plain(re.sub(r"`(\w+)`", lambda name: f"“{(titles or {}).get(name[1], readable(name[1]))}”", text))


def show_problem(error: Exception, titles: dict[str, str] | None = None) -> None:
    st.error(in_words(error, titles), icon=":material/error:")


@contextmanager
def stop_on_problem(titles: dict[str, str] | None = None) -> Iterator[None]:
    """Bad input ends the page with its message, so that no stale result stands below it."""
    try:
        yield
    except InputError as error:
        show_problem(error, titles)
        st.stop()
