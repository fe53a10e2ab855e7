from math import log, pi

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError
from forest_core.findings import RefusalError
from forest_core.increment.competition import with_competition
from forest_core.increment.example import simulate_remeasured_plots

HAND_PLOT = pd.DataFrame(
    [
        (1, "oak", 40, 42, "ok"),
        (2, "oak", 30, None, "dead"),
        (3, "ash", 20, 21, "ok"),
        (4, "ash", 20, 19.5, "ok"),
        (5, "oak", 10, 13, "ok"),
        (6, "elm", None, 11, "ok"),
        (7, "ash", 12, None, "cut"),
    ],
    columns=["tree", "species", "dbh_cm", "dbh_end_cm", "status"],
).assign(plot="hand", plot_area_m2=500, interval_years=5)
CODES = {"dead_codes": "dead", "removed_codes": "cut"}
SKIP = {"partial_censuses": "skip"}


def fates(census):
    return census.reconciliation.groupby("fate")["trees"].sum().to_dict()


def reasons(census):
    return dict(zip(census.excluded["row"], census.excluded["code"], strict=True))


def asked(questions):
    return [(question.code, question.name) for question in questions]


def yearly(trees=12, years=(2000, 2002, 2004, 2006)):
    """One plot in which tree n is 10 + n cm in 2000, and grows n/20 cm a year."""
    rows = [(1, n, year, 10 + n + (year - 2000) * n / 20) for year in years for n in range(1, trees + 1)]
    return pd.DataFrame(rows, columns=["plot", "tree", "year", "dbh_cm"]).assign(plot_area_m2=200)


def test_plot_worked_out_by_hand(census_of, plots):
    census = census_of(pd.concat([HAND_PLOT, plots]), **CODES)
    hand = census.survivors.query("plot == 'hand'")
    per_square_cm = pi / 40_000 * 20
    squares = 1600 + 900 + 400 + 400 + 100 + 144  # the dead and the cut tree compete, and the recruit does not

    def shannon(*parts):
        return -sum(part / squares * log(part / squares) for part in parts)

    assert list(hand["tree"]) == ["1", "3", "4", "5"]
    assert list(hand["increment_cm_year"]) == pytest.approx([0.4, 0.2, -0.1, 0.6])
    assert list(hand["bal_m2_ha"]) == pytest.approx(per_square_cm * np.array([0, 2500, 2500, 3444]))
    assert list(hand["basal_area_m2_ha"]) == pytest.approx([per_square_cm * squares] * 4)
    assert list(hand["mean_basal_area_m2"]) == pytest.approx([pi / 40_000 * squares / 6] * 4)
    assert list(hand["species_diversity"]) == pytest.approx([shannon(2600, 944)] * 4)
    assert list(hand["size_diversity"]) == pytest.approx([shannon(1600, 900, 800, 244)] * 4)
    assert fates(census) == {
        "survivor": 4 + len(plots.dropna()),
        "death": 1 + plots["dbh_end_cm"].isna().sum(),
        "removal": 1,
        "recruit": 1 + plots["dbh_cm"].isna().sum(),
    }


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(5, 12), st.sampled_from([6.0, 75.0])), min_size=1))
def test_bal_is_the_sum_over_thicker_neighbours(rows):
    trees = pd.DataFrame(rows, columns=["visit", "dbh_cm", "expansion_trees_ha"]).assign(species="oak")
    by_definition = [
        sum(pi / 40_000 * d**2 * n for v, d, n in rows if v == visit and d > own) for visit, own, _ in rows
    ]
    assert list(with_competition(trees)["bal_m2_ha"]) == pytest.approx(by_definition)


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_long_and_wide_give_the_same_trees_in_any_order(census_of, as_long, seed):
    wide = simulate_remeasured_plots(4, seed)
    long = as_long(wide).sample(frac=1, random_state=seed)
    first, second = census_of(wide, min_dbh_cm=10), census_of(long, min_dbh_cm=10, missing_trees="dead")
    columns = ["plot", "tree", "dbh_cm", "increment_cm_year", "bal_m2_ha", "size_diversity", "fate", "at_risk"]

    pd.testing.assert_frame_equal(
        first.starts[columns].reset_index(drop=True), second.starts[columns].reset_index(drop=True)
    )
    assert list(first.standing["dbh_cm"]) == list(second.standing["dbh_cm"])
    assert all(fates(first)[fate] == fates(second)[fate] for fate in ("survivor", "death", "recruit"))
    for census, file in [(first, wide), (second, long)]:
        assert census.reconciliation["rows"].sum() == len(file)
        assert {*census.rows["row"], *census.excluded["row"]} == set(range(2, len(file) + 2))


