import numpy as np
import pandas as pd
import pytest

from forest_core import volume
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.inventory.conclusions import extrapolated_share
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list

FELLED = simulate_felled_trees(300)[["dbh_cm", "height_m", "volume_m3"]]
HALF_CYLINDER = {"models": "current", "current_equation": "spurr", "current_coefficients": [0, np.pi / 80_000]}
BY_HAND = pd.DataFrame(
    [
        (1, 1, "N", 20, 22),
        (1, 2, "D", 24, 25),
        (1, 3, "N", 10, 15),
        (1, 3, "N", 12, 16),  # a fork
        (1, 4, "M", 18, 20),
        (2, 1, "F", None, None),
    ],
    columns=["plot", "tree", "status", "dbh", "height"],
)


def inventory(trees, felled=FELLED, **settings):
    return volume.analyze(felled, apply=trees, **(settings if "models" in settings else HALF_CYLINDER | settings))


def refusal_of(trees, **settings):
    with pytest.raises(RefusalError) as raised:
        inventory(trees, **settings)
    return raised.value.finding


def question_of(trees, **settings):
    with pytest.raises(OpenQuestionsError) as raised:
        inventory(trees, **settings)
    (question,) = raised.value.questions
    assert question.in_second_file
    return question


def total_m3(trees, **settings):
    return inventory(trees, **settings).tables["inventory"]["total_m3"].iloc[-1]


def test_a_plot_worked_out_by_hand():
    tables = inventory(BY_HAND, dead_codes="M,F", plot_area_m2=200).tables
    first, empty = tables["plots"].to_dict("records")

    assert first["density_trees_ha"] == 200
    assert first["basal_area_m2_ha"] == pytest.approx(50 * np.pi / 40_000 * 1220)
    assert first["mean_diameter_cm"] == pytest.approx(np.sqrt(1220 / 4))
    assert (first["mean_height_m"], first["dominant_height_m"]) == (19.5, 23.5)
    assert first["volume_m3_ha"] == pytest.approx(50 * np.pi / 80_000 * (8800 + 14_400 + 1500 + 2304))
    assert (empty["plot"], empty["volume_m3_ha"]) == ("2", 0)
    assert tables["inventory"]["mean_m3_ha"].iloc[-1] == pytest.approx(first["volume_m3_ha"] / 2)
    assert list(tables["trees"]["volume_m3"][-2:]) == [0, 0]


def test_flagged_dominants_give_the_dominant_height():
    plots = inventory(BY_HAND, dead_codes="M,F", dominant_codes="d", plot_area_m2=200).tables["plots"]
    assert plots["dominant_height_m"][0] == 25


def test_no_plot_area_gives_volumes_of_trees_and_none_per_hectare():
    result = inventory(BY_HAND, dead_codes="M,F")
    assert result.tables["plots"]["volume_m3_ha"].isna().all()
    assert result.applied.sum_of("volume_m3_ha") == pytest.approx(np.pi / 80_000 * (8800 + 14_400 + 1500 + 2304))
    assert "1.06 m³" in result.applied.answer


@pytest.mark.parametrize(
    ("trees", "code", "rows"),
    [
        (BY_HAND.assign(height=[22, *[None] * 5]), "too_few_heights", ()),
        (BY_HAND.assign(year=[2020, 2020, 2023, 2023, None, 2020]), "time_needed", (6,)),
        (BY_HAND.assign(plot_area=[200, 400, 400, 400, 400, 400]), "plot_area_differs", (2,)),
    ],
)
def test_lists_that_cannot_be_used_say_why(trees, code, rows):
    refusal = refusal_of(trees, dead_codes="F")
    assert (refusal.code, refusal.rows) == (code, rows)


@pytest.mark.parametrize("settings", [{}, {"dead_codes": "dead"}])
def test_codes_are_asked_about_and_those_of_another_file_are_no_answer(settings):
    question = question_of(BY_HAND, **settings)
    assert (question.code, question.name) == ("which_codes", "dead_codes")
    assert question.values["codes"] == ("D", "F", "M", "N")


def test_a_list_without_dbh_is_asked_for_it():
    question = question_of(BY_HAND.drop(columns="dbh"))
    assert (question.code, question.name) == ("which_column", "dbh")


STANDING = example_tree_list(6).rename(columns={"clone": "strata"}).drop(columns=["project", "age_years"])
EVERY_OTHER = np.where(np.arange(len(STANDING)) % 2, "a", "b")


def with_cell(column, value):
    return STANDING.assign(**{column: STANDING[column].astype(object).mask(STANDING.index == 5, value)})


