"""A real server on loopback, and a user's hands on a real Chromium. The benchmarks use them too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = int(os.environ.get("PATIENCE_SECONDS", "90")) * 1000
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MEANINGS = {"dead": "Dead or missing", "removed": "Harvested or out of the sample", "sound": "Sound"}
SECOND_STEPS = {"site": "Classify another file", "increment": "Grow another tree list"}
VOLUME_FORMULA = "Formula of volume over bark (m³)"
LAST_RUN = """() => Math.max(0, ...[...document.querySelectorAll("style")].map(
    style => Number(style.textContent.match(/^#run-(\\d+)/)?.[1] ?? 0)))"""
IS_IDLE = f"""([afterRun, withQueue]) => {{
    const busy = "[data-stale=true], [data-testid=stSkeleton]" + (withQueue ? ", [data-testid=stProgress]" : "");
    const charts = [...document.querySelectorAll("[data-testid=stPlotlyChart]")].filter(one => one.checkVisibility());
    return ({LAST_RUN})() > afterRun && document.querySelector("[data-test-script-state=notRunning]")
        && !document.querySelector(busy) && charts.every(chart => chart.querySelector(".main-svg"));
}}"""
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def serve(command=(sys.executable, "-m", "forest_core", "--port"), cwd=ROOT, log=subprocess.DEVNULL, **environment):
    """Yields the address and the process. `command` ends with the flag that takes the port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)
    url, direct = f"http://localhost:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(1200):
            try:
                direct.open(f"{url}/_stcore/health", timeout=5).close()
                break
            except OSError:
                assert process.poll() is None, "the server did not start"
                time.sleep(0.05)
        yield url, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET_FLAGS, *flags])


class User:
    """One visitor, with a session of their own. Each action waits for the app's own signs that it is done."""

    expects_a_fault = False

    def __init__(self, browser, url, width=1366, height=768, dark=False):
        """`browser` can be a context too, whose pages share its cache and so open faster."""
        self.url, self.page = url, browser.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme="dark" if dark else "light", reduced_motion="reduce")
        self.page.set_default_timeout(PATIENCE_MS)

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        return self.settle()

    def go_to(self, title):
        with self.rerun():
            self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        return self

    def settle(self, after_run=-1, with_queue=True):
        """Waits until a later run of the script has ended and is drawn, and fails on a traceback or a fault."""
        self.page.wait_for_function(IS_IDLE, arg=[after_run, with_queue])
        assert not self.page.get_by_test_id("stException").all_inner_texts()
        assert self.expects_a_fault or "a fault in Forest Workbench" not in self.problems
        return self

    @contextmanager
    def rerun(self, with_queue=True):
        """Around an action that makes the script run again."""
        before = self.page.evaluate(LAST_RUN)
        yield
        self.settle(before, with_queue)

    def upload(self, path, label="Your field file", with_queue=True):
        area = self.page.get_by_test_id("stFileUploader").filter(has=self.page.get_by_label(label, exact=True))
        with self.rerun(with_queue):
            area.locator("input[type=file]").set_input_files(path)
        return self

    def click(self, name, nth=0, with_queue=True):
        with self.rerun(with_queue):
            self.page.get_by_role("button", name=name).nth(nth).click()
        return self

    def panel(self, name):
        """Opens Data, Models or Settings."""
        button = self.page.locator(".st-key-file_bar").get_by_role("button", name=re.compile(rf"\b{name}$"))
        if button.get_attribute("aria-pressed") != "true":
            with self.rerun():
                button.click()
        return self

    def unfold(self, title, nth=0):
        details = self.page.locator("details").filter(has=self.page.locator("summary", has_text=title)).nth(nth)
        if details.get_attribute("open") is None:
            details.locator("summary").first.click()
            self.page.wait_for_function("one => one.open && !one.getAnimations().length", arg=details.element_handle())
        return self.settle()

    def more_settings(self):
        return self.panel("Settings").unfold("More settings")

    def box(self, label, nth=0):
        """A select box or a multiselect."""
        boxes = self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
        named = self.page.get_by_test_id("stWidgetLabel").get_by_text(re.compile(rf"^{re.escape(label)}( \*)?$"))
        return boxes.filter(has=named).nth(nth)

    def choose(self, label, option, nth=0):
        field = self.box(label, nth).locator("input")
        if field.input_value() == option:
            return self
        field.scroll_into_view_if_needed()
        field.click()
        field.fill(option)
        with self.rerun():
            self.page.get_by_role("option", name=option, exact=True).click()
        self.page.evaluate("document.activeElement.blur()")
        return self

    def chosen(self, label, nth=0):
        return self.box(label, nth).locator("input").input_value()

    def field(self, label, nth=0):
        return self.page.locator(f'input[aria-label="{label}"]').nth(nth)

    def type(self, label, text, nth=0):
        field = self.field(label, nth)
        if field.input_value() != str(text):
            field.fill(str(text))
            with self.rerun():
                field.press("Enter")
        return self

    def answer(self, option):
        """Answers the first open question that has this choice."""
        prompt = self.prompts.filter(has_text=option).first
        choice = prompt.get_by_test_id("stRadio").locator("label").filter(has_text=option).first
        if not choice.locator("input").is_checked():
            with self.rerun():
                choice.click()
        return self.confirm(prompt)

    def explain_codes(self, **codes):
        """Gives each keyword's meaning to its codes, in the open question about them."""
        for meaning, listed in codes.items():
            for code in listed:
                self.choose(f"Code “{code}” means", MEANINGS[meaning], nth=0)
        return self.confirm(self.prompts.filter(has_text="Code “").first)

    def confirm(self, prompt=None):
        with self.rerun():
            (prompt or self.prompts.first).get_by_role("button", name="Confirm").click()
        return self

    def fill_in(self, label, text):
        """Answers the open question that asks for this number."""
        return self.type(label, text).confirm(self.prompts.filter(has_text=label).first)

    @property
    def prompts(self):
        return self.page.locator("[class*=st-key-prompt-]")

    @property
    def questions(self):
        return " ".join(self.prompts.all_inner_texts()).replace("\u2060", "")

    def toggle(self, label):
        with self.rerun():
            self.page.get_by_text(label, exact=True).click()
        return self

    def is_on(self, option):
        """Of a row of buttons of which one is chosen."""
        return self.page.get_by_role("radio", name=option).is_checked()

    @property
    def chart_titles(self):
        titles = self.page.get_by_test_id("stPlotlyChart").evaluate_all(
            "all => all.map(one => one.closest('[data-testid=stVerticalBlock]').querySelector('strong').textContent)"
        )
        return [title.replace("\u2060", "") for title in titles]

    @property
    def tabs(self):
        return self.page.get_by_role("tab").all_inner_texts()

    def tab(self, name):
        tab = self.page.get_by_role("tab", name=name, exact=True)
        if tab.get_attribute("aria-selected") != "true":
            with self.rerun():
                tab.click()
        return self

    def hexagon(self, number):
        point = self.page.locator(".js-plotly-plot:visible").first.locator(".point").nth(int(number) - 1)
        point.evaluate("point => point.scrollIntoView({block: 'center'})")
        return point

    @property
    def run_button(self):
        return self.page.get_by_role("button", name=re.compile(r"\bRun$"))

    def run(self):
        with self.rerun():
            self.run_button.click()
        return self.wait_for_results()

    def hand_over(self):
        return self.click("Use this model in an inventory")

    def wait_for_results(self):
        self.settle()
        assert not self.problems
        assert "Take it away" in self.text
        return self

    @property
    def problems(self):
        return " ".join(self.page.get_by_test_id("stAlertContentError").all_inner_texts()).replace("\u2060", "")

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def figure(self, label):
        metric = self.page.get_by_test_id("stMetric").filter(has_text=label).first
        return metric.get_by_test_id("stMetricValue").inner_text()

    def download(self, file_name):
        """The bytes behind the button that saves this file."""
        return self.save(self.page.locator(f".st-key-download-{file_name.replace('.', '-')} button:visible"))[1]

    def save(self, button):
        """The name and the bytes of the file behind a button."""
        with self.page.expect_download() as started:
            button.click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    def screenshot(self, path):
        """The whole page, which scrolls inside its own frame."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": height})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
        return self
