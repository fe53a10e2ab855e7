"""A model that wins its contest must still give an ordinary tree, on its data and far off them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core import InputError, increment, taper, volume
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.outcome import Candidate
from forest_core.field.geometry import cross_section_m2
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

LEARNERS = ["network", "random_forest", "xgboost"]
any_sizes = st.lists(st.tuples(st.floats(2, 120), st.floats(3, 60)), min_size=5, max_size=30)


def in_each_stratum(sizes, strata):
    return pd.DataFrame(sizes, columns=["dbh_cm", "height_m"]).merge(pd.Series(strata, name="stratum"), how="cross")


@pytest.fixture(scope="module", params=["simulated", "exfm7"])
def stems(request):
    """The simulated strata hardly overlap in size, so each has sizes that it never saw."""
    models = ["kozak_1988", *LEARNERS]
    if request.param == "exfm7":
        return taper.analyze(request.getfixturevalue("shared") / "data/taper/forestmangr_exfm7.csv", models=models)
    sections = simulate_sections(160).query("(region == 'Central') == (dbh_cm < 25)")
    return taper.analyze(sections, models=models, breast_height_m=1.2)


@given(any_sizes)
def test_a_learners_stem_holds_within_a_fifth_of_its_equations(stems, sizes):
    trees = in_each_stratum(sizes, [*stems.trees["stratum"].unique(), "unseen"])
    kozak_m3 = stems.stems(trees, "kozak_1988").volume_m3
    for key in LEARNERS:
        assert stems.stems(trees, key).volume_m3 == pytest.approx(kozak_m3, rel=0.2)


@given(st.floats(0, 1), st.floats(0, 1))
def test_inside_its_stratums_range_a_learners_stem_passes_near_its_dbh(stems, dbh_share, height_share):
    sizes = stems.trees.groupby("stratum")[["dbh_cm", "height_m"]]
    trees = (sizes.min() + (sizes.max() - sizes.min()) * [dbh_share, height_share]).reset_index()
    for key in LEARNERS:
        at_breast_height_cm = stems.stems(trees, key).diameter_at(stems.settings.breast_height_m)
        assert at_breast_height_cm == pytest.approx(trees["dbh_cm"].to_numpy(), rel=0.05)


def test_a_tree_unlike_its_own_stratum_is_an_extrapolation(stems):
    largest = stems.trees.groupby("stratum")[["dbh_cm", "height_m"]].max()
    tree = stems.trees.nlargest(3, "dbh_cm").tail(1)[["dbh_cm", "height_m", "stratum"]]
    assert not stems.explore(tree).cautions
    assert "of its stratum" in stems.explore(tree.assign(stratum=largest["dbh_cm"].idxmin())).cautions[0]


def test_a_typed_equation_must_close_at_the_tip():
    def with_last_coefficient(b1):
        coefficients = [1.1, b1, 0, 0, 0, 0]
        return taper.analyze(
            simulate_sections(10), models="current", current_equation="schopfer", current_coefficients=coefficients
        )

    assert with_last_coefficient(-1.05).model == "current"
    with pytest.raises(InputError, match="at its tip"):
        with_last_coefficient(-0.5)


@pytest.fixture(scope="module")
def shootout():
    felled = simulate_felled_trees(400).drop(columns=["project", "age_years"])
    return volume.analyze(felled, models=["schumacher_hall", "svr", *LEARNERS])


@given(any_sizes)
def test_a_learners_volume_is_within_a_fifth_of_its_equations_and_fades_to_it(shootout, sizes):
    trees = in_each_stratum([*sizes, (100, 8)], ["C01", "C09", "unseen"])
    trees["stratum:clone"] = trees["stratum"]
    fitted = shootout.comparison.fitted
    for key in ["svr", *LEARNERS]:
        ratios = fitted[key].predict(trees) / fitted["schumacher_hall"].predict(trees)
        assert ratios == pytest.approx(1, abs=0.2)
        assert list(ratios[-3:]) == [1, 1, 1]


def strata_that_differ(random, strata, trees_each):
    stratum = np.repeat(np.arange(strata), trees_each)
    dbh_cm = random.uniform(10, 28, len(stratum))
    height_m = 4 * dbh_cm**0.6 * random.lognormal(0, 0.08, len(stratum))
    form = 0.45 * random.lognormal(0, 0.06, strata)[stratum] * random.lognormal(0, 0.04, len(stratum))
    names = [f"S{number}" for number in random.integers(10**9, size=strata)[stratum]]
    volume_m3 = form * cross_section_m2(dbh_cm) * height_m
    return pd.DataFrame({"stratum": names, "dbh_cm": dbh_cm, "height_m": height_m, "volume_m3": volume_m3})


@pytest.mark.parametrize("model", ["schumacher_hall", "schumacher_hall_by_stratum", "network"])
def test_nine_trees_in_ten_of_unseen_strata_lie_in_their_interval(model):
    random, covered = np.random.default_rng(0), []
    for _ in range(20):
        felled, standing = strata_that_differ(random, 8, 25), strata_that_differ(random, 300, 2)
        trees = volume.analyze(felled, apply=standing.drop(columns="volume_m3"), models=model).tables["trees"]
        covered.append(standing["volume_m3"].between(trees["volume_low_m3"], trees["volume_high_m3"]).mean())
    assert 0.87 <= np.mean(covered) <= 0.93


class Column:
    def __init__(self, name):
        self.name = name

    def fit(self, table, seed):
        return self

    def predict(self, table):
        return table[self.name].to_numpy()


@pytest.mark.parametrize("blocks", [4, 6])
def test_a_far_worse_equation_does_not_tie_however_wide_its_interval(blocks):
    random = np.random.default_rng(0)
    block, size = np.arange(120) % blocks, random.uniform(5, 15, 120)
    near = size + random.normal(0, 0.5, 120)
    rows = pd.DataFrame({"size": size, "learner": near, "equation": near + 5 * (block == 0)})
    candidates = [Candidate(name, name, Column(name), name == "equation") for name in ("equation", "learner")]
    comparison = compare(rows, "size", candidates, random_folds(block, "blocks", 0), 0)

    assert not comparison.scores.loc["equation", "gap_low"] > 0
    assert not comparison.scores.loc["equation", "ties_with_best"]
    assert comparison.recommended == "learner"
    assert "more than chance" not in comparison.verdict


def test_the_answer_sets_the_papers_own_pair_against_each_other():
    result = increment.analyze(simulate_remeasured_plots(25), models="linear,mean,network,anfis")
    ahead, behind = (result.labels[key] for key in result.comparison.ranked if key in ("network", "anfis"))
    assert f"{ahead} had" in result.answer.partition("paper's pair")[2].partition(behind)[0]


def test_trees_of_several_ages_with_no_plots_are_one_list():
    felled = simulate_felled_trees(80)
    listed = volume.analyze(felled, apply=felled[["age_years", "dbh_cm", "height_m"]], models="spurr")
    assert len(listed.tables["trees"]) == 80