@pytest.mark.parametrize(
    ("trees", "settings"),
    [
        (STANDING.rename(columns={"plot": "Nº Parcela"}), {}),
        (with_cell("strata", None), {}),
        (STANDING.assign(plot=(STANDING["plot"] - 1) // 3), {}),
        (STANDING.assign(strata=STANDING["strata"].replace("C01", "Média")), {}),
        (STANDING.drop(columns="plot_area_m2").assign(expansion=10_000 / 450), {}),
        (STANDING.drop(columns="strata").assign(stand=STANDING["strata"]), {}),
    ],
)
def test_other_ways_to_write_one_inventory_give_its_total(trees, settings):
    assert total_m3(trees, **settings) == pytest.approx(total_m3(STANDING, **settings), rel=0.002)


PASTED_TWICE = pd.concat([STANDING, STANDING])
PLOT_ON_FIRST_ROW = STANDING.assign(plot=STANDING["plot"].where(STANDING["tree"] == 1))


@pytest.mark.parametrize(
    ("trees", "settings", "code"),
    [
        (STANDING.drop(columns=["plot", "tree", "strata", "area_ha"]), {}, "crowded_without_plots"),
        (pd.concat([STANDING, STANDING.eval("dbh_cm = dbh_cm + 0.5")]), {}, "labels_repeat"),
        (PLOT_ON_FIRST_ROW, {"apply_fill_down": False}, "too_many_lost"),
        (STANDING.assign(dbh_cm=np.pi * STANDING["dbh_cm"]), {}, "unlike_the_felled_trees"),
    ],
)
def test_a_list_that_would_give_a_wrong_total_is_refused(trees, settings, code):
    assert refusal_of(trees, **settings).code == code


@pytest.mark.parametrize(
    ("trees", "code", "name", "answer"),
    [
        (
            pd.concat([STANDING.eval("dbh_cm = 0.9 * dbh_cm").assign(age=60), STANDING.assign(age=72)]).drop(
                columns="tree"
            ),
            "ages_in_one_plot",
            "measurements",
            "by_time",
        ),
        (PASTED_TWICE, "rows_twice", "repeated_rows", "once"),
        (PLOT_ON_FIRST_ROW, "blank_labels", "apply_fill_down", True),
    ],
)
def test_a_list_with_two_readings_is_asked_about_and_then_gives_its_total(trees, code, name, answer):
    question = question_of(trees)
    assert (question.code, question.name) == (code, name)
    assert total_m3(trees, **{name: answer}) == pytest.approx(
        total_m3(STANDING), rel=1e-6 if code != "ages_in_one_plot" else 0.005
    )


def test_a_plot_number_in_two_strata_is_asked_about():
    mixed = STANDING.drop(columns=["tree", "strata", "area_ha"]).assign(clone=EVERY_OTHER)
    mistyped = question_of(with_cell("strata", "C07"))

    assert question_of(mixed).name == "plot_numbers"
    assert (mistyped.code, mistyped.name, mistyped.rows) == ("plot_in_two_strata", "plot_numbers", (7,))
    for answer, plots in [("run_through", 6), ("restart_in_each_stratum", 12)]:
        assert len(inventory(mixed, plot_numbers=answer).tables["plots"]) == plots


def test_a_plot_of_one_mistyped_row_is_pointed_out():
    findings = inventory(with_cell("plot", 99)).applied.data.findings
    assert [finding.rows for finding in findings if finding.code == "small_plots"] == [(7,)]


def test_a_slipped_dbh_is_left_out():
    excluded = inventory(with_cell("dbh_cm", 150)).tables["applied_excluded_rows"]
    assert excluded[["row", "code"]].to_numpy().tolist() == [[7, "slip"]]


def test_a_header_that_meant_inches_in_the_felled_trees_is_not_taken_as_cm():
    felled = FELLED.rename(columns={"dbh_cm": "DBH"}).eval("DBH = DBH / 2.54")
    trees = volume.analyze(felled, {"dbh": "DBH:in"}, apply=felled[["DBH"]], models="husch").tables["trees"]
    assert list(trees["dbh_cm"]) == pytest.approx(list(FELLED["dbh_cm"]))


def test_unseen_strata_and_sizes_are_marked_and_their_share_is_given():
    felled = FELLED.assign(clone=np.where(np.arange(len(FELLED)) % 2, "A", "B"))
    trees = pd.DataFrame({"clone": ["a", "Z", "B"], "dbh": [15, 15, 60], "height": [22, 22, 40]})
    result = inventory(trees, felled, models="schumacher_hall_by_stratum")
    marks = result.tables["trees"]

    assert list(marks["extrapolated"]) == [False, True, True]
    assert list(marks["unseen_stratum"]) == [False, True, False]
    assert extrapolated_share(result.applied) == pytest.approx(marks["volume_m3"][1:].sum() / marks["volume_m3"].sum())


def test_a_negative_volume_never_enters_a_total():
    trees = pd.DataFrame({"dbh": [2, 20], "height": [3, 20]})
    result = inventory(trees, current_coefficients=[-0.01, 0.00004])

    assert np.isnan(result.tables["trees"]["volume_m3"][0])
    assert result.applied.sum_of("volume_m3_ha") == pytest.approx(0.31)


def test_species_inside_plots_do_not_split_the_plots_or_the_strata():
    felled = FELLED.assign(species=np.where(np.arange(len(FELLED)) % 2, "oak", "ash"))
    trees = FELLED.head(40).drop(columns="volume_m3").assign(especie=felled["species"], plot=np.arange(40) // 10)
    trees = trees.assign(strata=trees["plot"] // 2, plot_area=100, area=10 + 20 * (trees["plot"] // 2))
    tables = inventory(trees, felled, models="schumacher_hall_by_stratum").tables

    assert list(tables["plots"]["trees"]) == [10] * 4
    assert list(tables["inventory"]["area_ha"]) == [10, 30, 40]
    assert not tables["trees"]["unseen_stratum"].any()


def test_the_order_of_the_list_changes_nothing():
    trees = example_tree_list()
    straight, shuffled = (inventory(one).tables["plots"] for one in (trees, trees.sample(frac=1, random_state=1)))
    pd.testing.assert_frame_equal(straight, shuffled)
