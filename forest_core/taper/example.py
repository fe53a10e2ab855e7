"""Simulated pines in the image of the paper: two provenances, measured at 0.2 m, 1.2 m and then every 2 m."""

import numpy as np
import pandas as pd

BREAST_HEIGHT_M = 1.2
PAPER_TREES, PAPER_GANGWON_TREES = 2197, 1155


def simulate_sections(trees: int = 300, seed: int = 1) -> pd.DataFrame:
    """Each stem is a bole, a crown and a butt swell of its own, which is the form of none of the candidates."""
    random = np.random.default_rng(seed)
    gangwon = np.arange(trees) < trees * PAPER_GANGWON_TREES / PAPER_TREES
    dbh_cm = np.clip(random.normal(25.3, 7.7, trees), 6.5, 50).round(1)
    height_m = BREAST_HEIGHT_M + np.where(gangwon, 23.5, 20.5) * np.exp(random.normal(0, 0.11, trees) - 9.5 / dbh_cm)
    height_m = np.clip(height_m, 6, 26.2).round(1)
    bole = np.where(gangwon, 0.52, 0.58) + 0.07 * (dbh_cm / height_m - 1.6) + random.normal(0, 0.075, trees)
    crown_base = np.clip(random.normal(np.where(gangwon, 0.64, 0.57) - 0.004 * (dbh_cm - 25), 0.07), 0.3, 0.85)
    swell = np.exp(random.normal(np.log(0.24), 0.3, trees))

    ladder_m = np.r_[0.2, np.arange(BREAST_HEIGHT_M, 27)]
    to_tip_m = height_m[:, None] - ladder_m
    tree, rung = np.nonzero((to_tip_m > 0.5) & ((np.arange(len(ladder_m)) % 2 == 1) | (to_tip_m < 2) | (ladder_m < 1)))

    def form(at_m: "np.ndarray | float") -> np.ndarray:
        below_tip = 1 - at_m / height_m[tree]
        crown = np.tanh(1.6 * below_tip / (1 - crown_base[tree])) ** 0.5
        return below_tip ** bole[tree] * crown * (1 + swell[tree] * np.exp(-at_m / 0.55))

    at_m = ladder_m[rung]
    diameter_cm = dbh_cm[tree] * form(at_m) / form(BREAST_HEIGHT_M)
    diameter_cm += (rung != 1) * random.normal(0, 0.12 + 0.01 * diameter_cm)
    bark_cm = (0.12 + diameter_cm * (0.012 + 0.045 * np.exp(-at_m / 3.5))) * random.lognormal(0, 0.15, len(tree))
    return pd.DataFrame(
        {
            "region": np.where(gangwon, "Gangwon", "Central")[tree],
            "tree": tree + 1,
            "dbh_cm": dbh_cm[tree],
            "height_m": height_m[tree],
            "section_height_m": at_m.round(1),
            "section_diameter_cm": diameter_cm.clip(min=0.5).round(1),
            "bark_cm": bark_cm.round(2),
        }
    )
