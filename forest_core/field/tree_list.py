"""A list of standing trees. A tree that is lost or misread moves the total, so many of these checks refuse."""

import pandas as pd

from forest_core.field.expansion import with_expansion
from forest_core.field.keys import with_keys
from forest_core.field.repeats import COPIES, report_repeated_trees, settle_copies
from forest_core.field.sheets.standards import FIA_STANDING, FORESTGEO_TABLES
from forest_core.field.slips import check_sizes
from forest_core.field.status import ALIVE, DEAD, REMOVED, with_states
from forest_core.field.visits import is_earlier_visit, with_ages, with_visits
from forest_core.field.wording import Text
from forest_core.tables import roles
from forest_core.tables.checked import CheckedTable
from forest_core.tables.proportions import SLENDERNESS
from forest_core.tables.schema import Field, Schema
from forest_core.tables.wording import Text as CellText

MAX_LOST_SHARE, MAX_LOST_ANYWAY = 0.05, 3
SMALL_PLOT_SHARE = 0.1  # of the usual number of rows in a plot
NEARLY_ALL = 0.9
NO_LOSS = (*COPIES, Text.earlier_visit.name, CellText.summary_row.name, CellText.repeated_headers.name)

PLOT_SIZE_FIELDS = (
    Field(roles.COUNT, blank_allowed=True, watched=True),
    Field(roles.BASAL_AREA_FACTOR, blank_allowed=True, zero_is_blank=True, watched=True),
    Field(roles.PLOT_AREA, blank_allowed=True, forgiving=True, watched=True),
    Field(roles.EXPANSION, blank_allowed=True, zero_is_blank=True, forgiving=True),
)
PLOT_ANSWERS = ("plot_numbers", "plot_area_m2", "expansion_of", "dead_codes", "removed_codes", "sound_codes")


def tree_list_schema(is_to_grow: bool) -> Schema:
    """A list to grow needs its plots, and knows species. In one to total, a species is a stratum of the models."""
    if is_to_grow:
        kinds: tuple[Field, ...] = (Field(roles.STRATUM), Field(roles.SPECIES, blank_allowed=True, watched=True))
        own_fields: tuple[Field, ...] = ()
        own_answers: tuple[str, ...] = ()
    else:
        kinds = (Field(roles.STRATUM, blank_allowed=True, combined=roles.STRATUM_PARTS),)
        own_fields = (
            Field(roles.HEIGHT, blank_allowed=True, zero_is_blank=True, forgiving=True, in_sets=True),
            Field(roles.AREA, blank_allowed=True, forgiving=True),
            Field(roles.PLANTING_DATE, blank_allowed=True, forgiving=True),
        )
        own_answers = ("area_of", "broken_codes", "dominant_codes")
    return Schema(
        fields=(
            Field(roles.SITE, watched=True),
            Field(roles.STAND),
            Field(roles.PLOT, required=is_to_grow),
            *kinds,
            Field(roles.TREE, blank_allowed=True),
            Field(roles.STEM, blank_allowed=True),
            Field(roles.STATUS, blank_allowed=True, in_sets=True, watched=True, aliases="obs code codigo"),
            Field(roles.DBH, required=True, blank_allowed=True, zero_is_blank=True, in_sets=True, watched=True),
            *own_fields,
            *PLOT_SIZE_FIELDS,
            Field(
                roles.AGE, blank_allowed=True, forgiving=True, in_sets=True, unless=(roles.DATE,) if is_to_grow else ()
            ),
            Field(roles.DATE, blank_allowed=True, forgiving=True, in_sets=True, watched=True, aliases="invyr"),
            Field(roles.INPUT, blank_allowed=True, forgiving=is_to_grow),
            Field(roles.CARRY),
        ),
        proportions=(SLENDERNESS,),
        dbh_columns=("stems", "readings", "dates"),
        standards=(FIA_STANDING, *FORESTGEO_TABLES),
        own_answers=(*PLOT_ANSWERS, *own_answers),
    )


def check_tree_list(table: CheckedTable, is_to_grow: bool) -> CheckedTable:
    """Adds the keys, `is_live` and `expansion_trees_ha`. Gaps and dead trees stay: an empty plot is still a plot.

    A list to grow keeps each plot's last visit, and one to total may have only one.
    """
    table = with_states(settle_copies(with_keys(table)))
    table = with_visits(with_ages(table))
    is_earlier = _is_earlier_visit(table)
    if is_earlier.any() and not is_to_grow:
        raise table.refusal(Text.several_visits, is_earlier)
    table = check_sizes(table.exclude(is_earlier, Text.earlier_visit).assign(visit=lambda rows: rows["series"]))

    rows = table.rows
    is_gone = rows["state"].isin([DEAD, REMOVED])
    is_live = (rows["state"] == ALIVE) & rows["dbh_cm"].notna() & (rows.get("count", 1) != 0)
    table.require(int(is_live.sum()), 1, "live trees with a DBH")
    table = table.assign(is_live=is_live)
    if not is_to_grow:
        table = table.note(Text.dead_trees, is_gone, trees=is_gone.sum())
        report = table.warn if table.has("status") else table.note
        table = report(Text.gaps, rows["dbh_cm"].isna() & ~is_gone)
    table = _account_for_losses(table)
    table = _check_labels(table) if table.has("plot") else table
    table = with_expansion(table, is_live, is_needed=is_to_grow)
    if not table.has("plot") and table.rows["expansion_trees_ha"].notna().any():
        return table.warn(Text.no_plots)
    return table


def _is_earlier_visit(table: CheckedTable) -> pd.Series:
    """The trees of one plot can differ in age, but one tree cannot."""
    rows = table.rows
    has_only_ages = table.has("age") and not table.has("date") and "set" not in rows
    if has_only_ages and (table.has("tree") or not table.has("plot")):
        is_remeasured = rows.groupby("tree_number")["visit"].transform("nunique") > 1
        return is_earlier_visit(rows) & is_remeasured.groupby(rows["plot_number"]).transform("any")
    return is_earlier_visit(rows)


def _check_labels(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    is_repeated = rows.duplicated(list(rows.filter(["tree_number", "stem"])), keep=False)
    if is_repeated.mean() > NEARLY_ALL and table.answers.repeated_rows != "keep":
        raise table.refusal(Text.labels_repeat)
    sizes = rows.groupby("plot_number")["row"].transform("size")
    usual_size = sizes[~rows["plot_number"].duplicated()].median()
    table = table.warn(Text.small_plots, rows["is_live"] & (sizes < SMALL_PLOT_SHARE * usual_size))
    return report_repeated_trees(table) if is_repeated.any() else table


def _account_for_losses(table: CheckedTable) -> CheckedTable:
    lost = table.excluded[~table.excluded["code"].isin(NO_LOSS)]
    if lost.empty:
        return table
    empties_a_plot = table.has("plot") and not (lost["plot"].isin(table.rows["plot"]) | (lost["plot"] == "")).all()
    if empties_a_plot or len(lost) > max(MAX_LOST_SHARE * len(table.rows), MAX_LOST_ANYWAY):
        raise table.refusal(Text.too_many_lost, causes=table.exclusions)
    return table.warn(Text.some_lost)
