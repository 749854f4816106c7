"""The worker: it hands due jobs to DBOS, and runs those that DBOS gives it, each in a child."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy.exc import DBAPIError

from db.errors import StoreError
from db.models import JobState
from services.errors import NotFound
from services.intake import housekeeping
from services.jobs.attempts import Attempt, Superseded, patiently, tidy_after
from services.jobs.records import Lane, get_job
from services.runtime.settings import WORKER_TIMEOUT, queue_url
from services.worker import children
from services.worker.heartbeat import BEATS, Heartbeat
from services.worker.queue import Due, Queue, due_jobs

SLOTS = {Lane.QUICK: 2, Lane.BULK: 1, Lane.MODELS: 1, Lane.TRAINING: 1}
POLL_SECONDS = 0.1
SWEEP_SECONDS = 3600
MAX_QUEUE_FAULTS = 10  # in a row
STOP_SECONDS = 8  # Docker waits for ten.

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, worker_id: str, stop: threading.Event) -> None:
        self._id, self._stop = worker_id, stop
        self._timeout = float(WORKER_TIMEOUT())
        self._heartbeat = Heartbeat(worker_id)
        self._queue = Queue(worker_id, DBOS.workflow(name="attempt")(self._workflow()))
        self._running: set[str] = set()  # workflow ids
        self._due: list[Due] = []
        self._reconcile_at, self._reconcile_seconds = 0.0, min(self._timeout / BEATS, 2)
        self._queue_faults = 0

    def work(self) -> None:
        """Work until told to stop. Unfinished jobs then pass to the next worker at once."""
        self._launch()
        log.info("worker=%s is ready", self._id)
        self._repeat(self._heartbeat.beat, self._timeout / BEATS)
        self._repeat(self._dispatch, POLL_SECONDS)
        self._repeat(housekeeping.sweep, SWEEP_SECONDS)
        self._repeat(housekeeping.drop_killed_commands, self._timeout)
        self._repeat(children.sweep_scratch, self._timeout)
        threading.Thread(target=children.warm_up, daemon=True).start()
        while not self._stop.wait(1):  # On Windows, a signal does not end a wait.
            pass
        self._retire()
        if self._queue_faults > MAX_QUEUE_FAULTS:
            raise StoreError("The job queue is broken. Start the worker again to rebuild it.")

    def _launch(self) -> None:
        DBOS(
            config={
                "name": "coload",
                "system_database_url": queue_url(),
                "executor_id": self._id,
                "application_version": "1",  # fixed, or an upgrade would strand jobs
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
                "use_listen_notify": False,
            }
        )
        self._heartbeat.beat()
        DBOS.launch()
        for lane, slots in SLOTS.items():
            # A queue is woken when it has work, so it seldom needs to look for itself.
            DBOS.register_queue(lane.value, worker_concurrency=slots, polling_interval_sec=2)

    def _retire(self) -> None:
        impatience = threading.Timer(STOP_SECONDS, os._exit, [1])  # if the database is away
        impatience.daemon = True
        impatience.start()
        while self._running:
            time.sleep(0.02)
        children.kill_all()
        DBOS.destroy()
        with suppress(StoreError):
            self._heartbeat.retire()
        log.info("worker=%s has stopped", self._id)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        def keep_on() -> None:
            complaint = None
            while not self._stop.is_set():
                try:
                    chore()
                    complaint = None
                except StoreError as error:
                    if complaint != (complaint := str(error)):
                        log.warning("%s: %s %s", chore.__name__, error, error.detail)
                except Exception:
                    if not self._stop.is_set():
                        log.exception("%s failed", chore.__name__)
                        self._stop.wait(1)
                self._stop.wait(seconds)

        threading.Thread(target=keep_on, daemon=True).start()

    def _dispatch(self) -> None:
        due = due_jobs()
        if due != self._due or time.monotonic() > self._reconcile_at:
            self._due, self._reconcile_at = due, time.monotonic() + self._reconcile_seconds
            try:
                self._queue.reconcile(due, self._running)
                self._queue_faults = 0
            except DBAPIError as error:  # The store has just answered, so the queue is at fault.
                log.warning("The job queue failed: %s", error.orig)
                self._queue_faults += 1
                if self._queue_faults > MAX_QUEUE_FAULTS:
                    self._stop.set()
            woken = due
        else:
            woken = [job for job in due if job.is_waiting]
        for lane in {job.lane for job in woken}:
            DBOS.wake_queue(lane)
        if not due:
            self._stop.wait(POLL_SECONDS)  # An idle worker looks half as often.

    def _workflow(self) -> Callable[[str, int], None]:
        def attempt(job_id: str, attempts: int) -> None:
            self._running.add(workflow_id := DBOS.workflow_id or "")
            try:
                if not self._stop.is_set():
                    self._attempt(job_id, attempts)
            finally:
                self._running.discard(workflow_id)
                self._reconcile_at = time.monotonic() + POLL_SECONDS  # It may need another.

        return attempt

    def _attempt(self, job_id: str, attempts: int) -> None:
        if attempt := patiently(lambda: Attempt.claim(job_id, after=attempts)):
            began, kind = time.monotonic(), attempt.job.kind
            log.info("job=%s kind=%s attempt=%d began", job_id, kind, attempt.number)
            with suppress(Superseded):
                self._see_through(attempt)
            log.info("job=%s %s after %.1fs", job_id, _fate(job_id), time.monotonic() - began)
        tidy_after(job_id)

    def _see_through(self, attempt: Attempt) -> None:
        patiently(children.sweep_scratch)  # An earlier attempt may have left its files.
        try:
            death = children.supervise(attempt, self._stop)
        except (OSError, EOFError) as error:
            death = f"Its process could not be started: {error}."
        if self._stop.is_set():
            patiently(attempt.hand_back)
        elif death:
            log.warning("job=%s %s", attempt.job.id, death)
            patiently(lambda: attempt.fail(death, for_good=False))


def _fate(job_id: str) -> str:
    """The state alone: a job's cause of failure may quote its files."""
    try:
        state = get_job(job_id).state
    except (NotFound, StoreError):
        return "ended"
    return {JobState.QUEUED.value: "handed back", JobState.RUNNING.value: "cut short"}.get(
        state, state
    )
