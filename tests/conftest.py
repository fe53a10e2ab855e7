import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forest_core.threads import limit_blas

SHARED = Path(__file__).parents[2] / "shared"
NO_SHARED = "the public data sets are not in ../shared"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
limit_blas()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, unless it is for want of the public data."""
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP") and NO_SHARED not in str(report.longrepr):
        report.outcome = "failed"
    return report
