"""Random splits that keep each tree, plot or stand whole."""

import numpy as np


def split_units(units: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """For each row, the part (from 0) that its unit is dealt to."""
    distinct, position = np.unique(units, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % parts)[position]


def validation_rows(units: np.ndarray, seed: int, parts: int = 5) -> np.ndarray:
    """Mask of about one unit in `parts`; of single rows when they all belong to one unit."""
    several_units = units.min() != units.max()
    return split_units(units if several_units else np.arange(len(units)), parts, seed) == 0


def sample_rows(count: int, at_most: float, seed: int) -> np.ndarray:
    """Positions of all the rows, or of a random sample in their own order."""
    if count <= at_most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, int(at_most), replace=False))
