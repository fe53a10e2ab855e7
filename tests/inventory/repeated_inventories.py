"""Inventories of a simulated forest whose true volume is known. Run as a module, it prints the manual's coverages."""

import numpy as np
import pandas as pd

from forest_core import inventory, volume
from forest_core.field.geometry import cross_section_m2

TREES_PER_PLOT, PLOT_AREA_M2 = 20, 200
FORM_OF_CLONES = np.array([0.96, 1.0, 1.05])


def trees_of(random, plots, per_plot):
    """Plots differ in size and in slenderness, and clones in form."""
    plot = np.repeat(np.arange(plots), per_plot)
    dbh_cm = 17 * np.exp(random.normal(0, 0.05, plots)[plot] + random.normal(0, 0.2, len(plot)))
    height_m = 1.3 + 34 * np.exp(-6 / dbh_cm + random.normal(0, 0.03, plots)[plot] + random.normal(0, 0.06, len(plot)))
    form = 0.62 * dbh_cm**-0.1 * FORM_OF_CLONES[plot % 3] * np.exp(random.normal(0, 0.08, len(plot)))
    trees = {"plot": plot, "clone": np.array(list("ABC"))[plot % 3], "dbh_cm": dbh_cm, "height_m": height_m}
    return pd.DataFrame(trees).assign(volume_m3=cross_section_m2(dbh_cm) * height_m * form)


TRUE_M3_HA = (
    trees_of(np.random.default_rng(0), 150_000, 10)["volume_m3"].mean() * TREES_PER_PLOT * 10_000 / PLOT_AREA_M2
)


def one_inventory(seed, model, felled_trees=30, plots=200):
    random = np.random.default_rng(seed + 1)
    felled = trees_of(random, felled_trees, 1).drop(columns="plot")
    standing = trees_of(random, plots, TREES_PER_PLOT).drop(columns="volume_m3")
    standing = standing.assign(height_m=standing["height_m"].where(standing.index % 7 == 0))
    if "stratum" not in model and model != "network":
        felled, standing = felled.drop(columns="clone"), standing.drop(columns="clone")
    return inventory.analyze(
        standing, using=volume.analyze(felled, models=model), plot_area_m2=PLOT_AREA_M2
    ).totals.iloc[-1]


def coverages(runs, model):
    """The share of the intervals that hold the truth: with every part, and with the sampling alone."""
    found = pd.DataFrame(one_inventory(seed, model) for seed in range(runs))
    miss_percent = 100 * (found["mean_m3_ha"] - TRUE_M3_HA).abs() / found["mean_m3_ha"]
    return (miss_percent <= found["error_percent"]).mean(), (miss_percent <= found["sampling_error_percent"]).mean()


if __name__ == "__main__":
    for model in ("schumacher_hall", "schumacher_hall_by_stratum", "network"):
        print(model, *(f"{share:.1%}" for share in coverages(400, model)), flush=True)
