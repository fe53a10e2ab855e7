"""One set of measurements, written in each supported layout, gives one result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import increment, site, volume
from forest_core.field.geometry import cross_section_m2
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

FELLED = simulate_felled_trees(60)[["dbh_cm", "volume_m3"]]
SEEDS = st.integers(0, 10_000)
few_examples = settings(max_examples=3)


def forked_stems(seed):
    """One row for each stem, in whole centimetres so that a tally has something to count."""
    random = np.random.default_rng(seed)
    plot, tree, stem = np.indices((4, 15, 2)).reshape(3, -1) + 1
    stems = pd.DataFrame({"plot": plot, "plot_area_m2": 200, "tree": tree, "stem": stem})
    stems["dbh_cm"] = random.integers(8, 24, len(stems))
    return stems[(stem == 1) | (random.random(len(stems)) < 0.3)]


def forks_in_columns(stems):
    trees = stems.pivot(index=["plot", "plot_area_m2", "tree"], columns="stem", values="dbh_cm")
    return trees.rename(columns="dbh{}_cm".format).reset_index()


def forks_in_a_cell(stems):
    trees = stems.astype({"dbh_cm": str}).groupby(["plot", "plot_area_m2", "tree"])
    return trees["dbh_cm"].agg("+".join).reset_index()


def labels_once(stems):
    return stems.assign(**stems[["plot", "plot_area_m2"]].astype(str).mask(stems["plot"].duplicated()))


def caliper_readings(stems):
    return stems.eval("dbh1_cm = dbh_cm - 0.5").eval("dbh2_cm = dbh_cm + 0.5").drop(columns="dbh_cm")


def prism_points(stems):
    """Each stem under the factor that makes it stand for as many as on the fixed plot."""
    return stems.assign(baf_m2_ha=50 * cross_section_m2(stems["dbh_cm"])).drop(columns="plot_area_m2")


TREE_LISTS = {
    "forks in rows": (lambda stems: stems, {}),
    "forks in columns": (forks_in_columns, {"dbh_columns": "stems"}),
    "forks in a cell": (forks_in_a_cell, {}),
    "tally": (lambda stems: stems.value_counts(["plot", "plot_area_m2", "dbh_cm"]).reset_index(), {}),
    "expansion factors": (lambda stems: stems.assign(expansion_trees_ha=50).drop(columns="plot_area_m2"), {}),
    "prism points": (prism_points, {}),
    "caliper readings": (caliper_readings, {"dbh_columns": "readings"}),
    "girths": (lambda stems: stems.assign(girth_cm=np.pi * stems["dbh_cm"]).drop(columns="dbh_cm"), {}),
    "labels once": (labels_once, {"apply_fill_down": True}),
    "ditto marks": (lambda stems: labels_once(stems).fillna("idem"), {}),
    "pasted twice": (lambda stems: pd.concat([stems, stems]), {"repeated_rows": "once"}),
    "shuffled": (lambda stems: stems.sample(frac=1, random_state=0), {}),
}


@pytest.mark.parametrize("layout", TREE_LISTS)
@few_examples
@given(SEEDS)
def test_a_tree_list(layout, seed):
    stems, (write, answers) = forked_stems(seed), TREE_LISTS[layout]
    plots = volume.analyze(FELLED, apply=write(stems), models="husch", **answers).tables["plots"]

    basal_area_m2_ha = (50 * np.pi * (stems["dbh_cm"] / 200) ** 2).groupby(stems["plot"]).sum()
    assert list(plots["basal_area_m2_ha"]) == pytest.approx(list(basal_area_m2_ha))
    assert list(plots["density_trees_ha"]) == pytest.approx(list(50 * stems.groupby("plot").size()))


def censuses(seed):
    random = np.random.default_rng(seed)
    plot, tree, visit = np.indices((8, 12, 3)).reshape(3, -1)
    growth_cm = random.uniform(0.5, 3, (96, 3)).cumsum(axis=1).ravel()
    dbh_cm = (np.repeat(random.uniform(10, 45, 96), 3) + growth_cm).round(1)
    return pd.DataFrame({"plot": plot + 1, "tree": tree + 1, "year": 2010 + 5 * visit, "dbh_cm": dbh_cm})


def years_in_headers(rows):
    wide = rows.pivot(index=["plot", "tree"], columns="year", values="dbh_cm")
    return wide.rename(columns="dbh_cm_{}".format).reset_index()


def numbered_sets(rows):
    wide = rows.assign(set=(rows["year"] - 2005) // 5).pivot(index=["plot", "tree"], columns="set")
    return wide.set_axis([f"{name}_{number}" for name, number in wide], axis=1).reset_index()


def paired_rows(rows):
    ends = rows.groupby(["plot", "tree"])[["dbh_cm", "year"]].shift(-1)
    return rows.assign(dbh_end_cm=ends["dbh_cm"], year_end=ends["year"]).dropna()


@pytest.mark.parametrize("write", [pd.DataFrame.copy, years_in_headers, numbered_sets, paired_rows])
@few_examples
@given(SEEDS)
def test_remeasurements(write, seed):
    rows = censuses(seed)
    found = increment.analyze(write(rows), plot_area_m2=400, models="linear").tables["increments"]

    growth_cm_year = rows.groupby(["plot", "tree"])["dbh_cm"].diff().dropna() / 5
    assert sorted(found["increment_cm_year"]) == pytest.approx(sorted(growth_cm_year))


@few_examples
@given(SEEDS)
def test_ages_of_plots(seed):
    random = np.random.default_rng(seed)
    plot, age_months = np.repeat(np.arange(25), 3), np.tile([36, 54, 72], 25)
    height_m = random.uniform(30, 45, 25)[plot] * np.exp(random.normal(0, 0.02, 75) - 29 / age_months)
    long = pd.DataFrame({"plot": plot + 1, "age_months": age_months, "dominant_height_m": height_m.round(1)})
    wide = long.pivot(index="plot", columns="age_months", values="dominant_height_m").add_prefix("HD").reset_index()

    quick = {"models": "schumacher", "maps": 1, "epochs": 20}
    for result in (site.analyze(long, **quick), site.analyze(wide, header_ages="months", **quick)):
        assert list(result.classes["site_index_m"]) == pytest.approx(list(height_m.round(1)[2::3]))


@few_examples
@given(SEEDS)
def test_sections(seed):
    columns = ["tree", "dbh_cm", "height_m", "section_height_m", "section_diameter_cm"]
    long = simulate_sections(25, seed)[columns]
    wide = long.pivot(index=columns[:3], columns="section_height_m", values="section_diameter_cm")

    by_row, by_column = (
        volume.analyze(sheet, models="spurr", breast_height_m=1.2).tables["felled_trees"].set_index("tree")["volume_m3"]
        for sheet in (long, wide.add_prefix("d").reset_index())
    )
    area_m2 = cross_section_m2(long["section_diameter_cm"])
    smalian_m3 = area_m2.groupby(long["tree"]).apply(lambda one: np.trapezoid(one, long["section_height_m"][one.index]))
    assert by_row.to_dict() == by_column.to_dict() == pytest.approx(smalian_m3.rename(str).to_dict())
