"""Volume shootout: equations against learners, on felled trees."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.volume.result import VolumeResult

analyze: "Analyze[VolumeResult]" = CATALOG["volume"].analyze
