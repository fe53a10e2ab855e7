"""Simulated field sheets with no twin. Each is checked against a figure worked out from its own rows."""

from pathlib import Path

import pandas as pd
import pytest

from forest_core import breeding, increment, site, volume
from forest_core.findings import OpenQuestionsError

SHEETS = Path(__file__).parent / "sheets"


def sheet(name):
    return pd.read_csv(SHEETS / "more" / f"{name}.csv")


def inventory(trees):
    return volume.analyze(SHEETS / "felled.csv", apply=trees, models="spurr").applied


def select(trial, columns=None, **settings):
    return breeding.analyze(trial, columns, models="ln_ln", **settings)


def asked(analyze, *arguments, **settings):
    with pytest.raises(OpenQuestionsError) as error:
        analyze(*arguments, **settings)
    return [question.name for question in error.value.questions]


def test_row_and_position_together_name_a_tree():
    trees = sheet("list_fila_cova")
    numbered = trees.drop(columns=["fila", "cova"]).assign(tree=range(len(trees)))
    assert inventory(trees).sum_of("volume_m3_ha") == pytest.approx(inventory(numbered).sum_of("volume_m3_ha"))
    assert not inventory(trees).data.findings


def test_plantio_with_no_dates_is_the_stand():
    trees = sheet("list_plantio_is_stand")
    area_ha = trees.groupby("plantio")["areaplantio"].first().sum()
    assert inventory(trees).totals["area_ha"].iloc[-1] == pytest.approx(area_ha)


def test_one_plot_with_two_ages_at_a_date_is_named():
    plots = sheet("one_plot_two_ages")
    [finding] = site.analyze(plots, models="schumacher", maps=1, epochs=20).data.exclusions
    assert finding.code == "two_ages_at_once"
    assert finding.rows == tuple(plots.index[plots.duplicated(["plot", "date"], keep=False)] + 2)


def test_resprouts_are_new_stems():
    trees = sheet("resprouts")
    assert asked(increment.analyze, trees) == ["status"]
    assert asked(increment.analyze, trees, {"status": "code"}, dead_codes="none") == ["resprout_codes"]

    result = increment.analyze(trees, {"status": "code"}, dead_codes="none", resprout_codes="R", models="linear")
    fates = result.reconciliation.groupby("fate")["trees"].sum()
    assert fates["Deaths"] == fates["Recruits"] == (trees["code"] == "R").sum()
    assert fates["Survivors"] == trees["code"].isna().sum()


def test_a_model_that_loses_to_the_mean_is_not_recommended():
    r2 = increment.analyze(sheet("ten_plots")).tables["leaderboard"].set_index(["recommended", "model"])["r2"]
    assert r2[False, "linear"] < 0 < r2[True].item()


def test_stems_add_up_to_their_tree():
    stems = sheet("trial_forked_stems")
    squares = (stems["dbh"] ** 2).groupby([stems["family"], stems["block"], stems["tree"]]).sum()
    assert sorted(select(stems).data.rows["dbh_cm"]) == pytest.approx(sorted(squares**0.5))


def test_ages_side_by_side_are_analysed_in_one_run():
    trees = sheet("ages_side_by_side")
    long = pd.wide_to_long(trees, ["DBH", "H"], ["Block", "Plot", "Family", "Tree"], "Age_years").reset_index()
    assert asked(select, trees) == ["dbh_columns", "header_ages"]

    by_column, by_row = select(trees, dbh_columns="dates", header_ages="years"), select(long)
    assert set(by_column.tables["genetic_parameters"]["age_months"]) == {36, 72}
    pd.testing.assert_frame_equal(by_column.tables["genetic_parameters"], by_row.tables["genetic_parameters"])


def test_zeros_in_a_score_are_asked_about():
    trial, score = sheet("score_with_dead_as_zero"), {"trait": "Stem_form"}
    assert asked(select, trial, score, lower_is_better=True) == ["trait_zeros"]
    assert (
        select(trial, score, lower_is_better=True, trait_zeros="dead").tables["selected_trees"]["own_value"].min() > 0
    )


def test_a_tree_with_no_row_at_a_later_age_is_not_listed():
    trees = sheet("dead_trees_have_no_row")
    result = select(trees, trees_to_keep=300, max_per_family=30)
    at_three = result.choose(selection_trait=min(result.trait_labels))
    labels = ["Block", "Plot", "Family", "Tree"]
    listed = trees.loc[at_three.tables["selected_trees"]["row"] - 2]
    assert set(listed["Age_years"]) == {3}
    assert len(listed[labels].merge(trees.query("Age_years == 6"))) == len(listed)


def test_the_heights_needed_come_only_from_a_trial_that_has_nearly_all():
    assert select(sheet("heights_on_all"), controls="COM1").tables["heights_needed"]["heights"].max() > 500
    assert not len(select(sheet("heights_on_a_third"), controls="COM1").tables.get("heights_needed", ()))


def test_ramets_of_a_clone_are_not_half_sibs():
    trial = sheet("clones_within_families")
    result = select(trial)
    assert set(result.tables["families"]["family"]) == set(trial["Clone"])
    assert result.analysis.genetics.relationship == 1
