"""What the user can choose in an inventory."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, field_validator, model_validator

from forest_core.analysis.settings import RunSettings, Settings, seed_setting
from forest_core.forms import Names, setting
from forest_core.inventory.products.log_rules import LOG_RULE_NAMES
from forest_core.inventory.products.product import EXAMPLE_PRODUCTS, MAX_LENGTHS, MAX_PRODUCTS, Product, listed_products
from forest_core.inventory.trees.height_curves import CURVES

ERROR_SETTINGS = ("confidence_percent", "target_error_percent")
CUTTING_SETTINGS = (
    *("products", "cutting", "stump_height_m", "kerf_cm", "length_step_m"),
    *("logs_under_bark", "log_rule", "green_density_t_m3"),
)
IN_METRIC = "With D in cm and H in m"


class InventorySettings(RunSettings):
    equations: Names = setting(
        (), "Published equations", "One equation serves every tree; a set goes by species.", "models", unset="None"
    )
    volume_formula: str | None = setting(
        None, "Formula of volume over bark (m³)", f"{IN_METRIC}, such as 0.00004*D^2*H.", "models", unset="None"
    )
    min_dbh_cm: float = setting(0, "Smallest DBH (cm)", "Thinner trees are in no figure.", "main", ge=0)
    under_bark_formula: str | None = setting(
        None, "Formula of volume under bark (m³)", f"{IN_METRIC}.", "models", unset="None"
    )
    biomass_formula: str | None = setting(
        None,
        "Formula of dry biomass (kg)",
        f"{IN_METRIC}, and rho for the wood density in g/cm³.",
        "models",
        unset="None",
    )
    height_formula: str | None = setting(
        None,
        "Formula of height (m)",
        "With D in cm, and Hd for the plot's dominant height in m.",
        "models",
        unset="Fit a curve",
    )
    height_curve: str | None = setting(
        None,
        "Height curve",
        "For the trees with no height.",
        choices={key: curve.name for key, curve in CURVES.items()},
        unset="The best on held-out trees",
    )
    wood_density_g_cm3: float | None = setting(
        None, "Wood density (g/cm³)", "Dry mass over green volume, for trees with none.", unset="None", ge=0.05, le=1.5
    )
    bark_percent: float | None = setting(
        None, "Bark (% of the volume)", "For mass from a volume that is not under bark.", unset="None", ge=0, le=60
    )
    carbon_fraction: float = setting(0.47, "Carbon in dry mass", "The IPCC's default of 2006 is 0.47.", ge=0.3, le=0.6)
    root_shoot_ratio: float = setting(0, "Roots per tonne above ground", "At 0, roots are left out.", ge=0, le=3)
    products: Annotated[tuple[Product, ...], BeforeValidator(listed_products)] = setting(
        EXAMPLE_PRODUCTS, "Products", "In order of priority.", min_length=1, max_length=MAX_PRODUCTS
    )
    cutting: Literal["priority", "highest_value"] = setting(
        "priority", "Cut by", "Priority takes all it can of each product in the table's order, longest logs first."
    )
    stump_height_m: float = setting(
        0.1, "Stump height (m)", "A taper model's volumes count from here up.", ge=0, le=1.5
    )
    kerf_cm: float = setting(1.0, "Kerf (cm)", "The length lost at each cut.", ge=0, le=20)
    length_step_m: float = setting(
        0.3, "Step of log lengths (m)", "Within a product's range of lengths.", ge=0.05, le=5
    )
    logs_under_bark: bool = setting(
        False, "Logs under bark", "Volumes and log diameters. It needs bark in the felled trees."
    )
    log_rule: str = setting("international", "Log rule", "For prices per thousand board feet.", choices=LOG_RULE_NAMES)
    green_density_t_m3: float | None = setting(
        None, "Tonnes per m³ of logs", "As they are weighed, for prices per tonne.", unset="None", ge=0.1, le=1.6
    )
    seed: int = seed_setting()
    confidence_percent: float = setting(95, "Confidence (%)", "Of every interval of a mean.", "results", ge=50, le=99.9)
    target_error_percent: float = setting(
        10, "Target sampling error (%)", "To work out how many plots it takes.", "results", ge=0.1
    )

    @field_validator("products")
    @classmethod
    def _have_distinct_names(cls, products: tuple[Product, ...]) -> tuple[Product, ...]:
        if len({one.product for one in products}) < len(products):
            raise ValueError("Give each product its own name")
        return products

    @model_validator(mode="after")
    def _products_can_be_cut(self) -> Self:
        if not self.green_density_t_m3 and any(one.price_per_tonne is not None for one in self.products):
            raise ValueError("A price per tonne needs `green_density_t_m3`")
        if sum(len(one.lengths_mm(self.length_step_m)) for one in self.products) > MAX_LENGTHS:
            raise ValueError(f"The products have over {MAX_LENGTHS} lengths in all. Raise `length_step_m`")
        return self


OF_THE_TREE_LIST = [name for name in InventorySettings.model_fields if name != "seed"]


class FelledTreeSettings(InventorySettings, Settings):
    """Of a fit that can be put to work on a tree list in the same run."""

    @classmethod
    def without_refit(cls) -> list[str]:
        return [*super().without_refit(), *OF_THE_TREE_LIST]
