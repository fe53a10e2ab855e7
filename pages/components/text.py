"""Words on the page. Anything that may hold a user's text passes through `plain`."""

import re

import streamlit as st

from forest_core.errors import OUR_FAULT
from forest_core.tables.names import readable

WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Text that Markdown shows as typed. Links and emoji survive backslashes, so an unseen joiner splits them."""
    unlinked = re.sub(r"(:(?=\S)|@|\bwww|<(?=[-=])|-(?=[->])|>(?==)|~(?==))", rf"\1{WORD_JOINER}", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(unlinked.split()))


def show_step(title: str) -> None:
    st.subheader(title, anchor=False, divider="gray")


def in_words(message: object, titles: dict[str, str] | None = None) -> str:
    """Messages name roles and settings as the command line does; here they get the form's own `titles`."""
    text = re.sub(r" \(`\w+`\)", "", str(message)).removeprefix("Setting ")
    return plain(
        re.sub(r"`(?:apply_)?(\w+)`", lambda name: f"“{(titles or {}).get(name[1], readable(name[1]))}”", text)
    )


def show_problem(error: Exception, titles: dict[str, str] | None = None) -> None:
    st.error(in_words(error, titles), icon=":material/error:")


def show_fault() -> None:
    st.error(f"Something went wrong. {OUR_FAULT} All that you gave is kept.", icon=":material/bug_report:")
