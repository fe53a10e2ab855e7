"""REML variance components and BLUPs for a progeny trial."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, special

from forest_core.errors import FitError
from forest_core.models.mixed.likelihood import NestedModel, Totals

INSEPARABLE = {
    "family": "Family differences cannot be told from those of blocks or provenances: "
    "at least two families must share them.",
    "family_site": "Family x site variance cannot be estimated: at least two families must share two sites.",
    "plot": "Plot variance cannot be estimated: at least two families must share two blocks.",
}


@dataclass(frozen=True)
class Components:
    """One number for each source of variation: its variance, or its weight in a sum of variances."""

    family: float = 0.0
    family_site: float = 0.0
    plot: float = 0.0
    residual: float = 0.0


@dataclass(frozen=True)
class RemlFit:
    variances: Components
    log_likelihood: float
    """Of orthonormal error contrasts, so it differs from lme4's by a constant of the design, ½ ln |X'X|."""
    fixed_effects: dict[str, pd.Series]
    """By level. The first factor carries the mean; the others average zero over the trees."""
    blups: dict[str, pd.Series]
    """For each fitted term, named as in `Components`, indexed by the labels that identify its groups."""
    family_error_variances: pd.Series
    family_totals: Totals
    """The family BLUPs with every fixed factor but the first added back, in the same order."""
    residuals: np.ndarray
    """The response less its fixed effects and all its BLUPs."""
    family_likelihood_ratio: float
    _model: NestedModel = field(repr=False)

    @property
    def family_p_value(self) -> float:
        """Half the χ²₁ tail, because a variance of zero lies on the boundary."""
        return float(special.chdtrc(1, self.family_likelihood_ratio) / 2)

    def family_share(self, weights: Components) -> float:
        """Family variance over a weighted sum of the variances: a heritability, or a type-B correlation."""
        total = self._in_order(weights) @ self._in_order(self.variances)
        return float(self.variances.family / total) if self.variances.family else 0.0

    def family_share_interval(self, weights: Components, level: float = 0.95) -> tuple[float, float]:
        """Profile-likelihood limits of `family_share`. The family's own weight must be positive."""
        relative = self._in_order(weights) / weights.family
        inner_weights, residual_weight = relative[1:-1], relative[-1]
        if not relative[1:].any():
            return self.family_share(weights), 1 / weights.family
        ratios = self._in_order(self.variances)[:-1] / self.variances.residual
        least_deviance = self._model.deviance(ratios)
        estimate = self.family_share(weights) * weights.family
        critical = special.ndtri((1 + level) / 2)

        def ratios_with(share: float, inner: np.ndarray) -> np.ndarray:
            if residual_weight:
                return np.append(share / (1 - share) * (inner_weights @ inner + residual_weight), inner)
            # Without the residual the share can reach 1, so search the whole sum and divide it.
            return np.append(share * inner_weights @ inner, np.where(inner_weights, 1 - share, 1) * inner)

        start = ratios[1:] if residual_weight else ratios[1:] + ratios[0] * (inner_weights > 0)

        @cache
        def excess(share: float) -> float:
            if share == estimate:
                return -critical
            best = self._model.best_ratios(start, lambda inner: ratios_with(share, inner))
            # The root of the deviance is nearly straight, so few steps find the limit.
            return np.sqrt(max(self._model.deviance(best) - least_deviance, 0)) - critical

        def limit(bound: float) -> float:
            return bound if excess(bound) <= 0 else optimize.brentq(excess, estimate, bound, xtol=1e-6)

        highest = max(1 - 1e-6, estimate) if residual_weight else 1.0
        return limit(0.0) / weights.family, limit(highest) / weights.family

    def _in_order(self, components: Components) -> np.ndarray:
        return np.array([getattr(components, source) for source in (*self.blups, "residual")], dtype=float)


