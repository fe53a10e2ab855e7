"""A first-order Sugeno system on a full grid of rules: its output, its gradient and its normal equations.

Arrays have the rows of the data last, so that every elementwise step runs along memory.
"""

from collections.abc import Iterable, Iterator
from functools import cache, reduce

import numpy as np

from forest_core.models.anfis.memberships import Memberships

FAINTEST_DEGREE = 1e-9  # where none of an input's memberships fires, they share equally and the other inputs decide
CHUNK_ROWS = 512


def chunks(count: int, size: int = CHUNK_ROWS) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


@cache
def rule_grid(inputs: int, memberships: int) -> np.ndarray:
    """For each rule, the membership that it takes from each input."""
    return np.indices((memberships,) * inputs).reshape(inputs, -1).T


class Firing:
    """How strongly each rule fires on some rows."""

    def __init__(self, memberships: Memberships, inputs: np.ndarray) -> None:
        degrees, self.derivatives = memberships.curves(inputs)
        self.degrees = degrees + FAINTEST_DEGREE
        # On a full grid, normalising each input's memberships also normalises the rules.
        self.shares = self.degrees / self.degrees.sum(axis=1, keepdims=True)
        self.strengths = _all_products(self.shares)
        self.terms = np.ones((inputs.shape[1] + 1, len(inputs)))
        self.terms[1:] = inputs.T

    def output(self, consequents: np.ndarray) -> np.ndarray:
        return np.einsum("tn,tn->n", consequents.T @ self.strengths, self.terms)

    def gradient(self, consequents: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Derivative of `weights @ output` by the membership parameters."""
        inputs, memberships, _ = self.degrees.shape
        uses = rule_grid(inputs, memberships).T[:, None] == np.arange(memberships)[:, None]
        contributions = consequents @ self.terms
        contributions *= self.strengths
        by_membership = (uses.reshape(inputs * memberships, -1) @ contributions).reshape(self.degrees.shape)
        output = by_membership[0].sum(axis=0)
        by_degree = (by_membership - self.shares * output) * weights / self.degrees
        return np.stack([np.einsum("imn,imn->im", by_degree, each) for each in self.derivatives], axis=-1)

    def normal_equations(self, response: np.ndarray, rows: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """A'A and A'y, where A has one column for each consequent of each rule.

        An entry of A'A multiplies one pair of memberships from each input and one pair of terms. The order within a
        pair does not matter, so most entries repeat: summing only the distinct ones saves most of the work.
        """
        shares, terms = self.shares[..., rows], self.terms[:, rows]
        inputs, memberships, count = shares.shape
        half = min(inputs // 2 + 2, inputs) if memberships == 2 else inputs // 2 + 1
        distinct = 0.0
        for chunk in chunks(count):
            pairs = [*_pair_products(shares[..., chunk]), _pair_products(terms[:, chunk])]
            distinct += _all_products(pairs[:half]) @ _all_products(pairs[half:]).T
        moments = self.strengths[:, rows] @ (terms * response[rows]).T
        return np.take(distinct, _distinct_positions(inputs, memberships)), moments.ravel()


def _all_products(factors: Iterable[np.ndarray]) -> np.ndarray:
    """Every product of one row from each factor, the last factor varying fastest."""
    return reduce(lambda left, right: (left[:, None] * right).reshape(-1, right.shape[-1]), factors)


@cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count)


def _pair_products(rows: np.ndarray) -> np.ndarray:
    first, second = _pairs(rows.shape[-2])
    return rows[..., first, :] * rows[..., second, :]


@cache
def _distinct_positions(inputs: int, memberships: int) -> np.ndarray:
    """For each entry of A'A, its place among the distinct ones."""
    positions = np.zeros((1, 1), dtype=np.intp)
    for count in (*[memberships] * inputs, inputs + 1):
        first, second = _pairs(count)
        pair = np.empty((count, count), dtype=np.intp)
        pair[first, second] = pair[second, first] = np.arange(len(first))
        positions = (positions[:, None, :, None] * len(first) + pair[:, None]).reshape(len(positions) * count, -1)
    return positions
