"""The restricted likelihood of a linear model whose random terms are nested, each inside the one before.

Nesting makes the covariance block diagonal, so each term is absorbed in closed form, the innermost first, and only
the fixed effects are left to factorise. A `ratio` is a term's variance over the residual variance.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import linalg, optimize, sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array

RANK_TOLERANCE = 1e-9
LARGEST_LOG_RATIO = 20.0


@dataclass(frozen=True)
class Groups:
    """The groups of one term, with their rows discounted for what they share through the terms inside it."""

    sizes: np.ndarray
    sums: Matrix


@dataclass(frozen=True)
class Totals:
    """Each outermost group's effect plus its share of the later fixed factors, such as a family with its provenance.

    The covariance of their prediction errors is diag(own_errors) + shared_errors @ shared_errors.T.
    """

    values: np.ndarray
    own_errors: np.ndarray
    shared_errors: np.ndarray

    def scaled(self, spread: float) -> "Totals":
        return Totals(self.values * spread, self.own_errors * spread**2, self.shared_errors * spread)


@dataclass(frozen=True)
class Solution:
    fixed_effects: np.ndarray
    random_effects: list[np.ndarray]
    outer_error_ratios: np.ndarray
    """Prediction error variances of the outermost term's effects, over the residual variance."""
    outer_totals: Totals
    residuals: np.ndarray
    residual_variance: float


class NestedModel:
    def __init__(self, response: np.ndarray, fixed: Sequence[np.ndarray], random: Sequence[np.ndarray]) -> None:
        """Factors are codes from 0. Each random term numbers its groups in the order of their parents."""
        self.response, self.random = response, random
        self.design = sparse.hstack([_indicators(codes) for codes in fixed], format="csr")
        self.columns = sparse.hstack([self.design, sparse.csr_array(response[:, None])], format="csr")
        self.products = (self.columns.T @ self.columns).toarray()
        self.first_levels = fixed[0].max() + 1
        self.constraints, self.rank = _constraints(self.products[:-1, :-1], self.first_levels)
        self.residual_df = len(response) - self.rank
        self.plain_groups = [self._plain_groups(codes) for codes in random]
        self.parents = [outer[np.unique(inner, return_index=True)[1]] for outer, inner in pairwise(random)]
        self.design_log_determinant = np.linalg.slogdet(self.products[:-1, :-1] + self.constraints)[1]

    def ranks_with(self, term: int) -> tuple[int, int]:
        """Rank of the fixed effects together with one term's groups: without the response, and with it."""
        groups = self.plain_groups[term]
        scale = np.sqrt(np.diag(self.products))
        within = (self.products - _weighted_products(groups.sums, 1 / groups.sizes)) / np.outer(scale, scale)
        without, with_response = (
            len(groups.sizes) + int(np.linalg.matrix_rank(part, RANK_TOLERANCE, hermitian=True))
            for part in (within[:-1, :-1], within)
        )
        return without, with_response

    def deviance(self, ratios: np.ndarray) -> float:
        """-2 log-likelihood of orthonormal error contrasts, at the best residual variance for these ratios."""
        _, factor, log_determinant = self._absorb(ratios)
        diagonal = np.diag(factor)
        log_determinant += 2 * np.log(diagonal[:-1]).sum() - self.design_log_determinant
        return log_determinant + self.residual_df * (1 + np.log(2 * np.pi * diagonal[-1] ** 2 / self.residual_df))

    def best_ratios(self, start: np.ndarray, outer: Callable[[np.ndarray], np.ndarray] | None = None) -> np.ndarray:
        """The most likely ratios. With `outer`, only the inner ones are searched, and it completes them."""
        first = 0 if outer is None else 1
        counts = np.array([len(groups.sizes) for groups in self.plain_groups[first:]])
        mean_sizes, stretch = len(self.response) / counts, np.sqrt(counts)

        # On this scale a unit is about one standard error, in a trial of any size, and zero is still zero.
        def ratios_at(point: np.ndarray) -> np.ndarray:
            ratios = np.expm1(point / stretch) / mean_sizes
            return ratios if outer is None else outer(ratios)

        point = np.log1p(start * mean_sizes) * stretch
        if len(point):
            point = optimize.minimize(
                lambda point: self.deviance(ratios_at(point)),
                point,
                method="L-BFGS-B",
                bounds=optimize.Bounds(0, LARGEST_LOG_RATIO * stretch),
                options={"eps": 1e-5, "ftol": 1e-14, "gtol": 1e-4 if outer is None else 1e-2},
            ).x
        return ratios_at(point)

    def solve(self, ratios: np.ndarray) -> Solution:
        terms, factor, _ = self._absorb(ratios)
        fixed_factor = factor[:-1, :-1]
        fixed_effects = linalg.solve_triangular(fixed_factor.T, factor[-1, :-1])
        residuals = self.response - self.design @ fixed_effects
        effects, inherited = [], np.zeros(len(terms[0].sizes))
        for term, (groups, ratio) in enumerate(zip(terms, ratios, strict=True)):
            unexplained = groups.sums @ np.append(-fixed_effects, 1) - groups.sizes * inherited
            effects.append(ratio * unexplained / (1 + ratio * groups.sizes))
            residuals -= effects[-1][self.random[term]]
            if term < len(self.parents):
                inherited = (inherited + effects[-1])[self.parents[term]]

        own_error = ratios[0] / (1 + ratios[0] * terms[0].sizes)
        loadings = linalg.solve_triangular(fixed_factor, _dense(terms[0].sums)[:, :-1].T, lower=True)
        error_ratios = own_error + own_error**2 * (loadings**2).sum(axis=0)
        variance, shares = factor[-1, -1] ** 2 / self.residual_df, self._later_shares()
        shared = linalg.solve_triangular(fixed_factor, shares.T, lower=True) - own_error * loadings
        totals = Totals(effects[0] + shares @ fixed_effects, variance * own_error, np.sqrt(variance) * shared.T)
        return Solution(fixed_effects, effects, error_ratios, totals, residuals, variance)

    def _later_shares(self) -> np.ndarray:
        """How much more of each outermost group's rows than of all rows are in each level of the later factors."""
        groups = self.plain_groups[0]
        counts = _dense(groups.sums)[:, :-1]
        shares = counts / groups.sizes[:, None] - counts.sum(axis=0) / len(self.response)
        shares[:, : self.first_levels] = 0
        return shares

    def _absorb(self, ratios: np.ndarray) -> tuple[list[Groups], np.ndarray, float]:
        """Each term's groups, the Cholesky factor of [X y]' V⁻¹ [X y], and ln |V|."""
        terms = [self.plain_groups[-1]]
        products, log_determinant = self.products.copy(), 0.0
        for term in reversed(range(len(ratios))):
            groups = terms[0]
            discount = 1 / (1 + ratios[term] * groups.sizes)
            products -= _weighted_products(groups.sums, ratios[term] * discount)
            log_determinant -= np.log(discount).sum()
            if term:
                pooling = _indicators(self.parents[term - 1], discount).T
                terms.insert(0, Groups(pooling @ groups.sizes, _compact(pooling @ groups.sums)))
        products[:-1, :-1] += self.constraints
        return terms, np.linalg.cholesky(products), log_determinant

    def _plain_groups(self, codes: np.ndarray) -> Groups:
        return Groups(np.bincount(codes).astype(float), _compact(_indicators(codes).T @ self.columns))


