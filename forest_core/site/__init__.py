"""Site classification: guide curves against self-organising maps."""

from typing import TYPE_CHECKING

from forest_core.analysis.catalog import CATALOG, Analyze

if TYPE_CHECKING:
    from forest_core.site.result import SiteResult

analyze: "Analyze[SiteResult]" = CATALOG["site"].analyze
