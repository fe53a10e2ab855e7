"""Ratios that catch the slips of the trade."""

from math import pi

from forest_core.tables.roles import BARK, DBH, HEIGHT, SECTION_DIAMETER, VOLUME
from forest_core.tables.schema import Proportion

DIAMETER_SLIPS = "girth given as diameter, mm given as cm, or two columns swapped"

FORM_FACTOR = Proportion(
    "form factor, volume / (basal area × height),",
    (VOLUME, DBH, HEIGHT),
    lambda volume_m3, dbh_cm, height_m: volume_m3 / (pi / 40_000 * dbh_cm**2 * height_m),
    expected=(0.2, 1.2),
    causes=f"dm³ or ft³ given as m³, {DIAMETER_SLIPS}",
    other_unit="dm3",
)
FORM_HEIGHT = Proportion(
    "volume per m² of basal area",
    (VOLUME, DBH),
    lambda volume_m3, dbh_cm: volume_m3 / (pi / 40_000 * dbh_cm**2),
    expected=(1.5, 35),
    causes=f"dm³ or ft³ given as m³, {DIAMETER_SLIPS}",
)
SLENDERNESS = Proportion(
    "height in m per cm of DBH",
    (HEIGHT, DBH),
    lambda height_m, dbh_cm: height_m / dbh_cm,
    expected=(0.2, 2.8),
    causes=f"feet or dm given as m, {DIAMETER_SLIPS}",
)
BARK_SHARE = Proportion(
    "share of bark in the diameter",
    (BARK, SECTION_DIAMETER),
    lambda bark_cm, diameter_cm: 2 * bark_cm / diameter_cm,
    expected=(0.015, 0.35),
    causes="bark in mm given as cm, or the reverse",
    other_unit="mm",
)