def test_gross_errors_are_listed_but_still_compete(census_of, plots):
    hand = HAND_PLOT.assign(dbh_end_cm=[142, None, "x", 12, 13, 11, None])
    census = census_of(pd.concat([hand, plots]), **CODES)

    assert [reasons(census)[row] for row in (2, 4, 5)] == ["leaps", "no_dbh_at_end", "shrinks"]
    assert census.survivors.query("plot == 'hand'")["bal_m2_ha"].item() == pytest.approx(pi / 2000 * 3444)


def test_renumbered_trees_are_refused(census_of, as_long, plots):
    long = as_long(plots)
    with pytest.raises(RefusalError) as raised:
        census_of(long.assign(tree=long.groupby(["plot", "year"]).cumcount() + 1), missing_trees="dead")
    assert raised.value.code == "renumbered"


def test_fast_young_trees_are_not_cut_off(census_of):
    trees = yearly(years=(2000, 2001))
    trees.loc[12:, "dbh_cm"] += 4
    assert census_of(trees).survivors["increment_cm_year"].min() > 4


def test_overlooked_tree_competes_and_grows_across_the_gap(census_of):
    trees = yearly()
    census, complete = census_of(trees.query("not (tree == 12 and year == 2002)")), census_of(trees)

    assert list(census.starts["bal_m2_ha"]) == pytest.approx(list(complete.starts["bal_m2_ha"]))
    assert list(census.survivors.query("tree == '12'")["interval_years"]) == [4, 2]
    assert fates(census)["death"] == 0


@pytest.mark.parametrize(("year", "answers"), [(2000, SKIP), (2002, {}), (2006, SKIP)])
def test_partial_census_is_skipped(census_of, year, answers):
    census = census_of(yearly().query("year != @year or tree == 2"), **answers)

    assert list(reasons(census).values()) == ["partial_census"]
    assert fates(census) | {"excluded": 0} == dict.fromkeys(fates(census), 0) | {"survivor": 24}


@pytest.mark.parametrize(("year", "row", "fate"), [(2000, 2, "recruit"), (2006, 38, "death")])
def test_first_or_last_visit_with_few_trees_is_asked_about(census_of, questions_of, year, row, fate):
    trees = yearly().query("year != @year or tree == 2")
    (question,) = questions_of(trees, missing_trees="dead")

    assert (question.code, question.name, question.rows) == ("few_trees_at_a_visit", "partial_censuses", (row,))
    assert fates(census_of(trees, missing_trees="dead", partial_censuses="keep"))[fate] == 11


def test_repeats_do_not_kill_a_tree(census_of):
    trees = yearly()
    census = census_of(pd.concat([trees, trees.head(1), trees.tail(1).assign(dbh_cm=30)]))

    assert list(reasons(census).values()).count("conflicting_repeat") == 2
    assert fates(census)["death"] == 0
    assert fates(census)["survivor"] == 35


def test_census_that_takes_weeks_is_one_visit(census_of):
    trees = yearly(years=(2000, 2005))
    dates = pd.to_datetime(trees["year"].astype(str) + "-12-20") + pd.to_timedelta(3 * trees["tree"], unit="D")
    census = census_of(trees.drop(columns="year").assign(date=dates.dt.strftime("%Y-%m-%d")))
    assert census.survivors["visit"].nunique() == 1
    assert len(census.survivors) == 12


