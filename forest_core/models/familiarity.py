"""How like the fitted trees of its stratum a tree is. A learner is trusted only as far as it has seen such trees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.models.stored import Floats, Labels, Stored

SIZES = ["dbh_cm", "height_m"]
FAMILIAR, STRANGE = 3.5, 6.0  # Mahalanobis distances; two sizes pass the first once in 450 trees
BORROWED_TREES = 5  # a small stratum takes the spread within all strata, with the weight of this many trees
LEAST_SPREAD = 0.02  # of a log size, so that trees of one height leave room for their like


@dataclass(frozen=True, eq=False)
class Familiarity(Stored, kind="familiarity"):
    """An ellipse around each stratum's log sizes. The last is that of all trees, and serves an unseen stratum."""

    by: str  # the column of the strata
    strata: Labels
    centres: Floats  # strata × sizes
    precisions: Floats  # strata × sizes × sizes

    @classmethod
    def of(cls, trees: pd.DataFrame, by: str) -> "Familiarity":
        trees = trees.drop_duplicates("tree_number") if "section_height_m" in trees else trees
        sizes = _log_sizes(trees)
        number, strata = pd.factorize(trees[by] if by in trees else np.full(len(trees), ""), sort=True)
        centres = pd.DataFrame(sizes).groupby(number).mean().to_numpy()
        offsets = sizes - centres[number]
        squares = np.zeros((len(strata), sizes.shape[1], sizes.shape[1]))
        np.add.at(squares, number, offsets[:, :, None] * offsets[:, None, :])
        overall = np.atleast_2d(np.cov(sizes.T, bias=True))
        within = (squares.sum(axis=0) + overall) / (len(trees) - len(strata) + 1)
        spreads = (squares + BORROWED_TREES * within) / (np.bincount(number) - 1 + BORROWED_TREES)[:, None, None]
        spreads = np.concatenate([spreads, [overall]]) + LEAST_SPREAD**2 * np.eye(sizes.shape[1])
        return cls(by, pd.Index(strata), np.vstack([centres, sizes.mean(axis=0)]), np.linalg.inv(spreads))

    @property
    def needs(self) -> tuple[str, ...]:
        sizes = SIZES[: self.centres.shape[1]]
        return (*sizes, self.by) if len(self.strata) > 1 else tuple(sizes)

    def weights(self, trees: pd.DataFrame) -> np.ndarray:
        """1 for a tree like the fitted ones, falling smoothly to 0 for one unlike them."""
        number = self.strata.get_indexer(trees[self.by]) if self.by in trees else np.full(len(trees), -1)
        offsets = _log_sizes(trees)[:, : self.centres.shape[1]] - self.centres[number]
        distances = np.sqrt(np.einsum("ni,nij,nj->n", offsets, self.precisions[number], offsets))
        strangeness = np.clip((distances - FAMILIAR) / (STRANGE - FAMILIAR), 0, 1)
        return (1 + np.cos(np.pi * strangeness)) / 2


def _log_sizes(trees: pd.DataFrame) -> np.ndarray:
    return np.log(trees.filter(SIZES).to_numpy(float))
