"""A kind of log that a mill buys."""

import re
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from forest_core.forms import Names, with_decimal_point

MAX_PRODUCTS = 8
MAX_LENGTHS = 40
PRICES = {"m3": "price_per_m3", "t": "price_per_tonne", "mbf": "price_per_mbf"}
PRICE_UNITS = {"m³": "m3", "tonne": "t", "ton": "t"}
RANGES = {"min_small_end_cm": "max_small_end_cm", "length_m": "max_length_m"}
TYPED_FIELDS = ("product", "min_small_end_cm", "length_m", "price_per_m3", "species")


class Product(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    product: str = Field(min_length=1)
    min_small_end_cm: float = Field(gt=0, le=300)
    length_m: float = Field(ge=0.5, le=50)
    price_per_m3: float | None = Field(default=None, ge=0)
    max_small_end_cm: float | None = Field(default=None, gt=0)
    max_length_m: float | None = Field(default=None, le=50)
    price_per_tonne: float | None = Field(default=None, ge=0)
    price_per_mbf: float | None = Field(default=None, ge=0)  # a thousand board feet
    species: Names = ()  # none: every species

    _take_decimal_commas = field_validator(*RANGES, *RANGES.values(), *PRICES.values(), mode="before")(
        with_decimal_point
    )

    @model_validator(mode="before")
    @classmethod
    def _take_typed_ranges_and_units(cls, given: Any) -> Any:
        """Such as 18-30 for a range, and 35/t for a price."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        for low, high in RANGES.items():
            if ends := re.fullmatch(r"\s*([\d.,]+)\s*[-–]\s*([\d.,]+)\s*", str(given.get(low))):
                given[low], given[high] = ends.groups()
        price, _, unit = (part.strip().lower() for part in str(given.get("price_per_m3")).partition("/"))
        if unit := PRICE_UNITS.get(unit, unit):
            if unit not in PRICES:
                raise ValueError("Give a price per m3, t or mbf, such as 35/t")
            given |= {"price_per_m3": None, PRICES[unit]: price}
        if isinstance(species := given.get("species"), str):
            given["species"] = [name.strip() for name in species.split("|") if name.strip()]
        return given

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if sum(getattr(self, name) is not None for name in PRICES.values()) != 1:
            raise ValueError("Give each product one price")
        if any(
            getattr(self, high) is not None and getattr(self, high) < getattr(self, low) for low, high in RANGES.items()
        ):
            raise ValueError("Put the lower end of a range first")
        return self

    def lengths_mm(self, step_m: float) -> list[int]:
        """The longest first. Both ends of its range are among them."""
        shortest, longest = round(1000 * self.length_m), round(1000 * (self.max_length_m or self.length_m))
        return sorted({*range(shortest, longest, round(1000 * step_m)), longest}, reverse=True)

    @property
    def as_typed(self) -> dict[str, str]:
        """The cells of its row in the table of products."""
        ranges = {
            low: "-".join(f"{end:.12g}" for end in (getattr(self, low), getattr(self, high)) if end is not None)
            for low, high in RANGES.items()
        }
        unit, price = next(
            (unit, getattr(self, name)) for unit, name in PRICES.items() if getattr(self, name) is not None
        )
        typed_price = f"{price:.12g}" if unit == "m3" else f"{price:.12g}/{unit}"
        return {"product": self.product, **ranges, "price_per_m3": typed_price, "species": " | ".join(self.species)}


def listed_products(value: Any) -> Any:
    """On the command line: `Sawlog:18:3.1:60;Pulp:6:2.4:25`. On the page, a row can still be wholly blank."""
    if isinstance(value, list):
        return [row for row in value if not (isinstance(row, dict) and all(cell == "" for cell in row.values()))]
    if not isinstance(value, str):
        return value
    items = value.split(";" if ";" in value or value.count(":") in (3, 4) else ",")
    return [dict(zip(TYPED_FIELDS, _cells(item), strict=False)) for item in items if item.strip()]


def _cells(item: str) -> list[str]:
    """A name may hold a colon, so the cells are counted from the end."""
    has_species = item.count(":") >= 4 and not re.fullmatch(r"[\d.,\s]+(/.*)?", item.rpartition(":")[2])
    return [cell.strip() for cell in item.rsplit(":", 4 if has_species else 3)]


EXAMPLE_PRODUCTS = (
    Product(product="Large sawlog", min_small_end_cm=25, length_m=4.1, price_per_m3=80),
    Product(product="Small sawlog", min_small_end_cm=16, length_m=3.1, price_per_m3=55),
    Product(product="Pulpwood", min_small_end_cm=6, length_m=2.4, price_per_m3=28),
)
