"""Which rows of a tree list make one plot. Two plots taken as one double its volume, and one taken as two halves it."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.field.geometry import M2_PER_HA, cross_section_m2
from forest_core.inventory.settings import InventorySettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.guessing import genetic_kind
from forest_core.tables.identity import group_numbers, report_repeated_trees, trees_restart, varies_inside
from forest_core.tables.raw import name_rows

ONE_VISIT_YEARS = 0.4
RUNT_SHARE = 0.1  # of the usual number of rows in a plot
MAX_BASAL_AREA_M2_HA, MAX_WITHOUT_PLOTS_M2_HA = 150, 60
MOSTLY = 0.9


def check_plots(table: CheckedTable, settings: InventorySettings) -> CheckedTable:
    """Adds `plot_number`, `plot_area_m2` and `trees_ha`, which is what each row stands for."""
    labels = [name for name in ("site", "stand", "plot") if table.has(name)]
    table = table.with_rows(table.rows.assign(plot_number=group_numbers(table.rows, labels)))
    table = _number_plots(_fill_strata(table), labels, settings)
    _refuse_several_visits(table)
    table = _with_trees_per_ha(_with_plot_areas(table, settings))
    _refuse_crowded_plots(table)
    return _check_repeated_trees(table)


def _fill_strata(table: CheckedTable) -> CheckedTable:
    """A blank cell takes its plot's stratum, where the plot has only one."""
    for name in table.parts("stratum") if table.has("plot") else ():
        rows, is_blank = table.rows, table.rows[name] == ""
        if is_blank.any():
            by_plot = rows[name].mask(is_blank).groupby(rows["plot_number"])
            can_fill = is_blank & (by_plot.transform("nunique") == 1) & (not genetic_kind(name.partition(":")[2]))
            rows = rows.assign(**{name: rows[name].mask(can_fill, by_plot.transform("first"))})
            table = table.with_rows(rows.assign(stratum=join_labels(rows[part] for part in table.parts("stratum"))))
            if can_fill.any():
                table = table.note(f"Blank strata in {name_rows(rows['row'][can_fill])} were taken from their plots.")
    return table


def _number_plots(table: CheckedTable, labels: list[str], settings: InventorySettings) -> CheckedTable:
    rows = table.rows
    mixed = [name for name in table.parts("stratum") if rows.groupby("plot_number")[name].nunique().max() > 1]
    parting = [name for name in mixed if table.has("plot") and _parts_plots(table, name, labels, settings)]
    number = group_numbers(rows, [*parting, "plot_number"]) if parting else rows["plot_number"].to_numpy()
    table = table.with_rows(rows.assign(plot_number=number))
    sizes = pd.Series(number).value_counts()
    runts = rows["row"][rows["is_live"] & pd.Series(number).isin(sizes.index[sizes < RUNT_SHARE * sizes.median()])]
    slip = f"Some plots have far fewer rows than the rest ({name_rows(runts)}). Look for a mistyped plot or stratum."
    if parting:
        if (blank := rows["row"][(rows[parting] == "").any(axis=1)]).size:
            raise InputError(f"{table.describe('stratum')} is missing in {name_rows(blank)}, so their plot is unknown.")
        if len(runts) and not settings.plot_numbers and not any(trees_restart(table, name) for name in parting):
            raise InputError(f"{slip} If they are right, set `plot_numbers`.")
        table = table.note(f"Plot numbers restart in each stratum, which makes {len(sizes):,} plots.")
    return table.warn(slip) if len(runts) else table


def _parts_plots(table: CheckedTable, stratum: str, labels: list[str], settings: InventorySettings) -> bool:
    """Whether a plot number that is found in two of these strata is two plots."""
    header = stratum.partition(":")[2]
    is_mixed = varies_inside(table, stratum, labels)
    if settings.plot_numbers:
        return settings.plot_numbers == "restart_in_each_stratum" and not (is_mixed and genetic_kind(header))
    if not is_mixed and genetic_kind(header) and not trees_restart(table, stratum):
        raise InputError(
            f"Some plot numbers occur with more than one “{header}”. Set `plot_numbers` to restart_in_each_stratum if "
            "those are different plots, or to run_through if they are mixed plots."
        )
    return not is_mixed


