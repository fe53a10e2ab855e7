"""A model that gives a tree's volume, stem, biomass or height, be it fitted here or taken from a table."""

from dataclasses import dataclass, replace
from typing import Any, Final, Literal, Self

import numpy as np
import pandas as pd

from forest_core.allometry.bark import Bark
from forest_core.allometry.equation_table import EquationTable
from forest_core.allometry.experience import Experience, with_slenderness
from forest_core.allometry.profiles import FittedProfile
from forest_core.allometry.stems import Stems
from forest_core.analysis.saved import Origin, SavedModel, own_inputs_of
from forest_core.comparison.outcome import Comparison
from forest_core.comparison.uncertainty import FittedRange
from forest_core.models.contract import Fitted
from forest_core.models.familiarity import SIZES
from forest_core.models.stored import Labels, unstored
from forest_core.tables.checked import CheckedTable

VOLUME: Final = "volume"
BIOMASS: Final = "biomass"
HEIGHT: Final = "height"
OVER: Final = "over"
UNDER: Final = "under"
AS_GIVEN: Final = "as_given"
BarkBasis = Literal["over", "under", "as_given"]
Response = Literal["volume", "biomass", "height"]
BARK_WORDS = {OVER: "over bark", UNDER: "under bark", AS_GIVEN: "over or under bark as in its source"}
PART_AS_GIVEN = "the part of the tree that its source measured"


@dataclass(frozen=True, kw_only=True, eq=False)
class TreeModel(SavedModel, kind="tree_model"):
    response: Response  # in m³, dry kg and m
    fitted: Fitted
    strata: dict[str, Labels]  # each column of strata or keys -> the labels that it knows
    bark: BarkBasis = "as_given"
    part: str = PART_AS_GIVEN  # such as “the stem from the stump to the tip”
    breast_height_m: float = 1.3
    experience: Experience | None = None  # None for a typed or published equation
    is_one_of_a_set: bool = unstored(False)  # a shipped equation, which serves every tree if it is given alone
    rivals: tuple["TreeModel", ...] = unstored(())  # the other contenders of its fit, the best first

    @classmethod
    def of_fit(
        cls, data: CheckedTable, comparison: Comparison, key: str, trees: pd.DataFrame, held_out_m3: Any, **more: Any
    ) -> Self:
        """`trees` are the felled ones, with their `volume_m3` and `unit`."""
        needs = comparison.fitted[key].needs
        shape = ["slenderness"] if "height_m" in needs else []
        ranged = dict.fromkeys([*needs, *shape, *trees.filter(["stratum"])])
        model = cls(
            origin=Origin.of(data, comparison, key),
            known=FittedRange.of(with_slenderness(trees), list(ranged)),
            own_inputs=own_inputs_of(data),
            response="volume",
            fitted=comparison.fitted[key],
            strata={name: pd.Index(trees[name].unique()) for name in data.parts("stratum")},
            experience=Experience.of(trees, np.asarray(held_out_m3), needs),
            **more,
        )
        rivals = [
            replace(model, origin=Origin(other, comparison.labels[other]), fitted=comparison.fitted[other])
            for other in dict.fromkeys([*comparison.eligible, key])
            if set(comparison.fitted[other].needs)
            <= {*needs, *SIZES, "age_months", "stratum", *model.strata, *model.own_inputs}
        ]
        return replace(model, rivals=tuple(rivals))

    @property
    def label(self) -> str:
        return self.origin.label

    @property
    def needs(self) -> tuple[str, ...]:
        return self.fitted.needs

    @property
    def table(self) -> EquationTable | None:
        """None unless it is a table of equations."""
        return self.fitted if isinstance(self.fitted, EquationTable) else None

    def with_table(self, table: EquationTable) -> Self:
        return replace(self, fitted=table)

    def for_every_species(self) -> Self:
        """One shipped equation that is given alone serves all trees."""
        if not (self.is_one_of_a_set and self.table):
            return self
        return replace(self.with_table(self.table.without_keys(self.strata)), strata={})

    def predict(self, trees: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(trees)

    @property
    def predicts(self) -> str:
        if self.response == HEIGHT:
            return "the total height in m"
        if self.response == BIOMASS:
            return f"the dry mass in kg of {self.part}"
        return f"the volume in m³, {BARK_WORDS[self.bark]}, of {self.part}"

    @property
    def summary(self) -> str:
        if not (self.table and len(self.table.entries) > 1):
            return super().summary
        headers = ", ".join(name.removeprefix("stratum:") for name in self.strata)
        return f"{super().summary} It has {len(self.table.entries):,} equations{headers and f', by {headers}'}."

    def trial(self) -> np.ndarray:
        if self.table:
            return np.concatenate([entry.predict(entry.usual_tree) for entry in self.table.entries])
        trees = self.known.across()
        predicted = self.predict(trees)
        if not self.experience:
            return predicted
        ranges, is_new = self.experience.stratum_ranges, np.arange(len(trees)) == 0
        outside = ranges.outside(trees) if ranges else np.empty(0)
        shared = self.experience.total_error.by_plot(trees, np.ones(len(trees)), np.zeros(len(trees), dtype=int), 1)
        return np.r_[predicted, self.experience.ratios(predicted, is_new).ravel(), outside, shared.power(2).sum()]

    @property
    def wanted_columns(self) -> dict[str, list[str]]:
        return super().wanted_columns | {"stratum": [name.removeprefix("stratum:") for name in self.strata]}


@dataclass(frozen=True, kw_only=True, eq=False)
class StemModel(TreeModel, kind="stem_model"):
    """A taper model. Its volume is that of the whole stem above the stump."""

    fitted: FittedProfile
    bark_thickness: Bark | None = None
    stump_height_m: float = unstored(0.0)  # these two are set by the inventory that uses it
    is_peeled: bool = unstored(False)

    @property
    def table(self) -> EquationTable | None:
        return self.fitted.fitted if isinstance(self.fitted.fitted, EquationTable) else None

    def with_table(self, table: EquationTable) -> Self:
        return replace(self, fitted=replace(self.fitted, fitted=table))

    def above_stump(self, stump_height_m: float, is_peeled: bool = False) -> Self:
        """With `is_peeled`, its bark is taken off."""
        changes: dict[str, Any] = {
            "stump_height_m": stump_height_m,
            "is_peeled": is_peeled,
            "part": f"the stem from a stump of {stump_height_m:g} m to the tip",
            "bark": UNDER if is_peeled else self.bark,
        }
        return replace(self, **changes, rivals=tuple(replace(rival, **changes) for rival in self.rivals))

    def stems(self, trees: pd.DataFrame) -> Stems:
        stems = self.fitted.stems(trees)
        return self.bark_thickness.peel(stems) if self.bark_thickness and self.is_peeled else stems

    def predict(self, trees: pd.DataFrame) -> np.ndarray:
        stems = self.stems(trees)
        return stems.volume_m3 - stems.volume_below(self.stump_height_m)

    @property
    def predicts(self) -> str:
        bark = "over and under bark" if self.bark_thickness and self.bark == OVER else BARK_WORDS[self.bark]
        return f"the diameter in cm at any height of the stem, {bark}"

    def trial(self) -> np.ndarray:
        if not self.bark_thickness:
            return super().trial()
        return np.r_[super().trial(), self.above_stump(0.1, is_peeled=True).predict(self.known.across())]
