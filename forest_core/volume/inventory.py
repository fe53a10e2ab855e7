"""Puts the model in use to work on a tree list."""

import pandas as pd

from forest_core.inventory.calibration import Calibration, VolumeModel
from forest_core.inventory.example import simulate_tree_list
from forest_core.inventory.result import Inventory, take_inventory
from forest_core.models.equations import FittedEquation
from forest_core.models.strata import FittedPerStratum
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress
from forest_core.volume.equations import VolumeEquation
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.models import input_columns
from forest_core.volume.result import VolumeResult


def apply_to_tree_list(result: VolumeResult, table: CheckedTable, progress: Progress) -> Inventory:
    comparison = result.comparison
    calibration = Calibration(
        data=result.data,
        trees=result.trees,
        measured_m3=comparison.observed,
        held_out_m3=comparison.held_out[result.model].to_numpy(),
        models={
            key: VolumeModel(result.labels[key], comparison.fitted[key].predict, _needs(result, key))
            for key in dict.fromkeys([*comparison.eligible, result.model])
        },
        key=result.model,
        breast_height_m=result.settings.breast_height_m,
    )
    return take_inventory(table, calibration, result.settings, progress)


def _needs(result: VolumeResult, key: str) -> list[str]:
    fitted = result.comparison.fitted[key]
    fitted, strata = (fitted.pooled, ["stratum"]) if isinstance(fitted, FittedPerStratum) else (fitted, [])
    if isinstance(fitted, FittedEquation) and isinstance(fitted.equation, VolumeEquation):
        sizes = ["dbh_cm", "height_m"] if fitted.equation.needs_height else ["dbh_cm"]
        return [*sizes, *strata]
    return [*input_columns(result.data), *(["stratum"] if result.data.has("stratum") else [])]


def example_tree_list(plots: int = 18) -> pd.DataFrame:
    return simulate_tree_list(simulate_felled_trees(), ["project", "clone"], plot_area_m2=450, plots=plots)
