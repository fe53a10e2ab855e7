"""The remeasured trees, wide or long, and the tree list to grow forward."""

from forest_core.tables import roles
from forest_core.tables.proportions import DIAMETER_SLIPS
from forest_core.tables.schema import Field, Proportion, Schema

GROWTH_RATIO = Proportion(
    "DBH at the end, as a multiple of that at the start,",
    (roles.DBH_END, roles.DBH),
    lambda dbh_end_cm, dbh_cm: dbh_end_cm / dbh_cm,
    expected=(0.7, 8),  # in a long file, a crosswise reading can be the thinner one
    causes=DIAMETER_SLIPS,
    other_unit="mm",
)

FIA_TREES = {
    "stand": "PLOT",
    "plot": "PLT_CN",
    "tree": "CN",
    "species": "SPCD",
    "status": "STATUSCD",
    "expansion": "TPA_UNADJ:per_acre",
}
FIA_REMEASURED = FIA_TREES | {"dbh": "PREVDIA:in", "dbh_end": "DIA:in"}
FIA_STANDING = FIA_TREES | {"dbh": "DIA:in"}
FIA_COUNTY = {"site": "COUNTYCD"}  # plot numbers restart in each
FORESTGEO_STEMS = {"plot": "quadrat", "tree": "stemID", "species": "sp"}
FORESTGEO_CENSUS = FORESTGEO_STEMS | {"dbh": "dbh:mm", "date": "ExactDate"}
FORESTGEO_JOINED = FORESTGEO_STEMS | {"dbh": "dbh_1:mm", "dbh_end": "dbh_2:mm", "date": "ExactDate_1"}

PLACE = (Field(roles.SITE), Field(roles.STRATUM), Field(roles.STAND), Field(roles.PLOT, required=True))
IDENTITY = (Field(roles.TREE, blank_allowed=True), Field(roles.SPECIES, blank_allowed=True))
SAMPLING = (
    Field(roles.PLOT_AREA, blank_allowed=True, forgiving=True),
    Field(roles.EXPANSION, blank_allowed=True, zero_is_blank=True, forgiving=True),
)
OWN_INPUTS = Field(roles.INPUT, blank_allowed=True, forgiving=True)

# A blank or faulty cell leaves its row in place, because the tree still shades its neighbours.
SCHEMA = Schema(
    fields=(
        Field(roles.FOLD),
        *PLACE,
        *IDENTITY,
        Field(
            roles.DBH,
            required=True,
            blank_allowed=True,
            zero_is_blank=True,
            forgiving=True,
            aliases="dbh1 dap1 d1 dbhstart dbhinitial dapinicial cap1:girth_cm cbh1:girth_cm gbh1:girth_cm",
        ),
        Field(roles.DBH_END, blank_allowed=True, zero_is_blank=True, forgiving=True),
        Field(roles.DATE, blank_allowed=True, forgiving=True, aliases="datestart yearstart exactdate exactdate1 invyr"),
        Field(roles.DATE_END, blank_allowed=True, forgiving=True, aliases="yearend exactdate2"),
        Field(roles.INTERVAL, blank_allowed=True, forgiving=True),
        *SAMPLING,
        Field(roles.STATUS, blank_allowed=True, aliases="status2 statusend statusfinal estadofinal"),
        Field(roles.STATUS_START, blank_allowed=True),
        OWN_INPUTS,
    ),
    one_of=((roles.DBH_END,), (roles.TREE, roles.DATE)),
    proportions=(GROWTH_RATIO,),
    layouts=(FIA_REMEASURED | FIA_COUNTY, FIA_REMEASURED, FORESTGEO_JOINED, FORESTGEO_CENSUS),
)

TREE_LIST = Schema(
    fields=(
        *PLACE,
        *IDENTITY,
        Field(roles.DBH, required=True, blank_allowed=True, zero_is_blank=True),
        Field(roles.DATE, blank_allowed=True, aliases="invyr"),
        *SAMPLING,
        Field(roles.STATUS, blank_allowed=True),
        OWN_INPUTS,
    ),
    layouts=(FIA_STANDING | FIA_COUNTY, FIA_STANDING, FORESTGEO_CENSUS),
)
