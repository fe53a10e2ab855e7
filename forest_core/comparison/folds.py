"""Which rows are held out together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.models.splits import split_units
from forest_core.tables.checked import CheckedTable

FOLD_COUNT = 5
MAX_USER_FOLDS = 30
ENOUGH_UNITS = 5


@dataclass(frozen=True, eq=False)
class Folds:
    fold: np.ndarray  # per row
    unit: np.ndarray  # per row, numbered from 0
    unit_name: str  # plural: "trees", "plots", "stands", "blocks"
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> list:
        return sorted(pd.unique(self.fold))

    @property
    def unit_count(self) -> int:
        return len(np.unique(self.unit))


def random_folds(unit: np.ndarray, unit_name: str, seed: int, count: int = FOLD_COUNT) -> Folds:
    unit = np.unique(unit, return_inverse=True)[1]
    if unit.max() < 1:
        raise InputError(f"Models are judged on {unit_name} that they have not seen, so at least two are needed.")
    return Folds(split_units(unit, count, seed) + 1, unit, unit_name)


def choose_folds(table: CheckedTable, levels: Sequence[str], seed: int) -> Folds:
    """Holds out the widest of `levels` (widest first) that the file has enough of, or follows its `fold` column."""
    present = [level for level in levels if table.has(level) or level == levels[-1]]
    units = {level: np.unique(table.rows[f"{level}_number"], return_inverse=True)[1] for level in present}
    if table.has("fold"):
        return _users_folds(table, units)
    *wider, finest = units
    level = next((level for level in wider if units[level].max() + 1 >= ENOUGH_UNITS), finest)
    folds = random_folds(units[level], f"{level}s", seed)
    if level == finest and wider:
        note = f"With so few {wider[-1]}s, {level}s were held out: the scores hold for these {wider[-1]}s only."
        return Folds(folds.fold, folds.unit, folds.unit_name, (note,))
    return folds


def _users_folds(table: CheckedTable, units: dict[str, np.ndarray]) -> Folds:
    fold = table.rows["fold"]
    if not 2 <= fold.nunique() <= MAX_USER_FOLDS:
        raise InputError(
            f"{table.describe('fold')} must name 2 to {MAX_USER_FOLDS} folds, and it names {fold.nunique():,}. "
            "Correct it, or do not use this column."
        )
    whole = [level for level, unit in units.items() if fold.groupby(unit).nunique().max() == 1]
    if not whole:
        raise InputError(
            f"{table.describe('fold')} puts rows of one {list(units)[-1]} in different folds, which would flatter "
            "the models. Correct it, or do not use this column."
        )
    level = next((level for level in whole if units[level].max() + 1 >= ENOUGH_UNITS), whole[-1])
    split = [f"{level}s" for level in units if level not in whole]
    caveat = f" It splits {split[-1]}, so the scores hold for these {split[-1]} only." if split else ""
    return Folds(
        fold.to_numpy(), units[level], f"{level}s", (f"The folds are those of {table.describe('fold')}.{caveat}",)
    )
