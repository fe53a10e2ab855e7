"""Site classification: guide curves against self-organising maps."""

from forest_core.analysis.catalog import CATALOG

analyze = CATALOG["site"].analyze
