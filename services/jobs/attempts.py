"""One try at a job. Only a job's latest attempt may write, so no job ever takes effect twice."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import db.blobs
import db.jobs
from analytics.progress import Progress, silent
from db.errors import StoreError
from db.houses import NAMES_LOCK
from db.models import ACTIVE, JobRow, JobState, Json, now
from db.store import Transaction
from services.jobs.records import Job, list_jobs
from services.runtime.settings import store

MAX_ATTEMPTS = 3
_REPORT_SECONDS = 0.25


class Superseded(Exception):
    """The job was cancelled, or has passed to another process."""


class StaleBase(Exception):
    """The house got a newer run while this job was building on its last one."""


class Attempt:
    """The right to do a job, until it is cancelled or another attempt is claimed."""

    def __init__(self, job: Job, watcher: Progress = silent) -> None:
        self.job = job
        self._watcher = watcher
        self._stages: list[str] = []
        self._reported = 0.0

    @classmethod
    def claim(
        cls, job_id: str, workflow_id: str | None = None, watcher: Progress = silent
    ) -> Attempt | None:
        """The job's next attempt. None if it has ended, died too often or has another workflow."""
        with store().writing() as session:
            row = session.get(JobRow, job_id, with_for_update=True)
            if row is None or row.state not in ACTIVE or workflow_id not in (None, row.workflow_id):
                return None
            if row.attempt >= MAX_ATTEMPTS:
                cause = row.error or "Its worker stopped."
                row.state = JobState.FAILED
                row.error = f"The job was cut short {MAX_ATTEMPTS} times. {cause}"
                return None
            row.state, row.attempt, row.error = JobState.RUNNING, row.attempt + 1, None
            row.stages, row.done = [], 0
            return cls(Job.of(row), watcher)

    def carry_out(self, task: Callable[[Attempt], None]) -> None:
        """Run the task, and again if a command, which skips the queue, changes the house first."""
        while True:
            with suppress(StaleBase):
                return task(self)

    def is_current(self) -> bool:
        """Whether it may still write."""
        return bool(list_jobs(id=self.job.id, state=JobState.RUNNING, attempt=self.job.attempt))

    def progress(self, stage: str, done: float) -> None:
        """Record the stage and the share of it that is done. Raises Superseded if it must stop."""
        self._watcher(stage, done)
        if self._stages[-1:] != [stage]:
            self._stages = [*(each for each in self._stages if each != stage), stage]
        elif time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        with suppress(StoreError):  # The work goes on while the database restarts.
            self.record(stages=self._stages, done=done)
        self._reported = time.monotonic()

    def record(self, **values: object) -> None:
        """Set fields of the job's row. Raises Superseded unless this attempt is current."""
        with self._writing() as (_, row):
            for name, value in {"updated_at": now(), **values}.items():
                setattr(row, name, value)

    @contextmanager
    def finishing(
        self, outcome: Json | None = None, house_ids: Sequence[str] = ()
    ) -> Iterator[Transaction]:
        """The one transaction in which the job takes effect and is marked as done.

        It holds the locks of these houses, or else of the job's own, or else of houses' names.
        """
        with self._writing(*house_ids or [self.job.house_id or NAMES_LOCK]) as (session, row):
            yield session
            row.state, row.done, row.outcome = JobState.DONE, 1.0, outcome or {}

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction before the last one. Raises Superseded unless this attempt is current."""
        with self._writing() as (session, _):
            yield session

    @contextmanager
    def _writing(self, *locks: str) -> Iterator[tuple[Transaction, JobRow]]:
        with store().writing(*locks) as session:
            row = session.get(JobRow, self.job.id, with_for_update=db.jobs.LOCK)
            if row is None or (row.state, row.attempt) != (JobState.RUNNING, self.job.attempt):
                raise Superseded
            yield session, row


def patiently[T](action: Callable[[], T]) -> T:
    """Repeat an action until the database takes it, and return its result."""
    while True:
        with suppress(StoreError):
            return action()
        time.sleep(0.5)


def tidy_after(job_id: str) -> None:
    """Drop what an ended job wrote and never published. Housekeeping gets what this misses."""
    with suppress(StoreError):
        if list_jobs(1, parent_id=job_id) and not list_jobs(id=job_id, state=ACTIVE):
            with store().writing() as session:
                db.jobs.remove(session, db.jobs.find(session, parent_id=job_id))
        db.blobs.sweep(store(), job_id=job_id)
