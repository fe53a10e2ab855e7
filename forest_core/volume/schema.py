"""The felled trees: one row each, or one row per measured section."""

from forest_core.tables import roles
from forest_core.tables.proportions import BARK_SHARE, FORM_FACTOR, FORM_HEIGHT, SLENDERNESS
from forest_core.tables.schema import Field, Schema

SCHEMA = Schema(
    fields=(
        Field(roles.FOLD),
        Field(roles.SITE, blank_allowed=True),
        Field(roles.STAND),
        Field(roles.PLOT),
        Field(roles.STRATUM, combined=roles.STRATUM_PARTS),
        Field(roles.TREE, blank_allowed=True),
        Field(roles.STEM, blank_allowed=True),
        Field(roles.DBH, blank_allowed=True, in_sets=True),
        Field(roles.HEIGHT, blank_allowed=True, in_sets=True),
        Field(roles.AGE),
        Field(roles.INPUT),
        Field(roles.SECTION_HEIGHT),
        Field(roles.SECTION_DIAMETER, in_sets=True),
        Field(roles.LOG_LENGTH),
        Field(roles.BARK, blank_allowed=True, forgiving=True),
        Field(roles.VOLUME, blank_allowed=True, unless=(roles.SECTION_HEIGHT, roles.LOG_LENGTH)),
        Field(roles.CARRY),
    ),
    one_of=(
        (roles.DBH, roles.VOLUME),
        (roles.TREE, roles.SECTION_HEIGHT, roles.SECTION_DIAMETER),
        (roles.TREE, roles.LOG_LENGTH, roles.SECTION_DIAMETER),
    ),
    dbh_columns=("readings",),
    proportions=(FORM_FACTOR, FORM_HEIGHT, SLENDERNESS, BARK_SHARE),
)
