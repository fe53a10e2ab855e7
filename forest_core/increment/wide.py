"""Files with one row per tree and period: two diameters, and an interval or two dates."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.increment.pairs import ALIVE, DEAD_AT_START, MIN_SURVIVORS, Paired, state_of
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.visits import is_revisited, visit_numbers, with_expansion
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import drop_repeats
from forest_core.tables.status import has_code


def pair_wide(table: CheckedTable, settings: IncrementSettings) -> Paired:
    _refuse_unlike_diameters(table)
    table = _with_periods(table, settings)
    values = list(table.rows.filter(["dbh_cm", "dbh_end_cm", "species", "status", "status_start"]))
    table = drop_repeats(table, ["visit", "tree_number"], values, "this tree")
    gone = [*(settings.dead_codes or ()), *(settings.removed_codes or ())]
    table = table.exclude(has_code(table.rows, gone, "status_start"), DEAD_AT_START)
    has_start = table.rows["dbh_cm"].notna().groupby(table.rows["visit"]).transform("any")
    table = table.exclude(~has_start, "its plot has no earlier measurement")
    table.require(len(table.rows), MIN_SURVIVORS, "trees")
    table = with_expansion(table, table.rows["dbh_cm"].fillna(table.rows["dbh_end_cm"]), settings.plot_area_m2)

    rows = table.rows
    end = state_of(rows, rows["dbh_end_cm"], settings)
    # Crews often leave the date of a dead tree blank; it was found dead when its neighbours were measured.
    plot_years = rows.groupby("visit")["interval_years"].transform("median")
    pairs = rows.assign(
        end=end,
        row_end=rows["row"],
        dbh_end_cm=rows["dbh_end_cm"].where(end == ALIVE),
        interval_years=rows["interval_years"].fillna(plot_years.where(end != ALIVE)),
    )
    is_last = (rows["visit"] == rows.groupby("plot_number")["visit"].transform("max")) & ~is_revisited(table)
    last = pairs[(end == ALIVE) & is_last]
    standing = last.assign(dbh_cm=last["dbh_end_cm"].fillna(last["dbh_cm"]), carried=last["dbh_end_cm"].isna())
    remeasured = ~standing["carried"].groupby(standing["visit"]).transform("all")
    return Paired(table, pairs, standing[remeasured].dropna(subset="dbh_cm"))


def _refuse_unlike_diameters(table: CheckedTable) -> None:
    ratio = (table.rows["dbh_end_cm"] / table.rows["dbh_cm"]).median()
    start, end = (table.columns[name][0].unit for name in ("dbh", "dbh_end"))
    if ratio < 0.99 or (ratio > 2 and start != end):
        raise InputError(
            f"{table.describe('dbh_end')}, read in {end}, is typically {ratio:.2f} times {table.describe('dbh')}, "
            f"read in {start}. Check the units of `dbh` and `dbh_end`, and that the two are not swapped."
        )


def _with_periods(table: CheckedTable, settings: IncrementSettings) -> CheckedTable:
    rows = table.rows
    times = rows.reindex(columns=["date_year", "date_end_year", "interval_years"])
    years = times["interval_years"].fillna(times["date_end_year"] - times["date_year"])
    if years.isna().all() and settings.interval_years is None:
        raise InputError(
            "Growth is counted per year, so the time between the two measurements is needed. Set `interval_years`, "
            "or choose a column for `interval`, or for both `date` and `date_end`."
        )
    years = years.fillna(settings.interval_years or np.nan)
    return table.with_rows(rows.assign(interval_years=years, visit=_visits(rows["plot_number"], times, years)))


def _visits(plot: pd.Series, times: pd.DataFrame, years: pd.Series) -> pd.Series:
    """A plot can stand in the file for several periods. A recruit, with no first date, joins that of its last date."""
    by_last_date = times["date_year"].groupby([plot, times["date_end_year"].round()]).transform("min")
    start_year = times["date_year"].fillna(by_last_date)
    dated_at_start = start_year.notna().groupby(plot).transform("any")
    return visit_numbers(plot, start_year.where(dated_at_start, times["date_end_year"]), years)
