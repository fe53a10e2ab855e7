"""A model that has met the live trees of one list."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forest_core.allometry.equation_table import NO_EQUATION
from forest_core.allometry.experience import with_slenderness
from forest_core.allometry.matching import Matching
from forest_core.allometry.tree_models import TreeModel
from forest_core.field.keys import distinct_rows
from forest_core.models.splits import sample_rows
from forest_core.threads import in_parallel

TREES_AT_ONCE = 20_000
TREES_FOR_ELASTICITY = 200


@dataclass(frozen=True, eq=False)
class BoundModel:
    model: TreeModel
    trees: pd.DataFrame  # as the model takes them, on the index of the table's rows

    @classmethod
    def of(cls, model: TreeModel, matching: Matching, live: pd.DataFrame) -> "BoundModel":
        return cls(model, matching.translate(live))

    def amounts(self, trees: pd.DataFrame | None = None) -> np.ndarray:
        """NaN where the model gives nothing positive, so that such a value never enters a total."""
        distinct, position = distinct_rows(self.trees if trees is None else trees, self._columns)

        def predict(start: int) -> np.ndarray:
            with np.errstate(all="ignore"):
                return self.model.predict(distinct.iloc[start : start + TREES_AT_ONCE])

        return positive(np.concatenate(in_parallel(predict, range(0, len(distinct), TREES_AT_ONCE)))[position])

    @property
    def _columns(self) -> list[str]:
        """A table chooses by the valid heights too."""
        by_height = self.trees.filter(["height_m"]) if self.model.table else ()
        return list(dict.fromkeys([*self.model.needs, *by_height]))

    def equations_and_marks(self) -> tuple[pd.Categorical | None, np.ndarray, np.ndarray]:
        """Each tree's equation in a table; whether it is outside the model's range; and whether of a new stratum."""
        if table := self.model.table:
            distinct, position = distinct_rows(self.trees, self._columns)
            chosen = table.choose(distinct)
            numbers, names = pd.factorize(pd.Series([entry.name for entry in table.entries]))
            named = pd.Categorical.from_codes(np.where(chosen == NO_EQUATION, -1, numbers[chosen])[position], names)
            return named, table.outside(distinct, chosen)[position], np.zeros(len(position), dtype=bool)
        trees, known, experience = with_slenderness(self.trees), self.model.known, self.model.experience
        has_strata = any((trees[name] != "").any() for name in self.model.strata)
        if not has_strata and "stratum" not in self.model.needs:
            known = replace(known, labels={name: one for name, one in known.labels.items() if name != "stratum"})
        outside = known.outside(trees)
        if experience and experience.stratum_ranges:
            outside |= experience.stratum_ranges.outside(trees)
        return None, outside, known.unseen(trees)

    def elasticity(self, seed: int) -> float:
        """By how many percent its answer grows with one percent of height."""
        if "height_m" not in self.model.needs:
            return 0.0
        trees = self.trees.iloc[sample_rows(len(self.trees), TREES_FOR_ELASTICITY, seed)]
        shorter, taller = (self.amounts(trees.assign(height_m=trees["height_m"] * factor)) for factor in (0.9, 1.1))
        ratios = pd.Series(np.log(taller / shorter)).dropna()
        return float(ratios.median() / np.log(1.1 / 0.9)) if len(ratios) else 1.0


def positive(amounts: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(amounts) & (amounts > 0), amounts, np.nan)
