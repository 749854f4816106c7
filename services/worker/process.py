"""The worker: DBOS hands it jobs, and it runs each attempt in a child process."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from dbos import DBOS, DBOSPortableJSONSerializer

import db.jobs
from db.errors import StoreError
from db.models import ACTIVE, JobState, Queue
from db.queue import APPLICATION, WORKFLOW
from services.intake import commands
from services.jobs import turns
from services.jobs.attempts import Attempt, Superseded, patiently, tidy_after
from services.jobs.records import list_jobs
from services.results import summaries
from services.runtime.settings import database_url, settings, store
from services.worker import children, housekeeping
from services.worker.heartbeat import BEATS, Heartbeat

SLOTS = {
    Queue.CHANGES: 3,
    Queue.QUICK: 2,
    Queue.BULK: 1,
    Queue.NIGHTS: 1,
    Queue.STUDIES: 1,
    Queue.BATCHES: 2,
    Queue.MODELS: 1,
    Queue.TRAINING: 1,
}
WAKE_SECONDS = 0.1
POLL_SECONDS = 2  # for recovered jobs, as a queue with a new one is woken
CHORES = {
    "sweep": ("0 * * * *", housekeeping.sweep),
    "restore_queue": ("*/10 * * * *", housekeeping.restore_queue),
    "drop_killed_commands": ("* * * * *", commands.drop_killed),
    "renew_summaries": ("30 3 * * *", summaries.queue_outdated),
}
STOP_SECONDS = 8  # Docker waits for ten.

stop = threading.Event()
"""Set this to end `work`."""
_at_work: set[str] = set()  # workflow ids

log = logging.getLogger(__name__)


def work(worker_id: str) -> None:
    """Do jobs until `stop` is set. Unfinished ones then pass to the next worker at once."""
    heartbeat, pause = Heartbeat(worker_id), settings().worker_timeout / BEATS
    heartbeat.beat()
    _launch(worker_id)
    log.info("worker=%s is ready", worker_id)
    threading.Thread(target=children.warm_up, daemon=True).start()
    # These are each worker's own, so no schedule can do them. Nothing may hold up the beat.
    checks = {heartbeat.beat: pause, partial(_check, heartbeat): min(pause, 2), _wake: WAKE_SECONDS}
    for check in checks.items():
        threading.Thread(target=_repeat, args=check, daemon=True).start()
    while not stop.wait(1):  # On Windows, a signal does not end a wait.
        pass
    impatience = threading.Timer(STOP_SECONDS, os._exit, [1])  # if the database is away
    impatience.daemon = True
    impatience.start()
    while _at_work:
        time.sleep(0.02)
    children.kill_all()
    DBOS.destroy()
    with suppress(StoreError):
        heartbeat.retire()
    log.info("worker=%s has stopped", worker_id)
    if not store().is_current():
        raise StoreError("The job queue is broken. Start the worker again to rebuild it.")


def _launch(worker_id: str) -> None:
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": database_url(),
            "executor_id": worker_id,
            "application_version": "1",  # fixed, or an upgrade would strand jobs
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "CRITICAL",  # Its messages may quote a query's values.
            "use_listen_notify": False,
        }
    )
    DBOS.launch()
    for queue, slots in SLOTS.items():
        DBOS.register_queue(
            queue.value,
            worker_concurrency=slots,
            partition_concurrency=1 if queue is Queue.CHANGES else None,
            polling_interval_sec=POLL_SECONDS,
        )
    DBOS.apply_schedules(
        [
            {"schedule_name": name, "workflow_fn": _chore, "schedule": cron, "context": name}
            for name, (cron, _) in CHORES.items()
        ]
    )
    for name in CHORES:
        DBOS.start_workflow(_chore, None, name)


def _wake() -> None:
    """One query for all queues costs a quarter of what DBOS would, if it polled each as often."""
    with store().reading() as session:
        waiting = db.jobs.waiting_queues(session)
    for queue in waiting:
        DBOS.wake_queue(queue)


def _check(heartbeat: Heartbeat) -> None:
    if not store().is_current():
        stop.set()
        return
    heartbeat.recover(_at_work.copy())
    turns.bring_back()
    children.sweep_scratch()


def _repeat(action: Callable[[], None], seconds: float) -> None:
    complaint = None
    while not stop.is_set():
        try:
            action()
            complaint = None
        except Exception as error:
            said = f"{error} {error.detail}" if isinstance(error, StoreError) else repr(type(error))
            if complaint != (complaint := said) and not stop.is_set():
                log.warning("A check of the worker's failed: %s", said)
        stop.wait(seconds)


@DBOS.workflow(name="chore")
def _chore(_due: datetime | None, name: str) -> None:
    try:
        _, chore = CHORES[name]
        DBOS.run_step({"name": name}, chore)
    except Exception:
        log.exception("%s failed", name)


@DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)  # Attempts are counted in the job's row.
def _job(job_id: str) -> None:
    _at_work.add(workflow_id := DBOS.workflow_id or "")
    try:
        for job in patiently(lambda: list_jobs(id=job_id, workflow_id=workflow_id, state=ACTIVE)):
            if patiently(partial(turns.ahead_of, job)):
                patiently(partial(turns.set_aside, job))
            elif patiently(partial(housekeeping.is_out_of_turn, job)):
                DBOS.run_step(
                    None, patiently, partial(housekeeping.restore_order, str(job.house_id))
                )
        with suppress(Superseded):
            while not stop.is_set() and (
                attempt := patiently(lambda: Attempt.claim(job_id, workflow_id))
            ):
                _see_through(attempt)
        if stop.is_set():
            raise SystemExit  # DBOS records no outcome, so the workflow keeps its place.
        tidy_after(job_id)
    finally:
        _at_work.discard(workflow_id)


def _see_through(attempt: Attempt) -> None:
    """Run an attempt. Raises Superseded unless the job needs another."""
    job, began = attempt.job, time.monotonic()
    log.info("job=%s kind=%s attempt=%d began", job.id, job.kind, job.attempt)
    death = children.supervise(attempt, stop)
    # The state alone is logged, as a job's cause of failure may quote its files.
    states = [each.state for each in patiently(lambda: list_jobs(id=job.id))]
    state = death or ", ".join(states) or "removed"
    log.info("job=%s ended after %.1fs: %s", job.id, time.monotonic() - began, state)
    if stop.is_set():  # As if it had not begun, so that a deploy uses up no attempt.
        unstarted = {"state": JobState.QUEUED, "attempt": job.attempt - 1, "stages": [], "done": 0}
        patiently(lambda: attempt.record(**unstarted))
    else:
        patiently(lambda: attempt.record(error=death))
