"""The tabs of increment modeling."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import increment as figures
from forest_core.figures.increment_models import membership_charts, sweep_charts
from forest_core.increment.models.sweeps import MAX_SWEPT_TREES
from forest_core.increment.projection.result import Projection
from forest_core.increment.result import IncrementResult
from forest_core.increment.summaries import CURVE_AXES
from forest_core.views import comparison
from forest_core.views.blocks import (
    Block,
    Blocks,
    Charts,
    Controls,
    Download,
    Downloads,
    Fold,
    Pick,
    Slow,
    Table,
    Tabs,
    as_options,
    aside,
    download,
)


def tabs(result: IncrementResult) -> Tabs:
    trials = result.sweeps if result.sweeps is not None else result.published_scores
    return {
        "Leaderboard": _leaderboard(result),
        "Growth curves": _curves(result),
        "Projection": _own_projection(result),
        "Trees and plots": _trees(result),
        "ANFIS rules": [_by_group(result.fuzzy_systems, partial(_anfis, result))] if result.fuzzy_systems else None,
        "As published" if result.settings.published else "Sweeps": None if trials is None else _paper(result, trials),
        "Diagnostics": _diagnostics(result),
    }


def applied_tabs(projection: Projection) -> Tabs:
    return {"The tree list grown": _projection("", projection)}


def _projection_settings(result: IncrementResult) -> list[str]:
    return ["projection_years", "target_dbh_cm", *(["with_deaths"] if result.survival else [])]


def _by_group(groups: Iterable[str], blocks: Callable[[str], Iterable[Block]]) -> Pick:
    return Pick("group", "Species group", as_options(groups), blocks)


def _leaderboard(result: IncrementResult) -> Blocks:
    yield from comparison.leaderboard(result.comparison)
    reading = "R² is lower within a group than overall, because the differences between groups no longer count."
    yield Fold("Scores within each species group", [Table(result.group_scores, "group_scores", reading=reading)])


def _curves(result: IncrementResult) -> Blocks:
    def of_models(group: str) -> Blocks:
        yield Charts([figures.curves_by_model(result, group, axis) for axis in CURVE_AXES])

    yield Charts([figures.curves_by_group(result, axis) for axis in CURVE_AXES])
    yield _by_group(result.groups, of_models)
    yield download("Every curve", "response_curves", lambda: result.curves)


def _own_projection(result: IncrementResult) -> Blocks:
    yield Controls(_projection_settings(result))
    if result.projector:
        grow = partial(result.projector.project, result.settings)
        yield Slow("projection", grow, partial(_projection, "own_"))
    else:
        yield aside("No tree is left standing at the last measurement, so there is nothing to grow.")


def _projection(prefix: str, projection: Projection) -> Blocks:
    stem = f"{prefix}projection"
    yield Charts(figures.projection_charts(projection, "these plots" if prefix else "the tree list"), per_row=2)
    yield Fold("Year by year", [Table(projection.by_year, f"{stem}_by_year", reading="The average plot.")])
    yield Downloads(
        [
            Download("Every tree", stem, lambda: projection.trees),
            Download("Every plot", f"{stem}_by_plot", lambda: projection.plots),
            Download("Diameter classes", f"{stem}_by_class", lambda: projection.distribution),
            Download("Years to the target", f"{stem}_to_target", lambda: projection.target_years),
        ]
    )


def _trees(result: IncrementResult) -> Blocks:
    table, columns = result.reconciliation, ["fate", "reason", "trees"]
    reading = f"This adds up to the file's {table['rows'].sum():,} rows."
    if not table["trees"].equals(table["rows"]):
        reading += " A tree counts once in each period, and a row once in all."
        columns.append("rows")
    yield Table(table, "reconciliation", "What became of each tree", reading, columns)
    yield Table(result.tree_summary, "tree_summary", "The survivors, by species group")
    yield Table(result.plot_summary, "plot_summary", "The plots at the start", "Diversity is Shannon's index.")
    yield Downloads(
        [
            Download("Every tree's growth and competition", "increments", lambda: result.increments),
            Download("Each species' group", "species_groups", lambda: result.species_groups),
        ]
    )


def _anfis(result: IncrementResult, group: str) -> Blocks:
    system, rules = result.fuzzy_systems[group], result.rules
    assert rules is not None
    if epoch := system.trained.best_epoch:
        yield aside(f"The memberships are those of epoch {epoch}, which did best on validation trees.")
    else:
        yield aside(
            "Moving the memberships did not help on validation trees, as is common with noisy growth, so they are the "
            "same before and after training. The rules' equations were still fitted."
        )
    if result.settings.published:
        yield aside("These are the memberships of data set A.")
    yield Charts(membership_charts(system, group), per_row=3)
    own = rules[rules["group"] == group].dropna(axis=1, how="all").sort_values("weight_percent", ascending=False)
    reading = (
        "Each rule gives growth in cm a year as its intercept plus its slopes times the inputs. A tree gets their "
        "mean, weighted by how well it meets each condition. Rules that are nearly alike mean that the data support "
        "little more than one equation."
    )
    if not result.settings.published:
        reading += " The effects of its species and of your own inputs are then added from the linear model."
    yield Table(own.assign(model="anfis"), "anfis_rules_of_group", "The rules", reading, own.columns.drop("group"))


def _paper(result: IncrementResult, trials: pd.DataFrame) -> Blocks:
    tried = set(trials["group"])
    yield _by_group([group for group in result.groups if group in tried], partial(_paper_of_group, result))
    if result.sweeps is None:
        yield aside("For the sweeps of inputs, hidden units and shapes, turn on `full_sweeps`.")
        return
    winners = result.sweeps[result.sweeps["best"]].drop(columns="best").sort_values("group", kind="stable")
    yield Table(
        winners,
        "sweep_winners",
        "The winners of each sweep",
        f"The sweeps use the paper's trainers on up to {MAX_SWEPT_TREES:,} trees of each group. Their winners do not "
        "enter the leaderboard, because they were picked on the trees that would score them.",
    )
    yield download("Every trial", "sweeps", lambda: result.tables["sweeps"])


def _paper_of_group(result: IncrementResult, group: str) -> Blocks:
    if (scores := result.published_scores) is not None:
        yield aside(
            "The paper's own scores. R² is the squared correlation, p tests r, RMSE (cm) is per period, and AIC and "
            "BIC count inputs. Folds are random trees and totals include training trees, so these flatter the models. "
            "The verdict ignores them."
        )
        for key, table in scores[scores["group"] == group].groupby("model", sort=False):
            title = result.labels[key] if result.sweeps is None else f"{result.labels[key]}, the winner of the sweeps"
            yield Table(table, f"published_scores_{key}", title, columns=list(table.columns[2:]))
    if result.sweeps is not None:
        yield Charts(sweep_charts(result, group), per_row=2)


def _diagnostics(result: IncrementResult) -> Blocks:
    charts = [
        comparison_figures.observed_against_predicted(result.comparison, result.model),
        comparison_figures.errors_along(result.comparison, result.model, "dbh_cm"),
        comparison_figures.errors_along(result.comparison, result.model, "bal_m2_ha"),
    ]
    tables = [Table(result.comparison.coefficients, "coefficients", reading="For growth in cm a year.")]
    if result.survival:
        charts.append(figures.deaths_by_size(result.survival))
        reading = "Annual survival is exp(−exp(Σ estimate × term))."
        tables.append(Table(result.survival.coefficients, "survival_coefficients", "Survival", reading))
    yield Charts(charts, per_row=2)
    yield Fold("Coefficients", tables)
    yield from comparison.diagnostics(result.comparison)
