"""From the file's rows to the sections that are fitted, and the profiles that deserve a second look."""

import pandas as pd

from forest_core.errors import InputError
from forest_core.field.sections import check_sections, is_cut_short
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import identifying_columns
from forest_core.tables.raw import name_rows
from forest_core.taper.settings import TaperSettings

MIN_TREES = 5
MAX_TIP_CM = 2.5
AT_THE_TIP = "it is the tip itself, where every profile is zero"
JUMPS = "the diameter jumps upward (kept)"


def check_stems(table: CheckedTable, settings: TaperSettings) -> CheckedTable:
    table = _exclude_tips(check_sections(table, settings.breast_height_m))
    table = table.exclude(
        table.rows["section_diameter_cm"] <= 0,
        f"{table.describe('section_diameter')} is zero below the tip",
        f"Correct it, or check {table.describe('height')}.",
    )
    table = table.exclude(
        table.rows["height_m"] <= settings.breast_height_m, "its tree does not reach above breast height"
    )
    _require_trees(table)
    if table.has("input"):
        _refuse_inputs_of_sections(table)
    table = _exclude_overlong_trees(_check_reach(table))
    _require_trees(table)
    return _check_bark(table) if table.has("bark") else table


def _exclude_tips(table: CheckedTable) -> CheckedTable:
    rows, height = table.rows, table.describe("height")
    at_tip = rows["section_height_m"] >= rows["height_m"] - 1e-9
    tips_cm = rows["section_diameter_cm"][at_tip]
    if (tips_cm > MAX_TIP_CM).sum() > rows["tree_number"].nunique() / 2:
        raise InputError(
            f"Stems are typically still {tips_cm.median():.1f} cm thick at {height}, so it looks like a merchantable "
            "height. A profile ends at zero: choose the column with the height to the tip."
        )
    cut_short = is_cut_short(rows, at_tip)
    table = table.exclude(cut_short, f"its tree is still thick at {height}", "Give the height to the tip.")
    return table.exclude(at_tip[~cut_short], AT_THE_TIP)


def _check_bark(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    if not (no_wood := 2 * rows["bark_cm"] >= rows["section_diameter_cm"]).any():
        return table
    return table.with_rows(rows.assign(bark_cm=rows["bark_cm"].mask(no_wood))).warn(
        f"{table.describe('bark')} leaves no wood in {name_rows(rows['row'][no_wood])}. "
        "That bark is not used; the diameters are."
    )


def _require_trees(table: CheckedTable) -> None:
    table.require(table.rows["tree_number"].nunique(), MIN_TREES, "trees")


def _exclude_overlong_trees(table: CheckedTable) -> CheckedTable:
    """No stem is down to a quarter of its DBH at half its height, or to a twig at 70% of it."""
    rows = table.rows
    top = rows.groupby("tree_number")[["section_height_m", "section_diameter_cm"]].transform("last")
    z, top_cm = top["section_height_m"] / rows["height_m"], top["section_diameter_cm"]
    return table.exclude(
        ((z < 0.5) & (top_cm < rows["dbh_cm"] / 4)) | ((z < 0.7) & (top_cm < (rows["dbh_cm"] / 6).clip(upper=5))),
        f"{table.describe('height')} is far above the point where its tree's sections taper out",
        "Correct it, and check its unit.",
    )


def _refuse_inputs_of_sections(table: CheckedTable) -> None:
    varies = table.rows.groupby("tree_number")[table.parts("input")].nunique().max() > 1
    if varies.any():
        raise InputError(
            f"Column “{varies.idxmax().partition(':')[2]}” changes along a stem, so a standing tree cannot give it. "
            "Choose for `input` only columns with one value per tree."
        )


def _check_reach(table: CheckedTable) -> CheckedTable:
    """How much of the stems the sections cover."""
    trees, heights = table.rows.groupby("tree_number"), table.describe("section_height")
    lowest, highest = trees.head(1), trees.tail(1)
    reach = (highest["section_height_m"] / highest["height_m"]).median()
    if reach < 0.2:
        raise InputError(
            f"{heights} typically ends at {reach:.0%} of {table.describe('height')}. "
            "It must be the height above the ground, not a share of the height or a log's length. Check its unit too."
        )
    if highest["section_diameter_cm"].median() >= lowest["section_diameter_cm"].median():
        raise InputError(
            f"{table.describe('section_diameter')} does not fall as {heights} rises. "
            "Check both columns: heights count from the ground."
        )
    if reach < 0.7:
        table = table.warn(f"Sections typically end at {reach:.0%} of the height. Above that, profiles are a guess.")
    if (lowest_m := lowest["section_height_m"].median()) > 0.7:
        table = table.warn(f"Sections typically start at {lowest_m:g} m. Below that, profiles are a guess.")
    return table


def suspect_profiles(table: CheckedTable) -> pd.DataFrame:
    """Every drawable section of the trees that have a fault, with the `problem` beside the sections that show it."""
    labels = identifying_columns(table, "tree")
    excluded = table.excluded.rename(columns={"reason": "problem"}).query("problem != @AT_THE_TIP")
    kept = table.rows.assign(problem=table.rows["jumps_upward"].map({True: JUMPS, False: ""}))
    sections = pd.concat([kept, excluded]).dropna(subset=[*labels, "section_height_m", "section_diameter_cm"])
    sections = sections[sections["tree"] != ""]
    suspect = sections["problem"].ne("").groupby([sections[label] for label in labels]).transform("any")
    sections = sections[suspect].sort_values([*labels, "section_height_m"], ignore_index=True)
    return sections.assign(name=tree_names(sections))


def tree_names(rows: pd.DataFrame) -> pd.Series:
    """Such as “Tree 17, plot 3”: enough to tell trees apart where their numbers restart."""
    names = "Tree " + rows["tree"]
    for level in rows.columns.intersection(["plot", "stand", "site", "stratum"]):
        names += f", {level} " + rows[level]
    return names
