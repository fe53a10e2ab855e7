import numpy as np
import pandas as pd
import pytest

from forest_core.findings import RefusalError
from forest_core.inventory.sampling import Sample

T_975 = {2: 4.302653, 3: 3.182446, 4: 2.776445, 6: 2.446912}


def plots_of(**strata):
    rows = [(name, area_ha, 1000, value) for name, (area_ha, values) in strata.items() for value in values]
    return pd.DataFrame(rows, columns=["stratum", "area_ha", "plot_area_m2", "volume_m3_ha"])


def estimate(sample, confidence_percent, target_error_percent):
    values = sample.plots["volume_m3_ha"]
    found = sample.estimate(values, confidence_percent).iloc[0]
    return found.to_dict() | {
        "plots_needed": sample.plots_needed(values, confidence_percent, target_error_percent).item()
    }


def test_simple_sample_by_hand():
    """Five of 100 possible plots, with mean 200 and variance 250."""
    found = estimate(Sample.of(plots_of(a=(10, [180, 190, 200, 210, 220]))), 95, 5)

    margin = T_975[4] * np.sqrt(250 / 5 * 0.95)
    assert found["sampling_error_percent"] == pytest.approx(margin / 2)
    assert (found["area_ha"], found["high"]) == pytest.approx((10, 200 + margin))
    # 11 plots give 2.228 √(250 (1/11 − 1/100)) = 10.02, and 12 give 9.42, against the 10 allowed.
    assert found["plots_needed"] == 12


def test_stratified_sample_by_hand():
    """Weights 0.25 and 0.75; variances 900 and 100; three plots of 100 and of 300."""
    plots = plots_of(a=(10, [70, 100, 130]), b=(30, [190, 200, 210]))
    found = estimate(Sample.of(plots), 95, 10)

    variance_of_mean = 0.25**2 * 900 / 3 * 0.97 + 0.75**2 * 100 / 3 * 0.99
    assert found["mean"] == pytest.approx(175)
    # The two parts are nearly equal, so Satterthwaite's degrees of freedom are 3.9996.
    assert found["high"] - 175 == pytest.approx(T_975[4] * np.sqrt(variance_of_mean), rel=1e-4)
    assert estimate(Sample.of(plots).as_one_stratum(), 95, 10)["mean"] == pytest.approx(150)


def test_intervals_cover_the_true_mean_as_they_claim():
    random = np.random.default_rng(0)
    draws = (plots_of(a=(1e4, random.normal(100, 40, 3)), b=(1e4, random.normal(300, 10, 9))) for _ in range(250))
    found = pd.DataFrame(estimate(Sample.of(plots), 90, 10) for plots in draws)

    assert ((found["low"] < 200) & (found["high"] > 200)).mean() == pytest.approx(0.9, abs=0.045)


def test_a_census_has_no_sampling_error_and_one_plot_has_none_to_give():
    assert estimate(Sample.of(plots_of(a=(0.3, [1, 2, 3]))), 95, 10)["sampling_error_percent"] < 1e-4
    assert np.isnan(estimate(Sample.of(plots_of(a=(5, [100]))), 95, 10)["sampling_error_percent"])


def test_plots_larger_than_their_stratum_are_refused():
    with pytest.raises(RefusalError) as raised:
        Sample.of(plots_of(a=(0.1, [1, 2, 3])))
    assert raised.value.code == "plots_exceed_the_area"
