"""What a map sees of each plot or stand: its variables, brought to one age and standardised."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from forest_core.site.curves import AGE, HEIGHT, SiteCurve
from forest_core.site.schema import STAND_VARIABLES
from forest_core.tables.names import readable

STAND_COLUMNS = [role.column for role in STAND_VARIABLES]
MAX_CATEGORIES = 12
FAR_OUT = 3  # Tukey's outer fence, in interquartile ranges


@dataclass(frozen=True, eq=False)
class Features:
    """Fixed once fitted, so that a second file is seen in the same way."""

    columns: list[str]
    categories: dict[str, list[str]]
    slopes: dict[str, float]  # of a variable's logarithm on 1/age; none when the variables are taken as they are
    age_months: float
    fences: dict[str, tuple[float, float]] = field(default_factory=dict)  # or one slip would get a class to itself
    centre: pd.Series | None = None
    scale: pd.Series | None = None

    @classmethod
    def of(cls, units: pd.DataFrame, columns: list[str], slopes: dict[str, float], age_months: float) -> "Features":
        """`units` are complete in `columns`."""
        categories = {
            name: list(units.groupby(name).size().nlargest(MAX_CATEGORIES).index)
            for name in columns
            if not pd.api.types.is_numeric_dtype(units[name])
        }
        unscaled = cls(columns, categories, slopes, age_months)
        quartiles = unscaled._values(units)[list(slopes)].quantile([0.25, 0.75])
        fences = {
            str(name): (low - FAR_OUT * (high - low), high + FAR_OUT * (high - low))
            for name, (low, high) in quartiles.items()
            if high > low
        }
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
        values = pd.DataFrame(standardised, columns=pd.Series(self.centre).index) * self.scale + self.centre
        return values.assign(**{name: np.exp(values[name]) for name in self.slopes})

    def _values(self, units: pd.DataFrame) -> pd.DataFrame:
        values = {name: units[name] for name in self.columns if name not in self.categories}
        for name, slope in self.slopes.items():
            adjusted = np.log(units[name]) + slope * (1 / self.age_months - 1 / units[AGE])
            values[name] = adjusted.clip(*self.fences.get(name, ()))
        for name, labels in self.categories.items():
            values |= {_indicator(name, label): units[name] == label for label in labels}
        return pd.DataFrame(values, dtype=float)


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


def age_slopes(rows: pd.DataFrame, columns: list[str]) -> dict[str, float]:
    """Each stand variable's own curve on 1/age."""
    return {name: _slope(1 / rows[AGE], np.log(rows[name])) for name in columns if name in STAND_COLUMNS}


def slopes_from_curve(rows: pd.DataFrame, columns: list[str], curve: SiteCurve) -> dict[str, float]:
    """From the user's height curve, by Eichhorn's rule: a variable follows height over time as between sites."""
    height_m, age_months = rows[HEIGHT].median(), rows[AGE].median()
    later = 1.01 * age_months
    of_height = np.log(curve.project(height_m, age_months, later)[0] / height_m) / (1 / later - 1 / age_months)
    heights = np.log(rows[HEIGHT])
    return {name: of_height * _slope(heights, np.log(rows[name])) for name in columns if name in STAND_COLUMNS}


def _slope(x: pd.Series, y: pd.Series) -> float:
    x = x[y.notna()]
    return float(x.cov(y) / x.var()) if x.nunique() > 1 else 0.0
