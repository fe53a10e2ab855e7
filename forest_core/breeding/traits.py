"""Which traits a field book holds: each measure at each age."""

from dataclasses import dataclass

import pandas as pd

from forest_core.breeding.settings import BreedingSettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import quantity, unit_of

VOLUME, DBH, HEIGHT = SIZES = ("volume_m3", "dbh_cm", "height_m")
KEY_ENDINGS = {"age": "_at_{:g}_months", "date": "_in_{:g}", "number": "_at_{:g}"}
CLOCK_COLUMNS = {"age": "age_months", "date": "year", "number": "measurement"}
MIN_TREES_FOR_A_CURVE = 20
MIN_DIAMETERS_FOR_A_CURVE = 6


@dataclass(frozen=True)
class Trait:
    """One measure at one visit."""

    name: str  # the user's header, or that of a size, such as `volume_m3`
    column: str
    visit: float = 0  # 0 in a file with one measurement
    clock: str = "age"  # whether the visit is an age in months, the year of a date, or the number in a header

    @property
    def key(self) -> str:
        if not self.visit:
            return self.name
        return self.name + KEY_ENDINGS[self.clock].format(self.visit)

    @property
    def measure(self) -> str:
        return quantity(self.column) if self.column in SIZES else self.name

    @property
    def when(self) -> str:
        """To follow a noun: “ at 6 years”."""
        if not self.visit:
            return ""
        if self.clock == "date":
            return f" in {self.visit:g}"
        if self.clock == "number":
            return f" at {self.visit:g}"
        in_years = self.visit % 12 == 0 and self.visit > 12
        return f" at {self.visit / 12:g} years" if in_years else f" at {self.visit:g} months"

    @property
    def label(self) -> str:
        return self.measure + self.when

    @property
    def unit(self) -> str:
        return unit_of(self.column) if self.column in SIZES else ""

    def titled(self, title: str) -> str:
        """For an axis or a figure in the trait's own unit."""
        return f"{title} ({self.unit or self.label})"

    @property
    def marks(self) -> dict[str, object]:
        """The columns that name it in a table."""
        when = {CLOCK_COLUMNS[self.clock]: self.visit} if self.visit else {}
        return {"trait": self.name, **when}

    def heading(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table behind columns that say which trait it is about."""
        return pd.concat([pd.DataFrame(self.marks, table.index), table], axis=1)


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
    for visit, rows in table.rows.groupby("visit"):
        present = [name for name in (*SIZES, *own) if name in rows and rows[name].notna().any()]
        if (
            VOLUME in present
            and DBH in present
            and not can_fit_a_curve(rows)
            and rows[VOLUME].count() < rows[DBH].count()
        ):
            present.remove(VOLUME)
        sizes = [name for name in present if name in SIZES]
        found += [(name, visit) for name in present if settings.size_traits or name not in sizes[1:]]
    order = [*own, *SIZES]
    found.sort(key=lambda pair: (order.index(pair[0]), -pair[1]))
    return [Trait(_name(column, own), column, visit, table.rows["clock"].iloc[0]) for column, visit in found]


def _name(column: str, own: list[str]) -> str:
    return f"tree_{column}" if f"trait:{column}" in own else column.removeprefix("trait:")


def has_value(rows: pd.DataFrame, trait: Trait) -> pd.Series:
    """A volume that can be filled in from DBH counts."""
    columns = [VOLUME, DBH] if trait.column == VOLUME else [trait.column]
    return (rows["visit"] == trait.visit) & rows.filter(columns).notna().any(axis=1)
