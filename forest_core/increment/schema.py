"""The remeasured trees, wide or long, and the tree list to grow forward."""

from dataclasses import replace

from forest_core.field.sheets.standards import FIA_REMEASURED, FORESTGEO_TABLES
from forest_core.field.tree_list import PLOT_ANSWERS, PLOT_SIZE_FIELDS, tree_list_schema
from forest_core.increment.wording import Text
from forest_core.tables import roles
from forest_core.tables.schema import Field, Proportion, Schema

GROWTH_RATIO = Proportion(
    Text.growth_ratio,
    (roles.DBH_END, roles.DBH),
    lambda dbh_end_cm, dbh_cm: dbh_end_cm / dbh_cm,
    expected=(0.7, 8),
    other_unit="mm",
)


def _measured(role: roles.Role, aliases: str = "", watched: bool = False, in_sets: bool = True) -> Field:
    """A blank or faulty cell leaves its row in place, because the tree still shades its neighbours."""
    return Field(
        role, blank_allowed=True, zero_is_blank=True, forgiving=True, in_sets=in_sets, watched=watched, aliases=aliases
    )


SCHEMA = Schema(
    fields=(
        Field(roles.FOLD),
        Field(roles.SITE, watched=True),
        Field(roles.STRATUM),
        Field(roles.STAND),
        Field(roles.PLOT, required=True),
        Field(roles.TREE, blank_allowed=True),
        Field(roles.STEM, blank_allowed=True, in_sets=True),
        Field(roles.SPECIES, blank_allowed=True, watched=True),
        replace(_measured(roles.DBH, "dbhstart dbhinitial dapinicial", watched=True), required=True),
        _measured(roles.DBH_END, in_sets=False),
        _measured(roles.DATE, "datestart yearstart exactdate1 invyr", watched=True),
        _measured(roles.DATE_END, "yearend exactdate2", in_sets=False),
        replace(_measured(roles.AGE), unless=(roles.DATE, roles.INTERVAL, roles.DBH_END)),
        _measured(roles.INTERVAL, in_sets=False),
        _measured(roles.MEASURING_HEIGHT, watched=True),
        *PLOT_SIZE_FIELDS,
        Field(
            roles.STATUS,
            blank_allowed=True,
            in_sets=True,
            watched=True,
            aliases="status2 statusend statusfinal estadofinal",
        ),
        Field(roles.STATUS_START, blank_allowed=True),
        Field(roles.INPUT, blank_allowed=True, forgiving=True),
        Field(roles.CARRY),
    ),
    one_of=((roles.DBH_END,), (roles.TREE, roles.DATE), (roles.TREE, roles.AGE)),
    proportions=(GROWTH_RATIO,),
    dbh_columns=("dates", "stems", "readings"),
    standards=(FIA_REMEASURED, *FORESTGEO_TABLES),
    own_answers=(*PLOT_ANSWERS, "resprout_codes", "interval_years", "header_ages", "missing_trees", "partial_censuses"),
)
TREE_LIST = tree_list_schema(is_to_grow=True)
