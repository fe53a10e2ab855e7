"""What a map sees of each plot or stand: its variables, brought to one age and standardised."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from forest_core.field.height_age import AGE, HEIGHT
from forest_core.models.stored import Floats, NamedFloats, Stored
from forest_core.site.curves.models import SiteCurve
from forest_core.site.schema import STAND_VARIABLES
from forest_core.tables.names import readable

STAND_COLUMNS = [role.column for role in STAND_VARIABLES]
MAX_CATEGORIES = 12
FAR_OUT = 3  # Tukey's outer fence, in interquartile ranges
WIDE_AGE_RATIO = 2

Slopes = dict[str, Floats]
"""Of each variable's logarithm, on 1/age and on the logarithm of age."""


@dataclass(frozen=True, eq=False)
class Features(Stored, kind="map_features"):
    """Fixed once fitted, so that a second file is seen in the same way."""

    columns: list[str]
    categories: dict[str, list[str]]
    slopes: Slopes  # none when the variables are taken as they are
    age_months: float
    fences: dict[str, tuple[float, float]]  # or one slip would get a class to itself
    centre: NamedFloats
    scale: NamedFloats

    @classmethod
    def of(cls, units: pd.DataFrame, columns: list[str], slopes: Slopes, age_months: float) -> "Features":
        """`units` are complete in `columns`."""
        categories = {
            name: list(units.groupby(name).size().nlargest(MAX_CATEGORIES).index)
            for name in columns
            if not pd.api.types.is_numeric_dtype(units[name])
        }
        unscaled = cls(columns, categories, slopes, age_months, {}, pd.Series(), pd.Series())
        quartiles = unscaled._values(units)[list(slopes)].quantile([0.25, 0.75])
        fences = {str(name): _fences(low, high) for name, (low, high) in quartiles.items() if high > low}
        unscaled = replace(unscaled, fences=fences)
        values = unscaled._values(units)
        variance = values.var()
        for name, labels in categories.items():  # together, a variable's categories weigh as much as one number
            parts = [_indicator(name, label) for label in labels]
            variance[parts] = variance[parts].sum()
        return replace(unscaled, centre=values.mean(), scale=np.sqrt(variance.where(variance > 1e-20, 1)))

    def standardised(self, units: pd.DataFrame) -> pd.DataFrame:
        return (self._values(units) - self.centre) / self.scale

    def is_far_out(self, units: pd.DataFrame) -> pd.Series:
        return (self._values(units) != replace(self, fences={})._values(units)).any(axis=1)

    def in_own_units(self, standardised: np.ndarray) -> pd.DataFrame:
        """A category comes back as its share."""
        values = pd.DataFrame(standardised, columns=self.centre.index) * self.scale + self.centre
        return values.assign(**{name: np.exp(values[name]) for name in self.slopes})

    def _values(self, units: pd.DataFrame) -> pd.DataFrame:
        values = {name: units[name] for name in self.columns if name not in self.categories}
        for name, slope in self.slopes.items():
            adjusted = np.log(units[name]) + (_age_terms(self.age_months) - _age_terms(units[AGE])) @ slope
            values[name] = adjusted.clip(*self.fences.get(name, ()))
        for name, labels in self.categories.items():
            values |= {_indicator(name, label): units[name] == label for label in labels}
        return pd.DataFrame(values, dtype=float)


def _fences(lower_quartile: float, upper_quartile: float) -> tuple[float, float]:
    reach = FAR_OUT * (upper_quartile - lower_quartile)
    return lower_quartile - reach, upper_quartile + reach


def _indicator(name: str, label: str) -> str:
    return f"{name} = {label}"


def is_known(units: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return units[columns].notna() & (units[columns] != "")


def usable_columns(units: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The columns that a map can learn from, and a note for each that it cannot."""
    offered = [name for name in units if name in STAND_COLUMNS or name.startswith("input:")]
    known = is_known(units, offered)
    faults = {name: "is blank at most last measurements" for name in offered if known[name].mean() < 0.5}
    faults |= {name: "never varies" for name in offered if units[name][known[name]].nunique() == 1}
    notes = [f"The map leaves out {readable(name)}, which {fault}." for name, fault in faults.items()]
    return [name for name in offered if name not in faults], notes


def age_slopes(rows: pd.DataFrame, columns: list[str], youngest_months: float) -> Slopes:
    """Each stand variable's own curve on age. Seedlings, far younger than any unit now is, would only bend it."""
    grown = rows[rows[AGE] >= youngest_months / 2]
    known = {name: grown.dropna(subset=name) for name in columns if name in STAND_COLUMNS}
    return {
        name: _fit_without_slips(part[AGE].to_numpy(), np.log(part[name].to_numpy())) for name, part in known.items()
    }


def slopes_from_curve(rows: pd.DataFrame, columns: list[str], curve: SiteCurve, index_age: float) -> Slopes:
    """From the user's height curve, by Eichhorn's rule: a variable follows height over time as between sites."""
    ages = np.append(rows[AGE].quantile(np.linspace(0.02, 0.98, 25)), [0.99 * index_age, 1.01 * index_age])
    of_height = _fit_on_age(ages, np.log(curve.project(rows[HEIGHT].median(), rows[AGE].median(), ages)))
    heights = np.log(rows[HEIGHT])
    return {name: of_height * _slope(heights, np.log(rows[name])) for name in columns if name in STAND_COLUMNS}


def _age_terms(age_months: Any) -> np.ndarray:
    return np.column_stack([1 / age_months, np.log(age_months)])


def _fit_without_slips(ages: np.ndarray, values: np.ndarray) -> np.ndarray:
    residuals = values - _age_terms(ages) @ _fit_on_age(ages, values)
    low, high = _fences(*np.quantile(residuals, [0.25, 0.75]))
    sound = (low <= residuals) & (residuals <= high)
    return _fit_on_age(ages[sound], values[sound])


def _fit_on_age(ages: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Over a wide span 1/age alone misses the curve, and what it leaves would sort the map by age."""
    young, old = np.quantile(ages, [0.05, 0.95])
    if old < WIDE_AGE_RATIO * young or not ((ages > 1.1 * young) & (ages < old / 1.1)).any():
        return np.array([_slope(pd.Series(1 / ages), pd.Series(values)), 0])
    terms = _age_terms(ages)
    return np.linalg.lstsq(terms - terms.mean(axis=0), values - values.mean(), rcond=None)[0]


def _slope(x: pd.Series, y: pd.Series) -> float:
    x = x[y.notna()]
    return float(x.cov(y) / x.var()) if x.nunique() > 1 else 0.0
