"""How single trees depart from a model's profile. That gives its band, and adjusts it to one measured diameter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.ndimage import map_coordinates

from forest_core.allometry.stems import Stems
from forest_core.allometry.taper_fitting import RESPONSE, relative_heights

GRID = np.linspace(0, 1, 31) ** 1.5  # relative heights, closest in the butt swell
BAND_LEVEL = 0.95
MAX_CLASSES, MIN_CLASS_SECTIONS = 12, 40
MIN_NOISE_SHARE = 0.1  # of the mean variance: a tape errs even where the trees of a small file happen to agree


@dataclass(frozen=True, eq=False)
class Departures:
    """Of (measured − held-out prediction) / DBH, along the relative height."""

    covariance: np.ndarray  # between the heights of `GRID`
    noise: float  # the variance that belongs to one measurement alone
    z: np.ndarray  # per section
    departure: np.ndarray

    @classmethod
    def of(cls, sections: pd.DataFrame, predicted_cm: np.ndarray) -> "Departures":
        """Sections come in order of tree, then height."""
        z = relative_heights(sections)
        departure = (sections[RESPONSE].to_numpy() - predicted_cm) / sections["dbh_cm"].to_numpy()
        curves = _on_grid(sections["tree_number"].to_numpy(), z, departure)
        covariance = curves.T @ curves / len(curves)
        variance = np.mean(departure**2)
        noise = max(variance - np.interp(z, GRID, np.diag(covariance)).mean(), MIN_NOISE_SHARE * variance, 1e-12)
        return cls(covariance, noise, z, departure)

    @cached_property
    def _limits(self) -> tuple[list[float], np.ndarray]:
        return limits_along(self.z, self.departure)

    def carried(self, from_z: np.ndarray, to_z: np.ndarray) -> np.ndarray:
        """The share of a departure measured at one height to expect at another: its best linear predictor."""
        return self._between(from_z, to_z) / (self._between(from_z, from_z) + self.noise)

    def adjusted(self, stems: Stems, height_m: float, diameter_cm: float) -> Stems:
        """One stem, given its diameter at one height."""
        z, at_z = stems.heights_m[0] / stems.total_height_m, height_m / stems.total_height_m
        surprise_cm = diameter_cm - stems.diameter_at(height_m)
        return stems.with_diameters(stems.diameters_cm + self.carried(at_z, z) * surprise_cm)

    def band_cm(self, stems: Stems, dbh_cm: float, measured_at_m: float | None = None) -> np.ndarray:
        """Low and high diameters at one stem's knots; narrower once a diameter has been measured."""
        z = stems.heights_m[0] / stems.total_height_m
        middles, limits = self._limits
        reach = np.array([np.interp(z, middles, limit) for limit in limits])
        if measured_at_m is not None:
            at_z = measured_at_m / stems.total_height_m
            reach *= np.sqrt(1 - self.carried(at_z, z) * self.carried(z, at_z))
        return np.where(z < 1, stems.diameters_cm[0] + dbh_cm * reach, 0).clip(min=0)

    def _between(self, one_z: np.ndarray, other_z: np.ndarray) -> np.ndarray:
        steps = [np.interp(z, GRID, np.arange(len(GRID))) for z in np.broadcast_arrays(one_z, other_z)]
        return map_coordinates(self.covariance, steps, order=1, mode="nearest")


def limits_along(x: np.ndarray, departure: np.ndarray) -> tuple[list[float], np.ndarray]:
    """The middles of classes of `x`, and the band's (low, high) × classes."""
    classes = np.array_split(np.argsort(x), int(np.clip(len(x) // MIN_CLASS_SECTIONS, 1, MAX_CLASSES)))
    tails = [(1 - BAND_LEVEL) / 2, (1 + BAND_LEVEL) / 2]
    limits = [np.quantile(departure[part], tails, method="weibull") for part in classes]
    return [x[part].mean() for part in classes], np.transpose(limits)


def _on_grid(tree: np.ndarray, z: np.ndarray, departure: np.ndarray) -> np.ndarray:
    """Trees × `GRID`: straight lines between the sections, level below them, and fading to nothing at the tip."""
    _, first, position = np.unique(tree, return_index=True, return_inverse=True)
    lowest, highest = z[first, None], np.maximum.reduceat(z, first)[:, None]
    wanted = 2 * np.arange(len(first))[:, None] + GRID.clip(lowest, highest)
    return np.interp(wanted, 2 * position + z, departure) * np.minimum((1 - GRID) / (1 - highest), 1)
