"""What the inventory needs to know of a volume or taper analysis, as plain functions and rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forest_core.analysis.second_file import in_spelling_of, with_fitted_inputs
from forest_core.field.keys import group_numbers
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.headers import words
from forest_core.tables.matching import genetic_kind
from forest_core.tables.names import readable


@dataclass(frozen=True)
class VolumeModel:
    label: str
    volume: Callable[[pd.DataFrame], np.ndarray]
    needs: Sequence[str]  # the columns that `volume` reads

    def volumes_m3(self, trees: pd.DataFrame) -> np.ndarray:
        """NaN where the model gives no positive volume, so that such a value never enters a total."""
        distinct, position = distinct_trees(trees, self.needs)
        with np.errstate(all="ignore"):
            volume_m3 = self.volume(distinct)[position]
        return np.where(np.isfinite(volume_m3) & (volume_m3 > 0), volume_m3, np.nan)


@dataclass(frozen=True, eq=False)
class Calibration:
    data: CheckedTable
    trees: pd.DataFrame  # the felled trees, with every column that a model needs
    measured_m3: np.ndarray
    held_out_m3: np.ndarray  # by the model in use
    models: Mapping[str, VolumeModel]  # the best first
    key: str  # of the model in use
    breast_height_m: float

    @property
    def model(self) -> VolumeModel:
        return self.models[self.key]


def distinct_trees(trees: pd.DataFrame, columns: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The different trees, and each row's place among them. Rounded measurements repeat a great deal."""
    position = group_numbers(trees, list(columns))
    representative = np.empty(position.max(initial=-1) + 1, dtype=int)
    representative[position] = np.arange(len(trees))
    return trees[list(columns)].iloc[representative].reset_index(drop=True), position


def in_models_terms(table: CheckedTable, calibration: Calibration) -> tuple[CheckedTable, pd.DataFrame]:
    """The live trees with their strata and inputs named and spelt as the felled trees have them."""
    renamed = with_fitted_inputs(table, calibration.data) if table.has("input") else table
    live = renamed.rows[renamed.rows["is_live"]]
    trees = live.filter(["dbh_cm", "height_m", "age_months", *calibration.data.parts("input")])
    matched = match_strata(table, calibration.data)
    for known in calibration.data.parts("stratum"):
        trees[known] = in_spelling_of(calibration.trees[known], live[matched[known]]) if known in matched else ""
    if known_parts := calibration.data.parts("stratum"):
        trees["stratum"] = join_labels(trees[name] for name in known_parts)
        if len(matched) < len(known_parts) and any(name.startswith("stratum") for name in calibration.model.needs):
            table = table.warn(Text.strata_not_found, known=calibration.data.describe("stratum"))
    for name in calibration.model.needs:
        needs: dict[str, Any] = {"model": calibration.model.label, "name": readable(name)}
        if name != "height_m" and name not in trees:
            raise table.refusal(Text.input_not_found, **needs)
        if name != "height_m" and trees[name].isna().any():
            raise table.refusal(Text.input_missing, table.rows["is_live"] & renamed.rows[name].isna(), **needs)
    return table, trees


def match_strata(table: CheckedTable, fitted_on: CheckedTable) -> dict[str, str]:
    """The fitted file's stratum column -> this file's: the one of the same name, or else with the same labels."""

    def likeness(known: str, given: str) -> tuple[bool, int]:
        one, other = known.partition(":")[2], given.partition(":")[2]
        if genetic_kind(one) != genetic_kind(other) and table.rows[given].head(100).str.isdigit().all():
            return False, 0  # stratum 1 is not species 1
        labels = [{label.lower() for label in rows.unique()} for rows in (fitted_on.rows[known], table.rows[given])]
        return words(one) == words(other) or genetic_kind(one) == genetic_kind(other) != "", len(
            set.intersection(*labels)
        )

    matched: dict[str, str] = {}
    pairs = {
        (known, given): likeness(known, given)
        for known in fitted_on.parts("stratum")
        for given in table.parts("stratum")
    }
    for known, given in sorted(pairs, key=pairs.__getitem__, reverse=True):
        if any(pairs[known, given]) and known not in matched and given not in matched.values():
            matched[known] = given
    return matched
