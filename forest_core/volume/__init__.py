"""Volume shootout: equations against learners, on felled trees."""

from forest_core.analysis.catalog import CATALOG

analyze = CATALOG["volume"].analyze
