"""Ratios that catch the slips of the trade."""

from math import pi

from forest_core.tables.roles import BARK, DBH, HEIGHT, SECTION_DIAMETER, VOLUME
from forest_core.tables.schema import Proportion
from forest_core.tables.wording import Text

FORM_FACTOR = Proportion(
    Text.form_factor,
    (VOLUME, DBH, HEIGHT),
    lambda volume_m3, dbh_cm, height_m: volume_m3 / (pi / 40_000 * dbh_cm**2 * height_m),
    expected=(0.2, 1.2),
    other_unit="dm3",
)
FORM_HEIGHT = Proportion(
    Text.form_height,
    (VOLUME, DBH),
    lambda volume_m3, dbh_cm: volume_m3 / (pi / 40_000 * dbh_cm**2),
    expected=(1.5, 35),
)
SLENDERNESS = Proportion(
    Text.slenderness,
    (HEIGHT, DBH),
    lambda height_m, dbh_cm: height_m / dbh_cm,
    expected=(0.2, 2.8),
)
BARK_SHARE = Proportion(
    Text.bark_share,
    (BARK, SECTION_DIAMETER),
    lambda bark_cm, diameter_cm: 2 * bark_cm / diameter_cm,
    expected=(0.015, 0.35),
    other_unit="mm",
)
