"""Increment modeling: diameter growth of remeasured trees, and the stand grown forward."""

from forest_core.analysis.catalog import CATALOG

analyze = CATALOG["increment"].analyze
