"""Files with one row per tree and date, for any number of dates."""

import numpy as np
import pandas as pd

from forest_core.increment.pairs import (
    ABSENT,
    ALIVE,
    DEAD,
    DEAD_AT_START,
    MIN_SURVIVORS,
    NO_ROW,
    REMOVED,
    Paired,
    state_of,
)
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.visits import visit_numbers, with_expansion
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import drop_repeats

PARTIAL_SHARE, PARTIAL_TREES = 0.2, 5  # a visit that misses more than this share, and this many trees, is partial
SHORTEST_GAP_YEARS = 0.2  # a label that recurs sooner is a repeat within one census
STACKED_ODDS = 2  # how much more often `dbh_end` must be nearer to the next date's DBH than to its own


def is_long(table: CheckedTable) -> bool:
    """Long files can have a second diameter too, taken crosswise on the same day."""
    if not table.has("dbh_end"):
        return True
    if table.has("date_end") or not table.has("tree", "date"):
        return False
    rows = table.rows.sort_values("date_year", kind="stable")
    later = rows.groupby("tree_number")[["dbh_cm", "date_year"]].shift(-1)
    gap_years = later["date_year"] - rows["date_year"]
    recurs = gap_years > SHORTEST_GAP_YEARS
    if table.has("interval"):  # periods with a pause between them prove nothing
        recurs &= ~(gap_years > 1.5 * rows["interval_years"])
    if recurs.sum() <= len(rows) / 4 and (table.has("interval") or recurs.sum() < MIN_SURVIVORS):
        return False
    # In stacked periods, one ends with the very DBH that the next starts with.
    rows = rows.assign(later_cm=later["dbh_cm"])[recurs].dropna(subset=["dbh_cm", "dbh_end_cm", "later_cm"])
    from_own, from_later = ((rows["dbh_end_cm"] - rows[name]).abs() for name in ("dbh_cm", "later_cm"))
    return not (from_later < from_own).sum() > STACKED_ODDS * (from_own < from_later).sum()


def pair_long(table: CheckedTable, settings: IncrementSettings) -> Paired:
    if table.has("dbh_end"):
        table = table.note(
            f"Trees recur at several dates, so growth is taken from date to date. {table.describe('dbh_end')} "
            "looks like a second reading of the same day, and was not used."
        )
        table = table.with_rows(table.rows.drop(columns="dbh_end_cm"))
    table = _with_visits(table, settings)
    sightings = table.rows  # a row that is left out below still shows that its tree was alive
    values = list(sightings.filter(["dbh_cm", "status"]))
    table = drop_repeats(table, ["visit", "tree_number"], values, "this tree and date")
    partial = _partial_visits(_measured(table.rows), sightings)
    table = table.exclude(
        table.rows["visit"].isin(partial),
        "a partial census, which misses many trees that were alive then",
        "Growth is taken across that date.",
    )
    visits = sightings[~sightings["visit"].isin(partial)].groupby("visit")
    visits = visits.agg(plot_number=("plot_number", "first"), date_year=("date_year", "median"))
    lone = visits.index[~visits["plot_number"].duplicated(keep=False)]
    remedy = "" if len(lone) < len(visits) else "If each row holds two diameters, choose a column for `dbh_end`."
    table = table.exclude(table.rows["visit"].isin(lone), "its plot has only one full measurement", remedy)
    table = _exclude_unmeasured(table, sightings)
    table.require(len(_measured(table.rows)), MIN_SURVIVORS, "measurements")
    table = with_expansion(table, table.rows["dbh_cm"].where(table.rows["state"] == ALIVE), settings.plot_area_m2)
    return Paired(table, *_follow_trees(_measured(table.rows), sightings, visits))


def _with_visits(table: CheckedTable, settings: IncrementSettings) -> CheckedTable:
    table = table.exclude(table.rows["date_year"].isna(), f"{table.describe('date')} is missing", "Fill it in.")
    table = table.exclude(table.rows["tree"] == "", f"{table.describe('tree')} is missing", "Fill it in.")
    table.require(table.rows["dbh_cm"].count(), MIN_SURVIVORS, "measurements")
    rows = table.rows.sort_values(["tree_number", "date_year"], kind="stable")
    visit = visit_numbers(rows["plot_number"], rows["date_year"], rows.groupby("tree_number")["date_year"].diff())
    return table.with_rows(rows.assign(visit=visit, state=state_of(rows, rows["dbh_cm"], settings)))


