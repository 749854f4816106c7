"""The worker: it hands queued jobs to DBOS, and runs those that DBOS gives it, each in a child."""

import logging
import multiprocessing
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from sqlalchemy import delete, select, update
from sqlalchemy.exc import DBAPIError

from db.models import JobRow, JobState, WorkerRow, new_id, now
from services import housekeeping
from services.jobs import tasks
from services.jobs.attempts import Attempt, Superseded, tidy_after
from services.jobs.records import Lane
from services.settings import WORKER_TIMEOUT, queue_url, store

SLOTS = {Lane.QUICK: 2, Lane.BULK: 1, Lane.MODELS: 1, Lane.TRAINING: 1}
NICENESS = {Lane.QUICK: 5, Lane.BULK: 10, Lane.MODELS: 10, Lane.TRAINING: 19}  # Pages come first.
POLL_SECONDS = 0.05
SWEEP_SECONDS = 3600

log = logging.getLogger(__name__)
_can_fork = "forkserver" in multiprocessing.get_all_start_methods()
_children = (
    multiprocessing.get_context("forkserver") if _can_fork else multiprocessing.get_context()
)


def work(stop: threading.Event) -> None:
    """Work until told to stop. Unfinished jobs then pass to the next worker at once."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: stop.set())
    _children.set_forkserver_preload([tasks.__name__])  # so that a job starts in milliseconds
    _children.Process(target=int).start()
    worker_id = new_id()
    _launch(worker_id)
    log.info("worker=%s is ready", worker_id)
    chores = {
        _dispatch: POLL_SECONDS,
        lambda: _beat(worker_id): float(WORKER_TIMEOUT()) / 10,
        housekeeping.sweep: SWEEP_SECONDS,
    }
    for chore, seconds in chores.items():
        threading.Thread(target=_repeat, args=(chore, seconds, stop), daemon=True).start()
    stop.wait()
    DBOS.destroy()
    with store().writing() as session:
        session.merge(WorkerRow(id=worker_id, seen_at=now() - timedelta(days=1)))


def _launch(worker_id: str) -> None:
    DBOS(
        config={
            "name": "coload",
            "system_database_url": queue_url(),
            "executor_id": worker_id,
            # Fixed, or an upgrade would strand jobs. The workflow is one step that takes an id.
            "application_version": "1",
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )
    with store().writing() as session:
        session.merge(WorkerRow(id=worker_id, seen_at=now()))
    DBOS.launch()
    for lane, slots in SLOTS.items():
        DBOS.register_queue(
            lane.value, worker_concurrency=slots, partition_concurrency=1, polling_interval_sec=0.25
        )


def _repeat(chore: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            chore()
        except DBAPIError as error:
            log.warning("The database is out of reach: %s", error.orig)
            stop.wait(1)
        stop.wait(seconds)


def _dispatch() -> None:
    """Enqueue new jobs. A job's id is its workflow's, so doing this twice does no harm."""
    waiting = (
        select(JobRow.id, JobRow.kind, JobRow.lane, JobRow.house_id)
        .filter_by(state=JobState.QUEUED, dispatched=False)
        .order_by(JobRow.created_at)
    )
    with store().reading() as session:
        jobs = session.execute(waiting).all()
    for job_id, kind, lane, house_id in jobs:
        # One partition runs one job at a time, which puts a house's changes in turn.
        turn = house_id if house_id and kind != "survey" else job_id
        with SetWorkflowID(job_id), SetEnqueueOptions(queue_partition_key=turn):
            DBOS.enqueue_workflow(lane, _workflow, job_id, lane)
        DBOS.wake_queue(lane)
        with store().writing() as session:
            session.execute(update(JobRow).filter_by(id=job_id).values(dispatched=True))


def _beat(worker_id: str) -> None:
    """Show that this worker lives, and free the jobs of any that does not."""
    silent = WorkerRow.seen_at < now() - timedelta(seconds=float(WORKER_TIMEOUT()))
    with store().writing() as session:
        session.merge(WorkerRow(id=worker_id, seen_at=now()))
        dead = list(session.scalars(select(WorkerRow.id).where(silent)))
    if dead:
        DBOS.recover_workflows(dead)
        with store().writing() as session:
            session.execute(delete(WorkerRow).where(WorkerRow.id.in_(dead), silent))


@DBOS.workflow(name="job")
def _workflow(job_id: str, lane: str) -> None:
    _see_through(job_id, lane)


@DBOS.step(name="see_through", retries_allowed=True, max_attempts=10_000, max_interval_seconds=10)
def _see_through(job_id: str, lane: str) -> None:
    """Make attempts until the job has ended. DBOS repeats this if the database goes away."""
    while attempt := Attempt.claim(job_id):
        began = time.monotonic()
        _supervise(attempt, NICENESS[Lane(lane)])
        seconds = time.monotonic() - began
        log.info(
            "job=%s kind=%s attempt=%d %.1fs", job_id, attempt.job.kind, attempt.number, seconds
        )
    tidy_after(job_id)


def _supervise(attempt: Attempt, niceness: int) -> None:
    with tempfile.TemporaryDirectory(prefix="coload-") as scratch:
        arguments = attempt.job, attempt.number, niceness, scratch
        child = _children.Process(target=tasks.perform_in_child, args=arguments, daemon=True)
        child.start()
        try:
            while child.is_alive() and attempt.is_current():
                child.join(0.2)
        finally:
            died = child.exitcode
            child.kill()
            child.join()
    if died:
        cause = "was killed, perhaps for lack of memory" if died < 0 else "crashed"
        with suppress(Superseded):
            attempt.fail(f"Its process {cause}.", for_good=False)
