"""Grows trees forward step by step, with competition recomputed each time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from forest_core.comparison.uncertainty import FittedRange
from forest_core.increment.competition import DECIMALS, with_competition
from forest_core.increment.survival import Survival
from forest_core.models.contract import Fitted

STEPS_TO_TARGET_YEARS = [1] * 10 + [2] * 10 + [5] * 14
MAX_YEARS_TO_TARGET = sum(STEPS_TO_TARGET_YEARS)
MINOR_INPUTS = ("mean_basal_area_m2", "species_diversity", "size_diversity")  # held in range, but not marked
FEWEST_TREES_HA = 1e-12  # a plot that dies out must keep a mean tree


class State(NamedTuple):
    year: int
    dbh_cm: np.ndarray
    trees_ha: np.ndarray
    extrapolated: np.ndarray  # at any step so far


@dataclass(frozen=True, eq=False)
class Grower:
    model: Fitted
    survival: Survival | None
    fitted_range: FittedRange

    def states(self, trees: pd.DataFrame, steps_years: Iterable[int]) -> Iterator[State]:
        """Today's, then one after each step. Deaths thin out the trees that a row stands for, so nothing is drawn."""
        seen = self.fitted_range
        marked = [name for name in seen.spans if name not in MINOR_INPUTS]
        trees = trees.filter(regex="^(visit$|species$|group$|dbh_cm$|expansion_trees_ha$|input:)")
        state = State(0, trees["dbh_cm"].to_numpy(), trees["expansion_trees_ha"].to_numpy(), seen.unseen(trees))
        yield state
        for years in steps_years:
            now = with_competition(trees.assign(dbh_cm=state.dbh_cm, expansion_trees_ha=state.trees_ha))
            held = now.assign(**{name: now[name].to_numpy().clip(*span) for name, span in seen.spans.items()})
            outside = ~np.isclose(now[marked], held[marked]).all(axis=1)
            alive = self.survival.over(held, years) if self.survival else 1.0
            state = State(
                state.year + years,
                state.dbh_cm + years * self.model.predict(held).clip(min=0),
                np.maximum(state.trees_ha * alive, FEWEST_TREES_HA),
                state.extrapolated | outside,
            )
            yield state

    def years_to_reach(self, trees: pd.DataFrame, target_cm: float) -> np.ndarray:
        """For each tree, if it lives; infinite beyond a century."""
        states = self.states(trees, STEPS_TO_TARGET_YEARS)
        before = next(states)
        years = np.where(before.dbh_cm.round(DECIMALS) >= target_cm, 0.0, np.inf)
        while np.isinf(years).any() and (after := next(states, None)):
            passes = np.isinf(years) & (after.dbh_cm >= target_cm)
            share = (target_cm - before.dbh_cm[passes]) / (after.dbh_cm - before.dbh_cm)[passes]
            years[passes] = before.year + share * (after.year - before.year)
            before = after
        return years
