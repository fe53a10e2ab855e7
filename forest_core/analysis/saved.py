"""A fitted model with all that it takes to put it to work, with no fit and no first file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from forest_core.comparison.outcome import Comparison
from forest_core.comparison.uncertainty import FittedRange
from forest_core.models.stored import Stored, unstored
from forest_core.tables.checked import CheckedTable


@dataclass(frozen=True, eq=False)
class Origin(Stored, kind="origin"):
    """Where a model comes from, and how well it did there."""

    key: str
    label: str
    is_simulated: bool = False
    file_digest: str = ""
    judged_on: str = ""  # such as “30 trees”; empty for a model that was never scored here
    held_out_scores: dict[str, float] | None = None

    @classmethod
    def of(cls, data: CheckedTable, comparison: Comparison, key: str) -> "Origin":
        return replace(cls.of_contest(comparison, key), is_simulated=data.is_simulated, file_digest=data.digest)

    @classmethod
    def of_contest(cls, comparison: Comparison, key: str) -> "Origin":
        scores = comparison.scores.loc[key, ["rmse", "rmse_percent", "bias_percent", "r2"]].astype(float)
        judged_on = f"{comparison.folds.unit_count:,} {comparison.folds.unit_name}"
        return cls(key, comparison.labels[key], judged_on=judged_on, held_out_scores=scores.to_dict())


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedModel(Stored, ABC):
    origin: Origin
    known: FittedRange  # the sizes and labels that it was fitted on
    own_inputs: dict[str, bool]  # the user's `input` columns -> whether each holds numbers
    name: str = unstored("")  # of the file that it was opened from
    digest: str = unstored("")  # tells it from any other model

    @property
    @abstractmethod
    def predicts(self) -> str:
        """In words, with the unit."""

    @abstractmethod
    def trial(self) -> np.ndarray:
        """Its answers for a few made-up rows. Its file holds them, and is refused if they come out otherwise."""

    @property
    def wanted_columns(self) -> dict[str, list[str]]:
        """Role -> the headers to look for in a file that it is put to work on."""
        return {"input": [name.removeprefix("input:") for name in self.own_inputs]}

    @property
    def fixed_settings(self) -> dict[str, Any]:
        """Those of its fit that hold wherever it is used."""
        return {}

    @property
    def label_as_rival(self) -> str:
        label = self.origin.label
        return label if label.startswith("Your ") else f"Your model ({label})"

    @property
    def summary(self) -> str:
        origin = self.origin
        summary = f"{origin.label} gives {self.predicts}."
        if origin.held_out_scores:
            summary += f" Its error was {origin.held_out_scores['rmse_percent']:.1f}% on {origin.judged_on} held out."
        return f"{summary} It rests on simulated data." if origin.is_simulated else summary


def own_inputs_of(table: CheckedTable) -> dict[str, bool]:
    return {name: table.rows[name].dtype.kind in "fiu" for name in table.parts("input")}
