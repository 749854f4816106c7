import os
import re
import shutil
import signal
from datetime import timedelta

import pytest
from sqlalchemy import func, select, text, update

from db.models import BlobRow, JobRow, now
from harness.files import four_appliances, write_days
from harness.servers import ROOT
from harness.stores import free_port, import_file, run_jobs, using
from harness.workers import Command, ended, queue_import, results_of, until
from services.access import passwords, users
from services.houses import publishing
from services.houses.catalog import list_houses
from services.intake import commands, imports
from services.jobs.records import get_job, list_jobs
from services.runs import open_run
from services.runtime.settings import Settings, home
from services.sharing import links
from services.sharing.saved_views import save_view, saved_views
from services.views.query import ViewQuery

SERIES = four_appliances(60)


@pytest.fixture
def file(tmp_path):
    return write_days(tmp_path / "house.parquet", SERIES, 0, 56)


def blobs_in(store):
    with store.reading() as session:
        return session.scalar(select(func.count(BlobRow.id)))


def test_a_restored_backup_gives_the_same_results_and_keeps_its_links(
    environment, request, coload, file, tmp_path
):
    backup, restored = tmp_path / "backup", {"COLOAD_HOME": str(tmp_path / "restored")}

    def postgres_tool(*words):
        request.getfixturevalue("postgres").tool(*words)

    with using(environment) as store:
        run = import_file(file)
        users.add_user("the.admin", "admin", "a long enough password")
        save_view(run, "Evenings", "rules", ViewQuery())
        links.note_copied(run, "rules", ViewQuery())
        secret = links.new_guest_link(run, ViewQuery(), 7).removeprefix("/shared/")
        queue_import(write_days(tmp_path / "more.csv", SERIES, 56, 60), to=run)
        before = results_of(run), saved_views(run), links.live_links(run), links.guest_of(secret)
        if store.is_sqlite:
            coload("backup", backup)
            assert backup.stat().st_mode & 0o077 == 0
        else:
            postgres_tool("pg_dump", "-Fc", "-N", "dbos", "-f", backup, environment["DATABASE_URL"])
        run_jobs("import")
        appended = results_of(open_run(run.house_id))

    if store.is_sqlite:
        (tmp_path / "restored").mkdir()
        shutil.copy(backup, tmp_path / "restored/coload.sqlite")
    else:
        url = restored["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        postgres_tool("pg_restore", "--no-owner", "--single-transaction", "-d", url, backup)
    with using(restored):
        run = open_run(run.house_id)
        after = results_of(run), saved_views(run), links.live_links(run), links.guest_of(secret)
        assert after == before and after[3].grant.run_id == run.id
        assert passwords.check_password("the.admin", "a long enough password", "here")
        run_jobs("import")  # The upload that was waiting is in the backup too.
        assert results_of(open_run(run.house_id)) == appended


def test_a_backup_never_replaces_a_file(sqlite_store, refusal, file):
    held = file.read_bytes()
    assert "File exists" in refusal("backup", file)
    assert file.read_bytes() == held


def test_prune_says_what_it_removes(sqlite_store, coload, file, tmp_path):
    run = import_file(file)
    for day in (56, 57, 58):  # An undo needs run 3, and what that changed needs run 2.
        import_file(write_days(tmp_path / "day.csv", SERIES, day, day + 1), to=run)
    assert coload("prune") == "Removed 0 runs and 0.0 MB.\n"
    assert coload("prune", "--older-than", 0, "--dry-run").startswith(
        "House: run 1\nWould remove 1"
    )
    assert coload("prune", "--older-than", 0).startswith("House: run 1\nRemoved 1 run and")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_import_leaves_nothing(sqlite_store, coload, file, monkeypatch, number):
    def interrupt(_):
        assert blobs_in(sqlite_store) > 0
        os.kill(os.getpid(), number)

    monkeypatch.setattr(publishing, "WRITE_AHEAD_BYTES", 0)
    monkeypatch.setattr(publishing, "summarise", interrupt)
    with pytest.raises(SystemExit, match="130"):
        coload("import", file, "--house", "A")
    assert (list_houses(), list_jobs(), blobs_in(sqlite_store)) == ([], [], 0)


def test_what_a_killed_import_left_is_cleared_once_it_has_been_silent(store, file, monkeypatch):
    def stop_short(job_id, task, watcher):
        with pytest.raises(ZeroDivisionError):
            task(imports.Attempt.claim(job_id))
        raise KeyboardInterrupt

    monkeypatch.setattr(publishing, "WRITE_AHEAD_BYTES", 0)
    monkeypatch.setattr(publishing, "summarise", lambda _: 1 / 0)
    monkeypatch.setattr(commands, "run_here", stop_short)
    with pytest.raises(KeyboardInterrupt):
        import_file(file)
    commands.drop_killed()
    assert len(list_jobs()) == 1 and blobs_in(store) > 0
    with store.writing() as session:
        session.execute(update(JobRow).values(updated_at=now() - timedelta(minutes=2)))
    commands.drop_killed()
    assert (list_jobs(), blobs_in(store)) == ([], 0)


def test_a_worker_whose_folder_is_too_long_for_a_socket_says_so(sqlite_store, tmp_path):
    (folder := tmp_path / ("x" * 100)).mkdir()
    worker = Command(tmp_path, "worker", settings={"TMPDIR": str(folder)})
    try:
        # Newer Pythons move the socket elsewhere by themselves.
        until(lambda: worker.says("Set TMPDIR to a short path") or worker.says("is ready"))
    finally:
        worker.kill()


def test_the_local_command_carries_on_after_a_kill_without_a_timeout(sqlite_store, file, tmp_path):
    words = tmp_path, "serve", "--no-sample", "--port", free_port()
    patient = {"COLOAD_WORKER_TIMEOUT": "3600"}
    job, app = queue_import(file), Command(*words, settings=patient)
    try:
        until(lambda: get_job(job.id).attempt)
        app.kill()
        assert get_job(job.id).state == "running"
        app = Command(*words, settings=patient)
        assert (ended(job).state, ended(job).attempt) == ("done", 2)
        until(lambda: app.says("Coload is at"))
        app.signal_all(signal.SIGINT)  # as Ctrl+C does
        app.process.wait()
    finally:
        app.kill()
    assert not app.says("Traceback") and list(app.scratch.glob("coload-*")) == []


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("COLOAD_MAX_UPLOAD_GB", "16GB", "is '16GB', but must be a number from 0 to 1000."),
        ("COLOAD_WORKER_TIMEOUT", "nan", "must be a number from 1 to 3600."),
        ("COLOAD_CACHE", "reddis://:hunter2@127.0.0.1", "must be 'memory', a folder"),
        ("COLOAD_PROXIES", "1.5", "must be a whole number from 0 to 10."),
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/db", "must be like postgres://"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1:port/db", "must be like postgres://"),
    ],
)
def test_a_malformed_setting_is_named(refusal, monkeypatch, name, value, complaint):
    monkeypatch.setenv(name, value)
    line = refusal("migrate")
    assert line.startswith(f"coload: {name} ") and complaint in line and "hunter2" not in line


def test_a_newer_or_damaged_store_is_refused(sqlite_store, refusal):
    with sqlite_store.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "migrated by a newer Coload" in refusal("migrate")
    sqlite_store.engine.dispose()
    (home() / "coload.sqlite").write_text("not a database" * 100)
    assert "is damaged. Restore a backup" in refusal("migrate")


def test_every_setting_is_documented_with_its_default_and_meaning():
    page = (ROOT / "docs/deployment.md").read_text()
    for field, info in Settings.model_fields.items():
        default = f" {info.default} " if info.default != "" else " "
        assert f"| `{Settings.variable(field)}` |{default}| {info.description}" in page
    sources = [path.read_text() for path in ROOT.glob("[adcps]*/**/*.py")]
    named = set(re.findall(r"\bCOLOAD_[A-Z_]+", "".join([page, *sources]))) - {"COLOAD_IS_LOCAL"}
    assert named <= set(map(Settings.variable, Settings.model_fields))
