"""Increment modeling: diameter growth of remeasured trees, and the stand grown forward."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.increment.result import IncrementResult

analyze: "Analyze[IncrementResult]" = CATALOG["increment"].analyze
