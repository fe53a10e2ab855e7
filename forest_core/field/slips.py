"""The one test for a mistyped value: it lies far from what the rest of the sheet gives for it."""

import numpy as np
import pandas as pd

from forest_core.field.geometry import cross_section_m2
from forest_core.field.status import ask_about_codes_apart, has_code
from forest_core.field.wording import Text
from forest_core.tables.checked import CheckedTable

# No value within this factor of the expected one is a slip.
ALONG_A_STEM, BETWEEN_TREES, BETWEEN_SITES = 1.4, 2, 3
SPREADS = 6  # nor is one within this many standard deviations, where the sheet's values scatter widely
MAD_TO_SD = 1.4826

MIN_PEERS = 20
MIN_FOR_A_TREND = 6
MIN_FOR_A_LEVEL = 5
SAPLING_DBH_CM, SAPLING_HEIGHT_M = 5, 6
HEIGHT_ALLOWANCE_M = 3  # small trees of one DBH differ by more than a factor
LOWEST_BREAST_HEIGHT_M = 1.2
BROKEN_SHARE = 0.75  # of the height that a sound tree of its DBH has


def is_slip(measured: pd.Series, expected: pd.Series, factor: float, allowance: float = 0) -> pd.Series:
    """`allowance` is in the values' own unit, and covers rounding where they are small."""
    departures = np.log((measured / expected).where((measured > 0) & (expected > 0))).abs()
    factor = np.fmax(factor, np.exp(SPREADS * MAD_TO_SD * departures.median())) if departures.count() else factor
    return (measured > factor * expected + allowance) | (expected > factor * measured + allowance)


def by_trend(measured: pd.Series, size: pd.Series, group: "pd.Series | None" = None) -> pd.Series:
    """What the other rows give for a row of this DBH or age, at the level of its own group where that is large.

    The line of the logarithm on 1/√size goes through the medians of thirds, so that no slip can move it.
    """
    x, y = size.where(size > 0) ** -0.5, np.log(measured.where(measured > 0))
    known = x.notna() & y.notna()
    if known.sum() < MIN_FOR_A_TREND:
        return pd.Series(np.nan, measured.index)
    x, y = x.where(known), y.where(known)
    x_middle, y_middle = _middle(x, group), _middle(y, group)
    across, up = x - x_middle, y - y_middle
    low, high = across <= across.quantile(1 / 3), across >= across.quantile(2 / 3)
    run = across[high].median() - across[low].median()
    slope = (up[high].median() - up[low].median()) / run if run > 0.02 * x.median() else 0
    return np.exp(_middle(y - slope * x, group) + slope * x)


def _middle(values: pd.Series, group: "pd.Series | None") -> "pd.Series | float":
    if group is None:
        return values.median()
    by_group = values.groupby(group)
    return by_group.transform("median").where(by_group.transform("count") >= MIN_FOR_A_LEVEL, values.median())


def among_peers(measured: pd.Series, group: "pd.Series | None" = None) -> pd.Series:
    """Each value itself; but for one that a gap parts from all smaller ones, the largest of those."""
    group = pd.Series(0, measured.index) if group is None else group
    peers = measured.groupby(group)
    usual = BETWEEN_TREES * peers.transform("quantile", 0.9)
    large = measured[(measured > usual) & (peers.transform("count") >= MIN_PEERS)].sort_values()
    below = large.groupby(group).shift().fillna(usual)
    top_of_the_rest = below.where(large > BETWEEN_TREES * below).groupby(group).transform("min")
    return measured.clip(upper=top_of_the_rest.reindex(measured.index))


def is_sapling(rows: pd.DataFrame) -> pd.Series:
    """Breast height is so far up such a stem that its DBH says little of its height or volume."""
    return (rows["dbh_cm"] < SAPLING_DBH_CM) & ~(rows["height_m"] >= SAPLING_HEIGHT_M)


def check_sizes(table: CheckedTable) -> CheckedTable:
    """For one row per stem: the DBH against the other trees', the height against the DBH, the volume against both."""
    for name, column in (("dbh", "dbh_cm"), ("height", "height_m"), ("volume", "volume_m3")):
        if table.has(name):
            table = _check_size(table, name, column)
    return table


def _check_size(table: CheckedTable, name: str, column: str) -> CheckedTable:
    rows = table.rows
    if name == "dbh" or not table.has("dbh"):
        expected = among_peers(rows[column], rows.get("peers"))
        where = is_slip(rows[column], expected, BETWEEN_TREES)
        return table.reject(name, where, Text.slip, column=table.describe(name))
    return _check_heights(table) if name == "height" else check_volumes(table)


def _check_heights(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    height_m = rows["height_m"].where(rows["height_m"] > 0)
    is_whole = (
        ~has_code(table, "broken_codes") & ~has_code(table, "dead_codes") & ~rows.get("is_further_stem", np.False_)
    )
    group = rows["peers"] if "peers" in rows else rows["plot_number"]
    expected_m = by_trend(height_m.where(is_whole), rows["dbh_cm"], group).mask(is_sapling(rows) | ~is_whole)
    if "broken_codes" in table.schema.answers:
        upper_level_m = expected_m * (height_m / expected_m).quantile(0.75)
        is_short = height_m < BROKEN_SHARE * upper_level_m
        table = ask_about_codes_apart(
            table, Text.short_trees, "broken_codes", is_short, (height_m / expected_m).notna()
        )
    has_no_breast_height = (height_m < LOWEST_BREAST_HEIGHT_M) & (rows["dbh_cm"] > 0) & is_whole
    if has_no_breast_height.sum() > height_m.count() / 4:  # seedlings, whose diameter was taken at the collar
        has_no_breast_height[:] = False
    where = is_slip(height_m, expected_m, BETWEEN_TREES, HEIGHT_ALLOWANCE_M)
    if table.has("volume"):  # a volume that suits the height shows that the tree was so
        where &= is_slip(*_form_factors(rows), BETWEEN_TREES) | ~(rows["volume_m3"] > 0)
    return table.reject("height", where | has_no_breast_height, Text.slip, column=table.describe("height"))


def check_volumes(table: CheckedTable) -> CheckedTable:
    if not table.has("height"):
        return table
    where = is_slip(*_form_factors(table.rows), BETWEEN_SITES)
    return table.reject("volume", where, Text.slip, column=table.describe("volume"))


def _form_factors(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each tree's volume as a share of its cylinder's, and the share that the others give for it."""
    cylinder_m3 = cross_section_m2(rows["dbh_cm"]) * rows["height_m"]
    form_factor = (rows["volume_m3"] / cylinder_m3).where((rows["volume_m3"] > 0) & (cylinder_m3 > 0))
    return form_factor, by_trend(form_factor, rows["dbh_cm"]).mask(is_sapling(rows))
