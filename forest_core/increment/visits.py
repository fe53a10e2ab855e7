"""Which rows were measured together, and how many trees per hectare each stands for."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.field.geometry import cross_section_m2
from forest_core.increment.schema import FIA_TREES
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import unit_numbers
from forest_core.tables.raw import name_rows
from forest_core.tables.roles import BASAL_AREA, INTERVAL

M2_PER_HA = 10_000
SAME_VISIT_YEARS = 0.5  # for a plot with no interval to judge by


def visit_numbers(plot: pd.Series, date_year: pd.Series, interval_years: pd.Series) -> pd.Series:
    """From 0, by plot and then by time. A census can take weeks, so only a gap of half an interval opens a new one."""
    shortest_years = interval_years.where(interval_years >= INTERVAL.plausible[0]).groupby(plot).transform("min")
    days = pd.DataFrame({"plot": plot, "date": date_year, "gap": (shortest_years / 2).fillna(SAME_VISIT_YEARS)})
    days = days.sort_values(["plot", "date"])
    opens = (days["plot"].diff() != 0) | (days["date"].diff() > days["gap"])
    return (opens.cumsum() - 1).reindex(plot.index)


def is_revisited(table: CheckedTable) -> pd.Series:
    """FIA gives a plot a new label at each visit, and only `stand` tells that it is the same ground."""
    rows = table.rows
    by_visit = [column.header.upper() for column in table.columns["plot"]] == [FIA_TREES["plot"]]
    if not (by_visit and table.has("stand", "date")):
        return pd.Series(False, index=rows.index)
    visit_year = rows.groupby("visit")["date_year"].transform("max")
    return visit_year < visit_year.groupby(unit_numbers(table, "stand")).transform("max")


def with_expansion(
    table: CheckedTable, dbh_cm: pd.Series, plot_area_m2: float | None, setting: str = "plot_area_m2"
) -> CheckedTable:
    """Fills `expansion_trees_ha` for every row with a size. A column beats the setting."""
    rows = table.rows
    columns = rows.reindex(columns=["expansion_trees_ha", "plot_area_m2"])
    trees_ha = columns["expansion_trees_ha"].fillna(M2_PER_HA / columns["plot_area_m2"])
    if plot_area_m2 is None and trees_ha.isna().all():
        raise InputError(
            f"Competition is counted per hectare, so the plot's size is needed. Set `{setting}`, "
            "or choose a column for `plot_area` or `expansion`."
        )
    filled = _from_like_size(trees_ha, dbh_cm, rows["visit"])
    if "dbh_end_cm" in rows and plot_area_m2 is None:  # or a plot that lost every tree would lose its deaths too
        emptied = rows["dbh_end_cm"].isna().groupby(rows["visit"]).transform("all")
        filled = filled.fillna(_from_like_size(trees_ha, dbh_cm, 0).where(emptied))
    if (borrowed := filled.notna() & trees_ha.isna()).any():
        source = table.describe("expansion" if table.has("expansion") else "plot_area")
        table = table.note(
            f"{source} is blank in {name_rows(rows['row'][borrowed])}. It was taken from the tree nearest in size, "
            "in the same plot unless that has no tree left."
        )
    if plot_area_m2 is not None:
        if trees_ha.notna().any() and (unknown := filled.isna() & dbh_cm.notna()).any():
            table = table.note(f"The plot area of {plot_area_m2:g} m² was used for {name_rows(rows['row'][unknown])}.")
        filled = filled.fillna(M2_PER_HA / plot_area_m2)
    return table.with_rows(rows.assign(expansion_trees_ha=filled)).exclude(
        filled.isna() & dbh_cm.notna(),
        "no tree of its plot has a plot area or an expansion factor",
        "Fill it in, or give the plot area as a setting.",
    )


def _from_like_size(trees_ha: pd.Series, dbh_cm: pd.Series, visit: "pd.Series | int") -> pd.Series:
    """Nested plots give small and large trees different factors, so a plot's mean would not do."""
    if trees_ha.notna().all() or trees_ha.isna().all():
        return trees_ha
    trees = pd.DataFrame({"trees_ha": trees_ha, "dbh_cm": dbh_cm, "visit": visit}).dropna(subset="dbh_cm")
    trees = trees.sort_values(["dbh_cm", "trees_ha"])
    blank = trees[trees["trees_ha"].isna()].drop(columns="trees_ha")
    nearest = pd.merge_asof(blank, trees.dropna(), on="dbh_cm", by="visit", direction="nearest")
    return trees_ha.fillna(nearest["trees_ha"].set_axis(blank.index))


def check_basal_area(table: CheckedTable, trees: pd.DataFrame) -> CheckedTable:
    """A wrong unit or plot area would pass unseen into every competition index."""
    area_m2_ha = cross_section_m2(trees["dbh_cm"]) * trees["expansion_trees_ha"]
    typical_m2_ha = float(area_m2_ha.groupby(trees["visit"]).sum().median())
    text = (
        f"The typical plot has a basal area of {typical_m2_ha:,.3g} m²/ha, where closed forests have 10 to 80. "
        f"Check the plot area, and whether {table.describe('dbh')} is in mm or is a girth."
    )
    if typical_m2_ha > BASAL_AREA.plausible[1]:
        raise InputError(text)
    return table if BASAL_AREA.usual[0] <= typical_m2_ha <= BASAL_AREA.usual[1] else table.warn(text)
