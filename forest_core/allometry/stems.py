"""Stem profiles of many trees at once, as stacks of frustums."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.field.geometry import cross_section_m2

Diameter = Callable[[pd.DataFrame, np.ndarray], np.ndarray]
"""From n trees and (n, k) heights in m to (n, k) diameters in cm."""

# Knots lie closest where a stem bends most: in the butt swell, just above it, and at the tip.
BUTT_KNOTS_M = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1])
UPPER_KNOTS = (1 - np.cos(np.linspace(0, np.pi, 33))) / 2  # shares of the length above breast height
BREAST_KNOT = len(BUTT_KNOTS_M)
ROUNDING_CM = 1e-10


@dataclass(frozen=True, eq=False)
class Stems:
    """Straight lines between knots, so that volumes are exact and every question has one consistent answer.

    Heights to ask about come as one number, one per tree (n,), or several per tree (n, m). Those below the ground
    or above the tip count as the ground or the tip, and NaN gives NaN.
    """

    heights_m: np.ndarray  # (n, k), rising from the ground to the tip
    diameters_cm: np.ndarray  # (n, k)

    @classmethod
    def of(cls, diameter: Diameter, trees: pd.DataFrame, breast_height_m: float, known_from_m: float = 0) -> "Stems":
        """Below `known_from_m` the butt runs on straight, because equations flare or pinch where they saw no data."""
        total_m = trees["height_m"].to_numpy(float)[:, None]
        breast_m = np.minimum(breast_height_m, 0.9 * total_m)  # a seedling's knots must rise too
        butt_m = BUTT_KNOTS_M * np.minimum(breast_m / 1.1, 1)
        heights_m = np.hstack([butt_m, total_m - (total_m - breast_m) * (1 - UPPER_KNOTS)])
        diameters_cm = diameter(trees, heights_m)
        if known_from_m > 0:
            knot = max(int(np.searchsorted(BUTT_KNOTS_M, known_from_m + 1e-9)) - 1, 1)
            at_m, at_cm = heights_m[:, knot : knot + 2], diameters_cm[:, knot : knot + 2]
            swell_cm_per_m = np.maximum(-np.diff(at_cm) / np.diff(at_m), 0)
            diameters_cm[:, :knot] = at_cm[:, :1] + swell_cm_per_m * (at_m[:, :1] - heights_m[:, :knot])
        return cls._tapering(heights_m, diameters_cm)

    @classmethod
    def _tapering(cls, heights_m: np.ndarray, diameters_cm: np.ndarray) -> "Stems":
        """Never wider than lower down once above breast height, and zero at the tip."""
        diameters_cm = np.maximum(diameters_cm, 0.0)
        ground = diameters_cm[:, 0]  # where some equations are undefined
        diameters_cm[:, 0] = np.where(np.isfinite(ground), ground, diameters_cm[:, 1])
        diameters_cm[:, BREAST_KNOT:] = np.minimum.accumulate(diameters_cm[:, BREAST_KNOT:], axis=1)
        diameters_cm[:, -1] = 0
        return cls(heights_m, diameters_cm)

    def with_diameters(self, diameters_cm: np.ndarray) -> "Stems":
        """Other diameters at the same knots, such as those under bark, held to the same rules."""
        return self._tapering(self.heights_m, diameters_cm)

    def __len__(self) -> int:
        return len(self.heights_m)

    def take(self, positions: "np.ndarray | list[int] | slice") -> "Stems":
        return Stems(self.heights_m[positions], self.diameters_cm[positions])

    @property
    def total_height_m(self) -> np.ndarray:
        return self.heights_m[:, -1]

    @property
    def volume_m3(self) -> np.ndarray:
        """From the ground to the tip."""
        return self._volumes_below_knots_m3[:, -1]

    def diameter_at(self, heights_m: "np.ndarray | float") -> np.ndarray:
        return self._locate(*self._per_tree(heights_m))[2]

    def diameter_of(
        self, positions: np.ndarray, heights_m: np.ndarray, curve_cm: np.ndarray | None = None
    ) -> np.ndarray:
        """For sections in a long table: each one's tree by its position, and its height.

        `curve_cm`, from the smooth curve that gave the knots, is kept wherever it lies between the two around it.
        """
        knot, _, straight_cm = self._locate(positions, heights_m)
        if curve_cm is None:
            return straight_cm
        between = (self.diameters_cm.take(knot) > curve_cm) & (curve_cm > self.diameters_cm.take(knot + 1))
        return np.where(between, curve_cm, straight_cm)

    def volume_below(self, heights_m: "np.ndarray | float") -> np.ndarray:
        knot, above_knot_m, diameter_cm = self._locate(*self._per_tree(heights_m))
        partial_m3 = _frustum_m3(self.diameters_cm.take(knot), diameter_cm, above_knot_m)
        return self._volumes_below_knots_m3.take(knot) + partial_m3

    def height_at(self, diameter_cm: "np.ndarray | float") -> np.ndarray:
        """The highest point at which each stem is this thick; NaN where it never is. One diameter, or one per tree."""
        wanted_cm = np.broadcast_to(np.asarray(diameter_cm, dtype=float), len(self))
        thick_enough = self.diameters_cm[:, -2::-1] >= wanted_cm[:, None] - ROUNDING_CM
        knot = (np.arange(len(self)) + 1) * self.heights_m.shape[1] - 2 - thick_enough.argmax(axis=1)
        lower_cm, upper_cm = self.diameters_cm.take(knot), self.diameters_cm.take(knot + 1)
        share = np.divide(lower_cm - wanted_cm, lower_cm - upper_cm, out=np.ones(len(self)), where=lower_cm > upper_cm)
        share = share.clip(0, 1)
        heights_m = (1 - share) * self.heights_m.take(knot) + share * self.heights_m.take(knot + 1)
        return np.where(thick_enough.any(axis=1) & (wanted_cm >= 0), heights_m, np.nan)

    def _per_tree(self, heights_m: "np.ndarray | float") -> tuple[np.ndarray, np.ndarray]:
        positions = np.arange(len(self))
        return positions[:, None] if np.ndim(heights_m) == 2 else positions, np.asarray(heights_m, dtype=float)

    def _locate(self, positions: np.ndarray, heights_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The flat index of the knot below each height, the distance up from it, and the diameter there."""
        knots, total_m = self.heights_m.shape[1], self.total_height_m[positions]
        heights_m = np.clip(heights_m, 0, total_m)
        knot = np.searchsorted(self._end_to_end, 2 * positions + heights_m / total_m, side="right") - 1
        knot = np.clip(knot, positions * knots, (positions + 1) * knots - 2)
        above_knot_m = heights_m - self.heights_m.take(knot)
        share = above_knot_m / (self.heights_m.take(knot + 1) - self.heights_m.take(knot))
        lower_cm = self.diameters_cm.take(knot)
        return knot, above_knot_m, lower_cm + share * (self.diameters_cm.take(knot + 1) - lower_cm)

    @cached_property
    def _end_to_end(self) -> np.ndarray:
        """All the knots on one rising axis, so that one search serves every tree."""
        shares = np.nan_to_num(self.heights_m / self.heights_m[:, -1:])
        return (2 * np.arange(len(self))[:, None] + shares).ravel()

    @cached_property
    def _volumes_below_knots_m3(self) -> np.ndarray:
        volumes_m3 = np.zeros(self.heights_m.shape)
        pieces_m3 = _frustum_m3(self.diameters_cm[:, :-1], self.diameters_cm[:, 1:], np.diff(self.heights_m))
        np.cumsum(pieces_m3, axis=1, out=volumes_m3[:, 1:])
        return volumes_m3


def _frustum_m3(lower_cm: np.ndarray, upper_cm: np.ndarray, length_m: np.ndarray) -> np.ndarray:
    return cross_section_m2(1.0) / 3 * length_m * (lower_cm**2 + lower_cm * upper_cm + upper_cm**2)
