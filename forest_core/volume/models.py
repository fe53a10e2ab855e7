"""Who takes part in the shootout."""

import numpy as np
import pandas as pd

from forest_core.allometry.matching import as_rival
from forest_core.allometry.tree_models import TreeModel
from forest_core.allometry.volume_equations import EQUATIONS
from forest_core.comparison.contest import select_candidates
from forest_core.comparison.outcome import CURRENT, Candidate
from forest_core.errors import InputError
from forest_core.models.contract import Given, Model
from forest_core.models.corrections import Corrected, corrector
from forest_core.models.equations import Equation
from forest_core.models.groups import PerGroup
from forest_core.models.inputs import AsMeasured, SizesInLogs
from forest_core.models.learners import Learner
from forest_core.models.network.training import Network
from forest_core.models.trainers import Boosting, Forest, NuSvr
from forest_core.tables.checked import CheckedTable
from forest_core.volume.settings import VolumeSettings

LABELS = {key: equation.name for key, equation in EQUATIONS.items()} | {
    "schumacher_hall_by_stratum": "Schumacher-Hall by stratum",
    "husch_by_stratum": "Husch by stratum",
    "current": "Your equation",
    "svr": "Support vector machine",
    "network": "Neural network",
    "random_forest": "Random forest",
    "xgboost": "XGBoost",
}


def input_columns(trees: CheckedTable) -> list[str]:
    """Everything that a learner is told about a tree."""
    measures = [name for name in ("dbh_cm", "height_m", "age_months") if name in trees.rows]
    return [*measures, *trees.parts("stratum"), *trees.parts("input")]


def base_equation(trees: CheckedTable) -> Equation:
    return EQUATIONS["schumacher_hall" if trees.has("height") else "husch"]


def candidates(trees: CheckedTable, settings: VolumeSettings, current: TreeModel | None = None) -> list[Candidate]:
    base, columns = base_equation(trees), input_columns(trees)
    usable = {key: one for key, one in EQUATIONS.items() if trees.has("height") or "height_m" not in one.inputs}
    equations: dict[str, Model] = {base.key: base} if settings.published else dict(usable)
    if trees.has("stratum") and trees.rows["stratum"].nunique() > 1:
        equations[f"{base.key}_by_stratum"] = PerGroup(base)
    if settings.current_coefficients:
        equations[CURRENT] = _current_equation(trees.rows, settings, usable)
    learners = _published_learner(columns) if settings.published else _correctors(base, columns)
    offered = [Candidate(key, LABELS[key], model, key in equations) for key, model in (equations | learners).items()]
    if current:
        offered.append(Candidate(CURRENT, current.label_as_rival, Given(as_rival(current, trees)), is_equation=True))
    return select_candidates(offered, settings.models)


def _published_learner(columns: list[str]) -> dict[str, Model]:
    """The paper gives no cost, nu or kernel width; these suit a smooth surface."""
    return {"svr": Learner(NuSvr(cost=10, sharpness=0.1), AsMeasured(tuple(columns)), "volume_m3", max_rows=2500)}


def _correctors(base: Equation, columns: list[str]) -> dict[str, Model]:
    inputs = SizesInLogs(tuple(columns))
    learners = {
        "svr": corrector(NuSvr(cost=1, sharpness=0.3), inputs, max_rows=2000),
        "network": corrector(Network(hidden=(4,), regularisation="bayesian", max_epochs=40), inputs, max_rows=10_000),
        "random_forest": corrector(Forest(trees=60, max_rows_per_tree=2000), inputs),
        "xgboost": corrector(Boosting(rounds=120, depth=4, learning_rate=0.07), inputs),
    }
    return {key: Corrected(base, learner, "volume_m3") for key, learner in learners.items()}


def _current_equation(trees: pd.DataFrame, settings: VolumeSettings, usable: dict[str, Equation]) -> Given:
    equation, typed = EQUATIONS[settings.current_equation], settings.current_coefficients
    if equation.key not in usable:
        raise InputError(f"{equation.name} needs a height column. Choose one, or another `current_equation`.")
    given = equation.given(typed)
    with np.errstate(over="ignore"):
        times = np.median(given.predict(trees) / trees["volume_m3"])
    if not 1 / 3 < times < 3:
        raise InputError(
            f"With these `current_coefficients`, {equation.name} gives {times:.3g} times the measured volumes. They "
            "must be for cm, m and m³. For V = a·D^b·H^c, type ln a, b and c."
        )
    return Given(given)
