"""Settings of the step that puts a model to work. None of them needs a refit."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from forest_core.analysis.settings import Settings
from forest_core.forms import setting, with_decimal_point

MAX_PRODUCTS = 8
INVENTORY_SETTINGS = ("confidence_percent", "target_error_percent")
CUTTING_SETTINGS = ("cutting", "stump_height_m", "kerf_cm", "logs_under_bark")


class InventorySettings(Settings):
    confidence_percent: float = setting(95, "Confidence (%)", "Of the sampling error.", "results", ge=50, le=99.9)
    target_error_percent: float = setting(
        10, "Target sampling error (%)", "To work out how many plots it takes.", "results", ge=0.1
    )


class Product(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    product: str = Field(min_length=1)
    min_small_end_cm: float = Field(gt=0, le=300)
    length_m: float = Field(ge=0.5, le=50)
    price_per_m3: float = Field(ge=0)

    _take_decimal_commas = field_validator("min_small_end_cm", "length_m", "price_per_m3", mode="before")(
        with_decimal_point
    )


def _products(value: Any) -> Any:
    """On the command line: `Sawlog:18:3.1:60;Pulp:6:2.4:25`. On the page, a row can still be wholly blank."""
    if isinstance(value, list):
        return [row for row in value if not (isinstance(row, dict) and set(row.values()) == {""})]
    if not isinstance(value, str):
        return value
    listed = [
        item.rsplit(":", 3)
        for item in value.split(";" if ";" in value or value.count(":") == 3 else ",")
        if item.strip()
    ]
    return [dict(zip(Product.model_fields, map(str.strip, one), strict=False)) for one in listed]


EXAMPLE_PRODUCTS = (
    Product(product="Large sawlog", min_small_end_cm=25, length_m=4.1, price_per_m3=80),
    Product(product="Small sawlog", min_small_end_cm=16, length_m=3.1, price_per_m3=55),
    Product(product="Pulpwood", min_small_end_cm=6, length_m=2.4, price_per_m3=28),
)


class CuttingSettings(InventorySettings):
    products: Annotated[tuple[Product, ...], BeforeValidator(_products)] = setting(
        EXAMPLE_PRODUCTS, "Products", "In order of priority.", "results", min_length=1, max_length=MAX_PRODUCTS
    )
    cutting: Literal["priority", "highest_value"] = setting(
        "priority", "Cut by", "Priority takes all it can of each product in the table's order.", "results"
    )
    stump_height_m: float = setting(0.1, "Stump height (m)", "Volumes count from here up.", "results", ge=0, le=1.5)
    kerf_cm: float = setting(1.0, "Kerf (cm)", "The length lost at each cut.", "results", ge=0, le=20)
    logs_under_bark: bool = setting(
        False, "Logs under bark", "Volumes and log diameters. It needs bark in the felled trees.", "results"
    )

    @field_validator("products")
    @classmethod
    def _have_distinct_names(cls, products: tuple[Product, ...]) -> tuple[Product, ...]:
        if len({one.product for one in products}) < len(products):
            raise ValueError("Give each product its own name")
        return products
