from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core import InputError, site
from forest_core.findings import OpenQuestionsError
from forest_core.site.classes import class_of
from forest_core.site.curves.models import FORMS, SiteCurve
from forest_core.site.example import simulate_stands

KNOWN = {
    "schumacher": (3.7, -29),
    "chapman_richards": (36, 0.025, 1.2),
    "bailey_clutter": (4, -14, 0.7),
    "schumacher_polymorphic": (42,),
    "bailey_clutter_polymorphic": (50, 0.78),
    "chapman_richards_polymorphic": (38, 0.027),
}
HEIGHTS = simulate_stands(60)[["project", "stand", "age_months", "dominant_height_m"]]


def heights_on(key):
    ages, site_index = (grid.ravel() for grid in np.meshgrid([24, 36, 48, 60, 72, 90], np.linspace(22, 32, 12)))
    heights = SiteCurve(FORMS[key].given(KNOWN[key])).project(site_index, 72, ages)
    return pd.DataFrame(
        {"plot": site_index.round(2), "age_months": ages, "dominant_height": heights, "truth": site_index}
    )


def questions_about(file):
    with pytest.raises(OpenQuestionsError) as raised:
        site.analyze(file)
    return {question.code: question.name for question in raised.value.questions}


@given(st.sampled_from(list(KNOWN)), st.floats(8, 30), st.floats(24, 120), st.floats(24, 120), st.floats(24, 120))
def test_projection_does_not_depend_on_the_path(key, height, start, stop, end):
    curve = SiteCurve(FORMS[key].given(KNOWN[key]))
    direct = curve.project(height, start, end)
    assert curve.project(curve.project(height, start, stop), stop, end) == pytest.approx(direct)
    assert (direct[0] - height) * (end - start) >= -1e-9


@pytest.mark.parametrize("key", KNOWN)
def test_the_true_curve_is_chosen_and_gives_the_true_site_index(key):
    plots = heights_on(key)
    result = site.analyze(plots)

    assert result.leaderboard.set_index("model").loc[key, "rmse"] < 1e-4
    assert result.tables["site_indices"]["site_index_m"].to_numpy() == pytest.approx(plots["truth"], abs=1e-3)
    assert result.curves[key].fit.estimates[-1] == pytest.approx(KNOWN[key][-1], rel=1e-4)


def test_each_stand_is_fitted_at_the_narrowest_sound_level():
    def stand(stratum, name, ages, slope):
        return [(stratum, name, age, np.exp(3.7 + slope / age)) for age in ages]

    rows = [
        *stand("A", "own", [36, 48, 72], -20),
        *stand("A", "short span", [36, 42, 48], -20),
        *stand("A", "two ages", [36, 72], -20),
        *stand("B", "other", [36, 60, 84], -40),
        *stand("C", "shrinks", [36, 60, 84], 1),
    ]
    stands = pd.DataFrame(rows, columns=["stratum", "stand", "age_months", "dominant_height"])
    result = site.analyze(stands, method="published")
    fits = result.tables["unit_fits"].set_index("stand")
    pooled = np.polyfit(1 / stands["age_months"], np.log(stands["dominant_height"]), 1)[0]

    assert fits["level"].to_dict() == {
        "own": "stand", "short span": "stratum", "two ages": "stratum", "other": "stand", "shrinks": "whole file",
    }  # fmt: skip
    assert result.curve.fit.estimates[1] == pytest.approx((3 * -20 - 40 + pooled) / 5)
    assert fits.loc["own", "r2"] == pytest.approx(1)


def test_a_plots_own_heights_never_shape_the_curve_that_projects_it():
    changed = HEIGHTS.copy()
    changed.loc[0, "dominant_height_m"] *= 0.7
    before, after = (site.analyze(file).tables["predictions"].query("row == 2") for file in (HEIGHTS, changed))

    assert len(before) == 7
    assert list(after["predicted"]) == list(before["predicted"])


