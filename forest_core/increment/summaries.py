"""Tables that describe the trees, the plots and each group's models."""

from typing import cast

import numpy as np
import pandas as pd

from forest_core.comparison.metrics import scores
from forest_core.comparison.outcome import Comparison
from forest_core.increment.models.group_learner import FittedGroup
from forest_core.increment.models.inputs import MEASURED_COLUMNS, OF_PLOT
from forest_core.increment.models.linear import RESPONSE
from forest_core.increment.wording import input_label

STATISTICS = {"min": "Minimum", "mean": "Mean", "max": "Maximum", "std": "Standard deviation"}
CURVE_POINTS, CURVE_TREES = 30, 25
CURVE_AXES = {"DBH": "dbh_cm", "BAL": "bal_m2_ha"}


def tree_summary(survivors: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 1."""
    names = {"dbh_cm": "dbh_at_start_cm", "dbh_end_cm": "dbh_at_end_cm", RESPONSE: "growth_cm_year"}
    tables = {
        (group, len(trees)): _statistics({name: trees[column] for column, name in names.items()})
        for group, trees in survivors.groupby("group")
    }
    return pd.concat(tables, names=["group", "trees"]).reset_index()


def plot_summary(starts: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 2, over every tree alive at the start."""
    visits = starts.groupby("visit")
    variables = {"density_trees_ha": visits["expansion_trees_ha"].sum()}
    variables |= {name: starts[name] for name in CURVE_AXES.values()}
    return _statistics(variables | {name: visits[name].first() for name in OF_PLOT.values()}).reset_index()


def _statistics(variables: dict[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame({name: values.agg(list(STATISTICS)) for name, values in variables.items()})
    return table.rename(index=STATISTICS).rename_axis("statistic")


def group_scores(comparison: Comparison) -> pd.DataFrame:
    """The held-out scores within each group, and the inputs that its network and ANFIS took."""
    lines = []
    for group, positions in comparison.rows.groupby("group").indices.items():
        for key in comparison.ranked:
            score = scores(comparison.observed[positions], comparison.held_out[key].to_numpy()[positions])
            own = comparison.fitted[key].by_group.get(group)
            names = cast(FittedGroup, own).inputs.names if own else ()
            inputs = ", ".join(map(input_label, names))
            lines.append((group, key, len(positions), score["rmse"], score["bias"], score["r2"], inputs))
    table = pd.DataFrame(lines, columns=["group", "model", "trees", "rmse_cm_year", "bias_cm_year", "r2", "inputs"])
    return table.replace(-np.inf, np.nan)


def response_curves(comparison: Comparison) -> pd.DataFrame:
    """Mean growth of typical trees of each group as DBH or BAL varies, the other being held at the group's median."""
    cells = []
    for _, trees in comparison.rows.groupby("group"):
        typical = trees.sort_values("species", kind="stable").iloc[
            np.linspace(0, len(trees) - 1, CURVE_TREES).astype(int)
        ]
        typical = typical.assign(**trees[MEASURED_COLUMNS].median())
        for against, column in CURVE_AXES.items():
            low, high = trees[column].quantile([0.02, 0.98])
            values = np.repeat(np.linspace(low, high, CURVE_POINTS), CURVE_TREES)
            varied = typical.iloc[np.tile(np.arange(CURVE_TREES), CURVE_POINTS)]
            cells.append(varied.assign(**{column: values}, against=against))
    grid, keys = pd.concat(cells, ignore_index=True), ["group", "model", "against", *CURVE_AXES.values()]
    curves = [grid.assign(model=key, **{RESPONSE: comparison.fitted[key].predict(grid)}) for key in comparison.ranked]
    return pd.concat(curve[[*keys, RESPONSE]] for curve in curves).groupby(keys, sort=False).mean().reset_index()
