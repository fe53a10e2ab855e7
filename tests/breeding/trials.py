"""Small simulated trials with known family effects."""

import numpy as np
import pandas as pd
import pytest

from forest_core import breeding
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.breeding.genetics.parameters import estimate_genetics
from forest_core.breeding.genetics.selection import Selection
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import Trait
from forest_core.findings import OpenQuestionsError


def trial(seed=0, families=20, blocks=4, trees=3, sites=1, variances=(0.12, 0.0, 0.1), survival=1.0):
    """`variances` are those of family, family × site and plot, beside 1 within plots. Blocks restart on each site."""
    random = np.random.default_rng(seed)
    family, site, block, tree = np.indices((families, sites, blocks, trees)).reshape(4, -1)
    effects = [random.normal(0, np.sqrt(variance), (families, sites, blocks)) for variance in variances]
    truth = effects[0][family, 0, 0]
    ground = effects[1][family, site, 0] + effects[2][family, site, block] + 0.4 * block * (-1) ** site + site
    trait = 20 + truth + ground + random.normal(size=len(family))
    table = pd.DataFrame({"family": [f"F{number}" for number in family], "site": site, "block": block, "tree": tree})
    table = table.assign(trait=trait, truth=truth)[random.random(len(family)) < survival]
    return table.drop(columns="site" if sites == 1 else []).reset_index(drop=True)


def measured_trial(families=20, blocks=5, seed=3, age_years=6):
    """DBH and height at one age."""
    trees = simulate_progeny_trial(families, blocks, 4, seed)
    return trees[trees["age_years"] == age_years].drop(columns="age_years").reset_index(drop=True)


def quick(trees, columns=None, **settings):
    return breeding.analyze(trees, columns, **{"models": "ln_ln,quadratic", **settings})


def question_of(trees, columns=None, **settings):
    with pytest.raises(OpenQuestionsError) as raised:
        quick(trees, columns, **settings)
    (question,) = raised.value.questions
    return question


def select(trees, **settings):
    """Straight from clean rows of one site, for repeated trials."""
    rows = trees.assign(block_number=trees["block"], died=False)
    genetics = estimate_genetics(Trait("trait", "trait"), rows, 0.25)
    return Selection(genetics, BreedingSettings(**settings), 1)


def parameters(result, method="reml"):
    return result.analysis.genetics.parameters.set_index(["method", "parameter"]).loc[method, "estimate"]


def rows_of(table, where):
    """As a spreadsheet numbers them, below a header."""
    return set(table.index[where] + 2)
