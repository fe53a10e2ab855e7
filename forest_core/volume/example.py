"""Simulated eucalypts in the image of the paper: 21 projects, 15 clones and 53 strata."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import cross_section_m2

PROJECTS, CLONES, STRATA = 21, 15, 53


def simulate_felled_trees(trees: int = 2307, seed: int = 1) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    stratum = np.sort(np.arange(trees) % STRATA)
    project, clone = stratum % PROJECTS, stratum % CLONES
    age_years = np.clip(random.uniform(3.2, 10, STRATA)[stratum] + random.integers(-1, 2, trees), 2.7, 11)
    dbh_cm = np.clip(7.2 * age_years**0.42 * random.normal(1, 0.24, trees), 4.5, 28.3)
    vigour = random.normal(0, 0.05, PROJECTS)[project] + random.normal(0, 0.05, trees)
    height_m = np.clip(1.3 + 23 * age_years**0.26 * np.exp(vigour - 8.2 / dbh_cm), 6.6, 33.8)
    form = (
        random.normal(0, 0.035, CLONES)[clone]
        + random.normal(0, 0.012, PROJECTS)[project]
        + 0.09 * np.log(age_years / 6)
        + 0.3 * np.exp(-dbh_cm / 5)
        - 0.004 * (dbh_cm - 15)
        + random.normal(0, 0.036, trees)
    )
    volume_m3 = cross_section_m2(dbh_cm) * height_m * 0.45 * np.exp(form)
    return pd.DataFrame(
        {
            "project": [f"P{number + 1:02}" for number in project],
            "clone": [f"C{number + 1:02}" for number in clone],
            "tree": np.arange(1, trees + 1),
            "age_years": age_years.round(1),
            "dbh_cm": dbh_cm.round(1),
            "height_m": height_m.round(1),
            "volume_m3": volume_m3.round(5),
        }
    )
