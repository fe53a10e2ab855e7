"""Bark thickness along the stem, for diameters and volumes under bark."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.allometry.stems import Stems
from forest_core.allometry.taper_fitting import RESPONSE, relative_heights, solve_linear, stacked
from forest_core.errors import FitError
from forest_core.models.least_squares import weighted_sum
from forest_core.models.stored import Floats, Stored

MIN_SECTIONS = 15
MIN_REACH = 0.5  # bark from the butt alone says nothing of its course up the stem


@dataclass(frozen=True, eq=False)
class Bark(Stored, kind="bark"):
    """Thickness = b0 + d (b1 + b2 √z + b3 z): a share of the diameter that changes up the stem."""

    estimates: Floats
    rmse_cm: float

    @classmethod
    def of(cls, sections: pd.DataFrame) -> "Bark | None":
        """None where the file has too little bark to tell."""
        if "bark_cm" not in sections:
            return None
        sections = sections[sections["bark_cm"] > 0]
        z, bark_cm = relative_heights(sections), sections["bark_cm"].to_numpy()
        if len(sections) < MIN_SECTIONS or np.ptp(z) < MIN_REACH:
            return None
        terms = stacked(_terms(sections[RESPONSE].to_numpy(), z))
        try:
            estimates = solve_linear(terms, bark_cm)
        except FitError:
            return None
        return cls(estimates, float(np.std(estimates @ terms - bark_cm)))

    def under(self, diameters_cm: np.ndarray, z: np.ndarray) -> np.ndarray:
        bark_cm = np.maximum(weighted_sum(_terms(diameters_cm, z), self.estimates), 0)
        return np.maximum(diameters_cm - 2 * bark_cm, 0)

    def peel(self, stems: Stems) -> Stems:
        return stems.with_diameters(self.under(stems.diameters_cm, stems.heights_m / stems.heights_m[:, -1:]))


def _terms(diameters_cm: np.ndarray, z: np.ndarray) -> list["np.ndarray | float"]:
    return [1.0, diameters_cm, diameters_cm * np.sqrt(z), diameters_cm * z]
