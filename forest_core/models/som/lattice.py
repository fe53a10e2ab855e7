"""The hexagonal lattice of a self-organising map. Neurons are numbered as MiniSom's weights are flattened."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt, sqrt

import numpy as np
from minisom import MiniSom

MIN_NEURONS, MAX_NEURONS = 4, 225  # without a cap, cost would grow as rows^1.5


@dataclass(frozen=True)
class Lattice:
    columns: int
    rows: int

    @classmethod
    def for_rows(cls, count: int) -> "Lattice":
        """About 5√n neurons, nearly square."""
        neurons = min(max(round(5 * sqrt(count)), MIN_NEURONS), MAX_NEURONS)
        columns = isqrt(neurons)
        return cls(columns, round(neurons / columns))

    @property
    def neurons(self) -> int:
        return self.columns * self.rows

    @cached_property
    def centres(self) -> np.ndarray:
        """x and y of each hexagon. The hexagons point up, and touching ones are 1 apart."""
        x, y = MiniSom(self.columns, self.rows, 1, topology="hexagonal").get_euclidean_coordinates()
        return np.column_stack([x.ravel(), y.ravel()])

    @cached_property
    def squared_distances(self) -> np.ndarray:
        return np.square(self.centres[:, None] - self.centres).sum(axis=2)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Each pair of touching neurons, once."""
        return np.argwhere(np.triu(np.isclose(self.squared_distances, 1, atol=0.01)))

    def influence(self, radius: float) -> np.ndarray:
        """The Gaussian neighbourhood: how much the rows won by one neuron pull on each of the others."""
        return np.exp(self.squared_distances / (-2 * radius**2))

    def initial_weights(self, data: np.ndarray, seed: int) -> np.ndarray:
        som = MiniSom(self.columns, self.rows, data.shape[1], topology="hexagonal", random_seed=seed % 2**32)
        som.random_weights_init(data)
        return som.get_weights().reshape(self.neurons, -1)
