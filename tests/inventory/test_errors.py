import numpy as np
import pytest
from statsmodels.api import OLS, add_constant

from forest_core import inventory, volume
from tests.inventory.repeated_inventories import coverages, one_inventory, trees_of


def test_the_interval_of_a_total_holds_the_truth_where_sampling_alone_does_not():
    """A quick run. The manual's figures are from more."""
    with_all_parts, sampling_alone = coverages(60, "schumacher_hall")
    assert with_all_parts >= 0.9
    assert sampling_alone < 0.8


def test_the_models_part_is_that_of_its_coefficients():
    random = np.random.default_rng(1)
    felled = trees_of(random, 400, 1).drop(columns=["plot", "clone"])
    standing = trees_of(random, 20, 20).drop(columns=["volume_m3", "clone"]).query("dbh_cm > 20")
    result = inventory.analyze(standing, using=volume.analyze(felled, models="schumacher_hall"), plot_area_m2=200)

    logs = np.log(felled[["dbh_cm", "height_m"]])
    covariance = OLS(np.log(felled["volume_m3"]), add_constant(logs)).fit().cov_params().to_numpy()
    slopes = np.average(add_constant(np.log(standing[list(logs)])), axis=0, weights=result.trees["volume_m3"])
    expected_percent = 100 * 1.966 * np.sqrt(slopes @ covariance @ slopes)
    assert result.totals["model_error_percent"].item() == pytest.approx(expected_percent, rel=0.15)


def test_more_plots_shrink_only_the_sampling_and_more_felled_trees_only_the_model():
    base = one_inventory(0, "schumacher_hall", 100, 50)
    more_plots, more_felled = (
        one_inventory(0, "schumacher_hall", 100, 800),
        one_inventory(0, "schumacher_hall", 1600, 50),
    )

    assert more_plots["sampling_error_percent"] / base["sampling_error_percent"] == pytest.approx(0.25, abs=0.07)
    assert more_plots["model_error_percent"] / base["model_error_percent"] == pytest.approx(1, abs=0.1)
    assert more_felled["model_error_percent"] / base["model_error_percent"] == pytest.approx(0.25, abs=0.07)
    parts = base[["sampling_error_percent", "model_error_percent", "height_error_percent"]].to_numpy(float)
    assert base["error_percent"] == pytest.approx(np.linalg.norm(parts))
    assert base["high_m3_ha"] == pytest.approx(base["mean_m3_ha"] * (1 + base["error_percent"] / 100))


def test_the_heights_part_is_what_new_height_samples_do_to_the_total():
    standing = trees_of(np.random.default_rng(2), 1, 1200).drop(columns=["volume_m3", "clone"])
    totals = []
    for first in range(30):
        sampled = standing.assign(
            plot=standing.index // 20, height_m=standing["height_m"].where(standing.index % 30 == first)
        )
        given = {"volume_formula": "0.00004*D^2*H", "plot_area_m2": 200, "height_curve": "height_logarithmic"}
        totals.append(inventory.analyze(sampled, **given).totals.iloc[-1])
    spread_percent = 100 * np.std(np.log([total["mean_m3_ha"] for total in totals]), ddof=1)
    assert np.mean([total["height_error_percent"] for total in totals]) / 2.201 == pytest.approx(
        spread_percent, rel=0.3
    )
