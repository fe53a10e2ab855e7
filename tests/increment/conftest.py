import pandas as pd
import pytest

from forest_core import increment
from forest_core.analysis.files import Seen
from forest_core.findings import OpenQuestionsError
from forest_core.increment.analysis import ANALYSIS
from forest_core.increment.example import simulate_remeasured_plots


@pytest.fixture(scope="session")
def census_of():
    """The checks alone, with no fit."""

    def take(frame, columns=None, **values):
        settings, answers, _ = ANALYSIS.parse(values)
        file, given = ANALYSIS.file, columns or {}
        raw = file.read(frame, answers.file_options)
        table = file.check(raw, file.columns(raw, given, answers, Seen()), given, answers, Seen())
        return ANALYSIS.prepare(table, settings).settled()

    return take


@pytest.fixture(scope="session")
def questions_of(census_of):
    def ask(frame, columns=None, **values):
        with pytest.raises(OpenQuestionsError) as raised:
            census_of(frame, columns, **values)
        return raised.value.questions

    return ask


@pytest.fixture(scope="session")
def as_long():
    """A tree that died has no second row, and no code."""

    def melt(wide):
        labels = wide.drop(columns=["dbh_cm", "dbh_end_cm", "interval_years", "status"], errors="ignore")
        visits = [
            labels.assign(year=2003, dbh_cm=wide["dbh_cm"]),
            labels.assign(year=2003 + wide["interval_years"], dbh_cm=wide["dbh_end_cm"]),
        ]
        return pd.concat(visits, ignore_index=True).dropna(subset="dbh_cm")

    return melt


@pytest.fixture
def plots():
    return simulate_remeasured_plots(12, seed=3)


@pytest.fixture(scope="session")
def result():
    return increment.analyze(simulate_remeasured_plots(30))
