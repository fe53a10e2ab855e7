"""From the file's rows to checked series of measurements, each plot's in order of age."""

import numpy as np
import pandas as pd

from forest_core.comparison.folds import ENOUGH_UNITS
from forest_core.field.areas import with_area_shares
from forest_core.field.height_age import AGE, HEIGHT, last_of_each_plot
from forest_core.field.keys import group_numbers, with_keys
from forest_core.field.repeats import drop_repeats, settle_copies
from forest_core.field.sheets.reading import unit_choices
from forest_core.field.slips import BETWEEN_SITES, BETWEEN_TREES, by_trend, is_slip
from forest_core.field.visits import SAME_VISIT_YEARS, intervals_years, number_visits, with_ages
from forest_core.field.wording import Text as FieldText
from forest_core.site.curves.models import SCHUMACHER
from forest_core.site.curves.typed import typed_curve
from forest_core.site.schema import STAND_VARIABLES
from forest_core.site.settings import SiteSettings
from forest_core.site.units import unit_level
from forest_core.site.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.units import implied_unit

MIN_MEASUREMENTS = 6
MIN_AGE_RATIO = 1.25  # over a narrower span, differences between sites pass for growth
SUSPECT_LOSS = 0.1
EARLY_SHARE = 0.25  # of the index age


def prepare(table: CheckedTable, settings: SiteSettings) -> CheckedTable:
    if settings.classify and not table.has(settings.classify):
        raise table.refusal(Text.level_needed, level=settings.classify)
    level = unit_level(table, settings.classify)
    table = _check_measurements(table, level, settings)
    rows = table.rows
    table.require(rows["unit_number"].nunique(), settings.classes, f"{level}s")
    if rows[HEIGHT].nunique() == 1:
        raise table.refusal(Text.one_height)
    if not settings.current_coefficients and not shows_growth(rows):
        table = table.ask(Text.no_curve, "current_coefficients", young=rows[AGE].min(), old=rows[AGE].max())
    if not table.is_asking("age"):
        table = _check_index_age(table, settings)
    if not table.questions:
        typed_curve(rows, settings)
    return table


def prepare_second_file(table: CheckedTable, settings: SiteSettings, first: CheckedTable | None) -> CheckedTable:
    level = unit_level(table, unit_level(first, settings.classify) if first else settings.classify)
    return _check_measurements(table, level, settings, first)


def is_remeasured(rows: pd.DataFrame) -> bool:
    """Whether enough plots were measured twice to judge a curve by their growth."""
    return rows["plot_number"][rows["plot_number"].duplicated()].nunique() >= ENOUGH_UNITS


def shows_growth(rows: pd.DataFrame) -> bool:
    """Whether the rows can tell how height changes with age."""
    if is_remeasured(rows):
        return bool(rows.groupby("plot_number")[HEIGHT].diff().median() > 0)
    young, old = rows[AGE].quantile([0.05, 0.95])
    if len(rows) < MIN_MEASUREMENTS or old < MIN_AGE_RATIO * young:
        return False
    slope = SCHUMACHER.fit(rows).coefficients().iloc[1]
    return bool(slope["estimate"] < -2 * slope["std_error"])


def _check_measurements(
    table: CheckedTable, level: str, settings: SiteSettings, first: CheckedTable | None = None
) -> CheckedTable:
    """Adds `plot_number` (one series of measurements), `unit_number` (what is classified) and the wider numbers."""
    table = with_ages(table)
    if not table.has("age"):
        raise table.refusal(Text.ages_needed)
    table = _with_numbers(table.require_values("age"), level)
    table.require(len(table.rows), 1, "measurement")
    if not (first and first.headers_of("age") == table.headers_of("age")):
        table = _ask_months_or_years(table, settings)
    table = _without_other_stands(settle_copies(table))
    table = _check_heights(table, first)
    _refuse_shared_labels(table)
    values = [role.column for role in STAND_VARIABLES if table.has(role.name)]
    table = drop_repeats(table, ["plot_number", AGE], values)
    table.require(len(table.rows), 1, "measurement")

    rows = table.rows
    years = rows[AGE] / 12
    visit = number_visits(rows["unit_number"], years, intervals_years(years, rows["plot_number"]))
    table = table.assign(is_last_visit=visit == visit.groupby(rows["unit_number"]).transform("max"))
    is_last_row = ~rows["plot_number"].duplicated(keep="last")
    table = table.note(Text.missed_the_last_visit, is_last_row & ~table.rows["is_last_visit"])
    early_months = EARLY_SHARE * settings.index_age
    table = table.warn(Text.too_young, is_last_row & (rows[AGE] < early_months), months=early_months)
    return _report_height_losses(with_area_shares(table) if table.has("area") else table)


def _with_numbers(table: CheckedTable, level: str) -> CheckedTable:
    table = with_keys(table)
    rows = table.rows
    if not (table.has("plot") or table.has("stand")):
        rows = rows.assign(plot_number=pd.factorize(rows["line"])[0])
        table = table.note(Text.rows_are_stands)
    elif not table.has("plot"):
        rows = rows.assign(stand_number=rows["plot_number"])
    rows = rows.assign(
        site_number=group_numbers(rows, list(rows.filter(["site"]))),
        stratum_number=group_numbers(rows, list(rows.filter(["site", "stratum"]))),
        unit_number=rows["stand_number" if level == "stand" and table.has("stand") else "plot_number"],
    )
    return table.with_rows(rows.sort_values(["plot_number", AGE], kind="stable"))


