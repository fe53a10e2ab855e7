"""The views that every comparison of models shares."""

import streamlit as st

from forest_core.comparison.outcome import Comparison
from forest_core.figures import comparison as figures
from forest_core.tables.names import unit_of
from pages.components.results import csv_button, show_chart, show_table
from pages.components.settings import Choices

LEADERBOARD_COLUMNS = ["model", "rmse", "rmse_percent", "mae", "bias_percent", "r2", "ties_with_best", "recommended"]


def model_choices(comparison: Comparison) -> Choices:
    return {"model": {key: comparison.labels[key] for key in comparison.ranked}}


def show_leaderboard(comparison: Comparison) -> None:
    show_chart(figures.leaderboard(comparison))
    unit = unit_of(comparison.response)
    show_table(
        comparison.leaderboard,
        "leaderboard",
        comparison.labels,
        reading=f"Scored on held-out {comparison.folds.unit_name}, in {len(comparison.folds.labels)} folds that are "
        f"the same for every model.{f' RMSE and MAE are in {unit}.' if unit else ''}",
        columns=LEADERBOARD_COLUMNS + ["failure"] * bool(comparison.failures),
    )


def show_diagnostics(comparison: Comparison) -> None:
    if comparison.wilcoxon.empty:
        st.caption("There are too few models or units for a Wilcoxon test to show a difference.")
    else:
        show_table(
            comparison.wilcoxon,
            "wilcoxon",
            comparison.labels,
            "Each model against each other",
            f"Wilcoxon signed-rank tests on the errors of whole {comparison.folds.unit_name}, with Holm's correction. "
            "A negative difference favours the first model.",
        )
    csv_button(lambda: comparison.predictions, "predictions", "Every held-out prediction")