def _measured(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[(rows["state"] == ALIVE) & rows["dbh_cm"].notna()]


def _last_alive(sightings: pd.DataFrame) -> pd.Series:
    """Each tree's last visit alive. A tree seen later was alive before, whatever was written."""
    return sightings[sightings["state"] == ALIVE].groupby("tree_number")["visit"].max()


def _partial_visits(measured: pd.DataFrame, sightings: pd.DataFrame) -> np.ndarray:
    count = sightings["visit"].nunique()
    firsts = measured.drop_duplicates("tree_number")
    # A newcomer thicker than most of the plot's known trees is no recruit: it stood there from the first visit.
    known_cm = measured.drop(firsts.index).groupby("visit")["dbh_cm"].median()
    plot_visits = sightings.groupby("plot_number")["visit"]
    overlooked = (firsts["dbh_cm"] > firsts["visit"].map(known_cm)) & (
        firsts["plot_number"].map(plot_visits.nunique()) > 2
    )
    since = firsts["visit"].mask(overlooked, firsts["plot_number"].map(plot_visits.min())).to_numpy(int)
    until = firsts["tree_number"].map(_last_alive(sightings)).to_numpy(int)
    alive = np.cumsum(np.bincount(since, minlength=count + 1) - np.bincount(until + 1, minlength=count + 1))[:count]
    found = np.bincount(measured["visit"], minlength=count)
    missed = alive - found
    misses_many = (missed > PARTIAL_SHARE * alive) & ((missed >= PARTIAL_TREES) | (missed > found))
    # No later visit can expose a partial last one, such as a mistyped date, which would kill nearly the whole plot.
    last = np.setdiff1d(plot_visits.max(), plot_visits.min())
    recorded = np.bincount(sightings["visit"])[last]
    stray = last[(recorded < PARTIAL_SHARE * found[last - 1]) & (found[last - 1] - recorded >= PARTIAL_TREES)]
    return np.union1d(np.flatnonzero(misses_many), stray)


def _exclude_unmeasured(table: CheckedTable, sightings: pd.DataFrame) -> CheckedTable:
    """Rows with no living DBH stay only as the record of a tree's end."""
    rows = table.rows
    ends_tree = rows["visit"] > rows["tree_number"].map(_last_alive(sightings))
    idle = rows[~ends_tree].drop(_measured(rows).index)
    coded = idle["state"].isin([DEAD, REMOVED])
    revived = idle["tree_number"].isin(_last_alive(sightings).index)
    for lost, reason in [
        (coded & ~revived, DEAD_AT_START),
        (coded & revived, "coded as dead or gone, but found alive later"),
        (~coded, f"{table.describe('dbh')} is missing"),
    ]:
        table = table.exclude(table.rows["row"].isin(idle["row"][lost]), reason)
    return table


def _follow_trees(
    measured: pd.DataFrame, sightings: pd.DataFrame, visits: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs, and the trees that stand at the last visit."""
    alive = _alive_at_each_visit(measured, _last_alive(sightings), visits)
    endings = sightings[sightings["state"].isin([DEAD, REMOVED])]
    endings = endings[endings["visit"] > endings["tree_number"].map(_last_alive(sightings))]
    ending = alive["tree_number"].map(endings.groupby("tree_number")["state"].first()).astype(object).fillna(ABSENT)
    next_visit_year = alive["visit"].map(visits.groupby("plot_number")["date_year"].shift(-1))
    pairs = alive.assign(
        end=np.where(alive["tree_number"].duplicated(keep="last"), ALIVE, ending),
        interval_years=alive["date_end_year"].fillna(next_visit_year) - alive["date_year"],
    )
    firsts = measured.drop_duplicates("tree_number")
    visit_before = visits.index.to_series().groupby(visits["plot_number"]).shift()
    recruits = firsts.assign(
        visit=firsts["visit"].map(visit_before), dbh_cm=np.nan, dbh_end_cm=firsts["dbh_cm"], end=ALIVE, faulty=False
    ).dropna(subset="visit")
    standing = alive[next_visit_year.isna()]
    pairs = pd.concat([pairs[next_visit_year.notna()], recruits], ignore_index=True).astype({"visit": int})
    return pairs, standing.assign(carried=standing["row"] == NO_ROW)


def _alive_at_each_visit(measured: pd.DataFrame, last_alive: pd.Series, visits: pd.DataFrame) -> pd.DataFrame:
    """Each measurement with the tree's next one, and a copy for every visit in between at which it was overlooked."""
    later = measured.groupby("tree_number")[["row", "visit", "date_year", "dbh_cm"]].shift(-1)
    measured = measured.assign(row_end=later["row"], date_end_year=later["date_year"], dbh_end_cm=later["dbh_cm"])
    first = visits.index.searchsorted(measured["visit"])
    spans = visits.index.searchsorted(later["visit"].fillna(measured["tree_number"].map(last_alive) + 1)) - first
    alive = measured.loc[measured.index.repeat(spans)]
    step = alive.groupby(level=0).cumcount().to_numpy()
    alive, at = alive.reset_index(drop=True), visits.iloc[np.repeat(first, spans) + step]
    date_year = alive["date_year"].where(step == 0, at["date_year"].to_numpy())
    share = (date_year - alive["date_year"]) / (alive["date_end_year"] - alive["date_year"])
    return alive.assign(
        row=alive["row"].where(step == 0, NO_ROW),
        visit=at.index,
        date_year=date_year,
        dbh_cm=alive["dbh_cm"] + (share * (alive["dbh_end_cm"] - alive["dbh_cm"])).fillna(0),
    )
