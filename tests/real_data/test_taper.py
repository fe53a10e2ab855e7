import numpy as np
import pandas as pd
import pytest

from forest_core import taper

EUCALYPTS = "taper/forestmangr_exfm7.csv"


@pytest.fixture(scope="module")
def eucalypts(data):
    return taper.analyze(data / EUCALYPTS)


@pytest.mark.parametrize(
    ("file", "key", "name"),
    [
        (EUCALYPTS, "kozak_1988", "exfm7_kozak_1988_p_0.3"),
        (EUCALYPTS, "kozak_2004", "exfm7_kozak_2004"),
        ("taper/timbeR_tree_scaling.csv", "schopfer", "timber_polynomial"),
    ],
)
def test_fits_match_r(data, reference, file, key, name):
    result, expected = taper.analyze(data / file, models=key), reference["taper"][name]
    coefficients = result.tables["coefficients"]
    assert len(result.data.rows) == expected["n"]
    assert list(coefficients["estimate"]) == pytest.approx(expected["coefficients"], rel=1e-4)
    assert list(coefficients["ordinary_std_error"]) == pytest.approx(expected["std_errors"], rel=1e-4)


def test_kozak_is_scored_as_the_bare_equation_is(eucalypts):
    comparison = eucalypts.comparison
    for held in (comparison.folds.fold == label for label in comparison.folds.labels):
        bare_cm = eucalypts.equations["kozak_1988"].fit(comparison.rows[~held]).predict(comparison.rows[held])
        assert comparison.held_out["kozak_1988"][held].to_numpy() == pytest.approx(bare_cm)


def test_the_best_model_beats_pooled_kozak_by_four_percent(data):
    models = "kozak_1988,network,xgboost"
    runs = [taper.analyze(data / EUCALYPTS, seed=seed, models=models).comparison.scores["rmse"] for seed in range(5)]
    assert np.mean([1 - rmse.min() / rmse["kozak_1988"] for rmse in runs]) >= 0.04


def test_one_upper_diameter_cuts_the_error_by_eight_percent(eucalypts):
    cut_percent = eucalypts.tables["upper_diameter_gain"].set_index("model")["error_cut_percent"]
    assert cut_percent[["kozak_1988", "kozak_2004", "bi_2000", "max_burkhart", "schopfer"]].min() >= 8


def test_stem_volumes_match_the_published_ones(eucalypts, data):
    published = pd.read_csv(data / "volume/forestmangr_exfm19.csv", dtype={"TREE": str}).set_index("TREE")
    trees, sections = eucalypts.trees, eucalypts.data.rows.groupby("tree_number")["section_height_m"]
    stems = eucalypts.stems(trees)
    between_m3 = stems.volume_below(sections.max().to_numpy()) - stems.volume_below(sections.min().to_numpy())
    assert between_m3.sum() == pytest.approx(published.loc[trees["tree"], "VWB"].sum(), rel=0.01)


def test_a_file_without_dbh_whose_profiles_end_at_zero(data):
    result = taper.analyze(data / "taper/TapeR_DxHx.csv", models="kozak_1988,bi_2000,max_burkhart")
    assert len(result.trees) == len(result.data.excluded) == 10
    assert result.trees.set_index("tree").loc["2201", "dbh_cm"] == pytest.approx(36 - 0.3 * (36 - 28.4))
    assert (result.comparison.scores["r2"] > 0.95).all()
