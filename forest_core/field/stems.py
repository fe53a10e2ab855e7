"""Trees from their stems, for analyses in which the tree counts and not each fork."""

import numpy as np

from forest_core.field.status import ALIVE, DEAD, REMOVED
from forest_core.field.wording import Text
from forest_core.tables.checked import CheckedTable


def with_stems_added_up(table: CheckedTable) -> CheckedTable:
    """One row per tree and visit: the DBH of its living stems' basal area, their top height, and their volume."""
    rows = table.rows
    keys = ["tree_number", "visit"]
    is_forked = rows.duplicated(keys, keep=False) & (rows.groupby(keys)["stem"].transform("nunique") > 1)
    if not is_forked.any():
        return table
    tree_lives = (rows["state"] == ALIVE).groupby([rows[key] for key in keys]).transform("any")
    is_gone = is_forked & tree_lives & rows["state"].isin([DEAD, REMOVED])
    stems = rows[is_forked & ~is_gone]
    if "dbh_cm" in stems:
        stems = stems.sort_values("dbh_cm", ascending=False, kind="stable")
    by_tree = stems.assign(squared_cm2=stems.get("dbh_cm", np.nan) ** 2).groupby(keys)
    totals = {"dbh_cm": by_tree["squared_cm2"].transform("sum", min_count=1) ** 0.5}
    if "height_m" in stems:
        totals["height_m"] = by_tree["height_m"].transform("max")
    if "volume_m3" in stems:
        is_whole = by_tree["volume_m3"].transform("count") == by_tree["row"].transform("size")
        totals["volume_m3"] = by_tree["volume_m3"].transform("sum").where(is_whole)
    for name in table.parts("trait"):
        totals[name] = by_tree[name].transform("first")
    merged = {name: rows[name].mask(is_forked & ~is_gone, values) for name, values in totals.items() if name in rows}
    table = table.assign(**merged).note(Text.stems_added_up, is_forked)
    return table.with_rows(table.rows[~is_gone].drop(stems.index[stems.duplicated(keys)]))
