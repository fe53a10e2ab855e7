import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, inventory
from forest_core.export.csv_files import csv_bytes
from forest_core.inventory.example import simulate_inventory

FORMULA = {"volume_formula": "0.00004*D^2*H"}
PLOT, DBH_CM = np.repeat([0, 1, 2], 30), np.linspace(8, 30, 90).reshape(30, 3).T.ravel()


def listed(true_m, hidden):
    return pd.DataFrame({"plot": PLOT, "plot_area_m2": 400, "dbh": DBH_CM, "height": np.where(hidden, np.nan, true_m)})


@pytest.mark.parametrize(
    ("key", "true_m", "coefficients"),
    [
        ("height_naslund", 1.3 + DBH_CM**2 / (1.2 + 0.17 * DBH_CM) ** 2, [1.2, 0.17]),
        ("height_curtis", 1.3 + 30 * (DBH_CM / (1 + DBH_CM)) ** 9, [np.log(30), 9]),
        ("height_logarithmic", np.exp(3.4 - 7 / DBH_CM), [3.4, -7]),
    ],
)
def test_each_height_curve_is_recognised_and_recovered(key, true_m, coefficients):
    tables = inventory.analyze(listed(true_m, np.arange(90) % 3 == 1), **FORMULA).tables

    assert tables["height_curves"].query("recommended")["model"].item() == key
    assert list(tables["trees"]["height_m"]) == pytest.approx(true_m)
    assert list(tables["height_coefficients"].query("model == @key")["estimate"]) == pytest.approx(coefficients)


def test_heights_are_local_where_a_plot_has_enough_and_wider_where_not():
    true_m, hidden = np.exp(np.array([3.2, 3.6, 3.4])[PLOT] - 7 / DBH_CM), (np.arange(90) % 2 == 1) | (PLOT == 2)
    estimated = inventory.analyze(listed(true_m, hidden), **FORMULA).measured.heights.estimated

    assert list(estimated["source"]) == ["plot"] * 30 + ["file"] * 30
    assert list(estimated["height_m"][:30]) == pytest.approx(true_m[hidden][:30], rel=0.02)
    widths = estimated.eval("(high_m - low_m) / height_m")
    assert widths[30:].min() > 5 * widths[:30].max()


def test_dominant_height_wins_where_each_plot_has_too_few_heights_for_a_curve():
    trees = simulate_inventory(stands=24, plots_per_stand=1, dates=1).drop(columns=["stand", "stand_area_ha"])
    measured = trees.dropna(subset="height_m").sort_values("dbh_cm").groupby("plot").nth([0, 5, -2, -1]).index
    heights = inventory.analyze(trees.assign(height_m=trees["height_m"][measured]), **FORMULA).measured.heights
    assert heights.key == "height_dominant"


@pytest.mark.parametrize("curve", ["height_naslund", "height_dominant"])
def test_the_exported_curves_give_the_same_heights_again(curve):
    trees = simulate_inventory(stands=4, plots_per_stand=2)
    trees = trees.assign(height_m=trees["height_m"].mask(trees["plot"] % 4 == 0))
    first = inventory.analyze(trees, **FORMULA, height_curve=curve).tables
    again = inventory.analyze(trees, **FORMULA, using=csv_bytes(first["height_equations"])).tables

    assert again["trees"]["height_m"].to_numpy() == pytest.approx(first["trees"]["height_m"].to_numpy(), nan_ok=True)
    assert set(again["trees"]["height_curve"].dropna()) == {"your equation"}


def test_the_users_own_curve_needs_no_heights_and_is_checked_against_any():
    true_m = np.exp(3.4 - 7 / DBH_CM)
    bare = listed(true_m, True).drop(columns="height")
    assert list(inventory.analyze(bare, **FORMULA, height_formula="exp(3.4-7/D)").trees["height_m"]) == pytest.approx(
        true_m
    )
    with pytest.raises(InputError, match="height_formula"):
        inventory.analyze(bare, **FORMULA)

    (finding,) = inventory.analyze(listed(true_m, PLOT > 0), height_formula="1.1*exp(3.4-7/D)").data.findings
    assert (finding.level, finding.values["bias_percent"]) == ("warning", pytest.approx(10))
