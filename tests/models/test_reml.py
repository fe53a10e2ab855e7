from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, stats

from forest_core.errors import FitError
from forest_core.models.mixed.reml import Components, fit_reml

EVERYTHING = Components(1, 1, 1, 1)
TERM_COLUMNS = {"family": ["family"], "family_site": ["family", "site"], "plot": ["family", "site", "block"]}


def trial(seed, families=12, blocks=4, trees=3, sites=1, variances=(0.6, 0.0, 0.4), survival=1.0):
    rng = np.random.default_rng(seed)
    family, block, _ = np.indices((families, blocks, trees)).reshape(3, -1)
    site = block % sites
    trait = 10 + 0.5 * block + rng.normal(size=len(family))
    for variance, within in zip(variances, (0, site, block), strict=True):
        trait += rng.normal(0, np.sqrt(variance), (families, blocks))[family, within]
    table = pd.DataFrame({"trait": trait, "family": family, "block": block, "site": site, "provenance": family % 3})
    return table[rng.random(len(table)) < survival]


def uneven_trial(seed=0):
    return trial(seed, sites=2, variances=(1.0, 0.6, 0.4), survival=0.7)


def fit(table, terms=("family", "plot"), fixed=("block",)):
    return fit_reml(
        table.trait,
        {name: table[name] for name in fixed},
        table.family,
        site=table.site if "family_site" in terms else None,
        plot=table.block if "plot" in terms else None,
    )


class Direct:
    """The textbook formulas on the full covariance matrix."""

    def __init__(self, table, terms, fixed=("block",)):
        self.y = table.trait.to_numpy()
        self.contrasts = linalg.null_space(np.hstack([pd.get_dummies(table[name], dtype=float) for name in fixed]).T)
        table = table if "family_site" in terms else table.assign(site=0)
        self.z = [pd.get_dummies(table.groupby(TERM_COLUMNS[term]).ngroup(), dtype=float).to_numpy() for term in terms]
        self.z.append(np.eye(len(table)))
        self.kernels = np.array([self.contrasts.T @ z @ z.T @ self.contrasts for z in self.z])

    def deviance(self, variances):
        covariance, y = np.tensordot(variances, self.kernels, 1), self.contrasts.T @ self.y
        return len(y) * np.log(2 * np.pi) + np.linalg.slogdet(covariance)[1] + y @ np.linalg.solve(covariance, y)

    def best(self, complete=lambda free: free, held=0):
        count = len(self.z) - held
        bounds = [(0, None)] * (count - 1) + [(0.01, None)]
        return optimize.minimize(lambda free: self.deviance(complete(free)), np.ones(count), bounds=bounds, tol=1e-12)

    def projection(self, variances):
        return self.contrasts @ np.linalg.solve(np.tensordot(variances, self.kernels, 1), self.contrasts.T)


@pytest.mark.parametrize("fixed", [("block",), ("block", "provenance"), ("site", "block", "provenance")])
@pytest.mark.parametrize("terms", [("family",), ("family", "plot"), ("family", "family_site"), tuple(TERM_COLUMNS)])
def test_matches_direct_computation_on_an_unbalanced_trial(terms, fixed):
    table = uneven_trial()
    result, direct = fit(table, terms, fixed), Direct(table, terms, fixed)
    variances = [getattr(result.variances, source) for source in (*terms, "residual")]
    best = direct.best()
    assert variances == pytest.approx(best.x, abs=1e-3)
    assert result.log_likelihood == pytest.approx(-best.fun / 2)

    projection = direct.projection(variances)
    for found, variance, z in zip([*result.blups.values(), result.residuals], variances, direct.z, strict=True):
        np.testing.assert_allclose(found, variance * z.T @ projection @ direct.y, atol=1e-8)
    explained = variances[0] ** 2 * np.diag(direct.z[0].T @ projection @ direct.z[0])
    np.testing.assert_allclose(result.family_error_variances, variances[0] - explained)

    fixed_part = sum(table[name].map(result.fixed_effects[name]) for name in fixed)
    random_part = sum(z @ blups.to_numpy() for z, blups in zip(direct.z, result.blups.values(), strict=False))
    np.testing.assert_allclose(fixed_part + random_part + result.residuals, table.trait)

    ratio = direct.best(lambda free: np.append(0, free), held=1).fun - best.fun
    assert result.family_p_value == pytest.approx(stats.chi2.sf(ratio, 1) / 2, rel=1e-3)


def test_family_totals_and_their_errors_match_the_mixed_model_equations():
    table = uneven_trial()
    result = fit(table, ("family",), ("block", "provenance"))
    blocks, provenances, families = (pd.get_dummies(table[n], dtype=float) for n in ("block", "provenance", "family"))
    design = np.hstack([blocks, provenances, families])
    shrinkage = np.r_[np.zeros(7), np.full(12, result.variances.residual / result.variances.family)]
    inverse = np.linalg.pinv(design.T @ design + np.diag(shrinkage), 1e-10)
    wanted = np.hstack([np.zeros((12, 4)), provenances.groupby(table.family).mean() - provenances.mean(), np.eye(12)])

    totals = result.family_totals
    np.testing.assert_allclose(totals.values, wanted @ inverse @ design.T @ table.trait, atol=1e-8)
    covariance = np.diag(totals.own_errors) + totals.shared_errors @ totals.shared_errors.T
    np.testing.assert_allclose(covariance, result.variances.residual * wanted @ inverse @ wanted.T, atol=1e-8)


