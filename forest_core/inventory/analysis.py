"""The inventory, from a checked tree list to a result."""

from collections.abc import Sequence

from forest_core.allometry.sources import TREE_MODELS
from forest_core.allometry.tree_models import TreeModel
from forest_core.analysis.definition import Analysis, Application
from forest_core.analysis.files import FileKind
from forest_core.inventory.example import example_model, simulate_inventory
from forest_core.inventory.model_set import ModelSet
from forest_core.inventory.plots import summarise_plots
from forest_core.inventory.prepare import TREE_LIST, TreeList, prepare_tree_list
from forest_core.inventory.result import Inventory
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.trees.amounts import measure_trees
from forest_core.tables.checked import CheckedTable
from forest_core.tables.limits import MAX_ROWS_TO_APPLY
from forest_core.threads import Progress, part_of


def take_inventory(
    table: CheckedTable, models: Sequence[TreeModel], settings: InventorySettings, progress: Progress
) -> Inventory:
    assert isinstance(table, TreeList)
    trees = measure_trees(table, ModelSet.of(models, settings), settings, part_of(progress, 0, 0.9))
    progress(0.9, "Adding up the plots")
    plots = summarise_plots(trees.table, trees.quantities)
    return Inventory(data=trees.table, settings=settings, models=trees.models.all, measured=trees, plots=plots)


APPLICATION = Application(
    FileKind(TREE_LIST, simulate_inventory, MAX_ROWS_TO_APPLY),
    prepare_tree_list,
    take_inventory,
    settings=tuple(InventorySettings.model_fields),
    takes_several_models=True,
    takes_a_plot_list=True,
)
ANALYSIS: Analysis[InventorySettings, Inventory] = Analysis(
    key="inventory",
    file=APPLICATION.file,
    settings=InventorySettings,
    models={},
    prepare=lambda table, settings: prepare_tree_list(table, settings, None),
    fit=lambda table, settings, progress: take_inventory(table, (), settings, progress),
    example_settings={"wood_density_g_cm3": 0.48, "bark_percent": 12},
    example_models=lambda: (example_model(),),
    model_kind=TREE_MODELS,
    without_a_fit=APPLICATION,
)
