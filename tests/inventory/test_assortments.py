import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, inventory, site, taper
from forest_core.export.csv_files import csv_bytes
from forest_core.taper.example import simulate_sections
from forest_core.taper.inventory import example_tree_list

SECTIONS, STANDING = simulate_sections(60), example_tree_list(6)


def cut(trees=STANDING, **settings):
    return taper.analyze(SECTIONS, apply=trees, models="kozak_1988", breast_height_m=1.2, **settings)


@pytest.fixture(scope="module")
def tables():
    return cut().tables


def test_each_trees_logs_kerfs_and_top_are_its_volume(tables):
    trees = tables["trees"].set_index("row")
    in_logs_m3 = tables["logs"].groupby("row")["volume_m3"].sum().reindex(trees.index, fill_value=0)

    assert list(in_logs_m3 + trees["kerf_m3"] + trees["top_m3"]) == pytest.approx(list(trees["volume_m3"]))
    assert (in_logs_m3[~trees["is_live"]] == 0).all()


def test_products_add_up_alike_by_log_plot_class_and_hectare(tables):
    logs = tables["logs"].merge(tables["trees"][["row", "plot", "stratum"]])
    by_plot = tables["products_by_plot"].set_index(["plot", "product"])["value_per_ha"]
    expected = logs.astype({"product": str}).groupby(["plot", "product"])["value"].sum() * 10_000 / 800
    assert by_plot[by_plot > 0].to_dict() == pytest.approx(expected.to_dict())

    strata = tables["inventory"].iloc[:-1].set_index("stratum")
    total = (logs.groupby("stratum")["value"].sum() / (strata["plots"] * 0.08) * strata["area_ha"]).sum()
    assert tables["products"]["total_value"].sum() == pytest.approx(total)
    assert tables["products_by_dbh_class"]["value_per_ha"].sum() * strata["area_ha"].sum() == pytest.approx(total)


def test_the_highest_value_is_worth_more_and_under_bark_holds_less(tables):
    ways = [cut(products="Pulp:6:2.4:28;Saw:16:3.1:55", cutting=way) for way in ("priority", "highest_value")]
    by_priority, for_value = (way.tables["products"]["total_value"].sum() for way in ways)
    assert for_value > 1.3 * by_priority
    share = cut(logs_under_bark=True).tables["trees"]["volume_m3"].sum() / tables["trees"]["volume_m3"].sum()
    assert 0.7 < share < 0.95


@pytest.mark.parametrize("cutting", ["priority", "highest_value"])
def test_trees_too_small_for_any_product_give_no_logs(cutting):
    result = cut(pd.DataFrame({"dbh": [3, 4], "height": [3, 1.1]}), cutting=cutting)
    assert result.tables["logs"].empty
    assert "Logs take 0%" in result.applied.answer


def test_the_plot_table_opens_in_site_classification(tables):
    plots = cut(STANDING.assign(age_years=40)).tables["plots"]
    classes = site.analyze(csv_bytes(plots), index_age_months=480, current_coefficients=[-200]).tables["classes"]
    assert sorted(classes["site_index_m"]) == pytest.approx(sorted(plots["dominant_height_m"]))


@pytest.mark.parametrize(
    ("products", "words"),
    [
        ("Saw:20:0:50", "entry 1, `length_m` cannot be “0”"),
        ("Saw:20:3", "one price"),
        ("A:9:2:1;A:8:2:1", "own name"),
    ],
)
def test_a_bad_product_is_named(products, words):
    with pytest.raises(InputError, match=words):
        cut(products=products)


@pytest.fixture(scope="module")
def pine_model():
    return taper.analyze(simulate_sections(40), breast_height_m=1.2, models="kozak_1988")


def two_species():
    trees = example_tree_list(4)
    return trees.assign(stand=trees["plot"], species=np.where(trees["tree"] % 2, "Red pine", "Larch")).drop(
        columns="area_ha"
    )


def test_products_by_stand_and_species_add_up_with_their_waste(pine_model):
    products = "Veneer:60:2.6:200;Saw:18-30:2.5-4:400/mbf:red pine;Pulp:6:2.4:30/t"
    tables = inventory.analyze(
        two_species(), using=pine_model, products=products, green_density_t_m3=0.9, log_rule="doyle"
    ).tables
    totals, by_stand, logs = tables["product_totals"].set_index("product"), tables["products_by_stand"], tables["logs"]

    assert totals["volume_m3_ha"][:-1].sum() == pytest.approx(totals.loc["Total", "volume_m3_ha"])
    assert totals.loc["Total", "volume_m3_ha"] == pytest.approx(tables["inventory"]["mean_m3_ha"].iloc[-1])
    assert totals.loc["Veneer", "note"].startswith("No stem is thick enough")
    assert totals.loc["Pulp", "value_per_ha"] == pytest.approx(30 * totals.loc["Pulp", "green_t_ha"])
    assert totals.loc["Saw", "value_per_ha"] == pytest.approx(0.4 * totals.loc["Saw", "board_feet_per_ha"])
    stands = by_stand.query("product == 'Total'").groupby("stand")[["volume_m3_ha", "value_per_ha"]].sum()
    assert stands.to_numpy() == pytest.approx(
        tables["stands"].set_index("stand").loc[stands.index, list(stands)].to_numpy()
    )
    assert by_stand.query("product == 'Saw'").groupby("species")["volume_m3_ha"].sum().gt(0).to_dict() == {
        "Larch": False,
        "Red pine": True,
    }

    saw = logs.query("product == 'Saw'")
    assert (
        set(saw["length_m"]) == {2.5, 2.8, 3.1, 3.4, 3.7, 4.0}
        and saw["small_end_cm"].between(18 - 1e-6, 30 + 1e-6).all()
    )
    over_bark = (saw["small_end_cm"] / 2.54 - 4) ** 2 * saw["length_m"] / 0.3048 / 16
    assert (saw["board_feet"] / over_bark).between(0.6, 0.95).all()


def test_a_volume_equation_beside_a_taper_model_gives_the_volume(pine_model):
    result = inventory.analyze(two_species(), using=pine_model, volume_formula="0.00004*D^2*H")
    assert result.answer.startswith("By your formula")
    assert "add up to the stems of Kozak 1988" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("products", "words"),
    [
        ("Saw:18:3:30/t", "green_density_t_m3"),
        ("Saw:18:3:30/cord", "per m3, t or mbf"),
        ("Saw:30-18:3:30", "lower end"),
        ("Saw:18:3:30:Oak", "no tree has"),
    ],
)
def test_a_product_that_cannot_be_cut_says_why(pine_model, products, words):
    with pytest.raises(InputError, match=words):
        inventory.analyze(two_species(), using=pine_model, products=products)


def test_board_feet_need_the_bark():
    sections = simulate_sections(12)
    barkless = taper.analyze(
        sections.drop(columns=sections.filter(like="bark")), breast_height_m=1.2, models="schopfer"
    )
    with pytest.raises(InputError, match="scaled under bark"):
        inventory.analyze(two_species(), using=barkless, products="Saw:18:3:400/mbf")
