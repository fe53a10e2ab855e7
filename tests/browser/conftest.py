import shutil

import pytest

from tests.browser.driver import User, chromium, serve


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def url(browser):
    with serve() as (address, _):
        yield address


@pytest.fixture
def user(browser, url):
    visitor = User(browser, url)
    yield visitor
    visitor.page.context.close()
