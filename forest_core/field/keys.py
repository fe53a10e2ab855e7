"""Which rows are the same stand, plot or tree. Numbers restart in real files, so a label alone does not tell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.matching import genetic_kind
from forest_core.tables.roles import LABELS

LEVELS = ["site", "stand", "block", "plot", "family", "tree"]
RESTART, RUN_THROUGH = "restart_in_each_stratum", "run_through"
MOSTLY = 0.5


def label_columns(rows: pd.DataFrame, finest: str = "stem") -> list[str]:
    """The labels that these rows have, from the widest down to `finest`."""
    return [name for name in LABELS[: LABELS.index(finest) + 1] if name in rows]


def in_label_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sorted by their labels, with plot 2 before plot 10."""
    return rows.sort_values(label_columns(rows), key=lambda labels: labels.str.rjust(40), kind="stable")


def group_numbers(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """For each row its group's number from 0, in the order of the labels. With no columns, all are one group."""
    if not columns:
        return np.zeros(len(rows), dtype=int)
    return rows.groupby(list(columns), dropna=False).ngroup().to_numpy()


def distinct_rows(rows: pd.DataFrame, columns: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The different rows, and each row's place among them. Rounded measurements repeat a great deal."""
    position = group_numbers(rows, columns)
    representative = np.empty(position.max(initial=-1) + 1, dtype=int)
    representative[position] = np.arange(len(rows))
    return rows[list(columns)].iloc[representative].reset_index(drop=True), position


def with_keys(table: CheckedTable) -> CheckedTable:
    """Adds `stand_number`, `plot_number` and, for trees and sections, `tree_number`. The stems of a tree share one."""
    table = table.assign(plot_number=group_numbers(table.rows, _labels(table, "plot")))
    table = _with_blank_strata_filled(table)
    table, parting = _strata_that_part_plots(table)
    rows = table.rows
    whole_plots = [
        name for name in table.parts("stratum") if name in parting or _is_constant(rows, name, "plot_number")
    ]
    table = table.assign(
        plot_number=group_numbers(rows, [*whole_plots, "plot_number"]),
        stand_number=_stand_numbers(table, whole_plots, parting),
    )
    return table if table.schema.row_is == "plot" else table.assign(tree_number=_tree_numbers(table))


def strata_of_whole_plots(table: CheckedTable) -> list[str]:
    """The stratum columns that do not vary inside plots, as species may."""
    return [name for name in table.parts("stratum") if _is_constant(table.rows, name, "plot_number")]


def carried_columns(table: CheckedTable, by: str) -> pd.DataFrame:
    """The user's `carry` columns for each value of `by`, under their own headers; blank where its rows differ."""
    groups = table.rows.groupby(by)[table.parts("carry")]
    return groups.first().where(groups.nunique() == 1, "").set_axis(table.headers_of("carry"), axis=1)


def with_carried(rows: pd.DataFrame, table: CheckedTable, by: str = "row") -> pd.DataFrame:
    """`rows`, which have `by` as a column or as their index, with the user's `carry` columns behind them."""
    if not table.has("carry"):
        return rows
    return rows.join(carried_columns(table, by), on=by if by in rows else None, rsuffix="_carried")


def _labels(table: CheckedTable, finest: str) -> list[str]:
    return [name for name in LEVELS[: LEVELS.index(finest) + 1] if table.has(name)]


def _is_constant(rows: pd.DataFrame, column: str, group: str) -> bool:
    return not rows[[group, column]].drop_duplicates().duplicated(group).any()


def _kind(stratum: str) -> str:
    return genetic_kind(stratum.removeprefix("stratum:"))


def _with_blank_strata_filled(table: CheckedTable) -> CheckedTable:
    """A blank takes its plot's stratum, where the plot has only one. A clone or species may be the tree's own."""
    for name in table.parts("stratum") if table.has("plot") else ():
        is_blank = table.rows[name] == ""
        if _kind(name) or not is_blank.any():
            continue
        by_plot = table.rows[name].mask(is_blank).groupby(table.rows["plot_number"])
        can_fill = is_blank & (by_plot.transform("nunique") == 1)
        table = table.assign(**{name: table.rows[name].mask(can_fill, by_plot.transform("first"))})
        table = table.assign(stratum=join_labels(table.rows[part] for part in table.parts("stratum")))
        table = table.note(Text.strata_filled, can_fill)
    return table


def _strata_that_part_plots(table: CheckedTable) -> tuple[CheckedTable, list[str]]:
    """The stratum columns in which plot numbers restart. In the others, one number in two strata is a mixed plot."""
    parting: list[str] = []
    for name in sorted(table.parts("stratum"), key=lambda name: _kind(name) == "species"):
        rows = table.rows.assign(plot_number=group_numbers(table.rows, [*parting, "plot_number"]))
        is_species = _kind(name) == "species"
        if _is_constant(rows, name, "plot_number") or (is_species and parting):
            continue
        if table.schema.row_is == "plot":  # a row is a whole plot, so it cannot be a mixed one
            parting.append(name)
            continue
        table, restarts = _do_plots_restart(table, rows, name, is_species)
        if restarts:
            parting.append(name)
    if parting and table.has("plot") and "plot_numbers" in table.schema.answers:
        if (is_blank := (table.rows[parting] == "").any(axis=1)).any():
            raise table.refusal(Text.stratum_needed, is_blank)
        table = table.note(Text.plots_restart)
    return table, parting


def _do_plots_restart(
    table: CheckedTable, rows: pd.DataFrame, name: str, is_species: bool
) -> tuple[CheckedTable, bool]:
    if table.answers.plot_numbers:
        return table, table.answers.plot_numbers == RESTART
    trees_restart = table.has("tree") and _do_trees_restart(rows, name)
    if trees_restart and not is_species:
        return table, True
    is_asked = "plot_numbers" in table.schema.answers and not table.is_asking("plot_numbers")
    if not is_asked or (is_species and not trees_restart) or not (table.has("plot") or table.has("stand")):
        return table, False
    sizes = rows.groupby(["plot_number", name])["row"].transform("size")
    is_minority = sizes < sizes.groupby(rows["plot_number"]).transform("max")
    choices = Choice.each("plot_numbers", [RESTART, RUN_THROUGH])
    where = is_minority if is_minority.any() else sizes < rows.groupby("plot_number")["row"].transform("size")
    header = name.removeprefix("stratum:")
    return table.ask(Text.plot_in_two_strata, "plot_numbers", choices, where, header=header), False


def _do_trees_restart(rows: pd.DataFrame, stratum: str) -> bool:
    """Whether, where a plot number is in two strata, its tree numbers mostly are too. One plot cannot have both."""
    trees = rows.loc[rows["tree"] != "", ["plot_number", "tree", stratum]].drop_duplicates()
    sizes = trees.groupby(["plot_number", stratum]).size().groupby("plot_number")
    could_repeat = (sizes.sum() - sizes.max()).sum()
    return bool(trees.duplicated(["plot_number", "tree"]).sum() > max(MOSTLY * could_repeat, 1))


def _stand_numbers(table: CheckedTable, strata: list[str], parting: list[str]) -> np.ndarray:
    """A stand label in two strata is one stand if it has one area, or else if those are only two clones."""
    rows = table.rows
    labels = _labels(table, "stand")
    if not table.has("stand"):
        return group_numbers(rows, [*strata, *labels])
    keys = rows[[*strata, *labels]].assign(label=group_numbers(rows, labels))
    areas_tell = table.has("area") and rows["area_ha"].nunique() > 1
    has_one_area = rows["area_ha"].groupby(keys["label"]).transform("nunique") <= 1 if areas_tell else True
    for name in strata:
        by_label = keys.groupby("label")[name]
        is_in_two = by_label.transform("nunique") > 1
        if _kind(name) and name not in parting:
            is_one_stand = is_in_two & has_one_area
        else:
            is_one_stand = is_in_two & (areas_tell and not (is_in_two & ~has_one_area).any())
        if is_one_stand.any():
            keys[name] = keys[name].mask(is_one_stand, by_label.transform("first"))
    return group_numbers(keys, [*strata, *labels])


def _tree_numbers(table: CheckedTable) -> np.ndarray:
    """A row with no tree label is a tree of its own."""
    rows = table.rows
    if not table.has("tree"):
        return pd.factorize(rows["line"])[0]
    unlabelled = np.where(rows["tree"] == "", pd.factorize(rows["line"])[0], -1)
    labels = [*table.parts("stratum"), *_labels(table, "tree"), "unlabelled"]
    return group_numbers(rows.assign(unlabelled=unlabelled), labels)
