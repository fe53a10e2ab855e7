"""Which traits a field book holds: each measure at each age."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.breeding.settings import BreedingSettings
from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import readable, unit_of

VOLUME, DBH, HEIGHT = SIZES = ("volume_m3", "dbh_cm", "height_m")
MIN_TREES_FOR_A_CURVE = 20
MIN_DIAMETERS_FOR_A_CURVE = 6
MAX_AGES = 20
SAME_VISIT = 0.1  # ages closer than this share are one measurement, which took the crew some weeks


@dataclass(frozen=True)
class Trait:
    key: str
    label: str
    column: str
    occasion: float  # the age in months, or 0 in a file with one measurement

    @property
    def unit(self) -> str:
        return unit_of(self.column) if self.column in SIZES else ""

    def titled(self, quantity: str) -> str:
        """For an axis or a figure in the trait's own unit."""
        return f"{quantity} ({self.unit or self.label})"


def occasions(table: CheckedTable) -> pd.Series:
    """For each row the age of its measurement, or 0 if the file holds only one."""
    rows = table.rows
    if not table.has("age"):
        return pd.Series(0.0, rows.index)
    ages = rows["age_months"]
    distinct = np.unique(ages)
    starts = distinct[1:][np.diff(distinct) > SAME_VISIT * distinct[:-1]]
    visit = pd.Series(np.searchsorted(starts, ages, side="right"), rows.index)
    if (ages.groupby([visit, rows["block_number"], rows["family"]]).nunique() > 1).mean() > 0.5:
        visit = ages  # the same plots at close ages are remeasurements after all
    if visit.nunique() > MAX_AGES:
        raise InputError(
            f"{table.describe('age')} holds {visit.nunique():,} different ages, and the limit is {MAX_AGES}. "
            "Give each measurement one age, or do not use this column."
        )
    return ages.groupby(visit).transform("median").round(1) * (visit.nunique() > 1)


def can_fit_a_curve(rows: pd.DataFrame) -> bool:
    """Whether enough trees have both DBH and volume to predict one from the other."""
    if DBH not in rows or VOLUME not in rows:
        return False
    diameters = rows.loc[rows[VOLUME].notna() & ~rows["control"], DBH].dropna()
    return len(diameters) >= MIN_TREES_FOR_A_CURVE and diameters.nunique() >= MIN_DIAMETERS_FOR_A_CURVE


def traits_of(table: CheckedTable, settings: BreedingSettings) -> list[Trait]:
    """The one to select for by default comes first: volume or else the user's first trait, at the latest age."""
    own = table.parts("trait")
    found = []
    for occasion, rows in table.rows.groupby("occasion"):
        present = [name for name in (*SIZES, *own) if name in rows and rows[name].notna().any()]
        if (
            VOLUME in present
            and DBH in present
            and not can_fit_a_curve(rows)
            and rows[VOLUME].count() < rows[DBH].count()
        ):
            present.remove(VOLUME)
        sizes = [name for name in present if name in SIZES]
        found += [(name, occasion) for name in present if settings.size_traits or name not in sizes[1:]]
    order = [VOLUME, *own, DBH, HEIGHT]
    found.sort(key=lambda pair: (order.index(pair[0]), -pair[1]))
    return [_trait(column, occasion, own) for column, occasion in found]


def _trait(column: str, occasion: float, own: list[str]) -> Trait:
    key = f"tree_{column}" if f"trait:{column}" in own else column.removeprefix("trait:")
    label = readable(column).partition(" (")[0] if column in SIZES else key
    if not occasion:
        return Trait(key, label, column, occasion)
    age = f"{occasion / 12:g} years" if occasion % 12 == 0 and occasion > 12 else f"{occasion:g} months"
    return Trait(f"{key}_at_{occasion:g}_months", f"{label} at {age}", column, occasion)


def has_value(rows: pd.DataFrame, trait: Trait) -> pd.Series:
    """A volume that can be filled in from DBH counts."""
    columns = [VOLUME, DBH] if trait.column == VOLUME else [trait.column]
    return (rows["occasion"] == trait.occasion) & rows.filter(columns).notna().any(axis=1)
