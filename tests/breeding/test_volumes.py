import numpy as np
import pandas as pd
import pytest

from forest_core import breeding
from forest_core.breeding.volume.models import MOST_UNITS, ShapeSearch
from forest_core.breeding.volume.regressions import REGRESSIONS
from tests.breeding.trials import measured_trial, quick, rows_of

D = np.linspace(5, 25, 40)
CURVES = {
    "linear": ([0.1, 0.02], 0.1 + 0.02 * D),
    "quadratic": ([0.1, 0.02, 0.003], 0.1 + 0.02 * D + 0.003 * D**2),
    "cubic": ([1, 2, 3, 4], 1 + 2 * D + 3 * D**2 + 4 * D**3),
    "square_root": ([1, 2, 3], 1 + 2 * D**0.5 + 3 * D),
    "power": ([2e-4, 2.3], 2e-4 * D**2.3),
    "exponential": ([0.02, 1.15], 0.02 * 1.15**D),
    "hyperbolic_1": ([1, -4], 1 - 4 / D),
    "hyperbolic_2": ([20, -0.7], 1 / (20 - 0.7 * D)),
    "natural_log": ([1, 2], 1 + 2 * np.log(D)),
    "common_log": ([1, 2], 1 + 2 * np.log10(D)),
    "reciprocal_log": ([0.1, -9], 10 ** (0.1 - 9 / D)),
    "cubic_root": ([1, 2, 3, 4], 1 + 2 * D**0.5 + 3 * D + 4 * D**1.5),
    "log_log": ([-3.7, 2.3], 10**-3.7 * D**2.3),
    "ln_ln": ([-8.5, 2.3], np.exp(-8.5) * D**2.3),
    "exp_x": ([0.1, 1e-11], 0.1 + 1e-11 * np.exp(D)),
}


@pytest.mark.parametrize("key", REGRESSIONS)
def test_each_regression_recovers_the_coefficients_of_its_printed_formula(key):
    coefficients, volumes = CURVES[key]
    fitted = REGRESSIONS[key].fit(pd.DataFrame({"dbh_cm": D, "volume_m3": volumes}))
    assert list(fitted.estimates) == pytest.approx(coefficients, rel=1e-5, abs=0)


def test_search_tries_distinct_shapes_of_the_papers_space():
    shapes = ShapeSearch(60).shapes(seed=0)
    assert len(set(shapes)) == 60
    assert {len(hidden) for hidden, _ in shapes} == {1, 2, 3}
    assert all(units <= most for hidden, _ in shapes for units, most in zip(hidden, MOST_UNITS, strict=False))


def test_as_published_puts_the_network_to_work_and_adds_its_split():
    trees = measured_trial()
    result = breeding.analyze(trees, method="published", network_shapes=4)
    alive = trees.query("dbh_cm > 0").eval("volume = 3.141592653589793 / 40000 * dbh_cm**2 * height_m * 0.43")
    training = alive.query("block <= 3")
    scores = result.tables["published_scores"].set_index("model")

    assert result.analysis.volume.model == "network"
    assert len(result.tables["leaderboard"]) == 16
    assert scores.loc["linear", "training_r2"] == pytest.approx(training["dbh_cm"].corr(training["volume"]) ** 2)
    assert scores.loc["network", "validation_r2"] == pytest.approx(scores.loc["cubic", "validation_r2"], abs=0.01)


def test_a_blocks_own_heights_never_reach_its_predictions():
    trees = measured_trial()
    taller = trees.assign(height_m=trees["height_m"] * np.where(trees["block"] == 2, 1.2, 1))
    before, after = (quick(table, models="network,cubic").tables["predictions"] for table in (trees, taller))
    in_block = before["row"].isin(rows_of(trees, trees["block"] == 2))

    assert list(after["predicted"][in_block]) == list(before["predicted"][in_block])
    assert (after["predicted"] > before["predicted"])[~in_block].mean() > 0.9


