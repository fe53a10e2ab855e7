"""What is handed over: stands, their stock, their quality and their mass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError, inventory, site
from forest_core.export.csv_files import csv_bytes
from forest_core.export.report import report_html
from forest_core.inventory.example import example_model, simulate_inventory

FORMULA = {"volume_formula": "0.0005*D^2.2"}
TREES = simulate_inventory(stands=6, plots_per_stand=3, dates=1)
STANDS = TREES[["project", "stand", "stand_area_ha"]].drop_duplicates()
BARE = pd.DataFrame({"project": ["North", "West"], "stand": [7, 8], "stand_area_ha": [30.0, 5.0]})


def code_of(trees, **given):
    with pytest.raises(InputError) as raised:
        inventory.analyze(trees, **given)
    return raised.value.code


@settings(max_examples=8)
@given(st.integers(0, 99), st.sampled_from(["stand", "stratum"]))
def test_stands_add_up_to_the_forest_and_areas_to_the_files(seed, area_of):
    trees = simulate_inventory(stands=6, plots_per_stand=3, dates=2, seed=seed).query("plot % 5 != 0")
    trees = trees.assign(species=np.where(trees["tree"] % 3, "Pine", "Oak"))
    if area_of == "stratum":
        trees = trees.drop(columns="stand_area_ha").assign(area_ha=trees["project"].map({"North": 70, "South": 200}))
    tables = inventory.analyze(trees, {"stratum": "project"}, **FORMULA, area_of=area_of).tables
    stands, whole = tables["stands"], tables["inventory"].iloc[-1]
    area_ha = 270 if area_of == "stratum" else trees.groupby("stand")["stand_area_ha"].first().sum()

    assert [stands["area_ha"].sum(), whole["area_ha"]] == pytest.approx([area_ha] * 2)
    assert [stands["total_m3"].sum(), tables["inventory"]["total_m3"][:-1].sum()] == pytest.approx(
        [whole["total_m3"]] * 2
    )
    assert tables["stand_and_stock"]["volume_m3_ha"].sum() == pytest.approx(whole["mean_m3_ha"])
    assert set(tables["stand_and_stock"]["species"]) == {"Oak", "Pine"}
    by_stand = tables["stand_and_stock_by_stand"].groupby("stand", sort=False)["density_trees_ha"].sum()
    assert list(by_stand) == pytest.approx(list(stands["density_trees_ha"]))


@pytest.mark.parametrize("in_a_list", [False, True])
def test_a_stand_with_no_plot_takes_its_stratums_mean_and_widens_the_error(in_a_list):
    if in_a_list:
        trees = TREES.drop(columns=["project", "stand_area_ha"])
        result = inventory.analyze(trees, plots=pd.concat([STANDS, BARE]), **FORMULA)
    else:
        result = inventory.analyze(pd.concat([TREES, BARE]), **FORMULA)
    alone = inventory.analyze(TREES, **FORMULA)
    stands, north = result.stands.set_index("stand"), alone.stands.query("stratum == 'North'")

    assert set(stands.index[stands["from_stratum_mean"]]) == {"7", "8"}
    assert stands.loc["7", "volume_m3_ha"] == pytest.approx(north["total_m3"].sum() / north["area_ha"].sum())
    assert stands.loc["8", "volume_m3_ha"] == pytest.approx(alone.totals["mean_m3_ha"].iloc[-1])
    whole = result.totals.iloc[-1]
    assert [whole["area_ha"], whole["total_m3"]] == pytest.approx(
        [STANDS["stand_area_ha"].sum() + 35, stands["total_m3"].sum()]
    )
    assert whole["sampling_error_percent"] > 1.2 * alone.totals["sampling_error_percent"].iloc[-1]
    assert report_html("inventory", result)


def test_points_with_no_tree_count_when_only_the_list_has_them():
    trees = pd.DataFrame({"Point": [1, 1, 1, 2], "dbh_in": [12, 8.5, 24, 12]})
    points = b"plot;stand;baf (ft2/acre)\n1;A;20,0\n2;A;20,0\n3;A;20,0\n4;B;20,0\n"
    result = inventory.analyze(trees, plots=points)
    per_acre = 0.3048**2 / 0.40468564224

    assert list(result.plot_table["basal_area_m2_ha"] / per_acre) == pytest.approx([60, 20, 0, 0])
    assert result.totals["basal_area_m2_ha"].item() / per_acre == pytest.approx(20)
    assert list(result.stands["plots"]) == [3, 1]
    typed = inventory.analyze(trees, plots=b"plot\n1\n2\n3\n4\n", baf_ft2_acre=20)
    assert typed.totals["basal_area_m2_ha"].item() / per_acre == pytest.approx(20)


@pytest.mark.parametrize(
    ("listed", "code"),
    [
        (STANDS.head(5), "not_listed"),
        (pd.concat([STANDS, STANDS]), "listed_twice"),
        (STANDS[["stand_area_ha"]].assign(x=1), "no_shared_labels"),
    ],
)
def test_a_list_that_does_not_fit_the_trees_is_refused(listed, code):
    assert code_of(TREES.drop(columns=["project", "stand_area_ha"]), plots=listed) == code


def test_quality_by_hand_and_stems_apart_from_trees():
    rows = [
        (1, 1, 20, ""),
        (1, 2, 12, ""),
        (2, 1, 18, "Q"),
        (3, 1, None, ""),
        (4, 1, 15, "M"),
        (5, 1, 22, ""),
        (6, 1, 19, ""),
    ]
    trees = pd.DataFrame(rows, columns=["tree", "stem", "dbh", "status"]).assign(
        stand="A", plot=1, plot_area_m2=100, owner="Mill"
    )
    stand = inventory.analyze(trees, {"carry": "owner"}, dead_codes="M", broken_codes="Q").stands.iloc[0]

    assert list(stand[["density_trees_ha", "individuals_per_ha", "owner"]]) == [500, 400, "Mill"]
    assert list(stand[["gaps_percent", "dead_percent", "broken_percent", "forked_percent"]]) == pytest.approx(
        [100 / 6, 100 / 6, 25, 25]
    )


def test_plots_to_measure_again_are_named_with_their_reasons():
    trees = simulate_inventory(stands=1, plots_per_stand=8, dates=2).dropna(subset="dbh_cm").astype({"dbh_cm": object})
    now = trees[trees["date"] > "2023"]
    first = now.groupby("plot").head(1).index
    trees.loc[now.index[now["plot"] == 1], "height_m"] = np.nan
    trees.loc[first[1], "dbh_cm"] -= 4
    trees.loc[first[2], "dbh_cm"] = "1O.5"
    trees = trees.assign(plot_area_m2=trees["plot_area_m2"].mask(trees["plot"] == 4, 200))
    found = inventory.analyze(trees, volume_formula="0.00004*D^2*H").plots_to_check.query("code != 'not_found'")
    assert dict(zip(found["plot"], found["code"], strict=True)) == {
        "1": "no_heights",
        "2": "shrunk",
        "3": "bad_cells",
        "4": "odd_basal_area",
    }


def test_several_models_work_at_once_and_each_figure_says_what_it_is():
    result = inventory.analyze(
        TREES, **FORMULA, under_bark_formula="0.0004*D^2.2", equations="jenkins_2003_pine", root_shoot_ratio=0.25
    )
    summary, tree = result.summary.set_index("quantity"), result.trees.iloc[0]

    assert summary.loc["volume_under_bark_m3_ha", "mean"] == pytest.approx(0.8 * summary.loc["volume_m3_ha", "mean"])
    assert tree["biomass_kg"] == pytest.approx(1.25 * np.exp(-2.5356) * tree["dbh_cm"] ** 2.4349)
    assert summary.loc["co2_t_ha", "mean"] == pytest.approx(summary.loc["biomass_t_ha", "mean"] * 0.47 * 44 / 12)
    assert (
        "over bark" in summary.loc["volume_m3_ha", "meaning"]
        and "under bark" in summary.loc["volume_under_bark_m3_ha", "meaning"]
    )
    assert "No error is known" in " ".join(result.notes)
    assert code_of(TREES, **FORMULA, using=example_model()) == "two_models_alike"


def test_mass_from_wood_density_goes_by_the_volume_under_bark():
    trees = TREES.assign(**{"wood density (kg/m³)": np.where(TREES["stand"] == 1, np.nan, 500)})
    stands = inventory.analyze(trees, under_bark_formula="0.0004*D^2.2", wood_density_g_cm3=0.4).stands
    assert list(stands["biomass_t_ha"] / stands["volume_m3_ha"]) == pytest.approx([0.4, *[0.5] * 5])
    assert code_of(trees, under_bark_formula="0.0004*D^2.2") == "density_missing"

    over_bark = inventory.analyze(TREES, **FORMULA, wood_density_g_cm3=0.5)
    assert "biomass_t_ha" not in over_bark.stands and over_bark.data.findings[-1].code == "mass_needs_bark"
    stands = inventory.analyze(TREES, **FORMULA, wood_density_g_cm3=0.5, bark_percent=20).stands
    assert list(stands["biomass_t_ha"] / stands["volume_m3_ha"]) == pytest.approx([0.4] * 6)


def test_the_plots_go_on_to_site_classification_with_their_area():
    result = inventory.analyze(simulate_inventory(), **FORMULA)
    classes = site.analyze(csv_bytes(result.for_site), area_of="plot", classify="stand", maps=1, epochs=20).classes
    assert list(classes["area_ha"]) == pytest.approx(list(result.stands["area_ha"]))
    assert list(classes["dominant_height_m"]) == pytest.approx(list(result.stands["dominant_height_m"]))


def test_the_report_opens_with_its_summary():
    html = report_html("inventory", inventory.analyze(TREES, **FORMULA)).decode().partition("<body>")[2]
    first_page = html.partition("</section>")[0]
    assert (
        '<section class="summary">' in first_page
        and "the forest holds" in first_page
        and "The whole forest" in first_page
    )


def test_a_list_is_joined_by_farm_where_stand_numbers_restart_and_however_they_are_padded():
    trees = TREES.assign(stand=TREES["stand"] % 3 + 1)
    stands = trees[["project", "stand", "stand_area_ha"]].drop_duplicates()
    assert stands["stand"].duplicated().any()
    padded = trees.drop(columns="stand_area_ha").assign(stand=trees["stand"].map("{:03}".format))
    found = inventory.analyze(padded, plots=stands.rename(columns={"project": "Fazenda"}), **FORMULA).stands

    assert list(found["total_m3"]) == pytest.approx(list(inventory.analyze(trees, **FORMULA).stands["total_m3"]))
    assert code_of(padded, plots=stands[1:]) == "not_listed"
    plots = trees[["project", "stand", "plot", "plot_area_m2", "stand_area_ha"]].drop_duplicates()
    with_an_empty = inventory.analyze(padded, plots=pd.concat([plots, plots[:1].assign(plot=99)]), **FORMULA).stands
    assert sorted(with_an_empty["plots"]) == [3, 3, 3, 3, 3, 4]


def test_a_stratum_with_no_plot_keeps_its_area():
    trees = TREES.drop(columns="stand_area_ha").assign(area_ha=TREES["project"].map({"North": 70, "South": 200}))
    bare = pd.DataFrame({"project": ["North", "West", "West"], "stand": [7, 8, 9], "area_ha": [70, 50, 50]})
    result = inventory.analyze(pd.concat([trees, bare]), area_of="stratum", **FORMULA)
    assert result.totals["area_ha"].iloc[-1] == result.stands["area_ha"].sum() == pytest.approx(320)


def test_a_stand_with_no_plot_has_no_increment_and_is_doubted_if_of_another_age():
    result = inventory.analyze(pd.concat([TREES, BARE.assign(age_years=1, date=TREES["date"][0])]), **FORMULA)
    assert list(result.stands.query("from_stratum_mean")["mean_increment_m3_ha_year"].isna()) == [True, True]
    assert "much older or younger ones: 2" in result.answer


def test_a_stand_with_no_equation_is_blank_and_not_zero():
    equations = pd.DataFrame({"project": ["North"], "unit": "m3", "formula": FORMULA["volume_formula"]})
    tables = inventory.analyze(TREES, using=equations).tables
    for table in (tables["stands"], tables["plots"]):
        is_north = table["stratum"].str.contains("North")
        assert list(table["no_equation_percent"]) == pytest.approx(list(100 * ~is_north))
        assert list(table["volume_m3_ha"].notna()) == list(is_north)
    assert tables["stands"]["total_m3"].sum() == pytest.approx(tables["inventory"]["total_m3"].iloc[-1])


def test_a_lost_row_sends_the_crew_to_its_own_plot_only():
    trees = TREES.assign(stand=TREES["stand"] % 3, plot=(TREES["plot"] - 1) % 3).astype({"dbh_cm": str})
    trees.loc[0, "dbh_cm"] = "1x"
    assert list(inventory.analyze(trees, **FORMULA).plots_to_check["code"]).count("bad_cells") == 1


def test_more_wood_under_bark_than_over_it_is_pointed_out():
    under = pd.DataFrame({"bark": ["under"], "unit": "m3", "formula": "0.00055*D^2.2"})
    findings = {one.code: one.values for one in inventory.analyze(TREES, using=under, **FORMULA).data.findings}
    assert findings["more_under_bark"]["percent"] == pytest.approx(10)
