"""Follows each stem from one visit to the next: who stood, who grew in, and who died or was felled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from forest_core.field.expansion import with_expansion
from forest_core.field.keys import group_numbers, with_keys
from forest_core.field.partial_censuses import without_partial_censuses
from forest_core.field.repeats import drop_repeats, report_repeated_trees, set_aside, settle_copies
from forest_core.field.slips import check_sizes
from forest_core.field.status import ABSENT, ALIVE, DEAD, REMOVED, ask_about_codes_apart, has_code, with_states
from forest_core.field.visits import is_superseded, with_visits
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.answers import AUTOMATIC
from forest_core.tables.checked import CheckedTable
from forest_core.tables.wording import Text as CellText

MIN_MEASUREMENTS = 10
NO_ROW = 0  # of a stem that was overlooked at a visit
SHRUNK_SHARE = 0.85  # no stem is thinner than this share of its last DBH
SAME_POINT_M = 0.05


class Remeasured(NamedTuple):
    table: CheckedTable
    periods: pd.DataFrame  # a stem's row at one visit, with `dbh_end_cm`, `interval_years` and its state at the `end`
    standing: pd.DataFrame  # the living stems at each plot's last visit


def follow_stems(table: CheckedTable, min_dbh_cm: float = 0) -> Remeasured:
    """Each row gets an `entry` number, which its periods keep. A recruit's period has no DBH at the start."""
    table = _with_stems(_with_times(with_states(settle_copies(with_keys(table)))))
    table = _with_resprouts_as_new_stems(check_sizes(table))
    table = table.assign(entry=np.arange(1, len(table.rows) + 1))
    records = table.rows  # a row that is left out below still shows that its stem was alive
    table = drop_repeats(table, ["visit", "stem_number"], list(records.filter(["dbh_cm", "status"])))

    records = records[(records["state"] != ABSENT).groupby(records["visit"]).transform("any")]
    table, full_visits = without_partial_censuses(table, records)
    visits = records[records["visit"].isin(full_visits)].groupby("visit")
    visits = visits.agg(series=("series", "first"), years=("years", "median"))
    visits = visits[visits["series"].duplicated(keep=False)]
    if visits.empty:
        raise table.refusal(Text.no_remeasurement, causes=table.exclusions)
    table = table.exclude(~table.rows["series"].isin(visits["series"]), Text.measured_once)
    table = set_aside(table, ~table.rows["visit"].isin(visits.index), Text.not_visited)
    records = records[records["visit"].isin(visits.index)]

    table = _exclude_unmeasured(table, records)
    table.require(len(_measured(table.rows)), MIN_MEASUREMENTS, "measurements")
    table = with_expansion(table, _is_measured(table.rows), is_needed=True)
    periods, standing = _periods(_measured(table.rows), records, visits)
    table, periods = _settle_missing_stems(table, periods, min_dbh_cm)
    return Remeasured(table, periods, standing[~standing["is_superseded"]])


def _with_times(table: CheckedTable) -> CheckedTable:
    if "set" not in table.rows:
        table = table.require_values("date" if table.has("date") else "age").require_values("tree")
    table.require(table.rows["dbh_cm"].count(), MIN_MEASUREMENTS, "measurements")
    table = with_visits(table)
    rows = table.rows
    if "set" in rows and rows["years"][rows["set"] > 0].isna().all():
        table = table.ask(Text.no_interval, "interval_years").assign(years=rows["set"])
    return table.assign(is_superseded=is_superseded(table.rows))


