import pandas as pd
import pytest

from forest_core import increment
from forest_core.increment.analysis import ANALYSIS
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.tables.options import FileOptions


@pytest.fixture(scope="session")
def census_of():
    """The checks alone, with no fit."""

    def take(frame, columns=None, **settings):
        intake = ANALYSIS.intake
        raw = intake.read(frame, FileOptions())
        return ANALYSIS.prepare(intake.check(raw, intake.columns(raw, columns)), ANALYSIS.parse_settings(settings))

    return take


@pytest.fixture(scope="session")
def as_long():
    def melt(wide):
        labels = wide.drop(columns=["dbh_cm", "dbh_end_cm", "interval_years"])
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
