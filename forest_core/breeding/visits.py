"""Names each measurement of a trial by its age, its year, or the number in its headers."""

import pandas as pd

from forest_core.breeding.wording import Text
from forest_core.field.visits import intervals_years, number_visits, with_ages
from forest_core.tables.checked import CheckedTable

MAX_VISITS = 20
MIN_SHARE_REVISITED = 0.1  # fewer plots with a second date are slips or stragglers


def with_trial_visits(table: CheckedTable) -> CheckedTable:
    """Adds `visit`, which is 0 if the trees were measured once, and `clock`: whether it is an age, date or number."""
    table = with_ages(table)
    clock = "age" if table.has("age") else "date"
    table = table.assign(visit=0.0, clock=clock)
    rows = table.rows
    times = rows.get("age_months" if table.has("age") else "date_year")
    if "set" in rows and (times is None or times.groupby(rows["set"]).count().min() == 0):
        return table.assign(visit=rows["set_number"], clock="number")
    if times is None:
        return table

    visit = rows["set"] if "set" in rows else _visits(table, times / 12 if table.has("age") else times)
    if visit is None:
        young, old = times.agg(["min", "max"])
        return table.note(Text.ages_differ, young=young, old=old) if clock == "age" and old > 1.1 * young else table
    if visit.nunique() > MAX_VISITS:
        raise table.refusal(
            Text.too_many_visits, column=table.describe(clock), visits=visit.nunique(), limit=MAX_VISITS
        )
    middle = times.groupby(visit).transform("median")
    years_tell = clock == "date" and (middle // 1).nunique() == middle.nunique()
    table = table.assign(visit=middle // 1 if years_tell else middle.round(1))
    return table if "set" in rows else table.require_values(clock)


def _visits(table: CheckedTable, years: pd.Series) -> "pd.Series | None":
    """None where the times differ only between parts of the trial."""
    rows = table.rows
    plot = rows.groupby(["block_number", "family"]).ngroup()
    if table.has("tree"):
        measured = rows["tree_number"]
    else:
        measured = plot if (years.groupby(plot).nunique() > 1).mean() > 0.5 else pd.Series(rows.index)
    visit = number_visits(pd.Series(0, rows.index), years, intervals_years(years, measured)).where(years.notna())
    is_revisited = (visit.groupby(plot).nunique() > 1).mean() >= MIN_SHARE_REVISITED
    return visit if is_revisited or (visit.groupby(measured).nunique() > 1).any() else None
