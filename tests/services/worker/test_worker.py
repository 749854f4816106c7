"""Real workers, killed and starved. Whatever happens, results equal an undisturbed run's."""

import os
import random
import signal
import time
from pathlib import Path

import psycopg
import pytest
from dbos import DBOSClient
from sqlalchemy import func, select, text

from analytics.prepare.editing import Edits
from db.models import ArrivalRow, BlobRow, HouseRow, JobRow, MonthRow, UploadRow, WorkerRow
from harness.files import four_appliances, write_days
from harness.fleets import write_fleet
from harness.stores import import_file, using
from harness.workers import Workers, ended, queue_import, results_of, send, staged, until
from services.houses.catalog import delete_house, list_houses
from services.houses.edits import request_edit
from services.intake import imports, reports
from services.intake.pending import discard
from services.jobs.attempts import MAX_ATTEMPTS
from services.jobs.records import cancel, get_job, live_workers, retry
from services.results.kinds import Basis
from services.results.predictions import FORECASTER, SPMM, SWEEP
from services.runs import open_run, runs_of
from services.runtime import settings

SERIES = four_appliances(70)


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def nursery(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else ""
    environment = {"COLOAD_HOME": str(folder), "DATABASE_URL": url, "COLOAD_WORKER_TIMEOUT": "1"}
    with using(environment):
        started = Workers(folder)
        started.file = write_days(folder / "house.parquet", SERIES, 0, 56)
        run = import_file(started.file)
        started.undisturbed = results_of(run)
        delete_house(run)
        yield started
        started.kill()


@pytest.fixture
def workers(nursery):
    yield nursery
    nursery.kill_workers()
    for house in list_houses():
        delete_house(open_run(house.id))


on_postgres = pytest.mark.parametrize("nursery", ["postgres"], indirect=True)
on_sqlite = pytest.mark.parametrize("nursery", ["sqlite"], indirect=True)


def count(query):
    with settings.store().reading() as session:
        return session.scalar(select(func.count()).select_from(query.subquery()))


def workflows(**wanted):
    client = DBOSClient(system_database_engine=settings.store().engine)
    return client.list_workflows(name="job", load_input=False, load_output=False, **wanted)


def held(job, attempt=1):
    until(lambda: (found := get_job(job.id)).stage == "Held" and found.attempt == attempt)
    return job


def held_import(workers):
    """An import that has written its blobs and is about to publish them."""
    workers.hold("house")
    return held(queue_import(workers.file))


def check_imported_once(workers, job):
    job = ended(job)
    assert job.is_done, job.error
    [house] = list_houses()
    run = open_run(house.id)
    assert len(runs_of(run)) == 1 and results_of(run) == workers.undisturbed
    until(lambda: count(select(BlobRow.id)) == count(select(MonthRow.blob_id)))
    assert count(select(UploadRow.id).where(UploadRow.id.in_(job.upload_ids))) == 0
    delete_house(run)
    return job


def test_a_kill_at_twenty_moments_loses_nothing(workers):
    worker, chance, repeated = workers.start("first"), random.Random(7), 0

    def begun():
        job = queue_import(workers.file)
        until(lambda: get_job(job.id).attempt)
        return job

    check_imported_once(workers, begun())
    job, began = begun(), time.monotonic()
    ended(job)
    seconds = time.monotonic() - began
    check_imported_once(workers, job)
    for moment in range(20):
        job = begun()
        time.sleep(seconds * (moment + chance.random()) / 20)
        send(signal.SIGKILL, worker, *(workers.children() if moment % 2 else []))
        worker.wait()
        for house in list_houses():  # A run is there whole, or not at all.
            assert results_of(open_run(house.id)) == workers.undisturbed
        # Every third time a stranger takes over. Otherwise it comes back, and skips the timeout.
        worker = workers.start(f"worker{moment // 3}")
        repeated += check_imported_once(workers, job).attempt > 1
    assert repeated >= 5


def test_a_job_that_keeps_dying_fails_and_can_be_retried(workers):
    workers.start()
    job = held_import(workers)
    for attempt in range(1, MAX_ATTEMPTS + 1):
        held(job, attempt)
        send(signal.SIGKILL, *workers.children())
    assert ended(job).error == (
        "The job was cut short 3 times. Its process was killed, perhaps for lack of memory."
    )
    assert list_houses() == []
    workers.release()
    check_imported_once(workers, retry(job.id))


@on_sqlite
def test_deploys_use_up_no_attempts(workers):
    worker = workers.start()
    job = held_import(workers)
    for _ in range(MAX_ATTEMPTS):
        send(signal.SIGTERM, *workers.children(), worker)
        worker.wait()
        assert (get_job(job.id).state, get_job(job.id).attempt) == ("queued", 0)
        worker = workers.start()
        held(job)
    workers.release()
    assert check_imported_once(workers, job).attempt == 1


@on_postgres
def test_a_paused_worker_that_comes_back_leaves_the_job_to_its_successor(workers):
    first = workers.start()
    job = held_import(workers)
    [child] = workers.children()
    send(signal.SIGSTOP, first)
    # Postgres would end its open transactions by itself, but only after half a minute.
    ports = [each.laddr.port for each in first.net_connections("tcp")]
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE client_port = ANY(:ports)"
    with settings.store().reading() as session:
        session.execute(text(cut), {"ports": ports})
    workers.start()
    held(job, attempt=2)
    send(signal.SIGCONT, first)
    child.wait()
    until(lambda: live_workers() == 2)
    workers.release()
    assert check_imported_once(workers, job).attempt == 2


@on_postgres
@pytest.mark.parametrize("while_publishing", [False, True])
def test_a_database_outage_uses_up_no_attempts(workers, postgres, while_publishing):
    workers.start("one"), workers.start("two")
    until(lambda: count(select(WorkerRow).where(WorkerRow.id.in_(["one", "two"]))) == 2)
    job = held_import(workers)
    postgres.control("stop", "-m", "immediate")
    try:
        if while_publishing:
            workers.release()
            until(lambda: workers.says(f"job={job.id} starts again once the database is back"))
        time.sleep(1.5)  # longer than the workers' timeout
    finally:
        postgres.start()
    if not while_publishing:
        time.sleep(1.5)
        workers.release()
    assert check_imported_once(workers, job).attempt == 1


@pytest.mark.parametrize("fate", ["lost", "SUCCESS", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"])
def test_the_queue_is_rebuilt_from_the_jobs_table(workers, fate):
    workers.start()
    job = held_import(workers)
    workers.kill_workers()
    store = settings.store()
    table = "workflow_status" if store.is_sqlite else "dbos.workflow_status"
    lose = f"DELETE FROM {table}" if store.is_sqlite else "DROP SCHEMA dbos CASCADE"
    with store.writing() as session:
        session.execute(text(lose if fate == "lost" else f"UPDATE {table} SET status = '{fate}'"))

    workers.start()
    until(store.is_current)
    check_imported_once(workers, job)
    until(lambda: not workflows(status=["ENQUEUED", "PENDING"]))
    assert len([each for each in workflows() if each.workflow_id.endswith(job.id)]) == 1
    until(lambda: not list(workers.scratch.glob(f"coload-*-{job.id}-*")))


@on_postgres
def test_a_worker_whose_queue_is_dropped_stops_so_that_it_is_restarted(workers):
    worker = workers.start("doomed")
    until(lambda: workers.says("worker=doomed is ready"))
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
        connection.execute("DROP TABLE dbos.workflow_status CASCADE")
        worker.wait(60)
        connection.execute("DROP SCHEMA dbos CASCADE")
    assert workers.says("The job queue is broken")
    settings.store().migrate()


def test_appends_apply_in_turn_and_a_huge_one_holds_up_no_other_house(workers, tmp_path):
    run = import_file(workers.file)
    # Where two uploads overlap the newer wins, so their order shows in the result.
    first = write_days(tmp_path / "huge.parquet", SERIES, 56, 63)
    corrected = {name: 1.1 * watts for name, watts in SERIES.items()}
    second = write_days(tmp_path / "small.parquet", corrected, 60, 70)
    workers.hold("huge")
    huge, small = queue_import(first, to=run), queue_import(second, to=run)
    workers.start(), workers.start()
    until(lambda: get_job(huge.id).stage == "Held")
    [(other_id, _)] = ended(queue_import(workers.file, "Other")).runs
    assert ended(request_edit(open_run(other_id), Edits())).is_done
    assert get_job(small.id).state == "queued"
    workers.release()
    assert [open_run(*ended(each).runs[0]).info.number for each in (huge, small)] == [2, 3]
    other = import_file(second, to=import_file(first, to=open_run(other_id)))
    assert results_of(open_run(run.house_id)) == results_of(other)


@on_sqlite
def test_cancelling_stops_the_process_and_drops_what_it_wrote(workers):
    workers.start()
    job = held_import(workers)
    assert count(select(BlobRow.id)) > 0
    [child] = workers.children()
    # No pool of threads was started before the fork, where the child would wait for it in vain.
    threads = Path(f"/proc/{child.ppid()}/task").glob("*/comm")
    pools = [each.read_text() for each in threads if each.parent.name != str(child.ppid())]
    assert all(name.startswith(("jemalloc", "polars-ooc")) for name in pools), pools
    cancel(job.id)
    child.wait()
    until(lambda: count(select(BlobRow.id)) == 0)
    assert list_houses() == []


def test_a_survey_goes_before_a_backlog_of_houses(workers):
    backlog = [queue_import(workers.file, f"House {number}") for number in range(4)]
    survey = imports.request_survey([staged(workers.file)], imports.ImportPlan())
    workers.hold("Import")
    workers.start()
    assert ended(survey).is_done
    assert [get_job(job.id).state for job in backlog].count("queued") >= 2
    for job in (*backlog, survey):
        discard(job)


def test_work_that_is_asked_for_goes_before_unasked_training(workers, tmp_path):
    file = write_days(tmp_path / "short.parquet", {"fridge": SERIES["fridge"]}, 0, 2)
    runs = [import_file(file, name) for name in ("First", "Second", "Third")]

    def unasked(kind, run):
        with settings.store().writing() as session:
            house = session.get(HouseRow, run.house_id)
            return kind.submit(session, house, Basis.latest(house), kind.settings())

    first, second, third = (unasked(FORECASTER, run) for run in runs)
    workers.hold("Forecaster")
    workers.start()
    held(first)
    assert ended(SWEEP.request(runs[1], SWEEP.settings())).is_done
    assert FORECASTER.request(runs[2], FORECASTER.settings()).id == third.id
    cancel(first.id)
    held(third)
    assert get_job(second.id).state == "queued"


def test_a_cancelled_job_leaves_the_queue_and_can_be_asked_for_again(workers):
    run = import_file(workers.file)
    before = len(workflows(status="ENQUEUED"))
    job = SPMM.request(run, SPMM.settings(r=0.5))
    assert len(workflows(status="ENQUEUED")) == before + 1
    cancel(job.id)
    assert len(workflows(status="ENQUEUED")) == before
    assert SPMM.request(run, SPMM.settings(r=0.5)).id != job.id
    delete_house(run)
    assert len(workflows(status="ENQUEUED")) == before


def test_a_change_that_arrives_before_the_queue_is_restored_waits_its_turn(workers, tmp_path):
    run = import_file(workers.file)

    def append(day):
        return queue_import(write_days(tmp_path / f"{day}.parquet", SERIES, day, day + 1), to=run)

    jobs = [append(56), append(57)]
    with settings.store().writing() as session:
        table = "workflow_status" if settings.store().is_sqlite else "dbos.workflow_status"
        session.execute(text(f"DELETE FROM {table}"))
    jobs.append(append(58))
    workers.start()
    assert [open_run(*ended(job).runs[0]).info.number for job in jobs] == [2, 3, 4]


@on_sqlite
def test_a_workflow_whose_end_was_not_recorded_frees_its_house(workers):
    run = import_file(workers.file)
    workers.start("forgetful")
    first = ended(request_edit(run, Edits()))
    until(lambda: not workflows(status="PENDING"))
    with settings.store().writing() as session:
        undone = "UPDATE workflow_status SET status = 'PENDING' WHERE workflow_uuid LIKE :id"
        assert session.execute(text(undone), {"id": f"%{first.id}"}).rowcount == 1
    assert ended(request_edit(run, Edits())).is_done


def held_night(workers, tmp_path):
    """A night of five houses, of which a first batch of three is stored and the second is held."""
    import_file(write_fleet(tmp_path / "first.csv", 5, range(3)))
    workers.hold(": 2 houses")
    night = staged(write_fleet(tmp_path / "night.csv", 5, range(3, 4)))
    job = imports.request_import([night], imports.ImportPlan(by_source_id=True))
    until(lambda: reports.counts(job.id) == {"added": 3})
    return job


def test_a_night_that_is_killed_in_the_middle_reaches_each_house_once_and_in_turn(
    workers, tmp_path
):
    workers.start()
    job = held_night(workers, tmp_path)
    last = open_run(list_houses()[-1].id)
    edit = request_edit(last, Edits({"oven": 50}))
    until(lambda: count(select(JobRow).filter_by(id=edit.id, workflow_id=None)))
    workers.kill_workers()
    workers.start(), workers.start()
    assert ended(job).attempt == 2 and reports.counts(job.id) == {"added": 5}
    assert ended(edit).is_done
    assert [each.cause for each in runs_of(last)] == ["Settings changed", "Data added", "Imported"]
    assert [each.latest.number for each in list_houses()] == [2, 2, 2, 2, 3]
    assert count(select(ArrivalRow.name)) == 0
