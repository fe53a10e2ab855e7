"""The tabs of the taper page that compare models, and the drawing of suspect profiles."""

import pandas as pd
import streamlit as st

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import taper as figures
from forest_core.figures.taper_stems import suspect_profile
from forest_core.tables.checked import CheckedTable
from forest_core.taper.accuracy import largest_strata
from forest_core.taper.models import has_strata
from forest_core.taper.prepare import suspect_profiles
from forest_core.taper.published import PublishedScores
from forest_core.taper.result import TaperResult
from pages.components import comparison
from pages.components.results import csv_button, show_chart, show_charts, show_table
from pages.components.state import fingerprint, remember, table_fingerprint
from pages.views.taper_stem import MAX_LISTED, show_formula

LEADERBOARD_COLUMNS = ["model", "rmse", "mae", "bias", "r2", "volume_rmse_percent", "volume_bias_percent"]


def show_suspects(table: CheckedTable) -> None:
    key = fingerprint(table_fingerprint(table), table.findings)
    suspects = remember("taper.suspects", key, lambda: suspect_profiles(table))
    if len(names := suspects["name"].unique()):
        with st.expander(f"Profiles to check: {len(names):,}"):
            name = st.selectbox("Tree to check", names[:MAX_LISTED], width=420)
            show_chart(suspect_profile(suspects[suspects["name"] == name]), key="chart.suspect")


def show_leaderboard(result: TaperResult) -> None:
    show_charts(comparison_figures.leaderboard(result.comparison), figures.volume_leaderboard(result))
    show_table(
        result.leaderboard,
        "leaderboard",
        result.labels,
        reading=f"Scored on held-out trees, in {len(result.comparison.folds.labels)} folds that are the same for every "
        "model. RMSE, MAE and bias are those of the diameter, in cm.",
        columns=[*LEADERBOARD_COLUMNS, "ties_with_best"] + ["failure"] * bool(result.comparison.failures),
    )
    if has_strata(result.data):
        reading = "On held-out trees. RMSE, MAE and bias are in cm."
        show_table(result.accuracy.stratum_scores, "stratum_scores", result.labels, "Scores by stratum", reading)


def show_errors(result: TaperResult) -> None:
    show_charts(figures.observed_against_predicted(result), figures.errors_along_the_stem(result))
    show_charts(figures.models_along_the_stem(result), figures.volume_errors(result))
    show_table(
        result.accuracy.stem_errors,
        "stem_errors",
        result.labels,
        "The top fifth of the stem, scored apart",
        "Crowns vary most, but hold little wood. A positive bias is an overestimate.",
    )
    csv_button(lambda: result.accuracy.stem_volumes, "stem_volumes", "Every tree's volumes")


def show_three_trees(result: TaperResult) -> None:
    stratum = st.selectbox("Stratum", largest_strata(result.trees), width=320) if has_strata(result.data) else None
    show_charts(*figures.three_trees(result, stratum))
    st.caption("Felled trees at the 10th, 50th and 90th percentile of DBH. The band belongs to the model in use.")


def show_equations(result: TaperResult) -> None:
    if not (equations := result.equations):
        st.caption("No equation took part in this run.")
        return
    start = list(equations).index(result.model) if result.model in equations else 0
    key = st.selectbox("Equation", equations, start, result.labels.__getitem__, width=320)
    show_formula(equations[key])
    coefficients = result.comparison.coefficients
    own = coefficients[coefficients["model"] == key]
    columns = _filled_columns(own.drop(columns="model"))
    show_table(
        own,
        f"coefficients_{key}",
        reading="The standard error allows for sections of one tree erring together, and the ordinary one does not."
        + " An empty stratum is the fit to all trees, which serves small and unseen strata." * ("stratum" in columns),
        columns=columns,
    )
    csv_button(lambda: coefficients, "coefficients", "Every equation's coefficients")


def _filled_columns(table: pd.DataFrame) -> list[str]:
    """Without `stratum`, where no row has one."""
    return [name for name in table if name != "stratum" or table[name].ne("").any()]


def show_published(published: PublishedScores, labels: dict[str, str]) -> None:
    show_table(
        published.scores,
        "published_scores",
        labels,
        "The paper's own scores",
        "One split of the trees: 70% for training, 15% for validation and 15% for the test. RMSE, MAE and bias are in "
        "cm. Training scores flatter every model, and one small test set is noisy, so the verdict ignores this table.",
        _filled_columns(published.scores),
    )
    show_table(
        published.wilcoxon,
        "published_wilcoxon",
        labels,
        "The paper's own Wilcoxon tests",
        "On the absolute errors of the test sections. Sections of one tree are not independent, so these p values are "
        "too small; Diagnostics has the tests on whole trees. A negative difference favours the first model.",
        _filled_columns(published.wilcoxon),
    )


def show_diagnostics(result: TaperResult) -> None:
    show_table(
        result.accuracy.upper_diameter_gain,
        "upper_diameter_gain",
        result.labels,
        "What is one upper diameter worth?",
        "Each held-out tree's section nearest 45% of its height was taken as known, and its other sections scored.",
    )
    if result.bark:
        st.caption(f"Bark thickness is fitted on diameter and height, with an RMSE of {result.bark.rmse_cm:.2f} cm.")
    comparison.show_diagnostics(result.comparison)
