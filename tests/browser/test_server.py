import sys

import pytest
from playwright.sync_api import expect

from forest_core.analysis.catalog import CATALOG
from forest_core.volume.example import simulate_felled_trees
from tests.browser.driver import User, serve

AS_ON_COMMUNITY_CLOUD = [
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "app.py",
    "--server.address=localhost",
    "--server.port",
]


@pytest.mark.parametrize("entry", CATALOG.values(), ids=CATALOG)
def test_a_deep_link_to_a_cold_server_opens_the_page_inside_the_app(browser, entry):
    with serve(AS_ON_COMMUNITY_CLOUD) as (url, _):
        user = User(browser, url)
        user.page.goto(f"{url}/{entry.page}")
        user.page.get_by_text("How it works").wait_for()
        user.page.get_by_test_id("stSidebarNav").wait_for()
        links = user.page.get_by_test_id("stSidebarNav").get_by_role("link").all_inner_texts()

        assert [link.strip() for link in links] == ["Home", *(one.title for one in CATALOG.values())]
        expect(user.page.get_by_text("25MB per file").first).to_be_visible()
        user.page.context.close()


def test_the_home_page_says_what_each_analysis_answers_and_needs(user):
    text = user.open().unfold("The papers behind").text
    assert user.page.locator("img.sketch").evaluate_all("all => all.filter(one => one.naturalWidth).length") == 6
    for entry in CATALOG.values():
        assert entry.question in text and entry.needs[1:] in text and entry.paper in text


def test_an_upload_reaches_neither_disk_nor_log(browser, tmp_path):
    """Python's audit hook sees every file that the server opens for writing, even one that is deleted at once."""
    watcher = (
        "import os, sys; from forest_core.cli import main; sys.dont_write_bytecode = True; "
        "sys.addaudithook(lambda event, args: event == 'open' and args[2] & (os.O_WRONLY | os.O_RDWR) "
        "and os.write(1, f'wrote {args[0]}\\n'.encode())); main()"
    )
    trees = simulate_felled_trees(40_000).assign(project="Fazenda Secreta")
    trees.to_csv(tmp_path / "large.csv", index=False)
    log_file = tmp_path / "server.log"
    with log_file.open("w") as log, serve([sys.executable, "-c", watcher, "--port"], log=log) as (url, _):
        user = User(browser, url).open("volume_shootout").wait_for_results()
        at_start = log_file.read_text()
        user.upload(tmp_path / "large.csv").more_settings().choose("Models to compare", "Spurr").run()
        for name in ("volume.zip", "volume_tables.xlsx", "volume_report.html"):
            assert user.download(name)
        user.page.context.close()

    assert (tmp_path / "large.csv").stat().st_size > 2**20  # which Streamlit would spool to a temporary file
    assert log_file.read_text() == at_start
