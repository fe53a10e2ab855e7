"""The measurements: one row per plot or stand and age."""

from dataclasses import replace

from forest_core.field.stand import basal_area_m2_ha
from forest_core.site.wording import Text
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
        Text.height_growth,
        (roles.DOMINANT_HEIGHT, roles.AGE),
        lambda height_m, age_months: 12 * height_m / age_months,
        (0.02, 12),
    ),
    Proportion(
        Text.height_ratio,
        (roles.MEAN_HEIGHT, roles.DOMINANT_HEIGHT),
        lambda mean_m, dominant_m: mean_m / dominant_m,
        (0.4, 1.02),
    ),
    Proportion(
        Text.stand_form_factor,
        (roles.STAND_VOLUME, roles.BASAL_AREA, roles.DOMINANT_HEIGHT),
        lambda volume, basal_area, height_m: volume / (basal_area * height_m),
        (0.1, 1.2),
    ),
    Proportion(
        Text.stocking,
        (roles.BASAL_AREA, roles.DENSITY, roles.MEAN_DIAMETER),
        lambda basal_area, stems, diameter_cm: basal_area / basal_area_m2_ha(diameter_cm, stems),
        (0.6, 1.6),
    ),
)


def _optional(role: roles.Role, aliases: str = "", in_sets: bool = True) -> Field:
    """The guide curve needs none of these, so a gap in one does not cost the row."""
    return Field(role, blank_allowed=True, zero_is_blank=True, forgiving=True, in_sets=in_sets, aliases=aliases)


APPLY_SCHEMA = Schema(
    fields=(
        Field(roles.SITE, watched=True),
        Field(roles.STRATUM, combined=roles.STRATUM_PARTS),
        Field(roles.STAND),
        Field(roles.PLOT),
        Field(roles.AGE, blank_allowed=True, in_sets=True),
        _optional(roles.PLANTING_DATE, in_sets=False),
        _optional(roles.DATE),
        Field(roles.DOMINANT_HEIGHT, required=True, in_sets=True, watched=True, aliases="height altura"),
        _optional(roles.STAND_VOLUME),
        _optional(roles.BASAL_AREA),
        _optional(roles.MEAN_HEIGHT, "ht"),
        _optional(roles.MEAN_DIAMETER),
        _optional(roles.DENSITY),
        _optional(roles.AREA, in_sets=False),
        _optional(roles.PLOT_AREA, in_sets=False),
        Field(roles.INPUT, blank_allowed=True, forgiving=True),
        Field(roles.CARRY),
    ),
    row_is="plot",
    proportions=PROPORTIONS,
    one_of=((roles.AGE,), (roles.PLANTING_DATE, roles.DATE)),
    own_answers=("area_of", "header_ages"),
)
SCHEMA = replace(APPLY_SCHEMA, fields=(*APPLY_SCHEMA.fields, Field(roles.FOLD)))
