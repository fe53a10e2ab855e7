"""A batch self-organising map. MiniSom's own batch step gives the same weights, but loops over the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forest_core.errors import FitError, InputError
from forest_core.models.som.lattice import Lattice
from forest_core.models.stored import Floats, Stored, unstored

STAGES = 20  # the radius shrinks in steps, so that a map at rest can skip to the next one
FINAL_RADIUS = 0.3
CHUNK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class TrainedMap(Stored, kind="map"):
    weights: Floats
    """Neurons by inputs, as they stood after `best_epoch`."""
    lattice: Lattice = unstored()
    best_epoch: int = unstored()
    """Counted from 1."""
    training_errors: np.ndarray = unstored()
    validation_errors: np.ndarray = unstored()
    """Quantisation error after each epoch: the mean distance from a row to its best matching neuron."""

    def best_matching(self, data: np.ndarray) -> np.ndarray:
        return _best_matching(self.weights, _with_ones(data))

    def distances(self, data: np.ndarray) -> np.ndarray:
        """From each row to its best matching neuron."""
        return _lengths(data - self.weights[self.best_matching(data)])

    def hits(self, data: np.ndarray) -> np.ndarray:
        return np.bincount(self.best_matching(data), minlength=self.lattice.neurons)

    def neuron_errors(self, data: np.ndarray) -> np.ndarray:
        """Quantisation error of each neuron's own rows; NaN where it has none."""
        return _mean_by_neuron(self.best_matching(data), self.distances(data), self.lattice)

    def u_matrix(self) -> np.ndarray:
        """Mean distance from each neuron to those it touches. MiniSom's takes the wrong ones on an even lattice."""
        first, second = self.lattice.neighbours.T
        gaps = _lengths(self.weights[first] - self.weights[second])
        return _mean_by_neuron(np.concatenate([first, second]), np.tile(gaps, 2), self.lattice)


def train_map(
    training: np.ndarray, validation: np.ndarray, lattice: Lattice, epochs: int = 1000, seed: int = 0
) -> TrainedMap:
    """Train on standardised rows, and keep the epoch with the lowest validation error."""
    if epochs < 1:
        raise InputError(f"A map needs at least one epoch, not {epochs}.")
    if len(training) == 0 or len(validation) == 0:
        raise FitError(f"A map needs training and validation rows, not {len(training)} and {len(validation)}.")
    data, split = np.vstack([training, validation]), len(training)
    rows = _with_ones(data)
    weights = lattice.initial_weights(training, seed)
    winners = _best_matching(weights, rows)
    training_errors, validation_errors = np.empty(epochs), np.empty(epochs)
    best_weights, best_epoch = weights, 0

    for radius, stage in _stages(lattice, epochs):
        influence = lattice.influence(radius)
        for epoch in stage:
            weights = batch_step(weights, training, winners[:split], influence)
            previous, winners = winners, _best_matching(weights, rows)
            distances = _lengths(data - weights.take(winners, axis=0))
            training_errors[epoch : stage.stop] = distances[:split].mean()
            validation_errors[epoch : stage.stop] = distances[split:].mean()
            if epoch == 0 or validation_errors[epoch] < validation_errors[best_epoch]:
                best_weights, best_epoch = weights, epoch
            if _at_rest(previous[:split], winners[:split]):
                break
    return TrainedMap(best_weights, lattice, best_epoch + 1, training_errors, validation_errors)


def batch_step(weights: np.ndarray, data: np.ndarray, winners: np.ndarray, influence: np.ndarray) -> np.ndarray:
    """Each neuron becomes the mean of the rows, weighted by their winner's influence on it."""
    sums = np.array([np.bincount(winners, column, len(weights)) for column in data.T])
    pull = influence @ np.bincount(winners, minlength=len(weights))
    return np.divide(influence @ sums.T, pull[:, None], out=weights.copy(), where=pull[:, None] > 0)


def _stages(lattice: Lattice, epochs: int) -> Iterator[tuple[float, range]]:
    """Each radius with its epochs: wide to order the map, then narrow to fit it."""
    count = min(STAGES, epochs)
    radii = np.geomspace(FINAL_RADIUS, max(lattice.columns, lattice.rows) / 3, count)[::-1]
    for stage, radius in enumerate(radii):
        yield radius, range(stage * epochs // count, (stage + 1) * epochs // count)


def _at_rest(previous: np.ndarray, winners: np.ndarray) -> bool:
    """The same winners give the same weights again. In a large file a few rows keep moving, to little effect."""
    moved = np.count_nonzero(previous != winners)
    return bool(moved == 0 if len(winners) <= 1000 else moved <= len(winners) / 100)


def _with_ones(data: np.ndarray) -> np.ndarray:
    if not np.isfinite(data).all():
        raise FitError("A map cannot place rows with blank or infinite values.")
    return np.column_stack([data, np.ones(len(data))])


def _best_matching(weights: np.ndarray, rows_with_ones: np.ndarray) -> np.ndarray:
    """The nearest neuron has the largest x·w - w·w/2, which is one matrix product."""
    scoring = np.vstack([weights.T, -0.5 * np.einsum("ij,ij->i", weights, weights)])
    winners = np.empty(len(rows_with_ones), np.intp)
    for start in range(0, len(winners), CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        winners[chunk] = (rows_with_ones[chunk] @ scoring).argmax(axis=1)
    return winners


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _mean_by_neuron(neurons: np.ndarray, values: np.ndarray, lattice: Lattice) -> np.ndarray:
    counts = np.bincount(neurons, minlength=lattice.neurons)
    return np.bincount(neurons, values, lattice.neurons) / np.where(counts > 0, counts, np.nan)
