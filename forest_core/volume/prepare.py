"""From the file's rows to one checked row per felled tree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.errors import FitError, InputError
from forest_core.field.geometry import cross_section_m2, smalian_volumes_m3
from forest_core.field.sections import check_sections
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import report_repeated_trees
from forest_core.tables.roles import DBH, HEIGHT, VOLUME
from forest_core.volume.equations import EQUATIONS
from forest_core.volume.settings import VolumeSettings

MIN_TREES = 12
POSSIBLE_FORM_FACTORS = (0.1, 1.5)
SAPLING_HEIGHT_M = 6  # below this, breast height is so far up the stem that any form factor can be true


def has_sections(table: CheckedTable) -> bool:
    return table.has("tree", "section_height", "section_diameter")


def check_trees(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    table = _cube_sections(table, settings) if has_sections(table) else _check_tree_rows(table, settings)
    if table.has("height"):
        rows = table.rows
        form_factor = rows["volume_m3"] / (cross_section_m2(rows["dbh_cm"]) * rows["height_m"])
        table = table.exclude(
            ~form_factor.between(*POSSIBLE_FORM_FACTORS)
            & (rows["height_m"].clip(lower=rows["dbh_cm"] / 2) > SAPLING_HEIGHT_M),
            "no tree of this DBH and height can have this volume",
            "Look for a slipped decimal mark, or for DBH and height swapped.",
        )
    trees = one_row_per_tree(table).rows
    table.require(len(trees), MIN_TREES, "trees")
    if table.has("height"):
        _refuse_swapped_columns(table, trees)
        return table
    return table.warn("No column is chosen for `height`, so only models of DBH alone can run.")


def one_row_per_tree(table: CheckedTable) -> CheckedTable:
    """A tree that was measured in sections goes by the row of its lowest one."""
    if not has_sections(table):
        return table
    return replace(table, rows=table.rows.drop_duplicates("tree_number", ignore_index=True))


def _check_tree_rows(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    if settings.under_bark or settings.add_stump or settings.add_tip:
        raise InputError(
            "Bark, stump and tip settings are for section measurements. This file has volumes: turn them off."
        )
    for role in (DBH, HEIGHT, VOLUME):
        if table.has(role.name):
            remedy = "Fill it in, or do not use this column." if role is HEIGHT else "Fill it in."
            table = table.exclude(table.rows[role.column].isna(), f"{table.describe(role.name)} is missing", remedy)
    return report_repeated_trees(table)


def _cube_sections(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    if settings.under_bark and not table.has("bark"):
        raise InputError("Volume under bark needs the bark thickness. Choose a column for `bark`, or turn it off.")
    if settings.add_tip and not table.has("height"):
        raise InputError("The tip needs the total height. Choose a column for `height`, or turn it off.")
    table = _exclude_part_stems(check_sections(table, settings.breast_height_m))
    if settings.under_bark:
        lacks_bark = table.rows["bark_cm"].isna() & (table.rows["section_diameter_cm"] > 0)
        table = table.exclude(
            lacks_bark.groupby(table.rows["tree_number"]).transform("any"),
            f"{table.describe('bark')} is missing in a section of this tree",
            "Fill it in.",
        )
    sections = table.rows
    bark_cm = sections["bark_cm"].fillna(0) if settings.under_bark else 0
    pieces = smalian_volumes_m3(sections, (sections["section_diameter_cm"] - 2 * bark_cm).clip(lower=0))
    wanted = {"logs": True, "stump": settings.add_stump, "tip": settings.add_tip}
    volume_m3 = pieces[[piece for piece, added in wanted.items() if added]].sum(axis=1)
    table = table.with_rows(sections.assign(volume_m3=sections["tree_number"].map(volume_m3)))
    table = table.exclude(~(table.rows["volume_m3"] > 0), "its tree's sections hold no volume", "Check the diameters.")
    return table.note(
        f"Volumes of {len(pieces):,} trees were computed from their sections by Smalian's formula, "
        f"{'under' if settings.under_bark else 'over'} bark, {'with' if settings.add_stump else 'without'} the stump "
        f"and {'with' if settings.add_tip else 'without'} the tip."
        + (f" {table.describe('volume')} was not used." if table.has("volume") else "")
    )


def _exclude_part_stems(table: CheckedTable) -> CheckedTable:
    """A tree whose butt or upper sections are lacking would be cubed short, and then fitted as if it were whole."""
    by_tree = table.rows.groupby("tree_number")
    lowest_m, top_cm = by_tree["section_height_m"].first(), by_tree["section_diameter_cm"].last()
    top_share = top_cm / by_tree["dbh_cm"].first()
    lacks_top = (top_share > top_share.median() + 0.35) & (top_cm > 1.5 * top_cm.median() + 2)
    return table.exclude(
        table.rows["tree_number"].map(lacks_top | (lowest_m > lowest_m.median() + 1)),
        "its tree's sections cover much less of the stem than those of the others",
        "Add the sections that are lacking.",
    )


def _refuse_swapped_columns(table: CheckedTable, trees: pd.DataFrame) -> None:
    """Volume grows with about the square of DBH and the first power of height."""
    try:
        fit = EQUATIONS["schumacher_hall"].fit(trees)
    except FitError:
        return  # the comparison reports this
    (_, of_dbh, of_height), margin = fit.estimates, 2 * np.sum(fit.std_errors[1:])
    if of_height - of_dbh > max(margin, 0.3) and 0 < of_dbh < of_height < 3:
        raise InputError(
            f"Volume grows with {table.describe('dbh')} to the power {of_dbh:.1f} and with {table.describe('height')} "
            f"to the power {of_height:.1f}, where real trees have about 2 and 1. The two columns look swapped."
        )
