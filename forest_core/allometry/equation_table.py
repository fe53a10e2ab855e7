"""Equations with keys, as a company keeps them. Each tree gets the one whose keys suit it most closely."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from forest_core.allometry.wording import Text
from forest_core.field.keys import group_numbers
from forest_core.findings import refusal
from forest_core.models.contract import Fitted
from forest_core.models.stored import Stored
from forest_core.tables.headers import folded
from forest_core.tables.matching import genetic_kind

NO_EQUATION = -1
ANY_ENDING = "*"
Spans = dict[str, tuple[float, float]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry(Stored, kind="table_entry"):
    name: str
    fitted: Fitted  # in the equation's own units
    keys: dict[str, tuple[str, ...]]  # column -> the labels that it is for
    times: Spans  # the ages or dates that it is for
    valid: Spans  # sizes; a tree outside them is only marked
    units: dict[str, float]  # column -> how many of our units make one of the equation's
    factor: float  # likewise for its result
    source: str = ""

    def predict(self, trees: dict[str, np.ndarray]) -> np.ndarray:
        in_own_units = {name: values / self.units.get(name, 1) for name, values in trees.items()}
        return self.factor * self.fitted.predict(in_own_units)

    @property
    def usual_tree(self) -> dict[str, np.ndarray]:
        """One to try it on, as near as its ranges allow to a tree of 20 cm, and a third of the way up its stem."""
        dbh_cm = np.clip([20.0], *self.valid.get("dbh_cm", (0, np.inf)))
        height_m = np.clip(4 * dbh_cm**0.5, *self.valid.get("height_m", (0, np.inf)))
        return {
            "dbh_cm": dbh_cm,
            "height_m": height_m,
            "section_height_m": height_m / 3,
            "dominant_height_m": 1.1 * height_m,
            "age_months": np.clip([84.0], *self.times.get("age_months", (0, np.inf))),
            "wood_density_g_cm3": np.array([0.5]),
        }

    def closeness(self, trees: dict[str, np.ndarray]) -> np.ndarray:
        """Among equally specific keys: the narrower ages, then the nearer sizes. A shared limit goes to the upper."""
        closeness = np.zeros(len(trees["dbh_cm"]))
        for name, (low, high) in self.times.items():
            is_within = (low <= trees[name]) & (trees[name] <= high)
            closeness += np.where(is_within, 100 + 10 / (1 + high - low) - 20 * (trees[name] == high), -np.inf)
        for name, (low, high) in self.valid.items():
            beyond = np.fmax(np.fmax(low - trees[name], trees[name] - high), 0)
            closeness -= 1e-6 * (beyond + 1e-3 * (trees[name] >= high))
        return closeness


@dataclass(frozen=True, eq=False)
class EquationTable(Fitted, kind="equation_table"):
    entries: tuple[Entry, ...]

    @cached_property
    def key_columns(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.entries for name in entry.keys))

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """A valid range of heights asks for no heights, unless an equation takes them."""
        numbers = [name for entry in self.entries for name in (*entry.fitted.needs, *entry.times)]
        return tuple(dict.fromkeys(["dbh_cm", *numbers, *self.key_columns]))

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """NaN for a tree with no equation."""
        predicted, numbers = np.full(len(table), np.nan), self._numbers(table)
        for number, rows in _rows_of_each(self.choose(table)).items():
            predicted[rows] = self.entries[number].predict({name: values[rows] for name, values in numbers.items()})
        return predicted

    def choose(self, trees: pd.DataFrame) -> np.ndarray:
        """Each tree's entry, or `NO_EQUATION`. Two that suit a tree equally are refused."""
        numbers = self._numbers(trees)
        chosen, rival = np.full((2, len(trees)), NO_EQUATION)
        best = np.full(len(trees), -np.inf)
        for number, (rows, specificity) in self._candidates(trees).items():
            own = {name: values[rows] for name, values in numbers.items()}
            fit = 1000 * specificity + self.entries[number].closeness(own)
            is_better, is_equal = fit > best[rows], (fit == best[rows]) & np.isfinite(fit)
            rival[rows[is_equal]], rival[rows[is_better]] = number, NO_EQUATION
            chosen[rows[is_better]], best[rows[is_better]] = number, fit[is_better]
        if len(tied := np.flatnonzero(rival != NO_EQUATION)):
            one, other = (self.entries[numbers[tied[0]]].name for numbers in (chosen, rival))
            raise refusal(Text.equations_tie, one=one, other=other)
        return chosen

    def outside(self, trees: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
        """Whether each tree lies outside the valid range of its equation."""
        outside, numbers = np.zeros(len(trees), dtype=bool), self._numbers(trees)
        for number, rows in _rows_of_each(chosen).items():
            for name, (low, high) in self.entries[number].valid.items():
                outside[rows] |= (numbers[name][rows] < low) | (numbers[name][rows] > high)
        return outside

    def without_keys(self, columns: Collection[str]) -> "EquationTable":
        def kept(entry: Entry) -> Entry:
            return replace(entry, keys={name: labels for name, labels in entry.keys.items() if name not in columns})

        return EquationTable(tuple(map(kept, self.entries)))

    def for_labels_of(self, trees: pd.DataFrame) -> "EquationTable":
        """Without the entries whose keys no tree has, so that what only those need is not asked for."""
        return EquationTable(tuple(self.entries[number] for number in self._candidates(trees)))

    def _numbers(self, trees: pd.DataFrame) -> dict[str, np.ndarray]:
        names = [name for name in dict.fromkeys([*self.needs, "height_m"]) if name not in self.key_columns]
        return {name: trees[name].to_numpy(float) if name in trees else np.full(len(trees), np.nan) for name in names}

    def _candidates(self, trees: pd.DataFrame) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each entry, the trees that have its keys, and how specific those are."""
        kind = group_numbers(trees, self.key_columns)
        rows_of_kind = _rows_of_each(kind)
        kinds = trees[self.key_columns].iloc[[rows[0] for rows in rows_of_kind.values()]]
        kinds = kinds.assign(kind=list(rows_of_kind))
        covered = {name: self._covered(name, kinds[name]) for name in self.key_columns}
        keyed_alike: dict[tuple[str, ...], list[int]] = {}
        for number, entry in enumerate(self.entries):
            keyed_alike.setdefault(tuple(entry.keys), []).append(number)

        candidates = {}
        for names, numbers in keyed_alike.items():
            pairs = reduce(pd.merge, (covered[name] for name in names), pd.DataFrame({"entry": numbers}))
            pairs = pairs.merge(kinds, on=list(names)) if names else pairs.merge(kinds, how="cross")
            specificity = pairs[[f"weight of {name}" for name in names]].sum(axis=1).to_numpy()
            for number, own in pairs.groupby("entry").indices.items():
                rows = [rows_of_kind[one] for one in pairs["kind"].to_numpy()[own]]
                candidates[number] = np.concatenate(rows), np.repeat(specificity[own], list(map(len, rows)))
        return dict(sorted(candidates.items()))

    def _covered(self, column: str, labels: pd.Series) -> pd.DataFrame:
        """Each entry with each label that it covers. A clone says more than a species, and that than a genus."""
        spellings: dict[str, list[str]] = {}
        for label in labels.unique():
            spellings.setdefault(folded(label), []).append(label)
        weight = 1.5 if genetic_kind(column.removeprefix("stratum:")) == "clone" else 1.0
        pairs: dict[tuple[int, str], float] = {}
        for number, entry in enumerate(self.entries):
            keys = [folded(key) for key in entry.keys.get(column, ())]
            for start in (key.removesuffix(ANY_ENDING) for key in keys if key.endswith(ANY_ENDING)):
                found = [label for name, own in spellings.items() if f"{name} ".startswith(start) for label in own]
                pairs |= {(number, label): weight - 0.2 for label in found}
            pairs |= {(number, label): weight for key in keys for label in spellings.get(key, ())}
        table = pd.DataFrame([(*pair, one) for pair, one in pairs.items()], columns=["entry", column, "weight"])
        table = table.astype({"entry": int, column: str, "weight": float})
        return table.rename(columns={"weight": f"weight of {column}"})


def _rows_of_each(numbers: np.ndarray) -> dict[int, np.ndarray]:
    rows = pd.Series(numbers).groupby(numbers).indices
    return {number: positions for number, positions in rows.items() if number != NO_EQUATION}
