from math import log, pi

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError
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


def fates(census):
    return census.reconciliation.groupby("fate")["trees"].sum().to_dict()


def reasons(census):
    return dict(zip(census.excluded["row"], census.excluded["reason"], strict=True))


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
        "Survivors": 4 + len(plots.dropna()),
        "Deaths": 1 + plots["dbh_end_cm"].isna().sum(),
        "Harvested or out of sample": 1,
        "Recruits": 1 + plots["dbh_cm"].isna().sum(),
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
    first, second = census_of(wide, min_dbh_cm=10), census_of(long, min_dbh_cm=10)
    columns = ["plot", "tree", "dbh_cm", "increment_cm_year", "bal_m2_ha", "size_diversity", "fate", "at_risk"]

    pd.testing.assert_frame_equal(
        first.starts[columns].reset_index(drop=True), second.starts[columns].reset_index(drop=True)
    )
    assert list(first.standing["dbh_cm"]) == list(second.standing["dbh_cm"])
    assert all(fates(first)[fate] == fates(second)[fate] for fate in ("Survivors", "Deaths", "Recruits"))
    for census, file in [(first, wide), (second, long)]:
        assert census.reconciliation["rows"].sum() == len(census.rows) + len(census.excluded) == len(file)


def test_gross_errors_are_listed_but_still_compete(census_of, plots):
    hand = HAND_PLOT.assign(dbh_end_cm=[142, None, "x", 12, 13, 11, None])
    census = census_of(pd.concat([hand, plots]), **CODES)

    assert [reasons(census)[row].split(" by")[0] for row in (2, 4, 5)] == [
        "it grows",
        "alive, but with no DBH at the end",
        "it shrinks",
    ]
    assert census.survivors.query("plot == 'hand'")["bal_m2_ha"].item() == pytest.approx(pi / 2000 * 3444)


def test_renumbered_trees_are_refused(census_of, as_long, plots):
    long = as_long(plots)
    with pytest.raises(InputError, match="renumbered"):
        census_of(long.assign(tree=long.groupby(["plot", "year"]).cumcount() + 1))


def test_fast_young_trees_are_not_cut_off(census_of):
    trees = yearly(years=(2000, 2001))
    trees.loc[12:, "dbh_cm"] += 4
    assert census_of(trees).survivors["increment_cm_year"].min() > 4


def test_overlooked_tree_competes_and_grows_across_the_gap(census_of):
    trees = yearly()
    census, complete = census_of(trees.query("not (tree == 12 and year == 2002)")), census_of(trees)

    assert list(census.starts["bal_m2_ha"]) == pytest.approx(list(complete.starts["bal_m2_ha"]))
    assert list(census.survivors.query("tree == '12'")["interval_years"]) == [4, 2]
    assert fates(census)["Deaths"] == 0


@pytest.mark.parametrize("year", [2000, 2002, 2006])
def test_partial_census_is_skipped(census_of, year):
    census = census_of(yearly().query("year != @year or tree == 2"))

    assert [reason[:16] for reason in reasons(census).values()] == ["a partial census"]
    assert fates(census) | {"Excluded": 0} == dict.fromkeys(fates(census), 0) | {"Survivors": 24}


def test_repeats_do_not_kill_a_tree(census_of):
    trees = yearly()
    census = census_of(pd.concat([trees, trees.head(1), trees.tail(1).assign(dbh_cm=30)]))

    assert sorted(reason[:11] for reason in reasons(census).values()).count("conflicting") == 2
    assert fates(census)["Deaths"] == 0
    assert fates(census)["Survivors"] == 35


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
    "crosswise",
    [
        lambda t: t.assign(dbh2=t["dbh_cm"] + 0.1),
        lambda t: t.assign(dbh2=t["dbh_cm"] * 0.96),
        lambda t: t.assign(dbh2=t["dbh_cm"] + 0.1, interval=2),
        lambda t: t.assign(dbh2=(t["dbh_cm"] + 0.1).where(t["year"] == 2006)),
        lambda t: t.assign(dbh2=10 * t["dbh_cm"] + 1),
    ],
)
def test_crosswise_second_diameter_is_not_growth(census_of, crosswise):
    census = census_of(crosswise(yearly()), interval_years=2)
    assert list(census.survivors["increment_cm_year"]) == pytest.approx(
        [n / 20 for n in census.survivors["tree"].map(int)]
    )
    assert len(census.survivors) == 36


