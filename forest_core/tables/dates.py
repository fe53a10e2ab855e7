"""Dates and years as people type them, read as decimal years."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.numbers import Parsed, is_missing

DAYS_PER_YEAR = 365.25
EXCEL_DAY_OF_1970 = 25569
MONTHS = [
    "jan|ene", "feb|fev", "mar", "apr|abr", "may|mai", "jun", "jul",
    "aug|ago", "sep|set", "oct|out", "nov", "dec|dez|dic",
]  # fmt: skip
TIME = r"(?:[ t]+[0-9]{1,2}:.*)?$"
YEAR_FIRST = r"^(?P<year>[0-9]{4})[-/.]?(?P<month>[0-9]{1,2})[-/.]?(?P<day>[0-9]{1,2})" + TIME
YEAR_LAST = r"^(?P<day>[0-9]{1,2})[-/. ]+(?P<month>[0-9]{1,2})[-/. ]+(?P<year>[0-9]{4}|[0-9]{2})" + TIME


def parse_dates(cells: pd.Series, date_order: str | None) -> Parsed:
    position, distinct = pd.factorize(cells)
    text = pd.Series(distinct, dtype=str).str.lower()
    parts = text.str.extract(YEAR_LAST).astype(float)
    if _month_comes_first(parts, cells, position, date_order):
        parts = parts.rename(columns={"day": "month", "month": "day"})
    parts = parts.fillna(_numbered_months(text).str.extract(YEAR_LAST).astype(float).where(text.str.contains("[a-s]")))
    parts = parts.fillna(text.mask(text.str.fullmatch("[0-9]{1,7}")).str.extract(YEAR_FIRST).astype(float))
    parts["year"] += np.select([parts["year"] < 69, parts["year"] < 100], [2000, 1900])  # as strptime reads %y
    days = (pd.to_datetime(parts, errors="coerce") - pd.Timestamp("1970-01-01")).dt.days
    number = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    days = days.fillna(number.where(number.between(10_000, 80_000)) - EXCEL_DAY_OF_1970)
    years = number.where(number.between(1700, 2200), 1970 + days / DAYS_PER_YEAR)
    return Parsed(years.to_numpy(float)[position], (years.isna() & ~is_missing(text)).to_numpy()[position])


def _numbered_months(text: pd.Series) -> pd.Series:
    """“Sep 4, 2012” and “4 de setembro de 2012” both become “4 9 2012”."""
    text = text.str.replace(r"^([a-z]+)\.? ([0-9]{1,2})(?:st|nd|rd|th)?,?", r"\2 \1", regex=True).str.replace(
        " de ", " "
    )
    for number, names in enumerate(MONTHS, start=1):
        text = text.str.replace(rf"(?:{names})[a-zç]*,?", f" {number} ", regex=True)
    return text


def _month_comes_first(parts: pd.DataFrame, cells: pd.Series, position: np.ndarray, date_order: str | None) -> bool:
    if date_order:
        return date_order == "month_first"
    day_first, month_first = (parts["day"] > 12).any(), (parts["month"] > 12).any()
    open_to_doubt = (parts["day"] != parts["month"]) & (parts["day"] <= 12) & (parts["month"] <= 12)
    if day_first == month_first and (day_first or open_to_doubt.any()):
        first = (open_to_doubt if open_to_doubt.any() else parts["month"] > 12).to_numpy()[position].argmax()
        raise InputError(
            f"Column “{cells.name}”, row {cells.index[first]}: the file does not settle whether “{cells.iloc[first]}” "
            "has the day or the month first. Set `date_order` to day_first or month_first."
        )
    return bool(month_first)
