"""Draws the tabs that `forest_core.views` describes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.app_folder import app_folder
from forest_core.figures.chart import Chart
from forest_core.figures.site_maps import with_hexagon_marked
from forest_core.views import blocks as block
from forest_core.views.blocks import Block, Tabs
from pages.components import view
from pages.components.navigation import wants_semicolons
from pages.components.record import PageRecord
from pages.components.results import csv_button, show_answer, show_chart, show_frame, show_result_notes
from pages.components.run import queued
from pages.components.settings import choice_widgets
from pages.components.state import bind, fingerprint
from pages.components.text import in_words, plain, show_problem
from pages.components.widgets import in_rows, setting_titles

MAPS_PER_ROW = 3


def show_tabs(canvas: "Canvas", tabs: Tabs, own: Mapping[str, Callable[[], object]] | None = None) -> None:
    """Only the open tab is drawn, so the others cost nothing. `own` are those that the page draws by itself."""
    record, name, titles = canvas.record, f"{canvas.slot}.tab", list(tabs)
    if len(titles) == 1:
        canvas.draw(tabs[titles[0]])
        return
    current = record.view[name] if record.view.get(name) in titles else titles[0]
    bound = bind(f"{record.key}.{name}", current, view.keeper(record, name), titles)
    st.session_state[bound["key"]] = current  # another `default` would make new tabs, and lose the focus
    with st.tabs(titles, **bound)[titles.index(current)]:
        if own and current in own:
            own[current]()
        else:
            canvas.draw(tabs[current])


@dataclass(frozen=True)
class Canvas:
    """Where the blocks of one result are drawn. With no result, its tables are offered as they are."""

    record: PageRecord
    result: Result | None
    slot: str

    def draw(self, blocks: Iterable[Block]) -> None:
        for one in blocks:
            match one:
                case block.Text():
                    write = st.caption if one.is_aside else st.markdown
                    write(in_words(one.text, setting_titles(self.record.analysis.settings)))
                case block.Formula():
                    st.latex(one.spelt(wants_semicolons()))
                case block.SpreadsheetFormula():
                    st.code(one.spelt(wants_semicolons()), None, wrap_lines=True)
                case Chart():
                    self._chart(one)
                case block.Charts():
                    for chart in in_rows(one.charts, one.per_row or len(one.charts) or 1, alignment="top"):
                        self._chart(chart)
                case block.Maps():
                    self._maps(one)
                case block.Table():
                    self._table(one)
                case block.Downloads():
                    with st.container(horizontal=True):
                        for file in one.files:
                            self._download(file.table, file.stem, file.label)
                case block.Fold():
                    with st.expander(one.title):
                        self.draw(one.blocks)
                case block.Pick():
                    self._pick(one)
                case block.PickRow():
                    self._pick_row(one)
                case block.Controls():
                    assert self.result
                    if not choice_widgets(self.record, self.result, one.names):
                        return
                case block.Slow():
                    self._slow(one)

    def _chart(self, chart: Chart) -> None:
        show_chart(chart, f"chart.{self.slot}.{chart.title}")

    def _table(self, table: block.Table) -> None:
        if table.title:
            st.markdown(f"**{plain(table.title)}**")
        show_frame(table.shown, self.result.labels if self.result else {})
        with st.container(horizontal=True):
            st.caption(plain(table.reading), width="stretch")
            self._download(table.saved or (lambda: table.table), table.stem)

    def _download(self, table: Callable[[], pd.DataFrame], stem: str, label: str = "CSV") -> None:
        result = self.result
        csv_button(lambda: result.marked(table(), stem) if result else table(), stem, label)

    def _pick(self, pick: block.Pick) -> None:
        if len(pick.options) > 1:
            self.draw(pick.blocks(view.pick(self.record, pick.name, pick.label, pick.options, width=320)))
        else:
            self.draw(pick.blocks(next(iter(pick.options))))

    def _pick_row(self, pick: block.PickRow) -> None:
        assert self.result
        typed = view.number_box(self.record, f"row.{self.result.data.digest}", pick.label, pick.start, width=200)
        try:
            row = int(typed.number)
        except InputError as error:
            show_problem(error)
        else:
            self.draw(pick.blocks(row))

    def _slow(self, slow: block.Slow) -> None:
        assert self.result
        key = fingerprint(self.record.jobs["fit"].key, self.result.settings)
        if further := queued(self.record, slow.name, key, slow.work):
            show_answer(further)
            show_result_notes(further)
            self.draw(slow.blocks(further))

    def _maps(self, maps: block.Maps) -> None:
        """A hexagon is one of this fit's map only. Its list stands under the first row of charts."""
        name = f"hexagon.{self.record.jobs['fit'].key}"
        hexagon, charts = self.record.view.get(name, 0), [*maps.charts, *maps.beside]

        def keep_click(key: str) -> None:
            points = st.session_state[key].selection.points
            self.record.view[name] = next((point["customdata"][0] for point in points if "customdata" in point), 0)

        def draw_rows(charts: list[Chart]) -> None:
            for chart in in_rows(charts, min(len(maps.charts) + len(maps.beside), MAPS_PER_ROW), alignment="top"):
                if chart in maps.beside:
                    self._chart(chart)
                else:
                    key = f"chart.{chart.title}.{hexagon}"
                    marked = with_hexagon_marked(chart, hexagon)
                    show_chart(marked, key, on_select=partial(keep_click, key), selection_mode="points")

        draw_rows(charts[:MAPS_PER_ROW])
        options = {0: "None: click one on a map"} | {number: str(number) for number in range(1, maps.hexagons + 1)}
        if view.pick(self.record, name, "Hexagon to list", options, width=320):
            self.draw([maps.listing(hexagon)])
        draw_rows(charts[MAPS_PER_ROW:])
        st.html(app_folder() / "assets" / "tap.html", unsafe_allow_javascript=True)
