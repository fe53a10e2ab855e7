"""From the file's rows to one checked row per felled tree."""

import numpy as np
import pandas as pd

from forest_core.allometry.tree_models import BarkBasis
from forest_core.allometry.volume_equations import EQUATIONS
from forest_core.errors import FitError
from forest_core.field.geometry import cross_section_m2, huber_volumes_m3, smalian_volumes_m3
from forest_core.field.keys import label_columns, with_keys
from forest_core.field.repeats import COPIES, report_repeated_trees, settle_copies
from forest_core.field.sections import are_under_bark, check_sections
from forest_core.field.slips import check_sizes, check_volumes, is_sapling
from forest_core.models.equations import FittedEquation
from forest_core.tables.checked import CheckedTable
from forest_core.volume.settings import VolumeSettings
from forest_core.volume.wording import Text

MIN_TREES = 12
MAX_FORM_FACTOR = 1.5
HARMLESS_SHIFT = 0.02
ENDS = {
    (False, False): Text.without_stump_and_tip,
    (False, True): Text.without_stump,
    (True, False): Text.without_tip,
    (True, True): Text.with_stump_and_tip,
}


def has_sections(table: CheckedTable) -> bool:
    return table.has("tree", "section_height", "section_diameter")


def prepare(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    table = _cube_sections(table, settings) if has_sections(table) else _check_tree_rows(table, settings)
    if table.has("height"):
        table = _without_saplings_that_bend_the_fit(table)
    trees = one_row_per_tree(table).rows
    table.require(len(trees), MIN_TREES, "trees")
    if not table.has("height"):
        return table.warn(Text.no_heights)
    _refuse_swapped_columns(table, trees)
    return table


def bark_basis(table: CheckedTable, settings: VolumeSettings) -> BarkBasis:
    if not has_sections(table):
        return settings.volumes_are or "as_given"
    return "under" if settings.under_bark or are_under_bark(table) else "over"


def stem_part(table: CheckedTable, settings: VolumeSettings) -> str:
    if not has_sections(table):
        return "the part of the stem that the felled trees' volumes are of"
    lower, upper = (
        "ground" if settings.add_stump else "lowest section",
        "tip" if settings.add_tip else "highest section",
    )
    return f"the stem from the {lower} to the {upper}"


def one_row_per_tree(table: CheckedTable) -> CheckedTable:
    """A tree that was measured in sections goes by the row of its lowest one."""
    return table.with_rows(table.rows.drop_duplicates("tree_number")) if has_sections(table) else table


def _check_tree_rows(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    if settings.under_bark or settings.add_stump or settings.add_tip:
        raise table.refusal(Text.not_sections)
    for name in ("dbh", "height", "volume"):
        if table.has(name):
            table = table.require_values(name)
    return report_repeated_trees(check_sizes(settle_copies(with_keys(table))))


def _cube_sections(table: CheckedTable, settings: VolumeSettings) -> CheckedTable:
    is_huber = table.has("log_length")
    if settings.under_bark and not table.has("bark"):
        raise table.refusal(Text.bark_needed)
    if settings.add_tip and not table.has("height"):
        raise table.refusal(Text.height_needed)
    if is_huber and (settings.add_stump or settings.add_tip):
        raise table.refusal(Text.not_for_logs)
    table = check_sections(table, settings.breast_height_m)
    table = _exclude_trees_that_lost_a_log(table) if is_huber else _exclude_part_stems(table)
    if settings.under_bark:
        lacks_bark = table.rows["bark_cm"].isna() & (table.rows["section_diameter_cm"] > 0)
        table = table.exclude(lacks_bark.groupby(table.rows["tree_number"]).transform("any"), Text.bark_missing)

    volume_m3 = _volumes_m3(table.rows, is_huber, settings)
    table = table.assign(volume_m3=table.rows["tree_number"].map(volume_m3))
    table = check_volumes(table.exclude(~(table.rows["volume_m3"] > 0), Text.no_volume))
    table = table.note(Text.by_huber if is_huber else Text.by_smalian, trees=len(volume_m3))
    table = table.note(Text.under_bark if settings.under_bark else Text.over_bark)
    return table.note(ENDS[settings.add_stump, settings.add_tip])


def _volumes_m3(sections: pd.DataFrame, is_huber: bool, settings: VolumeSettings) -> pd.Series:
    bark_cm = sections["bark_cm"].fillna(0) if settings.under_bark else 0
    diameter_cm = (sections["section_diameter_cm"] - 2 * bark_cm).clip(lower=0)
    if is_huber:
        return huber_volumes_m3(sections, diameter_cm)
    pieces = smalian_volumes_m3(sections, diameter_cm)
    wanted = {"logs": True, "stump": settings.add_stump, "tip": settings.add_tip}
    return pieces[[piece for piece, is_added in wanted.items() if is_added]].sum(axis=1)


def _exclude_trees_that_lost_a_log(table: CheckedTable) -> CheckedTable:
    labels = label_columns(table.rows)
    lost = table.excluded[~table.excluded["code"].isin(COPIES)].reindex(columns=labels).dropna()
    lacks_a_log = pd.MultiIndex.from_frame(table.rows[labels]).isin(list(lost.itertuples(index=False, name=None)))
    return table.exclude(lacks_a_log, Text.log_left_out)


def _exclude_part_stems(table: CheckedTable) -> CheckedTable:
    """A tree whose butt or upper sections are lacking would be cubed short, and then fitted as if it were whole."""
    by_tree = table.rows.groupby("tree_number")
    lowest_m = by_tree["section_height_m"].first()
    top_cm = by_tree["section_diameter_cm"].last()
    top_share = top_cm / by_tree["dbh_cm"].first()
    lacks_top = (top_share > top_share.median() + 0.35) & (top_cm > 1.5 * top_cm.median() + 2)
    lacks_butt = lowest_m > lowest_m.median() + 1
    return table.exclude(table.rows["tree_number"].map(lacks_top | lacks_butt), Text.part_of_a_stem)


def _without_saplings_that_bend_the_fit(table: CheckedTable) -> CheckedTable:
    """Just above breast height the DBH goes to zero while the volume does not. A few among thousands do no harm."""
    trees = one_row_per_tree(table).rows
    form_factor = trees["volume_m3"] / (cross_section_m2(trees["dbh_cm"]) * trees["height_m"])
    is_odd = is_sapling(trees) & (form_factor > MAX_FORM_FACTOR)
    if not is_odd.any():
        return table
    others = trees[~is_odd]
    with_them, without_them = _schumacher_hall(trees), _schumacher_hall(others)
    if not (with_them and without_them):
        return table
    shift = np.abs(with_them.predict(others) / without_them.predict(others) - 1).mean()
    if shift < HARMLESS_SHIFT:
        return table
    return table.exclude(table.rows["tree_number"].isin(trees["tree_number"][is_odd]), Text.saplings_bend_equations)


def _refuse_swapped_columns(table: CheckedTable, trees: pd.DataFrame) -> None:
    """Volume grows with about the square of DBH and the first power of height."""
    if not (fit := _schumacher_hall(trees)):
        return
    _, of_dbh, of_height = fit.estimates
    margin = 2 * np.sum(fit.coefficients()["std_error"][1:])
    if of_height - of_dbh > max(margin, 0.3) and 0 < of_dbh < of_height < 3:
        raise table.refusal(Text.swapped_columns, of_dbh=of_dbh, of_height=of_height)


def _schumacher_hall(trees: pd.DataFrame) -> FittedEquation | None:
    try:
        return EQUATIONS["schumacher_hall"].fit(trees)
    except FitError:
        return None  # the comparison reports this
