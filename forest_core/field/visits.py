"""When each row was measured, and which rows were measured together. A visit is one group of trees at one time."""

import numpy as np
import pandas as pd

from forest_core.field.keys import group_numbers
from forest_core.field.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.roles import INTERVAL

SAME_VISIT_YEARS = 0.4  # for a group in which nothing was measured twice


def number_visits(group: pd.Series, years: pd.Series, interval_years: "pd.Series | None" = None) -> pd.Series:
    """Each row's visit from 0, by group and then by time.

    A crew can take weeks or months, so only a gap of half the group's shortest remeasurement opens a new visit.
    """
    gap_years = pd.Series(SAME_VISIT_YEARS, group.index)
    if interval_years is not None:
        shortest_years = interval_years.where(interval_years >= INTERVAL.plausible[0]).groupby(group).transform("min")
        gap_years = (shortest_years / 2).fillna(gap_years)
    times = pd.DataFrame({"group": group, "years": years, "gap": gap_years}).sort_values(["group", "years"])
    opens = (times["group"].diff() != 0) | (times["years"].diff() > times["gap"])
    return (opens.cumsum() - 1).reindex(group.index)


def intervals_years(years: pd.Series, measured: pd.Series) -> pd.Series:
    """For each row, the time since the same tree or plot was last measured."""
    return years.sort_values(kind="stable").groupby(measured).diff().reindex(years.index)


def times_years(table: CheckedTable) -> pd.Series:
    """Each row's date, or else its age; NaN in a file with neither."""
    if table.has("date"):
        return table.rows["date_year"]
    return table.rows["age_months"] / 12 if table.has("age") else pd.Series(np.nan, table.rows.index)


def with_ages(table: CheckedTable) -> CheckedTable:
    """Fills blank ages from the dates of planting and of measurement, or from the age at the row's first date."""
    rows = table.rows
    given = rows["age_months"] if table.has("age") else pd.Series(np.nan, rows.index)
    if not table.has("date") or not given.isna().any():
        return table
    if table.has("planting_date"):
        planted_year = rows["planting_date_year"]
    elif "set" in rows and table.has("age"):
        planted_year = (rows["date_year"] - given / 12).groupby(rows["line"]).transform("first")
    else:
        return table
    computed = (12 * (rows["date_year"] - planted_year)).round(2)
    if table.has("age"):
        table = table.note(Text.ages_computed, given.isna() & computed.notna())
    table = table.derive("age", given.fillna(computed))
    return table.reject("age", table.rows["age_months"] < 1, Text.age_under_a_month)


def with_visits(table: CheckedTable) -> CheckedTable:
    """For trees in plots. Adds `visit`, and `series`: the visits through which a plot's trees are followed.

    A plot has one series, unless each of its periods has rows of its own with the dates side by side.
    """
    rows = table.rows
    if "set" not in rows:
        years = times_years(table)
        visit = number_visits(rows["plot_number"], years, intervals_years(years, rows["tree_number"]))
        return table.assign(years=years, series=rows["plot_number"], visit=visit)
    table, years = _times_side_by_side(table)
    start_years = rows["line"].map(years.iloc[:, 0])
    series = number_visits(rows["plot_number"], start_years, rows["line"].map(years.iloc[:, -1]) - start_years)
    table = table.assign(years=years.to_numpy()[years.index.get_indexer(rows["line"]), rows["set"]], series=series)
    return table.assign(visit=group_numbers(table.rows, ["series", "set"]))


def _times_side_by_side(table: CheckedTable) -> tuple[CheckedTable, pd.DataFrame]:
    """Lines down and sets across. Crews leave out the dates of dead trees and recruits, which their plot gives."""
    rows = table.rows
    sets = range(rows["set"].max() + 1)
    years = (
        rows.assign(years=times_years(table)).pivot(index="line", columns="set", values="years").reindex(columns=sets)
    )
    lines = rows.drop_duplicates("line").set_index("line").reindex(years.index)
    plot = lines["plot_number"]
    interval_years = lines["interval_years"] if table.has("interval") else pd.Series(np.nan, years.index)
    if len(sets) == 2:
        interval_years = interval_years.fillna(years[1] - years[0])
    is_dated = years.notna().any(axis=None)
    was_known = years.notna().all(axis=1) | interval_years.notna()

    if table.answers.interval_years:
        interval_years = interval_years.fillna(table.answers.interval_years)
    for blank in sets:
        for known in sets:
            peers = years[blank].groupby([plot, years[known].round()])
            years[blank] = (
                years[blank].fillna(peers.transform("median")) if years[known].notna().any() else years[blank]
            )
    period = [plot, years[0].round().fillna(years[sets[-1]].round()).fillna(0)]
    interval_years = interval_years.fillna(interval_years.groupby(period).transform("median"))
    start_years = (
        years[0].fillna(years[sets[-1]] - sets[-1] * interval_years) if is_dated else pd.Series(0.0, plot.index)
    )
    for number in sets:
        by_interval = start_years + number * interval_years if number else start_years
        years[number] = by_interval.fillna(years[number]) if len(sets) == 2 else years[number].fillna(by_interval)

    measured_twice = rows["dbh_cm"].groupby(rows["line"]).count() > 1
    is_filled = years.notna().all(axis=1) & measured_twice & ~was_known & (table.answers.interval_years is None)
    return table.note(Text.dates_from_plot, rows["line"].map(is_filled)), years


def is_superseded(rows: pd.DataFrame) -> pd.Series:
    """Whether a later series of the same ground exists. FIA gives a plot a new label at each visit."""
    ground = rows["ground"] if "ground" in rows else rows["plot_number"]
    last_years = rows.groupby("series")["years"].transform("max")
    return last_years < last_years.groupby(ground).transform("max")


def is_earlier_visit(rows: pd.DataFrame) -> pd.Series:
    return (rows["visit"] < rows.groupby("series")["visit"].transform("max")) | is_superseded(rows)
