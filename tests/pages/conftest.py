import pytest

from harness.browsers import chromium, watched_page
from harness.servers import Server


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory, browser):
    started = Server(tmp_path_factory.mktemp("server"))
    yield started
    started.stop()
    assert "Traceback" not in started.log.read_text(), started.log.read_text()


@pytest.fixture
def faults():
    """A test that provokes a console error removes it from this list."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def new_page(browser, faults):
    """Makes pages that share nothing: no cookies, no storage and no cache."""
    pages = []

    def make(**options):
        pages.append(watched_page(browser, faults, **options))
        return pages[-1]

    yield make
    for each in pages:
        each.context.close()


@pytest.fixture
def page(new_page):
    return new_page()