def test_periods_stacked_in_a_wide_file_do_not_shade_each_other(census_of):
    long = census_of(yearly())
    stacked = long.survivors[["plot", "tree", "dbh_cm", "dbh_end_cm", "plot_area_m2"]].assign(
        date=long.survivors["date_year"], interval=2
    )
    wide = census_of(stacked)
    assert list(wide.survivors["bal_m2_ha"]) == pytest.approx(list(long.survivors["bal_m2_ha"]))
    assert list(wide.standing["dbh_cm"]) == pytest.approx(list(long.standing["dbh_cm"]))


@pytest.mark.parametrize(
    ("crosswise", "mean_share"),
    [
        (lambda t: t.assign(dbh2=t["dbh_cm"] + 0.1), 1),
        (lambda t: t.assign(dbh2=t["dbh_cm"] * 0.96), 0.98),
        (lambda t: t.assign(dbh2=t["dbh_cm"] + 0.1, interval=2), 1),
        (lambda t: t.assign(dbh2=t["dbh_cm"].where(t["year"] == 2006)), 1),
        (lambda t: t.assign(dbh2_mm=10 * t["dbh_cm"] + 1), 1),
    ],
)
def test_crosswise_second_diameter_is_asked_about_and_averaged(census_of, questions_of, crosswise, mean_share):
    trees = crosswise(yearly())
    assert asked(questions_of(trees, interval_years=2)) == [("several_dbhs", "dbh_columns")]

    census = census_of(trees, interval_years=2, dbh_columns="readings")
    assert list(census.survivors["increment_cm_year"]) == pytest.approx(
        [mean_share * n / 20 for n in census.survivors["tree"].map(int)]
    )
    assert len(census.survivors) == 36


def test_second_diameter_ten_times_the_first_is_asked_for_its_unit(questions_of):
    trees = yearly().eval("dbh2 = 10 * dbh_cm + 1")
    assert asked(questions_of(trees, dbh_columns="readings")) == [("which_unit", "dbh")]


@pytest.mark.parametrize("is_long", [False, True])
def test_trees_missing_without_a_code_are_asked_about(census_of, questions_of, as_long, plots, is_long):
    plots = plots.drop(columns="status")
    plots.loc[(plots["plot"] <= 4) & (plots["tree"] % 3 == 0), "dbh_end_cm"] = np.nan
    missing = (plots["dbh_cm"].notna() & plots["dbh_end_cm"].isna()).sum()
    file = as_long(plots) if is_long else plots.dropna(subset=["dbh_cm", "dbh_end_cm"], how="all")
    (question,) = questions_of(file)
    died, felled = (census_of(file, missing_trees=answer) for answer in ("dead", "removed"))

    assert (question.code, question.name, len(question.rows)) == ("missing_trees", "missing_trees", missing)
    assert (fates(died)["death"], fates(died)["removal"]) == (missing, 0)
    assert (fates(felled)["death"], fates(felled)["removal"]) == (0, missing)
    assert died.starts["at_risk"].all()
    assert not felled.starts["at_risk"].any()


def test_thinned_trees_are_told_from_coded_deaths(census_of, plots):
    dead = plots["status"] == "dead"
    thinned = (plots["plot"] <= 4) & (plots["tree"] % 2 == 0) & plots["dbh_cm"].notna() & ~dead
    census = census_of(plots.assign(dbh_end_cm=plots["dbh_end_cm"].mask(thinned)), missing_trees="removed")

    assert (fates(census)["death"], fates(census)["removal"]) == (dead.sum(), thinned.sum())
    assert set(census.starts.query("not at_risk")["row"]) == set(plots.index[thinned] + 2)


def test_fia_plot_stands_once_however_often_it_was_remeasured(census_of):
    visits = [(1, 2010, 1), (2, 2015, 1), (3, 2012, 3)]  # the last has the same number in another county
    rows = [(cn, year, county, f"{cn}-{n}", 6 + n, 6.3 + 1.02 * n) for cn, year, county in visits for n in range(12)]
    trees = pd.DataFrame(rows, columns=["PLT_CN", "MEASYEAR", "COUNTYCD", "CN", "PREVDIA", "DIA"])
    census = census_of(trees.assign(PLOT=7, SPCD=316, STATUSCD=1, TPA_UNADJ=6, REMPER=5), dead_codes="none")

    assert len(census.survivors) == 36
    assert set(census.standing["plot"]) == {"2", "3"}


