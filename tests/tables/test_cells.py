from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core.tables.answers import FileOptions
from forest_core.tables.dates import parse_dates
from forest_core.tables.numbers import parse_numbers
from forest_core.tables.reading import read_table


def column(*cells):
    return pd.Series(cells, index=range(2, len(cells) + 2), name="x", dtype=str)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12,5", "12.5", "−3", "1e3", "1,5E-2", "+.5"], [12.5, 12.5, -3, 1000, 0.015, 0.5]),
        (["1.234,5", "1.234", "980"], [1234.5, 1234, 980]),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\u00a0234", "1'234.5"], [1234.5, 1234, 1234.5]),
        (["0.362", "0.5", "1.234"], [0.362, 0.5, 1.234]),
        (["0,362", "1,234"], [0.362, 1.234]),
        (["12,5", "13.1", "12.345"], [12.5, 13.1, 12.345]),
    ],
)
def test_numbers_as_people_type_them(cells, values):
    assert list(parse_numbers(column(*cells), []).values) == values


def test_missing_is_not_the_same_as_unreadable():
    missing, text = (
        ["", "NA", "-", "NULL", "#DIV/0!", "#N/A", "-9999", "-999,0"],
        ["dead", "12 cm", "1.2.3", "inf", "1e999"],
    )
    parsed = parse_numbers(column(*missing, *text), [])
    assert np.isnan(parsed.values).all()
    assert list(parsed.unreadable) == [False] * len(missing) + [True] * len(text)


def test_a_lone_point_among_decimal_commas_is_not_taken_for_thousands():
    assert list(parse_numbers(column("12,5", "14,25", "12.345"), []).unreadable) == [False, False, True]


def test_the_rest_of_the_file_or_the_user_settles_a_doubtful_mark():
    assert read_table(b"n;dbh\n1.250;12,5\n980;14\n").numbers("n").values[0] == 1250
    assert read_table(b"n;dbh\n1.250;12.5\n980;14\n").numbers("n").values[0] == 1.25
    doubtful = b"n;dbh\n980;14\n1.250;12\n"
    question = read_table(doubtful).numbers("n").question
    assert (question.code, question.name, question.rows) == ("which_decimal_mark", "decimal", (3,))
    assert question.values == {"header": "n", "cell": "1.250"}
    assert read_table(doubtful, FileOptions(decimal="comma")).numbers("n").question is None
    assert read_table(doubtful, FileOptions(decimal="comma")).numbers("n").values[1] == 1250


@given(st.lists(st.floats(-90, 1e12, allow_subnormal=False), min_size=1, max_size=20))
def test_floats_come_back_exactly(values):
    assert list(parse_numbers(column(*map(repr, values)), ["."]).values) == values


def years(day):
    return 1970 + (day - date(1970, 1, 1)).days / 365.25


@pytest.mark.parametrize(
    "text",
    [
        *("2012-09-24", "2012-09-24 00:00:00", "2012-09-24T10:30:00Z", "2012/9/24", "20120924", "41176", "24/09/2012"),
        *("24.9.12", "09/24/2012", "24-Sep-12", "Sep 24, 2012", "24 de setembro de 2012", "24/set/2012"),
    ],
)
def test_dates_as_people_type_them(text):
    assert parse_dates(column(text), None).values[0] == pytest.approx(years(date(2012, 9, 24)), abs=1e-9)


def test_years_blanks_and_impossible_dates():
    parsed = parse_dates(column("1994", "2004,5", "", "31/02/2020", "spring"), None)
    assert list(parsed.values[:2]) == [1994, 2004.5]
    assert list(parsed.unreadable) == [False, False, False, True, True]


def test_the_order_of_day_and_month_is_a_question_where_it_cannot_be_told():
    question = parse_dates(column("05/05/2024", "01/02/2024"), None).question
    assert (question.code, question.name, question.rows) == ("which_date_order", "date_order", (3,))
    assert question.values["cell"] == "01/02/2024"
    assert parse_dates(column("01/02/2024"), "month_first").question is None
    assert parse_dates(column("01/02/2024", "13/02/2024"), None).question is None
    assert parse_dates(column("01/02/2024"), "month_first").values[0] == years(date(2024, 1, 2))
    assert parse_dates(column("01/02/2024", "13/02/2024"), None).values[0] == years(date(2024, 2, 1))


@pytest.mark.parametrize("text", ["03/2020", "3/2020", "2020-03", "mar/2020", "março de 2020"])
def test_a_month_with_no_day_is_its_middle(text):
    parsed = parse_dates(column(text), None)
    assert (parsed.values[0], parsed.question) == (years(date(2020, 3, 15)), None)


def test_a_year_of_two_digits_is_never_in_the_future():
    parsed = parse_dates(column("18/09/65", "18/09/05"), None)
    assert list(parsed.values) == [years(date(1965, 9, 18)), years(date(2005, 9, 18))]
