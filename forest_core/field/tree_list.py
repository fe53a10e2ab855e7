"""A list of standing trees. A tree that is lost or misread moves the total, so many of these checks refuse."""

from forest_core.field.expansion import with_expansion
from forest_core.field.keys import with_keys
from forest_core.field.repeats import COPIES, report_repeated_trees, settle_copies
from forest_core.field.sheets.standards import FIA_STANDING, FIA_TO_TOTAL, FORESTGEO_TABLES
from forest_core.field.slips import check_sizes
from forest_core.field.status import ALIVE, DEAD, REMOVED, with_states
from forest_core.field.visits import is_earlier_visit, with_ages, with_visits
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables import roles
from forest_core.tables.checked import CheckedTable
from forest_core.tables.proportions import SLENDERNESS
from forest_core.tables.schema import Field, Schema
from forest_core.tables.wording import Text as CellText

MAX_LOST_SHARE, MAX_LOST_ANYWAY = 0.05, 3
SMALL_PLOT_SHARE = 0.1  # of the usual number of rows in a plot
NEARLY_ALL = 0.9
FULL_VISIT_ROWS = 10  # among fewer, chance alone can halve the count of a prism point
NO_LOSS = (
    *COPIES,
    *(
        one.name
        for one in (
            Text.earlier_visit,
            Text.partial_visit,
            Text.fia_not_sampled,
            CellText.summary_row,
            CellText.repeated_headers,
        )
    ),
)

PLOT_SIZE_FIELDS = (
    Field(roles.COUNT, blank_allowed=True, watched=True),
    Field(roles.BASAL_AREA_FACTOR, blank_allowed=True, zero_is_blank=True, watched=True),
    Field(roles.PLOT_AREA, blank_allowed=True, forgiving=True, watched=True),
    Field(roles.EXPANSION, blank_allowed=True, zero_is_blank=True, forgiving=True),
)
PLOT_ANSWERS = ("plot_numbers", "plot_area_m2", "expansion_of", "dead_codes", "removed_codes", "sound_codes")


