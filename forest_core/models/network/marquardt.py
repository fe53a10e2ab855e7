"""Levenberg-Marquardt descent on a network's SSE + decay x w'w, one epoch at a time."""

import numpy as np

from forest_core.models.network.layers import Layers, chunks

WINDOW = 6  # epochs over which progress is judged, since a single step can be short by chance
MIN_DAMPING, MAX_DAMPING = 1e-6, 1e10


class Descent:
    """The rows are in single precision, which halves the cost of J'J. Weights and the solve stay in double."""

    def __init__(self, layers: Layers, inputs: np.ndarray, response: np.ndarray, decay: float, seed: int) -> None:
        self.layers, self.decay, self.rows = layers, decay, len(response)
        self._columns = np.ascontiguousarray(inputs.T, np.float32)
        self._response = response.astype(np.float32)
        self._damping = 0.1 * self.rows  # short first steps, which saturate no unit
        self._gains: list[float] = []
        self.move_to(layers.initial_weights(seed))

    @property
    def epochs(self) -> int:
        return len(self._gains)

    def settled(self, tolerance: float) -> bool:
        return self.epochs >= WINDOW and sum(self._gains[-WINDOW:]) <= WINDOW * tolerance

    def effective_parameters(self) -> float:
        """MacKay's gamma, from the eigenvalues of J'J, so that rounding cannot take it past the rows or below zero."""
        eigenvalues = np.linalg.eigvalsh(self._curvature)[-self.rows :]
        eigenvalues = eigenvalues[eigenvalues > 1e-8 * eigenvalues[-1]]
        return float(np.sum(eigenvalues / (eigenvalues + self.decay)))

    def sum_of_squared_errors(self) -> float:
        return _sum_of_squares(self._residuals)

    def step(self) -> None:
        """Raise the damping until a step lowers the loss, then adapt it by Nielsen's rule."""
        loss = self._loss(self.weights, self._residuals)
        downhill = self._downhill - self.decay * self.weights
        damping, growth = self._damping, 2.0
        while damping < MAX_DAMPING:
            change = np.linalg.solve(self._curvature + (self.decay + damping) * np.eye(len(downhill)), downhill)
            weights = self.weights + change
            residuals = self._residuals_at(weights)
            fall, promised = loss - self._loss(weights, residuals), change @ (downhill + damping * change)
            if fall > 0 and promised > 0:
                self._damping = max(damping * max(1 / 3, 1 - (2 * fall / promised - 1) ** 3), MIN_DAMPING)
                self._gains.append(fall / loss)
                self.move_to(weights, residuals)
                return
            damping, growth = damping * growth, 2 * growth
        self._gains.append(0.0)

    def move_to(self, weights: np.ndarray, residuals: np.ndarray | None = None) -> None:
        self.weights = weights
        self._residuals = self._residuals_at(weights) if residuals is None else residuals
        self._curvature, self._downhill = np.zeros((len(weights), len(weights))), np.zeros(len(weights))
        for chunk in chunks(self.rows):
            jacobian = self.layers.jacobian(weights, self._columns[:, chunk])
            self._curvature += jacobian @ jacobian.T  # NumPy calls syrk for this and, unlike SciPy, releases the GIL
            self._downhill += jacobian @ self._residuals[chunk]

    def _residuals_at(self, weights: np.ndarray) -> np.ndarray:
        return self._response - self.layers.output(weights, self._columns)

    def _loss(self, weights: np.ndarray, residuals: np.ndarray) -> float:
        return _sum_of_squares(residuals) + self.decay * _sum_of_squares(weights)


def _sum_of_squares(values: np.ndarray) -> float:
    precise = values.astype(np.float64)
    return float(precise @ precise)
