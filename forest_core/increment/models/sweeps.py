"""The paper's trial and error, per group: input combinations, then hidden units and membership shapes."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from forest_core.comparison.metrics import scores
from forest_core.errors import FitError
from forest_core.increment.models.candidates import group_learners
from forest_core.increment.models.group_learner import DATA_SETS, MIN_GROUP_TREES, GroupLearner
from forest_core.increment.models.inputs import AvailableInputs
from forest_core.increment.models.linear import RESPONSE
from forest_core.increment.settings import SHAPE_LABELS, IncrementSettings
from forest_core.increment.wording import SWEEPS, input_label
from forest_core.models.splits import sample_rows, split_units
from forest_core.threads import Progress, in_parallel, part_of

INPUTS, UNITS, SHAPES = SWEEPS
HIDDEN_UNITS = range(1, 31)
MAX_SWEPT_TREES = 3500  # per group
SCORES = ["training_r", "validation_r", "training_rmse_cm_year", "validation_rmse_cm_year"]


class Trial(NamedTuple):
    group: str
    model: str
    sweep: str
    option: str
    learner: GroupLearner


@dataclass(frozen=True, eq=False)
class Sweeps:
    table: pd.DataFrame  # each trial's mean over the four data sets
    winners: dict[tuple[str, str], GroupLearner]  # by group and model


def run_sweeps(
    survivors: pd.DataFrame,
    available: AvailableInputs,
    models: list[str],
    settings: IncrementSettings,
    progress: Progress,
) -> Sweeps:
    """With the paper's trainers. As published the four data sets are random trees, else whole held-out units."""
    samples = {
        str(group): trees.iloc[sample_rows(len(trees), MAX_SWEPT_TREES, settings.seed)]
        for group, trees in survivors.groupby("group")
        if len(trees) >= MIN_GROUP_TREES
    }

    def score(trial: Trial) -> list[float]:
        return _score(replace(trial.learner, averaged=False), samples[trial.group], settings)

    def run(trials: list[Trial], stage: Progress) -> Sweeps:
        results = in_parallel(
            score, trials, stage, lambda trial: f"Sweeping: {SWEEPS[trial.sweep].lower()}, {trial.group}"
        )
        table = pd.DataFrame(
            [
                (*trial[:4], ", ".join(map(input_label, trial.learner.combinations[0])), *line)
                for trial, line in zip(trials, results, strict=True)
            ],
            columns=["group", "model", "sweep", "option", "inputs", *SCORES],
        )
        best = table.dropna(subset=SCORES[-1]).groupby(["group", "model"])[SCORES[-1]].idxmin()
        winners = {key: trials[position].learner for key, position in best.items()}
        return Sweeps(table.assign(best=table.index.isin(best)), winners)

    learners = group_learners(survivors, available, settings, published=True)
    inputs = run(
        [
            Trial(group, key, INPUTS, str(number), replace(learners[key], combinations=(names,)))
            for group in samples
            for key in models
            for number, names in available.combinations.items()
        ],
        part_of(progress, 0, 0.45),
    )
    structures = run(
        [trial for (group, key), learner in inputs.winners.items() for trial in _structures(group, key, learner)],
        part_of(progress, 0.45, 1),
    )
    return Sweeps(pd.concat([inputs.table, structures.table], ignore_index=True), structures.winners)


def _structures(group: str, key: str, learner: GroupLearner) -> list[Trial]:
    trainer: Any = learner.trainer
    if key == "network":
        sweep, options = UNITS, {str(units): replace(trainer, hidden=(units,)) for units in HIDDEN_UNITS}
    else:
        sweep, options = SHAPES, {label: replace(trainer, shape=shape) for shape, label in SHAPE_LABELS.items()}
    return [Trial(group, key, sweep, option, replace(learner, trainer=one)) for option, one in options.items()]


def _score(learner: GroupLearner, trees: pd.DataFrame, settings: IncrementSettings) -> list[float]:
    by_tree = settings.published or trees["unit"].nunique() < len(DATA_SETS)
    data_set = split_units(
        np.arange(len(trees)) if by_tree else trees["unit"].to_numpy(), len(DATA_SETS), settings.seed
    )
    observed, lines = trees[RESPONSE].to_numpy(), []
    for number in range(len(DATA_SETS)):
        held = data_set == number
        try:
            predicted = learner.fit(trees[~held], settings.seed + number).predict(trees)
        except FitError:  # too many rules, or too few trees: the trial is listed with no scores
            return [np.nan] * len(SCORES)
        parts = [scores(observed[mask], predicted[mask]) for mask in (~held, held)]
        lines.append([part[name] for name in ("r", "rmse") for part in parts])
    return list(np.mean(lines, axis=0))
