"""One try at a job. Only a job's latest attempt may write, so no job ever takes effect twice."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from analytics.errors import InputError
from analytics.progress import Progress, silent
from db import blobs
from db.errors import StoreError
from db.models import ACTIVE, BlobRow, JobRow, JobState, Json, now
from services.jobs.records import Job, get_job
from services.runtime.settings import store

T = TypeVar("T")

MAX_ATTEMPTS = 3
COMMAND_SILENCE = timedelta(minutes=1)  # after which a command counts as killed
_REPORT_SECONDS = 0.25


class Superseded(Exception):
    """The job was cancelled, or has passed to another process."""


class Outrun(Exception):
    """The house got a newer run while this one was being made from its last."""


class Attempt:
    def __init__(self, job: Job, number: int, watcher: Progress = silent) -> None:
        self.job = job
        self.number = number
        self._watcher = watcher
        self._stages: list[str] = []
        self._reported = 0.0

    @classmethod
    def claim(
        cls, job_id: str, after: int | None = None, watcher: Progress = silent
    ) -> "Attempt | None":
        """The job's next attempt, or None if it has ended or has now died too often.

        Of all who ask to follow the same number of attempts, only the first gets one.
        """
        with store().writing() as session:
            row = session.get(JobRow, job_id, with_for_update=True)
            if row is None or row.state not in ACTIVE or after not in (None, row.attempt):
                return None
            if row.attempt >= MAX_ATTEMPTS:
                row.state = JobState.FAILED
                cause = row.error or "Its worker stopped."
                row.error = f"The job was cut short {MAX_ATTEMPTS} times. {cause}"
                return None
            row.state, row.attempt, row.error = JobState.RUNNING, row.attempt + 1, None
            row.stages, row.done = [], 0
            return cls(Job.of(row), row.attempt, watcher)

    @classmethod
    def run_here(cls, job_id: str, task: "Callable[[Attempt], None]", watcher: Progress) -> Job:
        """Do a job in this process. Its caller sees any error, so a failure leaves no record."""
        try:
            if attempt := cls.claim(job_id, watcher=watcher):
                with attempt._showing_life():
                    attempt.carry_out(task)
                return get_job(job_id)
            raise Superseded
        except BaseException as error:
            with suppress(StoreError), store().writing() as session:
                session.execute(delete(JobRow).filter_by(id=job_id))
            if isinstance(error, Superseded):
                raise InputError("The job was cancelled, or its house deleted.") from None
            raise
        finally:
            tidy_after(job_id)

    def carry_out(self, task: "Callable[[Attempt], None]") -> None:
        while True:
            with suppress(Outrun):  # by a command, which takes no place in the queue
                return task(self)

    def is_current(self) -> bool:
        query = select(JobRow.attempt).filter_by(id=self.job.id, state=JobState.RUNNING)
        with store().reading() as session:
            return session.scalar(query) == self.number

    def progress(self, stage: str, done: float) -> None:
        self._watcher(stage, done)
        if self._stages[-1:] != [stage]:
            self._stages = [*(each for each in self._stages if each != stage), stage]
        elif time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        # The work goes on while the database restarts.
        with suppress(StoreError), self._writing(in_turn=False) as (_, row):
            row.stages, row.done = self._stages, done
        self._reported = time.monotonic()

    @contextmanager
    def finishing(self, outcome: Json | None = None) -> Iterator[Session]:
        """The one transaction in which the job takes effect and is marked as done."""
        with self._writing() as (session, row):
            yield session
            row.state, row.done, row.outcome = JobState.DONE, 1.0, outcome or {}

    def fail(self, cause: str, for_good: bool = True) -> None:
        with self._writing() as (_, row):
            row.error = cause
            if for_good:
                row.state = JobState.FAILED

    def hand_back(self) -> None:
        """As if it had not been made. Its process must have ended, as the number is used again."""
        with self._writing() as (_, row):
            row.state, row.attempt = JobState.QUEUED, self.number - 1
            row.stages, row.done = [], 0

    @contextmanager
    def _showing_life(self) -> Iterator[None]:
        """Keep the record fresh, so that one which a killed command left can be told apart."""
        ended = threading.Event()

        def pulse() -> None:
            while not ended.wait(COMMAND_SILENCE.seconds / 12):
                with suppress(StoreError, Superseded), self._writing(in_turn=False) as (_, row):
                    row.updated_at = now()

        threading.Thread(target=pulse, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    @contextmanager
    def _writing(self, in_turn: bool = True) -> Iterator[tuple[Session, JobRow]]:
        with store().writing(in_turn) as session:
            row = session.get(JobRow, self.job.id, with_for_update=True)
            if row is None or (row.state, row.attempt) != (JobState.RUNNING, self.number):
                raise Superseded
            yield session, row


def patiently(action: Callable[[], T]) -> T:
    """Repeat something until the database takes it."""
    while True:
        with suppress(StoreError):
            return action()
        time.sleep(0.5)


def tidy_after(job_id: str) -> None:
    """Drop what an ended job wrote and never published. Housekeeping gets what this misses."""
    with suppress(StoreError), store().writing() as session:
        blobs.sweep(session, BlobRow.job_id == job_id)
