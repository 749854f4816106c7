"""Running out of space, and jobs that meet other writers."""

import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import event, text, update

from analytics.prepare.editing import Edits
from db.errors import Full
from db.models import UploadRow, now
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from harness.workers import queue_import, results_of, staged
from services.errors import NotFound
from services.houses import publishing
from services.houses.catalog import delete_house, list_houses
from services.houses.edits import request_edit
from services.intake import imports, uploads
from services.jobs.records import get_job, list_jobs, retry
from services.runs import open_run
from services.worker import housekeeping

SERIES = four_appliances(70)

_REFUSE = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE 'could not extend file' USING ERRCODE = 'disk_full'; END $$;
CREATE TRIGGER no_room BEFORE INSERT ON months EXECUTE FUNCTION no_room();
CREATE TRIGGER no_room BEFORE INSERT ON upload_chunks EXECUTE FUNCTION no_room();
"""


@pytest.fixture
def file(tmp_path):
    return write_days(tmp_path / "house.csv", SERIES, 0, 56)


@contextmanager
def full(store):
    """SQLite may not grow. Postgres, whose disk is not ours to fill, raises its error for that."""

    def limit(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # which means its present size

    if store.is_sqlite:
        event.listen(store.engine, "checkout", limit)
        yield
        event.remove(store.engine, "checkout", limit)
        store.engine.dispose()
    else:
        with store.writing() as session:
            session.execute(text(_REFUSE))
        yield
        with store.writing() as session:
            session.execute(text("DROP FUNCTION no_room CASCADE"))


@contextmanager
def files_of_at_most(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def check_retry_gives_the_undisturbed_results(job, file):
    assert list_houses() == []
    again = retry(job.id)
    run_jobs("import")
    run = open_run(*get_job(again.id).runs[0])
    assert results_of(run) == results_of(import_file(file, "Undisturbed"))


def test_a_full_database_refuses_new_uploads_and_keeps_accepted_ones(store, file):
    job = queue_import(file)
    upload = uploads.begin("next.csv", file.stat().st_size)
    with full(store):
        with file.open("rb") as stream, pytest.raises(Full, match="run out of space"):
            uploads.add_stream(upload.id, 0, stream)
        run_jobs()
    with pytest.raises(NotFound):
        uploads.get_upload(upload.id)
    assert "ran out of space" in get_job(job.id).error
    with store.writing() as session:  # However long it waited, there is time to retry it.
        session.execute(update(UploadRow).values(touched_at=now() - timedelta(days=9)))
    housekeeping.sweep()
    check_retry_gives_the_undisturbed_results(job, file)


def test_a_full_disk_loses_nothing(sqlite_store, file):
    job = queue_import(file)
    sqlite_store.engine.dispose()  # which empties SQLite's log
    with files_of_at_most(file.stat().st_size // 2):
        with pytest.raises(Full):
            staged(file)
        run_jobs()
    assert get_job(job.id).error == "The worker could not use its disk: File too large."
    check_retry_gives_the_undisturbed_results(job, file)


def test_a_house_can_be_deleted_while_its_job_publishes(store, file, tmp_path, monkeypatch):
    run = import_file(file)
    queue_import(write_days(tmp_path / "more.csv", SERIES, 56, 60), to=run)
    publishing_now = threading.Event()

    def slowly(session, draft):
        publishing_now.set()
        threading.Event().wait(0.3)  # for the deletion to take whichever locks it can
        return publishing.publish(session, draft)

    monkeypatch.setattr(imports, "publish", slowly)
    with ThreadPoolExecutor() as pool:
        job = pool.submit(run_jobs, "import")
        assert publishing_now.wait(60)
        delete_house(run)
        job.result()
    with store.reading() as session:
        left = session.scalar(text("SELECT count(*) FROM blobs"))
    assert (list_houses(), list_jobs(), left) == ([], [], 0)


def test_an_edit_that_a_command_overtakes_starts_again(sqlite_store, file, tmp_path, monkeypatch):
    run, summarise = import_file(file), publishing.summarise

    def overtaken(house):
        monkeypatch.setattr(publishing, "summarise", summarise)
        import_file(write_days(tmp_path / "more.csv", SERIES, 56, 60), to=run)
        return summarise(house)

    monkeypatch.setattr(publishing, "summarise", overtaken)
    request_edit(run, Edits({"tv": 33}))
    run_jobs("edit")
    latest = open_run(run.house_id)
    assert (latest.info.number, latest.info.cause) == (3, "Settings changed")
    assert len(latest.house.usage.days) == 60


def test_a_request_that_is_sent_twice_imports_once(sqlite_store, file):
    ids, plan = [staged(file)], imports.ImportPlan()
    assert imports.request_import(ids, plan).id == imports.request_import(ids, plan).id