def _refuse_several_visits(table: CheckedTable) -> None:
    rows = table.rows
    if not (table.has("date") or table.has("age")):
        return
    name, years = ("date", rows["date_year"]) if table.has("date") else ("age", rows["age_months"] / 12)
    by_plot = years.groupby(rows["plot_number"])
    is_later = years - by_plot.transform("min") > ONE_VISIT_YEARS
    # The trees of one plot can differ in age, but one tree cannot.
    if name == "age" and is_later.any() and table.has("tree"):
        is_later = years - years.groupby([rows["plot_number"], rows["tree"]]).transform("min") > ONE_VISIT_YEARS
    if is_later.any():
        uneven = " If the trees of one plot differ in age, choose the `tree` column too." * (name == "age")
        raise InputError(
            f"{table.describe(name)} shows more than one measurement of the same plot "
            f"({name_rows(rows['row'][is_later])}). Keep one measurement per plot in the file.{uneven}"
        )


def _with_plot_areas(table: CheckedTable, settings: InventorySettings) -> CheckedTable:
    rows = table.rows
    if not table.has("plot_area"):
        return table.with_rows(rows.assign(plot_area_m2=settings.plot_area_m2 or float("nan")))
    area_m2 = rows["plot_area_m2"].groupby(rows["plot_number"]).transform("max")
    conflicting = rows["row"][rows["plot_area_m2"] < area_m2 * (1 - 1e-6)]
    if len(conflicting) and not table.has("expansion"):
        raise InputError(
            f"{table.describe('plot_area')} differs within one plot ({name_rows(conflicting)}). Correct it. If plot "
            "numbers restart, choose the stand or stratum column too; nested plots need an `expansion` column."
        )
    if area_m2.isna().any():
        if not settings.plot_area_m2:
            raise InputError(
                f"{table.describe('plot_area')} is missing for whole plots ({name_rows(rows['row'][area_m2.isna()])}). "
                "Fill it in, or set `plot_area_m2`."
            )
        table = table.note(f"Plots with no area in the file were given {settings.plot_area_m2:g} m².")
    return table.with_rows(rows.assign(plot_area_m2=area_m2.fillna(settings.plot_area_m2 or 0)))


def _with_trees_per_ha(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    if not table.has("expansion"):
        return table.with_rows(rows.assign(trees_ha=M2_PER_HA / rows["plot_area_m2"]))
    if (lacking := rows["row"][rows["is_live"] & rows["expansion_trees_ha"].isna()]).size:
        raise InputError(f"{table.describe('expansion')} is missing for live trees ({name_rows(lacking)}). Fill it in.")
    return table.with_rows(rows.assign(trees_ha=rows["expansion_trees_ha"]))


def _refuse_crowded_plots(table: CheckedTable) -> None:
    rows = table.rows
    per_row = cross_section_m2(rows["dbh_cm"]) * rows["trees_ha"] * rows["is_live"]
    basal_area = per_row.groupby(rows["plot_number"]).sum().median()
    if basal_area > (MAX_BASAL_AREA_M2_HA if table.has("plot") else MAX_WITHOUT_PLOTS_M2_HA):
        plots = "" if table.has("plot") else " No column is chosen for `plot`, so many rows count as one plot."
        raise InputError(
            f"A typical plot would have {basal_area:,.0f} m²/ha of basal area, which is too much for a forest.{plots} "
            f"Check the plot labels, the plot area and the unit of {table.describe('dbh')}."
        )


def _check_repeated_trees(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    if not rows["trees_ha"].notna().any():
        return table
    if not table.has("plot"):
        table = table.warn("No column is chosen for `plot`, so each stand, or else the whole file, counts as one plot.")
    repeated = (
        (rows.duplicated(["plot_number", "tree"], keep=False) & (rows["tree"] != "")).mean() if table.has("tree") else 0
    )
    if repeated > MOSTLY:
        raise InputError(
            f"Nearly every label of {table.describe('tree')} occurs twice or more in its plot. Keep one measurement of "
            "each plot, and check the `plot` column. If these are the stems of a coppice, do not use the tree column."
        )
    return report_repeated_trees(table) if repeated else table
