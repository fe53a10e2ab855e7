"""Which rows are the same stand, plot or tree. Numbers restart in real files, so a label alone does not tell."""

import numpy as np
import pandas as pd

from forest_core.tables.checked import CheckedTable
from forest_core.tables.headers import readings
from forest_core.tables.raw import name_rows
from forest_core.tables.roles import SPECIES

LEVELS = ["site", "stand", "plot", "tree"]
SPECIES_NAMES = {SPECIES.name, *SPECIES.aliases.split()}


def identifying_columns(table: CheckedTable, level: str) -> list[str]:
    """The columns that together name one site, stand, plot or tree."""
    labels = [name for name in LEVELS[: LEVELS.index(level) + 1] if table.has(name)]
    strata = table.parts("stratum")
    return [part for part in strata if level == "tree" or not varies_inside(table, part, labels)] + labels


def varies_inside(table: CheckedTable, stratum: str, labels: list[str]) -> bool:
    """Whether a plot number found in two strata is one mixed plot, rather than two plots with the same number."""
    rows = table.rows
    if not labels or not (rows.groupby(labels)[stratum].nunique() > 1).any():
        return False
    if not SPECIES_NAMES.isdisjoint(readings(stratum.partition(":")[2])):
        return True
    if not table.has("tree"):
        return False
    if trees_restart(table, stratum):
        return False
    trees = rows[[*(name for name in LEVELS if table.has(name)), stratum]].drop_duplicates()
    # Trees numbered through a mixed plot change stratum back and forth; two separate plots give one run each.
    trees = trees.assign(number=pd.to_numeric(trees["tree"], errors="coerce")).sort_values([*labels, "number", "tree"])
    runs = (trees[[*labels, stratum]] != trees[[*labels, stratum]].shift()).any(axis=1).sum()
    return bool(runs > 1.2 * len(trees.drop_duplicates([*labels, stratum])))


def trees_restart(table: CheckedTable, stratum: str) -> bool:
    """Whether the same plot and tree numbers turn up again in another stratum."""
    labels = [name for name in LEVELS if table.has(name)]
    return table.has("tree") and table.rows[[*labels, stratum]].drop_duplicates().duplicated(labels).mean() > 0.05


def group_numbers(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """For each row its group's number from 0, in the order of the labels. With no columns, all are one group."""
    return rows.groupby(columns, dropna=False).ngroup().to_numpy() if columns else np.zeros(len(rows), dtype=int)


def unit_numbers(table: CheckedTable, level: str) -> np.ndarray:
    """For each row the number of its site, stand, plot or tree. A row with no tree label is a tree of its own."""
    rows = table.rows
    if level != "tree":
        return group_numbers(rows, identifying_columns(table, level))
    if not table.has("tree"):
        return np.arange(len(rows))
    unlabelled = np.where(rows["tree"] == "", np.arange(len(rows)), -1)
    return group_numbers(rows.assign(unlabelled=unlabelled), [*identifying_columns(table, level), "unlabelled"])


def report_repeated_trees(table: CheckedTable) -> CheckedTable:
    """For files with one row per tree, where a repeated label may well be a second stem."""
    repeated = pd.Series(unit_numbers(table, "tree")).duplicated(keep=False)
    if not repeated.any():
        return table
    return table.warn(
        f"{table.describe('tree')} repeats a label in {name_rows(table.rows['row'][repeated])}. These rows are kept "
        "as separate stems. If a tree was entered twice, delete one row; if numbers restart, choose the plot column."
    )


def drop_repeats(table: CheckedTable, keys: list[str], values: list[str], what: str) -> CheckedTable:
    """For remeasurements: an identical repeat of `what` is kept once, and conflicting ones are all excluded."""
    table = table.exclude(table.rows.duplicated([*keys, *values]), f"an identical repeat of {what}")
    return table.exclude(
        table.rows.duplicated(keys, keep=False), f"conflicting values for {what}", "Keep the right row of each."
    )
