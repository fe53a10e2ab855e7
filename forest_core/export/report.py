"""One HTML file that opens offline, with the answer, charts, tables, method, excluded rows and settings."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

import pandas as pd
from jinja2 import Template
from markdown_it import MarkdownIt

from forest_core import __version__
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.result import Result
from forest_core.app_folder import method_note
from forest_core.export.display import for_reading
from forest_core.figures.chart import Chart, plotting_script
from forest_core.forms import Form
from forest_core.tables.names import readable

MAX_TABLE_ROWS = 200
MAX_EXCLUDED_ROWS = 5000


def report_html(analysis_key: str, result: Result) -> bytes:
    labels = result.labels | (result.applied.labels if result.applied else {})
    template = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        entry=CATALOG[analysis_key],
        version=__version__,
        results=[part for part in (result, result.applied) if part],
        charts=report_charts(analysis_key, result),
        tables=[_table_section(stem, table, labels) for stem, table in result.tables.items()],
        settings=_titled(result.settings) | _titled(result.data.answers, given_only=True),
        method=MarkdownIt().enable("table").render(method_note(analysis_key)),
        plotting_script=plotting_script(),
    ).encode()


def _titled(form: Form, given_only: bool = False) -> dict[str, object]:
    fields = type(form).model_fields
    names = [name for name, field in fields.items() if not (given_only and getattr(form, name) == field.default)]
    return {str(fields[name].title): getattr(form, name) for name in names}


def report_charts(analysis_key: str, result: Result) -> list[Chart]:
    return import_module(f"forest_core.figures.{analysis_key}").report_charts(result)


def _table_section(stem: str, table: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, object]:
    limit = MAX_EXCLUDED_ROWS if stem.endswith("excluded_rows") else MAX_TABLE_ROWS
    shown, formats = for_reading(table.head(limit), labels)
    formatters = {header: f"{{:{form}}}".format for header, form in formats.items()}
    return {
        "stem": stem,
        "title": readable(stem),
        "rows": len(table),
        "shown_rows": len(shown),
        "html": shown.to_html(index=False, na_rep="", formatters=formatters, border=0, escape=True),
    }
