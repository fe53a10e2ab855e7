"""Breeding selection: from a progeny trial's field book to the families and trees to keep."""

from forest_core.analysis.catalog import CATALOG

analyze = CATALOG["breeding"].analyze
