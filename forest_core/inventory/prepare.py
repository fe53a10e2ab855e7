"""A tree list's checks before it is turned into volumes."""

from forest_core.field.areas import with_area_shares
from forest_core.field.tree_list import check_tree_list, tree_list_schema
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.proportions import SLENDERNESS

TREE_LIST = tree_list_schema(is_to_grow=False)
TREES_FOR_A_MEDIAN = 20


def prepare_tree_list(table: CheckedTable, felled: CheckedTable, settings: InventorySettings) -> CheckedTable:
    _refuse_other_proportions(table, felled)
    table = check_tree_list(table, is_to_grow=False)
    if not table.has("area") or table.is_asking("plot_area"):
        return table
    table = with_area_shares(table)
    if (is_unknown := table.rows["share_ha"].isna()).any():
        raise table.refusal(Text.area_missing, is_unknown)
    return table


def _refuse_other_proportions(table: CheckedTable, felled: CheckedTable) -> None:
    if table.has("height") and felled.has("height") and table.rows["height_m"].count() >= TREES_FOR_A_MEDIAN:
        here = SLENDERNESS.median(table.rows)
        there = SLENDERNESS.median(felled.rows)
        if not 0.5 < here / there < 2:
            raise table.refusal(Text.unlike_the_felled_trees, here=here, there=there)
