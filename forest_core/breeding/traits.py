"""Which traits a field book holds: each measure at each age."""

from dataclasses import dataclass

import pandas as pd

from forest_core.breeding.settings import BreedingSettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import readable, unit_of

VOLUME, DBH, HEIGHT = SIZES = ("volume_m3", "dbh_cm", "height_m")
MIN_TREES_FOR_A_CURVE = 20
MIN_DIAMETERS_FOR_A_CURVE = 6


@dataclass(frozen=True)
class Trait:
    """One measure on one occasion."""

    name: str  # the user's header, or that of a size, such as `volume_m3`
    column: str
    occasion: float = 0  # the age in months or the year; 0 in a file with one measurement
    is_dated: bool = False

    @property
    def key(self) -> str:
        if not self.occasion:
            return self.name
        return f"{self.name}_in_{self.occasion:g}" if self.is_dated else f"{self.name}_at_{self.occasion:g}_months"

    @property
    def measure(self) -> str:
        return readable(self.column).partition(" (")[0] if self.column in SIZES else self.name

    @property
    def when(self) -> str:
        """To follow a noun: “ at 6 years”."""
        if not self.occasion:
            return ""
        if self.is_dated:
            return f" in {self.occasion:g}"
        in_years = self.occasion % 12 == 0 and self.occasion > 12
        return f" at {self.occasion / 12:g} years" if in_years else f" at {self.occasion:g} months"

    @property
    def label(self) -> str:
        return self.measure + self.when

    @property
    def unit(self) -> str:
        return unit_of(self.column) if self.column in SIZES else ""

    def titled(self, quantity: str) -> str:
        """For an axis or a figure in the trait's own unit."""
        return f"{quantity} ({self.unit or self.label})"

    def heading(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table behind columns that say which trait it is about."""
        when = {"year" if self.is_dated else "age_months": self.occasion} if self.occasion else {}
        return pd.concat([pd.DataFrame({"trait": self.name, **when}, table.index), table], axis=1)


def can_fit_a_curve(rows: pd.DataFrame) -> bool:
    """Whether enough trees have both DBH and volume to predict one from the other."""
    if DBH not in rows or VOLUME not in rows:
        return False
    diameters = rows.loc[rows[VOLUME].notna() & ~rows["control"], DBH].dropna()
    return len(diameters) >= MIN_TREES_FOR_A_CURVE and diameters.nunique() >= MIN_DIAMETERS_FOR_A_CURVE


def traits_of(table: CheckedTable, settings: BreedingSettings) -> list[Trait]:
    """The one to select for by default comes first: the user's first trait or else volume, at the latest age."""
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
    order = [*own, *SIZES]
    found.sort(key=lambda pair: (order.index(pair[0]), -pair[1]))
    return [Trait(_name(column, own), column, occasion, not table.has("age")) for column, occasion in found]


def _name(column: str, own: list[str]) -> str:
    return f"tree_{column}" if f"trait:{column}" in own else column.removeprefix("trait:")


def has_value(rows: pd.DataFrame, trait: Trait) -> pd.Series:
    """A volume that can be filled in from DBH counts."""
    columns = [VOLUME, DBH] if trait.column == VOLUME else [trait.column]
    return (rows["occasion"] == trait.occasion) & rows.filter(columns).notna().any(axis=1)
