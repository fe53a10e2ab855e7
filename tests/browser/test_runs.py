"""Runs that fail, wait or are left behind. The server's analyses are steered by files in a folder."""

import sys
import time

import pytest
from playwright.sync_api import expect

from forest_core.volume.example import simulate_felled_trees
from tests.browser.driver import User, serve

STEERED = """
import os, pathlib, time
from forest_core.cli import main
from forest_core.site.analysis import ANALYSIS as SITE
from forest_core.volume.analysis import ANALYSIS

folder = pathlib.Path(os.environ["STEERING"])

def steered(name, work):
    def run(*arguments):
        if (folder / f"{name}.fails").exists():
            raise ValueError("Fazenda " + "Secreta")
        try:
            while (folder / f"{name}.waits").exists():
                arguments[-1](0.5, "Held up")
                time.sleep(0.02)
        finally:
            (folder / f"{name}.ended").touch()
        return work(*arguments)
    return run

object.__setattr__(ANALYSIS, "fit", steered("fit", ANALYSIS.fit))
object.__setattr__(SITE.application, "run", steered("apply", SITE.application.run))
main()
"""


@pytest.fixture
def visitor(window, tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        serve([sys.executable, "-c", STEERED, "--port"], log=log, STEERING=str(tmp_path)) as (url, _),
    ):
        user = User(window, url)
        yield user
        user.page.close()


def test_a_fault_is_ours_and_can_be_run_again(visitor, window, tmp_path):
    (tmp_path / "fit.fails").touch()
    visitor.expects_a_fault = True
    assert "a fault in Forest Workbench, not in your file" in visitor.open("volume_shootout").problems
    log = (tmp_path / "log").read_text()
    assert "ValueError" in log and "in run" in log and "Secreta" not in log + visitor.text

    (tmp_path / "fit.fails").unlink()
    other = User(window, visitor.url).open("volume_shootout")
    assert other.figure("Trees used") == visitor.run().figure("Trees used") == "2,307"
    other.page.close()


def test_work_can_be_cancelled_and_stops_when_its_visitor_has_gone(visitor, tmp_path):
    visitor.open("site_classification")
    (tmp_path / "apply.waits").touch()
    visitor.click("Try a simulated file", with_queue=False)
    assert "Held up" in visitor.text
    assert "stopped before it finished" in visitor.click("Cancel").text
    (tmp_path / "apply.waits").unlink()
    assert "The new classes" in visitor.click("Try again").text
    visitor.go_to("Volume shootout")

    simulate_felled_trees(60).to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "fit.waits").touch()
    (tmp_path / "fit.ended").unlink()
    visitor.upload(tmp_path / "mine.csv").click("Run", with_queue=False)
    expect(visitor.page.get_by_text("Held up")).to_be_visible()
    visitor.page.reload()
    for _ in range(600):
        if (tmp_path / "fit.ended").exists():
            break
        time.sleep(0.1)
    assert (tmp_path / "fit.ended").exists()
