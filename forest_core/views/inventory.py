"""The tabs of an inventory, and of one whose stems are cut into logs."""

from functools import partial

from forest_core.figures import assortments as log_figures
from forest_core.figures import inventory as figures
from forest_core.inventory.assortments import Assortments
from forest_core.inventory.result import Inventory
from forest_core.views.blocks import Blocks, Charts, PickRow, Table, Tabs, Text

PLOT_COLUMNS = [
    *("stand", "stratum", "plot", "volume_m3_ha", "density_trees_ha", "basal_area_m2_ha", "mean_diameter_cm"),
    *("mean_height_m", "dominant_height_m", "wood_in_plot_m3"),
]
TOTALS_COLUMNS = ["plots", "area_ha", "mean_m3_ha", "sampling_error_percent", "total_m3", "plots_needed"]


def inventory_tabs(inventory: Inventory) -> Tabs:
    return {
        "Totals": _totals(inventory),
        "Plots": _plots(inventory),
        "Trees": _trees(inventory),
        "Other models": _other_models(inventory),
    }


def assortment_tabs(assortments: Assortments) -> Tabs:
    return {"Products": _products(assortments), "Logs": _logs(assortments), **inventory_tabs(assortments)}


def _totals(inventory: Inventory) -> Blocks:
    if inventory.totals.empty:
        yield figures.diameter_distribution(inventory)
        return
    yield Charts([figures.stratum_means(inventory), figures.diameter_distribution(inventory)])
    reading = "Plots needed are for the target error, in that stratum alone or in the whole forest."
    yield Table(inventory.totals, "inventory", reading=reading, columns=["scope", "stratum", *TOTALS_COLUMNS])
    if len(inventory.designs) > 1:
        reading = "Simple random sampling ignores the strata. It holds only if plots were spread in proportion to area."
        yield Table(inventory.designs, "sampling_designs", "What the strata gain", reading, ["design", *TOTALS_COLUMNS])


def _plots(inventory: Inventory) -> Blocks:
    yield Table(inventory.plot_table, "plots", reading="Site classification can open this CSV.", columns=PLOT_COLUMNS)


def _trees(inventory: Inventory) -> Blocks:
    if curves := inventory.height_curves:
        yield figures.heights(inventory)
        columns = ["model", "rmse", "bias", "r2", "recommended"]
        yield Table(curves.leaderboard, "height_curves", "Height curves", "On held-out trees, in m.", columns)
    reading = (
        "Nine trees in ten have their true volume between the low and the high figure; fewer, if they are extrapolated."
    )
    yield Table(inventory.trees, "trees", "Every tree", reading)


def _other_models(inventory: Inventory) -> Blocks:
    yield figures.other_models(inventory)
    yield Table(inventory.other_models, "totals_by_model")


def _products(assortments: Assortments) -> Blocks:
    yield Table(assortments.by_product, "products")
    yield PickRow("Draw the tree in row", assortments.large_tree_row, partial(_logs_of_a_tree, assortments))


def _logs_of_a_tree(assortments: Assortments, row: int) -> Blocks:
    charts = [log_figures.products_by_dbh(assortments)]
    if tree := assortments.one_tree(row):
        charts.insert(0, log_figures.logs_on_stem(*tree, row))
    else:
        yield Text(f"Row {row} of the file holds no live tree.")
    yield Charts(charts)


def _logs(assortments: Assortments) -> Blocks:
    yield Table(assortments.by_dbh_class, "products_by_dbh_class", "By DBH class")
    yield Table(assortments.by_plot, "products_by_plot", "By plot")
    yield Table(assortments.logs, "logs", "Every log")
