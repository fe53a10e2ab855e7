"""How every page looks: the answer first, and the same charts in the report."""

import html
from itertools import product

import pytest

from forest_core.analysis.catalog import CATALOG
from tests.browser.driver import SECOND_STEPS, User

CONTESTS = [key for key in CATALOG if key != "inventory"]


@pytest.mark.parametrize("entry", CATALOG.values(), ids=CATALOG)
def test_the_answer_its_figures_and_a_chart_are_in_the_upper_600_pixels(user, entry):
    user.open(entry.page).wait_for_results()
    figures = user.page.get_by_test_id("stMetric").first.bounding_box()

    assert "rest on simulated data" in user.page.get_by_test_id("stAlertContentSuccess").first.inner_text()
    assert figures["y"] + figures["height"] < user.page.get_by_test_id("stPlotlyChart").first.bounding_box()["y"] < 600


@pytest.mark.parametrize(("key", "method"), [*product(CATALOG, ["Recommended"]), *product(CONTESTS, ["As published"])])
def test_every_tab_opens_and_the_report_has_its_charts(user, key, method):
    user.open(CATALOG[key].page)
    if method == "As published":
        user.panel("Settings").toggle(method).run()
    if key in SECOND_STEPS:
        user.click("Try a simulated file")
    titles = set()
    for tab in user.tabs:
        assert not user.tab(tab).problems
        panel = user.page.get_by_role("tabpanel", name=tab, exact=True)
        assert panel.get_by_test_id("stElementContainer").count()
        titles |= set(user.chart_titles)
    assert "Your answers" not in user.panel("Data").tab(user.tabs[0]).text  # drawing a form must not fill it in

    report = html.unescape(user.download(f"simulated_{key}_report.html").decode())
    assert len(titles) >= 5
    assert [title for title in titles if f"<h4>{title}</h4>" not in report] == []


def test_on_a_phone_no_toolbar_covers_a_chart_and_nothing_runs_off_the_edge(browser, url):
    with browser.new_context(has_touch=True, is_mobile=True) as phone:
        user = User(phone, url, width=390, height=844).open("site_classification")
        chart = user.page.get_by_test_id("stPlotlyChart").first
        chart.tap()

        assert not user.page.locator(".modebar:visible").count()
        assert not user.page.get_by_test_id("stFullScreenFrame").first.get_by_test_id("stElementToolbar").is_visible()
        assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
