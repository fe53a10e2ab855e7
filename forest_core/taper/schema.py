"""The felled trees, with one row per measured section."""

from forest_core.tables import roles
from forest_core.tables.proportions import BARK_SHARE, SLENDERNESS
from forest_core.tables.schema import Field, Schema

SCHEMA = Schema(
    fields=(
        Field(roles.FOLD),
        Field(roles.SITE),
        Field(roles.STAND),
        Field(roles.PLOT),
        Field(roles.STRATUM, aliases="region regiao provenance procedencia", combined=roles.STRATUM_PARTS),
        Field(roles.TREE),
        Field(roles.STEM, blank_allowed=True),
        Field(roles.DBH, blank_allowed=True, in_sets=True),
        Field(roles.HEIGHT, required=True, blank_allowed=True),
        Field(roles.SECTION_HEIGHT),
        Field(roles.SECTION_DIAMETER, required=True, in_sets=True),
        Field(roles.BARK, blank_allowed=True, forgiving=True),
        Field(roles.INPUT),
        Field(roles.CARRY),
    ),
    one_of=((roles.TREE, roles.SECTION_HEIGHT),),
    dbh_columns=("readings",),
    proportions=(SLENDERNESS, BARK_SHARE),
)
