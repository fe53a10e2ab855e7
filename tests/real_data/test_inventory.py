import json

import numpy as np
import pandas as pd
import pytest

from forest_core import inventory, volume
from forest_core.allometry.sources import open_shipped
from forest_core.inventory.products.log_rules import LOG_RULES, board_feet

pytestmark = pytest.mark.xdist_group("finnish")


@pytest.fixture(scope="module")
def finnish(data):
    """Every tree's interval from a model of the other half of the stands, with all heights and with a fifth."""
    trees = pd.read_csv(data / "volume/lmfor_treevol.csv")
    random = np.random.default_rng(0)
    first = trees["stand"].isin(random.permutation(trees["stand"].unique())[::2])
    heights = {"measured": trees["h"], "estimated": trees["h"].mask(random.random(len(trees)) < 0.8)}
    for half in (first, ~first):
        for name, height_m in heights.items():
            standing = trees[half].drop(columns="v").assign(h=height_m)
            result = volume.analyze(trees[~half], apply=standing, ignore="dataset,region")
            found = result.tables["trees"].set_axis(standing.index)
            trees.loc[half, name] = 1.0 * (trees["v"][half] / 1000).between(
                found["volume_low_m3"], found["volume_high_m3"]
            )
    return trees


def test_intervals_cover_nine_trees_in_ten_of_every_size(finnish):
    by_fifth = finnish["measured"].groupby(pd.qcut(finnish["dbh"], 5)).mean()
    assert by_fifth.between(0.87, 0.93).all(), by_fifth


def test_intervals_still_cover_when_most_heights_are_estimated(finnish):
    assert 0.87 <= finnish["estimated"].mean() <= 0.93


@pytest.fixture(scope="module")
def from_r(shared):
    return json.loads((shared / "reference/stand_values.json").read_text())


def test_height_coefficients_and_stratified_basal_area(data, from_r):
    tables = inventory.analyze(data / "volume/forestmangr_exfm9.csv", dead_codes="F", dominant_codes="D").tables
    curve = tables["height_coefficients"].query("model == 'height_dominant'")
    heights, expected = from_r["height_exfm9"], from_r["basal_area_exfm9_m2_ha"]

    assert list(curve["estimate"]) == pytest.approx([heights[name] for name in curve["parameter"]], rel=1e-8)
    assert (curve["trees"].iloc[0], curve["bias_correction"].iloc[0]) == pytest.approx(
        (199, np.exp(heights["sigma_ln"] ** 2 / 2))
    )
    found = tables["estimates"].query("quantity == 'basal_area_m2_ha'")[["mean", "std_error"]].to_numpy()
    assert found == pytest.approx(
        pd.DataFrame([*expected["strata"], expected])[["estimate", "std_error"]].to_numpy(), rel=1e-8
    )


def test_paired_change_on_fia(data, from_r):
    trees = pd.read_csv(data / "increment/fia_ri_tree.csv").query("STATUSCD == 1 and DIA >= 5")
    found = inventory.analyze(trees).tables["change"].query("quantity == 'basal_area_m2_ha'").iloc[0]
    names = ["plots", "first", "second", "change", "std_error", "std_error_if_unpaired"]
    assert list(found[names]) == pytest.approx(list(from_r["change_fia_ri_m2_ha"].values()), rel=1e-6)


def test_the_whole_fia_table_splits_its_change(data):
    change = inventory.analyze(data / "increment/fia_ri_tree.csv", min_dbh_cm=12.7).tables["change"]
    found = change.query("quantity == 'basal_area_m2_ha'").iloc[0]
    assert found["growth"] > found["deaths"] > found["cut"] > 0 and found["ingrowth"] > 0
    assert found["change"] > 0


def test_biomass_prism_factors_and_board_feet(from_r):
    chave = pd.DataFrame(from_r["chave_2014"]).rename(columns={"density_g_cm3": "wood_density"})
    found = inventory.analyze(chave.drop(columns="biomass_kg"), using="chave_2014").tables["trees"]
    assert list(found["biomass_kg"]) == pytest.approx(list(chave["biomass_kg"]))

    for name, unit, per_ha in [("prism_us", "per_acre", 2.471053814671653), ("prism_metric", "per_ha", 1)]:
        points = pd.DataFrame(from_r[name]).rename_axis("plot").reset_index()
        factor, _, expected = points.columns[1:]
        plots = inventory.analyze(points.drop(columns=expected), {"basal_area_factor": f"{factor}:{unit}"}).tables[
            "plots"
        ]
        assert list(plots["density_trees_ha"] / per_ha) == pytest.approx(list(points[expected]))

    logs = pd.DataFrame(from_r["log_rules_board_feet"]).rename(columns={"international_quarter": "international"})
    for rule in LOG_RULES:
        assert board_feet(rule, 2.54 * logs["d_in"].to_numpy(), 0.3048 * logs["length_ft"].to_numpy()) == pytest.approx(
            logs[rule].to_numpy()
        )


def test_shipped_equations_give_their_check_values(shared):
    tree = pd.DataFrame({"dbh_cm": [30.0], "height_m": 25.0, "wood_density_g_cm3": 0.6})
    for one in pd.read_csv(shared / "reference/published_equations.csv").to_dict("records"):
        found = open_shipped(one["key"])[0].for_every_species().predict(tree).item()
        assert found * (1000 if one["unit"] == "dm3" else 1) == pytest.approx(one["at_D30_H25_rho0.6"], abs=0.0006)


def test_laasasenaho_by_species(data):
    file = pd.read_csv(data / "volume/lmfor_treevol.csv")
    trees = inventory.analyze(file[["species", "dbh", "h"]], using="laasasenaho_1982").tables["trees"]
    within = trees[~trees["extrapolated"] & trees["height_estimated"].eq(False)]
    measured = file.iloc[within["row"] - 2].groupby("species")["v"].sum() / 1000
    assert list((100 * (within.groupby("stratum")["volume_m3"].sum() / measured - 1)).round(1)) == [0.9] * 3


def test_the_maine_cruise_and_its_empty_points(data):
    given = {"plots": data / "inventory/maine_cruise_points.csv", "min_dbh_cm": 11.6}
    columns = {"dbh": "Dbh:in", "height": "Ht:ft", "basal_area_factor": "SwPlotSz:per_acre"}
    result = inventory.analyze(data / "inventory/maine_cruise_trees.csv", columns, **given)
    assert "88.722 ft²/acre, with a standard error of 1.987" in " ".join(result.notes)
    assert len(result.stands) == 139
