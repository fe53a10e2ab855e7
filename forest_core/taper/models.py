"""Who takes part in the comparison."""

from dataclasses import replace

import numpy as np

from forest_core.allometry.matching import as_rival
from forest_core.allometry.profiles import STUMP_M, CorrectingProfile, FittedProfile, Profile, lowest_section_m
from forest_core.allometry.stem_inputs import PapersInputs, StemInputs
from forest_core.allometry.taper_equations import EQUATIONS, MOST_AT_THE_TIP
from forest_core.allometry.taper_fitting import RESPONSE
from forest_core.allometry.tree_models import StemModel
from forest_core.comparison.contest import select_candidates
from forest_core.comparison.outcome import CURRENT, Candidate
from forest_core.errors import InputError
from forest_core.models.contract import Given, Model, Trainer
from forest_core.models.corrections import Corrected, corrector
from forest_core.models.equations import Equation, FittedEquation
from forest_core.models.groups import PerGroup
from forest_core.models.learners import Learner
from forest_core.models.network.training import Network
from forest_core.models.trainers import Boosting, Forest
from forest_core.tables.checked import CheckedTable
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
MAX_EQUATION_STRATA, MAX_LEARNER_STRATA = 50, 4


def has_strata(table: CheckedTable) -> bool:
    return table.has("stratum") and table.rows["stratum"].nunique() > 1


def tree_columns(table: CheckedTable) -> list[str]:
    """Everything that a model may be told about a tree."""
    strata = ["stratum"] if has_strata(table) else []
    return ["dbh_cm", "height_m", *strata, *table.parts("input")]


def equation_under(settings: TaperSettings, key: str) -> Equation:
    return EQUATIONS[key].under(breast_height_m=settings.breast_height_m, inflection_point=settings.inflection_point)


def current_equation(settings: TaperSettings) -> FittedEquation:
    return equation_under(settings, settings.current_equation).given(settings.current_coefficients)


def check_tip(typed: FittedEquation, dbh_cm: float, height_m: float) -> None:
    """A profile is closed at the tip by force, which would hide coefficients that leave it open."""
    tip = {"dbh_cm": np.array([dbh_cm]), "height_m": height_m, "section_height_m": height_m * (1 - 1e-9)}
    tip_cm = typed.predict(tip).item()
    if abs(tip_cm) > MOST_AT_THE_TIP * dbh_cm:
        raise InputError(
            f"With these `current_coefficients` a tree of {dbh_cm:.0f} cm is {tip_cm:.3g} cm thick at its tip, where "
            "it should close. Check their order and signs, and `current_equation`."
        )


def candidates(table: CheckedTable, settings: TaperSettings, current: StemModel | None = None) -> list[Candidate]:
    breast_height_m = settings.breast_height_m
    equations: dict[str, Model] = {}
    for key in ["kozak_1988"] if settings.published else EQUATIONS:
        equation = equation_under(settings, key)
        equations[key] = Profile(equation, breast_height_m)
        if key in BY_STRATUM and has_strata(table):
            equations[f"{key}_by_stratum"] = Profile(_per_stratum(equation, MAX_EQUATION_STRATA), breast_height_m)
    if settings.current_coefficients:
        typed = current_equation(settings)
        check_tip(typed, table.rows["dbh_cm"].median(), table.rows["height_m"].median())
        equations[CURRENT] = Given(FittedProfile(typed, breast_height_m, min(lowest_section_m(table.rows), STUMP_M)))
    learners = _published_learners(table, settings) if settings.published else _correctors(table, settings)
    offered = [Candidate(key, LABELS[key], model, key in equations) for key, model in (equations | learners).items()]
    if current:
        profile = replace(current.fitted, fitted=as_rival(current, table, current.fitted.fitted))
        offered.append(Candidate(CURRENT, current.label_as_rival, Given(profile), is_equation=True))
    return select_candidates(offered, settings.models)


def _per_stratum(model: Model, max_strata: int) -> PerGroup:
    return PerGroup(model, counted="tree_number", max_groups=max_strata)


def _published_learners(table: CheckedTable, settings: TaperSettings) -> dict[str, Model]:
    def learner(trainer: Trainer) -> Model:
        pooled = Learner(trainer, PapersInputs(), RESPONSE)
        return _per_stratum(pooled, MAX_LEARNER_STRATA) if has_strata(table) else pooled

    return {key: Profile(learner(trainer), settings.breast_height_m) for key, trainer in PUBLISHED_TRAINERS.items()}


def _correctors(table: CheckedTable, settings: TaperSettings) -> dict[str, Model]:
    equation, inputs = equation_under(settings, "kozak_1988"), StemInputs(tuple(tree_columns(table)))
    trainers: dict[str, Trainer] = {
        "network": Network(hidden=(8,), decay=3, max_epochs=40),
        "random_forest": Forest(trees=40, inputs_per_split=0.4, min_leaf_rows=10, max_rows_per_tree=1500),
        "xgboost": Boosting(rounds=100, depth=4, learning_rate=0.08),
    }
    corrected = {
        key: Corrected(equation, corrector(one, inputs), RESPONSE, "share_of_dbh") for key, one in trainers.items()
    }
    return {key: CorrectingProfile(model, settings.breast_height_m) for key, model in corrected.items()}
