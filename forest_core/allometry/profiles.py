"""Turns any model of section diameters into whole stems, so that the profile that is scored is the one that is cut."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from forest_core.allometry.stems import BREAST_KNOT, Stems
from forest_core.models.contract import POOLED, Fitted, Model
from forest_core.models.corrections import MOST_CHANGE, Corrected
from forest_core.models.equations import FittedEquation
from forest_core.models.groups import positions_by_group

TREES_AT_ONCE = 2000  # few enough for the processor's cache
NEAR_DBH = 0.04
PULLED_SHARE = 0.3  # of the stem above breast height
STUMP_M = 0.1  # typed-in coefficients are trusted down to here


@dataclass(frozen=True)
class Profile(Model):
    model: Model
    breast_height_m: float

    @property
    def max_rows(self) -> float:
        return self.model.max_rows

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedProfile":
        return FittedProfile(self.model.fit(table, seed), self.breast_height_m, lowest_section_m(table))


@dataclass(frozen=True)
class CorrectingProfile(Profile):
    model: Corrected

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "CorrectedProfile":
        fitted, known_from_m = self.model.fit(table, seed), lowest_section_m(table)
        base = FittedProfile(fitted.equation, self.breast_height_m, known_from_m)
        trees = table.drop_duplicates("tree_number").iloc[:TREES_AT_ONCE]
        share = float(np.median(base.stems(trees).diameters_cm[:, BREAST_KNOT] / trees["dbh_cm"]))
        share = 1.0 if abs(share - 1) < NEAR_DBH else share
        return CorrectedProfile(fitted, self.breast_height_m, known_from_m, base=base, share_of_dbh=share)


def lowest_section_m(sections: pd.DataFrame) -> float:
    return float(np.quantile(sections["section_height_m"].to_numpy(), 0.01, method="lower"))


@dataclass(frozen=True, eq=False)
class FittedProfile(Fitted, kind="profile"):
    fitted: Fitted
    breast_height_m: float
    known_from_m: float = STUMP_M

    def stems(self, trees: pd.DataFrame) -> Stems:
        return Stems.of(partial(_diameters_cm, self.fitted), trees, self.breast_height_m, self.known_from_m)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        _, first, tree = np.unique(table["tree_number"].to_numpy(), return_index=True, return_inverse=True)
        heights_m = table["section_height_m"].to_numpy()
        curve_cm = self.fitted.predict(table) if self.equations else None
        return self.stems(table.take(first)).diameter_of(tree, heights_m, curve_cm)

    @property
    def needs(self) -> tuple[str, ...]:
        """Of a tree, to give its stem."""
        of_the_tree = [name for name in self.fitted.needs if name != "section_height_m"]
        return tuple(dict.fromkeys(["dbh_cm", "height_m", *of_the_tree]))

    @property
    def by_group(self) -> dict[str, Fitted]:
        return self.fitted.by_group

    @property
    def equations(self) -> dict[str, FittedEquation]:
        return self.fitted.equations


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrectedProfile(FittedProfile, kind="corrected_profile"):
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
    """An equation takes each tree's sizes once for all its heights, which is several times quicker."""
    diameters_cm, equations = np.empty(heights_m.shape), fitted.equations
    if len(equations) > 1:
        for stratum, rows in positions_by_group(trees["stratum"], equations).items():
            diameters_cm[rows] = _diameters_cm(equations[stratum], trees.take(rows), heights_m[rows])
        return diameters_cm
    sizes = {name: trees[name].to_numpy(float)[:, None] for name in ("dbh_cm", "height_m")}
    for start in range(0, len(trees), TREES_AT_ONCE):
        part = slice(start, start + TREES_AT_ONCE)
        at_m = heights_m[part]
        if equations:
            place = {name: values[part] for name, values in sizes.items()} | {"section_height_m": at_m}
            diameters_cm[part] = equations[POOLED].predict(place)
        else:
            sections = trees.take(np.repeat(start + np.arange(len(at_m)), at_m.shape[1])).reset_index(drop=True)
            diameters_cm[part] = fitted.predict(sections.assign(section_height_m=at_m.ravel())).reshape(at_m.shape)
    return diameters_cm
