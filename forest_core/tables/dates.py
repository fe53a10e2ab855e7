"""Dates and years as people type them, read as decimal years."""

from datetime import date

import numpy as np
import pandas as pd

from forest_core.findings import Choice, Question
from forest_core.tables.numbers import Parsed, about_cell, is_missing
from forest_core.tables.wording import Text

DAYS_PER_YEAR = 365.25
EXCEL_DAY_OF_1970 = 25569
MONTHS = [
    "jan|ene", "feb|fev", "mar", "apr|abr", "may|mai", "jun", "jul",
    "aug|ago", "sep|set", "oct|out", "nov", "dec|dez|dic",
]  # fmt: skip
TIME = r"(?:[ t]+[0-9]{1,2}:.*)?$"
YEAR_FIRST = r"^(?P<year>[0-9]{4})[-/.]?(?P<month>[0-9]{1,2})[-/.]?(?P<day>[0-9]{1,2})" + TIME
YEAR_LAST = r"^(?P<day>[0-9]{1,2})[-/. ]+(?P<month>[0-9]{1,2})[-/. ]+(?P<year>[0-9]{4}|[0-9]{2})" + TIME
MONTH_ONLY = [r"^(?P<month>[0-9]{1,2})[-/. ]+(?P<year>[0-9]{4})$", r"^(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})$"]
MID_MONTH = 15


def parse_dates(cells: pd.Series, date_order: str | None) -> Parsed:
    position, distinct = pd.factorize(cells)
    text = pd.Series(distinct, dtype=str).str.lower()
    parts = text.str.extract(YEAR_LAST).astype(float)
    question = None if date_order else _order_question(parts, cells, position)
    if date_order == "month_first" or (not date_order and (parts["month"] > 12).any()):
        parts = parts.rename(columns={"day": "month", "month": "day"})
    numbered = _numbered_months(text).str.strip()
    parts = parts.fillna(numbered.str.extract(YEAR_LAST).astype(float).where(text.str.contains("[a-s]")))
    for form in MONTH_ONLY:
        parts = parts.fillna(numbered.str.extract(form).astype(float).dropna().assign(day=MID_MONTH))
    parts = parts.fillna(text.mask(text.str.fullmatch("[0-9]{1,7}")).str.extract(YEAR_FIRST).astype(float))
    parts["year"] = _with_century(parts["year"])
    days = (pd.to_datetime(parts, errors="coerce") - pd.Timestamp("1970-01-01")).dt.days
    number = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    days = days.fillna(number.where(number.between(10_000, 80_000)) - EXCEL_DAY_OF_1970)
    years = number.where(number.between(1700, 2200), 1970 + days / DAYS_PER_YEAR)
    return Parsed(years.to_numpy(float)[position], (years.isna() & ~is_missing(text)).to_numpy()[position], question)


def as_dates(years: pd.Series) -> pd.Series:
    """Decimal years as ISO dates, or as years if all are whole."""
    if (years.dropna() % 1 == 0).all():
        return years.map("{:.0f}".format, na_action="ignore").astype(str)
    return pd.to_datetime(((years - 1970) * DAYS_PER_YEAR).round(), unit="D").dt.strftime("%Y-%m-%d")


def _with_century(years: pd.Series) -> pd.Series:
    """A year of two digits is the latest such year that is not in the future."""
    this_year = date.today().year
    return years.mask(years < 100, this_year - (this_year - years) % 100)


def _numbered_months(text: pd.Series) -> pd.Series:
    """“Sep 4, 2012” and “4 de setembro de 2012” both become “4 9 2012”."""
    text = text.str.replace(r"^([a-z]+)\.? ([0-9]{1,2})(?:st|nd|rd|th)?,?", r"\2 \1", regex=True).str.replace(
        " de ", " "
    )
    for number, names in enumerate(MONTHS, start=1):
        text = text.str.replace(rf"(?:{names})[a-zç]*,?", f" {number} ", regex=True)
    return text


def _order_question(parts: pd.DataFrame, cells: pd.Series, position: np.ndarray) -> Question | None:
    """None where the dates show which of day and month comes first, or where it makes no difference."""
    shows_day_first = (parts["day"] > 12).any()
    shows_month_first = (parts["month"] > 12).any()
    has_two_readings = (parts["day"] != parts["month"]) & (parts["day"] <= 12) & (parts["month"] <= 12)
    doubtful = has_two_readings if has_two_readings.any() else parts["month"] > 12
    if shows_day_first != shows_month_first or not doubtful.any():
        return None
    first = doubtful.to_numpy()[position].argmax()
    return about_cell(Text.which_date_order, cells, first, Choice.each("date_order", ["day_first", "month_first"]))