def test_equals_anova_on_a_balanced_trial():
    families, blocks, trees = 20, 4, 3
    table = trial(1, families, blocks, trees)
    values = table.trait.to_numpy().reshape(families, blocks, trees)
    plots = values.mean(axis=2)
    interaction = plots - plots.mean(axis=0) - plots.mean(axis=1, keepdims=True) + plots.mean()
    among_families = blocks * trees * plots.mean(axis=1).var(ddof=1)
    among_plots = trees * (interaction**2).sum() / ((families - 1) * (blocks - 1))
    within = values.var(axis=2, ddof=1).mean()

    result = fit(table)
    expected = ((among_families - among_plots) / (blocks * trees), 0, (among_plots - within) / trees, within)
    assert astuple(result.variances) == pytest.approx(expected, rel=1e-3)
    family_mean = Components(family=1, plot=1 / blocks, residual=1 / (blocks * trees))
    assert result.family_share(family_mean) == pytest.approx(1 - among_plots / among_families, rel=1e-3)


def test_many_incomplete_blocks_match_direct_computation():
    table = trial(2, families=300, blocks=3, trees=1)
    table["block"] = table.block * 100 + np.random.default_rng(0).integers(70, size=len(table))
    result = fit(table, ["family"])
    deviance = Direct(table, ["family"]).deviance([result.variances.family, result.variances.residual])
    assert result.log_likelihood == pytest.approx(-deviance / 2)


def test_recovers_the_variances_of_a_very_large_trial():
    result = fit(trial(3, families=5000, blocks=8, trees=5, sites=2, variances=(0.3, 0.1, 0.2)), tuple(TERM_COLUMNS))
    assert astuple(result.variances) == pytest.approx((0.3, 0.1, 0.2, 1), abs=0.02)


@pytest.mark.parametrize("scale", [1e-6, 1e4])
def test_units_and_labels_change_nothing(scale):
    table = uneven_trial()
    table["provenance"] = table.provenance + 3 * table.site  # confounded with sites, hence with blocks
    other = table.assign(trait=(table.trait + 500) * scale, family=-table.family, provenance=-table.provenance)[::-1]
    first, second = (fit(each, fixed=("block", "provenance")) for each in (table, other))
    assert np.divide(astuple(second.variances), scale**2) == pytest.approx(astuple(first.variances), rel=1e-4)
    np.testing.assert_allclose(second.blups["family"][::-1] / scale, first.blups["family"], atol=1e-5)
    provenances = first.fixed_effects["provenance"]
    np.testing.assert_allclose(second.fixed_effects["provenance"][::-1] / scale, provenances, atol=1e-5)
    assert table.provenance.map(provenances).mean() == pytest.approx(0, abs=1e-9)


def test_identical_family_means_give_exactly_zero():
    table = trial(4)
    result = fit(table.assign(trait=table.trait - table.groupby("family").trait.transform("mean")))
    assert (result.variances.family, result.family_p_value) == (0, 0.5)
    assert not result.blups["family"].any()
    low, high = result.family_share_interval(EVERYTHING)
    assert low == 0 < high


@pytest.mark.parametrize(
    "weights", [Components(0.25, 0.25, 0.25, 0.25), Components(1, 1 / 2, 1 / 4, 1 / 12), Components(1, 1)]
)
def test_limits_lie_where_the_direct_profile_likelihood_drops(weights):
    table = trial(5, families=25, trees=2, sites=2, variances=(2.0, 1.2, 0.3), survival=0.8)
    result, direct = fit(table, tuple(TERM_COLUMNS)), Direct(table, tuple(TERM_COLUMNS))
    low, high = result.family_share_interval(weights, level=0.9)
    assert 0 < low < result.family_share(weights) < high
    for share in (low, high):
        multiples = share / (1 - share * weights.family) * np.array(astuple(weights)[1:])
        profile = direct.best(lambda free, multiples=multiples: np.append(multiples @ free, free), held=1)
        assert profile.fun + 2 * result.log_likelihood == pytest.approx(stats.chi2.ppf(0.9, 1), abs=0.01)


@pytest.mark.parametrize("family_variance", [0.0, 0.1])
def test_intervals_cover_and_the_test_keeps_its_size_in_small_trials(family_variance):
    tables = (
        trial(seed, families=10, trees=2, variances=(family_variance, 0, 0), survival=0.85) for seed in range(200)
    )
    results = [fit(table, ["family"]) for table in tables]
    low, high = np.transpose([result.family_share_interval(EVERYTHING) for result in results])
    truth = family_variance / (family_variance + 1)
    assert 0.91 <= np.mean((low <= truth) & (truth <= high)) < 1
    if not family_variance:
        assert np.mean([result.family_p_value < 0.05 for result in results]) <= 0.07


@pytest.mark.parametrize(
    ("table", "terms", "reason"),
    [
        (trial(0, families=1), ["family"], "at least two families"),
        (trial(0, families=3), ["family"], "provenances"),
        (trial(0, blocks=1), ["family", "plot"], "two blocks"),
        (trial(0, sites=1), ["family", "family_site"], "two sites"),
        (trial(0, trees=1), ["family", "plot"], "too few trees per plot"),
        (trial(0, blocks=1, trees=1), ["family"], "too few trees per family"),
        (trial(0).assign(trait=1.0), ["family"], "does not vary"),
        (trial(0).assign(trait=lambda table: table.family**2), ["family"], "no residual variance"),
        (trial(0).assign(trait=np.nan), ["family"], "missing"),
        (trial(0).assign(family=None), ["family"], "no family"),
    ],
)
def test_refuses_what_cannot_be_estimated(table, terms, reason):
    with pytest.raises(FitError, match=reason):
        fit(table, terms, ("block", "provenance"))
