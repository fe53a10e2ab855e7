"""Simulated inventories: of a forest with a known truth, and of the forest in which some felled trees grew."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from forest_core.allometry.experience import Experience, with_slenderness
from forest_core.allometry.tree_models import TreeModel
from forest_core.allometry.volume_equations import EQUATIONS
from forest_core.analysis.saved import Origin
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.outcome import Candidate
from forest_core.comparison.uncertainty import FittedRange
from forest_core.field.geometry import cross_section_m2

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


def simulate_inventory(stands: int = 12, plots_per_stand: int = 4, dates: int = 3, seed: int = 3) -> pd.DataFrame:
    """Permanent plots of eucalypts, measured each March. A tree that dies has no DBH from then on."""
    random = np.random.default_rng(seed)
    shape = (stands, plots_per_stand, TREES_PER_PLOT, dates)
    stand, plot, tree, date = (numbers.ravel() for numbers in np.indices(shape))

    def scatter(spread: float, levels: int) -> np.ndarray:
        """One draw for each stand, plot, tree or measurement."""
        draws = random.normal(0, spread, shape[:levels]).reshape(*shape[:levels], *[1] * (len(shape) - levels))
        return np.exp(np.broadcast_to(draws, shape).ravel())

    age_years = 2.5 + stand % 4 * 0.75 + date
    vigour = scatter(0.07, 1) * scatter(0.04, 2)
    dbh_cm = 19.5 * np.exp(-1.7 / age_years) * vigour * scatter(0.17, 3)
    height_m = _height_m(dbh_cm, 34 * np.exp(-1.6 / age_years) * vigour) * scatter(0.04, 4)
    is_gone = np.repeat(random.random(len(tree) // dates), dates) < GAP_SHARE + 0.012 * date
    return pd.DataFrame(
        {
            "project": np.where(stand < stands / 2, "North", "South"),
            "stand": stand + 1,
            "stand_area_ha": random.uniform(12, 60, stands).round(1)[stand],
            "plot": stand * plots_per_stand + plot + 1,
            "plot_area_m2": 450,
            "date": [f"{2022 + number}-03-15" for number in date],
            "age_years": age_years,
            "tree": tree + 1,
            "status": np.where(is_gone, "dead", ""),
            "dbh_cm": np.where(is_gone, np.nan, dbh_cm.round(1)),
            "height_m": np.where(~is_gone & (tree % HEIGHT_EVERY == 0), height_m.round(1), np.nan),
        }
    ).sort_values(["date", "plot", "tree"], ignore_index=True)


def _height_m(dbh_cm: np.ndarray, dominant_m: np.ndarray) -> np.ndarray:
    return 1.3 + 1.3 * dominant_m * np.exp(-5.5 / dbh_cm)


@cache
def example_model(trees: int = 40, seed: int = 4) -> TreeModel:
    """Schumacher-Hall, fitted to simulated felled trees of that forest."""
    random = np.random.default_rng(seed)
    dbh_cm = np.linspace(4.5, 27, trees)
    height_m = _height_m(dbh_cm, np.clip(11 + 0.8 * dbh_cm + random.uniform(-5, 5, trees), 14, 31))
    volume_m3 = cross_section_m2(dbh_cm) * height_m * 0.62 * dbh_cm**-0.11 * np.exp(random.normal(0, 0.06, trees))
    felled = pd.DataFrame({"dbh_cm": dbh_cm, "height_m": height_m, "volume_m3": volume_m3})
    equation = EQUATIONS["schumacher_hall"]
    folds = random_folds(np.arange(trees), "trees", seed)
    comparison = compare(felled, "volume_m3", [Candidate(equation.key, equation.name, equation)], folds, seed)
    return TreeModel(
        origin=replace(Origin.of_contest(comparison, equation.key), is_simulated=True),
        known=FittedRange.of(with_slenderness(felled), [*equation.inputs, "slenderness"]),
        own_inputs={},
        response="volume",
        fitted=comparison.fitted[equation.key],
        strata={},
        bark="over",
        part="the stem from the stump to the tip",
        experience=Experience.of(comparison.rows, comparison.held_out[equation.key].to_numpy(), equation.inputs),
        name="Simulated model",
        digest="example",
    )
