import os
import shutil

import pytest
from hypothesis import settings

from db.errors import StoreError
from harness.stores import Postgres, using

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_store(tmp_path_factory):
    os.environ["COLOAD_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ.pop("DATABASE_URL", None)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """Tests copy their empty stores, which is far quicker than migrating each."""
    home = tmp_path_factory.mktemp("migrated") / "home"
    with using({"COLOAD_HOME": str(home), "DATABASE_URL": ""}):
        pass
    return home


@pytest.fixture(scope="session")
def migrated_database(postgres):
    with using({"DATABASE_URL": (url := postgres.new_database())}):
        pass
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def environment(request, tmp_path, migrated_home):
    """The settings of an empty store, once on each database."""
    home, url = tmp_path / "home", ""
    if request.param == "postgres":
        like = request.getfixturevalue("migrated_database")
        url = request.getfixturevalue("postgres").new_database(like)
    else:
        shutil.copytree(migrated_home, home)
    return {"COLOAD_HOME": str(home), "DATABASE_URL": url}


@pytest.fixture
def store(environment):
    with using(environment) as opened:
        yield opened


@pytest.fixture
def sqlite_store(tmp_path, migrated_home):
    """For tests in which the kind of database plays no part."""
    with using({"COLOAD_HOME": str(shutil.copytree(migrated_home, tmp_path / "home"))}) as opened:
        yield opened


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if call.excinfo and isinstance(error := call.excinfo.value, StoreError):
        report.sections.append(("What the database said", error.detail))
    if report.skipped and os.environ.get("COLOAD_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report
