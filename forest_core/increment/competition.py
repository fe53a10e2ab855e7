"""How crowded and how varied each tree's plot is."""

import numpy as np
import pandas as pd

from forest_core.field.stand import DECIMALS, basal_area_m2_ha, dbh_class

SIZE_CLASS_CM = 5


def with_competition(trees: pd.DataFrame) -> pd.DataFrame:
    """For living trees with `visit` (one plot at one time), `species`, `dbh_cm` and `expansion_trees_ha`."""
    visit, species = pd.factorize(trees["visit"])[0], pd.factorize(trees["species"])[0]
    dbh_cm, trees_ha = trees["dbh_cm"].to_numpy(), trees["expansion_trees_ha"].to_numpy()
    return trees.assign(**competition(visit, species, dbh_cm, trees_ha))


def competition(
    visit: np.ndarray, species: np.ndarray, dbh_cm: np.ndarray, trees_ha: np.ndarray
) -> dict[str, np.ndarray]:
    """Visits and species are numbered from 0."""
    area_m2_ha = basal_area_m2_ha(dbh_cm, trees_ha)
    plot_m2_ha = np.bincount(visit, area_m2_ha)
    return {
        "bal_m2_ha": _basal_area_of_larger_m2_ha(visit, dbh_cm.round(DECIMALS), area_m2_ha),
        "basal_area_m2_ha": plot_m2_ha[visit],
        "mean_basal_area_m2": (plot_m2_ha / np.bincount(visit, trees_ha))[visit],
        "species_diversity": _shannon(visit, species, area_m2_ha),
        "size_diversity": _shannon(visit, dbh_class(dbh_cm, SIZE_CLASS_CM), area_m2_ha),
    }


def _basal_area_of_larger_m2_ha(visit: np.ndarray, dbh_cm: np.ndarray, area_m2_ha: np.ndarray) -> np.ndarray:
    """Basal area of the plot's strictly thicker trees; equal diameters do not shade each other."""
    order = np.lexsort((-dbh_cm, visit))
    before = np.r_[0, np.cumsum(area_m2_ha[order])][:-1]
    opens_plot = np.diff(visit[order], prepend=-1) != 0
    opens_size = opens_plot | (np.diff(dbh_cm[order], prepend=0) != 0)
    larger = np.empty(len(order))
    larger[order] = np.maximum.accumulate(before * opens_size) - np.maximum.accumulate(before * opens_plot)
    return larger


def _shannon(visit: np.ndarray, kind: np.ndarray, area_m2_ha: np.ndarray) -> np.ndarray:
    """−Σ p ln p over the kinds' shares of basal area, summed tree by tree."""
    cell = pd.factorize(visit * (kind.max(initial=0) + 1) + kind)[0]
    plot_m2_ha, kind_m2_ha = np.bincount(visit, area_m2_ha)[visit], np.bincount(cell, area_m2_ha)[cell]
    return np.bincount(visit, area_m2_ha / plot_m2_ha * np.log(plot_m2_ha / kind_m2_ha))[visit]
