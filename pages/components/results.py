"""How answers, charts, tables and downloads are shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from forest_core.analysis.result import Result
from forest_core.errors import OUR_FAULT, log_fault
from forest_core.export.csv_files import csv_bytes
from forest_core.export.display import for_reading
from forest_core.figures.chart import Chart
from pages.components.navigation import wants_semicolons
from pages.components.text import in_words, plain
from pages.components.widgets import setting_titles

MAX_SHOWN_ROWS = 2000
MAX_UNSCROLLED_ROWS = 16
CHART_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d"]}


def show_answer(result: Result) -> None:
    warning = f" :orange[**{plain(result.simulation_warning)}**]" if result.simulation_warning else ""
    st.success(plain(result.answer) + warning)
    with st.container(horizontal=True, gap="xsmall"):
        for headline in result.headlines:
            st.metric(plain(headline.label), plain(headline.value), help=plain(headline.explanation), border=True)


def show_result_notes(result: Result, at_most: int | None = None) -> None:
    """Those past `at_most` are folded away."""
    titles, notes = setting_titles(type(result.settings)), result.notes
    show_notes(notes[:at_most], titles)
    if at_most and (rest := notes[at_most:]):
        with st.expander(f"More notes on this result ({len(rest)})", type="compact"):
            show_notes(rest, titles)


def show_notes(notes: Sequence[str], titles: dict[str, str]) -> None:
    if notes:
        st.caption("  \n".join(f":material/info: {in_words(note, titles)}" for note in notes))


def show_chart(chart: Chart, key: str, **options: Any) -> None:
    """`options` go to `st.plotly_chart`, for charts that answer a click."""
    with st.container(gap="xxsmall"):
        st.markdown(f"**{plain(chart.title)}**")
        st.plotly_chart(chart.figure, config=CHART_CONFIG, key=key, **options)
        st.caption(plain(chart.reading))


def show_frame(table: pd.DataFrame, labels: Mapping[str, str]) -> None:
    shown, formats = for_reading(table.head(MAX_SHOWN_ROWS), labels)
    st.dataframe(
        shown,
        hide_index=True,
        height="content" if len(shown) <= MAX_UNSCROLLED_ROWS else "auto",
        column_config={header: st.column_config.NumberColumn(format=f"%{form}") for header, form in formats.items()},
        placeholder="",
    )
    if len(table) > MAX_SHOWN_ROWS:
        st.caption(f"These are the first {MAX_SHOWN_ROWS:,} of {len(table):,} rows; the CSV has them all.")


def csv_button(table: Callable[[], pd.DataFrame], stem: str, label: str = "CSV", **style: Any) -> None:
    semicolons = wants_semicolons()  # the callable below cannot see the session
    download_button(label, lambda: csv_bytes(table(), semicolons), f"{stem}.csv", **style)


def download_button(label: str, content: Callable[[], bytes], file_name: str, **style: Any) -> None:
    """The content is built on the click."""

    def build() -> bytes:
        try:
            return content()
        except Exception as error:
            log_fault(error)
        raise RuntimeError(OUR_FAULT)  # Streamlit logs this one in full

    options: dict[str, Any] = {"key": f"download.{file_name}", "icon": ":material/download:", **style}
    st.download_button(label, build, file_name, on_click="ignore", **options)
