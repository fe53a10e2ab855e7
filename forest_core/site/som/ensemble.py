"""Classes from self-organising maps: Ward's clusters of each map's neurons, and a vote among the maps."""

from dataclasses import dataclass
from time import perf_counter
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.cluster.vq import vq

from forest_core.comparison.contest import fit_seed
from forest_core.models.som.lattice import Lattice
from forest_core.models.som.training import TrainedMap, batch_step, train_map
from forest_core.models.splits import sample_rows, validation_rows
from forest_core.models.stored import Integers, Stored, unstored
from forest_core.site.settings import SiteSettings
from forest_core.site.som.features import Features, is_known
from forest_core.threads import Progress, in_parallel, no_progress

MAX_TRAINING_UNITS = 2000
MAX_REFINEMENTS = 100


@dataclass(frozen=True, eq=False)
class ClassMap(Stored, kind="class_map"):
    trained: TrainedMap
    neuron_classes: Integers  # 1 is best
    tree: np.ndarray = unstored()  # SciPy's linkage of the neurons
    seconds: float = unstored()

    def classify(self, data: np.ndarray) -> np.ndarray:
        return self.neuron_classes[self.trained.best_matching(data)]


@dataclass(frozen=True, eq=False)
class Ensemble(Stored, kind="maps"):
    """Maps that vote on a unit's class."""

    features: Features
    maps: list[ClassMap]
    classes: Annotated[int, Field(ge=2, le=9)]
    drawn: ClassMap  # the one closest to the vote

    def inputs(self, units: pd.DataFrame) -> pd.DataFrame:
        """Standardised, for the units that have every input."""
        return self.features.standardised(units[is_known(units, self.features.columns).all(axis=1)])

    def classify(self, units: pd.DataFrame) -> pd.DataFrame:
        """A unit that lacks an input gets no class, and a single map gives no confidence."""
        inputs = self.inputs(units)
        data = inputs.to_numpy()
        winner, share = _vote(in_parallel(lambda one: one.classify(data), self.maps), self.classes)
        columns = {
            "som_class": pd.array(winner, dtype="Int64"),
            "som_confidence": share if len(self.maps) > 1 else np.nan,
            "neuron": pd.array(self.drawn.trained.best_matching(data) + 1, dtype="Int64"),
        }
        return pd.DataFrame(columns, inputs.index).reindex(units.index)


def train_ensemble(
    units: pd.DataFrame, features: Features, settings: SiteSettings, published: bool, progress: Progress = no_progress
) -> Ensemble:
    """Classes are ordered by volume if there is one, else dominant height."""
    inputs = features.standardised(units)
    data = inputs.to_numpy()
    merit = next(list(inputs).index(name) for name in ("stand_volume_m3_ha", "dominant_height_m") if name in inputs)
    lattice = Lattice.for_rows(len(data))

    def train(number: int) -> ClassMap:
        started, seed = perf_counter(), fit_seed(settings.seed, "som", number)
        sample = data[sample_rows(len(data), MAX_TRAINING_UNITS, seed)]
        held_out = validation_rows(np.arange(len(sample)), seed)
        trained = train_map(sample[~held_out], sample[held_out], lattice, settings.epochs, seed)
        tree = linkage(trained.weights, "ward")
        clusters = cut_tree(tree, settings.classes).ravel()
        centres = pd.DataFrame(trained.weights).groupby(clusters).mean().to_numpy()
        if not published:
            centres, clusters = _refine(centres, trained.weights, trained.best_matching(sample))
        ranks = np.argsort(np.argsort(-centres[:, merit], kind="stable"))
        return ClassMap(trained, (ranks[clusters] + 1).astype(np.int8), tree, perf_counter() - started)

    count = 1 if published else settings.maps
    maps = in_parallel(train, range(count), progress, lambda number: f"Training map {number + 1} of {count}")
    sample = data[sample_rows(len(data), MAX_TRAINING_UNITS, settings.seed)]
    ballots = [one.classify(sample) for one in maps]
    agreement = (np.array(ballots) == _vote(ballots, settings.classes)[0]).mean(axis=1)
    return Ensemble(features, maps, settings.classes, maps[agreement.argmax()])


def _refine(centres: np.ndarray, weights: np.ndarray, winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """k-means weighted by hits, which is the batch step without a neighbourhood. Ward alone depends on the seed."""
    clusters = vq(weights, centres)[0]
    for _ in range(MAX_REFINEMENTS):
        centres = batch_step(centres, weights[winners], clusters[winners], np.eye(len(centres)))
        previous, clusters = clusters, vq(weights, centres)[0]
        if np.array_equal(previous, clusters):
            break
    return centres, clusters


def _vote(ballots: list[np.ndarray], classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's commonest class and its share of the maps. A tie goes to the class nearer the mean ballot."""
    numbers = np.arange(1, classes + 1)
    shares = np.mean([ballot[:, None] == numbers for ballot in ballots], axis=0)
    distance = np.abs(numbers - (shares @ numbers)[:, None])
    return (shares - 1e-6 * distance).argmax(axis=1) + 1, shares.max(axis=1)
