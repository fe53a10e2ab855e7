"""How whole the stands are, and the plots that deserve a second visit."""

import numpy as np
import pandas as pd

from forest_core.field.keys import group_numbers, in_label_order, label_columns, strata_of_whole_plots
from forest_core.field.status import ABSENT, DEAD, REMOVED, has_code
from forest_core.inventory.prepare import TreeList
from forest_core.inventory.quantities import BASAL_AREA, VOLUME_M3
from forest_core.inventory.wording import REASONS

COUNTS = ["places", "gaps", "dead", "removed", "live", "broken", "forked"]
SHARES = {"gaps": "places", "dead": "places", "broken": "live", "forked": "live"}  # part -> what it is a share of
UNSERVED = "unserved_"  # before a quantity: the basal area of the trees for which its model gives nothing
FROM_VOLUME = r"^volume_(?!under)|increment|^wood_in_plot|\(m³/ha\)$|^value_per_ha$"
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


def with_unserved_marked(table: pd.DataFrame) -> pd.DataFrame:
    """Plots or stands with their share of basal area that has no equation. With none for any tree, zero is a blank."""
    unserved = table.filter(regex=f"^{UNSERVED}")
    shares = unserved.div(table[BASAL_AREA], axis=0).rename(columns=lambda name: name.removeprefix(UNSERVED))
    table = table.drop(columns=unserved.columns)
    for name, share in shares.items():
        of_its_errors = f"^{str(name).split('_')[0]}_(low|high|.*error)"
        columns = table.filter(regex=FROM_VOLUME if name == VOLUME_M3 else f"^{name}$|{of_its_errors}").columns
        table.loc[np.isclose(share, 1), columns] = np.nan
    return table.assign(no_equation_percent=100 * shares.max(axis=1)) if len(shares.columns) else table


def plots_to_check(
    table: TreeList, plots: pd.DataFrame, stems: pd.DataFrame | None, needs_heights: bool
) -> pd.DataFrame:
    """A row for each latest visit and reason. `stems` are those followed from the visit before."""
    rows = table.rows

    def visits_with(is_so: pd.Series) -> pd.Index:
        return pd.Index(rows["visit"][is_so].unique())

    found = {
        "bad_cells": visits_with(rows["faulty"]).union(_visits_that_lost_rows(table)),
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


def _visits_that_lost_rows(table: TreeList) -> pd.Index:
    places = ["site", "stand", "plot", *strata_of_whole_plots(table)] if len(table.excluded) else []
    if not (labels := [name for name in places if name in table.excluded and name in table.rows]):
        return pd.Index([])
    return pd.Index(table.rows.drop_duplicates("visit").merge(table.excluded[labels].dropna())["visit"].unique())


def _is_far_out(plots: pd.DataFrame) -> pd.Series:
    """In basal area, among the latest visits of its stand; and by half of their median or more."""
    area = plots[BASAL_AREA].where(plots["is_latest"])
    peers = area.groupby(plots["stand_number"])
    gap = (area - peers.transform("median")).abs()
    spread = 1.4826 * gap.groupby(plots["stand_number"]).transform("median")
    return (peers.transform("count") >= MIN_PEERS) & (gap > FAR_OUT * spread) & (gap > peers.transform("median") / 2)
