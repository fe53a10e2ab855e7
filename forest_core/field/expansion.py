"""How many trees per hectare each row stands for, on fixed plots, nested plots, tallies and prism points."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import M2_PER_HA, cross_section_m2
from forest_core.field.stand import basal_area_m2_ha
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable
from forest_core.tables.roles import BASAL_AREA

MAX_BASAL_AREA_M2_HA = 150
MAX_WITHOUT_PLOTS_M2_HA = 60


def with_expansion(table: CheckedTable, is_live: pd.Series, is_needed: bool) -> CheckedTable:
    """Adds `count`, `plot_area_m2` and `expansion_trees_ha`. An expansion factor beats a prism's, and that an area.

    In a file with none of them the expansion is NaN, unless it `is_needed`.
    """
    table = _with_plot_areas(_with_counts(table, is_live))
    rows = table.rows.reindex(columns=["dbh_cm", "count", "visit", "expansion_trees_ha", "basal_area_factor_m2_ha"])
    table, per_row = _given_per_row(table)
    factor_m2_ha = rows["basal_area_factor_m2_ha"]
    if not table.has("plot_area"):
        factor_m2_ha = factor_m2_ha.fillna(factor_m2_ha.groupby(rows["visit"]).transform("max"))
    per_tree = (per_row / rows["count"]).fillna(factor_m2_ha / cross_section_m2(rows["dbh_cm"]))
    per_tree = per_tree.fillna(M2_PER_HA / table.rows["plot_area_m2"])

    borrowed = _from_like_size(per_tree, rows["dbh_cm"], rows["visit"])
    table = table.warn(Text.expansion_borrowed, is_live & per_tree.isna() & borrowed.notna())
    per_tree = borrowed
    if (given_m2_ha := _given_prism_factor_m2_ha(table)) and (is_unknown := is_live & per_tree.isna()).any():
        table = table.note(Text.prism_factor_given, is_unknown)
        per_tree = per_tree.fillna(given_m2_ha / cross_section_m2(rows["dbh_cm"]))
    if (area_m2 := table.answers.plot_area_m2) and (is_unknown := is_live & per_tree.isna()).any():
        if per_tree.notna().any():
            table = table.note(Text.plot_area_given, is_unknown, area_m2=area_m2)
        table = table.assign(plot_area_m2=table.rows["plot_area_m2"].fillna(area_m2))
        per_tree = per_tree.fillna(M2_PER_HA / area_m2)
    if (is_needed or per_tree.notna().any()) and not table.is_asking("plot_area"):
        table = table.ask(Text.no_plot_area, "plot_area_m2", where=is_live & per_tree.isna())
    table = table.assign(expansion_trees_ha=per_tree * rows["count"])
    return _check_basal_area(table, is_live)


def _given_prism_factor_m2_ha(table: CheckedTable) -> float | None:
    metric, imperial = table.answers.baf_m2_ha, table.answers.baf_ft2_acre
    if metric and imperial:
        raise table.refusal(Text.two_prism_factors)
    return imperial * BASAL_AREA.units["per_acre"] if imperial else metric


def _with_counts(table: CheckedTable, is_live: pd.Series) -> CheckedTable:
    if not table.has("count"):
        return table.assign(count=1.0)
    table = table.warn(Text.blank_counts, is_live & table.rows["count"].isna())
    return table.assign(count=table.rows["count"].fillna(1.0))


def _given_per_row(table: CheckedTable) -> tuple[CheckedTable, pd.Series]:
    rows = table.rows
    if not table.has("expansion"):
        return table, pd.Series(np.nan, rows.index)
    if table.answers.expansion_of is None:
        choices = Choice.each("expansion_of", ["tree", "row"])
        has_both = (rows["count"] != 1) & (rows["count"] > 0) & rows["expansion_trees_ha"].notna()
        table = table.ask(Text.expansion_and_count, "expansion_of", choices, has_both)
    is_per_tree = table.answers.expansion_of == "tree"
    return table, rows["expansion_trees_ha"] * rows["count"] if is_per_tree else rows["expansion_trees_ha"]


def _with_plot_areas(table: CheckedTable) -> CheckedTable:
    """A blank takes its plot's one area. Several areas in one plot are a slip, unless they are nested plots."""
    if not table.has("plot_area"):
        return table.assign(plot_area_m2=np.nan)
    rows = table.rows
    area_m2 = rows["plot_area_m2"]
    by_visit = area_m2.groupby(rows["visit"])
    largest_m2 = by_visit.transform("max")
    is_smaller = area_m2 < largest_m2 * (1 - 1e-6)
    if not is_smaller.any():
        has_own_factor = rows.filter(["expansion_trees_ha", "basal_area_factor_m2_ha"]).notna().any(axis=1)
        return table.assign(
            plot_area_m2=area_m2.fillna(largest_m2.mask(has_own_factor & table.has("basal_area_factor")))
        )
    if table.has("expansion"):
        return table
    is_in_most_plots = is_smaller.groupby(rows["visit"]).any().mean() > 0.5
    is_thinner = rows["dbh_cm"] <= rows["dbh_cm"].mask(is_smaller).groupby(rows["visit"]).transform("median")
    if is_in_most_plots and is_smaller.sum() > 1 and (is_thinner | rows["dbh_cm"].isna())[is_smaller].mean() > 0.9:
        return table.note(Text.nested_plots)
    raise table.refusal(Text.plot_area_differs, is_smaller)


def _from_like_size(trees_ha: pd.Series, dbh_cm: pd.Series, visit: pd.Series) -> pd.Series:
    """Fills blanks from the plot's tree nearest in size, because nested plots give each size its own factor."""
    is_blank = trees_ha.isna() & dbh_cm.notna()
    if not is_blank.any() or trees_ha.isna().all():
        return trees_ha
    trees = pd.DataFrame({"trees_ha": trees_ha, "dbh_cm": dbh_cm, "visit": visit}).dropna(subset="dbh_cm")
    trees = trees.sort_values(["dbh_cm", "trees_ha"])
    blank = trees[trees["trees_ha"].isna()].drop(columns="trees_ha")
    nearest = pd.merge_asof(blank, trees.dropna(), on="dbh_cm", by="visit", direction="nearest")
    return trees_ha.fillna(nearest["trees_ha"].set_axis(blank.index))


def _check_basal_area(table: CheckedTable, is_live: pd.Series) -> CheckedTable:
    """A wrong unit or plot area would pass unseen into every figure per hectare."""
    live = table.rows.loc[is_live, ["visit", "dbh_cm", "expansion_trees_ha"]].dropna()
    typical_m2_ha = basal_area_m2_ha(live["dbh_cm"], live["expansion_trees_ha"]).groupby(live["visit"]).sum().median()
    if not table.has("plot") and typical_m2_ha > MAX_WITHOUT_PLOTS_M2_HA:
        raise table.refusal(Text.crowded_without_plots, typical=typical_m2_ha)
    if typical_m2_ha > MAX_BASAL_AREA_M2_HA:
        raise table.refusal(Text.odd_basal_area, typical=typical_m2_ha)
    low, high = BASAL_AREA.usual
    is_odd = typical_m2_ha < low or typical_m2_ha > high
    return table.warn(Text.odd_basal_area, typical=typical_m2_ha) if is_odd else table
