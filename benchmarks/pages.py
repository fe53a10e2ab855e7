"""What a visitor waits for in Chromium, beside the smallest Streamlit apps; and eight visitors at once."""

import io
import sys
import zipfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.measure import Rows, measure, peak_mb, workbench
from benchmarks.sizes import PAPER_SIZES, simulated_file
from forest_core.analysis.catalog import CATALOG
from tests.browser.driver import User, chromium, serve

ONE_LINE = "import streamlit as st\nst.title('One line')"
ONE_CHART = """import numpy as np, plotly.express as px, streamlit as st
st.title('One chart')
for number, tab in enumerate(st.tabs(['a', 'b'], key='tab', on_change='rerun')):
    if tab.open:
        tab.plotly_chart(px.scatter(x=np.arange(500), y=np.random.default_rng(number).random(500)))
"""
TIME_A_CLICK = """async tab => {
    const app = document.querySelector("[data-testid=stApp]"), started = performance.now();
    const frame = () => new Promise(next => requestAnimationFrame(() => setTimeout(next)));
    const isDrawn = () => {
        const panel = document.getElementById(tab.getAttribute("aria-controls"));
        const charts = [...(panel?.querySelectorAll("[data-testid=stPlotlyChart]") ?? [])];
        return app.dataset.testScriptState === "notRunning" && panel?.querySelector("[data-testid=stElementContainer]")
            && charts.every(chart => chart.querySelector(".main-svg"));
    };
    tab.click();
    do await frame(); while (!isDrawn() && performance.now() - started < 10000);
    await frame();
    return performance.now() - started;
}"""
EXAMPLE_SHARES = {"taper": 300 / 2197, "increment": 80 / 256}


def in_the_browser(folder: Path) -> Rows:
    with chromium() as browser:
        paints = [_first_paint(browser, **app) for _ in range(5) for app in ({}, _tiny_app(folder, ONE_LINE))]
        ours, theirs = median(paints[::2]), median(paints[1::2])
        yield _row(
            "Home page on a cold server", f"{ours:.2f} s", f"{ours / theirs:.2f}× a one-line app's {theirs:.2f} s"
        )
        with serve(**_tiny_app(folder, ONE_CHART)) as (url, _):
            one_chart = median(_tab_seconds(User(browser, url).open(), rounds=6).values())
        with serve() as (url, _):
            User(browser, url).open("volume_shootout").wait_for_results().page.context.close()  # loads the libraries
            for key, entry in CATALOG.items():
                user = User(browser, url).open(entry.page).wait_for_results()
                tabs = _tab_seconds(user)
                slowest = max(tabs, key=tabs.__getitem__)
                if key in PAPER_SIZES:
                    yield _runs(user, folder, key)
                user.page.context.close()
                yield _row(
                    f"{entry.title}: usual / slowest tab ({slowest})",
                    f"{median(tabs.values()):.2f} / {tabs[slowest]:.2f} s",
                    f"{median(tabs.values()) / one_chart:.1f}× / {tabs[slowest] / one_chart:.1f}× "
                    f"a one-chart app's {one_chart:.2f} s",
                )


def _runs(user: User, folder: Path, key: str) -> dict[str, str]:
    example = at_paper = _run_seconds(user, simulated_file(folder, key, EXAMPLE_SHARES.get(key, 1))[0])
    if key in EXAMPLE_SHARES:
        (folder / "paper").mkdir(exist_ok=True)
        at_paper = _run_seconds(user, simulated_file(folder / "paper", key, 1)[0])
    return _row(f"{CATALOG[key].title}: run at the example's / the paper's size", f"{example:.1f} / {at_paper:.1f} s")


def eight_visitors(folder: Path) -> Rows:
    keys = [*PAPER_SIZES, "volume", "taper", "site"]
    files = []
    for number, key in enumerate(keys):
        (folder / str(number)).mkdir()
        files.append(simulated_file(folder / str(number), key, EXAMPLE_SHARES.get(key, 1) * (1 - number / 100))[0])
        measure(workbench(key, files[-1], "--out", folder / str(number) / "alone"))
    with chromium() as browser, serve() as (url, server):
        users = [User(browser, url).open(CATALOG[key].page).upload(file) for key, file in zip(keys, files, strict=True)]
        for user in users:
            user.run_button.wait_for()
        started = perf_counter()
        for user in users:
            user.run_button.dispatch_event("click")
        for user in users:
            user.page.get_by_text("Take it away").wait_for()
        seconds, as_alone = perf_counter() - started, 0
        for user, key, file in zip(users, keys, files, strict=True):
            archive = zipfile.ZipFile(io.BytesIO(user.download(f"{key}.zip")))
            as_alone += all(archive.read(one.name) == one.read_bytes() for one in file.parent.glob("alone/*.csv"))
        yield {
            "Visitors running at once": str(len(users)),
            "With every table as when alone": str(as_alone),
            "Until the last has results": f"{seconds:.0f} s",
            "Server's peak": f"{peak_mb(server.pid):.0f} MB",
        }


def _tiny_app(folder: Path, code: str) -> dict[str, Any]:
    (folder / "tiny.py").write_text(code)
    flags = ["--server.address=localhost", "--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
    return {"command": [sys.executable, "-m", "streamlit", "run", "tiny.py", *flags, "--server.port"], "cwd": folder}


def _first_paint(browser: Any, **app: Any) -> float:
    with serve(**app) as (url, _):
        page = User(browser, url).page
        page.goto(url)
        painted_ms = page.wait_for_function("document.querySelector('h1') && performance.now()").json_value()
        page.context.close()
        return painted_ms / 1000


def _tab_seconds(user: User, rounds: int = 3) -> dict[str, float]:
    """From the click until the script has ended and the tab's charts are drawn."""
    tabs = user.page.get_by_role("tab").all()
    times: dict[str, list[float]] = {}
    for tab in [*tabs[1:], tabs[0]] * rounds:
        times.setdefault(tab.inner_text(), []).append(tab.evaluate(TIME_A_CLICK) / 1000)
        user.settle()
    return {name: median(seconds) for name, seconds in times.items()}


def _run_seconds(user: User, file: Path) -> float:
    user.upload(file).run_button.wait_for()
    started = perf_counter()
    user.run_button.click()
    user.page.wait_for_function("document.querySelector('[data-testid=stMetric]')")
    seconds = perf_counter() - started
    user.settle()
    return seconds


def _row(what: str, time: str, against: str = "") -> dict[str, str]:
    return {"What the visitor waits for": what, "Time": time, "Against": against}
