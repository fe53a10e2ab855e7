"""A feed-forward network trained by Levenberg-Marquardt, held back by decay, early stopping or MacKay's evidence."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from forest_core.errors import FitError, InputError
from forest_core.models.layers import Activation, Layers, chunks
from forest_core.models.splits import validation_rows

__all__ = ["Activation", "Network", "Regularisation", "TrainedNetwork"]

Regularisation = Literal["decay", "early_stopping", "bayesian"]

PATIENCE = 6  # epochs over which progress is judged, since a single step can be short by chance
MIN_DAMPING, MAX_DAMPING = 1e-6, 1e10


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    layers: Layers
    weights: np.ndarray
    epochs: int
    effective_parameters: float
    """MacKay's gamma: how many of the weights the data determine."""
    noise_variance: float
    """Training SSE / (n - gamma), in units of the standardised response."""

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.layers.output(self.weights, np.asarray(inputs, np.float64).T)


@dataclass(frozen=True)
class Network:
    """Minimises SSE + decay x w'w. Bayesian regularisation finds its own decay; early stopping adds to it."""

    hidden: tuple[int, ...] = (10,)
    activations: tuple[Activation, ...] = ("tanh",)
    """One per hidden layer, or one for all."""
    regularisation: Regularisation = "decay"
    decay: float = 0.01
    max_epochs: int = 200
    tolerance: float = 1e-3
    """Training ends when an epoch, on average, cuts the loss by less than this share."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.hidden) <= 3 or min(self.hidden) < 1:
            raise InputError(f"A network needs one to three hidden layers of one unit or more, not {self.hidden}.")
        if len(self.activations) not in (1, len(self.hidden)) or set(self.activations) - set(get_args(Activation)):
            raise InputError(f"Give tanh, logistic or linear, once or for each hidden layer, not {self.activations}.")
        if self.regularisation not in get_args(Regularisation):
            raise InputError(f"Regularisation is decay, early_stopping or bayesian, not {self.regularisation!r}.")
        if not 0 <= self.decay < np.inf:
            raise InputError(f"Weight decay must be zero or more, not {self.decay}.")

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> TrainedNetwork:
        if len(response) < 2:
            raise FitError(f"A network needs at least 2 rows, not {len(response)}.")
        if not (np.isfinite(inputs).all() and np.isfinite(response).all()):
            raise FitError("A network cannot learn from blank or infinite values.")
        activations = self.activations * (len(self.hidden) // len(self.activations))
        layers = Layers(inputs.shape[1], self.hidden, activations)

        if self.regularisation == "early_stopping":
            held = validation_rows(units, seed)
            descent = _Descent(layers, inputs[~held], response[~held], self.decay, seed)
            return self._stop_early(descent, inputs[held], response[held])
        if self.regularisation == "bayesian":
            return self._follow_evidence(_Descent(layers, inputs, response, 0.01, seed))
        return self._converge(_Descent(layers, inputs, response, self.decay, seed))

    def _converge(self, descent: "_Descent") -> TrainedNetwork:
        while descent.epochs < self.max_epochs and not descent.settled(self.tolerance):
            descent.step()
        return descent.network()

    def _stop_early(self, descent: "_Descent", inputs: np.ndarray, response: np.ndarray) -> TrainedNetwork:
        lowest_error, best_epoch, best_weights = np.inf, 0, descent.weights
        while descent.epochs < min(self.max_epochs, best_epoch + 2 * PATIENCE) and not descent.settled(self.tolerance):
            descent.step()
            error = np.mean((descent.layers.output(descent.weights, inputs.T) - response) ** 2)
            if error < lowest_error:
                lowest_error, best_epoch, best_weights = error, descent.epochs, descent.weights
        descent.move_to(best_weights)
        return descent.network()

    def _follow_evidence(self, descent: "_Descent") -> TrainedNetwork:
        """Re-estimates the decay only after a run of steps: at random weights all signal looks like noise."""
        while descent.epochs < self.max_epochs:
            descent.step()
            if descent.epochs % PATIENCE == 0:
                previous, descent.decay = descent.decay, _most_probable_decay(descent.network(), descent.rows)
                if descent.settled(self.tolerance) and abs(descent.decay - previous) < 0.05 * previous:
                    break
        return descent.network()


def _most_probable_decay(network: TrainedNetwork, rows: int) -> float:
    """MacKay's alpha / beta. The added terms keep it finite on pure noise, and above zero on an exact fit."""
    weight_variance = (network.weights @ network.weights + 1e-3) / (network.effective_parameters + 1e-3)
    return float((network.noise_variance + rows**-2.0) / weight_variance)


