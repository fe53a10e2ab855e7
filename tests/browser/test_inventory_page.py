import io
import json
import zipfile

import pandas as pd
import pytest

from forest_core import volume
from forest_core.analysis.catalog import CATALOG
from forest_core.cli import main
from forest_core.inventory.example import simulate_inventory
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list
from tests.browser.driver import VOLUME_FORMULA
from tests.saved.fits import SAMPLES

MODEL = "A saved model"


def table_of(user, name):
    with zipfile.ZipFile(io.BytesIO(user.download("inventory.zip"))) as archive:
        return pd.read_csv(archive.open(name))


def test_a_real_inventory_gets_the_same_total_from_volume_and_from_taper(user, shared):
    user.open("volume_shootout").upload(shared / "data/volume/forestmangr_exfm19.csv").run().hand_over()
    user.upload(shared / "data/volume/forestmangr_exfm9.csv").explain_codes(dead="F", sound="DN").run()
    by_volume_m3 = table_of(user, "stands.csv")["total_m3"].sum()

    user.panel("Models").click("Remove model")
    user.go_to("Taper explorer").upload(shared / "data/taper/forestmangr_exfm7.csv").run().hand_over().run()
    assert table_of(user, "stands.csv")["total_m3"].sum() == pytest.approx(by_volume_m3, rel=0.05)
    assert "Products" in user.tabs


def test_a_code_that_a_new_list_adds_is_asked_about(user, shared, tmp_path):
    trees = pd.read_csv(first := shared / "data/volume/forestmangr_exfm9.csv")
    trees.loc[trees.index[trees["OBS"] == "N"][::6], "OBS"] = "M"
    trees.to_csv(second := tmp_path / "list.csv", index=False)
    felled = shared / "data/volume/forestmangr_exfm19.csv"
    expected = volume.analyze(felled, apply=second, dead_codes="F,M").applied.headlines[0]

    user.open("volume_shootout").upload(felled).run().hand_over().upload(first).explain_codes(dead="F", sound="DN")
    user.upload(second)
    assert "Code “M”" in user.questions
    assert "Code “F”" not in user.questions
    assert user.explain_codes(dead="M").run().figure(expected.label) == expected.value


def test_a_downloaded_model_gives_on_the_page_what_it_gives_by_the_command(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_felled_trees(120).to_csv("felled.csv", index=False)
    example_tree_list(6).to_csv("standing.csv", index=False)
    (tmp_path / "model.json").write_bytes(
        user.open("volume_shootout").upload("felled.csv").run().download("model.json")
    )
    (tmp_path / "cut.json").write_bytes((tmp_path / "model.json").read_bytes()[:-50])

    user.open(CATALOG["inventory"].page).upload("standing.csv").panel("Models").upload("cut.json", MODEL)
    assert "damaged" in user.problems
    archive = zipfile.ZipFile(io.BytesIO(user.upload("model.json", MODEL).run().download("inventory.zip")))
    assert main(["run", "inventory", "standing.csv", "--using", "model.json", "--out", "out"]) == 0
    for path in (tmp_path / "out").glob("*.csv"):
        assert archive.read(path.name) == path.read_bytes(), path.name


@pytest.mark.parametrize(("key", "model"), [("site", "schumacher"), ("increment", "anfis")])
def test_a_saved_model_is_applied_with_no_fit(user, key, model):
    file, saved = SAMPLES / f"{key}.csv", SAMPLES / f"1_{key}_{model}_recommended.json"
    expected = CATALOG[key].analyze(file, using=saved).headlines[0]
    user.open(CATALOG[key].page).panel("Data").unfold("Use a saved model").upload(saved, MODEL).upload(file).run()

    assert user.figure(expected.label) == expected.value
    assert "Leaderboard" not in user.tabs


def test_a_table_of_equations_joins_the_contest(user, tmp_path):
    simulate_felled_trees(120).to_csv(tmp_path / "felled.csv", index=False)
    (tmp_path / "ours.csv").write_text("name;unidade;equação\nGeral;m3;0.00005*D^2*H\n", encoding="cp1252")
    user.open("volume_shootout").upload(tmp_path / "felled.csv").unfold("Use a saved model")
    assert "Refit" in user.upload(tmp_path / "ours.csv", MODEL).run().text


def test_a_list_of_stands_joins_and_the_plots_go_on_to_site_classification(user, tmp_path):
    trees = simulate_inventory(stands=10, plots_per_stand=3)
    stands = trees[["stand", "stand_area_ha"]].drop_duplicates()
    trees.drop(columns="stand_area_ha").to_csv(tmp_path / "trees.csv", index=False)
    stands.to_csv(tmp_path / "stands.csv", index=False)

    user.open(CATALOG["inventory"].page).upload(tmp_path / "trees.csv").unfold("Add a list of plots or stands")
    user.upload(tmp_path / "stands.csv", "A list of plots or stands")
    user.panel("Models").type(VOLUME_FORMULA, "0.00004*D^2*H").run()
    assert table_of(user, "stands.csv")["area_ha"].sum() == pytest.approx(stands["stand_area_ha"].sum())

    user.click("Classify the sites").run()
    assert json.loads(user.download("run.json"))["analysis"] == "site"
    assert "Plots of the inventory" in user.text


def test_a_prism_cruise_and_then_permanent_plots_with_no_model(user, shared):
    folder = shared / "data/inventory"
    user.open("inventory").upload(folder / "maine_cruise_trees.csv").unfold("Add a list of plots or stands")
    user.upload(folder / "maine_cruise_points.csv", "A list of plots or stands").answer("Ht (ft)").confirm()
    user.unfold("About this file").type("Prism factor (ft²/acre)", 20).panel("Settings").type("Smallest DBH (cm)", 11.6)
    assert "88.722 ft²/acre, with a standard error of 1.987" in user.run().text

    user.panel("Data").click("Remove list").upload(folder / "comp3_eucalyptus_long.csv")
    user.answer("age (years)").answer("leave it unused").answer("area (m²)").panel("Settings").type(
        "Smallest DBH (cm)", 0
    )
    assert "19.71 m²/ha" in user.run().text and "the first gave 5.45 m²/ha" in user.text
