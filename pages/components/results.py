"""How answers, charts and tables are shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from forest_core.analysis.result import Result
from forest_core.export.csv_files import csv_bytes
from forest_core.export.display import for_reading
from forest_core.figures.chart import Chart
from pages.components.navigation import SEMICOLONS
from pages.components.state import fingerprint
from pages.components.text import in_words, plain
from pages.components.widgets import titles_of

MAX_SHOWN_ROWS = 2000
MAX_UNSCROLLED_ROWS = 16
CHART_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["lasso2d", "select2d", "autoScale2d"]}


def show_answer(result: Result) -> None:
    st.success(plain(result.answer), icon=":material/lightbulb:")
    with st.container(horizontal=True):
        for headline in result.headlines:
            st.metric(plain(headline.label), plain(headline.value), help=plain(headline.explanation), border=True)
    show_notes(result.notes, titles_of(type(result.settings)))


def show_notes(notes: Sequence[str], titles: dict[str, str]) -> None:
    if notes:
        st.caption("  \n".join(f":material/info: {in_words(note, titles)}" for note in notes))


def show_tabs(key: str, views: Mapping[str, Callable[[], object] | None]) -> None:
    """Only the open tab is drawn, so the others cost nothing. A view of None gets no tab."""
    offered = {name: view for name, view in views.items() if view}
    tabs = st.tabs(list(offered), key=f"{key}.tab.{fingerprint(*offered)}", on_change="rerun")
    for tab, view in zip(tabs, offered.values(), strict=True):
        if tab.open:
            with tab:
                view()


def show_chart(chart: Chart, **options: Any) -> Any:
    """`options` go to `st.plotly_chart`, for charts that answer a click."""
    st.markdown(f"**{plain(chart.title)}**")
    event = st.plotly_chart(chart.figure, config=CHART_CONFIG, **{"key": f"chart.{chart.title}", **options})
    st.caption(plain(chart.reading))
    return event


def show_charts(*charts: Chart, per_row: int | None = None) -> None:
    """Side by side, or one below the other on a phone."""
    per_row = per_row or len(charts)
    for start in range(0, len(charts), per_row):
        for chart, column in zip(charts[start:], st.columns(per_row, gap="large"), strict=False):
            with column:
                show_chart(chart)


def show_table(
    table: pd.DataFrame,
    stem: str,
    labels: Mapping[str, str] | None = None,
    title: str = "",
    reading: str = "",
    columns: Sequence[str] | None = None,
) -> None:
    """Shows `columns`, or all of them. The CSV below it has the whole table, as `stem`.csv."""
    if title:
        st.markdown(f"**{plain(title)}**")
    shown, formats = for_reading(table.head(MAX_SHOWN_ROWS).filter(columns or table.columns), labels or {})
    st.dataframe(
        shown,
        hide_index=True,
        height="content" if len(shown) <= MAX_UNSCROLLED_ROWS else "auto",
        column_config={header: st.column_config.NumberColumn(format=f"%{form}") for header, form in formats.items()},
        placeholder="",
    )
    if len(table) > MAX_SHOWN_ROWS:
        reading += f" These are the first {MAX_SHOWN_ROWS:,} of {len(table):,} rows; the CSV has them all."
    with st.container(horizontal=True):
        st.caption(plain(reading), width="stretch")
        csv_button(lambda: table, stem)


def csv_button(table: Callable[[], pd.DataFrame], stem: str, label: str = "CSV") -> None:
    semicolons = st.session_state.get(SEMICOLONS, False)  # the callable below cannot see the session
    download_button(label, lambda: csv_bytes(table(), semicolons), f"{stem}.csv")


def download_button(label: str, content: Callable[[], bytes], file_name: str) -> None:
    """The content is built on the click."""
    key = f"download.{file_name}"
    st.download_button(label, content, file_name, key=key, on_click="ignore", icon=":material/download:")
