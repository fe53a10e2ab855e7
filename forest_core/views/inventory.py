"""The tabs of an inventory."""

from functools import partial

import pandas as pd

from forest_core.figures import assortments as log_figures
from forest_core.figures import inventory as figures
from forest_core.inventory import tables
from forest_core.inventory.products.assortments import Assortments
from forest_core.inventory.quality import SHARES
from forest_core.inventory.result import Inventory
from forest_core.inventory.stands import WHOLE_FOREST
from forest_core.tables.names import readable
from forest_core.views.blocks import (
    Blocks,
    Charts,
    Download,
    Downloads,
    Fold,
    Pick,
    PickRow,
    Table,
    Tabs,
    Text,
    aside,
    download,
    starting_with,
)

LABELS = ["site", "stratum", "stand"]
FIGURES = ["age_months", "density_trees_ha", "basal_area_m2_ha", "mean_diameter_cm", "dominant_height_m"]
AMOUNTS = [
    "volume_m3_ha",
    "volume_error_percent",
    "total_m3",
    "biomass_t_ha",
    "mean_increment_m3_ha_year",
    "value_per_ha",
]
QUALITY = [f"{part}_percent" for part in SHARES]
TOTALS = ["plots", "area_ha", "mean_m3_ha", "basal_area_m2_ha", "sampling_error_percent", "total_m3", "plots_needed"]


def applied_tabs(inventory: Inventory) -> Tabs:
    has_rivals = inventory.other_models is not None and len(inventory.other_models) > 1
    per_hectare = inventory.is_per_hectare
    return {
        "Summary": _summary(inventory),
        "Stands": _stands(inventory) if per_hectare else None,
        "Over time": _over_time(inventory, inventory.by_date)
        if per_hectare and "measurement" in inventory.plots
        else None,
        "Products": _products(inventory, inventory.assortments) if inventory.assortments else None,
        "Stand and stock": _stock(inventory) if per_hectare else None,
        "Quality": _quality(inventory),
        "Plots": _plots(inventory),
        "Heights": _heights(inventory) if inventory.data.rows["height_estimated"].any() else None,
        "Trees": _trees(inventory),
        "Other models": _other_models(inventory) if has_rivals else None,
    }


