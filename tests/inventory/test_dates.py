"""Several dates in one file."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError, inventory
from forest_core.export.report import report_html
from forest_core.inventory.example import simulate_inventory

FORMULA = {"volume_formula": "0.00004*D^2*H"}
CODES = {"dead_codes": "M", "removed_codes": "C"}
BY_HAND = pd.DataFrame(
    [
        *[(1, 2020, tree, dbh, "") for tree, dbh in enumerate([20, 30, 10, 16, 12], start=1)],
        (1, 2025, 1, 24, ""),
        (1, 2025, 2, None, "C"),
        (1, 2025, 3, 10, "M"),
        (1, 2025, 5, 13, ""),  # tree 4 is not found
        (1, 2025, 6, 8, ""),
        (2, 2020, 1, 40, ""),
        (2, 2025, 1, 42, ""),
    ],
    columns=["plot", "year", "tree", "dbh", "status"],
).assign(plot_area_m2=100)
PER_CM2 = np.pi / 40_000 * 100  # m²/ha of basal area for each cm² of squared DBH
PERMANENT = simulate_inventory(stands=3, plots_per_stand=3)


def basal_area_change(trees, **given):
    return inventory.analyze(trees, **given).change.query("quantity == 'basal_area_m2_ha'").iloc[-1]


def asked(trees, **given):
    with pytest.raises(InputError) as raised:
        inventory.analyze(trees, **given)
    return [question.code for question in raised.value.questions] or raised.value.code


def test_change_worked_out_by_hand():
    found = basal_area_change(BY_HAND, **CODES)
    parts = {"growth": 176 + 25 + 164, "ingrowth": 64, "deaths": 100, "cut": 900, "not_found": 256}
    changes = np.array([176 + 25 + 64 - 100 - 900 - 256, 164]) * PER_CM2

    assert found[list(parts)].to_dict() == pytest.approx({name: cm2 * PER_CM2 / 2 for name, cm2 in parts.items()})
    assert list(found[["change", "change_per_year"]]) == pytest.approx([changes.mean(), changes.mean() / 5])
    assert found["std_error"] == pytest.approx(changes.std(ddof=1) / np.sqrt(2))
    assert basal_area_change(BY_HAND, **CODES, missing_trees="dead")["deaths"] == pytest.approx(356 * PER_CM2 / 2)


def test_a_tree_that_passes_the_smallest_dbh_is_ingrowth():
    assert basal_area_change(BY_HAND, **CODES, min_dbh_cm=12.5)["ingrowth"] == pytest.approx(169 * PER_CM2 / 2)


def test_with_no_tree_labels_the_change_is_not_split():
    found = basal_area_change(BY_HAND.drop(columns="tree"), **CODES)
    assert found["change"] == pytest.approx(basal_area_change(BY_HAND, **CODES)["change"])
    assert "growth" not in found


@settings(max_examples=8)
@given(st.integers(0, 99), st.booleans())
def test_the_parts_add_up_to_the_change_and_each_date_is_its_own_inventory(seed, is_prism):
    trees = simulate_inventory(stands=2, plots_per_stand=2, seed=seed).sample(frac=0.9, random_state=seed)
    trees = trees.drop(columns="plot_area_m2").assign(baf_m2_ha=0.5) if is_prism else trees
    result = inventory.analyze(
        trees,
        {"basal_area_factor": "baf_m2_ha:per_ha"} if is_prism else {},
        volume_formula="0.0005*D^2.2",
        area_of="stand",
    )
    change = result.change

    assert list(change.eval("growth + ingrowth - deaths - cut - not_found")) == pytest.approx(
        list(change["change"]), abs=1e-9
    )
    for date, own in trees.groupby("date"):
        alone = inventory.analyze(
            own,
            {"basal_area_factor": "baf_m2_ha:per_ha"} if is_prism else {},
            volume_formula="0.0005*D^2.2",
            area_of="stand",
        ).estimates
        together = result.by_date[result.by_date["measurement"] == date[:7]]
        assert together[["mean", "std_error", "total"]].to_numpy() == pytest.approx(
            alone[["mean", "std_error", "total"]].to_numpy()
        )
    assert list(result.estimates["mean"]) == pytest.approx(list(alone["mean"]))


def test_one_row_per_plot_and_date_with_its_increments():
    tables = inventory.analyze(PERMANENT, **FORMULA).tables
    plots, stand = tables["plots"], tables["stands"].iloc[0]
    own = plots.query("stand == '1'").groupby("date")["volume_m3_ha"].mean()

    assert len(plots) == 27 and not plots.duplicated(["plot", "date"]).any()
    assert (stand["date"], stand["age_months"]) == ("2024-03-15", 54)
    assert stand["mean_increment_m3_ha_year"] == pytest.approx(own.iloc[-1] / 4.5)
    assert stand["current_increment_m3_ha_year"] == pytest.approx(own.diff().iloc[-1] / (366 / 365.25))


def test_dates_side_by_side_give_the_same():
    long = BY_HAND.query("status == ''").drop(columns="status")
    wide = (
        long.pivot(index=["plot", "tree", "plot_area_m2"], columns="year", values="dbh")
        .add_prefix("dbh_")
        .reset_index()
    )
    pd.testing.assert_frame_equal(inventory.analyze(wide).change, inventory.analyze(long).change)


def test_stands_that_are_measured_in_different_months_make_one_round():
    months = PERMANENT["stand"].map({1: "01", 2: "06", 3: "11"})
    result = inventory.analyze(PERMANENT.assign(date=PERMANENT["date"].str[:5] + months + "-15"))
    assert list(result.by_date.query("stratum == '' and quantity == 'basal_area_m2_ha'")["plots"]) == [9, 9, 9]
    assert list(result.stands["basal_area_m2_ha"]) == list(inventory.analyze(PERMANENT).stands["basal_area_m2_ha"])


def test_each_stand_counts_at_its_own_latest_measurement_and_a_plot_left_behind_is_named():
    is_last = PERMANENT["date"] > "2024"
    result = inventory.analyze(PERMANENT[~(is_last & ((PERMANENT["stand"] == 2) | (PERMANENT["plot"] == 1)))])

    assert result.stands[["date", "plots"]].to_numpy().tolist() == [
        ["2024-03-15", 2],
        ["2023-03-15", 3],
        ["2024-03-15", 3],
    ]
    assert result.stands["area_ha"].sum() == pytest.approx(PERMANENT["stand_area_ha"].unique().sum())
    assert result.plots_to_check[["plot", "code"]].to_numpy().tolist() == [["1", "missed_the_latest"]]
    assert report_html("inventory", result)


def test_what_dates_leave_open_is_asked():
    mistyped = PERMANENT.assign(date=PERMANENT["date"].mask(PERMANENT.index == 3, "2032-03-15"))
    assert asked(mistyped) == ["small_visit"]

    by_age = PERMANENT.drop(columns="date")
    assert asked(by_age) == ["ages_out_of_step"]
    assert inventory.analyze(by_age, measurements="by_order").by_date["measurement"].nunique() == 3
    assert asked(by_age, measurements="one") == "labels_repeat"

    temporary = PERMANENT.assign(plot=PERMANENT["plot"].astype(str) + PERMANENT["date"])
    assert asked(temporary) == ["plots_of_other_years"]
    assert list(inventory.analyze(temporary, measurements="one").stands["plots"]) == [9, 9, 9]
    in_turn = inventory.analyze(temporary, measurements="by_time")
    assert list(in_turn.stands["basal_area_m2_ha"]) == pytest.approx(
        list(inventory.analyze(PERMANENT).stands["basal_area_m2_ha"])
    )
    assert in_turn.change is None


def test_current_increment_adds_the_cut_back_and_is_blank_after_replanting():
    trees = BY_HAND.assign(stand=BY_HAND["plot"], height=20)
    stands = inventory.analyze(trees, volume_formula="0.5*pi/40000*D^2*H", **CODES).stands
    gains_cm2 = np.array([176 + 25 + 64 - 100 - 256, 164])
    assert list(stands["current_increment_m3_ha_year"]) == pytest.approx(gains_cm2 * PER_CM2 * 10 / 5)

    replanted = trees.assign(age_years=np.where(trees["year"] == 2020, 9, np.where(trees["plot"] == 1, 14, 4)))
    stands = inventory.analyze(replanted, **FORMULA, **CODES).stands
    assert list(stands["current_increment_m3_ha_year"].isna()) == [False, True]


def test_one_age_at_two_dates_is_refused():
    assert asked(BY_HAND.assign(age_years=9), **CODES) == "age_stands_still"


def test_the_answer_sets_dates_side_by_side_only_on_the_same_ground():
    trees = BY_HAND.assign(stand=BY_HAND["plot"])
    assert "the first gave" in inventory.analyze(trees, **CODES).answer
    in_part = inventory.analyze(trees.query("plot == 2 or year == 2020"), **CODES).answer
    assert f"went from {1600 * PER_CM2:.2f} to {1764 * PER_CM2:.2f} m²/ha" in in_part
