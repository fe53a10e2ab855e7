"""What became of trees that were not found again, and have no status code."""

import pandas as pd
from scipy import stats

from forest_core.increment.pairs import ABSENT, DEAD, NO_ROW, REMOVED
from forest_core.tables.checked import CheckedTable
from forest_core.tables.raw import name_rows

USUAL_ANNUAL_DEATHS, MOST_ANNUAL_DEATHS = 0.02, 0.04
FALSE_ALARMS = 0.05
MANAGED_THINNINGS = 2  # a plot thinned this often has had lighter cuts too, which cannot be told from deaths


def settle_losses(
    table: CheckedTable, pairs: pd.DataFrame, tallied: pd.Series, missing_trees: str
) -> tuple[CheckedTable, pd.DataFrame]:
    """Adds `deaths_known`, which is false where felling hides them. A whole plot that is absent was not visited."""
    end = pairs["end"]
    lost = (end == ABSENT) & tallied & (end != ABSENT).groupby(pairs["visit"]).transform("any")
    felled = pd.Series(missing_trees == REMOVED, index=pairs.index)
    if missing_trees == "automatic" and lost.any():
        felled = pairs["visit"].isin(_thinned_visits(pairs.assign(lost=lost)[tallied]))
    died_rows, felled_rows = (pairs["row"][lost & mask & (pairs["row"] != NO_ROW)] for mask in (~felled, felled))
    vanished = "Trees that were not found again, and have no status code, count as"
    if len(died_rows):
        table = table.note(
            f"{vanished} dead: {name_rows(died_rows)}. If they were felled, set `missing_trees` to removed."
        )
    if len(felled_rows) and missing_trees == REMOVED:
        table = table.note(f"{vanished} removed: {name_rows(felled_rows)}.")
    elif len(felled_rows):
        table = table.warn(
            f"Some plots lose over {MOST_ANNUAL_DEATHS:.0%} of their trees a year with no status code, which looks "
            f"like thinning. Their missing trees count as harvested: {name_rows(felled_rows)}. If they died, set "
            "`missing_trees` to dead."
        )
    settled = end.mask(lost, DEAD).mask(lost & felled, REMOVED)
    return table, pairs.assign(end=settled, deaths_known=~felled | (end == DEAD).any(), presumed_dead=lost & ~felled)


def _thinned_visits(trees: pd.DataFrame) -> pd.Index:
    """Those whose losses are too fast for natural deaths, and too many for bad luck in a small plot."""
    visits = trees.groupby("visit").agg(
        plot=("plot_number", "first"), trees=("lost", "size"), lost=("lost", "sum"), years=("interval_years", "median")
    )
    visits = visits[visits["years"] > 0]
    usual, most = (1 - (1 - annual) ** visits["years"] for annual in (USUAL_ANNUAL_DEATHS, MOST_ANNUAL_DEATHS))
    chance = stats.false_discovery_control(stats.binom.sf(visits["lost"] - 1, visits["trees"], usual))
    thinned = (visits["lost"] > most * visits["trees"]) & (chance < FALSE_ALARMS)
    return visits.index[thinned | (thinned.groupby(visits["plot"]).transform("sum") >= MANAGED_THINNINGS)]
