"""The tabs that every comparison of models shares."""

from forest_core.comparison.outcome import NEARLY_AS_GOOD, Comparison
from forest_core.figures import comparison as figures
from forest_core.tables.names import unit_of
from forest_core.views.blocks import Blocks, Fold, Table, download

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
    units = comparison.folds.unit_name
    yield Table(
        comparison.leaderboard[["model", "gap", "gap_low", "gap_high", "ties_with_best"]],
        "gaps",
        "The test that decides",
        f"Each model's RMSE less that of the best, with its 95% interval over whole {units}. A model ties if that "
        f"interval reaches zero and it has at most {NEARLY_AS_GOOD - 1:.0%} more error.",
    )
    if len(comparison.wilcoxon):
        reading = (
            f"For comparison with the literature only. These tests rank the errors of whole {units} and allow for "
            "every pair of models, so they ask another question. Where they differ from the verdict, go by the verdict."
        )
        columns = comparison.wilcoxon.columns.drop("significant")
        yield Fold("Wilcoxon tests", [Table(comparison.wilcoxon, "wilcoxon", reading=reading, columns=columns)])
    yield download("Every held-out prediction", "predictions", lambda: comparison.predictions)
