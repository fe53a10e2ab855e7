"""The tabs of the increment page."""

import streamlit as st

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import increment as figures
from forest_core.figures.increment_models import membership_charts, sweep_charts
from forest_core.increment.models.sweeps import MAX_SWEPT_TREES
from forest_core.increment.projection.result import Projection
from forest_core.increment.result import IncrementResult
from forest_core.increment.summaries import CURVE_AXES
from pages.components.comparison import show_diagnostics, show_leaderboard
from pages.components.results import csv_button, show_answer, show_charts, show_table
from pages.components.settings import choice_widgets
from pages.components.work import Work


def choose_group(groups: list[str]) -> str:
    if len(groups) == 1:
        return groups[0]
    return st.selectbox("Species group", groups, key="increment.group", width=320, persist_state="session")


def show_models(result: IncrementResult) -> None:
    show_leaderboard(result.comparison)
    with st.expander("Scores within each species group"):
        reading = "R² is lower within a group than overall, because the differences between groups no longer count."
        show_table(result.group_scores, "group_scores", result.labels, reading=reading)


def show_curves(result: IncrementResult) -> None:
    show_charts(*(figures.curves_by_group(result, axis) for axis in CURVE_AXES))
    group = choose_group(result.groups)
    show_charts(*(figures.curves_by_model(result, group, axis) for axis in CURVE_AXES))
    csv_button(lambda: result.curves, "response_curves", "Every curve")


def show_own_projection(work: Work, result: IncrementResult) -> None:
    choice_widgets(work, ["projection_years", "target_dbh_cm", *["with_deaths"] * bool(result.survival)])
    if not result.projection:
        st.caption("No tree is left standing at the last measurement, so there is nothing to grow.")
        return
    show_answer(result.projection)
    show_projection(result, result.projection, "own_")


def show_projection(result: IncrementResult, projection: Projection, prefix: str = "") -> None:
    show_charts(*figures.projection_charts(result, projection), per_row=2)
    with st.expander("Year by year"):
        show_table(projection.by_year, f"{prefix}projection_by_year", reading="The average plot.")
    with st.container(horizontal=True):
        csv_button(lambda: projection.trees, f"{prefix}projection", "Every tree")
        csv_button(lambda: projection.plots, f"{prefix}projection_by_plot", "Every plot")
        csv_button(lambda: projection.distribution, f"{prefix}projection_by_class", "Diameter classes")
        csv_button(lambda: projection.target_years, f"{prefix}projection_to_target", "Years to the target")


def show_trees(result: IncrementResult) -> None:
    table = result.reconciliation
    per_period = not table["trees"].equals(table["rows"])
    show_table(
        table,
        "reconciliation",
        title="What became of each tree",
        reading=f"This adds up to the file's {table['rows'].sum():,} rows."
        + " A tree counts once in each period, and a row once in all." * per_period,
        columns=["fate", "reason", "trees", *["rows"] * per_period],
    )
    show_table(result.tree_summary, "tree_summary", title="The survivors, by species group")
    show_table(
        result.plot_summary, "plot_summary", title="The plots at the start", reading="Diversity is Shannon's index."
    )
    with st.container(horizontal=True):
        csv_button(lambda: result.increments, "increments", "Every tree's growth and competition")
        csv_button(lambda: result.species_groups, "species_groups", "Each species' group")


def show_anfis(result: IncrementResult) -> None:
    group = choose_group(list(result.fuzzy_systems))
    system, rules = result.fuzzy_systems[group], result.rules
    assert rules is not None
    epoch = system.trained.best_epoch
    st.caption(
        (
            f"The memberships are those of epoch {epoch}, which did best on validation trees."
            if epoch
            else "Moving the memberships did not help on validation trees, as is common with noisy growth, so they "
            "are the same before and after training. The rules' equations were still fitted."
        )
        + " These are the memberships of data set A." * result.settings.published
    )
    show_charts(*membership_charts(system, group), per_row=3)
    own = rules[rules["group"] == group].dropna(axis=1, how="all").drop(columns="group")
    show_table(
        own.sort_values("weight_percent", ascending=False),
        "anfis_rules_of_group",
        title="The rules",
        reading="Each rule gives growth in cm a year as its intercept plus its slopes times the inputs. A tree gets "
        "their mean, weighted by how well it meets each condition. Rules that are nearly alike mean that the "
        "data support little more than one equation."
        + " The effects of its species and of your own inputs are then added from the linear model."
        * (not result.settings.published),
    )


def show_paper(result: IncrementResult) -> None:
    swept = result.sweeps if result.sweeps is not None else result.published_scores
    assert swept is not None
    group = choose_group([group for group in result.groups if group in set(swept["group"])])
    if (scores := result.published_scores) is not None:
        st.caption(
            "The paper's own scores. R² is the squared correlation, p tests r, RMSE (cm) is per period, and AIC and "
            "BIC count inputs. Folds are random trees and totals include training trees, so these flatter the models. "
            "The verdict ignores them."
        )
        for key, table in scores[scores["group"] == group].groupby("model", sort=False):
            title = result.labels[key] + ", the winner of the sweeps" * (result.sweeps is not None)
            show_table(table, f"published_scores_{key}", title=title, columns=list(table.columns[2:]))
    if result.sweeps is None:
        st.caption(
            "For the sweeps of inputs, hidden units and shapes, turn on “Run the full sweeps” under More settings."
        )
        return
    show_charts(*sweep_charts(result, group), per_row=2)
    winners = result.sweeps[result.sweeps["best"]].drop(columns="best").sort_values("group", kind="stable")
    show_table(winners, "sweep_winners", result.labels, "The winners of each sweep")
    st.caption(
        f"The sweeps use the paper's trainers on up to {MAX_SWEPT_TREES:,} trees of each group. Their winners do not "
        "enter the leaderboard, because they were picked on the trees that would score them."
    )
    csv_button(lambda: result.sweeps, "sweeps", "Every trial")


def show_checks(result: IncrementResult) -> None:
    comparison = result.comparison
    charts = [
        comparison_figures.observed_against_predicted(comparison, result.model),
        comparison_figures.errors_along(comparison, result.model, "dbh_cm"),
        comparison_figures.errors_along(comparison, result.model, "bal_m2_ha"),
    ]
    show_charts(*charts, *([figures.deaths_by_size(result.survival)] if result.survival else []), per_row=2)
    with st.expander("Coefficients"):
        show_table(comparison.coefficients, "coefficients", result.labels, reading="For growth in cm a year.")
        if result.survival:
            reading = "Annual survival is exp(−exp(Σ estimate × term))."
            show_table(result.survival.coefficients, "survival_coefficients", title="Survival", reading=reading)
    show_diagnostics(comparison)