def _with_stems(table: CheckedTable) -> CheckedTable:
    """Adds `stem_number`, and sorts by it. A tree with one row at each visit goes by its tree label alone."""
    rows = table.rows
    if "set" in rows:  # each line follows one stem
        own = ["series", "tree_number", *rows.filter(["stem"])]
        content = pd.util.hash_pandas_object(rows.filter(["set", "dbh_cm", "status"]), index=False)
        lines = rows.assign(content=content.groupby(rows["line"]).transform("sum")).drop_duplicates("line")
        table = table.exclude(
            rows["line"].isin(lines["line"][lines.duplicated([*own, "content"])]), Text.identical_repeat
        )
        table = report_repeated_trees(table)
        stem_number = group_numbers(table.rows.assign(place=pd.factorize(table.rows["line"])[0]), [*own, "place"])
    elif table.has("stem"):
        is_forked = rows.duplicated(["tree_number", "visit"]).groupby(rows["tree_number"]).transform("any")
        stem = rows["stem"].replace("", "1").where(is_forked, "")
        stem_number = group_numbers(rows.assign(stem=stem), ["tree_number", "stem"])
    else:
        stem_number = rows["tree_number"].to_numpy()
    return table.with_rows(
        table.rows.assign(stem_number=stem_number).sort_values(["stem_number", "visit"], kind="stable")
    )


def _with_resprouts_as_new_stems(table: CheckedTable) -> CheckedTable:
    """Also asks about a code whose trees are all far thinner than before, or all gone. Adds `resprouts`."""
    rows = table.rows
    by_stem = rows.groupby("stem_number")["dbh_cm"]
    earlier_cm = by_stem.shift().groupby(rows["stem_number"]).ffill()
    is_thinner = rows["dbh_cm"] < SHRUNK_SHARE * earlier_cm
    both_measured = rows["dbh_cm"].notna() & earlier_cm.notna()
    table = ask_about_codes_apart(table, Text.thinner_trees, "resprout_codes", is_thinner, both_measured)
    table = ask_about_codes_apart(table, Text.vanished_trees, "dead_codes", by_stem.bfill().isna(), earlier_cm.notna())

    is_new = has_code(table, "resprout_codes") & (rows["dbh_cm"] < earlier_cm)
    stem_number = (is_new | (rows["stem_number"].diff() != 0)).cumsum()
    table = table.assign(stem_number=stem_number, resprouts=stem_number.isin(stem_number[is_new] - 1))
    return table.note(Text.resprouts, is_new)


def _is_measured(rows: pd.DataFrame) -> pd.Series:
    return (rows["state"] == ALIVE) & rows["dbh_cm"].notna()


