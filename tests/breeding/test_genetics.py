import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from forest_core import breeding
from forest_core.breeding import conclusions
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.models.mixed.reml import RemlFit
from tests.breeding.repeated_trials import TRUE_H2, averages
from tests.breeding.trials import parameters, question_of, quick, select, trial


def test_balanced_anova_follows_the_papers_formulas():
    trees = trial(variances=(0.5, 0, 0.3))
    blocks, families, among, within = anova_lm(ols("trait ~ C(block) * family", trees).fit())["mean_sq"]
    result = breeding.analyze(trees, method="published")
    found, h2 = parameters(result, "anova"), 1 - among / families

    assert list(result.tables["anova"]["mean_square"]) == pytest.approx([blocks, families, among, within])
    assert found["family_variance"] == pytest.approx((families - among) / 12)
    assert found["plot_variance"] == pytest.approx((among - within) / 3)
    assert found["h2_family_mean"] == pytest.approx(h2)
    assert found["cv_percent"] == pytest.approx(100 * np.sqrt(among / 3) / trees["trait"].mean())
    assert found["p"] == pytest.approx(stats.f.sf(families / among, 19, 57))
    differential = trees.groupby("family")["trait"].mean().nlargest(4).mean() - trees["trait"].mean()
    assert result.selection.gains.loc["replant", "gain"] == pytest.approx(h2 * differential)
    assert breeding.analyze(trees).selection.gains["gain"].iloc[:3].tolist() == pytest.approx(
        [h2 * differential, h2 * differential, 2 * h2 * differential], rel=1e-4
    )


def test_unequal_and_empty_plots_are_analysed_as_plot_means():
    trees = trial(survival=0.55)
    plots = trees.groupby(["family", "block"])["trait"].agg(["mean", "size"]).reset_index()
    expected = anova_lm(ols("mean ~ C(block) + family", plots).fit())
    table = breeding.analyze(trees).tables["anova"].head(3)

    assert len(plots) < 80
    assert list(table["df"]) == list(expected["df"])
    assert list(table["mean_square"]) == pytest.approx(list(stats.hmean(plots["size"]) * expected["mean_sq"]))


def test_anova_and_reml_agree_on_balanced_sites_whose_block_numbers_repeat():
    result = breeding.analyze(trial(sites=3, variances=(0.6, 0.3, 0.3)))
    anova, reml = parameters(result, "anova"), parameters(result)
    shared = ["family_variance", "family_site_variance", "plot_variance", "within_plot_variance", "h2_family_mean"]

    assert list(reml[shared]) == pytest.approx(list(anova[shared]), rel=1e-3)
    assert reml["type_b_correlation"] == pytest.approx(reml["family_variance"] / reml[shared[:2]].sum())
    assert result.tables["anova"]["df"].iloc[0] == 11
    assert result.tables["site_pairs"]["mean_rank_change"].min() > 1


@pytest.mark.parametrize(("relationship", "provenances"), [(0.25, 1), (0.4, 3)])
def test_breeding_values_equal_those_of_an_individual_tree_model(relationship, provenances):
    trees = trial(seed=2, survival=0.8)
    trees["provenance"] = trees["family"].str[1:].astype(int) % provenances
    result = breeding.analyze(trees, relationship=relationship)
    variance = parameters(result)

    def same(*columns):
        codes = trees.groupby(list(columns)).ngroup().to_numpy()
        return codes[:, None] == codes

    identity, additive = np.eye(len(trees)), variance["family_variance"] / relationship
    genetic = additive * (relationship * same("family") + (1 - relationship) * identity)
    residual = variance["within_plot_variance"] - (1 - relationship) * additive
    precision = np.linalg.inv(genetic + variance["plot_variance"] * same("family", "block") + residual * identity)
    origin = pd.get_dummies(trees["provenance"], dtype=float, drop_first=True).to_numpy()
    design = np.hstack([pd.get_dummies(trees["block"], dtype=float), origin])
    fixed = np.linalg.solve(design.T @ precision @ design, design.T @ precision @ trees["trait"])
    lead = pd.Series(origin @ fixed[4:])
    expected = (
        genetic @ precision @ (trees["trait"] - design @ fixed) + lead - lead.groupby(trees["family"]).mean().mean()
    )

    assert min(additive, residual) > 0
    np.testing.assert_allclose(result.tables["breeding_values"]["breeding_value"], expected, atol=1e-8)


def test_heritability_is_recovered_and_intervals_cover_in_repeated_trials():
    found = averages(trials=30, families=100)

    assert found["h2"] == pytest.approx(TRUE_H2, abs=0.06)
    assert found["gain"] == pytest.approx(found["true_gain"], rel=0.12)
    assert found.filter(like="covered").min() >= 0.85
    assert found["families_covered"] == pytest.approx(0.955, abs=0.02)