@pytest.mark.parametrize(("unmeasured", "answers"), [(np.nan, {}), (0, {"height_zeros": "unmeasured"})])
def test_volumes_without_a_height_are_filled_in_and_marked(unmeasured, answers):
    trees = measured_trial()
    lacking = (trees["tree"] > 1) & (trees["dbh_cm"] > 0)
    full = quick(trees, form_factor=0.5).breeding_values
    result = quick(trees.assign(height_m=trees["height_m"].mask(lacking, unmeasured)), form_factor=0.5, **answers)
    filled, alive = result.breeding_values, trees.query("dbh_cm > 0")

    assert list(full["own_value"]) == pytest.approx(
        list(np.pi / 4 * (alive["dbh_cm"] / 100) ** 2 * alive["height_m"] / 2)
    )
    assert set(filled["row"][filled["volume_predicted"]]) == rows_of(trees, lacking)
    assert (filled["own_value"] == full["own_value"])[~filled["volume_predicted"]].all()
    assert (filled["own_value"] / full["own_value"] - 1).abs().mean() < 0.06
    assert any("predicted from DBH" in note for note in result.notes)


def test_trees_beyond_the_measured_sizes_get_a_sane_volume():
    trees = measured_trial().query("dbh_cm > 0")
    result = quick(trees.assign(height_m=trees["height_m"].where(trees["dbh_cm"] > 15)), models="linear")
    filled, full = result.breeding_values, quick(trees).breeding_values

    assert list(filled["extrapolated"]) == list(trees["dbh_cm"] <= 15)
    assert (filled["own_value"] / full["own_value"]).between(0.6, 1.5).all()


def test_filled_volumes_follow_their_own_site():
    trees = measured_trial().query("dbh_cm > 0")
    both = pd.concat([trees.assign(site="a"), trees.assign(site="b", height_m=0.7 * trees["height_m"])])
    result = quick(both.assign(height_m=both["height_m"].where(both["tree"] < 3)))
    means = result.breeding_values.query("volume_predicted").groupby("site")["own_value"].mean()
    assert means["b"] / means["a"] == pytest.approx(0.7, abs=0.01)
    assert not quick(both).breeding_values["volume_predicted"].any()


def test_heights_in_one_block_or_on_a_handful_of_trees():
    trees = measured_trial().query("dbh_cm > 0")
    one_block = quick(trees.assign(height_m=trees["height_m"].where(trees["block"] == 1)))
    handful = quick(trees.assign(height_m=trees["height_m"].where(trees.index < 8)))

    assert one_block.comparison.folds.unit_name == "trees"
    assert len(one_block.breeding_values) == len(trees)
    assert list(handful.analyses) == ["dbh_cm"]
    assert "leaderboard" not in handful.tables
    assert handful.data.findings[-1].code == "too_few_volumes"


def test_side_by_side_matches_a_direct_calculation():
    trees = measured_trial(families=30).query("dbh_cm > 0").reset_index(drop=True)
    result = quick(trees, model="quadratic")
    held_out = result.tables["predictions"].query("model == 'quadratic'").reset_index()
    plots = held_out[["observed", "predicted"]].groupby([trees["family"], trees["block"]]).mean()
    means = plots.groupby("family").mean()
    best, chosen = (means[side].nlargest(6).index for side in means)
    lead = means["observed"] - means["observed"].mean()
    agreement = result.tables["agreement"].iloc[0]

    assert agreement["pearson"] == pytest.approx(means.corr().iloc[0, 1])
    assert agreement["spearman"] == pytest.approx(means.corr("spearman").iloc[0, 1])
    assert agreement["best_fifth_shared_percent"] == pytest.approx(100 * len(best.intersection(chosen)) / 6)
    assert agreement["gain_kept_percent"] == pytest.approx(100 * lead[chosen].mean() / lead[best].mean())


def test_more_heights_keep_more_gain_where_families_differ_in_build():
    trees = measured_trial(families=40)
    build = trees["family"].str[1:].astype(int) % 5 / 8 + 0.75
    kept = quick(trees.assign(height_m=trees["height_m"] * build)).tables["heights_needed"]["gain_kept_percent"]
    assert kept.iloc[0] < 85 < kept.iloc[-2] <= kept.iloc[-1] == pytest.approx(100)


def test_no_height_is_needed_where_dbh_tells_it_exactly():
    trees = measured_trial()
    result = quick(trees.assign(height_m=4 * trees["dbh_cm"] ** 0.6))
    assert list(result.tables["heights_needed"]["unlucky_percent"].round(6).unique()) == [100]
