"""How whole the stands are, and the plots that deserve a second visit."""

import numpy as np
import pandas as pd

from forest_core.field.keys import group_numbers, in_label_order, label_columns
from forest_core.field.status import ABSENT, DEAD, REMOVED, has_code
from forest_core.inventory.prepare import TreeList
from forest_core.inventory.wording import REASONS

COUNTS = ["places", "gaps", "dead", "removed", "live", "broken", "forked"]
SHARES = {"gaps": "places", "dead": "places", "broken": "live", "forked": "live"}  # part -> what it is a share of
MIN_PEERS = 5
FAR_OUT = 3.5  # robust standard deviations
SHRUNK_SHARE, SHRUNK_CM = 0.9, 1.0


def count_trees(table: TreeList) -> pd.DataFrame:
    """For each visit its trees of each kind, a forked one counted once, and the live ones per hectare."""
    rows = table.rows
    tree = group_numbers(rows, ["visit", "tree_number"])

    def of_trees(is_so: pd.Series) -> np.ndarray:
        return np.bincount(tree, is_so)

    live_stems = of_trees(rows["is_live"])
    visit, count, per_ha = np.zeros((3, len(live_stems)))
    visit[tree], count[tree] = rows["visit"], rows["count"]
    per_ha[tree[rows["is_live"]]] = rows["expansion_trees_ha"][rows["is_live"]]
    is_live = live_stems > 0
    is_dead = ~is_live & (of_trees(rows["state"] == DEAD) > 0)
    is_removed = ~is_live & ~is_dead & (of_trees(rows["state"] == REMOVED) > 0)
    is_alone = np.bincount(visit.astype(int))[visit.astype(int)] == 1  # the row of a plot with no tree is no gap
    is_gap = (
        ~is_dead
        & ~is_removed
        & (of_trees(rows["dbh_cm"].notna() | (rows["state"] != ABSENT) & rows["faulty"]) == 0)
        & ~is_alone
    )
    kinds = {
        "places": is_live | is_dead | is_removed | is_gap,
        "gaps": is_gap,
        "dead": is_dead,
        "removed": is_removed,
        "live": is_live,
        "broken": of_trees(rows["is_live"] & has_code(table, "broken_codes")) > 0,
        "forked": live_stems > 1,
    }
    sums = {f"count_of_{name}": count * is_so for name, is_so in kinds.items()} | {"individuals_per_ha": per_ha}
    return pd.DataFrame({name: np.bincount(visit.astype(int), values) for name, values in sums.items()})


def shares_percent(counts: pd.DataFrame) -> pd.DataFrame:
    """From the counts of plots, or from their sums."""
    shares = {part: counts[f"count_of_{part}"] / counts[f"count_of_{whole}"] for part, whole in SHARES.items()}
    return 100 * pd.DataFrame(shares).add_suffix("_percent")


def plots_to_check(
    table: TreeList, plots: pd.DataFrame, stems: pd.DataFrame | None, needs_heights: bool
) -> pd.DataFrame:
    """A row for each latest visit and reason. `stems` are those followed from the visit before."""
    rows = table.rows

    def visits_with(is_so: pd.Series) -> pd.Index:
        return pd.Index(rows["visit"][is_so].unique())

    found = {
        "bad_cells": visits_with(rows["faulty"]).union(_visits_that_lost_rows(table, plots)),
        "odd_basal_area": plots.index[_is_far_out(plots)],
        "missed_the_latest": plots.index[plots["is_outdated"] & (plots["ground"].duplicated(keep=False).any())],
    }
    if needs_heights and rows["height_estimated"].any() and not rows["height_estimated"][rows["is_live"]].all():
        is_measured = rows["is_live"] & ~rows["height_estimated"]
        found["no_heights"] = visits_with(rows["height_estimated"]).difference(visits_with(is_measured))
    if stems is not None:
        is_thinner = (stems["dbh_cm"] < SHRUNK_SHARE * stems["earlier_dbh_cm"]) & (
            stems["earlier_dbh_cm"] - stems["dbh_cm"] > SHRUNK_CM
        )
        found["shrunk"] = pd.Index(stems["visit"][is_thinner].unique())
        found["not_found"] = pd.Index(stems["visit"][stems["fate"] == "not_found"].unique())
    current = plots[plots["is_latest"] | plots["is_outdated"]]
    labelled = current.assign(stratum=current["own_stratum"]).filter([*label_columns(current), "date", "measurement"])
    tables = [
        labelled[labelled.index.isin(visits)].assign(code=code, reason=REASONS[code]) for code, visits in found.items()
    ]
    return in_label_order(pd.concat(tables)).reset_index(drop=True)


def _visits_that_lost_rows(table: TreeList, plots: pd.DataFrame) -> pd.Index:
    labels = [name for name in ("site", "stand", "plot") if name in table.excluded and table.has(name)]
    if not labels:
        return pd.Index([])
    return plots.index[pd.MultiIndex.from_frame(plots[labels]).isin(pd.MultiIndex.from_frame(table.excluded[labels]))]


def _is_far_out(plots: pd.DataFrame) -> pd.Series:
    """In basal area, among the latest visits of its stand; and by half of their median or more."""
    area = plots["basal_area_m2_ha"].where(plots["is_latest"])
    peers = area.groupby(plots["stand_number"])
    gap = (area - peers.transform("median")).abs()
    spread = 1.4826 * gap.groupby(plots["stand_number"]).transform("median")
    return (peers.transform("count") >= MIN_PEERS) & (gap > FAR_OUT * spread) & (gap > peers.transform("median") / 2)
