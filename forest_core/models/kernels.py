"""A trained support vector machine as plain numbers."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from forest_core.models.contract import Trained
from forest_core.models.stored import Floats

ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class KernelSum(Trained, kind="kernel_sum"):
    """intercept + Σ weight × exp(−gamma × squared distance to a support vector)."""

    vectors: Floats
    weights: Floats
    intercept: float
    gamma: float

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        predicted = np.full(len(inputs), self.intercept)
        for start in range(0, len(inputs) if len(self.weights) else 0, ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            likeness = np.exp(-self.gamma * cdist(inputs[part], self.vectors, "sqeuclidean"))
            predicted[part] += (likeness * self.weights).sum(axis=1)
        return predicted

    @property
    def facts(self) -> dict[str, object]:
        return {"support_vectors": len(self.weights)}
