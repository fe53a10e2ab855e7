"""What every page promises, tried on the volume page."""

import io
import json
import zipfile

import pandas as pd
from playwright.sync_api import expect

from forest_core.cli import main
from forest_core.volume.example import simulate_felled_trees
from tests.browser.driver import User

TREES = simulate_felled_trees(90, seed=3).drop(columns=["project", "age_years"])


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def only_spurr(user):
    return user.more_settings().choose("Models to compare", "Spurr")


def test_a_result_survives_other_pages_and_never_outlives_its_settings(user, tmp_path):
    user.open("volume_shootout").upload(saved(TREES, tmp_path / "mine.csv"))
    only_spurr(user).run().go_to("Home").go_to("Volume shootout")
    assert "mine.csv" in user.text
    assert user.figure("Trees used") == "90"
    assert "Use Spurr." in user.text

    user.more_settings().type("Random seed", 5)
    assert "have changed" in user.text
    assert "Use Spurr." not in user.text


def test_a_run_goes_on_while_the_page_is_left_and_can_be_cancelled(user, tmp_path):
    user.open("volume_shootout").upload(saved(simulate_felled_trees(30_000), tmp_path / "large.csv"))
    assert "stopped before it finished" in user.click("Run", with_queue=False).click("Cancel").text

    only_spurr(user).click("Run", with_queue=False)
    assert user.go_to("Home").go_to("Volume shootout").wait_for_results().figure("Trees used") == "30,000"


def test_one_corrected_cell_in_a_large_file_changes_the_result(user, tmp_path):
    trees = simulate_felled_trees(100_000)[["dbh_cm", "height_m", "volume_m3"]]
    only_spurr(user.open("volume_shootout").upload(saved(trees, tmp_path / "large.csv"))).run()
    before = user.download("leaderboard.csv")

    trees.loc[61_234, "volume_m3"] *= 1.2
    (tmp_path / "corrected").mkdir()
    user.upload(saved(trees, tmp_path / "corrected/large.csv"))
    expect(user.page.get_by_text("have changed")).to_be_visible()
    assert user.run().download("leaderboard.csv") != before


def test_a_unit_that_cannot_be_told_is_asked_for(user, tmp_path):
    in_mm = TREES.assign(dbh_cm=10 * TREES["dbh_cm"]).rename(columns={"dbh_cm": "DAP"})
    user.open("volume_shootout").upload(saved(in_mm, tmp_path / "mm.csv"))
    assert "DBH: DAP (cm)" in user.questions
    assert only_spurr(user.answer("DBH: DAP (mm)")).run().figure("Trees used") == "90"


def test_bad_files_get_a_message_and_a_sheet_can_be_chosen(user, tmp_path):
    user.open("volume_shootout").upload(saved(TREES.head(5), tmp_path / "five.csv"))
    assert "12 trees" in user.problems
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    assert "cannot be read as a table" in user.upload(tmp_path / "photo.csv").problems

    with pd.ExcelWriter(tmp_path / "two.xlsx") as workbook:
        TREES.to_excel(workbook, sheet_name="North", index=False)
        TREES.head(40).to_excel(workbook, sheet_name="South", index=False)
    assert "The first rows of 40" in user.upload(tmp_path / "two.xlsx").answer("South").unfold("Columns and units").text
    assert "The first rows of 90" in user.unfold("File options").choose("Sheet", "North").text


def test_the_page_and_the_command_share_recipes_and_files(user, tmp_path):
    file = saved(TREES.rename(columns={"height_m": "tall"}), tmp_path / "felled.csv")
    flags = "--column height=tall --set models=stoate,xgboost --set model=xgboost --set seed=9"
    assert main(["run", "volume", str(file), *flags.split(), "--out", str(tmp_path / "out")]) == 0

    user.open("volume_shootout").upload(file).unfold("Use a recipe")
    user.upload(tmp_path / "out/run.json", "The run.json of an earlier run").run()
    archive = zipfile.ZipFile(io.BytesIO(user.download("volume.zip")))

    by_page = {name: archive.read(name) for name in archive.namelist()}
    by_command = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    recipes = [json.loads(files.pop("run.json")) | {"seconds": None} for files in (by_page, by_command)]
    assert by_page == by_command
    assert recipes[0] == recipes[1]


def test_users_text_stays_text_and_nothing_leaves_this_computer(user, url, tmp_path):
    awkward = ["=1+1", "<b>x</b>", "D*H*age", f"![a]({url}/fetched.png)", ":smile:", "www.a.example"]
    header = "**clone** <img src=fetched.png> $x$"
    trees = TREES.assign(clone=awkward * 15).rename(columns={"clone": header}).astype({"dbh_cm": object})
    trees.loc[0, "dbh_cm"] = awkward[3][:6] + "*x*"
    requests = []
    user.page.on("request", lambda request: requests.append(request.url))

    user.open("volume_shootout").upload(saved(trees, tmp_path / "awkward.csv")).unfold("Columns and units")
    user.choose("Stratum", header).run().tab("Spread").panel("Data")
    assert f"Stratum: {header}" in user.text
    assert "![a](h*x*" in user.text
    assert set(awkward) <= set(user.page.locator(".ytick text").all_text_contents())

    (tmp_path / "report.html").write_bytes(user.download("volume_report.html"))
    user.page.context.set_offline(True)
    user.page.goto((tmp_path / "report.html").as_uri())
    expect(user.page.locator(".js-plotly-plot")).to_have_count(5)
    assert set(awkward) <= set(user.page.locator(".ytick text").all_text_contents())
    assert [one for one in requests if "fetched" in one or not one.startswith((url, "file:", "blob:", "data:"))] == []


def test_one_visitor_never_sees_anothers_file(user, browser, url, tmp_path):
    only_spurr(user.open("volume_shootout").upload(saved(TREES, tmp_path / "secret.csv"))).run()
    other = User(browser, url).open("volume_shootout").wait_for_results()

    assert (user.figure("Trees used"), other.figure("Trees used")) == ("90", "2,307")
    assert "simulated example" in other.text
    other.page.context.close()
