"""A feed-forward network trained by Levenberg-Marquardt, held back by decay, early stopping or MacKay's evidence."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from forest_core.errors import FitError, InputError
from forest_core.models.contract import Trained
from forest_core.models.network.layers import Activation, Layers
from forest_core.models.network.marquardt import WINDOW, Descent
from forest_core.models.splits import validation_rows
from forest_core.models.stored import Floats, unstored

__all__ = ["Activation", "Network", "Regularisation", "TrainedNetwork"]

Regularisation = Literal["decay", "early_stopping", "bayesian"]

PATIENCE = 12  # epochs without a lower validation error
FIRST_BAYESIAN_DECAY = 1e-3


@dataclass(frozen=True, eq=False)
class TrainedNetwork(Trained, kind="network"):
    layers: Layers
    weights: Floats
    epochs: int = unstored()
    effective_parameters: float = unstored()
    """MacKay's gamma: how many of the weights the data determine."""
    noise_variance: float = unstored()
    """Training SSE / (n - gamma), in units of the standardised response."""

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.layers.output(self.weights, np.asarray(inputs, np.float64).T)

    @property
    def facts(self) -> dict[str, object]:
        layers = zip(self.layers.hidden, self.layers.activations, strict=True)
        return {"hidden_layers": ", ".join(f"{units} {activation}" for units, activation in layers)}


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
        if self.max_epochs < 1:
            raise InputError(f"A network needs at least one epoch, not {self.max_epochs}.")

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> TrainedNetwork:
        if len(response) < 2:
            raise FitError(f"A network needs at least 2 rows, not {len(response)}.")
        if not (np.isfinite(inputs).all() and np.isfinite(response).all()):
            raise FitError("A network cannot learn from blank or infinite values.")
        activations = self.activations * (len(self.hidden) // len(self.activations))
        layers = Layers(inputs.shape[1], self.hidden, activations)

        if self.regularisation == "early_stopping":
            held = validation_rows(units, seed)
            descent = Descent(layers, inputs[~held], response[~held], self.decay, seed)
            return self._stop_early(descent, inputs[held], response[held])
        if self.regularisation == "bayesian":
            return self._follow_evidence(Descent(layers, inputs, response, FIRST_BAYESIAN_DECAY, seed))
        return self._converge(Descent(layers, inputs, response, self.decay, seed))

    def _converge(self, descent: Descent) -> TrainedNetwork:
        while descent.epochs < self.max_epochs and not descent.settled(self.tolerance):
            descent.step()
        return _trained(descent)

    def _stop_early(self, descent: Descent, inputs: np.ndarray, response: np.ndarray) -> TrainedNetwork:
        lowest_error, best_epoch, best_weights = np.inf, 0, descent.weights
        while descent.epochs < min(self.max_epochs, best_epoch + PATIENCE) and not descent.settled(self.tolerance):
            descent.step()
            error = np.mean((descent.layers.output(descent.weights, inputs.T) - response) ** 2)
            if error < lowest_error:
                lowest_error, best_epoch, best_weights = error, descent.epochs, descent.weights
        descent.move_to(best_weights)
        return _trained(descent)

    def _follow_evidence(self, descent: Descent) -> TrainedNetwork:
        """A few steps per estimate: sooner, all signal looks like noise; later, the noise is already learnt."""
        previous_parameters = np.inf
        while True:
            for _ in range(min(WINDOW, self.max_epochs - descent.epochs)):
                descent.step()
            network = _trained(descent)
            steady = abs(network.effective_parameters - previous_parameters) < 0.2
            if descent.epochs >= self.max_epochs or (steady and descent.settled(self.tolerance)):
                return network
            previous_parameters = network.effective_parameters
            descent.decay = _most_probable_decay(network, descent.rows)


def _trained(descent: Descent) -> TrainedNetwork:
    effective = descent.effective_parameters()
    noise_variance = descent.sum_of_squared_errors() / max(descent.rows - effective, 1)
    return TrainedNetwork(descent.layers, descent.weights, descent.epochs, effective, noise_variance)


def _most_probable_decay(network: TrainedNetwork, rows: int) -> float:
    """MacKay's alpha / beta, kept finite when the weights shrink to nothing."""
    weight_variance = (network.weights @ network.weights + 1e-3) / (network.effective_parameters + 1e-3)
    noise_floor = max(rows - network.effective_parameters, 1) ** -3  # an exact fit with no rows to spare proves nothing
    return float((network.noise_variance + noise_floor) / weight_variance)
