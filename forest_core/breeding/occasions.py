"""When each row was measured, in a field book that holds several measurements of its trees."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable

MAX_OCCASIONS = 20
# A crew takes some weeks, so ages closer than this share, or dates closer than this many years, are one measurement.
SAME_AGE, SAME_DATE_YEARS = 0.1, 0.4
MIN_SHARE_REVISITED = 0.1  # fewer plots with a second date are slips or stragglers


def mark_occasions(table: CheckedTable) -> CheckedTable:
    """Adds `occasion`: the measurement's age in months, or else its year, or 0 if the trees were measured once."""
    table = table.with_rows(table.rows.assign(occasion=0.0))
    if table.has("age"):
        return _by_age(table)
    return _by_date(table) if table.has("date") else table


def _by_age(table: CheckedTable) -> CheckedTable:
    rows, ages = table.rows, table.rows["age_months"]
    visit = _visits(np.log(ages), np.log1p(SAME_AGE))
    if (ages.groupby([visit, rows["block_number"], rows["family"]]).nunique() > 1).mean() > 0.5:
        visit = ages  # the same plots at close ages are remeasurements after all
    if visit.nunique() == 1:
        return table
    if visit.groupby(rows["block_number"]).nunique().max() == 1:
        return table.note(
            f"{table.describe('age')} runs from {ages.min():g} to {ages.max():g} months, but no block was measured "
            "twice, so all are analysed together. The block effects take up the differences in age."
        )
    return _with_occasions(table, ages.groupby(visit).transform("median").round(1), "age")


def _by_date(table: CheckedTable) -> CheckedTable:
    rows, dates = table.rows, table.rows["date_year"]
    visit = _visits(dates, SAME_DATE_YEARS)
    if (visit.groupby([rows["block_number"], rows["family"]]).nunique() > 1).mean() < MIN_SHARE_REVISITED:
        return table
    middle = dates.groupby(visit).transform("median")
    years = middle // 1
    table = _with_occasions(table, years if years.nunique() == middle.nunique() else middle.round(1), "date")
    return table.exclude(dates.isna(), f"{table.describe('date')} is missing", "Fill it in.")


def _visits(times: pd.Series, longest_gap: float) -> pd.Series:
    distinct = np.unique(times.dropna())
    starts = distinct[1:][np.diff(distinct) > longest_gap]
    return pd.Series(np.searchsorted(starts, times, side="right"), times.index).where(times.notna())


def _with_occasions(table: CheckedTable, occasions: pd.Series, role: str) -> CheckedTable:
    if occasions.nunique() > MAX_OCCASIONS:
        raise InputError(
            f"{table.describe(role)} holds {occasions.nunique():,} different {role}s, and the limit is "
            f"{MAX_OCCASIONS}. Give each measurement one {role}, or do not use this column."
        )
    return table.with_rows(table.rows.assign(occasion=occasions))
