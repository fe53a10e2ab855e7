import re

import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, volume
from forest_core.findings import RefusalError
from forest_core.volume.example import simulate_felled_trees

TREES = simulate_felled_trees(240).drop(columns="project").assign(clone=lambda trees: trees["clone"].str[:2])


@pytest.fixture(scope="module")
def shootout():
    return volume.analyze(TREES)


def cones(trees=14, **columns):
    """Cut every 4 m from 1 m up. Each loses 1 cm of diameter per metre."""
    sections = [(n, 20 + n, h, 20 + n - h) for n in range(trees) for h in range(1, 18, 4)]
    return pd.DataFrame(sections, columns=["tree", "height", "section_height", "section_diameter"]).assign(**columns)


def test_known_coefficients_are_recovered():
    exact = TREES.assign(volume_m3=np.exp(-10) * TREES["dbh_cm"] ** 1.8 * TREES["height_m"] ** 1.1)
    result = volume.analyze(exact, models="schumacher_hall,spurr")
    assert result.model == "schumacher_hall"
    assert list(result.tables["coefficients"]["estimate"][:3]) == pytest.approx([-10, 1.8, 1.1])


def test_a_logarithmic_fit_is_corrected_for_its_bias():
    trees = simulate_felled_trees(4000)
    noisy = trees.assign(volume_m3=trees["volume_m3"] * np.exp(np.random.default_rng(0).normal(0, 0.25, len(trees))))
    tables = volume.analyze(noisy, models="schumacher_hall").tables
    assert tables["coefficients"]["bias_correction"][0] == pytest.approx(np.exp(0.255**2 / 2), abs=0.003)
    assert abs(tables["leaderboard"]["bias_percent"][0]) < 1


def test_every_spreadsheet_formula_gives_its_models_volume(shootout):
    for equation in shootout.equations.itertuples():
        tree = pd.DataFrame({"dbh_cm": [17.0], "height_m": [23.0], "stratum": [equation.stratum]})
        python = equation.spreadsheet_formula[1:].replace("^", "**")
        in_sheet = eval(python, {"A2": 17.0, "B2": 23.0, "LN": np.log, "EXP": np.exp})
        assert in_sheet == pytest.approx(shootout.comparison.fitted[equation.model].predict(tree)[0], rel=1e-9)
    assert len(shootout.equations) == 8 + 3


def test_the_volume_table_rises_with_size_and_leaves_out_odd_trees(shootout):
    grid = shootout.choose(model="schumacher_hall").volume_grid("C0").set_index("dbh_cm")
    assert not (grid.diff() <= 0).any(axis=None)
    assert np.isnan(grid.iloc[0, -1])
    assert grid.count().sum() > 30


def test_without_heights_the_dbh_models_still_run():
    ranked = volume.analyze(TREES.drop(columns="height_m")).comparison.ranked
    assert set(ranked) == {"husch", "husch_by_stratum", "hohenadl_krenn", "svr", "network", "random_forest", "xgboost"}


def test_as_published_sets_one_svr_against_the_equation_of_each_stratum():
    scores = volume.analyze(TREES, method="published").tables["published_scores"].set_index("model")
    assert list(scores.index) == ["schumacher_hall", "schumacher_hall_by_stratum", "svr"]
    assert scores["r"].between(0.99, 1).all()
    assert len(TREES) / 2 <= scores.loc["svr", "support_vectors"] <= len(TREES)  # nu bounds their share from below


def test_the_users_equation_is_scored_as_typed():
    result = volume.analyze(TREES, models="current", current_coefficients="-10,1; 1,8; 1,1")
    expected = np.exp(-10.1) * TREES["dbh_cm"] ** 1.8 * TREES["height_m"] ** 1.1
    assert list(result.tables["predictions"]["predicted"]) == pytest.approx(list(expected))


