"""What an inventory adds up, under its names in the table of plots; and mass, carbon and CO₂ from the models."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from forest_core.allometry.tree_models import BARK_WORDS, BIOMASS, UNDER
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.trees.bound_model import BoundModel
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable

STEMS, BASAL_AREA = "density_trees_ha", "basal_area_m2_ha"
VOLUME_M3, UNDER_BARK_M3 = "volume_m3_ha", "volume_under_bark_m3_ha"
BIOMASS_T, CARBON_T, CO2_T = "biomass_t_ha", "carbon_t_ha", "co2_t_ha"
CO2_PER_CARBON = 44 / 12
KG_PER_TONNE = 1000

Table = TypeVar("Table", bound=CheckedTable)


@dataclass(frozen=True, eq=False)
class Amount:
    bound: BoundModel  # the model that it rests on
    of_trees: np.ndarray  # for each live tree, in m³ or tonnes; NaN where the model gives none
    elasticity: float  # to height
    derivation: str = ""  # in words, if it is not the model's own answer

    @classmethod
    def of(cls, bound: BoundModel, seed: int) -> "Amount":
        per_unit = KG_PER_TONNE if bound.model.response == BIOMASS else 1
        return cls(bound, bound.amounts() / per_unit, bound.elasticity(seed))

    def times(self, factor: "float | np.ndarray", derivation: str) -> "Amount":
        return replace(self, of_trees=factor * self.of_trees, derivation=derivation)

    def tree_column(self, name: str) -> str:
        return "biomass_kg" if name == BIOMASS_T else name.removesuffix("_ha")

    def in_tree_unit(self, name: str) -> np.ndarray:
        return KG_PER_TONNE * self.of_trees if name == BIOMASS_T else self.of_trees

    @property
    def meaning(self) -> str:
        """Which bark and which part of the tree it is, and how it was worked out."""
        model = self.bound.model
        if model.response == BIOMASS:
            return self.derivation or f"Dry mass of {model.part}, by {model.label}."
        return self.derivation or f"Volume {BARK_WORDS[model.bark]}, of {model.part}, by {model.label}."


def with_mass(
    table: Table, volumes: dict[str, Amount], biomass: Amount | None, settings: InventorySettings
) -> tuple[Table, dict[str, Amount]]:
    """The volumes, and with a biomass equation or a wood density also dry mass, carbon and CO₂."""
    if volumes and not biomass and table.has("wood_density"):
        table, biomass = _from_density(table, list(volumes.values())[-1], settings)
    if not biomass:
        return table, volumes
    left_out = "Soil, litter and dead wood are left out."
    if ratio := settings.root_shoot_ratio:
        biomass = biomass.times(1 + ratio, f"{biomass.meaning} Roots add {ratio:g} of that. {left_out}")
    else:
        biomass = biomass.times(1, f"{biomass.meaning} Roots, {left_out.lower()}")
    carbon = biomass.times(settings.carbon_fraction, f"Carbon is that dry mass × {settings.carbon_fraction:g}.")
    return table, volumes | {
        BIOMASS_T: biomass,
        CARBON_T: carbon,
        CO2_T: carbon.times(CO2_PER_CARBON, "CO₂ is the carbon × 44/12."),
    }


def _from_density(table: Table, volume: Amount, settings: InventorySettings) -> tuple[Table, Amount | None]:
    model, is_live = volume.bound.model, table.rows["is_live"]
    if model.bark != UNDER and settings.bark_percent is None:
        return table.warn(Text.mass_needs_bark, model=model.label), None
    density = table.rows["wood_density_g_cm3"]
    if (is_blank := is_live & density.isna()).any():
        raise table.refusal(Text.density_missing, is_blank)
    bark_percent = 0 if model.bark == UNDER else settings.bark_percent or 0
    wood = "its volume under bark" if model.bark == UNDER else f"its volume less {bark_percent:g}% of bark"
    low, high = density[is_live].agg(["min", "max"])
    densities = f"{low:g}" if low == high else f"{low:g} to {high:g}"
    derivation = f"Dry wood of {model.part}: {wood}, by {model.label}, × {densities} t/m³."
    derivation += " Bark, branches and leaves are not in it."
    return table, volume.times((1 - bark_percent / 100) * density[is_live].to_numpy(), derivation)
