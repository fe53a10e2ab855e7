"""The field book of a progeny trial: one row per tree, or per tree and age."""

from dataclasses import replace

from forest_core.tables import roles
from forest_core.tables.proportions import FORM_FACTOR, FORM_HEIGHT, SLENDERNESS
from forest_core.tables.schema import Field, Schema

GENETIC_GROUPS = "gg geneticgroup grupogenetico seedsource population populacao poblacion subrace race"


def _size(role: roles.Role) -> Field:
    """A zero is a dead tree and a blank one that was not measured, so both must reach the trial's own checks."""
    return Field(replace(role, plausible=(0, role.plausible[1])), blank_allowed=True)


SCHEMA = Schema(
    fields=(
        Field(roles.SITE),
        # Incomplete blocks restart in each replicate, so the two columns together name a block.
        Field(replace(roles.BLOCK, repeatable=True), required=True, combined=f"block {roles.BLOCK.aliases}"),
        Field(roles.PROVENANCE, blank_allowed=True, aliases=GENETIC_GROUPS),
        Field(roles.FAMILY, required=True, aliases="clon matriz seedlot"),
        Field(roles.FATHER, blank_allowed=True),
        Field(roles.PLOT, blank_allowed=True),
        Field(roles.TREE, blank_allowed=True, aliases="self"),
        Field(roles.STATUS, blank_allowed=True),
        Field(roles.AGE),
        Field(roles.DATE, blank_allowed=True, forgiving=True),
        Field(roles.TRAIT, blank_allowed=True, aliases="vol"),  # with no unit in its header, it is taken as given
        _size(roles.DBH),
        _size(roles.HEIGHT),
        _size(roles.VOLUME),
    ),
    one_of=((roles.TRAIT,), (roles.DBH,), (roles.HEIGHT,), (roles.VOLUME,)),
    proportions=(FORM_FACTOR, FORM_HEIGHT, SLENDERNESS),
)
