"""The growth and survival models with their species groups, as they are kept for next year."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forest_core.analysis.attachments import ModelKind
from forest_core.analysis.model_file import read_model
from forest_core.analysis.saved import SavedModel
from forest_core.analysis.second_file import input_sources
from forest_core.increment.models import candidates  # noqa: F401  a model file may hold its kinds
from forest_core.increment.models.survival import Survival
from forest_core.increment.species_groups import SpeciesGroups
from forest_core.models.contract import Fitted
from forest_core.models.stored import Labels
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import in_spelling_of


@dataclass(frozen=True, kw_only=True, eq=False)
class IncrementModel(SavedModel, kind="increment_model"):
    growth: Fitted
    survival: Survival | None
    groups: SpeciesGroups
    species: Labels  # all those of its file
    usual_inputs: dict[str, float]  # the medians of the user's own, for trees that lack one
    min_dbh_cm: float

    @property
    def predicts(self) -> str:
        survival = ", and the chance to survive" if self.survival else ""
        return f"the growth in DBH in cm a year{survival}"

    def trial(self) -> np.ndarray:
        trees = self.groups.assign(self.known.across())
        return np.r_[self.growth.predict(trees), self.survival.over(trees, 1) if self.survival else []]

    @property
    def fixed_settings(self) -> dict[str, Any]:
        return {"min_dbh_cm": self.min_dbh_cm}

    def as_rival(self, table: CheckedTable) -> Fitted:
        return _OnAnotherFile(self, input_sources(table, self.own_inputs) if self.own_inputs else {})


@dataclass(frozen=True, eq=False)
class _OnAnotherFile(Fitted):
    """A saved model with its own species groups, whatever those of the contest are."""

    model: IncrementModel
    sources: dict[str, str]  # its name for each of the user's inputs -> the file's

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        inputs = {name: table[source] for name, source in self.sources.items()}
        trees = table.assign(species=in_spelling_of(self.model.species, table["species"]), **inputs)
        held = {name: trees[name].clip(*span) for name, span in self.model.known.spans.items()}  # as it is put to work
        return self.model.growth.predict(self.model.groups.assign(trees.assign(**held)))

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(self.sources.get(name, name) for name in self.model.growth.needs)


INCREMENT_MODELS = ModelKind(
    IncrementModel, lambda content, name: [read_model(content, IncrementModel, ("increment",))]
)
