"""From the file's rows to each tree's fate, growth and competition."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.field.remeasurements import MIN_MEASUREMENTS, NO_ROW, SHRUNK_SHARE, follow_stems
from forest_core.field.sheets.column_sets import leading_columns
from forest_core.field.stand import DECIMALS
from forest_core.field.status import ALIVE, DEAD, REMOVED
from forest_core.findings import Wording
from forest_core.increment.competition import with_competition
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.species_groups import SpeciesGroups, with_species
from forest_core.increment.wording import FATES, Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.wording import Text as CellText

SURVIVOR, DEATH, REMOVAL, RECRUIT, EXCLUDED, CLOSING = FATES
COUNTED_FATES = [SURVIVOR, DEATH, REMOVAL, RECRUIT]
MISMATCHED_SHARE, MISMATCHED_TREES = 0.08, 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Census(CheckedTable):
    """A checked table with its trees followed through time."""

    starts: pd.DataFrame  # every tree alive at the start of a period, with its competition, `fate` and `end`
    standing: pd.DataFrame  # every tree alive at its plot's last visit
    reconciliation: pd.DataFrame
    groups: SpeciesGroups

    @property
    def survivors(self) -> pd.DataFrame:
        return self.starts[self.starts["fate"] == SURVIVOR].reset_index(drop=True)


def prepare(table: CheckedTable, settings: IncrementSettings) -> Census:
    table.require(table.rows["row"].nunique(), MIN_MEASUREMENTS, "trees")
    table, periods, standing = follow_stems(with_species(table), settings.min_dbh_cm)
    periods = periods.sort_values(["visit", "stem_number", "dbh_cm"], ignore_index=True)
    periods["increment_cm_year"] = (periods["dbh_end_cm"] - periods["dbh_cm"]) / periods["interval_years"]
    _refuse_unlike_diameters(table, periods)
    _refuse_mismatched_trees(table, periods, settings)
    table, periods = _settle_fates(table, periods, settings)
    survivors = periods[periods["fate"] == SURVIVOR]
    table.require(len(survivors), MIN_MEASUREMENTS, "trees measured twice")
    _refuse_no_growth(table, survivors)

    groups = SpeciesGroups.of(survivors["species"], table.rows["species"], settings)
    starts = with_competition(groups.assign(periods[is_tallied(periods["dbh_cm"], settings)]))
    if overlooked := (starts["entry"] == NO_ROW).sum():
        table = table.note(Text.overlooked, times=overlooked)
    return Census(
        **vars(table),
        starts=starts,
        standing=standing[is_tallied(standing["dbh_cm"], settings)].sort_values(["visit", "stem_number"]),
        reconciliation=_reconcile(table, periods),
        groups=groups,
    )


def is_tallied(dbh_cm: pd.Series, settings: IncrementSettings) -> pd.Series:
    return dbh_cm.round(DECIMALS) >= settings.min_dbh_cm


def _refuse_unlike_diameters(table: CheckedTable, periods: pd.DataFrame) -> None:
    """For dates side by side, whose columns can be swapped or in different units."""
    columns = leading_columns(table)[1]
    ratio = (periods["dbh_end_cm"] / periods["dbh_cm"]).median()
    highest = 2 if len({column.unit for column in columns}) > 1 else 8
    if "set" in periods and (ratio < 0.99 or ratio > highest):
        read_as = ", ".join(f"“{column.header}” in {column.unit}" for column in columns)
        raise table.refusal(Text.growth_ratio, median=ratio, read_as=read_as)


def _refuse_mismatched_trees(table: CheckedTable, periods: pd.DataFrame, settings: IncrementSettings) -> None:
    """Where rows pair different trees, leaving out only those that shrink would multiply the growth."""
    compared = periods[is_tallied(periods["dbh_cm"], settings) & ~periods["is_other_point"]]
    compared = compared.dropna(subset="increment_cm_year")
    is_thinner = compared["dbh_end_cm"] < SHRUNK_SHARE * compared["dbh_cm"]
    shrunk = compared[is_thinner & (compared["increment_cm_year"] < settings.min_increment_cm_year)]
    if len(shrunk) >= max(MISMATCHED_TREES, MISMATCHED_SHARE * len(compared)):
        where = table.rows["entry"].isin(shrunk["entry"])
        raise table.refusal(Text.renumbered, where, share=len(shrunk) / len(compared))


def _settle_fates(
    table: CheckedTable, periods: pd.DataFrame, settings: IncrementSettings
) -> tuple[CheckedTable, pd.DataFrame]:
    """The first rule that fits decides. An excluded tree with a DBH at the start still competes."""
    end = periods["end"]
    growth = periods["increment_cm_year"]
    is_overlooked = periods["entry"] == NO_ROW
    tallied = is_tallied(periods["dbh_cm"], settings)
    timed = periods["interval_years"] > 0
    fast_cm_year = growth[tallied & timed & ~is_overlooked].quantile(0.95)
    lowest = settings.min_increment_cm_year
    highest = np.fmax(settings.max_increment_cm_year, settings.max_increment_multiple * fast_cm_year)
    rules: list[tuple[pd.Series, str | Wording, dict[str, object]]] = [
        (is_overlooked, "", {}),
        (~tallied & is_tallied(periods["dbh_end_cm"], settings), RECRUIT, {}),
        (~tallied, Text.too_thin, {"min_dbh_cm": settings.min_dbh_cm}),
        (end == DEAD, DEATH, {}),
        (end == REMOVED, REMOVAL, {}),
        (periods["dbh_end_cm"].isna(), Text.no_dbh_at_end, {}),
        (periods["is_other_point"], Text.other_point, {}),
        (~timed, Text.no_time, {}),
        (growth.round(DECIMALS) < lowest, Text.shrinks, {"limit": -lowest}),
        (growth.round(DECIMALS) > highest, Text.leaps, {"limit": highest}),
        (periods[table.parts("input")].isna().any(axis=1), CellText.missing_value, {"column": table.describe("input")}),
    ]
    rule = np.select([fits for fits, *_ in rules], list(range(len(rules))), -1)
    # A newcomer's measurement also opens its next period, which has a fate of its own.
    opens_period = periods["dbh_cm"].isna() & periods["entry"].duplicated(keep=False)
    fate = pd.Series(SURVIVOR, index=periods.index)
    for number, (_, outcome, values) in enumerate(rules):
        if isinstance(outcome, Wording):
            left_out = periods["entry"][(rule == number) & ~opens_period]
            table = table.exclude(table.rows["entry"].isin(left_out), outcome, **values)
        fate[rule == number] = EXCLUDED if isinstance(outcome, Wording) else outcome

    # An overlooked tree that is measured later is already at risk over the whole gap.
    opens_exposure = ~is_overlooked | periods["dbh_end_cm"].isna()
    at_risk = timed & end.isin([ALIVE, DEAD]) & periods["deaths_known"] & opens_exposure
    return table, periods.assign(fate=fate, at_risk=at_risk)


def _refuse_no_growth(table: CheckedTable, survivors: pd.DataFrame) -> None:
    growth = survivors["increment_cm_year"]
    if growth.mean() <= 0:
        raise table.refusal(Text.no_growth)
    if np.ptp(growth) < 1e-9:
        raise table.refusal(Text.equal_growth)
    if survivors["dbh_cm"].nunique() == 1:
        raise table.refusal(Text.one_dbh)


def _reconcile(table: CheckedTable, periods: pd.DataFrame) -> pd.DataFrame:
    """`trees` counts a tree once in each period; `rows` counts each row of the file once, and adds up to the file."""
    counted = periods[periods["fate"].isin(COUNTED_FATES)]
    fate_of_row = counted[counted["entry"].isin(table.rows["entry"])].groupby("row")["fate"].last()
    excluded = table.excluded[~table.excluded["row"].isin(fate_of_row.index)].drop_duplicates("row")
    closing = table.rows["row"][~table.rows["row"].isin([*fate_of_row.index, *excluded["row"]])].nunique()

    trees = counted["fate"].value_counts()
    rows = fate_of_row.value_counts()
    lines = [(fate, "", trees.get(fate, 0), rows.get(fate, 0)) for fate in COUNTED_FATES]
    rows_by_reason = excluded["reason"].value_counts()
    for reason, count in table.excluded_rows.groupby("reason").size().items():
        lines.append((EXCLUDED, reason, count, rows_by_reason.get(reason, 0)))
    if closing:
        lines.append((CLOSING, "", 0, closing))
    return pd.DataFrame(lines, columns=["fate", "reason", "trees", "rows"])