def _measured(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[_is_measured(rows)]


def _last_alive(records: pd.DataFrame) -> pd.Series:
    """Each stem's last visit alive. A stem seen later was alive before, whatever was written."""
    return records[records["state"] == ALIVE].groupby("stem_number")["visit"].max()


def _exclude_unmeasured(table: CheckedTable, records: pd.DataFrame) -> CheckedTable:
    """Rows with no living DBH stay only as the record of a stem's end."""
    rows = table.rows
    last_alive = rows["stem_number"].map(_last_alive(records))
    is_idle = ~_is_measured(rows) & ~(rows["visit"] > last_alive)
    is_coded = rows["state"].isin([DEAD, REMOVED])
    was_gone = (is_coded & last_alive.isna()).groupby(rows["row"]).transform("any")
    reasons = {
        Text.dead_at_start: is_idle & was_gone,
        Text.found_alive_later: is_idle & is_coded & ~was_gone,
        CellText.missing_value: is_idle & ~is_coded & ~was_gone,
    }
    for wording, where in reasons.items():
        where = table.rows["entry"].isin(rows["entry"][where])
        table = set_aside(table, where, wording, column=table.describe("dbh"))
    return table


def _periods(measured: pd.DataFrame, records: pd.DataFrame, visits: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The periods, and the stems that stand at the last visit."""
    last_alive = _last_alive(records)
    alive = _alive_at_each_visit(measured, last_alive, visits)
    endings = records[
        records["state"].isin([DEAD, REMOVED]) & (records["visit"] > records["stem_number"].map(last_alive))
    ]
    endings = endings.drop_duplicates("stem_number").set_index("stem_number")
    ending = alive["stem_number"].map(endings["state"]).astype(object).fillna(ABSENT).mask(alive["resprouts"], DEAD)
    next_visit_years = alive["visit"].map(visits.groupby("series")["years"].shift(-1))
    periods = alive.assign(
        end=np.where(alive["stem_number"].duplicated(keep="last"), ALIVE, ending),
        interval_years=alive["end_years"].fillna(next_visit_years) - alive["years"],
    )
    firsts = measured.drop_duplicates("stem_number")
    visit_before = visits.index.to_series().groupby(visits["series"]).shift()
    recruits = firsts.assign(
        visit=firsts["visit"].map(visit_before),
        dbh_cm=np.nan,
        dbh_end_cm=firsts["dbh_cm"],
        end=ALIVE,
        is_other_point=False,
        interval_years=np.nan,
    ).dropna(subset="visit")
    periods = pd.concat([periods[next_visit_years.notna()], recruits], ignore_index=True).astype({"visit": int})
    standing = alive[next_visit_years.isna()]
    return periods, standing.assign(carried=standing["entry"] == NO_ROW)


def _alive_at_each_visit(measured: pd.DataFrame, last_alive: pd.Series, visits: pd.DataFrame) -> pd.DataFrame:
    """Each measurement with the stem's next one, and a copy for every visit in between at which it was overlooked."""
    later = measured.groupby("stem_number").shift(-1)
    measured = measured.assign(
        row_end=later["row"],
        end_years=later["years"],
        dbh_end_cm=later["dbh_cm"],
        is_other_point=_is_other_point(measured, later),
    )
    first = visits.index.searchsorted(measured["visit"])
    spans = visits.index.searchsorted(later["visit"].fillna(measured["stem_number"].map(last_alive) + 1)) - first
    alive = measured.loc[measured.index.repeat(spans)]
    step = alive.groupby(level=0).cumcount().to_numpy()
    alive = alive.reset_index(drop=True)
    at = visits.iloc[np.repeat(first, spans) + step]
    years = alive["years"].where(step == 0, at["years"].to_numpy())
    share = (years - alive["years"]) / (alive["end_years"] - alive["years"])
    return alive.assign(
        row=alive["row"].where((step == 0) | ("set" in alive), NO_ROW),
        entry=alive["entry"].where(step == 0, NO_ROW),
        visit=at.index,
        years=years,
        dbh_cm=alive["dbh_cm"] + (share * (alive["dbh_end_cm"] - alive["dbh_cm"])).fillna(0),
    )


def _is_other_point(measured: pd.DataFrame, later: pd.DataFrame) -> pd.Series:
    """Whether the next DBH was taken at another height or on another stem, so that the difference is no growth."""
    is_other = later["is_other_point"].eq(True) if "is_other_point" in later else pd.Series(False, later.index)
    if "measuring_height_m" in later:
        is_other |= (later["measuring_height_m"] - measured["measuring_height_m"]).abs() > SAME_POINT_M + 1e-9
    if "stem" in later:
        is_other |= (later["stem"] != measured["stem"]) & (later["stem"].fillna("") != "") & (measured["stem"] != "")
    return is_other


def _settle_missing_stems(
    table: CheckedTable, periods: pd.DataFrame, min_dbh_cm: float
) -> tuple[CheckedTable, pd.DataFrame]:
    """Adds `presumed_dead`, and `deaths_known`, which is false where felling hides the deaths."""
    is_missing = (periods["end"] == ABSENT) & (periods["dbh_cm"] >= min_dbh_cm)
    where = table.rows["entry"].isin(periods["entry"][is_missing])
    answer = table.answers.missing_trees
    if answer == AUTOMATIC:
        choices = Choice.each("missing_trees", [DEAD, REMOVED])
        share_percent = 100 * is_missing.sum() / periods["dbh_cm"].count()
        table = table.ask(Text.missing_trees, "missing_trees", choices, where, share_percent=share_percent)
    were_felled = answer == REMOVED
    table = table.note(Text.missing_as_removed if were_felled else Text.missing_as_dead, where)
    return table, periods.assign(
        end=periods["end"].mask(is_missing, REMOVED if were_felled else DEAD),
        deaths_known=not were_felled or (periods["end"] == DEAD).any(),
        presumed_dead=is_missing & (not were_felled),
    )