class _Descent:
    """Levenberg-Marquardt under way. Rows are in single precision, which halves the cost of J'J; weights in double."""

    def __init__(self, layers: Layers, inputs: np.ndarray, response: np.ndarray, decay: float, seed: int) -> None:
        self.layers, self.decay, self.rows = layers, decay, len(response)
        self.columns = np.ascontiguousarray(inputs.T, np.float32)
        self.response = response.astype(np.float32)
        self.damping = 0.1 * self.rows  # short first steps, which saturate no unit
        self.gains: list[float] = []
        self.move_to(layers.initial_weights(seed))

    @property
    def epochs(self) -> int:
        return len(self.gains)

    def settled(self, tolerance: float) -> bool:
        return self.epochs >= PATIENCE and sum(self.gains[-PATIENCE:]) <= PATIENCE * tolerance

    def move_to(self, weights: np.ndarray, residuals: np.ndarray | None = None) -> None:
        self.weights = weights
        self.residuals = self._residuals(weights) if residuals is None else residuals
        self.curvature, self.downhill = np.zeros((len(weights), len(weights))), np.zeros(len(weights))
        for chunk in chunks(self.rows):
            jacobian = self.layers.jacobian(weights, self.columns[:, chunk])
            self.curvature += jacobian @ jacobian.T  # NumPy calls syrk for this, and releases the GIL
            self.downhill += jacobian @ self.residuals[chunk]

    def step(self) -> None:
        """One epoch: raise the damping until a step lowers the loss, then adapt it by Nielsen's rule."""
        loss = self._loss(self.weights, self.residuals)
        downhill = self.downhill - self.decay * self.weights
        gain, growth = 0.0, 2.0
        while self.damping < MAX_DAMPING:
            change = np.linalg.solve(self.curvature + (self.decay + self.damping) * np.eye(len(downhill)), downhill)
            weights = self.weights + change
            residuals = self._residuals(weights)
            fall, promised = loss - self._loss(weights, residuals), change @ (downhill + self.damping * change)
            if fall > 0 and promised > 0:
                self.damping = max(self.damping * max(1 / 3, 1 - (2 * fall / promised - 1) ** 3), MIN_DAMPING)
                self.move_to(weights, residuals)
                gain = fall / loss
                break
            self.damping, growth = self.damping * growth, 2 * growth
        else:
            self.damping = 1.0  # at a minimum; a new decay may yet move it
        self.gains.append(gain)

    def network(self) -> TrainedNetwork:
        eigenvalues = np.linalg.eigvalsh(self.curvature)[-self.rows :]
        eigenvalues = eigenvalues[eigenvalues > eigenvalues[-1] * 1e-8]  # the rest is rounding
        effective = float(np.sum(eigenvalues / (eigenvalues + self.decay)))
        noise_variance = _sum_of_squares(self.residuals) / max(self.rows - effective, 1)
        return TrainedNetwork(self.layers, self.weights, self.epochs, effective, noise_variance)

    def _residuals(self, weights: np.ndarray) -> np.ndarray:
        return self.response - self.layers.output(weights, self.columns)

    def _loss(self, weights: np.ndarray, residuals: np.ndarray) -> float:
        return _sum_of_squares(residuals) + self.decay * _sum_of_squares(weights)


def _sum_of_squares(values: np.ndarray) -> float:
    precise = values.astype(np.float64)
    return float(precise @ precise)
