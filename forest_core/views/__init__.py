"""What is shown of each result, tab by tab. The page and the report both draw from these lists."""

from importlib import import_module

from forest_core.analysis.result import Result
from forest_core.views.blocks import Tabs


def tabs_of(analysis_key: str, result: Result) -> Tabs:
    """Each analysis has a module of its key here, with `tabs`, and with `applied_tabs` for its models put to work."""
    views = import_module(f"{__name__}.{analysis_key}")
    return _offered(views.tabs(result) if result.ANALYSIS_KEY else views.applied_tabs(result))


def _offered(tabs: Tabs) -> Tabs:
    return {title: blocks for title, blocks in tabs.items() if blocks is not None}
