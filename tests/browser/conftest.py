import shutil

import pytest

from tests.browser.driver import User, chromium, serve


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    # Without a graphics card, WebGL costs seconds each time that the 3D stem is drawn.
    with chromium("--disable-3d-apis") as launched:
        yield launched


@pytest.fixture(scope="session")
def url(browser):
    with serve() as (address, _):
        yield address


@pytest.fixture(scope="session")
def window(browser):
    return browser.new_context()


@pytest.fixture
def user(window, url):
    visitor = User(window, url)
    yield visitor
    visitor.page.close()
    window.set_offline(False)
