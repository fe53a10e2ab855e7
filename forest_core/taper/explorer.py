"""One tree to look inside. A question that its stem cannot answer gets a message, not a number."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forest_core.allometry.profiles import FittedProfile
from forest_core.allometry.stems import Stems
from forest_core.analysis.result import BARK
from forest_core.errors import InputError
from forest_core.tables.roles import DBH, HEIGHT
from forest_core.taper.models import check_tip, current_equation
from forest_core.taper.settings import TaperSettings

MAX_SHARE_OF_DBH = 3  # no real butt swell comes near this


@dataclass(frozen=True, eq=False)
class TreeView:
    """Several models' profiles of one tree. Questions go to that of `model`."""

    profiles: dict[str, Stems]
    model: str
    under_bark: bool = False
    band_cm: np.ndarray | None = None  # (low, high) at the knots
    measured: pd.DataFrame | None = None  # its sections, with `diameter_cm` over or under bark
    upper: tuple[float, float] | None = None  # the height and diameter that the profiles were adjusted to
    cautions: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # the tree's name and stratum, where it has them

    @property
    def stem(self) -> Stems:
        return self.profiles[self.model]

    @property
    def total_height_m(self) -> float:
        return self.stem.total_height_m.item()

    def diameter_cm(self, height_m: float) -> float:
        return self.stem.diameter_at(self._on_stem(height_m)).item()

    def diameter_limits_cm(self, height_m: float) -> list[float]:
        """Empty without a band."""
        limits = () if self.band_cm is None else self.band_cm
        return [float(np.interp(self._on_stem(height_m), self.stem.heights_m[0], limit)) for limit in limits]

    def height_m(self, diameter_cm: float) -> float:
        if np.isnan(height_m := self.stem.height_at(diameter_cm).item()):
            thickest_cm = self.stem.diameters_cm.max()
            raise InputError(f"This stem is nowhere {diameter_cm:g} cm thick. It runs from {thickest_cm:.1f} cm to 0.")
        return height_m

    def volume_m3(self, from_m: float, to_m: float) -> float:
        if self._on_stem(from_m) > self._on_stem(to_m):
            raise InputError(f"The piece must start below its end, and {from_m:g} m is above {to_m:g} m.")
        return (self.stem.volume_below(to_m) - self.stem.volume_below(from_m)).item()

    def share_of_stem(self, volume_m3: float) -> float:
        return volume_m3 / (self.stem.volume_m3.item() or 1)

    @property
    def table(self) -> pd.DataFrame:
        heights_m = np.unique(np.r_[np.arange(0, self.total_height_m, 0.1), self.total_height_m].round(6))[None]
        return pd.concat(
            pd.DataFrame(
                {
                    "model": key,
                    "bark": "under" if self.under_bark else "over",
                    "section_height_m": heights_m[0],
                    "diameter_cm": stem.diameter_at(heights_m)[0],
                    "volume_below_m3": stem.volume_below(heights_m)[0],
                    BARK: "under" if self.under_bark else "over",
                    **self.labels,
                    **dict(zip(("upper_height_m", "upper_diameter_cm"), self.upper or (), strict=False)),
                }
            )
            for key, stem in self.profiles.items()
        )

    def _on_stem(self, height_m: float) -> float:
        if not 0 <= height_m <= self.total_height_m:
            raise InputError(f"This stem has no {height_m:g} m mark. It runs from 0 to {self.total_height_m:g} m.")
        return height_m


def check_size(tree: pd.DataFrame, breast_height_m: float) -> None:
    if not (tree["dbh_cm"].item() > 0 and tree["height_m"].item() > breast_height_m):
        raise InputError(f"A tree needs a DBH above zero and a height above breast height, {breast_height_m:g} m.")
    if tree["dbh_cm"].item() > DBH.plausible[1] or tree["height_m"].item() > HEIGHT.plausible[1]:
        raise InputError(f"No tree is over {DBH.plausible[1]:g} cm thick, or over {HEIGHT.plausible[1]:g} m tall.")


def is_plausible(stem: Stems, tree: pd.DataFrame) -> bool:
    return bool(0 < stem.diameters_cm.max() <= MAX_SHARE_OF_DBH * tree["dbh_cm"].item())


def typed_stem(settings: TaperSettings, tree: pd.DataFrame) -> Stems:
    """The stem that the settings' own coefficients give. It needs no data."""
    check_size(tree, settings.breast_height_m)
    stem = FittedProfile(current_equation(settings), settings.breast_height_m).stems(tree)
    share_of_dbh = stem.diameter_at(settings.breast_height_m).item() / tree["dbh_cm"].item()
    if not (is_plausible(stem, tree) and 0.5 < share_of_dbh < 1.5):
        raise InputError(
            "These coefficients give no real stem for this tree. Check their order and signs, "
            "and that they are for diameters in cm and heights in m."
        )
    check_tip(current_equation(settings), tree["dbh_cm"].item(), tree["height_m"].item())
    return stem