def test_reml_seconds_leave_out_the_intervals(monkeypatch):
    clock, interval = [0.0], RemlFit.family_share_interval

    def slow_interval(*arguments):
        clock[0] += 1
        return interval(*arguments)

    monkeypatch.setattr(RemlFit, "family_share_interval", slow_interval)
    monkeypatch.setattr("forest_core.breeding.genetics.parameters.perf_counter", lambda: clock[0])
    assert breeding.analyze(trial()).seconds == {"reml": 0}
    assert clock[0] > 0


def test_trials_without_genetic_variance_seldom_claim_any():
    selections = [select(trial(seed, variances=(0, 0, 0.2), survival=0.85)) for seed in range(40)]
    doubted = [one for one in selections if "not established" in conclusions.answer(one)]
    ranked = [one for one in doubted if one.can_rank]

    assert len(doubted) >= 36
    assert len(ranked) > 8
    for selection in ranked:
        assert (selection.gains["low"] < 0).all()
        assert " to " in conclusions.headlines(selection)[0].value


def test_no_genetic_variance_gives_no_ranking_and_no_gain():
    trees = trial()
    result = breeding.analyze(
        trees.assign(trait=20 + trees["trait"] - trees.groupby("family")["trait"].transform("mean"))
    )
    families = result.tables["families"]

    assert "no ranking and no gain" in result.answer
    assert parameters(result)["h2_family_mean"] == parameters(result, "anova")["h2_family_mean"] == 0
    assert families["rank"].isna().all()
    assert not families["selected"].any()
    assert result.tables["selected_trees"].empty
    assert result.tables["gains"].empty


def test_example_recovers_its_true_values():
    trees = simulate_progeny_trial(with_truth=True)
    result = quick(trees)
    h2, selected = result.analysis.genetics.ratios["h2_individual"], result.tables["selected_trees"]
    truth = trees[trees["age_years"] == 6].groupby("family")["true_family_effect_m3"].first()
    families = result.selection.families

    assert list(result.analyses) == ["volume_m3_at_72_months", "volume_m3_at_36_months"]
    assert h2.low < 0.5 < h2.high
    assert families["blup"].corr(truth) == pytest.approx(families["accuracy"].mean(), abs=0.06)
    realised = trees["true_breeding_value_m3"][selected["row"] - 2].mean() - truth.mean()
    assert selected["breeding_value"].mean() == pytest.approx(realised, rel=0.2)
    assert result.trait_correlations["pearson"].item() == pytest.approx(0.85, abs=0.07)


def test_provenance_is_kept_out_of_the_family_variance_and_added_back():
    trees = trial(variances=(0.3, 0, 0.1))
    trees["provenance"] = trees["family"].str[1:].astype(int) // 10
    plain, raised = (
        breeding.analyze(trees.assign(trait=trees["trait"] + lift * trees["provenance"])) for lift in (0, 6)
    )

    assert parameters(raised)["family_variance"] == pytest.approx(parameters(plain)["family_variance"], rel=1e-3)
    assert set(raised.selection.families.query("selected")["provenance"]) == {"1"}
    shift = raised.selection.gains["gain"] - raised.selection.gains.loc["replant", "gain"]
    assert shift["mothers_orchard"] == pytest.approx(raised.selection.families.query("selected")["blup"].mean())

    restarted = trees.assign(family=trees["family"].str[-1].radd("F"))
    assert parameters(breeding.analyze(restarted))["family_variance"] == pytest.approx(
        parameters(plain)["family_variance"], rel=1e-3
    )


def test_a_kept_family_alone_in_its_provenance_is_pointed_out():
    trees = trial(variances=(0.3, 0, 0.1)).eval("provenance = family == 'F3'").eval("trait = trait + 3 * provenance")
    assert any("only family of its provenance: F3." in note for note in breeding.analyze(trees).notes)


def test_clones_get_broad_sense_heritability_and_no_orchard():
    result = breeding.analyze(trial(variances=(0.6, 0, 0.1)).rename(columns={"family": "Clone"}))
    found = parameters(result)
    total = found[["family_variance", "plot_variance", "within_plot_variance"]].sum()

    assert found["h2_individual"] == pytest.approx(found["family_variance"] / total)
    assert list(result.selection.gains.index) == ["replant", "replant_by_anova"]


def test_genotypes_may_be_clones_or_families_and_are_asked_about():
    trees = trial(variances=(0.2, 0, 0.1)).rename(columns={"family": "Genotype"})
    question = question_of(trees, {"family": "Genotype"})
    clones, half_sibs = (
        parameters(breeding.analyze(trees, {"family": "Genotype"}, relationship=share)) for share in (1, 0.25)
    )

    assert (question.code, question.name) == ("families_or_clones", "relationship")
    assert half_sibs["h2_individual"] == pytest.approx(4 * clones["h2_individual"])


def test_impossible_heritability_is_pointed_out():
    assert any("closer kin" in note for note in breeding.analyze(trial(variances=(2, 0, 0.1))).notes)
