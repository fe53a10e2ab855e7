"""The hectares that each plot stands for. An area that several plots repeat is counted once."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.site.units import last_of_each_plot, plot_weights
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import group_numbers
from forest_core.tables.raw import name_rows


def share_areas(table: CheckedTable, area_of: str | None) -> CheckedTable:
    """Adds `share_ha`, the part of its stand's or stratum's area that a plot stands for."""
    if area_of == "stand" and table.has("plot") and not table.has("stand"):
        raise InputError("An area of each stand needs a column for `stand`. Choose one, or change `area_of`.")
    rows = table.rows
    if rows["area_ha"].isna().all():
        raise InputError(f"{table.describe('area')} holds no area. Choose another column for `area`, or none.")
    plots = last_of_each_plot(rows.assign(area_ha=rows.groupby("plot_number")["area_ha"].ffill()))
    level = area_of or _whose_area(table, plots)
    owner, weights = _owners(plots, level), plot_weights(plots)
    areas = plots["area_ha"].groupby(owner)
    shares = areas.transform("median") * weights / weights.groupby(owner).transform("sum")
    table = table.with_rows(rows.assign(share_ha=rows["plot_number"].map(shares.set_axis(plots["plot_number"]))))

    whose = "the whole file" if level == "stratum" and not table.has("stratum") else f"each {level}"
    shared = ", shared among the plots in it" if owner.duplicated().any() else ""
    reading = f"{table.describe('area')} is read as the area of {whose}{shared}: {shares.sum():,.1f} ha in all."
    if not area_of and len(plots) > 1 and plots["area_ha"].nunique() == 1:
        table = table.warn(f"{reading} It is the same in every row, so check this, and say whose area it is if not.")
    else:
        table = table.note(reading)
    if (differs := areas.transform("nunique") > 1).any():
        table = table.warn(f"One {level} has several areas in {name_rows(plots['row'][differs])}; the median is used.")
    if (unknown := shares.isna()).any():
        table = table.warn(f"No area is known for {name_rows(plots['row'][unknown])}, so the hectares leave them out.")
    return table


def _whose_area(table: CheckedTable, plots: pd.DataFrame) -> str:
    """The widest level whose parts repeat one area."""
    if plots["area_ha"].nunique() <= 1:  # then only the kind of file can tell, and an inventory has plot areas
        is_list_of_stands = not table.has("plot") or (table.has("stand") and not table.has("plot_area"))
        return "stand" if is_list_of_stands else "stratum"
    finer = "stand_number" if table.has("stand") else "plot_number"
    if _repeats(plots.drop_duplicates(finer), "stratum_number", share=0.9):
        return "stratum"
    if table.has("stand", "plot") and (_repeats(plots, "stand_number", share=0.5) or plots["stand_number"].is_unique):
        return "stand"
    return "plot" if table.has("plot") else "stand"


def _owners(plots: pd.DataFrame, level: str) -> pd.Series:
    if level != "stand" or "stand" not in plots:
        return plots["stratum_number" if level == "stratum" else "plot_number"]
    # A stand label found in two strata with one area is one stand; with two areas, the numbers restart.
    named = plots.assign(name=group_numbers(plots, ["site_number", "stand"]))
    is_split = plots["area_ha"].nunique() > 1 and _repeats(named.drop_duplicates("stand_number"), "name", share=0.9)
    return named["name" if is_split else "stand_number"]


def _repeats(parts: pd.DataFrame, group: str, share: float) -> bool:
    """Whether at least `share` of the groups with several parts give them all the same area."""
    areas = parts.groupby(group)["area_ha"]
    return bool((areas.nunique()[areas.count() > 1] == 1).mean() >= share)
