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
PATIENCE_MS = 90_000
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MEANINGS = {"dead": "Dead or missing", "removed": "Harvested or out of the sample", "sound": "Sound"}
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
    """One visitor, with a session of their own."""

    def __init__(self, browser, url, width=1366, height=900, dark=False):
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
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.page.get_by_role("heading", level=1)).to_contain_text("Forest" if title == "Home" else title)
        return self.settle()

    def settle(self):
        """Waits until the script has been idle for a moment, and fails on a traceback."""
        self.page.evaluate(
            """async () => {
                const busy = () => document.querySelector(
                    "[data-test-script-state=running], [data-stale=true], [data-testid=stSkeleton]");
                for (let quiet = 0, tries = 0; quiet < 8 && tries < 2400; tries++) {
                    await new Promise(done => setTimeout(done, 50));
                    quiet = busy() ? 0 : quiet + 1;
                }
            }"""
        )
        assert not self.page.get_by_test_id("stException").all_inner_texts()
        return self

    def upload(self, path, label="Your field file"):
        area = self.page.get_by_test_id("stFileUploader").filter(has=self.page.get_by_label(label, exact=True))
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            area.locator("input[type=file]").set_input_files(path)
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def unfold(self, title, nth=0):
        details = self.page.locator("details").filter(has=self.page.locator("summary", has_text=title)).nth(nth)
        if details.get_attribute("open") is None:
            details.locator("summary").click()
        return self.settle()

    def choose(self, label, option, nth=0):
        """In a select box or a multiselect."""
        boxes = self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
        named = self.page.get_by_test_id("stWidgetLabel").get_by_text(re.compile(rf"^{re.escape(label)}( \*)?$"))
        field = boxes.filter(has=named).nth(nth).locator("input")
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        field.blur()
        return self.settle()

    def type(self, label, text):
        field = self.page.locator(f'input[aria-label="{label}"]')
        field.fill(str(text))
        field.press("Enter")
        return self.settle()

    def answer(self, option):
        """Answers the first open question that has this choice."""
        prompt = self.prompts.filter(has_text=option).first
        prompt.get_by_test_id("stRadio").get_by_text(option).first.click()
        return self.settle().confirm(prompt)

    def explain_codes(self, **codes):
        """Gives each keyword's meaning to its codes, in the open question about them."""
        for meaning, listed in codes.items():
            for code in listed:
                self.choose(f"Code “{code}” means", MEANINGS[meaning], nth=-1)
        return self.confirm(self.prompts.filter(has_text="Code “").first)

    def confirm(self, prompt=None):
        (prompt or self.prompts.first).get_by_role("button", name="Confirm").click()
        return self.settle()

    def fill_in(self, label, text):
        """Answers the open question that asks for this number."""
        prompt = self.prompts.filter(has_text=label).first
        prompt.locator("input").fill(str(text))
        prompt.locator("input").press("Enter")
        return self.settle().confirm(prompt)

    @property
    def prompts(self):
        return self.page.locator("[class*=st-key-prompt-]")

    @property
    def questions(self):
        return " ".join(self.prompts.all_inner_texts()).replace("\u2060", "")

    def edit_cell(self, row, column, text):
        """In the page's editable table, which is a canvas and so is walked with the arrow keys."""
        self.page.locator("[class*=st-key-][class*=editor] .dvn-scroller").click(position={"x": 100, "y": 52})
        for key in [*["ArrowDown"] * row, *["ArrowRight"] * column, "Enter"]:
            self.page.keyboard.press(key, delay=100)
        self.page.locator(".gdg-input").fill(text)
        self.page.keyboard.press("Enter", delay=100)
        return self.settle()

    def toggle(self, label):
        self.page.get_by_text(label, exact=True).click()
        return self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        return self.settle()

    @property
    def run_button(self):
        return self.page.get_by_role("button", name=re.compile(r"\bRun$"))

    def run(self):
        self.run_button.click()
        return self.wait_for_results()

    def wait_for_results(self):
        finished = self.page.get_by_text("Take it away").or_(self.page.get_by_test_id("stException"))
        expect(finished.or_(self.page.get_by_test_id("stAlertContentError")).first).to_be_attached()
        self.settle()
        assert not self.problems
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
        with self.page.expect_download() as started:
            self.page.locator(f".st-key-download-{file_name.replace('.', '-')} button:visible").click()
        return Path(started.value.path()).read_bytes()

    def screenshot(self, path):
        """The whole page, which scrolls inside its own frame."""
        size = self.page.viewport_size
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": height})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
        return self
