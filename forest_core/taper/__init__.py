"""Taper explorer: stem profile models compared, and any tree's diameters and volumes."""

from forest_core.analysis.catalog import CATALOG

analyze = CATALOG["taper"].analyze
