import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, site
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.site.example import simulate_stands
from forest_core.site.settings import SiteSettings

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


def questions_about(file, **settings):
    with pytest.raises(OpenQuestionsError) as raised:
        site.analyze(file, **settings)
    return raised.value.questions


def rows_of(result, code):
    return [finding.rows for finding in result.data.findings if finding.code == code]


@pytest.mark.parametrize("classify", ["plot", "stand"])
@pytest.mark.parametrize(
    ("plots", "settings", "total_ha"),
    [
        (PLOTS.assign(area=1 + PLOTS["stand"]), {}, 36),
        (PLOTS.assign(area=100 + 50 * PLOTS["stratum"]), {"area_of": "stratum"}, 250),
        (PLOTS.assign(area=1 + NUMBER), {}, 300),
        (PLOTS.assign(area=(1 + PLOTS["stand"]).where(PLOTS["plot"] == 0)), {}, 36),
        (PLOTS.assign(area=1 + PLOTS["stand"], stand=PLOTS["stand"] % 4), {}, 36),
        (PLOTS.assign(area=1 + PLOTS["stand"], stratum=NUMBER % 2), {}, 36),
        (PLOTS.assign(area=10), {"area_of": "stand"}, 80),
        (PLOTS.assign(area=10), {"area_of": "plot"}, 240),
        (PLOTS.assign(area=500, plot_area_m2=400).drop(columns="stratum"), {"area_of": "file"}, 500),
    ],
    ids=["stand", "stratum", "plot", "typed once", "numbers restart", "split stand", "equal", "told", "whole forest"],
)
def test_hectares_are_counted_once(plots, settings, total_ha, classify):
    result = site.analyze(plots, classify=classify, **TYPED, **settings)

    assert result.classes["area_ha"].sum() == pytest.approx(total_ha)
    assert result.summary(by_age=True)["area_ha"].sum() == pytest.approx(total_ha)


@pytest.mark.parametrize(
    ("plots", "owners"),
    [
        (PLOTS.assign(area=100 + 50 * PLOTS["stratum"]), ["stratum", "stand"]),
        (PLOTS.assign(area=10), ["file", "stratum", "stand"]),
        (PLOTS.assign(area=500, plot_area_m2=400).drop(columns="stratum"), ["file", "stand"]),
    ],
)
def test_an_area_that_several_stands_repeat_is_a_question(plots, owners):
    (question,) = questions_about(plots, **TYPED)
    assert (question.code, question.name) == ("whose_area", "area_of")
    assert [choice.value for choice in question.choices] == owners


def test_the_plots_of_an_inventory_need_no_mapping():
    height = PLOTS["dominant_height_m"]
    plots = PLOTS.assign(
        site="North", plot_area_m2=400, area_ha=100 + 50 * PLOTS["stratum"], trees=44, density_trees_ha=1100 + NUMBER,
        basal_area_m2_ha=0.8 * height, mean_diameter_cm=3 * height**0.5, mean_height_m=height - 2,
        volume_m3_ha=0.35 * height**2,
    )  # fmt: skip
    result = site.analyze(plots, area_of="stratum", **TYPED)

    assert {columns[0].header for columns in result.data.columns.values()} == set(plots) - {"trees"}
    assert result.classes["area_ha"].sum() == pytest.approx(250)
    assert list(result.classes["som_class"].iloc[[0, -1]]) == [3, 1]


def test_a_stand_is_the_mean_of_the_plots_of_its_latest_visit():
    plots = PLOTS.assign(age_months=np.where(NUMBER == 2, 36, 60))
    result = site.analyze(plots, classify="stand", **TYPED)

    assert list(result.classes["site_index_m"][:2]) == pytest.approx([20.125, 21])
    assert list(result.classes["plots"][:2]) == [2, 3]
    assert rows_of(result, "missed_the_last_visit") == [(4,)]


def test_dates_give_the_age_and_an_earlier_rotation_is_set_aside():
    planted = pd.Timestamp("2010-03-15")
    measured = planted + pd.to_timedelta(HEIGHTS["age_months"] * 365.25 / 12, "D")
    dated = HEIGHTS.drop(columns="age_months").assign(planting_date="2010-03-15", date=measured.dt.date)
    dated.loc[len(dated)] = [1, 33.0, "2000-01-20", "2009-01-20"]
    result = site.analyze(dated, models="schumacher")

    assert list(result.site_indices["age_months"]) == pytest.approx(list(HEIGHTS["age_months"]), abs=0.05)
    assert list(result.data.excluded["code"]) == ["earlier_rotation"]


def test_every_row_is_used_or_accounted_for():
    conflicting = HEIGHTS.iloc[[1]].assign(dominant_height_m=15)
    file = pd.concat([HEIGHTS, HEIGHTS.iloc[[0]], conflicting, HEIGHTS.iloc[[2]].assign(age_months=np.nan)])
    tables = site.analyze(file, models="schumacher").tables

    assert list(tables["excluded_rows"]["row"]) == [3, len(file) - 1, len(file), len(file) + 1]
    assert list(tables["excluded_rows"]["code"]) == [
        "conflicting_repeat", "identical_repeat", "conflicting_repeat", "missing_value",
    ]  # fmt: skip
    assert len(tables["site_indices"]) == len(file) - 4