def test_unvisited_plot_has_no_deaths_and_felled_trees_can_be_told(census_of, plots):
    plots = plots.drop(columns="status")
    plots.loc[plots["plot"] == 1, "dbh_end_cm"] = np.nan
    missing = plots.query("plot > 1")["dbh_end_cm"].isna().sum()
    census = census_of(plots, missing_trees="dead")

    assert fates(census)["death"] == missing
    assert fates(census_of(plots, missing_trees="removed"))["removal"] == missing
    assert "1" not in set(census.standing["plot"])


def test_blank_expansion_comes_from_a_tree_of_like_size(census_of, plots):
    hand = HAND_PLOT.assign(expansion=[5, None, 5, 5, 50, 50, None])
    census = census_of(pd.concat([hand, plots.assign(expansion=10)]).drop(columns="plot_area_m2"), **CODES)

    assert list(census.starts.query("plot == 'hand'")["expansion_trees_ha"]) == [5, 5, 5, 5, 50, 50]
    assert [finding.rows for finding in census.findings if finding.code == "expansion_borrowed"] == [(3, 8)]


def test_species_groups_can_be_edited(census_of, plots):
    assert set(census_of(plots).survivors["group"]) == {"Beech", "Hornbeam", "other"}
    edited = census_of(plots, species_groups="oak", joined_species="Beech + hornbeam")
    assert set(edited.survivors["group"]) == {"Oak", "Beech + Hornbeam", "other"}


@pytest.mark.parametrize(
    ("spoil", "code", "name"),
    [
        (lambda t: t.drop(columns="plot_area_m2"), "no_plot_area", "plot_area_m2"),
        (lambda t: t.assign(plot_area_m2=None), "no_plot_area", "plot_area_m2"),
        (lambda t: t.drop(columns="interval_years"), "no_interval", "interval_years"),
        (lambda t: t.drop(columns="dbh_end_cm"), "which_form", "dbh_end"),
        (lambda t: t.assign(status="D"), "which_codes", "dead_codes"),
    ],
)
def test_asks_for_what_the_file_lacks(questions_of, plots, spoil, code, name):
    assert asked(questions_of(spoil(plots))) == [(code, name)]


@pytest.mark.parametrize(
    ("spoil", "chosen", "code"),
    [
        (lambda t: t.drop(columns="dbh_end_cm").assign(year=2020), {}, "no_remeasurement"),
        (lambda t: t.dropna().rename(columns={"dbh_cm": "dbh_end_cm", "dbh_end_cm": "dbh_cm"}), {}, "growth_ratio"),
        (
            lambda t: t.assign(cap1=pi * t["dbh_cm"], dap2=pi * t["dbh_end_cm"]).drop(columns=["dbh_cm", "dbh_end_cm"]),
            {},
            "growth_ratio",
        ),
        (lambda t: t.assign(dbh_end_cm=t["dbh_cm"]), {}, "no_growth"),
        (lambda t: t.assign(plot_area_m2=10), {}, "odd_basal_area"),
        (lambda t: t.head(6), {}, "too_few"),
        (lambda t: t, {"min_dbh_cm": 300}, "too_few"),
    ],
)
def test_refuses(census_of, plots, spoil, chosen, code):
    with pytest.raises(RefusalError) as raised:
        census_of(spoil(plots), **chosen)
    assert raised.value.code == code
    assert ("too_thin" in [cause.code for cause in raised.value.causes]) == ("min_dbh_cm" in chosen)


def test_group_of_an_absent_species_is_refused(census_of, plots):
    with pytest.raises(InputError, match="baobab"):
        census_of(plots, species_groups="baobab")


def test_columns_beat_settings(census_of, plots):
    told = census_of(plots.drop(columns=["plot_area_m2", "interval_years"]), plot_area_m2=1000, interval_years=9)
    overruled = census_of(plots, plot_area_m2=50, interval_years=1)
    columns = ["bal_m2_ha", "increment_cm_year"]
    pd.testing.assert_frame_equal(told.survivors[columns], overruled.survivors[columns])