def _constraints(products: np.ndarray, first_levels: int) -> tuple[np.ndarray, int]:
    """A penalty that centres the later factors wherever the data leave them free, and the design's rank.

    Unlike dropping columns, it gives effects that do not depend on how the levels are named.
    """
    first, later = slice(first_levels), slice(first_levels, None)
    counts = np.diag(products)
    scale = np.sqrt(counts[later])
    adjusted = products[later, later] - products[later, first] / counts[first] @ products[first, later]
    values, vectors = np.linalg.eigh(adjusted / np.outer(scale, scale))
    free = scale[:, None] * vectors[:, values < RANK_TOLERANCE]
    penalty = np.zeros_like(products)
    penalty[later, later] = free @ free.T
    return penalty, len(products) - free.shape[1]


def _indicators(codes: np.ndarray, values: np.ndarray | None = None) -> sparse.csr_array:
    values = np.ones(len(codes)) if values is None else values
    return sparse.csr_array((values, codes, np.arange(len(codes) + 1)), shape=(len(codes), codes.max() + 1))


def _compact(sums: Matrix) -> Matrix:
    """Dense is quicker, except with many blocks of which each group meets only a few."""
    cells = sums.shape[0] * sums.shape[1]
    return sums if sparse.issparse(sums) and cells > max(50_000, 15 * sums.size) else _dense(sums)


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _weighted_products(sums: Matrix, weights: np.ndarray) -> np.ndarray:
    scaled = sums * np.sqrt(weights)[:, None]
    return _dense(scaled.T @ scaled)
