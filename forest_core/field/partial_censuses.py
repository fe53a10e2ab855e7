"""Visits at which only some of a plot's trees were measured. Growth is taken across them."""

import numpy as np
import pandas as pd

from forest_core.field.status import ABSENT, ALIVE, REMOVED
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable

MIN_MISSED_TREES = 10


def without_partial_censuses(table: CheckedTable, records: pd.DataFrame) -> tuple[CheckedTable, pd.Index]:
    """The table without their rows, and the visits that are left.

    Between two others, a visit that misses most of the trees seen before and after it is plainly partial. An early one
    may instead precede much ingrowth, and a last one follow a heavy loss, so these are asked about.
    """
    found = records[records["state"] != ABSENT].drop_duplicates(["visit", "stem_number"])
    visits = found.groupby("visit").agg(series=("series", "first"), found=("row", "size"))
    partial = visits.index[_missed(found, visits.index) > visits["found"]]

    visits = visits.drop(partial)
    counts = visits.groupby("series")["found"]
    is_early = _is_under_half(counts.cummax(), counts.transform("max"))
    alive = found[found["state"] == ALIVE].groupby("visit").size().reindex(visits.index, fill_value=0)
    alive_before = alive.groupby(visits["series"]).shift()
    is_last = ~visits["series"].duplicated(keep="last")
    is_late = is_last & _is_under_half(visits["found"], alive_before) & (table.answers.missing_trees != REMOVED)
    doubtful = visits.index[is_early | is_late]
    if table.answers.partial_censuses is None:
        choices = Choice.each("partial_censuses", ["skip", "keep"])
        table = table.ask(Text.few_trees_at_a_visit, "partial_censuses", choices, table.rows["visit"].isin(doubtful))
    if table.answers.partial_censuses == "skip":
        partial = partial.union(doubtful)
    return table.exclude(table.rows["visit"].isin(partial), Text.partial_census), visits.index.difference(partial)


def _is_under_half(trees: pd.Series, expected: pd.Series) -> pd.Series:
    return (2 * trees < expected) & (expected - trees >= MIN_MISSED_TREES)


def _missed(found: pd.DataFrame, visits: pd.Index) -> np.ndarray:
    """For each visit, the stems that have no record there, though they were alive before it and after it."""
    alive = found[(found["state"] == ALIVE) & found["dbh_cm"].notna()]
    position = pd.Series(visits.searchsorted(alive["visit"]), alive.index)
    spans = position.groupby(alive["stem_number"]).agg(["min", "max"])
    size = len(visits) + 1
    standing = np.cumsum(np.bincount(spans["min"], minlength=size) - np.bincount(spans["max"] + 1, minlength=size))
    return (standing - np.bincount(position, minlength=size))[:-1]
