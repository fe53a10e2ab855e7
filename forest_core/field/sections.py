"""Checks for files with one row per stem section, shared by volume and taper."""

import numpy as np
import pandas as pd

from forest_core.field.keys import with_keys
from forest_core.field.repeats import drop_repeats, settle_copies
from forest_core.field.slips import ALONG_A_STEM, SAPLING_DBH_CM, is_slip
from forest_core.field.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import is_named
from forest_core.tables.roles import ROLES

MIN_SECTIONS = 3
JUMP_SHARE, JUMP_CM = 0.1, 1.5  # a section must pass both to be more than a knot or a tape's error
BREAST_HEIGHTS_M = (1.2, 1.3, 1.37, 1.4)
BUTT_SWELL = 2  # below breast height, a sound stem is at most this many times its DBH


def check_sections(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    """Adds the keys, `jumps_upward` and, where it is lacking, `dbh_cm`; sorts each stem from the butt up."""
    table = with_keys(table.require_values("tree"))
    if table.has("stem"):
        table = table.assign(tree_number=table.rows.groupby(["tree_number", "stem"]).ngroup())
    table = settle_copies(table)
    table = table.with_rows(table.rows.sort_values(["tree_number", "section_height_m"], kind="stable"))
    if are_under_bark(table):
        table = table.warn(Text.sections_under_bark)
    for name in ("height", "dbh"):
        if table.has(name):
            table = _one_value_per_tree(table, name)
    table = drop_repeats(table, ["tree_number", "section_height_m"], ["section_diameter_cm"])
    if table.has("height"):
        table = _exclude_above_tip(table.require_values("height"))
    for expected_cm in (_between_neighbours_cm, _at_the_ends_cm):
        table = _exclude_slipped_diameters(table, expected_cm(table.rows))
    table = _check_breast_height(table, breast_height_m)
    if table.has("dbh"):
        table = _check_dbh(table, breast_height_m)
    table = _interpolate_dbh(table, breast_height_m)
    table = _exclude_slipped_diameters(table, _by_dbh_cm(table.rows, breast_height_m))
    if table.has("height"):
        table = _exclude_slipped_heights(table, breast_height_m)
    table = _mark_jumps(table, breast_height_m)
    needed = 1 if table.has("log_length") else MIN_SECTIONS
    sections = table.rows.groupby("tree_number")["row"].transform("size")
    return table.exclude(sections < needed, Text.too_few_sections, needed=needed)


def are_under_bark(table: CheckedTable) -> bool:
    """Whether the header of the section diameters says so."""
    return any(is_named(header, "dib") for header in table.headers_of("section_diameter"))


def diameter_at_cm(sections: pd.DataFrame, height_m: float) -> pd.Series:
    """For each row, its tree's diameter at that height by straight lines; NaN where the sections do not span it."""
    measured = sections[["section_height_m", "section_diameter_cm"]]
    by_tree, heights_m = sections["tree_number"], sections["section_height_m"]
    below = measured.where(heights_m <= height_m).groupby(by_tree).transform("last").to_numpy().T
    above = measured.where(heights_m >= height_m).groupby(by_tree).transform("first").to_numpy().T
    share = (height_m - below[0]) / np.maximum(above[0] - below[0], 1e-12)
    return pd.Series(below[1] + share * (above[1] - below[1]), index=sections.index)


def is_cut_short(sections: pd.DataFrame, beyond: pd.Series) -> pd.Series:
    """The trees whose profile runs on, still thick, into the sections `beyond`: their total height is too low."""
    diameter_cm, tree = sections["section_diameter_cm"], sections["tree_number"]
    thick = diameter_cm > np.maximum(diameter_cm.groupby(tree).transform("max") / 3, SAPLING_DBH_CM)
    runs_on = diameter_cm <= diameter_cm.groupby(tree).cummin()  # a section with a slipped height does not
    return (beyond & thick & runs_on).groupby(tree).transform("any")


def _one_value_per_tree(table: CheckedTable, name: str) -> CheckedTable:
    column = ROLES[name].column
    values = table.rows.groupby("tree_number")[column]
    highest, lowest = values.transform("max"), values.transform("min")
    is_blank = table.rows[column].isna() & highest.notna()
    table = table.with_rows(table.rows.fillna({column: highest}))
    table = table.note(Text.taken_from_the_tree, is_blank, column=table.describe(name))
    return table.exclude(highest - lowest > 1e-6, Text.two_values_of_a_tree, column=table.describe(name))


def _check_breast_height(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    """A crew measures a section at its own breast height, and that section repeats the DBH."""
    rows = table.rows
    trees = rows["tree_number"].nunique()
    if table.has("dbh"):
        rows = rows[(rows["section_diameter_cm"] - rows["dbh_cm"]).abs() < 0.01]

    def is_usual(height_m: float) -> bool:
        return bool(((rows["section_height_m"] - height_m).abs() < 0.005).sum() > trees / 2)

    usual_m = next(filter(is_usual, BREAST_HEIGHTS_M), None)
    if usual_m is None or is_usual(breast_height_m):
        return table
    return table.warn(Text.other_breast_height, usual_m=usual_m, set_m=breast_height_m)


def _exclude_above_tip(table: CheckedTable) -> CheckedTable:
    above = table.rows["section_height_m"] > table.rows["height_m"] + 1e-9
    if above.mean() > 0.25:
        raise table.refusal(Text.many_above_the_tip, share=above.mean())
    cut_short = is_cut_short(table.rows, above)[~above]
    return table.exclude(above, Text.above_the_tip).exclude(cut_short, Text.thick_at_the_tip)


def _exclude_slipped_diameters(table: CheckedTable, expected_cm: pd.Series) -> CheckedTable:
    where = is_slip(table.rows["section_diameter_cm"], expected_cm, ALONG_A_STEM, JUMP_CM)
    return table.exclude(where, Text.slip, column=table.describe("section_diameter"))


def _between_neighbours_cm(sections: pd.DataFrame) -> pd.Series:
    """A section lies between the one below it and the one above."""
    diameter_cm = sections["section_diameter_cm"]
    by_tree = diameter_cm.groupby(sections["tree_number"])
    below_cm, above_cm = by_tree.shift(1), by_tree.shift(-1)
    # An end section that runs the wrong way is itself the suspect, so it cannot witness against its neighbour.
    is_reversed = above_cm > below_cm
    above_cm = above_cm.mask(by_tree.shift(-2).isna() & is_reversed)
    below_cm = below_cm.mask(by_tree.shift(2).isna() & is_reversed)
    return diameter_cm.clip(np.minimum(below_cm, above_cm), np.maximum(below_cm, above_cm))


def _at_the_ends_cm(sections: pd.DataFrame) -> pd.Series:
    """The lowest section is no thinner than the two above it, and the highest no thicker than the one below."""
    diameter_cm = sections["section_diameter_cm"]
    by_tree = diameter_cm.groupby(sections["tree_number"])
    below_cm, above_cm = by_tree.shift(1), by_tree.shift(-1)
    least_cm = np.minimum(above_cm, by_tree.shift(-2)).where(below_cm.isna())
    return diameter_cm.clip(least_cm, below_cm.where(above_cm.isna()))


def _by_dbh_cm(sections: pd.DataFrame, breast_height_m: float) -> pd.Series:
    """Above breast height a stem is no thicker than its DBH."""
    swell = np.where(sections["section_height_m"] > breast_height_m, 1, BUTT_SWELL)
    return sections["section_diameter_cm"].clip(upper=swell * sections["dbh_cm"])


def _check_dbh(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    rows = table.rows
    at_breast_height_cm = diameter_at_cm(rows, breast_height_m)
    ratio = (at_breast_height_cm / rows["dbh_cm"]).median()  # sections may be under bark, and the DBH over it
    if ratio < 0.7 or ratio > 1.3:
        raise table.refusal(Text.sections_and_dbh_disagree, ratio=ratio)
    by_tree = rows.groupby("tree_number")["section_diameter_cm"]
    within_profile_cm = rows["dbh_cm"].clip(by_tree.transform("median") / ALONG_A_STEM, 1.2 * by_tree.transform("max"))
    # A sapling tapers so fast at breast height that two sections cannot vouch for its DBH.
    expected_cm = (at_breast_height_cm / ratio).where(rows["dbh_cm"] > SAPLING_DBH_CM).fillna(within_profile_cm)
    return table.exclude(is_slip(rows["dbh_cm"], expected_cm, ALONG_A_STEM), Text.slip, column=table.describe("dbh"))


def _interpolate_dbh(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    rows = table.rows if table.has("dbh") else table.rows.assign(dbh_cm=np.nan)
    is_blank = rows["dbh_cm"].isna()
    if not is_blank.any():
        return table.with_rows(rows)
    table = table.with_rows(rows.fillna({"dbh_cm": diameter_at_cm(rows, breast_height_m)}))
    table = table.note(Text.dbh_interpolated, is_blank, breast_height_m=breast_height_m)
    return table.exclude(~(table.rows["dbh_cm"] > 0), Text.no_dbh_to_interpolate)


def _exclude_slipped_heights(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    """A stem that is down to a quarter of its DBH ends about where a cone through the two would."""
    rows = table.rows
    top = rows.groupby("tree_number")[["section_height_m", "section_diameter_cm"]].transform("last")
    top_share = top["section_diameter_cm"] / rows["dbh_cm"]
    tip_m = breast_height_m + (top["section_height_m"] - breast_height_m) / (1 - top_share)
    expected_m = rows["height_m"].clip(upper=tip_m.where(top_share < 0.25))
    where = is_slip(rows["height_m"], expected_m, ALONG_A_STEM)
    if where.mean() > 0.5:  # then it is the section heights that are wrong, which the analysis reports
        return table
    return table.exclude(where, Text.slip, column=table.describe("height"))


def _mark_jumps(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    rows = table.rows
    rise_cm = rows.groupby("tree_number")["section_diameter_cm"].diff()
    below_cm = rows["section_diameter_cm"] - rise_cm
    jumps = (rows["section_height_m"] > breast_height_m) & (rise_cm > JUMP_CM) & (rise_cm > JUMP_SHARE * below_cm)
    return table.assign(jumps_upward=jumps).warn(Text.jumps_upward, jumps)