def fit_reml(
    response: ArrayLike,
    fixed: Mapping[str, ArrayLike],
    family: ArrayLike,
    *,
    site: ArrayLike | None = None,
    plot: ArrayLike | None = None,
) -> RemlFit:
    """Fit random families; family x site as well if `site` is given, and plots if `plot` is.

    A plot is identified within its family and site, so block labels serve as `plot`. Fixed labels are taken as they
    come: blocks need labels that differ between sites. Without fixed factors there is one, named `mean`.
    """
    values = np.asarray(response, dtype=float)
    if not np.isfinite(values).all():
        raise FitError("The trait has missing or infinite values.")
    if len(values) < 2 or values.min() == values.max():
        raise FitError("The trait does not vary, so there is no variance to divide.")
    mean, spread = values.mean(), values.std()
    factors = {name: _factor(name, labels) for name, labels in (fixed or {"mean": np.zeros(len(values))}).items()}
    terms = _nested_terms(family, site, plot)
    model = NestedModel(
        (values - mean) / spread, [codes for codes, _ in factors.values()], [codes for codes, _ in terms.values()]
    )
    _require_identifiable(model, list(terms))

    ratios = model.best_ratios(np.full(len(terms), 0.1))
    ratios_without_family = model.best_ratios(ratios[1:], lambda inner: np.append(0.0, inner))
    ratios = min(ratios, ratios_without_family, key=model.deviance)
    deviance, solution = model.deviance(ratios), model.solve(ratios)

    residual_variance = float(solution.residual_variance * spread**2)
    level_counts = [len(levels) for _, levels in factors.values()]
    effects = np.split(solution.fixed_effects * spread, np.cumsum(level_counts)[:-1])
    effects[0] += mean
    return RemlFit(
        variances=Components(
            **dict(zip(terms, (ratios * residual_variance).tolist(), strict=True)), residual=residual_variance
        ),
        log_likelihood=float(-deviance / 2 - model.residual_df * np.log(spread)),
        fixed_effects=_labelled(effects, factors),
        blups=_labelled([effect * spread for effect in solution.random_effects], terms),
        family_error_variances=pd.Series(solution.outer_error_ratios * residual_variance, terms["family"][1]),
        family_totals=solution.outer_totals.scaled(spread),
        residuals=solution.residuals * spread,
        family_likelihood_ratio=float(model.deviance(ratios_without_family) - deviance) if ratios[0] else 0.0,
        _model=model,
    )


Factor = tuple[np.ndarray, pd.Index]
"""Each row's code, and the labels that the codes stand for."""


def _factor(name: str, labels: ArrayLike) -> Factor:
    codes, levels = pd.factorize(pd.Series(labels), sort=True)
    if codes.min() < 0:
        raise FitError(f"Some trees have no {name}.")
    return codes, levels.rename(name)


def _nested_terms(family: ArrayLike, site: ArrayLike | None, plot: ArrayLike | None) -> dict[str, Factor]:
    path = [_factor("family", family)]
    terms = {"family": path[0]}
    groups = path[0][0]
    for term, name, labels in (("family_site", "site", site), ("plot", "plot", plot)):
        if labels is not None:
            path.append(_factor(name, labels))
            codes, levels = path[-1]
            _, first_rows, groups = np.unique(groups * len(levels) + codes, return_index=True, return_inverse=True)
            index = pd.MultiIndex(
                levels=[levels for _, levels in path],
                codes=[codes[first_rows] for codes, _ in path],
                names=[levels.name for _, levels in path],
            )
            terms[term] = groups, index
    return terms


def _require_identifiable(model: NestedModel, terms: list[str]) -> None:
    """Every term, and the residual, must have degrees of freedom of its own."""
    rank_so_far = model.rank
    for position, term in enumerate(terms):
        rank, rank_with_response = model.ranks_with(position)
        if rank <= rank_so_far:
            raise FitError(INSEPARABLE[term])
        rank_so_far = rank
    group = {"family": "family", "family_site": "family on a site", "plot": "plot"}[terms[-1]]
    if rank >= len(model.response):
        raise FitError(f"There are too few trees per {group} to estimate the variance among them.")
    if rank_with_response == rank:
        raise FitError(f"The trees of each {group} do not differ, so there is no residual variance.")


def _labelled(effects: list[np.ndarray], factors: dict[str, Factor]) -> dict[str, pd.Series]:
    return {name: pd.Series(effect, factors[name][1]) for name, effect in zip(factors, effects, strict=True)}