def _filled(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """Those of the columns that hold anything."""
    return [name for name in columns if name in table and (table[name].notna() & table[name].ne("")).any()]


def _summary(inventory: Inventory) -> Blocks:
    if not inventory.is_per_hectare:
        yield figures.diameter_distribution(inventory)
        return
    summary = inventory.summary
    has_parts = summary[["model_error_percent", "height_error_percent"]].notna().any(axis=None)
    beside = figures.error_parts(inventory) if has_parts else figures.diameter_distribution(inventory, height=300)
    yield Charts([figures.stratum_means(inventory), beside])
    columns = _filled(summary, ["quantity", "mean", "std_error", "error_percent", "total"])
    reading = (
        "The standard error is that of the sampling alone. The error is half the interval, with all its known parts."
    )
    yield Table(summary, "summary", "The whole forest", reading, columns)
    if meanings := [amount.meaning for amount in inventory.measured.quantities.values()]:
        yield aside(" ".join(meanings))


def _stands(inventory: Inventory) -> Blocks:
    stands = inventory.stands
    marks = [name for name in stands.filter(["from_stratum_mean", "no_equation_percent"]) if stands[name].any()]
    columns = _filled(stands, [*LABELS, "area_ha", "plots", *marks, *AMOUNTS[:3], *FIGURES, *AMOUNTS[3:]])
    reading = "At the latest measurement. The CSV also has each error's parts, the products and your carried columns."
    yield Table(stands, "stands", "Each stand" if inventory.forest.has_stands else "Each stratum", reading, columns)
    reading = "Plots needed are for the target error, in that stratum alone or in the whole forest."
    totals = Table(inventory.totals, "inventory", "", reading, _filled(inventory.totals, ["scope", "stratum", *TOTALS]))
    reading = "Simple random sampling ignores the strata. It holds only if plots were spread in proportion to area."
    columns = _filled(inventory.designs, ["design", *TOTALS])
    designs = [Table(inventory.designs, "sampling_designs", "What the strata gain", reading, columns)]
    yield Fold(
        "The sample: strata, errors and plots needed", [totals, *(designs if len(inventory.designs) > 1 else [])]
    )
    yield download("Every quantity by stratum, with its errors", "estimates", lambda: inventory.estimates)


def _over_time(inventory: Inventory, by_date: pd.DataFrame | None) -> Blocks:
    assert by_date is not None
    options = starting_with(inventory.main_quantity, {name: readable(name) for name in inventory.quantities})
    yield Pick("quantity", "Quantity", options, partial(_one_quantity, inventory, by_date))


def _one_quantity(inventory: Inventory, by_date: pd.DataFrame, name: str) -> Blocks:
    def of_the_forest(table: pd.DataFrame, stem: str, title: str, reading: str, columns: list[str]) -> Table:
        rows = table[(table["quantity"] == name) & (table["scope"] == WHOLE_FOREST)]
        return Table(rows, stem, title, reading, _filled(rows, columns), saved=lambda: table)

    change = inventory.change
    charts = [figures.over_time(inventory, by_date, name)]
    yield Charts(charts if change is None else [*charts, figures.parts_of_change(inventory, change, name)])
    columns = [
        "measurement",
        "plots",
        "area_ha",
        "age_months",
        "mean",
        "std_error",
        "error_percent",
        "total",
        "mean_annual_increment",
    ]
    reading = "Of the plots and strata measured then. The CSV has every quantity and stratum."
    yield of_the_forest(by_date, "estimates_by_date", f"{readable(name)} at each measurement", reading, columns)
    if change is not None:
        reading = (
            "Change = growth + ingrowth − deaths − cut − not found. Its standard error is that of the paired plots."
        )
        if "growth" not in change:
            reading = "Its standard error is that of the paired plots. To split it, choose a column for `tree`."
        columns = ["from", "to", "plots", "years", "change", "std_error", "change_per_year", *figures.FATE_COLOURS]
        yield of_the_forest(change, "change", "Change on the permanent plots", reading, columns)


def _products(inventory: Inventory, assortments: Assortments) -> Blocks:
    totals = assortments.totals
    reading = "Products and waste add up to the stems above the stump."
    yield Table(totals, "product_totals", reading=reading, columns=totals.columns.drop("note"))
    for product, note in zip(totals["product"], totals["note"], strict=True):
        if note:
            yield aside(f"No {product}. {note}")
    yield PickRow("Draw the tree in row", assortments.large_tree_row, partial(_logs_of_a_tree, inventory, assortments))
    if inventory.is_per_hectare:
        by_stand = tables.products_by_stand(inventory, assortments)
        yield Table(by_stand, "products_by_stand", "By stand and species", columns=_filled(by_stand, list(by_stand)))
    yield Downloads(
        [
            Download("By DBH class", "products_by_dbh_class", lambda: assortments.by_class(inventory.dbh_classes_cm)),
            Download("By plot", "products_by_plot", lambda: inventory.products_by_plot),
            Download("Every log", "logs", lambda: assortments.logs),
        ]
    )


def _logs_of_a_tree(inventory: Inventory, assortments: Assortments, row: int) -> Blocks:
    charts = [log_figures.products_by_dbh(assortments, inventory.dbh_classes_cm)]
    if tree := assortments.one_tree(row):
        charts.insert(0, log_figures.logs_on_stem(*tree, row))
    else:
        yield Text(f"Row {row} of the file holds no live tree with a stem to cut.")
    yield Charts(charts)


def _stock(inventory: Inventory) -> Blocks:
    yield figures.diameter_distribution(inventory)
    table = tables.stand_and_stock(inventory)
    reading = "Per hectare of the whole forest. A class goes by its middle."
    yield Table(table, "stand_and_stock", "By species and DBH class", reading, _filled(table, list(table)))
    yield download(
        "The same for each stand", "stand_and_stock_by_stand", partial(tables.stand_and_stock, inventory, True)
    )


def _quality(inventory: Inventory) -> Blocks:
    if inventory.is_per_hectare:
        stands = inventory.stands
        columns = _filled(stands, [*LABELS, "plots", "density_trees_ha", "individuals_per_ha", *QUALITY])
        reading = (
            "Gaps and dead trees are shares of all places in the plots; broken and forked trees, of the live ones. "
            "The density counts each stem of a fork, and individuals count the tree once."
        )
        yield Table(stands, "stands", "How whole each stand is", reading, columns)
    if len(to_check := inventory.plots_to_check):
        columns = _filled(to_check, [*LABELS, "plot", "measurement", "reason"])
        yield Table(to_check, "plots_to_check", "Plots to measure again", columns=columns)
    else:
        yield Text("No plot stands out as one to measure again.")


def _plots(inventory: Inventory) -> Blocks:
    table = inventory.plot_table
    columns = _filled(
        table,
        [*LABELS, "plot", "measurement", *AMOUNTS[:1], *FIGURES, "mean_height_m", *AMOUNTS[1:], "wood_in_plot_m3"],
    )
    yield Table(table, "plots", reading="One row for each plot and date.", columns=columns)


def _heights(inventory: Inventory) -> Blocks:
    yield figures.heights(inventory)
    if not (heights := inventory.measured.heights):
        return
    columns = ["model", "rmse", "bias", "r2", "recommended"]
    yield Table(heights.comparison.leaderboard, "height_curves", "Height curves", "On held-out trees, in m.", columns)
    reading = "As fitted to all the measured heights. hb is breast height, and Hd the plot's dominant height."
    yield Table(heights.coefficients, "height_coefficients", "Their coefficients", reading)
    yield download(
        "The curves in use, as a table of equations", "height_equations", partial(heights.as_equations, inventory.data)
    )


def _trees(inventory: Inventory) -> Blocks:
    if len(unmatched := inventory.unmatched_trees):
        yield Table(unmatched, "unmatched_trees", "Trees with no equation", "They are missing from the totals.")
    trees, reading = inventory.trees, ""
    if "volume_low_m3" in _filled(trees[trees["is_live"]].head(1), ["volume_low_m3"]):
        reading = "Nine trees in ten lie between the low and the high volume; fewer, if they are extrapolated."
    yield Table(trees, "trees", "Every tree", reading)


def _other_models(inventory: Inventory) -> Blocks:
    shifts = inventory.other_models
    assert shifts is not None
    yield figures.other_models(inventory, shifts)
    yield Table(shifts, "totals_by_model")
