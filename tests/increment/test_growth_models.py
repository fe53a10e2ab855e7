from math import log
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM

from forest_core import increment
from forest_core.export.report import report_charts
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.increment.models import sweeps
from forest_core.increment.models.group_learner import best_combination
from forest_core.increment.models.inputs import BAL, COMBINATIONS, HD, LN_DBH, Inputs
from forest_core.increment.models.linear import RESPONSE, Linear
from forest_core.increment.published import paper_scores
from forest_core.increment.wording import input_label
from forest_core.models.anfis.sugeno import Firing


def test_linear_model_is_the_mixed_model_of_statsmodels(result):
    trees, inputs = result.survivors, Inputs((LN_DBH, BAL))
    design = np.column_stack([np.ones(len(trees)), inputs(trees)])
    peer = MixedLM(100 * trees[RESPONSE].to_numpy(), design, trees["species"].to_numpy(str)).fit(method="powell")
    fitted = Linear(inputs).fit(trees)
    shared = fitted.coefficients().query("stratum == ''")

    assert list(100 * shared["estimate"]) == pytest.approx(peer.fe_params, rel=1e-3)
    assert list(100 * shared["std_error"]) == pytest.approx(peer.bse_fe, rel=0.02)
    assert 100 * fitted.predict(trees) == pytest.approx(peer.fittedvalues, abs=0.02)


def test_search_finds_the_input_that_matters(result):
    trees = result.survivors.assign(**{RESPONSE: lambda t: t[RESPONSE] + t["size_diversity"]})
    assert HD in best_combination(trees, tuple(COMBINATIONS.values()), seed=0)


def test_every_model_beats_the_group_mean_on_whole_plots(result):
    assert result.comparison.ranked[-1] == "mean"
    assert len(result.comparison.ranked) == 6
    folds = result.tables["predictions"].merge(result.tables["increments"], on="row").groupby("plot")["fold"]
    assert (folds.nunique() == 1).all()


def test_curves_fall_with_competition_as_simulated(result):
    curves = result.curves.query("against == 'BAL' and group == 'Hornbeam' and model != 'mean'")
    ends = curves.groupby("model")[RESPONSE].agg(["first", "last"])
    assert (ends["first"] > ends["last"]).all()


def test_listed_rules_give_the_systems_own_predictions(result):
    system, trees = result.fuzzy_systems["Beech"], result.survivors.query("group == 'Beech'")
    rules, values = result.rules.query("group == 'Beech'"), system.learner.inputs(trees)
    slopes = rules[[f"× {input_label(name)}" for name in values]].to_numpy()
    outputs = rules["intercept"].to_numpy()[:, None] + slopes @ values.T
    strengths = Firing(system.trained.memberships, system.learner.encoding.encode(values)).strengths

    assert (strengths * outputs.to_numpy()).sum(axis=0) == pytest.approx(system.learner.predict(trees))
    assert rules["weight_percent"].sum() == pytest.approx(100)
    assert system.memberships().query("input == 'bal'")["value"].max() == pytest.approx(trees["bal_m2_ha"].max())


def test_long_and_wide_give_the_same_result(plots, as_long):
    plots = plots.assign(fold=plots["plot"] % 2)
    wide = increment.analyze(plots)
    long = increment.analyze(as_long(plots).sample(frac=1, random_state=0), missing_trees="dead")
    for table in ("comparison.leaderboard", "survival.coefficients", "projection.by_year", "rules"):
        pd.testing.assert_frame_equal(*map(attrgetter(table), (wide, long)))


def test_held_out_growth_never_reaches_its_own_predictions(plots):
    plots["fold"] = plots["plot"] % 2
    changed = plots.assign(dbh_end_cm=plots["dbh_end_cm"] + 3 * plots["fold"])
    before, after = (increment.analyze(one).comparison.predictions.query("fold == '1'") for one in (plots, changed))
    assert list(before["predicted"]) == list(after["predicted"])
    assert list(before["observed"]) != list(after["observed"])


def test_own_inputs_are_used_and_constant_ones_noted(plots):
    plots = plots.assign(species="Beech", crown=np.arange(len(plots)) % 2, soil="clay")
    plots["dbh_end_cm"] += 6 * plots["crown"]
    result = increment.analyze(plots, {"input": ["crown", "soil"]}, models="linear,network,anfis", target_dbh_cm=1)

    assert (result.comparison.scores["r2"] > 0.7).all()
    assert result.tables["coefficients"].set_index("parameter")["estimate"]["crown"] == pytest.approx(6 / 9, abs=0.05)
    assert list(result.available.constant) == ["hs", "input:soil"]


def test_paper_scores_follow_its_formulas():
    trees = pd.DataFrame({RESPONSE: [0.1, 0.2, 0.4, 0.3, 0.6], "interval_years": 10})
    predicted = np.array([0.2, 0.2, 0.3, 0.4, 0.4])
    r, p = stats.pearsonr(trees[RESPONSE], predicted)
    squared_errors = 1 + 0 + 1 + 1 + 4
    expected = {"r": r, "p": p, "r2": r**2, "rmse_cm": (squared_errors / 5) ** 0.5}
    expected |= {"aic": 5 * log(squared_errors) + 2 * 3, "bic": 5 * log(squared_errors) + 3 * log(5)}
    found = paper_scores(trees, predicted, inputs=3)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_as_published_with_sweeps(monkeypatch):
    monkeypatch.setattr(sweeps, "HIDDEN_UNITS", range(1, 4))
    trees = simulate_remeasured_plots(8).query("tree < 12").assign(species="Beech", fold=lambda t: t["plot"] % 2)
    result = increment.analyze(trees, method="published", full_sweeps=True, hidden_units=2, input_combination=1)
    scores, count = result.tables["published_scores"].query("model == 'network'"), len(result.survivors)
    by_part = scores.query("data_set != 'Final model'").groupby("part")["trees"].sum()

    assert by_part.to_dict() == {"Training": 3 * count, "Validation": count, "Total": 4 * count}
    # An average of models cannot err more than they do on average.
    assert scores["rmse_cm"].iloc[-1] <= scores.query("part == 'Total'")["rmse_cm"].iloc[:4].mean()
    trials = result.tables["sweeps"].groupby(["model", "sweep"])
    assert list(trials.size()) == [4, 7, 3, 4]  # one species leaves four of the eight combinations
    assert list(trials["best"].idxmax()) == list(trials["validation_rmse_cm_year"].idxmin())
    assert "Error against hidden units: Beech" in [chart.title for chart in report_charts("increment", result)]


def test_a_dozen_trees_still_get_an_answer(plots):
    result = increment.analyze(plots.dropna().head(12))
    assert set(result.comparison.failures) == {"network", "anfis"}
    assert result.comparison.folds.unit_name == "trees"
    assert "these plots only" in " ".join(result.notes)
    assert result.survival is None
    assert "deaths" in result.projection.notes[0]
    assert all(chart.figure.data for chart in report_charts("increment", result))
