"""What is on screen is what was used, and it stays until the user changes it."""

import io
import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from forest_core import breeding, increment, taper, volume
from forest_core.analysis.catalog import CATALOG
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.export.recipe import recipe_bytes
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.site.example import simulate_stands
from forest_core.taper import inventory as pines
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees
from tests.browser.driver import SECOND_STEPS, User

FIRST_FILES = {
    "site": simulate_stands(40),
    "volume": simulate_felled_trees(150).assign(project="P01", clone=["C01", "C02", "C03"] * 50),
    "taper": simulate_sections(20),
    "increment": simulate_remeasured_plots(10),
}


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def table_of(user, name):
    return pd.read_csv(io.BytesIO(user.download(name)))


def settings_of(user):
    return json.loads(user.download("run.json"))["settings"]


def with_first_file(user, key, folder):
    return user.open(CATALOG[key].page).upload(saved(FIRST_FILES[key], folder / "first.csv")).run()


def with_both_files(user, key, folder):
    second = CATALOG[key].load().application.file.simulate().head(200)
    return with_first_file(user, key, folder).upload(saved(second, folder / "second.csv"), SECOND_STEPS[key])


def test_dead_trees_of_a_tree_list_stay_dead(user, shared):
    file = shared / "data/increment/fia_ri_tree.csv"
    user.open("increment_modeling").upload(file).more_settings().choose("Models to compare", "Linear model").run()
    user.upload(file, SECOND_STEPS["increment"])
    before, trees = user.figure("Basal area (m²/ha)"), table_of(user, "projection.csv")

    assert user.tab("Growth curves").figure("Basal area (m²/ha)") == before
    pd.testing.assert_frame_equal(table_of(user, "projection.csv"), trees)
    assert set(pd.read_csv(file)["STATUSCD"][trees["row"] - 2]) == {1}


@pytest.mark.parametrize("key", SECOND_STEPS)
def test_a_second_file_outlasts_a_refit_and_a_change_of_tab(user, key, tmp_path):
    with_both_files(user, key, tmp_path).more_settings().type("Random seed", 4).run().tab("Diagnostics")
    recipe = json.loads(user.download("run.json"))

    assert "second.csv" in user.text
    assert recipe["apply_file_digest"] and recipe["settings"]["seed"] == 4


def test_a_file_outlasts_the_explorer_without_data(user, tmp_path):
    with_first_file(user, "taper", tmp_path).toggle("No data").toggle("No data").tab("Errors")
    assert user.figure("Trees used") == "20"


def test_a_price_outlasts_a_new_model_and_another_page(user, tmp_path):
    with_first_file(user, "taper", tmp_path).hand_over().upload(
        saved(pines.example_tree_list(3), tmp_path / "list.csv")
    )
    user.panel("Settings").type("Price, row 3", 100).run()
    user.go_to("Taper explorer").more_settings().type("Random seed", 4).run().hand_over()
    expect(user.field("Price, row 3")).to_have_value("100")
    user.run().tab("Products")
    pulp = table_of(user, "product_totals.csv").iloc[2]

    assert pulp["value_per_ha"] / pulp["volume_m3_ha"] == pytest.approx(100)


def test_a_decimal_comma_is_read_and_an_empty_cell_is_named(user):
    user.open("taper_explorer").hand_over().panel("Settings").type("Price, row 3", "28,5").run()
    assert settings_of(user)["products"][2]["price_per_m3"] == 28.5

    assert not user.panel("Settings").click("Add a product").problems
    user.type("Length (m), row 2", "")
    assert "entry 2, “Length (m)” cannot be empty" in user.problems
    assert user.field("Product, row 2").input_value() == "Small sawlog"
    assert "ZIP" not in user.text
    products = settings_of(user.type("Length (m), row 2", "3,7").run())["products"]
    assert [one["length_m"] for one in products] == [4.1, 3.7, 2.4]


def test_a_real_forest_meets_the_simulated_model_only_when_asked_and_says_so(user, tmp_path):
    trees = CATALOG["volume"].load().application.file.simulate()
    user.open("inventory").upload(saved(trees, tmp_path / "mine.csv")).go_to("Volume shootout").hand_over()
    assert "fitted to simulated data" in user.questions
    assert "the forest holds" not in user.text

    warning = "these figures do not describe your forest"
    assert warning in user.click("Go on anyway").run().text
    assert warning in user.download("simulated_inventory_report.html").decode()
    assert set(table_of(user.tab("Stands"), "stands.csv")["simulated"]) == {"yes"}


def test_lower_is_better_holds_for_its_own_trait(user, tmp_path):
    trees = simulate_progeny_trial(30, 4, 4).query("age_years == 6 and dbh_cm > 0")
    file = saved(trees[["block", "family", "tree", "dbh_cm"]].assign(rust=trees["height_m"]), tmp_path / "trial.csv")
    expected = breeding.analyze(file, {"trait": "rust"}, selection_trait="dbh_cm").tables["selected_trees"]
    user.open("breeding_selection").upload(file).unfold("Columns and units").choose("Traits", "rust").run()

    user.toggle("Lower is better").choose("Select for", "DBH").tab("Trees")
    assert list(table_of(user, "selected_trees.csv")["row"]) == list(expected["row"])
    assert not user.page.get_by_label("Lower is better", exact=True).is_checked()
    assert settings_of(user.choose("Select for", "rust"))["lower_is_better"]


