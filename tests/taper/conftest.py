import pytest

from forest_core import taper
from forest_core.taper.example import simulate_sections


@pytest.fixture(scope="session")
def sections():
    return simulate_sections(40, seed=3)


@pytest.fixture(scope="session")
def result():
    return taper.analyze(simulate_sections(150, seed=2), breast_height_m=1.2)


@pytest.fixture(scope="session")
def published():
    return taper.analyze(simulate_sections(20, seed=4).drop(columns="region"), breast_height_m=1.2, method="published")
