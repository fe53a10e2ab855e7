"""Inventory: from a list of standing trees, and any models, to a table of plots, stands and totals."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.inventory.result import Inventory

analyze: "Analyze[Inventory]" = CATALOG["inventory"].analyze