def test_a_typed_curve_is_used_and_limits_hold_for_their_index_age(user, tmp_path):
    with_first_file(user, "site", tmp_path).choose("Curve in use", "Chapman-Richards").type(
        "Class limits (m)", "26; 29"
    )
    user.more_settings().type("Your curve's coefficients", "-29,24").run()
    assert "By your curve" in user.text
    assert settings_of(user)["class_limits_m"] == [26, 29]

    user.panel("Settings").type("Index age (months)", 48).run()
    assert user.field("Class limits (m)").input_value() == ""
    assert table_of(user.tab("Curves"), "class_limits.csv")["from_m"].max() < 26
    assert settings_of(user.panel("Settings").type("Index age (months)", "").run())["class_limits_m"] == [26, 29]


def test_the_chosen_stratum_outlasts_a_change_of_tab(user, tmp_path):
    with_first_file(user, "volume", tmp_path).tab("Equations").choose("Equation", "Schumacher-Hall by stratum")
    equations = volume.analyze(tmp_path / "first.csv").tables["equations"].set_index(["model", "stratum"])
    stratum = equations.loc["schumacher_hall_by_stratum"].index[-1]

    user.choose("Stratum", stratum).tab("Errors").tab("Equations")
    formula = equations.loc[("schumacher_hall_by_stratum", stratum), "spreadsheet_formula"]
    assert user.chosen("Stratum") == stratum
    assert formula in user.text
    assert formula.replace(".", ",") in user.toggle("CSVs with ; and decimal commas").text


def test_an_upper_diameter_stays_with_its_tree(user, tmp_path):
    with_first_file(user, "taper", tmp_path)
    trees = taper.analyze(tmp_path / "first.csv", models="kozak_1988").trees.sort_values("dbh_cm")
    thin, thick = (
        f"{one.name} · {one.dbh_cm:.1f} cm · {one.height_m:.1f} m" for one in trees.iloc[[0, -1]].itertuples()
    )
    user.choose("Tree", thick).toggle("Adjust to an upper diameter")
    volume_m3 = user.type("Measured at (m)", 8).type("Over bark (cm)", 26).figure("Volume of the piece")

    assert user.choose("Tree", thin).field("Over bark (cm)").input_value() == ""
    assert user.figure("Volume of the piece") < volume_m3
    assert user.choose("Tree", thick).figure("Volume of the piece") == volume_m3


def test_a_tap_lists_the_hexagon_that_was_tapped(browser, url):
    with browser.new_context(has_touch=True) as tablet:
        user = User(tablet, url).open("site_classification").tab("Map")
        for number in (30, 77, 5):
            with user.rerun():
                user.hexagon(number).tap(force=True)
            assert user.chosen("Hexagon to list") == str(number)
        assert user.tab("Classes").tab("Map").chosen("Hexagon to list") == "5"


def test_answers_outlast_a_corrected_file_with_one_more_column(user, tmp_path):
    trees = FIRST_FILES["increment"].drop(columns="plot_area_m2")
    user.open("increment_modeling").upload(saved(trees, tmp_path / "plots.csv")).fill_in("Plot area (m²)", "1,000")
    assert "Write 1000 or 1," in user.problems

    user.unfold("About this file").type("Plot area (m²)", 1000).upload(
        saved(trees.assign(crew=1), tmp_path / "new.csv")
    )
    assert "Plot area (m²): 1000" in user.text
    assert settings_of(user.run())["plot_area_m2"] == 1000

    user.upload(saved(FIRST_FILES["volume"], tmp_path / "wrong.csv")).upload(tmp_path / "new.csv")
    assert "Plot area (m²): 1000" in user.text


def test_a_recipes_answers_do_not_pass_to_another_sheet(user, tmp_path):
    trees = FIRST_FILES["increment"].drop(columns="plot_area_m2")
    (tmp_path / "run.json").write_bytes(
        recipe_bytes("increment", increment.analyze(trees, models="linear", plot_area_m2=1000))
    )
    other = trees.set_axis(["parcela", "arvore", "especie", "DAP1", "DAP2", "intervalo_anos", "estado"], axis=1)

    user.open("increment_modeling").panel("Data").unfold("Use a recipe")
    user.upload(tmp_path / "run.json", "The run.json of an earlier run").upload(saved(trees, tmp_path / "same.csv"))
    assert not user.questions
    assert "How large is a plot" in user.upload(saved(other, tmp_path / "other.csv")).questions


def test_what_was_said_of_the_example_does_not_pass_to_a_real_file(user, tmp_path):
    user.open("site_classification").type("Class limits (m)", "26; 29").panel("Settings").type("Index age (months)", 72)
    user.upload(saved(FIRST_FILES["site"], tmp_path / "mine.csv")).run()
    assert (settings_of(user)["class_limits_m"], settings_of(user)["index_age_months"]) == ([], 72)


def test_a_mistyped_setting_in_a_closed_tab_comes_forward_and_nothing_stands_in_for_it(user):
    user.open("increment_modeling").click("Try a simulated file").tab("Projection").type("Target DBH (cm)", "35 cm")
    assert "Years to" not in user.tab("Leaderboard").text
    assert "cannot be “35 cm”" in user.problems
    assert user.type("Target DBH (cm)", 35).figure("Years to 35 cm")
