from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from forest_core import InputError
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.metrics import scores
from forest_core.comparison.outcome import Candidate
from forest_core.comparison.significance import gap_intervals, wilcoxon_pairs
from forest_core.comparison.uncertainty import RatioIntervals
from forest_core.errors import FitError


@dataclass(frozen=True)
class Reads:
    """A model whose predictions stand ready in a column."""

    column: str

    def fit(self, table, seed=0):
        if self.column not in table:
            raise FitError("no such column")
        return self

    def predict(self, table):
        return table[self.column].to_numpy()


def contest(units=200, keys=("equation", "learner"), **predictions):
    random = np.random.default_rng(0)
    y, shared = random.uniform(10, 20, units), random.normal(0, 1, units)
    columns = {key: y + scale * (shared + random.normal(0, 0.3, units)) for key, scale in predictions.items()}
    rows = pd.DataFrame({"row": np.arange(units), "y": y, **columns})
    candidates = [Candidate(key, key, Reads(key), key.startswith("equation")) for key in keys]
    return compare(rows, "y", candidates, random_folds(np.arange(units), "trees", 0), 0)


def test_scores_equal_the_libraries():
    observed, predicted = np.array([1.0, 2, 4, 7]), np.array([1.5, 2.5, 3, 8])
    found = scores(observed, predicted)
    assert found["rmse"] == pytest.approx(metrics.root_mean_squared_error(observed, predicted))
    assert found["r2"] == pytest.approx(metrics.r2_score(observed, predicted))
    assert found["r"] == pytest.approx(stats.pearsonr(observed, predicted).statistic)
    assert (found["mae"], found["bias"], found["bias_percent"]) == pytest.approx((0.75, 0.25, 100 / 14))


def test_a_clearly_better_learner_is_recommended():
    comparison = contest(equation=1.5, learner=1)
    assert comparison.recommended == "learner"
    assert "more than chance" in comparison.verdict


def test_an_equation_wins_a_tie():
    comparison = contest(equation=1.04, learner=1)
    assert (comparison.best, comparison.recommended) == ("learner", "equation")
    assert "tie" in comparison.verdict


def test_four_units_are_too_few_to_tell():
    comparison = contest(units=4, equation=3, learner=1)
    assert comparison.recommended == "learner"
    assert "too few to tell" in comparison.verdict
    assert comparison.wilcoxon.empty


def test_a_model_that_fails_is_listed_and_not_ranked():
    failed = contest(learner=1).leaderboard.iloc[-1]
    assert (failed["model"], failed["failure"], failed["recommended"]) == ("equation", "no such column", False)
    assert np.isnan(failed["rmse"])
    with pytest.raises(InputError, match="No model could be fitted"):
        contest()


def test_a_model_that_gives_a_negative_size_is_not_recommended():
    rows = pd.DataFrame({"row": range(30), "y": np.arange(30) + 0.1}).eval("sharp = y - 0.2").eval("blunt = y + 3")
    candidates = [Candidate(key, key, Reads(key)) for key in ("sharp", "blunt")]
    comparison = compare(rows, "y", candidates, random_folds(np.arange(30), "trees", 0), 0)
    assert (comparison.ranked[0], comparison.recommended) == ("sharp", "blunt")


@pytest.mark.parametrize("units", [5, 12, 40])
def test_equal_models_are_seldom_told_apart(units):
    random, unit = np.random.default_rng(units), np.repeat(np.arange(units), 6)

    def names_a_winner():
        errors = pd.DataFrame(random.normal(size=(len(unit), 2)) + random.normal(size=(units, 2))[unit]) ** 2
        return gap_intervals(errors, unit, errors.mean().idxmin(), 0)["gap_low"].max() > 0

    assert np.mean([names_a_winner() for _ in range(150)]) < 0.1


def test_wilcoxon_with_holm_by_hand():
    """Eight differences of one sign have p = 2/256; the smallest of three is tripled."""
    steps = np.arange(1.0, 9)
    table = wilcoxon_pairs(pd.DataFrame({"a": steps, "b": 2 * steps, "c": steps}))
    assert list(table["p"]) == pytest.approx([2 / 256, 1, 2 / 256])
    assert list(table["p_holm"]) == pytest.approx([6 / 256, 1, 6 / 256])


def test_intervals_cover_small_and_large_trees_alike():
    random = np.random.default_rng(0)
    predicted = random.uniform(0.01, 1, 20_000)
    observed = predicted * np.exp(random.normal(0, 0.03 / np.sqrt(predicted)))
    low, high = RatioIntervals.of(observed[::2], predicted[::2]).around(predicted[1::2])
    inside = pd.Series((low <= observed[1::2]) & (observed[1::2] <= high))
    assert inside.groupby(pd.qcut(predicted[1::2], 10)).mean().between(0.87, 0.93).all()
