"""What the models are told about a tree, and the paper's eight combinations of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.models import inputs

LN_DBH, DBH_SQUARED, BAL = "ln_dbh", "dbh_squared", "bal"
PLOT_BA, MEAN_BA, HS, HD = "plot_basal_area", "mean_basal_area", "hs", "hd"

OF_TREE: dict[str, Callable[[pd.DataFrame], np.ndarray]] = {
    LN_DBH: lambda trees: np.log(trees["dbh_cm"].to_numpy()),
    DBH_SQUARED: lambda trees: trees["dbh_cm"].to_numpy() ** 2,
    BAL: lambda trees: trees["bal_m2_ha"].to_numpy(),
}
OF_PLOT = {PLOT_BA: "basal_area_m2_ha", MEAN_BA: "mean_basal_area_m2", HS: "species_diversity", HD: "size_diversity"}
MEASURED_COLUMNS = ["dbh_cm", "bal_m2_ha", *OF_PLOT.values()]
UNITS = {LN_DBH: "cm", DBH_SQUARED: "cm²", BAL: "m²/ha", PLOT_BA: "m²/ha", MEAN_BA: "m²"}

_ADDED = [(), (MEAN_BA,), (HS,), (HD,), (MEAN_BA, HS), (MEAN_BA, HD), (HS, HD), (MEAN_BA, HS, HD)]
COMBINATIONS = {number: (*OF_TREE, *added) for number, added in enumerate(_ADDED, start=1)}
MIN_VISITS = 8  # with fewer, a plot's traits cannot be told from each other or from its site


@dataclass(frozen=True)
class Inputs(inputs.Inputs, kind="growth_inputs"):
    """Names from this module, or columns such as the user's own."""

    names: tuple[str, ...]

    @property
    def own(self) -> list[str]:
        return [name for name in self.names if name not in OF_TREE and name not in OF_PLOT]

    @property
    def columns(self) -> tuple[str, ...]:
        columns = OF_PLOT | {LN_DBH: "dbh_cm", DBH_SQUARED: "dbh_cm", BAL: "bal_m2_ha"}
        return tuple(dict.fromkeys(columns.get(name, name) for name in self.names))

    def __call__(self, trees: pd.DataFrame) -> pd.DataFrame:
        columns = {
            name: OF_TREE[name](trees) if name in OF_TREE else trees[OF_PLOT.get(name, name)].array
            for name in self.names
        }
        return pd.DataFrame(columns, index=trees.index, copy=False)


@dataclass(frozen=True)
class AvailableInputs:
    """The inputs that this file can give."""

    measured: tuple[str, ...]
    own: tuple[str, ...]
    constant: tuple[str, ...]
    too_few_plots: tuple[str, ...]

    @classmethod
    def of(cls, survivors: pd.DataFrame, own: list[str]) -> "AvailableInputs":
        values = Inputs((*OF_TREE, *OF_PLOT, *own))(survivors)
        constant = tuple(name for name in values if values[[name]].round(9)[name].nunique() < 2)
        few = survivors["visit"].nunique() < MIN_VISITS
        too_few_plots = tuple(name for name in OF_PLOT if few and name not in constant)
        usable = [name for name in values if name not in (*constant, *too_few_plots)]
        measured = tuple(name for name in usable if name not in own)
        return cls(measured, tuple(name for name in usable if name in own), constant, too_few_plots)

    def combination(self, number: int) -> tuple[str, ...]:
        return tuple(name for name in COMBINATIONS[number] if name in self.measured)

    @property
    def combinations(self) -> dict[int, tuple[str, ...]]:
        """Those that still differ once unusable inputs are left out."""
        numbers = {self.combination(number): number for number in reversed(COMBINATIONS)}
        return {number: self.combination(number) for number in sorted(numbers.values())}
