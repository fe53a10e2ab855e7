"""A simulated inventory of the forest in which some felled trees grew."""

import numpy as np
import pandas as pd

TREES_PER_PLOT = 50
HEIGHT_EVERY = 4
GAP_SHARE = 0.04


def simulate_tree_list(
    felled: pd.DataFrame, stratum: list[str], plot_area_m2: float, plots: int = 18, seed: int = 2
) -> pd.DataFrame:
    """`felled` has one row per tree, and its strata are named by the `stratum` columns. Gaps have a DBH of zero."""
    random = np.random.default_rng(seed)
    strata = [trees for _, trees in felled.groupby(stratum)][:3]
    plot = np.repeat(np.arange(plots), TREES_PER_PLOT)
    parts = []
    for number, trees in enumerate(strata):
        own_plot = plot[plot % len(strata) == number]
        like = trees.iloc[random.integers(len(trees), size=len(own_plot))]
        size = random.normal(1, 0.04, plots)[own_plot] * random.normal(1, 0.03, len(like))
        tree = np.arange(len(like)) % TREES_PER_PLOT + 1
        is_gap = random.random(len(like)) < GAP_SHARE
        height_m = (like["height_m"] * np.sqrt(size)).round(1)
        parts.append(
            like[stratum].assign(
                area_ha=40.0 + 25 * number,
                plot=own_plot + 1,
                plot_area_m2=plot_area_m2,
                **{name: trees[name].median() for name in trees.columns.intersection(["age_years"])},
                tree=tree,
                dbh_cm=np.where(is_gap, 0, (like["dbh_cm"] * size).round(1)),
                height_m=height_m.where((tree % HEIGHT_EVERY == 1) & ~is_gap),
            )
        )
    return pd.concat(parts).sort_values(["plot", "tree"], ignore_index=True)
