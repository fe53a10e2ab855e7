"""The tabs of the taper explorer."""

from functools import partial

import pandas as pd

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import taper as figures
from forest_core.figures import taper_stems
from forest_core.models.equations import Equation
from forest_core.taper.accuracy import largest_strata
from forest_core.taper.models import has_strata
from forest_core.taper.published import PublishedScores
from forest_core.taper.result import TaperResult
from forest_core.views import comparison
from forest_core.views.blocks import (
    Blocks,
    Charts,
    Formula,
    Pick,
    Table,
    Tabs,
    as_options,
    aside,
    download,
    starting_with,
)
from forest_core.views.inventory import applied_tabs as applied_tabs

LEADERBOARD_COLUMNS = ["model", "rmse", "mae", "bias", "r2", "volume_rmse_percent", "volume_bias_percent"]


def tabs(result: TaperResult) -> Tabs:
    return {
        "Explorer": _medium_tree(result),
        "Leaderboard": _leaderboard(result),
        "Errors": _errors(result),
        "Three trees": _three_trees(result),
        "Equations": _equations(result),
        "As published": _published(result.published) if result.published else None,
        "Diagnostics": _diagnostics(result),
    }


def formula(equation: Equation) -> Blocks:
    yield from map(Formula, equation.formula.splitlines())
    symbols = "d is the diameter (cm) at height h (m), D the DBH, H the total height and z = h/H."
    inflection = (
        f" The inflection point p is {equation.constants['inflection_point']:g}."
        if equation.key == "kozak_1988"
        else ""
    )
    yield aside(f"{symbols} Breast height is {equation.constants['breast_height_m']:g} m.{inflection}")


def _medium_tree(result: TaperResult) -> Blocks:
    """For the report. The page puts its explorer of any tree in this place."""
    view = result.explore(result.three_trees()["medium"])
    profiles = taper_stems.profiles(view, result.labels, figures.colours(result))
    yield Charts([profiles, taper_stems.solid(view, (0, view.total_height_m))])


def _leaderboard(result: TaperResult) -> Blocks:
    yield Charts([comparison_figures.leaderboard(result.comparison), figures.volume_leaderboard(result)])
    yield Table(
        result.leaderboard,
        "leaderboard",
        reading=f"Scored on held-out trees, in {len(result.comparison.folds.labels)} folds that are the same for every "
        "model. RMSE, MAE and bias are those of the diameter, in cm.",
        columns=comparison.with_failures([*LEADERBOARD_COLUMNS, "ties_with_best"], result.comparison),
    )
    if has_strata(result.data):
        reading = "On held-out trees. RMSE, MAE and bias are in cm."
        yield Table(result.accuracy.stratum_scores, "stratum_scores", "Scores by stratum", reading)


def _errors(result: TaperResult) -> Blocks:
    yield Charts([figures.observed_against_predicted(result), figures.errors_along_the_stem(result)])
    yield Charts([figures.models_along_the_stem(result), figures.volume_errors(result)])
    yield Table(
        result.accuracy.stem_errors,
        "stem_errors",
        "The top fifth of the stem, scored apart",
        "Crowns vary most, but hold little wood. A positive bias is an overestimate.",
    )
    yield download("Every tree's volumes", "stem_volumes", lambda: result.tables["stem_volumes"])


def _three_trees(result: TaperResult) -> Blocks:
    strata = as_options(largest_strata(result.trees) if has_strata(result.data) else [""])
    yield Pick("stratum", "Stratum", strata, lambda stratum: [Charts(figures.three_trees(result, stratum))])
    yield aside("Felled trees at the 10th, 50th and 90th percentile of DBH. The band belongs to the model in use.")


def _equations(result: TaperResult) -> Blocks:
    if not result.equations:
        yield aside("No equation took part in this run.")
        return
    labels = {key: result.labels[key] for key in result.equations}
    yield Pick("equation", "Equation", starting_with(result.model, labels), partial(_equation, result))
    yield download("Every equation's coefficients", "coefficients", lambda: result.comparison.coefficients)
    yield download(
        "As a table of equations, for an inventory", "equation_table", lambda: result.tables["equation_table"]
    )


def _equation(result: TaperResult, key: str) -> Blocks:
    yield from formula(result.equations[key])
    own = result.comparison.coefficients.query("model == @key")
    columns = _filled_columns(own.drop(columns="model"))
    reading = "The standard error allows for sections of one tree erring together, and the ordinary one does not."
    if "stratum" in columns:
        reading += " An empty stratum is the fit to all trees, which serves small and unseen strata."
    yield Table(own, f"coefficients_{key}", reading=reading, columns=columns)


def _filled_columns(table: pd.DataFrame) -> list[str]:
    """Without `stratum`, where no row has one."""
    return [name for name in table if name != "stratum" or table[name].ne("").any()]


def _published(published: PublishedScores) -> Blocks:
    yield Table(
        published.scores,
        "published_scores",
        "The paper's own scores",
        "One split of the trees: 70% for training, 15% for validation and 15% for the test. RMSE, MAE and bias are in "
        "cm. Training scores flatter every model, and one small test set is noisy, so the verdict ignores this table.",
        _filled_columns(published.scores),
    )
    yield Table(
        published.wilcoxon,
        "published_wilcoxon",
        "The paper's own Wilcoxon tests",
        "On the absolute errors of the test sections. Sections of one tree are not independent, so these p values are "
        "too small; Diagnostics has the tests on whole trees. A negative difference favours the first model.",
        _filled_columns(published.wilcoxon),
    )


def _diagnostics(result: TaperResult) -> Blocks:
    yield Table(
        result.accuracy.upper_diameter_gain,
        "upper_diameter_gain",
        "What is one upper diameter worth?",
        "Each held-out tree's section nearest 45% of its height was taken as known, and its other sections scored.",
    )
    if result.bark:
        yield aside(f"Bark thickness is fitted on diameter and height, with an RMSE of {result.bark.rmse_cm:.2f} cm.")
    yield from comparison.diagnostics(result.comparison)
