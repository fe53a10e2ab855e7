"""The models of one inventory, each in its place: volume over and under bark, stem, biomass and height."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from forest_core.allometry.equation_table import EquationTable
from forest_core.allometry.sources import open_shipped, shipped_keys
from forest_core.allometry.table_files import typed_model
from forest_core.allometry.tree_models import (
    AS_GIVEN,
    BIOMASS,
    HEIGHT,
    OVER,
    UNDER,
    VOLUME,
    BarkBasis,
    Response,
    StemModel,
    TreeModel,
)
from forest_core.errors import InputError
from forest_core.findings import refusal
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.wording import Text

STEM, WITH_BARK = "stem", "with bark"
TYPED: dict[str, tuple[Response, BarkBasis, str]] = {
    "volume_formula": (VOLUME, OVER, "your formula"),
    "under_bark_formula": (VOLUME, UNDER, "your formula under bark"),
    "biomass_formula": (BIOMASS, AS_GIVEN, "your formula of biomass"),
    "height_formula": (HEIGHT, AS_GIVEN, "your formula of height"),
}


@dataclass(frozen=True)
class ModelSet:
    places: dict[str, TreeModel]  # `WITH_BARK`, `UNDER`, `STEM`, `BIOMASS` or `HEIGHT` -> the model that has it

    @classmethod
    def of(cls, given: Sequence[TreeModel], settings: InventorySettings) -> "ModelSet":
        wanting: dict[str, list[TreeModel]] = {}
        for model in (*given, *models_of_settings(settings)):
            wanting.setdefault(_place_of(model), []).append(model)
        places = {place: _as_one(models) for place, models in wanting.items()}
        if isinstance(stem := places.get(STEM), StemModel):
            must_peel = settings.logs_under_bark and stem.bark != UNDER
            if must_peel and not stem.bark_thickness:
                raise refusal(Text.under_bark_needs_bark)
            places[STEM] = stem.above_stump(settings.stump_height_m, must_peel)
        return cls(places)

    @property
    def all(self) -> tuple[TreeModel, ...]:
        return tuple(self.places.values())


def models_of_settings(settings: InventorySettings) -> list[TreeModel]:
    """The shipped equations that they name, and the formulas that are typed in them."""
    if unknown := [key for key in settings.equations if key not in shipped_keys()]:
        raise refusal(Text.unknown_equation, name=unknown[0], keys=", ".join(shipped_keys()))
    models = [model for key in settings.equations for model in open_shipped(key)]
    for name, kind in TYPED.items():
        try:
            models += [typed_model(formula, *kind)] if (formula := getattr(settings, name)) else []
        except InputError as error:
            error.args = (f"Setting `{name}`: {error}",)
            raise
    return models


def _place_of(model: TreeModel) -> str:
    if isinstance(model, StemModel):
        return STEM
    if model.response != VOLUME:
        return model.response
    return UNDER if model.bark == UNDER else WITH_BARK


def _as_one(models: list[TreeModel]) -> TreeModel:
    """Several tables make one, in which the keys decide. A fitted model serves every tree, so it must be alone."""
    first, *others = models = list({model.digest or id(model): model for model in models}.values())
    if not others:
        return first.for_every_species()
    tables = [model.table for model in models if model.table]
    if len(tables) < len(models) or any(model.bark != first.bark for model in others):
        raise refusal(Text.two_models_alike, one=first.name or first.label, other=others[0].name or others[0].label)
    table = EquationTable(tuple(entry for one in tables for entry in one.entries))
    strata = {
        name: pd.Index([label for model in models for label in model.strata.get(name, ())], dtype=str).unique()
        for name in table.key_columns
    }
    origin = replace(
        first.origin,
        key=" + ".join(model.origin.key for model in models),
        label=" and ".join(model.label for model in models),
        is_simulated=any(model.origin.is_simulated for model in models),
    )
    part = " or ".join(dict.fromkeys(model.part for model in models))
    return replace(first.with_table(table), origin=origin, strata=strata, part=part, is_one_of_a_set=False)
