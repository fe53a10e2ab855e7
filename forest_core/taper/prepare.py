"""From the file's rows to the sections that are fitted, and the profiles that deserve a second look."""

import pandas as pd

from forest_core.allometry.tree_models import BarkBasis
from forest_core.field.keys import label_columns
from forest_core.field.repeats import COPIES
from forest_core.field.sections import are_under_bark, check_sections, is_cut_short
from forest_core.field.wording import Text as FieldText
from forest_core.tables.checked import CheckedTable
from forest_core.taper.settings import TaperSettings
from forest_core.taper.wording import Text

MIN_TREES = 5
MAX_TIP_CM = 2.5


def prepare(table: CheckedTable, settings: TaperSettings) -> CheckedTable:
    table = _exclude_tips(check_sections(table, settings.breast_height_m))
    table = table.exclude(table.rows["section_diameter_cm"] <= 0, Text.zero_below_the_tip)
    table = table.exclude(table.rows["height_m"] <= settings.breast_height_m, Text.below_breast_height)
    table.require(table.rows["tree_number"].nunique(), MIN_TREES, "trees")
    if table.has("input"):
        _refuse_inputs_of_sections(table)
    table = _check_reach(table)
    return _check_bark(table) if table.has("bark") else table


def bark_basis(table: CheckedTable) -> BarkBasis:
    return "under" if are_under_bark(table) else "over"


def _exclude_tips(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    at_tip = rows["section_height_m"] >= rows["height_m"] - 1e-9
    tips_cm = rows["section_diameter_cm"][at_tip]
    if (tips_cm > MAX_TIP_CM).sum() > rows["tree_number"].nunique() / 2:
        raise table.refusal(Text.merchantable_height, tip_cm=tips_cm.median())
    cut_short = is_cut_short(rows, at_tip)
    return table.exclude(cut_short, FieldText.thick_at_the_tip).exclude(at_tip[~cut_short], Text.at_the_tip)


def _check_bark(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    no_wood = 2 * rows["bark_cm"] >= rows["section_diameter_cm"]
    return table.assign(bark_cm=rows["bark_cm"].mask(no_wood)).warn(Text.bark_leaves_no_wood, no_wood)


def _refuse_inputs_of_sections(table: CheckedTable) -> None:
    varies = table.rows.groupby("tree_number")[table.parts("input")].nunique().max() > 1
    if varies.any():
        raise table.refusal(Text.input_of_sections, header=varies.idxmax().removeprefix("input:"))


def _check_reach(table: CheckedTable) -> CheckedTable:
    """How much of the stems the sections cover."""
    trees = table.rows.groupby("tree_number")
    lowest, highest = trees.head(1), trees.tail(1)
    reach = (highest["section_height_m"] / highest["height_m"]).median()
    if reach < 0.2:
        raise table.refusal(Text.heights_are_shares, reach=reach)
    if highest["section_diameter_cm"].median() >= lowest["section_diameter_cm"].median():
        raise table.refusal(Text.no_taper)
    if reach < 0.7:
        table = table.warn(Text.sections_end_low, reach=reach)
    if (lowest_m := lowest["section_height_m"].median()) > 0.7:
        table = table.warn(Text.sections_start_high, lowest_m=lowest_m)
    return table


def suspect_profiles(table: CheckedTable) -> pd.DataFrame:
    """Every drawable section of the trees that have a fault, with the `problem` beside the sections that show it."""
    labels = label_columns(table.rows)
    faulty = table.excluded[~table.excluded["code"].isin([Text.at_the_tip.name, *COPIES])]
    kept = table.rows.assign(problem=table.rows["jumps_upward"].map({True: Text.kept_with_a_jump.value, False: ""}))
    sections = pd.concat([kept, faulty.rename(columns={"reason": "problem"})])
    sections = sections.dropna(subset=[*labels, "section_height_m", "section_diameter_cm"])
    sections = sections[sections["tree"] != ""]
    suspect = sections["problem"].ne("").groupby([sections[label] for label in labels]).transform("any")
    sections = sections[suspect].sort_values([*labels, "section_height_m"], ignore_index=True)
    return sections.assign(name=tree_names(sections))


def tree_names(rows: pd.DataFrame) -> pd.Series:
    """Such as “Tree 17, plot 3”: enough to tell trees apart where their numbers restart."""
    names = "Tree " + rows["tree"]
    for level in reversed(label_columns(rows)):
        if level != "tree":
            names += f", {level} " + rows[level]
    return names
