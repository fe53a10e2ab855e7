"""A trained forest or XGBoost as plain numbers, which predict with neither library."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forest_core.models.contract import Trained
from forest_core.models.stored import Floats, Integers, Stored

LEAF = -1
MAX_DEPTH = 200


@dataclass(frozen=True, eq=False)
class Tree(Stored, kind="tree"):
    """Nodes level by level. Split number k, from 0, leads to node 2k + 1 at or below its threshold, else to 2k + 2."""

    inputs: Integers  # the one that each node splits on, or `LEAF`
    values: Floats  # a split's threshold, or a leaf's output

    @classmethod
    def of(
        cls, left: np.ndarray, right: np.ndarray, inputs: np.ndarray, thresholds: np.ndarray, outputs: np.ndarray
    ) -> "Tree":
        """From a library's nodes, in which the root is the first and a leaf has children of −1."""
        levels = [np.array([0])]
        while len(splits := levels[-1][left[levels[-1]] >= 0]):
            levels.append(np.column_stack([left[splits], right[splits]]).ravel())
        nodes = np.concatenate(levels)
        is_split = left[nodes] >= 0
        values = np.where(is_split, thresholds[nodes], outputs[nodes]).astype(float)
        return cls(np.where(is_split, inputs[nodes], LEAF), values)

    @cached_property
    def _left(self) -> np.ndarray:
        return 2 * np.cumsum(self.inputs != LEAF) - 1

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        outputs = np.empty(len(inputs))
        rows, nodes = np.arange(len(inputs)), np.zeros(len(inputs), dtype=int)
        for _ in range(MAX_DEPTH):
            split_on = self.inputs[nodes]
            if (has_arrived := split_on == LEAF).any():
                outputs[rows[has_arrived]] = self.values[nodes[has_arrived]]
                rows, nodes, split_on = rows[~has_arrived], nodes[~has_arrived], split_on[~has_arrived]
            if not len(rows):
                return outputs
            nodes = self._left[nodes] + (inputs[rows, split_on] > self.values[nodes])
        raise ValueError("a tree is deeper than any that is fitted here")

    def __post_init__(self) -> None:
        if not self.inputs.shape == self.values.shape == (2 * (self.inputs != LEAF).sum() + 1,):
            raise ValueError("a tree's nodes do not add up")


@dataclass(frozen=True, eq=False)
class TreeSum(Trained, kind="tree_sum"):
    """weight × (start + the trees' outputs). Both libraries round the inputs to single precision."""

    trees: tuple[Tree, ...]
    start: float = 0.0
    weight: float = 1.0
    is_single_precision: bool = False  # of the sum too

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        inputs = inputs.astype(np.float32)
        total = np.full(len(inputs), self.start, np.float32 if self.is_single_precision else float)
        for tree in self.trees:
            total += tree.predict(inputs).astype(total.dtype)
        return self.weight * total.astype(float)
