"""From the file's rows to each tree's fate, growth and competition."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.increment.competition import DECIMALS, with_competition
from forest_core.increment.long import is_long, pair_long
from forest_core.increment.losses import settle_losses
from forest_core.increment.pairs import ABSENT, ALIVE, DEAD, MIN_SURVIVORS, NO_ROW, REMOVED
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.species_groups import SpeciesGroups, with_species
from forest_core.increment.visits import check_basal_area
from forest_core.increment.wide import pair_wide
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import unit_numbers
from forest_core.tables.raw import name_rows
from forest_core.tables.status import require_meaning

SURVIVORS, DEATHS, REMOVALS, RECRUITS = "Survivors", "Deaths", "Harvested or out of sample", "Recruits"
EXCLUDED, CLOSING = "Excluded", "Rows that only close a period"
MISMATCHED_RATIO, MISMATCHED_SHARE, MISMATCHED_TREES = 0.85, 0.08, 5


@dataclass(frozen=True, eq=False)
class Census(CheckedTable):
    """A checked table with its trees followed through time."""

    starts: pd.DataFrame  # every tree alive at the start of a period, with its competition, `fate` and `end`
    standing: pd.DataFrame  # every tree alive at its plot's last visit
    reconciliation: pd.DataFrame
    groups: SpeciesGroups

    @property
    def survivors(self) -> pd.DataFrame:
        return self.starts[self.starts["fate"] == SURVIVORS].reset_index(drop=True)


def take_census(table: CheckedTable, settings: IncrementSettings) -> Census:
    table = require_meaning(table, dead_codes=settings.dead_codes, removed_codes=settings.removed_codes)
    table.require(len(table.rows), MIN_SURVIVORS, "trees")
    numbers = {f"{level}_number": unit_numbers(table, level) for level in ("plot", "tree")}
    table = with_species(table.with_rows(table.rows.assign(**numbers)))
    table, pairs, standing = (pair_long if is_long(table) else pair_wide)(table, settings)
    pairs = pairs.sort_values(["visit", "tree_number", "dbh_cm"], ignore_index=True)
    pairs["increment_cm_year"] = (pairs["dbh_end_cm"] - pairs["dbh_cm"]) / pairs["interval_years"]
    _refuse_mismatched_trees(table, pairs, settings)
    table, pairs = settle_losses(table, pairs, is_tallied(pairs["dbh_cm"], settings), settings.missing_trees)
    table, pairs = _settle_fates(table, pairs, settings)
    survivors = pairs[pairs["fate"] == SURVIVORS]
    table.require(len(survivors), MIN_SURVIVORS, "trees measured twice")
    _refuse_no_growth(table, survivors)

    groups = SpeciesGroups.of(survivors["species"], table.rows["species"], settings)
    starts = with_competition(groups.assign(pairs[is_tallied(pairs["dbh_cm"], settings)]))
    table = check_basal_area(table, starts)
    if overlooked := (starts["row"] == NO_ROW).sum():
        table = table.note(
            f"{overlooked:,} times, a tree has no DBH at a visit although it was alive. It still competes, with a DBH "
            "interpolated between its measurements (or else its last one), and its growth is taken across the gap."
        )
    return Census(
        **vars(table),
        starts=starts,
        standing=standing[is_tallied(standing["dbh_cm"], settings)].sort_values(["visit", "tree_number"]),
        reconciliation=_reconcile(table, pairs),
        groups=groups,
    )


def is_tallied(dbh_cm: pd.Series, settings: IncrementSettings) -> pd.Series:
    return dbh_cm.round(DECIMALS) >= settings.min_dbh_cm


def _refuse_mismatched_trees(table: CheckedTable, pairs: pd.DataFrame, settings: IncrementSettings) -> None:
    """Where rows pair different trees, leaving out only those that shrink would multiply the growth."""
    growth = pairs["increment_cm_year"][is_tallied(pairs["dbh_cm"], settings)].dropna()
    thinner = pairs["dbh_end_cm"] < MISMATCHED_RATIO * pairs["dbh_cm"]
    shrunk = pairs.loc[growth.index[(growth < settings.min_increment_cm_year) & thinner[growth.index]], "row"]
    if len(shrunk) >= max(MISMATCHED_TREES, MISMATCHED_SHARE * len(growth)):
        raise InputError(
            f"{len(shrunk) / len(growth):.0%} of the trees are far thinner at the next measurement "
            f"({name_rows(shrunk[shrunk != NO_ROW])}), so these are hardly the same trees. Check that trees were not "
            "renumbered, that no column was sorted alone or swapped, and that every date has the same unit. If the "
            "values are right, lower `min_increment_cm_year`."
        )


def _settle_fates(
    table: CheckedTable, pairs: pd.DataFrame, settings: IncrementSettings
) -> tuple[CheckedTable, pd.DataFrame]:
    """The first rule that fits decides. An excluded tree with a DBH at the start still competes."""
    end, growth, has_start = pairs["end"], pairs["increment_cm_year"], pairs["dbh_cm"].notna()
    tallied, timed = is_tallied(pairs["dbh_cm"], settings), pairs["interval_years"] > 0
    fast_cm_year = growth[tallied & timed & (pairs["row"] != NO_ROW)].quantile(0.95)
    lowest = settings.min_increment_cm_year
    highest = np.fmax(settings.max_increment_cm_year, settings.max_increment_multiple * fast_cm_year)
    slip = "Look for a slip in either DBH, or for a moved point of measurement."
    rules = [
        (pairs["row"] == NO_ROW, "", ""),
        (~has_start & pairs["faulty"], "it has a faulty cell, and no DBH at the start", ""),
        (~tallied & is_tallied(pairs["dbh_end_cm"], settings), RECRUITS, ""),
        (~has_start & pairs["dbh_end_cm"].isna(), "it has no DBH as a living tree", ""),
        (~tallied, f"thinner than {settings.min_dbh_cm:g} cm", ""),
        (end == DEAD, DEATHS, ""),
        (end == REMOVED, REMOVALS, ""),
        (end == ABSENT, "no tree of its plot was measured again", ""),
        (pairs["dbh_end_cm"].isna(), "alive, but with no DBH at the end", "If it died, give it a dead code."),
        (~timed, "the interval is missing or not positive", "Check the dates."),
        (growth.round(DECIMALS) < lowest, f"it shrinks by more than {-lowest:g} cm a year", slip),
        (growth.round(DECIMALS) > highest, f"it grows by more than {highest:.3g} cm a year", slip),
        (pairs[table.parts("input")].isna().any(axis=1), f"{table.describe('input')} is missing", "Fill it in."),
    ]
    rule = np.select([fits for fits, *_ in rules], list(range(len(rules))), -1)
    fate = pd.Series(SURVIVORS, index=pairs.index)
    for number, (_, outcome, remedy) in enumerate(rules):
        if outcome not in ("", RECRUITS, DEATHS, REMOVALS):
            # In a long file a newcomer's row also opens its next period, which has a fate of its own.
            opens_period = ~has_start & pairs["row"].duplicated(keep=False)
            left_out = pairs["row"][(rule == number) & ~opens_period]
            table, outcome = table.exclude(table.rows["row"].isin(left_out), outcome, remedy), EXCLUDED
        fate[rule == number] = outcome
    at_risk = timed & end.isin([ALIVE, DEAD]) & pairs["deaths_known"] & _opens_exposure(pairs)
    return table, pairs.assign(fate=fate, at_risk=at_risk)


def _opens_exposure(pairs: pd.DataFrame) -> pd.Series:
    """An overlooked tree that is measured later is already at risk over the whole gap."""
    return (pairs["row"] != NO_ROW) | pairs["dbh_end_cm"].isna()


def _refuse_no_growth(table: CheckedTable, survivors: pd.DataFrame) -> None:
    growth = survivors["increment_cm_year"]
    if growth.mean() <= 0 or np.ptp(growth) < 1e-9:
        problem = "do not grow on average" if growth.mean() <= 0 else "all grow by exactly the same amount"
        end = table.describe("dbh_end" if table.has("dbh_end") else "date")
        raise InputError(
            f"The trees {problem}. Check {table.describe('dbh')} and {end}, and that they are not swapped."
        )


def _reconcile(table: CheckedTable, pairs: pd.DataFrame) -> pd.DataFrame:
    """`trees` counts a tree once in each period; `rows` counts each row of the file once, and adds up to the file."""
    fates = [SURVIVORS, DEATHS, REMOVALS, RECRUITS]
    counted = pairs[pairs["fate"].isin(fates)]
    by_row = counted.drop_duplicates("row", keep="last").set_index("row")["fate"]
    rows = table.rows["row"].map(by_row).fillna(CLOSING).value_counts()
    trees = counted["fate"].value_counts()
    lines = [(fate, "", trees.get(fate, 0), rows.get(fate, 0)) for fate in fates]
    lines += [(EXCLUDED, why, n, n) for why, n in table.excluded.groupby("reason").size().items()]
    lines += [(CLOSING, "", 0, rows[CLOSING])] if CLOSING in rows else []
    return pd.DataFrame(lines, columns=["fate", "reason", "trees", "rows"])
