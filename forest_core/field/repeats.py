"""Rows that stand more than once: pasted twice, copied under other labels, or one measurement entered again."""

import numpy as np
import pandas as pd

from forest_core.field.keys import group_numbers
from forest_core.field.wording import Text
from forest_core.findings import Choice, Wording
from forest_core.tables.checked import CheckedTable
from forest_core.tables.roles import ROLES

COPIES = (Text.copied_row.name, Text.identical_repeat.name)  # the codes of rows whose loss is none
NEARLY_ALL = 0.9
MIN_DISTINCT_ROWS = 10  # fewer can all have a twin by chance
MIN_ROWS_OF_A_COPY = 4


def settle_copies(table: CheckedTable) -> CheckedTable:
    """Asks about a sheet, or a plot, in which nearly every row has a twin. Needs the keys."""
    if table.answers.repeated_rows == "keep":
        return table
    rows = table.rows
    measures = [ROLES[name].column for name in table.derived if ROLES[name].kind != "label" and name != "area"]
    measures = list(rows.filter([*sorted(measures), *table.parts("trait"), "set"]))
    measured = pd.util.hash_pandas_object(rows[measures], index=False)
    labelled = pd.util.hash_pandas_object(rows.filter(["plot_number", "tree", "stem"]).assign(m=measured), index=False)
    everywhere = pd.Series(0, rows.index)

    is_copy = _surplus(labelled, rows["plot_number"], rows["row"]) | _surplus(labelled, everywhere, rows["row"])
    if not is_copy.any():
        is_copy, share_with_twin = _copied_groups(table, measured)
        if 0 < share_with_twin < NEARLY_ALL and table.answers.repeated_rows is None:
            return table.warn(Text.some_copies, is_copy)
    if not is_copy.any():
        is_copy = _surplus(measured, everywhere, rows["row"])
    if table.answers.repeated_rows is None:
        choices = Choice.each("repeated_rows", ["once", "keep"])
        table = table.ask(Text.rows_twice, "repeated_rows", choices, is_copy, choices[0])
    return table.exclude(is_copy, Text.copied_row)


def _surplus(content: pd.Series, group: pd.Series, row: pd.Series) -> pd.Series:
    """The later copies, in groups whose rows nearly all stand twice, or all three times. True twins stay."""
    is_repeated = content.duplicated(keep=False)
    is_suspect = is_repeated.groupby(group).transform("mean") >= NEARLY_ALL
    if not is_suspect.any():
        return is_suspect
    suspects = pd.DataFrame({"group": group, "content": content, "row": row})[is_suspect].sort_values("row")
    alike = suspects.groupby(["group", "content"])
    counts = alike.size()
    times = counts.groupby("group").quantile(1 - NEARLY_ALL, interpolation="higher").astype(int)
    is_multiple = counts % times.reindex(counts.index, level="group") == 0
    summary = is_multiple.groupby("group").agg(["mean", "size"])
    times = times.where((summary["mean"] >= NEARLY_ALL) & (summary["size"] >= MIN_DISTINCT_ROWS), 1)
    originals = np.ceil(alike["row"].transform("size") / suspects["group"].map(times))
    return (alike.cumcount() >= originals).reindex(content.index, fill_value=False)


def _copied_groups(table: CheckedTable, measured: pd.Series) -> tuple[pd.Series, float]:
    """The rows of plots, blocks or sectioned trees that repeat an earlier one, and the share that has a twin."""
    rows = table.rows
    if table.has("section_diameter", "section_height"):
        group = rows["tree_number"]
    elif table.has("block"):
        group = pd.Series(group_numbers(rows, list(rows.filter(["site", "block"]))))
    else:
        group = rows["plot_number"]
    groups = pd.DataFrame({"content": measured, "row": rows["row"]}).groupby(group)
    groups = groups.agg(content=("content", "sum"), distinct=("content", "nunique"), first_row=("row", "min"))
    groups = groups[groups["distinct"] >= MIN_ROWS_OF_A_COPY].sort_values("first_row")
    copies = groups.index[groups["content"].duplicated()]
    return group.isin(copies), float(groups["content"].duplicated(keep=False).mean()) if len(copies) else 0


def report_repeated_trees(table: CheckedTable) -> CheckedTable:
    """For files with one row per stem and visit, where a repeated label may well be a second stem."""
    is_repeated = table.rows.duplicated(list(table.rows.filter(["tree_number", "stem", "visit"])), keep=False)
    return table.warn(Text.repeated_tree, is_repeated)


def drop_repeats(table: CheckedTable, keys: list[str], values: list[str]) -> CheckedTable:
    """For remeasurements: an identical repeat is kept once, and conflicting ones are all excluded."""
    rows = table.rows
    if not rows.duplicated(keys).any():
        return table
    if "set" in rows:  # in paired rows, one's end is the next one's start, and only one of them may have a value
        table = table.with_rows(rows.fillna(rows.groupby(keys)[values].transform("first")))
    table = set_aside(table, table.rows.duplicated([*keys, *values]), Text.identical_repeat)
    return table.exclude(table.rows.duplicated(keys, keep=False), Text.conflicting_repeat)


def set_aside(table: CheckedTable, where: pd.Series, wording: Wording, **values: object) -> CheckedTable:
    """Excludes these measurements. One that shares its row with another that stays is no loss, and is not listed."""
    shares_its_row = where & table.rows["row"].isin(table.rows["row"][~where])
    table = table.with_rows(table.rows[~shares_its_row])
    return table.exclude(where[~shares_its_row], wording, **values)
