"""Simulated eucalypt stands in the image of the paper: its curve, ages and ranges, and a known true site index."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import cross_section_m2

PAPERS_SLOPE, INDEX_AGE_MONTHS = -29.236196, 72
LAST_AGE_SHARES = {36: 0.01, 48: 0.25, 60: 0.21, 72: 0.13, 84: 0.20, 96: 0.20}
PROJECTS = 8


def simulate_stands(stands: int = 750, seed: int = 1) -> pd.DataFrame:
    """Each stand is measured about yearly from 36 months on. The analysis never reads `true_site_index_m`."""
    visits, last_age = _every_visit(stands, seed)
    return visits[visits.pop("visit_months") <= last_age].reset_index(drop=True)


def simulate_next_year(stands: int = 750, seed: int = 1) -> pd.DataFrame:
    """The next measurement of those same stands that were not yet 96 months old."""
    visits, last_age = _every_visit(stands, seed)
    return visits[visits.pop("visit_months") == last_age + 12].reset_index(drop=True)


def _every_visit(stands: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(seed)
    ages = list(LAST_AGE_SHARES)
    stand, visit_months = np.repeat(np.arange(stands), len(ages)), np.tile(ages, stands)
    project = stand * PROJECTS // stands

    def scatter(between_stands: float, between_visits: float) -> np.ndarray:
        return np.exp(random.normal(0, between_stands, stands)[stand] + random.normal(0, between_visits, len(stand)))

    site_index_m = np.clip(27.3 * np.exp(random.normal(0, 0.04, PROJECTS)[project]) * scatter(0.075, 0), 20.7, 35)
    age_months = np.clip(visit_months + random.uniform(-2, 2, len(stand)), ages[0], ages[-1]).round(1)
    height_m = site_index_m * np.exp(PAPERS_SLOPE * scatter(0.08, 0) * (1 / age_months - 1 / INDEX_AGE_MONTHS))
    stems = 1190 * np.exp(-0.0009 * age_months) * scatter(0.05, 0)
    diameter_cm = 14.3 * (height_m / 27.5) ** 0.7 * (stems / 1115) ** -0.3 * scatter(0.025, 0.005)
    basal_area = stems * cross_section_m2(diameter_cm)
    mean_height_m = 0.91 * height_m * scatter(0.015, 0.012)
    visits = pd.DataFrame(
        {
            "project": [f"P{number + 1}" for number in project],
            "stand": stand + 1,
            "area_ha": (4 + random.gamma(4, 4.9, stands)).round(2)[stand],
            "age_months": age_months,
            "dominant_height_m": (height_m * scatter(0, 0.018)).round(1),
            "mean_height_m": mean_height_m.round(1),
            "mean_diameter_cm": diameter_cm.round(1),
            "basal_area_m2_ha": basal_area.round(2),
            "density_trees_ha": stems.round().astype(int),
            "volume_m3_ha": (0.49 * basal_area * mean_height_m * scatter(0.025, 0.01)).round(1),
            "true_site_index_m": site_index_m.round(2),
            "visit_months": visit_months,
        }
    )
    return visits, random.choice(ages, stands, p=list(LAST_AGE_SHARES.values()))[stand]
