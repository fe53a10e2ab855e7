"""A simulated mixed forest in the image of the paper: plots of 0.1 ha, seven species, nine years, 1 cm classes."""

import numpy as np
import pandas as pd

from forest_core.increment.competition import with_competition

PLOT_AREA_M2, YEARS, SMALLEST_CM = 1000, 9, 8
SPECIES = pd.DataFrame(
    [
        ("Hornbeam", 0.46, 16, 0.25, 0.010),
        ("Beech", 0.33, 29, 0.33, 0.006),
        ("Oak", 0.07, 15, 0.42, 0.022),
        ("Alder", 0.04, 30, 0.52, 0.020),
        ("Velvet maple", 0.04, 27, 0.44, 0.015),
        ("Cappadocian maple", 0.03, 20, 0.27, 0.012),
        ("Lime", 0.03, 26, 0.34, 0.012),
    ],
    columns=["name", "share", "size_cm", "growth_cm_year", "shade_response"],
).set_index("name")


def simulate_remeasured_plots(plots: int = 80, seed: int = 1) -> pd.DataFrame:
    """About 30 rows for each plot. A dead tree says so and has no DBH at the end; a recruit has none at the start."""
    random = np.random.default_rng(seed)
    trees = _stands(plots, random)
    traits, dbh_cm, bal_m2_ha = SPECIES.loc[trees["species"]], trees["dbh_cm"].to_numpy(), trees["bal_m2_ha"].to_numpy()
    with_size = (dbh_cm / 30) ** 0.4 * np.exp(-((dbh_cm / 105) ** 2))
    with_shade = np.exp(-traits["shade_response"].to_numpy() * (bal_m2_ha - 25))
    site = random.lognormal(0, 0.12, plots)[trees["visit"]]
    vigour = random.gamma(4.5, 1 / 4.5, len(trees))
    growth_cm = YEARS * traits["growth_cm_year"].to_numpy() * with_size * with_shade * site * vigour
    survival = np.exp(-YEARS * 0.008 * (dbh_cm / 20) ** -0.6 * np.exp(0.025 * (bal_m2_ha - 25)))
    dbh_end_cm = (dbh_cm + growth_cm + random.normal(0, 0.4, len(trees))).round()
    trees["dbh_end_cm"] = np.where(random.random(len(trees)) < survival, dbh_end_cm, np.nan)
    visit = np.repeat(np.arange(plots), random.poisson(2, plots))
    recruits = {
        "visit": visit,
        "species": random.choice(SPECIES.index, len(visit), p=SPECIES["share"]),
        "dbh_end_cm": SMALLEST_CM + random.integers(0, 3, len(visit)),
    }
    trees = pd.concat([trees, pd.DataFrame(recruits)]).assign(interval_years=YEARS)
    trees["status"] = np.where(trees["dbh_end_cm"].isna(), "dead", "")
    return _as_file(trees, ["dbh_cm", "dbh_end_cm", "interval_years", "status"])


def simulate_tree_list(plots: int = 20, seed: int = 2) -> pd.DataFrame:
    return _as_file(_stands(plots, np.random.default_rng(seed)), ["dbh_cm"])


def _stands(plots: int, random: np.random.Generator) -> pd.DataFrame:
    stems = np.clip(random.gamma(6, 28 / 6, plots), 5, 100).astype(int)
    visit = np.repeat(np.arange(plots), stems)
    mixture = random.dirichlet(5 * SPECIES["share"], plots).cumsum(axis=1)[visit]
    traits = SPECIES.iloc[(random.random((len(visit), 1)) > mixture[:, :-1]).sum(axis=1)]
    maturity = (28 / stems[visit]) ** 0.45  # crowded plots are young ones
    dbh_cm = SMALLEST_CM + random.gamma(1.1, traits["size_cm"] * maturity / 1.1)
    trees = {"visit": visit, "species": traits.index, "dbh_cm": dbh_cm.clip(max=185).round()}
    return with_competition(pd.DataFrame(trees).assign(expansion_trees_ha=10_000 / PLOT_AREA_M2))


def _as_file(trees: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    trees = trees.sort_values("visit", kind="stable", ignore_index=True)
    trees = trees.assign(plot=trees["visit"] + 1, tree=trees.groupby("visit").cumcount() + 1, plot_area_m2=PLOT_AREA_M2)
    return trees[["plot", "plot_area_m2", "tree", "species", *measures]]
