"""One HTML file that opens offline, with the page's answer and tabs, every other table, the method and settings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template
from latex2mathml.converter import convert
from markdown_it import MarkdownIt

from forest_core import __version__
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.result import Result
from forest_core.app_folder import method_note
from forest_core.export.csv_files import with_decimal_commas_in_formulas
from forest_core.export.display import for_reading
from forest_core.figures.chart import Chart, plotting_script
from forest_core.forms import Form
from forest_core.inventory.settings import OF_THE_TREE_LIST
from forest_core.tables.names import readable
from forest_core.threads import no_progress
from forest_core.views import blocks as block
from forest_core.views import tabs_of
from forest_core.views.blocks import Block

MAX_TABLE_ROWS = 200
MAX_EXCLUDED_ROWS = 5000
MAX_PICKS = 4  # of the strata, groups or equations that the page offers one at a time

Part = tuple[str, Any]
"""One of the kinds that `report.html` knows, and what it shows."""


def report_html(
    analysis_key: str, result: Result, decimal_commas: bool = False, file_names: Sequence[str] = ()
) -> bytes:
    writer = _Writer(result, decimal_commas)
    chapters = writer.chapters(analysis_key)
    template = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        entry=CATALOG[analysis_key],
        version=__version__,
        chapters=chapters,
        other_tables=[writer.table(stem, table) for stem, table in result.tables.items() if stem not in writer.stems],
        settings=_titled(result.settings, result.labels, result.in_use, _without_effect(analysis_key, result)),
        attached=[name for names in result.attached.values() for name in names],
        answers=[_titled(one.data.answers, {}, None) for one, _ in chapters],
        file_names=file_names,
        in_words=lambda text: re.sub(r"`(\w+)`", lambda name: f"“{readable(name[1])}”", text),
        method=MarkdownIt().enable("table").render(method_note(analysis_key)),
        plotting_script=plotting_script(),
    ).encode()


def report_charts(analysis_key: str, result: Result) -> list[Chart]:
    writer = _Writer(result, decimal_commas=False)
    writer.chapters(analysis_key)
    return writer.charts


def _without_effect(analysis_key: str, result: Result) -> set[str]:
    """The settings of a fit where nothing was fitted, and those of an inventory where none was taken."""
    analysis = CATALOG[analysis_key].load()
    if analysis.without_a_fit and not result.ANALYSIS_KEY:
        return set(analysis.settings.model_fields) - set(analysis.without_a_fit.settings)
    return set(OF_THE_TREE_LIST) if analysis.application and not (analysis.without_a_fit or result.applied) else set()


def _titled(
    form: Form, labels: Mapping[str, str], in_use: Mapping[str, str] | None, left_out: Collection[str] = ()
) -> dict[str, object]:
    """With `in_use` every setting, and without it only those that were given."""
    fields, values = type(form).model_fields, form.model_dump()
    names = [name for name, field in fields.items() if in_use is not None or getattr(form, name) != field.default]
    unset = {name: f"automatic: {text}" for name, text in (in_use or {}).items() if values[name] in (None, ())}
    return {
        str(fields[name].title): unset.get(name) or _in_words(values[name], {**labels, **form.choices_of(name)})
        for name in names
        if name not in left_out
    }


def _in_words(value: Any, labels: Mapping[str, str]) -> str:
    match value:
        case None | ():
            return "not set"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.12g}"
        case tuple():
            return "; ".join(_in_words(item, labels) for item in value)
        case dict():
            return ", ".join(
                f"{readable(name)}: {_in_words(item, {})}" for name, item in value.items() if item not in (None, ())
            )
    return labels.get(value, str(value))


class _Writer:
    def __init__(self, result: Result, decimal_commas: bool) -> None:
        self._result, self._decimal_commas = result, decimal_commas
        self._labels = result.labels | (result.applied.labels if result.applied else {})
        self.charts: list[Chart] = []
        self.stems: set[str] = set()  # of the tables that it has written

    def chapters(self, analysis_key: str) -> list[tuple[Result, dict[str, list[Part]]]]:
        """For the first file and any second, its result and the parts of each of its tabs."""
        result = self._result
        chapters = [(result, tabs_of(analysis_key, result))]
        if result.applied:
            chapters.append((result.applied, tabs_of(analysis_key, result.applied)))
        return [(one, {title: list(self.parts(tab)) for title, tab in tabs.items()}) for one, tabs in chapters]

    def parts(self, blocks: Iterable[Block]) -> Iterator[Part]:
        for one in blocks:
            match one:
                case block.Text():
                    yield "text", one
                case block.Formula():
                    yield "html", convert(one.spelt(self._decimal_commas), display="block")
                case block.SpreadsheetFormula():
                    yield "code", one.spelt(self._decimal_commas)
                case Chart():
                    yield "charts", self._charts([one])
                case block.Charts():
                    yield "charts", self._charts(one.charts)
                case block.Maps():
                    yield "charts", self._charts([*one.charts, *one.beside])
                case block.Table():
                    self.stems.add(one.stem)
                    yield "table", self.table(one.stem, one.shown) | {"title": one.title, "reading": one.reading}
                case block.Fold():
                    yield "heading", one.title
                    yield from self.parts(one.blocks)
                case block.Pick():
                    yield from self._picks(one)
                case block.PickRow():
                    yield from self.parts(one.blocks(one.start))
                case block.Slow():
                    yield "answer", (further := one.work(no_progress))
                    yield from self.parts(one.blocks(further))

    def _picks(self, pick: block.Pick) -> Iterator[Part]:
        for value, label in islice(pick.options.items(), MAX_PICKS):
            if len(pick.options) > 1:
                yield "heading", f"{pick.label}: {label}"
            yield from self.parts(pick.blocks(value))
        if len(pick.options) > MAX_PICKS:
            yield "text", block.aside(f"{pick.label}: these are the first {MAX_PICKS} of {len(pick.options):,}.")

    def _charts(self, charts: Sequence[Chart]) -> list[tuple[int, Chart]]:
        """Each with its number in the report."""
        numbered = list(enumerate(charts, start=len(self.charts) + 1))
        self.charts += charts
        return numbered

    def table(self, stem: str, table: pd.DataFrame) -> dict[str, object]:
        limit = MAX_EXCLUDED_ROWS if stem.endswith("excluded_rows") else MAX_TABLE_ROWS
        table = table.drop(columns=["form_latex", "fitted_latex"], errors="ignore")  # the tabs have them typeset
        shown, formats = for_reading(self._spelt(table.head(limit)), self._labels)
        formatters = {header: f"{{:{form}}}".format for header, form in formats.items()}
        return {
            "stem": stem,
            "title": readable(stem),
            "rows": len(table),
            "shown_rows": len(shown),
            "html": shown.to_html(index=False, na_rep="", formatters=formatters, border=0, escape=True),
        }

    def _spelt(self, table: pd.DataFrame) -> pd.DataFrame:
        return with_decimal_commas_in_formulas(table) if self._decimal_commas else table
