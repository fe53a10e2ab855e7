"""A simulated half-sib trial of eucalypts in the image of the paper, whose true values are known."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import cross_section_m2

FAMILY_VARIANCE, PLOT_VARIANCE, WITHIN_PLOT_VARIANCE = 0.012, 0.004, 0.08  # in units of the squared mean volume
AGE_CORRELATION = 0.85
AGES = {3: (0.112, 1.35, 0.05), 6: (0.224, 1.5, 0.09)}  # years -> mean m³, m of height per cm of DBH, share dead


def simulate_progeny_trial(
    families: int = 140, blocks: int = 5, trees_per_plot: int = 5, seed: int = 1, with_truth: bool = False
) -> pd.DataFrame:
    """The true individual h² is 0.5. `with_truth` adds each tree's true family effect and breeding value."""
    random = np.random.default_rng(seed)
    block, family, tree = np.indices((blocks, families, trees_per_plot)).reshape(3, -1)

    def effects(variance: float, count: int) -> np.ndarray:
        """One row for each age."""
        covariance = variance * np.array([[1, AGE_CORRELATION], [AGE_CORRELATION, 1]])
        return random.multivariate_normal([0, 0], covariance, count, method="cholesky").T

    family_effect = effects(FAMILY_VARIANCE, families)[:, family]
    breeding_value = family_effect + effects(3 * FAMILY_VARIANCE, len(tree))
    ground = (
        effects(0.003, blocks)[:, block]
        + effects(PLOT_VARIANCE, blocks * families)[:, block * families + family]
        + effects(WITHIN_PLOT_VARIANCE - 3 * FAMILY_VARIANCE, len(tree))
    )
    build = effects(0.03**2, families)[:, family] + effects(0.07**2, len(tree))
    frailty = random.random(len(tree)) * random.uniform(0.5, 1.5, families)[family]

    visits = []
    for visit, (age_years, (mean_m3, slenderness, dead_share)) in enumerate(AGES.items()):
        relative_size = np.maximum(1 + breeding_value[visit] + ground[visit], 0.06)
        height_per_dbh = slenderness * relative_size**-0.16 * np.exp(build[visit])
        dbh_cm = (mean_m3 * relative_size / (0.43 * cross_section_m2(1.0) * height_per_dbh)) ** (1 / 3)
        alive = frailty > dead_share
        columns = {
            "block": block + 1,
            "family": [f"F{number + 1:03}" for number in family],
            "tree": tree + 1,
            "age_years": age_years,
            "dbh_cm": (dbh_cm * alive).round(1),
            "height_m": (dbh_cm * height_per_dbh * alive).round(1),
        }
        truth = {"true_family_effect_m3": family_effect[visit], "true_breeding_value_m3": breeding_value[visit]}
        visits.append(pd.DataFrame(columns | {name: mean_m3 * true for name, true in truth.items() if with_truth}))
    return pd.concat(visits, ignore_index=True)
