"""Checks of the trees in a tree list. A tree that is lost or misread moves the total, so many of them refuse."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.inventory.plot_checks import check_plots
from forest_core.inventory.settings import InventorySettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.proportions import SLENDERNESS
from forest_core.tables.raw import name_rows
from forest_core.tables.status import has_code, require_meaning

MAX_EXCLUDED_SHARE, MAX_EXCLUDED_ANYWAY = 0.05, 3
TREES_FOR_A_MEDIAN = 20


def check_tree_list(table: CheckedTable, settings: InventorySettings, felled: pd.DataFrame) -> CheckedTable:
    """Adds `is_live`, `plot_number` and `trees_ha`. Gaps and dead trees stay: an empty plot is still a plot."""
    table = require_meaning(table, dead_codes=settings.dead_codes, dominant_codes=settings.dominant_codes)
    _refuse_other_proportions(table, felled)
    dbh_cm = table.rows["dbh_cm"]
    table = table.exclude(
        (dbh_cm > 5 * dbh_cm.quantile(0.9)) & (dbh_cm > 2 * felled["dbh_cm"].max()),
        f"{table.describe('dbh')} is many times that of the other trees",
        "Look for a slipped decimal mark.",
    )
    is_dead = has_code(table.rows, settings.dead_codes)
    rows = table.rows.assign(is_live=table.rows["dbh_cm"].notna() & ~is_dead)
    if table.has("planting_date", "date") and not table.has("age"):
        rows["age_months"] = 12 * (rows["date_year"] - rows["planting_date_year"])
    table = table.with_rows(rows)
    table.require(int(rows["is_live"].sum()), 1, "live tree with a DBH")
    if is_dead.any():
        table = table.note(f"{is_dead.sum():,} dead or missing trees count as no volume.")
    if (unmeasured := rows["row"][rows["dbh_cm"].isna() & ~is_dead]).size:
        table = (table.warn if table.has("status") else table.note)(
            f"{table.describe('dbh')} is blank or zero in {name_rows(unmeasured)}. These count as gaps, with no "
            "volume. If a live tree stands there, fill in its DBH."
        )
    return _account_for_losses(check_plots(table, settings))


def _refuse_other_proportions(table: CheckedTable, felled: pd.DataFrame) -> None:
    if table.has("height") and "height_m" in felled and table.rows["height_m"].count() >= TREES_FOR_A_MEDIAN:
        here, there = SLENDERNESS.median(table.rows), SLENDERNESS.median(felled)
        if not 0.5 < here / there < 2:
            raise InputError(
                f"The typical {SLENDERNESS.name} is {here:.2f} here and {there:.2f} in the felled trees. Check "
                f"{table.describe('dbh')} and {table.describe('height')} for {SLENDERNESS.causes}. If they are "
                "right, this forest needs felled trees of its own."
            )


def _account_for_losses(table: CheckedTable) -> CheckedTable:
    lost = table.excluded[table.excluded["faulty"].notna()] if "faulty" in table.excluded else table.excluded[:0]
    if lost.empty:
        return table
    empties_a_plot = table.has("plot") and not (lost["plot"].isin(table.rows["plot"]) | (lost["plot"] == "")).all()
    if empties_a_plot or len(lost) > max(MAX_EXCLUDED_SHARE * len(table.rows), MAX_EXCLUDED_ANYWAY):
        causes = " ".join(finding.text for finding in table.findings if finding.level == "excluded")
        raise InputError(
            f"Totals would be wrong without the rows that cannot be used. {causes} Every row needs its own labels, "
            "and a gap has a blank DBH."
        )
    return table.warn("Trees that were left out are missing from their plots, so the totals are too low by them.")
