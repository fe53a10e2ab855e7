"""Breeding selection: from a progeny trial's field book to the families and trees to keep."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.breeding.result import BreedingResult

analyze: "Analyze[BreedingResult]" = CATALOG["breeding"].analyze