@pytest.mark.parametrize(
    ("file", "settings", "code"),
    [
        (HEIGHTS.head(3), {}, "too_few"),
        (HEIGHTS.assign(dominant_height_m=20), {}, "one_height"),
        (HEIGHTS.assign(age_months=HEIGHTS["age_months"] / 12), {}, "height_growth"),
        (PLOTS.drop(columns="plot"), TYPED, "several_heights"),
        (
            simulate_stands(80)[list(HEIGHTS)].assign(
                stand=lambda s: s["stand"] % 10, age_months=lambda s: s["age_months"] + s.index / 1e4
            ),
            {},
            "often_shrinks",
        ),
        (HEIGHTS, {"classify": "plot"}, "level_needed"),
        (STANDS.assign(mean_height_m=1.1 * STANDS["dominant_height_m"]), {}, "height_ratio"),
        (STANDS.assign(density_trees_ha=STANDS["density_trees_ha"] // 25), {}, "stocking"),
    ],
)
def test_bad_input_names_its_cause(file, settings, code):
    with pytest.raises(RefusalError) as raised:
        site.analyze(file, **settings)
    assert raised.value.code == code


@pytest.mark.parametrize(
    ("file", "settings", "code", "name", "values"),
    [
        (HEIGHTS.query("age_months < 65"), {}, "which_index_age", "index_age_months", {"months": 72}),
        (HEIGHTS.drop(columns="age_months"), {}, "which_form", "age", {}),
        (HEIGHTS, {"index_age_months": 7}, "index_age_in_years", "index_age_months", {"if_years": 84}),
    ],
)
def test_what_the_file_leaves_open_is_asked(file, settings, code, name, values):
    (question,) = questions_about(file, **settings)
    assert (question.code, question.name) == (code, name)
    assert question.values.items() >= values.items()


def test_a_column_of_site_indices_is_not_taken_for_the_site():
    site_index_m = HEIGHTS["dominant_height_m"] * np.exp(-29 * (1 / 72 - 1 / HEIGHTS["age_months"]))
    result = site.analyze(HEIGHTS.assign(site_index_m=site_index_m.round(1)), models="schumacher")
    assert result.data.unused == ("site_index_m",)


def test_too_few_class_limits_are_refused():
    with pytest.raises(InputError, match="3 classes need 2"):
        site.analyze(HEIGHTS, class_limits_m="27,5")


def test_a_slipped_age_is_left_out_and_a_seedling_is_kept():
    file = pd.concat([HEIGHTS, pd.DataFrame([[99, 5, 24.0], [98, 6, 2.5]], columns=list(HEIGHTS))])
    result = site.analyze(file, models="chapman_richards")

    assert list(result.data.excluded["row"]) == [len(file)]
    assert rows_of(result, "slip") == [(len(file),)]
    assert rows_of(result, "too_young") == [(len(file) + 1,)]


@pytest.mark.parametrize(
    ("name", "text", "classes", "numbers"),
    [
        ("current_coefficients", "-29,24", 3, (-29.24,)),
        ("current_coefficients", "−29.24", 3, (-29.24,)),
        ("current_coefficients", "3,7, -29,24", 3, (3.7, -29.24)),
        ("current_coefficients", "3.7 -29.24", 3, (3.7, -29.24)),
        ("current_coefficients", "4,-29", 3, (4, -29)),
        ("class_limits_m", "27,25", 2, (27.25,)),
        ("class_limits_m", "25,30", 3, (25, 30)),
        ("class_limits_m", "20,25,30", 4, (20, 25, 30)),
    ],
)
def test_numbers_as_people_type_them(name, text, classes, numbers):
    assert getattr(SiteSettings(classes=classes, **{name: text}), name) == numbers


@pytest.mark.parametrize("visits", [[0], [0, 5, 10], [0, 7], [0.5, 10.5]])
def test_ages_that_may_be_years_are_asked_about(visits):
    plots = pd.DataFrame([(n, 20 + 3 * n + later) for n in range(20) for later in visits], columns=["plot", "age"])
    plots["hdom"] = (35 + plots["plot"] % 4) * np.exp(-25 / plots["age"])
    (question,) = questions_about(plots)
    assert (question.code, question.name) == ("months_or_years", "age")
    assert [choice.value for choice in question.choices] == ["age:months", "age:years"]

    result = site.analyze(plots, {"age": "age:years"}, index_age_months=600, models="schumacher")
    assert result.classes["site_index_m"].mean() == pytest.approx(36.5 * np.exp(-25 / 50), rel=0.02)


def test_ages_in_steps_of_twelve_are_asked_about_too():
    file = HEIGHTS.round({"age_months": 0})
    unnamed = file.rename(columns={"age_months": "age"})
    assert [question.code for question in questions_about(unnamed)] == ["months_or_years"]

    answered = site.analyze(unnamed, {"age": "age:months"}, models="schumacher")
    pd.testing.assert_frame_equal(answered.classes, site.analyze(file, models="schumacher").classes)


def test_dates_show_that_ages_are_months():
    file = HEIGHTS.assign(date=2010 + HEIGHTS["age_months"] / 12).rename(columns={"age_months": "age"})
    assert site.analyze(file, models="schumacher").data.columns["age"][0].unit == "months"
