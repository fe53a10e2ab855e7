"""The solids that a stem is made of."""

from typing import TypeVar

import numpy as np
import pandas as pd

M2_PER_HA = 10_000

Values = TypeVar("Values", float, np.ndarray, pd.Series)


def cross_section_m2(diameter_cm: Values) -> Values:
    return np.pi / 40_000 * diameter_cm**2


def smalian_volumes_m3(sections: pd.DataFrame, diameter_cm: pd.Series) -> pd.DataFrame:
    """Per `tree_number`: the `logs` between its sections, the `stump` as a cylinder and the `tip` as a cone.

    Sections come in order of height within each tree. The tip needs `height_m`.
    """
    tree, height_m = sections["tree_number"], sections["section_height_m"]
    area_m2 = cross_section_m2(diameter_cm)
    areas, heights = area_m2.groupby(tree), height_m.groupby(tree)
    total_height_m = sections["height_m"].groupby(tree).first() if "height_m" in sections else np.nan
    return pd.DataFrame(
        {
            "logs": (heights.diff() * (area_m2 + areas.shift()) / 2).groupby(tree).sum(),
            "stump": areas.first() * heights.first(),
            "tip": areas.last() * (total_height_m - heights.last()) / 3,
        }
    )


def huber_volumes_m3(logs: pd.DataFrame, diameter_cm: pd.Series) -> pd.Series:
    """Per `tree_number`: each log's length times its cross-section at mid-length."""
    return (logs["log_length_m"] * cross_section_m2(diameter_cm)).groupby(logs["tree_number"]).sum()
