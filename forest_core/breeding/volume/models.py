"""Who predicts volume from DBH alone: the regressions, and a network whose shape is searched within a budget."""

from dataclasses import dataclass

import numpy as np

from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import DBH, VOLUME
from forest_core.breeding.volume.regressions import POWER_LAW, REGRESSIONS
from forest_core.comparison.contest import select_candidates
from forest_core.comparison.outcome import Candidate
from forest_core.models.contract import Fitted, Model
from forest_core.models.corrections import Corrected, corrector
from forest_core.models.inputs import AsMeasured, SizesInLogs
from forest_core.models.learners import Learner
from forest_core.models.network.layers import Activation
from forest_core.models.network.training import Network, TrainedNetwork
from forest_core.models.splits import sample_rows

Shape = tuple[tuple[int, ...], tuple[Activation, ...]]

NETWORK = "network"
LABELS = {key: equation.name for key, equation in REGRESSIONS.items()} | {NETWORK: "Neural network"}
MOST_UNITS = (10, 20, 8)
ACTIVATIONS: tuple[Activation, ...] = ("tanh", "logistic", "linear")
PAPER_SHAPES = 43_200
FIRST_SHAPES = [(4, 3), (4, 2), (2,)]  # the paper's two winners, and the least that can bend
SEARCH_ROWS, SEARCH_EPOCHS = 500, 24
MAX_ROWS, MAX_EPOCHS = 5000, 60


@dataclass(frozen=True)
class ShapeSearch:
    """Tries each shape briefly on a sample of the training rows, and trains the most promising on all of them."""

    budget: int

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> TrainedNetwork:
        sample = sample_rows(len(response), SEARCH_ROWS, seed)

        def expected_error(shape: Shape) -> float:
            """Akaike's final prediction error, with the weights that the data determine as its parameters."""
            network = Network(*shape, "bayesian", max_epochs=SEARCH_EPOCHS)
            trained = network.train(inputs[sample], response[sample], units[sample], seed)
            return trained.noise_variance * (1 + trained.effective_parameters / len(sample))

        hidden, activations = min(self.shapes(seed), key=expected_error)
        return Network(hidden, activations, "bayesian", max_epochs=MAX_EPOCHS).train(inputs, response, units, seed)

    def shapes(self, seed: int) -> list[Shape]:
        random = np.random.default_rng(seed)
        shapes: dict = dict.fromkeys((hidden, ("tanh",) * len(hidden)) for hidden in FIRST_SHAPES[: self.budget])
        while len(shapes) < self.budget:
            hidden = tuple(int(random.integers(1, most + 1)) for most in MOST_UNITS[: random.integers(1, 4)])
            shapes[hidden, tuple(ACTIVATIONS[random.integers(3)] for _ in hidden)] = None
        return list(shapes)


def shape_budget(settings: BreedingSettings) -> int:
    return settings.network_shapes or (10 if settings.published else len(FIRST_SHAPES))


def candidates(settings: BreedingSettings) -> list[Candidate]:
    search = ShapeSearch(shape_budget(settings))
    network: Model = (
        Learner(search, AsMeasured((DBH,)), VOLUME, MAX_ROWS)
        if settings.published
        else Corrected(REGRESSIONS[POWER_LAW], corrector(search, SizesInLogs((DBH,)), MAX_ROWS), VOLUME)
    )
    offered = [Candidate(key, LABELS[key], equation, True) for key, equation in REGRESSIONS.items()]
    return select_candidates([*offered, Candidate(NETWORK, LABELS[NETWORK], network)], settings.models)


def formula_of(key: str, fitted: Fitted | None) -> str:
    """An equation's formula, or the shape that the network's search chose."""
    if fitted and fitted.learners:
        return f"Hidden layers: {fitted.learners[0].trained.facts['hidden_layers']}"
    return REGRESSIONS[key].formula if key in REGRESSIONS else ""
