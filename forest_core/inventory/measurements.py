"""Which visits to the plots make up one measurement of the forest, and which of them are the latest."""

import numpy as np
import pandas as pd

from forest_core.field.visits import intervals_years, number_visits
from forest_core.findings import Choice
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.dates import as_dates

BY_TIME, BY_ORDER, ONE = "by_time", "by_order", "one"
APART_YEARS = 0.9  # plots of one stand that were each measured once, this far apart, may be of two inventories


def with_measurements(table: CheckedTable) -> tuple[CheckedTable, pd.DataFrame]:
    """Numbers the visits from 0, and gives a row for each.

    That row has `ground` (the plot, whenever it was visited), `stand_number`, `years` (its date, or else its age),
    `measurement` (from 0), `previous` (the plot's visit before, or -1) and `is_latest`.
    """
    table = table.assign(visit=np.unique(table.rows["visit"].to_numpy(), return_inverse=True)[1])
    rows = table.rows
    by_visit = rows.assign(ground=rows.get("ground", rows["plot_number"])).groupby("visit")
    visits = by_visit[["ground", "stand_number"]].first().assign(years=by_visit["years"].median())
    in_order = visits.reset_index().sort_values(["ground", "years", "visit"]).set_index("visit", drop=False)
    visits["previous"] = in_order.groupby("ground")["visit"].shift(fill_value=-1)
    by_order = in_order.groupby("ground").cumcount().sort_index()
    if by_order.any():
        _require_times(table, visits)
        table, measurement, is_by_time = _of_permanent_plots(table, visits, by_order)
    else:
        table, measurement, is_by_time = _of_plots_measured_once(table, visits)
    visits = visits.assign(measurement=pd.factorize(measurement, sort=True)[0])
    visits["is_latest"] = ~visits.index.isin(visits["previous"])
    visits["is_outdated"] = visits["is_latest"] & _was_left_behind(table, visits, is_by_time)
    visits["is_latest"] &= ~visits["is_outdated"]
    is_lost = visits["is_outdated"] & by_order.any()
    table = table.warn(Text.missed_the_latest, is_lost.to_numpy()[rows["visit"]])
    return table.assign(measurement=visits["measurement"].to_numpy()[rows["visit"]]), visits


def _require_times(table: CheckedTable, visits: pd.DataFrame) -> None:
    rows = table.rows
    is_dated = rows["years"].notna().any() and "set" not in rows and "ground" not in rows
    if is_dated and rows["years"].isna().any():
        raise table.refusal(
            Text.time_needed, rows["years"].isna(), column=table.describe("date" if table.has("date") else "age")
        )
    if (is_twice := visits.dropna(subset="years").duplicated(["ground", "years"])).any():
        raise table.refusal(Text.visited_twice_at_once, rows["visit"].isin(is_twice.index[is_twice]))
    if table.has("date") and table.has("age"):
        times = visits.assign(age=rows.groupby("visit")["age_months"].median()).dropna(subset="age").groupby("ground")
        spans = times[["years", "age"]].max() - times[["years", "age"]].min()
        if len(gained := spans["age"][spans["years"] >= APART_YEARS]) and not gained.any():
            raise table.refusal(Text.age_stands_still)


def _of_permanent_plots(
    table: CheckedTable, visits: pd.DataFrame, by_order: pd.Series
) -> tuple[CheckedTable, pd.Series, bool]:
    """Dates settle it where the plots were measured in rounds. Ages cannot tell when stands were measured."""
    told, years = table.answers.measurements, visits["years"]
    if told == ONE:
        raise table.refusal(Text.not_one_measurement, table.rows["visit"].isin(visits.index[by_order > 0]))
    groupings = []
    if years.notna().all():
        together = number_visits(0 * visits["ground"], years, intervals_years(years, visits["ground"]))
        groupings = [
            one
            for one in (together, np.floor(years))
            if not pd.concat([one, visits["ground"]], axis=1).duplicated().any()
        ]
    if told == BY_TIME and not groupings:
        raise table.refusal(Text.no_common_times)
    in_rounds = [one for one in groupings if told == BY_TIME or _follow_each_other(one, visits)]
    if told == BY_ORDER or not in_rounds:
        return table.note(Text.totalled_by_order), by_order, False
    by_time = in_rounds[0]
    differs = pd.factorize(by_time, sort=True)[0] != by_order
    if told is None and not table.has("date") and differs.any():
        choices = Choice.each("measurements", [BY_TIME, BY_ORDER])
        table = table.ask(Text.ages_out_of_step, "measurements", choices)
    return table, by_time, True


def _follow_each_other(measurement: pd.Series, visits: pd.DataFrame) -> bool:
    """Whether each measurement but the first has plots of the one before it."""
    number = pd.factorize(measurement, sort=True)[0]
    follows = (visits["previous"] >= 0) & (number[visits["previous"]] == number - 1)
    return len(set(number[follows])) == number.max()


def _of_plots_measured_once(table: CheckedTable, visits: pd.DataFrame) -> tuple[CheckedTable, pd.Series, bool]:
    """Stands differ in age in any one inventory, but one stand does not."""
    told, years, as_one = table.answers.measurements, visits["years"], 0 * visits["ground"]
    if years.isna().any() or told in (ONE, BY_ORDER) or not (table.has("date") or table.has("stand") or told):
        return table, as_one, False
    apart = pd.Series(2 * APART_YEARS, years.index)
    in_stand = number_visits(visits["stand_number"], years, apart)
    has_several = in_stand.groupby(visits["stand_number"]).transform("nunique") > 1
    if told == BY_TIME:
        return table, number_visits(as_one, years, apart), True
    is_later = has_several & (in_stand > in_stand.groupby(visits["stand_number"]).transform("min"))
    choices = Choice.each("measurements", [BY_TIME, ONE])
    return (
        table.ask(Text.plots_of_other_years, "measurements", choices, is_later.to_numpy()[table.rows["visit"]]),
        as_one,
        False,
    )


def _was_left_behind(table: CheckedTable, visits: pd.DataFrame, is_by_time: bool) -> pd.Series:
    """Whether its stand, or with no stands its stratum, was measured again without it."""
    by_stand = visits.groupby("stand_number")
    if is_by_time:
        return visits["measurement"] < by_stand["measurement"].transform("max")
    usual_years = intervals_years(visits["years"], visits["ground"]).median()
    return (by_stand["years"].transform("max") - visits["years"] > usual_years / 2) & table.has("stand")


def measurement_labels(table: CheckedTable, visits: pd.DataFrame) -> pd.Series:
    """For each measurement, such as “2019”, “2021-03 to 2021-05” or “4.2 years”."""
    ends = visits.groupby("measurement")["years"].agg(["min", "max"])
    ordinals = "No. " + (ends.index.to_series() + 1).astype(str)
    if ends.isna().any(axis=None) or not (table.has("date") or table.has("age")):
        return ordinals
    if table.has("date"):
        first, last, unit = as_dates(ends["min"]).str[:7], as_dates(ends["max"]).str[:7], ""
    else:
        first, last, unit = ends["min"].map("{:.3g}".format), ends["max"].map("{:.3g}".format), " years"
    spans = first.where(first == last, first + " to " + last) + unit
    overlap = (ends["min"] <= ends["max"].shift()).any() or spans.duplicated().any()
    return ordinals + " (" + spans + ")" if overlap else spans
