"""From the file's rows to checked series of measurements, each plot's in order of age."""

import numpy as np
import pandas as pd

from forest_core.comparison.folds import ENOUGH_UNITS
from forest_core.errors import InputError
from forest_core.site.areas import share_areas
from forest_core.site.curves.models import AGE, FROM_AGE, FROM_HEIGHT, HEIGHT, SCHUMACHER
from forest_core.site.curves.typed import typed_curve
from forest_core.site.schema import STAND_VARIABLES
from forest_core.site.settings import SiteSettings
from forest_core.site.units import last_of_each_plot, left_behind, unit_level
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import drop_repeats, group_numbers, unit_numbers
from forest_core.tables.raw import name_rows

MIN_MEASUREMENTS = 6
MIN_AGE_RATIO = 1.25  # over a narrower span, differences between sites pass for growth
SUSPECT_LOSS = 0.1
SUSPECT_RATIO = 2
IMPOSSIBLE_PACE = 4  # times the height growth of the file's fastest tenth; a slipped digit gives about ten
EARLY_SHARE = 0.25  # of the index age


def prepare(table: CheckedTable, settings: SiteSettings) -> CheckedTable:
    if settings.classify and not table.has(settings.classify):
        raise InputError(f"To classify each {settings.classify}, choose a column for `{settings.classify}`.")
    table = check_measurements(table, unit_level(table, settings.classify), settings.area_of)
    rows = table.rows
    table.require(rows["unit_number"].nunique(), settings.classes, f"{unit_level(table, settings.classify)}s")
    if rows[HEIGHT].nunique() == 1:
        raise InputError(f"{table.describe('dominant_height')} is the same in every row. Choose another column.")
    if questions := _questions(table, settings):
        raise InputError(" ".join(questions))
    typed_curve(rows, settings)
    if len(early := last_of_each_plot(rows).query(f"{AGE} < {EARLY_SHARE * settings.index_age}")):
        table = table.warn(
            f"A site index from under {EARLY_SHARE * settings.index_age:g} months is little more than a guess, and "
            f"these have no later measurement: {name_rows(early['row'])}."
        )
    if not 0.9 * rows[AGE].min() <= settings.index_age <= 1.1 * rows[AGE].max():
        table = table.warn(
            f"The index age of {settings.index_age:g} months lies outside your ages ({_age_span(rows)}), "
            "so every site index is an extrapolation."
        )
    elif settings.index_age < last_of_each_plot(rows)[AGE].median() / 2:
        table = table.warn(
            f"The index age of {settings.index_age:g} months is young for these stands ({_age_span(rows)}). "
            "One near the harvest age tells sites apart better."
        )
    return _report_odd_heights(table) if shows_growth(rows) else table


def check_measurements(table: CheckedTable, level: str, area_of: str | None) -> CheckedTable:
    """Adds `plot_number` (one series of measurements), `unit_number` (what is classified) and the wider numbers."""
    table = _with_ages(table)
    table.require(len(table.rows), 1, "measurement")
    table = _without_slipped_ages(table)
    is_labelled = table.has("plot") or table.has("stand")
    if not is_labelled:
        table = table.note("With no plot or stand column, each row counts as a stand of its own, measured once.")
    rows = table.rows.assign(plot_number=unit_numbers(table, "plot") if is_labelled else np.arange(len(table.rows)))
    if table.has("stand"):
        rows["stand_number"] = unit_numbers(table, "stand")
    rows["site_number"] = group_numbers(rows, list(rows.filter(["site"])))
    rows["stratum_number"] = group_numbers(rows, list(rows.filter(["site", "stratum"])))
    rows["unit_number"] = rows["stand_number" if level == "stand" and table.has("stand") else "plot_number"]
    table = table.with_rows(rows.sort_values(["plot_number", AGE], kind="stable"))
    if table.has("planting_date"):
        planted = table.rows["planting_date_year"]
        table = table.exclude(
            planted.groupby(table.rows["plot_number"]).transform("max") - planted > 1,
            "it belongs to an earlier rotation",
            "To use it, give each rotation a label of its own.",
        )
    _refuse_shared_labels(table)
    values = [role.column for role in STAND_VARIABLES if table.has(role.name)]
    table = drop_repeats(table, ["plot_number", AGE], values, f"one {unit_level(table, None)} at one age")
    table.require(len(table.rows), 1, "measurement")
    if len(earlier := left_behind(table.rows)):
        table = table.note(
            f"Plots that missed their stand's latest measurement are not in its mean: {name_rows(earlier['row'])}."
        )
    return _report_height_losses(share_areas(table, area_of) if table.has("area") else table)


