"""The views of an inventory, for the pages that end in one."""

from collections.abc import Callable
from functools import partial

from forest_core.figures import inventory as figures
from forest_core.inventory.result import Inventory
from pages.components.results import show_chart, show_charts, show_table

TREE_LIST_NEEDS = (
    "One row per standing tree with its DBH or girth, and heights on at least some. Plot, plot area, stratum, "
    "stratum area and status codes make it an inventory."
)
PLOT_COLUMNS = [
    *("stand", "stratum", "plot", "volume_m3_ha", "density_trees_ha", "basal_area_m2_ha", "mean_diameter_cm"),
    *("mean_height_m", "dominant_height_m", "wood_in_plot_m3"),
]
TOTALS_COLUMNS = ["plots", "area_ha", "mean_m3_ha", "sampling_error_percent", "total_m3", "plots_needed"]


def inventory_views(inventory: Inventory) -> dict[str, Callable[[], None] | None]:
    return {
        "Totals": partial(_show_totals, inventory),
        "Plots": partial(_show_plots, inventory),
        "Trees": partial(_show_trees, inventory),
        "Other models": partial(_show_other_models, inventory),
    }


def _show_totals(inventory: Inventory) -> None:
    if inventory.totals.empty:
        show_chart(figures.diameter_distribution(inventory))
        return
    show_charts(figures.stratum_means(inventory), figures.diameter_distribution(inventory))
    reading = "Plots needed are for the target error, in that stratum alone or in the whole forest."
    show_table(inventory.totals, "inventory", reading=reading, columns=["scope", "stratum", *TOTALS_COLUMNS])
    if len(inventory.designs) > 1:
        reading = "Simple random sampling ignores the strata. It holds only if plots were spread in proportion to area."
        columns = ["design", *TOTALS_COLUMNS]
        show_table(inventory.designs, "sampling_designs", None, "What the strata gain", reading, columns)


def _show_plots(inventory: Inventory) -> None:
    show_table(inventory.plot_table, "plots", reading="Site classification can open this CSV.", columns=PLOT_COLUMNS)


def _show_trees(inventory: Inventory) -> None:
    if inventory.height_curves:
        show_chart(figures.heights(inventory))
        leaderboard, columns = inventory.height_curves.leaderboard, ["model", "rmse", "bias", "r2", "recommended"]
        show_table(leaderboard, "height_curves", inventory.labels, "Height curves", "On held-out trees, in m.", columns)
    reading = (
        "Nine trees in ten have their true volume between the low and the high figure; fewer, if they are extrapolated."
    )
    show_table(inventory.trees, "trees", title="Every tree", reading=reading)


def _show_other_models(inventory: Inventory) -> None:
    show_chart(figures.other_models(inventory))
    show_table(inventory.other_models, "totals_by_model", inventory.labels)
