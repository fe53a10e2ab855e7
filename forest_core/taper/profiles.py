"""Turns any model of section diameters into whole stems, so that the profile that is scored is the one that is cut."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from forest_core.inventory.stems import Stems
from forest_core.models.contract import Fitted, HasCoefficients, Model
from forest_core.models.strata import FittedPerStratum
from forest_core.taper.fitting import FittedTaperEquation, TaperEquation

TREES_AT_ONCE = 2000  # few enough for the processor's cache
STUMP_M = 0.1  # typed-in coefficients are trusted down to here


@dataclass(frozen=True)
class Profile:
    model: Model
    breast_height_m: float

    @property
    def max_rows(self) -> float:
        model = getattr(self.model, "model", self.model)  # the learner inside a wrapper
        return getattr(model, "max_rows", np.inf)

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedProfile":
        lowest_m = float(np.quantile(table["section_height_m"].to_numpy(), 0.01, method="lower"))
        known_from_m = min(lowest_m, STUMP_M) if isinstance(self.model, FittedTaperEquation) else lowest_m
        return FittedProfile(self.model.fit(table, seed), self.breast_height_m, known_from_m)


@dataclass(frozen=True, eq=False)
class FittedProfile:
    fitted: Fitted
    breast_height_m: float
    known_from_m: float = STUMP_M

    def stems(self, trees: pd.DataFrame) -> Stems:
        return Stems.of(partial(_diameters_cm, self.fitted), trees, self.breast_height_m, self.known_from_m)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        _, first, tree = np.unique(table["tree_number"].to_numpy(), return_index=True, return_inverse=True)
        heights_m = table["section_height_m"].to_numpy()
        curve_cm = self.fitted.predict(table) if self.equation else None
        return self.stems(table.take(first)).diameter_of(tree, heights_m, curve_cm)

    @property
    def equation(self) -> TaperEquation | None:
        """None for a learner."""
        pooled = self.fitted.pooled if isinstance(self.fitted, FittedPerStratum) else self.fitted
        return pooled.equation if isinstance(pooled, FittedTaperEquation) else None

    def coefficients(self) -> pd.DataFrame:
        return self.fitted.coefficients() if isinstance(self.fitted, HasCoefficients) else pd.DataFrame()


def _diameters_cm(fitted: Fitted, trees: pd.DataFrame, heights_m: np.ndarray) -> np.ndarray:
    diameters_cm = np.empty(heights_m.shape)
    if isinstance(fitted, FittedPerStratum):
        strata = trees["stratum"].where(trees["stratum"].isin(list(fitted.own)), "")
        for stratum, part in trees.groupby(strata).indices.items():
            own = fitted.own.get(stratum, fitted.pooled)
            diameters_cm[part] = _diameters_cm(own, trees.take(part), heights_m[part])
        return diameters_cm
    dbh_cm, total_m = (trees[name].to_numpy(float)[:, None] for name in ("dbh_cm", "height_m"))
    for start in range(0, len(trees), TREES_AT_ONCE):
        part = slice(start, start + TREES_AT_ONCE)
        at_m = heights_m[part]
        if isinstance(fitted, FittedTaperEquation):
            diameters_cm[part] = fitted.diameters_cm(fitted.equation.at(dbh_cm[part], total_m[part], at_m))
        else:
            sections = trees.take(np.repeat(start + np.arange(len(at_m)), at_m.shape[1])).reset_index(drop=True)
            diameters_cm[part] = fitted.predict(sections.assign(section_height_m=at_m.ravel())).reshape(at_m.shape)
    return diameters_cm
