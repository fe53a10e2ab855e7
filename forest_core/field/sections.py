"""Checks for files with one row per stem section, shared by volume and taper."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import drop_repeats, unit_numbers
from forest_core.tables.proportions import DIAMETER_SLIPS
from forest_core.tables.raw import name_rows
from forest_core.tables.roles import ROLES

MIN_SECTIONS = 3
JUMP_SHARE, JUMP_CM = 0.1, 1.5  # a section must pass both to be more than a knot or a tape's error
GROSS_JUMP_SHARE = 0.5
BREAST_HEIGHTS_M = (1.2, 1.3, 1.37, 1.4)
SAPLING_CM = 5  # thinner trees taper so fast at breast height that two sections cannot vouch for the DBH


def check_sections(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    """Adds `tree_number`, `jumps_upward` and, where it is lacking, `dbh_cm`; sorts each stem from the butt up."""
    table = table.exclude(table.rows["tree"] == "", f"{table.describe('tree')} is missing", "Fill it in.")
    rows = table.rows.assign(tree_number=unit_numbers(table, "tree"))
    table = table.with_rows(rows.sort_values(["tree_number", "section_height_m"], kind="stable"))
    for name in ("height", "dbh"):
        if table.has(name):
            table = _one_value_per_tree(table, name)
    table = drop_repeats(table, ["tree_number", "section_height_m"], ["section_diameter_cm"], "one section of one tree")
    if table.has("height"):
        table = table.exclude(table.rows["height_m"].isna(), f"{table.describe('height')} is missing", "Fill it in.")
        table = _exclude_above_tip(table)
    table = table.exclude(
        _is_slip(table.rows),
        f"{table.describe('section_diameter')} is far from the sections on both sides of it",
        "Correct it.",
    )
    table = table.exclude(
        _is_slip_at_an_end(table.rows, breast_height_m),
        f"{table.describe('section_diameter')} is far from the section next to it",
        "Correct it.",
    )
    table = _check_breast_height(table, breast_height_m)
    if table.has("dbh"):
        table = _check_dbh(table, breast_height_m)
    table = _interpolate_dbh(table, breast_height_m)
    table = _check_jumps(table, breast_height_m)
    return table.exclude(
        table.rows.groupby("tree_number")["row"].transform("size") < MIN_SECTIONS,
        f"its tree has fewer than {MIN_SECTIONS} usable sections",
        f"Check {table.describe('tree')}, or add sections.",
    )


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
    thick = diameter_cm > np.maximum(diameter_cm.groupby(tree).transform("max") / 3, SAPLING_CM)
    runs_on = diameter_cm <= diameter_cm.groupby(tree).cummin()  # a section with a slipped height does not
    return (beyond & thick & runs_on).groupby(tree).transform("any")


def _one_value_per_tree(table: CheckedTable, name: str) -> CheckedTable:
    column = ROLES[name].column
    values = table.rows.groupby("tree_number")[column]
    highest, lowest = values.transform("max"), values.transform("min")
    if (blank := table.rows[column].isna() & highest.notna()).any():
        table = table.with_rows(table.rows.fillna({column: highest})).note(
            f"{table.describe(name)} is blank in {name_rows(table.rows['row'][blank])}, "
            "so it was taken from the same tree's other rows."
        )
    return table.exclude(
        highest - lowest > 1e-6,
        f"one tree has two values of {table.describe(name)}",
        "Correct the odd value. If tree numbers restart, choose the plot or stand column too.",
    )


def _check_breast_height(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    """A crew measures a section at its own breast height, and that section repeats the DBH."""
    rows = table.rows
    if table.has("dbh"):
        rows = rows[(rows["section_diameter_cm"] - rows["dbh_cm"]).abs() < 0.01]

    def is_usual(height_m: float) -> bool:
        return bool(((rows["section_height_m"] - height_m).abs() < 0.005).sum() > trees / 2)

    trees = table.rows["tree_number"].nunique()
    usual_m = next(filter(is_usual, BREAST_HEIGHTS_M), None)
    if usual_m is None or is_usual(breast_height_m):
        return table
    sign = f"{table.describe('dbh')} repeats the section" if table.has("dbh") else "Most trees have a section"
    return table.warn(
        f"{sign} at {usual_m:g} m, but breast height is set to {breast_height_m:g} m. "
        f"If your crews take DBH at {usual_m:g} m, change `breast_height_m`."
    )


def _exclude_above_tip(table: CheckedTable) -> CheckedTable:
    above = table.rows["section_height_m"] > table.rows["height_m"] + 1e-9
    columns = f"{table.describe('section_height')} is above {table.describe('height')}"
    if above.mean() > 0.25:
        raise InputError(f"{columns} in {above.mean():.0%} of the rows. Check these two columns and their units.")
    cut_short = is_cut_short(table.rows, above)[~above]
    table = table.exclude(above, columns, "Correct one of the two.")
    return table.exclude(cut_short, f"its tree is still thick above {table.describe('height')}", "Correct the height.")


def _check_dbh(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    ratio = diameter_at_cm(table.rows, breast_height_m) / table.rows["dbh_cm"]
    if ratio.median() < 0.7 or ratio.median() > 1.3:
        raise InputError(
            f"At breast height {table.describe('section_diameter')} is typically {ratio.median():.2g} times "
            f"{table.describe('dbh')}, where the two should agree. Check for {DIAMETER_SLIPS}."
        )
    thickest = table.rows.groupby("tree_number")["section_diameter_cm"].transform("max") / table.rows["dbh_cm"]
    typical = table.rows.groupby("tree_number")["section_diameter_cm"].transform("median") / table.rows["dbh_cm"]
    # Against the file's own ratio, since sections may be under bark and DBH over it.
    disagrees = ((ratio < 0.72 * ratio.median()) | (ratio > 1.4 * ratio.median())) & (table.rows["dbh_cm"] > SAPLING_CM)
    return table.exclude(
        disagrees | (thickest < 0.6) | (typical > 2),
        f"{table.describe('dbh')} is far from its tree's sections",
        "Correct it.",
    )


def _interpolate_dbh(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    rows = table.rows if table.has("dbh") else table.rows.assign(dbh_cm=np.nan)
    if not (blank := rows["dbh_cm"].isna()).any():
        return table.with_rows(rows)
    lack = "The file has no DBH" if blank.all() else f"There is no DBH in {name_rows(rows['row'][blank])}"
    table = table.with_rows(rows.fillna({"dbh_cm": diameter_at_cm(rows, breast_height_m)}))
    table = table.note(f"{lack}, so it was interpolated from each profile at {breast_height_m:g} m.")
    return table.exclude(
        ~(table.rows["dbh_cm"] > 0), "its tree has no sections on both sides of breast height", "Add its DBH."
    )


def _check_jumps(table: CheckedTable, breast_height_m: float) -> CheckedTable:
    def jumps(rows: pd.DataFrame, share: float) -> pd.Series:
        rise_cm = rows.groupby("tree_number")["section_diameter_cm"].diff()
        below_cm = rows["section_diameter_cm"] - rise_cm
        return (rows["section_height_m"] > breast_height_m) & (rise_cm > JUMP_CM) & (rise_cm > share * below_cm)

    rows, name = table.rows, table.describe("section_diameter")
    allowed = np.where(rows["section_height_m"] > breast_height_m, 1 + GROSS_JUMP_SHARE, 3) * rows["dbh_cm"] + JUMP_CM
    table = table.exclude(
        rows["section_diameter_cm"] > allowed, f"{name} jumps far above the tree's DBH", "Correct it."
    )
    table = table.with_rows(table.rows.assign(jumps_upward=jumps(table.rows, JUMP_SHARE)))
    if table.rows["jumps_upward"].any():
        where = name_rows(table.rows["row"][table.rows["jumps_upward"]])
        return table.warn(f"{name} jumps upward in {where}. Knots and forks do that, so they are kept; check them.")
    return table


def _is_slip(sections: pd.DataFrame) -> pd.Series:
    """Far thicker or thinner than both its neighbours, as a slipped decimal mark makes it."""
    diameter_cm = sections["section_diameter_cm"]
    by_tree = diameter_cm.groupby(sections["tree_number"])
    below_cm, above_cm = by_tree.shift(1), by_tree.shift(-1)
    bulges = diameter_cm > (1 + GROSS_JUMP_SHARE) * np.maximum(below_cm, above_cm) + JUMP_CM
    return bulges | (np.minimum(below_cm, above_cm) > (1 + GROSS_JUMP_SHARE) * diameter_cm + JUMP_CM)


def _is_slip_at_an_end(sections: pd.DataFrame, breast_height_m: float) -> pd.Series:
    """A stump far thinner than the section above it, or a top far thicker than the one below."""
    diameter_cm = sections["section_diameter_cm"]
    by_tree = diameter_cm.groupby(sections["tree_number"])
    below_cm, above_cm = by_tree.shift(1), by_tree.shift(-1)
    stump = below_cm.isna() & (sections["section_height_m"] <= breast_height_m)
    thin = np.minimum(above_cm, by_tree.shift(-2)) > (1 + GROSS_JUMP_SHARE) * diameter_cm + JUMP_CM
    return (stump & thin) | (above_cm.isna() & (diameter_cm > 2 * below_cm + JUMP_CM))
