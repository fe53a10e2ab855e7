"""A list of standing trees."""

from forest_core.tables import roles
from forest_core.tables.proportions import SLENDERNESS
from forest_core.tables.schema import Field, Schema

TREE_LIST = Schema(
    fields=(
        Field(roles.SITE),
        Field(roles.STAND),
        Field(roles.PLOT),
        Field(roles.STRATUM, blank_allowed=True, combined=roles.STRATUM_PARTS),
        Field(roles.TREE, blank_allowed=True),
        Field(roles.STATUS, blank_allowed=True, aliases="obs code codigo"),
        Field(roles.DBH, required=True, blank_allowed=True, zero_is_blank=True),
        Field(roles.HEIGHT, blank_allowed=True, zero_is_blank=True, forgiving=True),
        Field(roles.PLOT_AREA, blank_allowed=True),
        Field(roles.EXPANSION, blank_allowed=True, zero_is_blank=True),
        Field(roles.AREA, blank_allowed=True),
        Field(roles.AGE, blank_allowed=True, forgiving=True),
        Field(roles.PLANTING_DATE, blank_allowed=True, forgiving=True),
        Field(roles.DATE, blank_allowed=True, forgiving=True),
        Field(roles.INPUT, blank_allowed=True),
    ),
    proportions=(SLENDERNESS,),
)
