"""The arithmetic of a feed-forward network: its output, and the derivatives of that output by its weights.

Arrays hold one column per data row, so that every operation runs along contiguous memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from forest_core.models.stored import Stored

Activation = Literal["tanh", "logistic", "linear"]
Elementwise = Callable[[np.ndarray], np.ndarray]

FUNCTIONS: dict[Activation, Elementwise] = {
    "tanh": np.tanh,
    "logistic": lambda total: 0.5 + 0.5 * np.tanh(0.5 * total),  # cannot overflow, as exp can
    "linear": lambda total: total,
}
SLOPES_FROM_OUTPUT: dict[Activation, Elementwise] = {
    "tanh": lambda output: 1 - output * output,
    "logistic": lambda output: output * (1 - output),
    "linear": np.ones_like,
}
CHUNK_ROWS = 4096


def chunks(rows: int) -> list[slice]:
    return [slice(start, start + CHUNK_ROWS) for start in range(0, rows, CHUNK_ROWS)]


@dataclass(frozen=True)
class Layers(Stored, kind="layers"):
    """Hidden layers and one linear output. The weights are one vector: unit by unit, each with its bias last."""

    inputs: int
    hidden: tuple[int, ...]
    activations: tuple[Activation, ...]

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        return [(units, feeding + 1) for feeding, units in pairwise((self.inputs, *self.hidden, 1))]

    def initial_weights(self, seed: int) -> np.ndarray:
        """Large enough for the units to differ, small enough for none to start saturated."""
        random = np.random.default_rng(seed)
        matrices = [random.normal(0, width**-0.5, (units, width)) for units, width in self.shapes]
        for (into, out_of), activation in zip(pairwise(matrices), self.activations, strict=True):
            if activation == "logistic":  # start as tanh would, 2 logistic(2x) - 1, or the signal fades with depth
                into *= 2
                out_of[:, -1] -= out_of[:, :-1].sum(axis=1)
                out_of[:, :-1] *= 2
        return np.concatenate(matrices, axis=None)

    def output(self, weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """In the precision of `columns`."""
        matrices = self._by_layer(weights.astype(columns.dtype))
        output = np.empty(columns.shape[1], columns.dtype)
        for chunk in chunks(len(output)):
            output[chunk] = self._signals(matrices, columns[:, chunk])[-1][0]
        return output

    def jacobian(self, weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Derivatives of the output, weights by data rows, by back-propagation."""
        matrices = self._by_layer(weights.astype(columns.dtype))
        signals = self._signals(matrices, columns)
        jacobian = np.empty((len(weights), columns.shape[1]), columns.dtype)
        sensitivity = np.ones_like(signals[-1])
        for layer, block in reversed(list(enumerate(self._by_layer(jacobian)))):
            np.multiply(sensitivity[:, None], signals[layer], out=block[:, :-1])
            block[:, -1] = sensitivity
            if layer > 0:
                slope = SLOPES_FROM_OUTPUT[self.activations[layer - 1]](signals[layer])
                sensitivity = np.dot(matrices[layer][:, :-1].T, sensitivity) * slope
        return jacobian

    def _by_layer(self, per_weight: np.ndarray) -> list[np.ndarray]:
        views, start = [], 0
        for units, width in self.shapes:
            views.append(per_weight[start : start + units * width].reshape(units, width, *per_weight.shape[1:]))
            start += units * width
        return views

    def _signals(self, matrices: list[np.ndarray], columns: np.ndarray) -> list[np.ndarray]:
        """The inputs, then what each layer puts out."""
        signals = [columns]
        for matrix, activation in zip(matrices, (*self.activations, "linear"), strict=True):
            total = np.dot(matrix[:, :-1], signals[-1])
            total += matrix[:, -1:]
            signals.append(FUNCTIONS[activation](total))
        return signals
