"""Stand figures from trees: basal area, quadratic mean diameter, dominant height and DBH classes."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import Values, cross_section_m2

DOMINANTS_PER_HA = 100
DECIMALS = 6  # a converted unit must not break a tie, or move a tree across a class limit


def basal_area_m2_ha(dbh_cm: Values, trees_ha: Values) -> Values:
    """What each row adds to the basal area of its plot."""
    return cross_section_m2(dbh_cm) * trees_ha


def quadratic_mean_cm(basal_area_m2: Values, trees: Values) -> Values:
    """The DBH of the tree of mean basal area."""
    return (basal_area_m2 / trees / cross_section_m2(1.0)) ** 0.5


def dbh_class(dbh_cm: "pd.Series | np.ndarray", width_cm: float) -> np.ndarray:
    """Each tree's class from 0. A class includes its lower limit."""
    return (np.round(np.asarray(dbh_cm), DECIMALS) // width_cm).astype(int)


def dominance(trees: pd.DataFrame, plot: str) -> pd.Series:
    """How many of its `plot`'s 100 thickest trees per hectare each row stands for. The thickest always counts."""
    trees = trees[[plot, "count", "expansion_trees_ha"]].iloc[np.argsort(-trees["dbh_cm"].to_numpy(), stable=True)]
    per_tree_ha = trees["expansion_trees_ha"] / trees["count"]
    thicker_ha = trees.groupby(plot)["expansion_trees_ha"].cumsum() - trees["expansion_trees_ha"]
    room = np.floor((DOMINANTS_PER_HA - thicker_ha) / per_tree_ha + 0.5)
    dominants = room.mask((thicker_ha == 0) & (room < 1), 1).clip(0, trees["count"])
    return (dominants * per_tree_ha).fillna(0).sort_index()


def dominant_heights_m(heights_m: pd.Series, weights: pd.Series, plot: pd.Series) -> pd.Series:
    """For each plot, the mean of the known heights weighted by `dominance`; NaN where no dominant has one."""
    weights = weights.where(heights_m.notna())
    return (weights * heights_m).groupby(plot).sum() / weights.groupby(plot).sum()
