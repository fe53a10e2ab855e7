import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, site
from forest_core.site.example import simulate_stands

STANDS = simulate_stands(30)
HEIGHTS = STANDS[["stand", "age_months", "dominant_height_m"]]
TYPED = {"current_coefficients": "-29", "index_age_months": 60, "maps": 2, "epochs": 20}
NUMBER = np.arange(24)
PLOTS = pd.DataFrame(
    {
        "stratum": NUMBER // 12,
        "stand": NUMBER // 3,
        "plot": NUMBER % 3,
        "age_months": 60 + NUMBER % 2,
        "dominant_height_m": 20 + NUMBER / 4,
    }
)


@pytest.mark.parametrize("classify", ["plot", "stand"])
@pytest.mark.parametrize(
    ("plots", "settings", "total_ha"),
    [
        (PLOTS.assign(area=1 + PLOTS["stand"]), {}, 36),
        (PLOTS.assign(area=100 + 50 * PLOTS["stratum"]), {}, 250),
        (PLOTS.assign(area=1 + NUMBER), {}, 300),
        (PLOTS.assign(area=(1 + PLOTS["stand"]).where(PLOTS["plot"] == 0)), {}, 36),
        (PLOTS.assign(area=1 + PLOTS["stand"], stand=PLOTS["stand"] % 4), {}, 36),
        (PLOTS.assign(area=1 + PLOTS["stand"], stratum=NUMBER % 2), {}, 36),
        (PLOTS.assign(area=10), {}, 80),
        (PLOTS.assign(area=10), {"area_of": "plot"}, 240),
        (PLOTS.assign(area=500, plot_area_m2=400).drop(columns="stratum"), {}, 500),
    ],
    ids=["stand", "stratum", "plot", "typed once", "numbers restart", "split stand", "equal", "told", "whole forest"],
)
def test_hectares_are_counted_once(plots, settings, total_ha, classify):
    result = site.analyze(plots, classify=classify, **TYPED, **settings)

    assert result.classes["area_ha"].sum() == pytest.approx(total_ha)
    assert result.summary(by_age=True)["area_ha"].sum() == pytest.approx(total_ha)


def test_the_plots_of_an_inventory_need_no_mapping():
    height = PLOTS["dominant_height_m"]
    plots = PLOTS.assign(
        site="North", plot_area_m2=400, area_ha=100 + 50 * PLOTS["stratum"], trees=44, density_trees_ha=1100 + NUMBER,
        basal_area_m2_ha=0.8 * height, mean_diameter_cm=3 * height**0.5, mean_height_m=height - 2,
        volume_m3_ha=0.35 * height**2,
    )  # fmt: skip
    result = site.analyze(plots, **TYPED)

    assert {columns[0].header for columns in result.data.columns.values()} == set(plots) - {"trees"}
    assert result.classes["area_ha"].sum() == pytest.approx(250)
    assert list(result.classes["som_class"].iloc[[0, -1]]) == [3, 1]


def test_a_stand_is_the_mean_of_the_plots_of_its_latest_visit():
    plots = PLOTS.assign(age_months=np.where(NUMBER == 2, 36, 60))
    result = site.analyze(plots, classify="stand", **TYPED)

    assert list(result.classes["site_index_m"][:2]) == pytest.approx([20.125, 21])
    assert list(result.classes["plots"][:2]) == [2, 3]
    assert any("latest measurement" in finding.text for finding in result.data.findings)


def test_dates_give_the_age_and_an_earlier_rotation_is_set_aside():
    planted = pd.Timestamp("2010-03-15")
    measured = planted + pd.to_timedelta(HEIGHTS["age_months"] * 365.25 / 12, "D")
    dated = HEIGHTS.drop(columns="age_months").assign(planting_date="2010-03-15", date=measured.dt.date)
    dated.loc[len(dated)] = [1, 33.0, "2000-01-20", "2009-01-20"]
    result = site.analyze(dated, models="schumacher")

    assert list(result.site_indices["age_months"]) == pytest.approx(list(HEIGHTS["age_months"]), abs=0.05)
    assert list(result.data.excluded["reason"]) == ["it belongs to an earlier rotation"]


def test_every_row_is_used_or_accounted_for():
    conflicting = HEIGHTS.iloc[[1]].assign(dominant_height_m=15)
    file = pd.concat([HEIGHTS, HEIGHTS.iloc[[0]], conflicting, HEIGHTS.iloc[[2]].assign(age_months=np.nan)])
    tables = site.analyze(file, models="schumacher").tables

    assert list(tables["excluded_rows"]["row"]) == [3, len(file) - 1, len(file), len(file) + 1]
    assert len(tables["site_indices"]) == len(file) - 4


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        (HEIGHTS.head(3), {}, "at least 3 stands"),
        (HEIGHTS.assign(dominant_height_m=20), {}, "same in every row"),
        (HEIGHTS.query("age_months < 65"), {}, "index_age_months"),
        (HEIGHTS.assign(age_months=HEIGHTS["age_months"] / 12), {}, "years read as months"),
        (HEIGHTS.drop(columns="age_months"), {}, "`age`"),
        (HEIGHTS, {"classify": "plot"}, "column for `plot`"),
        (STANDS.assign(mean_height_m=1.1 * STANDS["dominant_height_m"]), {}, "swapped"),
        (STANDS.assign(density_trees_ha=STANDS["density_trees_ha"] // 25), {}, "per plot"),
    ],
)
def test_bad_input_names_its_cause(file, settings, message):
    with pytest.raises(InputError, match=message):
        site.analyze(file, **settings)
