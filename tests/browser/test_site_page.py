import io

import pandas as pd
import pytest

from forest_core import site
from forest_core.site.example import simulate_next_year, simulate_stands

PAGE = "site_classification"


def test_upload_click_a_hexagon_and_classify_next_year(user, tmp_path):
    simulate_stands(60, seed=4).to_csv(tmp_path / "stands.csv", sep=";", decimal=",", index=False)
    simulate_next_year(60, seed=4).to_csv(tmp_path / "next.csv", index=False)
    expected = site.analyze(tmp_path / "stands.csv", apply=tmp_path / "next.csv").tables

    user.open(PAGE).upload(tmp_path / "stands.csv").run()

    assert user.figure("Stands classified") == "60"
    assert list(pd.read_csv(io.BytesIO(user.download("classes.csv")))["som_class"]) == list(
        expected["classes"]["som_class"]
    )
    for tab, words in [("Curves", "Class limits"), ("Agreement", "kappa"), ("Map quality", "U-matrix")]:
        assert words in user.tab(tab).text

    neuron = expected["classes"]["neuron"].mode()[0]
    hexagon = user.tab("Map").hexagon(neuron)
    hexagon.hover(force=True)
    user.page.get_by_text(f"Hexagon {neuron}:").wait_for()
    with user.rerun():
        user.page.mouse.down()
        user.page.mouse.up()
    listed = pd.read_csv(io.BytesIO(user.download("hexagon.csv")), dtype=str)
    assert list(listed["stand"]) == list(expected["classes"].query("neuron == @neuron")["stand"])

    user.upload(tmp_path / "next.csv", "Classify another file")
    applied = pd.read_csv(io.BytesIO(user.download("applied_classes.csv")))
    assert list(applied["site_index_m"]) == pytest.approx(list(expected["applied_classes"]["site_index_m"]))


def test_real_files_need_at_most_the_unit_of_their_ages(user, shared):
    assert user.open(PAGE).upload(shared / "data/site/manejo_ifc.csv").run().figure("Plots classified") == "483"
    user.upload(shared / "data/site/forestmangr_exfm14.csv").answer("(months)")
    assert user.run().figure("Plots classified") == "171"


def test_young_plots_are_asked_for_an_index_age(user, shared):
    user.open(PAGE).upload(shared / "data/site/forestmangr_exfm17.csv").answer("(months)")
    assert "Index age" in user.questions

    assert user.fill_in("Index age (months)", 64).run().figure("Plots classified") == "35"


def test_feet_and_years(user, shared):
    user.open(PAGE).upload(shared / "data/site/r_loblolly.csv")
    user.unfold("Columns and units").choose("Plot", "Seed")
    for role, unit in [("Age", "years"), ("Dominant height", "ft")]:
        user.page.get_by_role("combobox", name=f"Unit of {role}").click()
        with user.rerun():
            user.page.get_by_role("option", name=unit, exact=True).click()

    assert user.type("Index age (months)", 300, nth=-1).run().figure("Mean site index") == "18.4 m"
