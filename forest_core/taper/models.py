"""Who takes part in the comparison."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from forest_core.comparison.contest import select_candidates
from forest_core.comparison.outcome import Candidate
from forest_core.errors import InputError
from forest_core.models.contract import Model, Trainer
from forest_core.models.learners import Corrected, Learner
from forest_core.models.network.training import Network
from forest_core.models.strata import PerStratum
from forest_core.models.trainers import Boosting, Forest
from forest_core.tables.checked import CheckedTable
from forest_core.taper.equations import EQUATIONS
from forest_core.taper.fitting import RESPONSE, FittedTaperEquation, TaperEquation
from forest_core.taper.profiles import Profile
from forest_core.taper.settings import TaperSettings

BY_STRATUM = ("kozak_1988", "kozak_2004")
LABELS = (
    {key: equation.name for key, equation in EQUATIONS.items()}
    | {f"{key}_by_stratum": f"{EQUATIONS[key].name} by stratum" for key in BY_STRATUM}
    | {"current": "Your equation", "network": "Neural network", "random_forest": "Random forest", "xgboost": "XGBoost"}
)
PUBLISHED_TRAINERS: dict[str, Trainer] = {
    "network": Network(hidden=(10,), activations=("logistic",), decay=0.01),
    "random_forest": Forest(trees=500, inputs_per_split=1, min_leaf_rows=5),
    "xgboost": Boosting(rounds=200, depth=6, learning_rate=0.3, min_leaf_rows=1, row_share=1, bins=256),
}
MOST_AT_THE_TIP = 0.25  # of the DBH
MAX_EQUATION_STRATA, MAX_LEARNER_STRATA = 50, 4


def has_strata(table: CheckedTable) -> bool:
    return table.has("stratum") and table.rows["stratum"].nunique() > 1


def tree_columns(table: CheckedTable) -> list[str]:
    """Everything that a model may be told about a tree."""
    strata = ["stratum"] if has_strata(table) else []
    return ["dbh_cm", "height_m", *strata, *table.parts("input")]


def equation_under(settings: TaperSettings, key: str) -> TaperEquation:
    return replace(EQUATIONS[key], breast_height_m=settings.breast_height_m, inflection_point=settings.inflection_point)


def current_equation(settings: TaperSettings) -> FittedTaperEquation:
    return equation_under(settings, settings.current_equation).given(settings.current_coefficients)


def check_tip(typed: FittedTaperEquation, dbh_cm: float, height_m: float) -> None:
    """A profile is closed at the tip by force, which would hide coefficients that leave it open."""
    at_tip = typed.equation.at(np.array([dbh_cm]), np.array([height_m]), np.array([height_m * (1 - 1e-9)]))
    tip_cm = typed.diameters_cm(at_tip).item()
    if abs(tip_cm) > MOST_AT_THE_TIP * dbh_cm:
        raise InputError(
            f"With these `current_coefficients` a tree of {dbh_cm:.0f} cm is {tip_cm:.3g} cm thick at its tip, where "
            "it should close. Check their order and signs, and `current_equation`."
        )


def candidates(table: CheckedTable, settings: TaperSettings) -> list[Candidate]:
    equations: dict[str, Model] = {}
    for key in ["kozak_1988"] if settings.published else EQUATIONS:
        equations[key] = equation_under(settings, key)
        if key in BY_STRATUM and has_strata(table):
            equations[f"{key}_by_stratum"] = _per_stratum(equations[key], MAX_EQUATION_STRATA)
    if settings.current_coefficients:
        equations["current"] = current = current_equation(settings)
        check_tip(current, table.rows["dbh_cm"].median(), table.rows["height_m"].median())
    learners = _published_learners(table) if settings.published else _learners(table, equations["kozak_1988"])
    offered = [
        Candidate(key, LABELS[key], Profile(model, settings.breast_height_m), key in equations)
        for key, model in (equations | learners).items()
    ]
    return select_candidates(offered, settings.models)


def _per_stratum(model: Model, max_strata: int) -> PerStratum:
    return PerStratum(model, counted="tree_number", max_strata=max_strata)


def _published_learners(table: CheckedTable) -> dict[str, Model]:
    def inputs(sections: pd.DataFrame) -> pd.DataFrame:
        z = sections["section_height_m"] / sections["height_m"]
        return sections[["section_height_m", "dbh_cm", "height_m"]].assign(z=z)

    learners = {key: Learner(trainer, inputs, RESPONSE) for key, trainer in PUBLISHED_TRAINERS.items()}
    return {key: _per_stratum(one, MAX_LEARNER_STRATA) if has_strata(table) else one for key, one in learners.items()}


def _learners(table: CheckedTable, equation: Model) -> dict[str, Model]:
    inputs = partial(_stem_inputs, tree_columns(table))
    network = Network(hidden=(8,), decay=3, max_epochs=40)
    forest = Forest(trees=40, inputs_per_split=0.4, min_leaf_rows=10, max_rows_per_tree=1500)
    boosting = Boosting(rounds=100, depth=4, learning_rate=0.08)
    return {
        "network": Corrected(equation, Learner(network, inputs), RESPONSE, scale="dbh_cm"),
        "random_forest": Corrected(equation, Learner(forest, inputs), RESPONSE, scale="dbh_cm"),
        "xgboost": Corrected(equation, Learner(boosting, inputs), RESPONSE, scale="dbh_cm"),
    }


def _stem_inputs(columns: list[str], sections: pd.DataFrame) -> pd.DataFrame:
    z = sections["section_height_m"] / sections["height_m"]
    return sections[columns].assign(
        z=z,
        butt=np.log(sections["section_height_m"] + 0.3),  # these two stretch the ends, where a stem bends most
        tip=np.sqrt(1 - z),
        stoutness=sections["dbh_cm"] / sections["height_m"],
    )