def consecutive_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Each measurement beside the one before it, and then each beside the one after it."""
    pairs = []
    for direction, step in (("forward", 1), ("backward", -1)):
        other = rows[["plot_number", "row", AGE, HEIGHT]].shift(step)
        origin = {"from_row": other["row"], FROM_AGE: other[AGE], FROM_HEIGHT: other[HEIGHT]}
        pairs.append(rows.assign(direction=direction, **origin)[other["plot_number"] == rows["plot_number"]])
    return pd.concat(pairs, ignore_index=True).astype({"from_row": int})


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
    fit = SCHUMACHER.fit(rows)
    return bool(fit.estimates[1] < -2 * fit.std_errors[1])


def _with_ages(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    ages = rows[AGE] if table.has("age") else pd.Series(np.nan, rows.index)
    source = table.describe("age")
    if table.has("date", "planting_date") and ages.isna().any():
        dates = f"{table.describe('planting_date')} and {table.describe('date')}"
        if table.has("age"):
            table = table.note(f"Blank ages were computed from {dates}: {name_rows(rows['row'][ages.isna()])}.")
        ages = ages.fillna((12 * (rows["date_year"] - rows["planting_date_year"])).round(2))
        source = f"the age from {dates}"
    table = table.with_rows(rows.assign(**{AGE: ages}))
    table = table.exclude(ages.isna(), f"{source} is missing", "Fill it in.")
    return table.exclude(table.rows[AGE] < 1, f"{source} is under one month", "Check which date is which.")


def _without_slipped_ages(table: CheckedTable) -> CheckedTable:
    """Curves run on 1/age, where one age of 4 for 48 outweighs hundreds of good rows. Truly young plots are short."""
    heights = table.rows[HEIGHT]
    pace = heights / table.rows[AGE]
    return table.exclude(
        (pace > IMPOSSIBLE_PACE * pace.quantile(0.9, interpolation="higher")) & (heights > heights.median() / 2),
        f"{table.describe('dominant_height')} is far too great for the age",
        "Look for a slip in either, such as an age in years among months.",
    )


def _refuse_shared_labels(table: CheckedTable) -> None:
    """Several plots under one label would pass for the remeasurements of one."""
    rows = table.rows.drop_duplicates(["plot_number", AGE, HEIGHT])
    has_twin = rows.duplicated(["plot_number", AGE], keep=False)
    change = rows.groupby("plot_number")[HEIGHT].pct_change().dropna()
    shrinks = change < -SUSPECT_LOSS / 2
    if has_twin.sum() >= max(10, len(rows) / 4):
        sign = f"has several heights at one age ({name_rows(rows['row'][has_twin])})"
    elif shrinks.sum() >= max(10, len(change) / 5) and shrinks.mean() < 0.5:
        sign = f"often loses height as it ages ({name_rows(rows['row'][change.index[shrinks]])})"
    else:
        return
    level = unit_level(table, None)
    raise InputError(
        f"One {table.describe(level)} {sign}, so different plots seem to share a label. Choose the column that tells "
        "them apart as `plot`, `stand` or `stratum`, or use no `plot` and no `stand`, so that each row stands alone. "
        "A list of trees must first be summed up by plot."
    )


def _age_span(rows: pd.DataFrame) -> str:
    young, old = (f"{age:.0f}" for age in rows[AGE].agg(["min", "max"]))
    return f"all {old} months" if young == old else f"{young} to {old} months"


def _questions(table: CheckedTable, settings: SiteSettings) -> list[str]:
    rows, questions = table.rows, []
    if not settings.current_coefficients and not shows_growth(rows):
        questions.append(
            f"These {len(rows):,} measurements ({_age_span(rows)}) do not show how height grows with age, so no "
            "curve can be fitted. Type in yours as `current_coefficients` (the paper's eucalypts have the Schumacher "
            "slope -29.24), or add plots of other ages."
        )
    if settings.index_age_months is None and not rows[AGE].min() <= settings.index_age <= rows[AGE].max():
        questions.append(
            f"The usual index age of {settings.index_age:g} months lies outside your ages ({_age_span(rows)}). "
            "Set `index_age_months`, best near the harvest age (50 years are 600 months), or correct the unit of age."
        )
    elif 2 * settings.index_age < rows[AGE].min() and 12 * settings.index_age <= 2 * rows[AGE].max():
        questions.append(
            f"An index age of {settings.index_age:g} months is far below your ages ({_age_span(rows)}). "
            f"For {settings.index_age:g} years, set `index_age_months` to {12 * settings.index_age:g}."
        )
    return questions


def _report_height_losses(table: CheckedTable) -> CheckedTable:
    heights = table.rows[HEIGHT]
    change = heights / heights.groupby(table.rows["plot_number"]).shift() - 1
    if (change < -SUSPECT_LOSS).any():
        return table.warn(
            f"{table.describe('dominant_height')} falls from one measurement to the next {(change < 0).sum():,} "
            f"time(s), and by over {SUSPECT_LOSS:.0%} in {name_rows(table.rows['row'][change < -SUSPECT_LOSS])}. "
            "These rows are kept. Look for a slip, broken tops, or two plots with one label."
        )
    if (change < 0).any():
        return table.note(f"Small losses of dominant height are kept: {name_rows(table.rows['row'][change < 0])}.")
    return table


def _report_odd_heights(table: CheckedTable) -> CheckedTable:
    ratio = table.rows[HEIGHT] / SCHUMACHER.fit(table.rows).predict(table.rows)
    if (odd := ~ratio.between(1 / SUSPECT_RATIO, SUSPECT_RATIO)).any():
        return table.warn(
            f"{table.describe('dominant_height')} is over twice or under half of what is usual at its age in "
            f"{name_rows(table.rows['row'][odd])}. These rows are kept. Check their height and age."
        )
    return table
