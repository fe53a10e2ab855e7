"""The tabs that every comparison of models shares."""

from forest_core.comparison.outcome import Comparison
from forest_core.figures import comparison as figures
from forest_core.tables.names import unit_of
from forest_core.views.blocks import Blocks, Table, aside, download

LEADERBOARD_COLUMNS = ["model", "rmse", "rmse_percent", "mae", "bias_percent", "r2", "ties_with_best", "recommended"]


def leaderboard(comparison: Comparison) -> Blocks:
    yield figures.leaderboard(comparison)
    folds, unit = comparison.folds, unit_of(comparison.response)
    reading = f"Scored on held-out {folds.unit_name}, in {len(folds.labels)} folds that are the same for every model."
    if unit:
        reading += f" RMSE and MAE are in {unit}."
    columns = with_failures(LEADERBOARD_COLUMNS, comparison)
    yield Table(comparison.leaderboard, "leaderboard", reading=reading, columns=columns)


def with_failures(columns: list[str], comparison: Comparison) -> list[str]:
    return [*columns, "failure"] if comparison.failures else columns


def diagnostics(comparison: Comparison) -> Blocks:
    if comparison.wilcoxon.empty:
        yield aside("There are too few models or units for a Wilcoxon test to show a difference.")
    else:
        yield Table(
            comparison.wilcoxon,
            "wilcoxon",
            "Each model against each other",
            f"Wilcoxon signed-rank tests on the errors of whole {comparison.folds.unit_name}, with Holm's correction. "
            "A negative difference favours the first model.",
        )
    yield download("Every held-out prediction", "predictions", lambda: comparison.predictions)
