"""Turns any model of section diameters into whole stems, so that the profile that is scored is the one that is cut."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from forest_core.inventory.stems import BREAST_KNOT, Stems
from forest_core.models.contract import Fitted, HasCoefficients, Model
from forest_core.models.learners import MOST_CHANGE, FittedCorrected
from forest_core.models.strata import FittedPerStratum, PerStratum
from forest_core.taper.fitting import FittedTaperEquation, TaperEquation

TREES_AT_ONCE = 2000  # few enough for the processor's cache
NEAR_DBH = 0.04
PULLED_SHARE = 0.3  # of the stem above breast height
STUMP_M = 0.1  # typed-in coefficients are trusted down to here


@dataclass(frozen=True)
class Profile:
    model: Model
    breast_height_m: float

    @property
    def max_rows(self) -> float:
        model = self.model.model if isinstance(self.model, PerStratum) else self.model
        return getattr(model, "max_rows", np.inf)

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedProfile":
        lowest_m = float(np.quantile(table["section_height_m"].to_numpy(), 0.01, method="lower"))
        known_from_m = min(lowest_m, STUMP_M) if isinstance(self.model, FittedTaperEquation) else lowest_m
        fitted = self.model.fit(table, seed)
        if not isinstance(fitted, FittedCorrected):
            return FittedProfile(fitted, self.breast_height_m, known_from_m)
        base = FittedProfile(fitted.equation, self.breast_height_m, known_from_m)
        trees = table.drop_duplicates("tree_number").iloc[:TREES_AT_ONCE]
        share = float(np.median(base.stems(trees).diameters_cm[:, BREAST_KNOT] / trees["dbh_cm"]))
        share = 1.0 if abs(share - 1) < NEAR_DBH else share
        return CorrectedProfile(fitted, self.breast_height_m, known_from_m, base=base, share_of_dbh=share)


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


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrectedProfile(FittedProfile):
    """A learner's stem passes near its own DBH, and holds about as much as that of the equation which it corrects."""

    base: FittedProfile
    share_of_dbh: float  # the usual diameter at breast height: under 1 where the sections are under bark

    def stems(self, trees: pd.DataFrame) -> Stems:
        stems = _through_dbh(super().stems(trees), self.share_of_dbh * trees["dbh_cm"].to_numpy(float))
        return _near_in_volume(stems, self.base.stems(trees))


def _through_dbh(stems: Stems, dbh_cm: np.ndarray) -> Stems:
    """Moves the butt, and less and less of the stem above it."""
    at_breast_cm, breast_m = stems.diameters_cm[:, BREAST_KNOT], stems.heights_m[:, [BREAST_KNOT]]
    wanted_cm = at_breast_cm.clip((1 - NEAR_DBH) * dbh_cm, (1 + NEAR_DBH) * dbh_cm)
    share_above = (stems.heights_m - breast_m) / (stems.heights_m[:, -1:] - breast_m)
    reach = np.clip(1 - share_above / PULLED_SHARE, 0, 1)
    return stems.with_diameters(stems.diameters_cm + (wanted_cm - at_breast_cm)[:, None] * reach)


def _near_in_volume(stems: Stems, base: Stems) -> Stems:
    """Mixes their cross-sections, which mixes their volumes in the same shares."""
    with np.errstate(all="ignore"):
        change = np.abs(stems.volume_m3 / base.volume_m3 - 1)
    if not (too_far := change > MOST_CHANGE).any():
        return stems
    own_share = (MOST_CHANGE / change[too_far])[:, None]
    diameters_cm = stems.diameters_cm.copy()
    squares = own_share * diameters_cm[too_far] ** 2 + (1 - own_share) * base.diameters_cm[too_far] ** 2
    diameters_cm[too_far] = np.sqrt(squares)
    return stems.with_diameters(diameters_cm)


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
