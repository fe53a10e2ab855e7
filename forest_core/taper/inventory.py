"""Puts the model in use to work on a tree list, and cuts its stems into products."""

from functools import partial

import numpy as np
import pandas as pd

from forest_core.inventory.assortments import STEMS_AT_ONCE, Assortments, cut_into_products
from forest_core.inventory.calibration import Calibration, VolumeModel
from forest_core.inventory.example import simulate_tree_list
from forest_core.inventory.result import take_inventory
from forest_core.tables.checked import CheckedTable
from forest_core.taper.example import simulate_sections
from forest_core.taper.result import TaperResult
from forest_core.threads import Progress, in_parallel, part_of


def apply_to_tree_list(result: TaperResult, table: CheckedTable, progress: Progress) -> Assortments:
    settings = result.settings
    calibration = Calibration(
        data=result.data,
        trees=result.trees,
        measured_m3=result.trees["volume_m3"].to_numpy(),
        held_out_m3=result.accuracy.held_out_volumes_m3[result.model].to_numpy(),
        models={
            key: VolumeModel(result.labels[key], partial(_volumes_above_stump_m3, result, key), result.tree_columns)
            for key in dict.fromkeys([*result.comparison.eligible, result.model])
        },
        key=result.model,
        breast_height_m=settings.breast_height_m,
    )
    inventory = take_inventory(table, calibration, settings, part_of(progress, 0, 0.4))
    stems_of = partial(result.stems, under_bark=settings.logs_under_bark)
    return cut_into_products(inventory, stems_of, settings, part_of(progress, 0.4, 1))


def _volumes_above_stump_m3(result: TaperResult, key: str, trees: pd.DataFrame) -> np.ndarray:
    def volumes_m3(start: int) -> np.ndarray:
        stems = result.stems(trees.iloc[start : start + STEMS_AT_ONCE], key, result.settings.logs_under_bark)
        return stems.volume_m3 - stems.volume_below(result.settings.stump_height_m)

    return np.concatenate(in_parallel(volumes_m3, range(0, len(trees), STEMS_AT_ONCE)))


def example_tree_list(plots: int = 18) -> pd.DataFrame:
    felled = simulate_sections().drop_duplicates(["region", "tree"])
    return simulate_tree_list(felled, ["region"], plot_area_m2=800, plots=plots)
