"""Taper explorer: stem profile models compared, and any tree's diameters and volumes."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.taper.result import TaperResult

analyze: "Analyze[TaperResult]" = CATALOG["taper"].analyze
