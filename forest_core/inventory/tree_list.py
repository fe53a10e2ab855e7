"""A list of standing trees: what it must hold, and its checks."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.inventory.settings import InventorySettings
from forest_core.tables import roles
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import group_numbers, identifying_columns, report_repeated_trees
from forest_core.tables.proportions import SLENDERNESS
from forest_core.tables.raw import name_rows
from forest_core.tables.schema import Field, Schema
from forest_core.tables.status import has_code, require_meaning

ONE_VISIT_YEARS = 0.4

TREE_LIST = Schema(
    fields=(
        Field(roles.SITE),
        Field(roles.STAND),
        Field(roles.PLOT),
        Field(roles.STRATUM, blank_allowed=True, combined=roles.STRATUM_PARTS),
        Field(roles.TREE, blank_allowed=True),
        Field(roles.STATUS, blank_allowed=True, aliases="obs code codigo"),
        Field(roles.DBH, required=True, blank_allowed=True, zero_is_blank=True),
        Field(roles.HEIGHT, blank_allowed=True, zero_is_blank=True, forgiving=True),
        Field(roles.PLOT_AREA, blank_allowed=True),
        Field(roles.AREA, blank_allowed=True),
        Field(roles.AGE, blank_allowed=True, forgiving=True),
        Field(roles.PLANTING_DATE, blank_allowed=True, forgiving=True),
        Field(roles.DATE, blank_allowed=True, forgiving=True),
        Field(roles.INPUT, blank_allowed=True),
    ),
    proportions=(SLENDERNESS,),
)


def check_tree_list(table: CheckedTable, settings: InventorySettings) -> CheckedTable:
    """Adds `plot_number` and `is_live`. Gaps and dead trees stay, because an empty plot is still a plot."""
    table = require_meaning(table, dead_codes=settings.dead_codes, dominant_codes=settings.dominant_codes)
    is_dead = has_code(table.rows, settings.dead_codes)
    rows = table.rows.assign(
        plot_number=group_numbers(table.rows, identifying_columns(table, "plot")),
        is_live=table.rows["dbh_cm"].notna() & ~is_dead,
    )
    if table.has("planting_date", "date") and not table.has("age"):
        rows["age_months"] = 12 * (rows["date_year"] - rows["planting_date_year"])
    table = table.with_rows(rows)
    table.require(int(rows["is_live"].sum()), 1, "live tree with a DBH")
    _refuse_several_visits(table)
    if is_dead.any():
        table = table.note(f"{is_dead.sum():,} dead or missing trees count as no volume.")
    if (unmeasured := rows["row"][rows["dbh_cm"].isna() & ~is_dead]).size:
        table = table.warn(
            f"{table.describe('dbh')} is blank or zero in {name_rows(unmeasured)}. These count as gaps, with no "
            "volume. If a live tree stands there, fill in its DBH."
        )
    if table.excluded.get("dbh_cm") is not None:
        table = table.warn("Trees that were left out are missing from their plots, so the totals are too low by them.")
    return _with_plot_areas(report_repeated_trees(table), settings)


def _refuse_several_visits(table: CheckedTable) -> None:
    """Two measurements of one plot would be added up into twice its volume."""
    rows = table.rows
    if table.has("date"):
        name, years = "date", rows["date_year"]
    elif table.has("age", "tree"):
        name, years = "age", rows["age_months"] / 12
    else:
        return
    by_plot = years.groupby(rows["plot_number"])
    if not (by_plot.max() - by_plot.min() > ONE_VISIT_YEARS).any():
        return
    # Trees of one plot can differ in age, but one tree cannot.
    visits = years.groupby([rows["plot_number"], *([rows["tree"]] if name == "age" else [])])
    later = rows["row"][years - visits.transform("min") > ONE_VISIT_YEARS]
    if len(later):
        raise InputError(
            f"{table.describe(name)} shows more than one measurement of the same plot ({name_rows(later)}). "
            "Keep one measurement per plot in the file."
        )


def _with_plot_areas(table: CheckedTable, settings: InventorySettings) -> CheckedTable:
    rows = table.rows
    if not table.has("plot_area"):
        return table.with_rows(rows.assign(plot_area_m2=settings.plot_area_m2 or float("nan")))
    by_plot = rows["plot_area_m2"].groupby(rows["plot_number"])
    area_m2: pd.Series = by_plot.transform("max")
    if (conflicting := rows["row"][rows["plot_area_m2"] < area_m2 * (1 - 1e-6)]).size:
        raise InputError(
            f"{table.describe('plot_area')} differs within one plot ({name_rows(conflicting)}). Correct it, or, if "
            "plot numbers restart, choose the stand or stratum column too."
        )
    if area_m2.isna().any():
        if not settings.plot_area_m2:
            raise InputError(
                f"{table.describe('plot_area')} is missing for whole plots ({name_rows(rows['row'][area_m2.isna()])}). "
                "Fill it in, or set `plot_area_m2`."
            )
        table = table.note(f"Plots with no area in the file were given {settings.plot_area_m2:g} m².")
    return table.with_rows(rows.assign(plot_area_m2=area_m2.fillna(settings.plot_area_m2 or 0)))