def test_temporary_plots_get_guide_curves_only():
    result = site.analyze(HEIGHTS.groupby("stand").tail(1))

    assert not [key for key in result.curves if "polymorphic" in key]
    assert "equally good land" in " ".join(result.notes)


@pytest.mark.parametrize(("typed", "unit"), [("-30", "months"), ("3.7, -30", "months"), ("-2.5", "years")])
def test_one_age_needs_a_typed_curve(typed, unit):
    plots = pd.DataFrame({"plot": range(8), "age_months": 48, "dominant_height": np.linspace(18, 25, 8)})
    assert questions_about(plots) == {"no_curve": "current_coefficients", "which_index_age": "index_age_months"}

    result = site.analyze(plots, current_coefficients=typed, current_age_unit=unit, index_age_months=72)

    expected = plots["dominant_height"] * np.exp(-30 * (1 / 72 - 1 / 48))
    assert list(result.classes["site_index_m"]) == pytest.approx(list(expected))


@pytest.mark.parametrize("typed", ["30", "-2.5", "1, 2, 3"])
def test_an_impossible_typed_curve_is_refused(typed):
    with pytest.raises(InputError, match="current_coefficients"):
        site.analyze(HEIGHTS, current_coefficients=typed)


def test_heights_that_do_not_grow_need_a_typed_curve():
    shrinking = HEIGHTS.assign(age_months=132 - HEIGHTS["age_months"])
    assert questions_about(shrinking) == {"no_curve": "current_coefficients"}


@given(st.lists(st.floats(1, 60), min_size=2, max_size=30))
def test_a_class_is_one_plus_the_limits_above_the_site_index(site_index):
    expected = [1 + (value < 25) + (value < 30) for value in [*site_index, 25, 30]]
    assert list(class_of(np.array([*site_index, 25, 30]), np.array([20, 25, 30, 35]))) == expected


def test_one_stray_stand_moves_the_published_limits_only():
    stands = simulate_stands(300)[list(HEIGHTS)]
    stray = pd.concat([stands, pd.DataFrame([["P1", 999, 72, 9.0]], columns=list(stands))])

    def shift_m(method):
        before, after = (site.analyze(file, method=method, models="schumacher").edges for file in (stands, stray))
        return np.abs(after - before)[1:-1].max()

    assert shift_m("recommended") < 0.3
    assert shift_m("published") > 5


def test_limits_and_curve_change_without_a_refit():
    result = site.analyze(HEIGHTS, models="schumacher,chapman_richards").choose(
        class_limits_m="29; 26,5", model="chapman_richards"
    )
    classes = result.tables["classes"]

    assert list(result.class_limits["from_m"][:2]) == [29, 26.5]
    assert list(classes["guide_curve_class"] == 1) == list(classes["site_index_m"] >= 29)
    assert classes["som_class"].isna().all()
    with pytest.raises(InputError, match="3 classes need 2"):
        result.choose(class_limits_m="27")


def test_stability_breaks_a_close_tie_only():
    comparison = site.analyze(HEIGHTS).comparison
    best, second, *_, worst = comparison.ranked

    def favouring(key):
        return replace(comparison, keeps_class_percent=dict.fromkeys(comparison.ranked, 80.0) | {key: 90.0})

    assert list(favouring(second).leaderboard.query("recommended")["model"]) == [second]
    assert "90.0% against 80.0%" in favouring(second).verdict
    assert favouring(worst).recommended == best


def test_stability_is_the_share_of_remeasurements_in_the_same_class():
    result = site.analyze(HEIGHTS)
    changes = result.site_indices.groupby("stand")["guide_curve_class"].diff().dropna()
    with_limits = result.choose(class_limits_m="80; 90")

    assert result.comparison.keeps_class_percent[result.model] == pytest.approx(100 * (changes == 0).mean())
    assert with_limits.model == result.model
    assert "No stand has a site index in class 1 or 2" in " ".join(with_limits.notes)