def test_thinned_plots_are_told_from_deaths(census_of, as_long, plots):
    plots = plots.assign(interval_years=5)
    thinned = plots["plot"] <= 4
    plots.loc[thinned & (plots["tree"] % 2 == 0), "dbh_end_cm"] = np.nan
    missing = plots["dbh_cm"].notna() & plots["dbh_end_cm"].isna()

    for census in (census_of(plots), census_of(as_long(plots))):
        assert fates(census)["Deaths"] == (missing & ~thinned).sum()
        assert fates(census)["Harvested or out of sample"] == (missing & thinned).sum()
        assert set(census.starts.query("at_risk")["plot"].map(int)) == set(range(5, 13))
    assert fates(census_of(plots, missing_trees="dead"))["Deaths"] == missing.sum()


def test_fia_plot_stands_once_however_often_it_was_remeasured(census_of):
    visits = [(1, 2010, 1), (2, 2015, 1), (3, 2012, 3)]  # the last has the same number in another county
    rows = [(cn, year, county, f"{cn}-{n}", 6 + n, 6.3 + 1.02 * n) for cn, year, county in visits for n in range(12)]
    trees = pd.DataFrame(rows, columns=["PLT_CN", "MEASYEAR", "COUNTYCD", "CN", "PREVDIA", "DIA"])
    census = census_of(trees.assign(PLOT=7, SPCD=316, STATUSCD=1, TPA_UNADJ=6, REMPER=5), dead_codes="none")

    assert len(census.survivors) == 36
    assert set(census.standing["plot"]) == {"2", "3"}


def test_unvisited_plot_has_no_deaths_and_felled_trees_can_be_told(census_of, plots):
    plots.loc[plots["plot"] == 1, "dbh_end_cm"] = np.nan
    missing = plots.query("plot > 1")["dbh_end_cm"].isna().sum()

    assert fates(census_of(plots))["Deaths"] == missing
    assert fates(census_of(plots, missing_trees="removed"))["Harvested or out of sample"] == missing
    assert "1" not in set(census_of(plots).standing["plot"])


def test_blank_expansion_comes_from_a_tree_of_like_size(census_of, plots):
    hand = HAND_PLOT.assign(expansion=[5, None, 5, 5, 50, 50, None])
    census = census_of(pd.concat([hand, plots.assign(expansion=10)]).drop(columns="plot_area_m2"), **CODES)

    assert list(census.starts.query("plot == 'hand'")["expansion_trees_ha"]) == [5, 5, 5, 5, 50, 50]
    assert any("blank in rows 3, 8" in finding.text for finding in census.findings)


def test_species_groups_can_be_edited(census_of, plots):
    assert set(census_of(plots).survivors["group"]) == {"Beech", "Hornbeam", "other"}
    edited = census_of(plots, species_groups="oak", joined_species="Beech + hornbeam")
    assert set(edited.survivors["group"]) == {"Oak", "Beech + Hornbeam", "other"}


@pytest.mark.parametrize(
    ("spoil", "chosen", "message"),
    [
        (lambda t: t.drop(columns="plot_area_m2"), {}, "`plot_area_m2`"),
        (lambda t: t.assign(plot_area_m2=None), {}, "`plot_area_m2`"),
        (lambda t: t.drop(columns="interval_years"), {}, "`interval_years`"),
        (lambda t: t.drop(columns="dbh_end_cm"), {}, "`dbh_end`"),
        (lambda t: t.drop(columns="dbh_end_cm").assign(year=2020), {}, "`dbh_end`"),
        (lambda t: t.assign(status="D"), {}, "`dead_codes`"),
        (lambda t: t.assign(dbh_cm=t["dbh_end_cm"], dbh_end_cm=t["dbh_cm"]), {}, "swapped"),
        (
            lambda t: t.assign(cap1=pi * t["dbh_cm"], dap2=pi * t["dbh_end_cm"]).drop(columns=["dbh_cm", "dbh_end_cm"]),
            {},
            "units",
        ),
        (lambda t: t.assign(dbh_end_cm=t["dbh_cm"]), {}, "do not grow"),
        (lambda t: t.assign(plot_area_m2=10), {}, "basal area"),
        (lambda t: t.head(6), {}, "at least 10"),
        (lambda t: t, {"min_dbh_cm": 300}, "thinner than 300"),
        (lambda t: t, {"species_groups": "baobab"}, "baobab"),
    ],
)
def test_asks_or_refuses(census_of, plots, spoil, chosen, message):
    with pytest.raises(InputError, match=message):
        census_of(spoil(plots), **chosen)


def test_columns_beat_settings(census_of, plots):
    told = census_of(plots.drop(columns=["plot_area_m2", "interval_years"]), plot_area_m2=1000, interval_years=9)
    overruled = census_of(plots, plot_area_m2=50, interval_years=1)
    columns = ["bal_m2_ha", "increment_cm_year"]
    pd.testing.assert_frame_equal(told.survivors[columns], overruled.survivors[columns])