def tree_list_schema(is_to_grow: bool) -> Schema:
    """A list to grow needs its plots, and knows species. In one to total, a species is first of all a stratum."""
    if is_to_grow:
        kinds: tuple[Field, ...] = (Field(roles.STRATUM), Field(roles.SPECIES, blank_allowed=True, watched=True))
        own_fields: tuple[Field, ...] = ()
        own_answers: tuple[str, ...] = ()
    else:
        kinds = (
            Field(roles.STRATUM, blank_allowed=True, combined=roles.STRATUM_PARTS),
            Field(roles.SPECIES, blank_allowed=True, last_resort=True),
        )
        own_fields = (
            Field(roles.HEIGHT, blank_allowed=True, zero_is_blank=True, forgiving=True, in_sets=True),
            Field(roles.AREA, blank_allowed=True, forgiving=True),
            Field(roles.PLANTING_DATE, blank_allowed=True, forgiving=True),
            Field(roles.WOOD_DENSITY, blank_allowed=True, zero_is_blank=True, forgiving=True),
        )
        own_answers = (
            *("baf_m2_ha", "baf_ft2_acre", "area_of", "broken_codes", "dominant_codes"),
            *("header_ages", "measurements", "partial_censuses", "missing_trees"),
        )
    return Schema(
        fields=(
            Field(roles.SITE, watched=True),
            Field(roles.STAND),
            Field(roles.PLOT, required=is_to_grow, blank_allowed=not is_to_grow),  # a stand may have none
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
        standards=(FIA_STANDING if is_to_grow else FIA_TO_TOTAL, *FORESTGEO_TABLES),
        own_answers=(*PLOT_ANSWERS, *own_answers),
    )


def check_tree_list(table: CheckedTable, is_to_grow: bool) -> CheckedTable:
    """Adds the keys, `is_live` and `expansion_trees_ha`. Gaps and dead trees stay: an empty plot is still a plot.

    A list to grow keeps each plot's last visit, and one to total keeps them all.
    """
    table = with_states(settle_copies(with_keys(table)))
    table = _with_plot_visits(with_ages(table))
    if is_to_grow:
        table = table.exclude(is_earlier_visit(table.rows), Text.earlier_visit)
        table = table.assign(visit=table.rows["series"])
    else:
        table = _without_partial_visits(table)
    table = check_sizes(table)

    rows = table.rows
    is_gone = rows["state"].isin([DEAD, REMOVED])
    is_live = (rows["state"] == ALIVE) & rows["dbh_cm"].notna() & (rows.get("count", 1) != 0)
    table.require(int(is_live.sum()), 1, "live trees with a DBH")
    table = table.assign(is_live=is_live)
    if not is_to_grow:
        table = table.note(Text.dead_trees, is_gone, trees=is_gone.sum())
        report = table.warn if table.has("status") else table.note
        is_blank, is_alone = rows["dbh_cm"].isna() & ~is_gone, ~rows["visit"].duplicated(keep=False)
        table = report(Text.gaps, is_blank & ~is_alone).note(Text.empty_plots, is_blank & is_alone)
    table = _account_for_losses(table)
    table = _check_labels(table) if table.has("plot") else table
    table = with_expansion(table, is_live, is_needed=is_to_grow)
    if not table.has("plot") and table.rows["expansion_trees_ha"].notna().any():
        return table.warn(Text.no_plots)
    return table


def _with_plot_visits(table: CheckedTable) -> CheckedTable:
    """The trees of one plot can differ in age, but one tree cannot."""
    table = with_visits(table)
    rows = table.rows
    has_only_ages = table.has("age") and not table.has("date") and "set" not in rows
    first_visit = rows.groupby("series")["visit"].transform("min")
    if (rows["visit"] == first_visit).all() or "set" in rows:
        return table
    if table.answers.measurements == "one" and has_only_ages:
        return table.assign(visit=first_visit)
    if has_only_ages and (table.has("tree") or not table.has("plot")):
        is_remeasured = rows.groupby("tree_number")["visit"].transform("nunique") > 1
        return table.assign(
            visit=rows["visit"].where(is_remeasured.groupby(rows["series"]).transform("any"), first_visit)
        )
    if has_only_ages and table.answers.measurements is None and "measurements" in table.schema.answers:
        choices = Choice.each("measurements", ["by_time", "by_order", "one"])
        return table.ask(Text.ages_in_one_plot, "measurements", choices, rows["visit"] > first_visit)
    return table


def _without_partial_visits(table: CheckedTable) -> CheckedTable:
    """One mistyped date would pass for a plot's latest measurement, with one tree standing."""
    rows = table.rows
    if rows["visit"].nunique() == rows["series"].nunique() or table.answers.partial_censuses == "keep":
        return table
    sizes = rows.groupby("visit")["row"].transform("size")
    largest = sizes.groupby(rows["series"]).transform("max")
    has_trees = rows["dbh_cm"].notna().groupby(rows["visit"]).transform("any")
    is_partial = has_trees & (largest >= FULL_VISIT_ROWS) & (2 * sizes < largest)
    if table.answers.partial_censuses == "skip":
        return table.exclude(is_partial, Text.partial_visit)
    return table.ask(
        Text.small_visit, "partial_censuses", Choice.each("partial_censuses", ["skip", "keep"]), is_partial
    )


def _check_labels(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    is_repeated = rows.duplicated(list(rows.filter(["tree_number", "stem", "visit"])), keep=False)
    if is_repeated.mean() > NEARLY_ALL and table.answers.repeated_rows != "keep":
        raise table.refusal(Text.labels_repeat)
    sizes = rows.groupby("visit")["row"].transform("size")
    usual_size = sizes[~rows["visit"].duplicated()].median()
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