def _ask_months_or_years(table: CheckedTable, settings: SiteSettings) -> CheckedTable:
    """Heights cannot tell. Dates can, and so can an index age that lies among the ages in only one of the units."""
    columns = table.columns.get("age", ())
    if not columns or not columns[0].is_assumed or columns[0].unit != "months":
        return table
    rows = table.rows
    young, old = rows[AGE].agg(["min", "max"])
    index_months = settings.index_age_months or np.nan
    suits_months = 0.9 * young <= index_months <= 1.1 * old
    suits_years = 0.9 * young <= index_months / 12 <= 1.1 * old
    is_months_by_name = implied_unit(table.schema.field("age"), columns[0].header) == "months"
    if _do_dates_show_months(table) or ((suits_months or is_months_by_name) and not suits_years):
        return table
    choices = unit_choices("age", columns, columns)
    return table.ask(Text.months_or_years, "age", choices.values(), young=young, old=old)


def _do_dates_show_months(table: CheckedTable) -> bool:
    if not table.has("date"):
        return False
    rows = table.rows
    if table.has("planting_date"):
        ages_a_year = rows[AGE] / (rows["date_year"] - rows["planting_date_year"])
    else:
        by_plot = rows.groupby("plot_number")
        ages_a_year = by_plot[AGE].diff() / by_plot["date_year"].diff()
    return bool(6 < ages_a_year.median() < 24)


def _without_other_stands(table: CheckedTable) -> CheckedTable:
    """One label can hold an earlier rotation, or by mistake two stands of different ages."""
    if table.has("planting_date"):
        planted = table.rows["planting_date_year"]
        last_planted = planted.groupby(table.rows["plot_number"]).transform("max")
        table = table.exclude(last_planted - planted > 1, Text.earlier_rotation)
    if table.has("date"):
        rows = table.rows
        ages_years = (rows[AGE] / 12).groupby([rows["plot_number"], rows["date_year"]])
        precision_years = np.where(rows["date_year"] % 1 == 0, 1, 0)  # the date may be only a year
        spread_years = ages_years.transform("max") - ages_years.transform("min")
        has_two_ages = (spread_years > SAME_VISIT_YEARS + precision_years).groupby(rows["plot_number"]).transform("any")
        table = table.exclude(has_two_ages, Text.two_ages_at_once)
    return table


def _check_heights(table: CheckedTable, first: CheckedTable | None) -> CheckedTable:
    """Curves run on 1/age, where one age of 4 for 48 outweighs hundreds of good rows. The first file helps to judge."""
    rows = table.rows
    peers = pd.concat([rows, first.rows], ignore_index=True) if first else rows
    expected_m = by_trend(peers[HEIGHT], peers[AGE])
    is_slipped = is_slip(peers[HEIGHT], expected_m, BETWEEN_SITES)[: len(rows)]
    is_odd = is_slip(peers[HEIGHT], expected_m, BETWEEN_TREES)[: len(rows)]
    table = table.warn(Text.odd_heights, is_odd & ~is_slipped)
    return table.exclude(is_slipped, FieldText.slip, column=table.describe("dominant_height"))


def _refuse_shared_labels(table: CheckedTable) -> None:
    """Several plots under one label would pass for the remeasurements of one."""
    rows = table.rows.drop_duplicates(["plot_number", AGE, HEIGHT])
    column = table.describe(unit_level(table, None))
    has_twin = rows.duplicated(["plot_number", AGE], keep=False)
    if has_twin.sum() >= max(10, len(rows) / 4):
        raise table.refusal(Text.several_heights, table.rows.index.isin(rows.index[has_twin]), column=column)
    change = rows.groupby("plot_number")[HEIGHT].pct_change().dropna()
    shrinks = change < -SUSPECT_LOSS / 2
    if shrinks.sum() >= max(10, len(change) / 5) and shrinks.mean() < 0.5:
        raise table.refusal(Text.often_shrinks, table.rows.index.isin(change.index[shrinks]), column=column)


def _check_index_age(table: CheckedTable, settings: SiteSettings) -> CheckedTable:
    months = settings.index_age
    young, old = table.rows[AGE].agg(["min", "max"])
    values = {"months": months, "young": young, "old": old}
    if settings.index_age_months is None and not young <= months <= old:
        return table.ask(Text.which_index_age, "index_age_months", **values)
    if 2 * months < young and 12 * months <= 2 * old:
        return table.ask(Text.index_age_in_years, "index_age_months", if_years=12 * months, **values)
    if not 0.9 * young <= months <= 1.1 * old:
        return table.warn(Text.index_age_outside, **values)
    if months < last_of_each_plot(table.rows)[AGE].median() / 2:
        return table.warn(Text.index_age_young, **values)
    return table


def _report_height_losses(table: CheckedTable) -> CheckedTable:
    heights = table.rows[HEIGHT]
    change = heights / heights.groupby(table.rows["plot_number"]).shift() - 1
    table = table.warn(Text.large_losses, change < -SUSPECT_LOSS, share=SUSPECT_LOSS)
    return table.note(Text.small_losses, change.between(-SUSPECT_LOSS, 0, inclusive="left"))
