"""The measurements: one row per plot or stand and age."""

from math import pi

from forest_core.site.age_unit import may_be_years
from forest_core.tables import roles
from forest_core.tables.schema import Field, Proportion, Schema

STAND_VARIABLES = (
    roles.STAND_VOLUME,
    roles.BASAL_AREA,
    roles.DOMINANT_HEIGHT,
    roles.MEAN_HEIGHT,
    roles.MEAN_DIAMETER,
    roles.DENSITY,
)

PROPORTIONS = (
    Proportion(
        "height growth in m a year",
        (roles.DOMINANT_HEIGHT, roles.AGE),
        lambda height_m, age_months: 12 * height_m / age_months,
        (0.02, 12),
        "an age in years read as months, or a height that is not in metres",
    ),
    Proportion(
        "mean height / dominant height",
        (roles.MEAN_HEIGHT, roles.DOMINANT_HEIGHT),
        lambda mean_m, dominant_m: mean_m / dominant_m,
        (0.4, 1.02),
        "the two heights swapped, or given in different units",
    ),
    Proportion(
        "volume / (basal area × dominant height)",
        (roles.STAND_VOLUME, roles.BASAL_AREA, roles.DOMINANT_HEIGHT),
        lambda volume, basal_area, height_m: volume / (basal_area * height_m),
        (0.1, 1.2),
        "a volume or basal area that is not per hectare",
    ),
    Proportion(
        "basal area / (stems × cross-section of the mean tree)",
        (roles.BASAL_AREA, roles.DENSITY, roles.MEAN_DIAMETER),
        lambda basal_area, stems, diameter_cm: basal_area / (stems * pi * diameter_cm**2 / 40_000),
        (0.6, 1.6),
        "stems counted per plot rather than per hectare, or a diameter that is not in cm",
    ),
)


def _optional(role: roles.Role, aliases: str = "") -> Field:
    """The guide curve needs none of these, so a gap in one does not cost the row."""
    return Field(role, blank_allowed=True, zero_is_blank=role is not roles.INPUT, forgiving=True, aliases=aliases)


_FIELDS = (
    Field(roles.SITE),
    Field(roles.STRATUM, combined=roles.STRATUM_PARTS),
    Field(roles.STAND),
    Field(roles.PLOT),
    Field(roles.AGE, blank_allowed=True, doubts_unit=may_be_years),
    _optional(roles.PLANTING_DATE),
    _optional(roles.DATE),
    Field(roles.DOMINANT_HEIGHT, required=True, aliases="height altura"),
    _optional(roles.STAND_VOLUME),
    _optional(roles.BASAL_AREA),
    _optional(roles.MEAN_HEIGHT, "ht"),
    _optional(roles.MEAN_DIAMETER),
    _optional(roles.DENSITY),
    _optional(roles.AREA),
    _optional(roles.PLOT_AREA),
    _optional(roles.INPUT),
)
_AGE_OR_DATES = ((roles.AGE,), (roles.PLANTING_DATE, roles.DATE))

SCHEMA = Schema((*_FIELDS, Field(roles.FOLD)), PROPORTIONS, one_of=_AGE_OR_DATES)
APPLY_SCHEMA = Schema(_FIELDS, PROPORTIONS, one_of=_AGE_OR_DATES)