def test_smalian_by_hand_with_bark_stump_and_tip():
    def first_volume_m3(**settings):
        result = volume.analyze(cones(bark_mm=5), models="spurr", **settings)
        return result.tables["felled_trees"]["volume_m3"][0] / (np.pi / 40_000)

    logs = 4 * (19**2 / 2 + 15**2 + 11**2 + 7**2 + 3**2 / 2)
    assert first_volume_m3() == pytest.approx(logs)
    assert first_volume_m3(add_stump=True, add_tip=True) == pytest.approx(logs + 19**2 + 3**2)
    assert first_volume_m3(under_bark=True) == pytest.approx(4 * (18**2 / 2 + 14**2 + 10**2 + 6**2 + 2**2 / 2))


def test_a_tree_that_lost_its_upper_sections_is_not_fitted_as_whole():
    sections = cones().assign(section_diameter=lambda rows: (1 - rows["section_height"] / 18) * rows["height"])
    short = sections[(sections["tree"] != 3) | (sections["section_height"] < 10)]
    assert set(volume.analyze(short, models="spurr").tables["excluded_rows"]["code"]) == {"part_of_a_stem"}


def test_whole_stands_are_held_out_when_there_are_enough():
    def folds_per_stand(stands):
        result = volume.analyze(TREES.assign(stand=TREES.index % stands), models="spurr")
        return result.tables["predictions"].groupby(TREES.index % stands)["fold"].nunique().max(), result.notes

    assert folds_per_stand(8) == (1, [])
    assert folds_per_stand(3) == (
        5,
        ["With so few stands, trees were held out: the scores hold for these stands only."],
    )


def test_a_slipped_decimal_mark_is_left_out_and_a_repeated_tree_is_reported():
    trees = TREES.assign(tree=TREES["tree"].replace(2, 1))
    trees.loc[100, "volume_m3"] *= 10
    result = volume.analyze(trees, models="spurr")
    assert list(result.tables["excluded_rows"]["row"]) == [102]
    assert [finding.rows for finding in result.data.findings if finding.code == "repeated_tree"] == [(2, 3)]


def test_thousands_of_strata_fall_back_on_the_pooled_equation():
    trees = simulate_felled_trees(3000).assign(clone=np.arange(3000))
    rmse = volume.analyze(trees, models="schumacher_hall,schumacher_hall_by_stratum,xgboost").comparison.scores["rmse"]
    assert rmse["schumacher_hall_by_stratum"] == rmse["schumacher_hall"]


@pytest.mark.parametrize(
    ("trees", "settings", "code", "values"),
    [
        (TREES.head(5), {}, "too_few", {"needed": 12, "found": 5}),
        (TREES.rename(columns={"dbh_cm": "height_m", "height_m": "dbh_cm"}), {}, "swapped_columns", {}),
        (cones(), {"under_bark": True}, "bark_needed", {}),
    ],
)
def test_an_unusable_file_is_refused(trees, settings, code, values):
    with pytest.raises(RefusalError) as raised:
        volume.analyze(trees, **settings)
    assert raised.value.code == code
    assert {name: raised.value.finding.values[name] for name in values} == values


@pytest.mark.parametrize(
    ("trees", "settings", "words"),
    [
        (TREES, {"models": "oak"}, "Unknown model “oak”"),
        (TREES, {"models": "spurr", "model": "svr"}, "Model svr was not run"),
        (TREES, {"colour": 1}, "Unknown setting “colour”"),
        (TREES, {"seed": "many"}, "Setting `seed` cannot be “many”"),
        (TREES, {"current_coefficients": "1,2"}, "holds 2 numbers"),
        (TREES, {"current_coefficients": "0.00007,1.74,1.04"}, "type ln a, b and c"),
        (TREES.assign(fold=1), {}, "must name 2 to 30 folds"),
    ],
)
def test_bad_input_says_what_to_do(trees, settings, words):
    with pytest.raises(InputError, match=re.escape(words)):
        volume.analyze(trees, **settings)
