"""Annual survival, fitted on periods of any length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from forest_core.field.status import DEAD
from forest_core.increment.models.inputs import BAL, LN_DBH
from forest_core.increment.wording import input_label
from forest_core.models.stored import NamedFloats, Stored, unstored

EVENTS_PER_TERM = 10  # deaths, and survivors; with fewer, a slope is noise
SIZE_CLASSES = 8


@dataclass(frozen=True, eq=False)
class Survival(Stored, kind="survival"):
    """Annual survival is exp(−exp(Σ b x)), so a period of t years adds ln t to the sum."""

    estimates: NamedFloats
    std_errors: NamedFloats
    groups: tuple[str, ...]
    presumed_dead: int  # trees that were not found again, and count among its deaths
    at_risk: pd.DataFrame = unstored()

    @classmethod
    def of(cls, starts: pd.DataFrame) -> "Survival | None":
        """None where the file records no deaths."""
        trees = starts[starts["at_risk"]]
        trees = trees.assign(died=trees["end"] == DEAD)
        if not trees["died"].any():
            return None
        by_group = pd.crosstab(trees["group"], trees["died"])
        groups = tuple(by_group.index[by_group.min(axis=1) >= EVENTS_PER_TERM])
        design = pd.DataFrame(_terms(trees, groups), index=trees.index)
        names = list(design)[: max(by_group.sum().min() // EVENTS_PER_TERM, 1)]
        family, exposure = families.Binomial(families.links.CLogLog()), np.log(trees["interval_years"])
        while True:
            if np.linalg.matrix_rank(design[names]) == len(names):
                fit = GLM(trees["died"].astype(float), design[names], family, exposure).fit()
                if len(names) == 1 or (fit.converged and fit.bse.max() < 20):
                    return cls(fit.params, fit.bse, groups, int(trees["presumed_dead"].sum()), trees)
            names.pop()

    def over(self, trees: pd.DataFrame, years: "float | np.ndarray") -> np.ndarray:
        """Each tree's chance to live that long."""
        terms = _terms(trees, self.groups)
        ln_hazard = sum(estimate * terms[str(name)] for name, estimate in self.estimates.items())
        return np.exp(-years * np.exp(ln_hazard))

    @property
    def coefficients(self) -> pd.DataFrame:
        table = pd.DataFrame({"estimate": self.estimates, "std_error": self.std_errors})
        return table.rename(index=input_label).rename_axis("parameter").reset_index()

    @property
    def by_size(self) -> pd.DataFrame:
        """Deaths seen and expected, per 100 trees and year, in classes of equal count."""
        trees = self.at_risk.assign(expected=1 - self.over(self.at_risk, self.at_risk["interval_years"].to_numpy()))
        classes = trees.groupby(np.ceil(trees["dbh_cm"].rank(pct=True) * SIZE_CLASSES))
        years = classes["interval_years"].mean()
        return pd.DataFrame(
            {
                "dbh_cm": classes["dbh_cm"].median(),
                "trees": classes.size(),
                "deaths": classes["died"].sum(),
                "observed_annual_deaths_percent": 100 * (1 - (1 - classes["died"].mean()) ** (1 / years)),
                "fitted_annual_deaths_percent": 100 * (1 - (1 - classes["expected"].mean()) ** (1 / years)),
            }
        ).reset_index(drop=True)


def _terms(trees: pd.DataFrame, groups: tuple[str, ...]) -> dict[str, np.ndarray]:
    """In the order in which they enter as deaths allow. DBH beside its logarithm lets old trees die faster again."""
    dbh_cm, group = trees["dbh_cm"].to_numpy(), trees["group"].array
    sizes = {
        "intercept": np.ones(len(trees)),
        LN_DBH: np.log(dbh_cm),
        BAL: trees["bal_m2_ha"].to_numpy(),
        "dbh": dbh_cm,
    }
    return sizes | {f"group:{name}": np.asarray(group == name, dtype=float) for name in groups}
