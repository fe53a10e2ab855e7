"""The field book of a progeny trial: one row per tree, or per tree and age."""

from dataclasses import replace

from forest_core.tables import roles
from forest_core.tables.proportions import FORM_FACTOR, FORM_HEIGHT, SLENDERNESS
from forest_core.tables.schema import Field, Schema

GENETIC_GROUPS = "gg geneticgroup grupogenetico seedsource population populacao poblacion subrace race"


def _size(role: roles.Role, watched: bool = False) -> Field:
    """A zero is a dead tree and a blank one that was not measured, so both must reach the trial's own checks."""
    with_zero = replace(role, plausible=(0, role.plausible[1]))
    return Field(with_zero, blank_allowed=True, forgiving=role is roles.HEIGHT, in_sets=True, watched=watched)


SCHEMA = Schema(
    fields=(
        Field(roles.SITE, watched=True),
        # Incomplete blocks restart in each replicate, so the two columns together name a block.
        Field(roles.BLOCK, required=True, combined=f"block {roles.BLOCK.aliases}"),
        Field(roles.PROVENANCE, blank_allowed=True, aliases=GENETIC_GROUPS),
        Field(roles.FAMILY, required=True, or_else=roles.CLONE, aliases="matriz seedlot gen"),
        Field(roles.CLONE, watched=True),
        Field(roles.FATHER, blank_allowed=True),
        Field(roles.PLOT, blank_allowed=True),
        Field(roles.TREE, blank_allowed=True, aliases="self"),
        Field(roles.STEM, blank_allowed=True, watched=True),
        Field(roles.STATUS, blank_allowed=True, in_sets=True, watched=True),
        Field(roles.AGE, in_sets=True),
        Field(roles.DATE, blank_allowed=True, forgiving=True, in_sets=True, watched=True),
        Field(roles.TRAIT, blank_allowed=True, aliases="vol"),  # with no unit in its header, it is taken as given
        _size(roles.DBH, watched=True),
        _size(roles.HEIGHT),
        _size(roles.VOLUME),
        Field(roles.CARRY),
    ),
    one_of=((roles.TRAIT,), (roles.DBH,), (roles.HEIGHT,), (roles.VOLUME,)),
    proportions=(FORM_FACTOR, FORM_HEIGHT, SLENDERNESS),
    dbh_columns=("dates", "stems", "readings"),
    own_answers=(
        "header_ages",
        "dead_codes",
        "sound_codes",
        "trait_zeros",
        "true_zeros",
        "height_zeros",
        "missing_values",
    ),
)
