import os
from contextlib import contextmanager

import pytest

from harness.browsers import chromium, watched_page
from harness.servers import Server
from harness.team_server import TeamServer

AS_TEAM = bool(os.environ.get("COLOAD_TEST_TEAM"))
"""Whether the pages are served from Postgres to a signed-in analyst, not by the local command."""


@contextmanager
def serving(request, folder):
    if AS_TEAM:
        started = TeamServer(folder, request.getfixturevalue("postgres").new_database())
    else:
        started = Server(folder)
    yield started
    started.stop()
    assert "Traceback" not in started.logged(), started.logged()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(request, tmp_path_factory, browser):
    with serving(request, tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(autouse=True)
def _no_training_left_behind(request):
    """The models that a test's own houses have queued would slow every later test."""
    if "server" not in request.fixturenames:
        yield
        return
    server = request.getfixturevalue("server")
    earlier = server.house_ids()
    yield
    for kind in ("spmm", "forecaster"):  # in this order, as one queues the other
        server.cancel_jobs(kind=kind, house_id=tuple(server.house_ids() - earlier))


@pytest.fixture
def own_server(request, tmp_path, browser):
    """For a test that needs an empty store. Ask for it before any page, so it outlasts them."""
    with serving(request, tmp_path) as started:
        yield started


@pytest.fixture
def faults():
    """A test that provokes a console error removes it from this list."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def new_page(request, browser, faults):
    """Makes pages that share nothing: no storage, no cache and no cookie but a sign-in."""
    pages = []
    used = next((name for name in ("own_server", "server") if name in request.fixturenames), None)

    def make(**options):
        pages.append(watched_page(browser, faults, **options))
        if AS_TEAM and used:
            request.getfixturevalue(used).sign_in(pages[-1])
        return pages[-1]

    yield make
    for each in pages:
        each.context.close()


@pytest.fixture
def page(new_page):
    return new_page()
