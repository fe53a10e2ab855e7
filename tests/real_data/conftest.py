import json

import pytest


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


@pytest.fixture(scope="session")
def reference(shared):
    """Values computed by R."""
    return json.loads((shared / "reference" / "values.json").read_text())
