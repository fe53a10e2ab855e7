"""Grows trees forward step by step, with competition recomputed each time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from forest_core.comparison.uncertainty import FittedRange
from forest_core.field.stand import DECIMALS, basal_area_m2_ha
from forest_core.increment.competition import competition
from forest_core.increment.models.survival import Survival
from forest_core.models.contract import Fitted

STEPS_TO_TARGET_YEARS = [1] * 10 + [2, 3] + [5] * 7 + [10] * 5
MAX_YEARS_TO_TARGET = sum(STEPS_TO_TARGET_YEARS)
MINOR_INPUTS = ("mean_basal_area_m2", "species_diversity", "size_diversity")  # held in range, but not marked
FEWEST_TREES_HA = 1e-12  # a plot that dies out must keep a mean tree
MOST_REMEMBERED = 600_000  # trees times steps


class State(NamedTuple):
    year: int
    dbh_cm: np.ndarray
    trees_ha: np.ndarray
    extrapolated: np.ndarray  # at any step so far


@dataclass(frozen=True, eq=False)
class GrowthModel:
    model: Fitted
    survival: Survival | None
    fitted_range: FittedRange


class Stand:
    """Whole plots under one growth model. It remembers its steps, so another target or year costs next to nothing."""

    def __init__(self, growth_model: GrowthModel, trees: pd.DataFrame) -> None:
        self._growth_model = growth_model
        self._visit, self._species = pd.factorize(trees["visit"])[0], pd.factorize(trees["species"])[0]
        self._traits = {name: trees[name].array for name in trees.filter(regex="^(species$|group$|input:)")}
        sizes = trees["dbh_cm"].to_numpy(), trees["expansion_trees_ha"].to_numpy()
        self._after: dict[tuple[int, ...], State] = {(): State(0, *sizes, growth_model.fitted_range.unseen(trees))}

    def states(self, steps_years: Sequence[int]) -> Iterator[State]:
        """Today's, then one after each step."""
        yield (state := self._after[()])
        for count, years in enumerate(steps_years, start=1):
            steps = tuple(steps_years[:count])
            state = self._after.get(steps) or self._step(state, years)
            if len(self._after) * len(self._visit) < MOST_REMEMBERED:
                self._after[steps] = state
            yield state

    def _step(self, state: State, years: int) -> State:
        """Deaths thin out the trees that a row stands for, so nothing is drawn."""
        growth_model, extrapolated = self._growth_model, state.extrapolated
        crowding = competition(self._visit, self._species, state.dbh_cm, state.trees_ha)
        columns = {**self._traits, **crowding, "dbh_cm": state.dbh_cm}
        for name, span in growth_model.fitted_range.spans.items():
            values = np.asarray(columns[name])
            columns[name] = values.clip(*span)
            if name not in MINOR_INPUTS:
                extrapolated = extrapolated | ~np.isclose(values, columns[name])
        held = pd.DataFrame(columns, copy=False)
        alive = growth_model.survival.over(held, years) if growth_model.survival else 1.0
        return State(
            state.year + years,
            state.dbh_cm + years * growth_model.model.predict(held).clip(min=0),
            np.maximum(state.trees_ha * alive, FEWEST_TREES_HA),
            extrapolated,
        )

    def grow(self, years: int, target_cm: float) -> tuple[np.ndarray, State]:
        """For each year the sums of basal area, trees, and trees at the target; and the trees at the end."""
        sums = []
        for state in self.states([1] * years):
            at_target = state.trees_ha[state.dbh_cm.round(DECIMALS) >= target_cm]
            sums.append([basal_area_m2_ha(state.dbh_cm, state.trees_ha).sum(), state.trees_ha.sum(), at_target.sum()])
        return np.array(sums), state

    def years_to_reach(self, target_cm: float) -> np.ndarray:
        """For each tree, if it lives; infinite beyond a century."""
        states = self.states(STEPS_TO_TARGET_YEARS)
        before = next(states)
        years = np.where(before.dbh_cm.round(DECIMALS) >= target_cm, 0.0, np.inf)
        while np.isinf(years).any() and (after := next(states, None)):
            passes = np.isinf(years) & (after.dbh_cm >= target_cm)
            share = (target_cm - before.dbh_cm[passes]) / (after.dbh_cm - before.dbh_cm)[passes]
            years[passes] = before.year + share * (after.year - before.year)
            before = after
        return years
