"""One try at a job. Only a job's latest attempt may write, so no job ever takes effect twice."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from analytics.errors import InputError
from analytics.progress import Progress, silent
from db import blobs
from db.models import ACTIVE, BlobRow, JobRow, JobState, Json
from services.jobs.records import Job, get_job
from services.settings import store

MAX_ATTEMPTS = 3
_REPORT_SECONDS = 0.25


class Superseded(Exception):
    """The job was cancelled, or has passed to another process."""


class Attempt:
    def __init__(self, job: Job, number: int, watcher: Progress = silent) -> None:
        self.job = job
        self.number = number
        self._watcher = watcher
        self._stages: list[str] = []
        self._reported = 0.0

    @classmethod
    def claim(cls, job_id: str, watcher: Progress = silent) -> "Attempt | None":
        """The job's next attempt, or None if it has ended or has now died too often."""
        with store().writing() as session:
            row = session.get(JobRow, job_id, with_for_update=True)
            if row is None or row.state not in ACTIVE:
                return None
            if row.attempt >= MAX_ATTEMPTS:
                row.state = JobState.FAILED
                cause = row.error or "Its worker stopped."
                row.error = f"The job was cut short {MAX_ATTEMPTS} times. {cause}"
                return None
            row.state, row.attempt, row.error = JobState.RUNNING, row.attempt + 1, None
            return cls(Job.of(row), row.attempt, watcher)

    @classmethod
    def run_here(cls, job_id: str, task: "Callable[[Attempt], None]", watcher: Progress) -> Job:
        """Do a job in this process. Its caller sees any error, so a failure leaves no record."""
        try:
            if attempt := cls.claim(job_id, watcher):
                task(attempt)
                return get_job(job_id)
            raise Superseded
        except BaseException as error:
            with store().writing() as session:
                session.execute(delete(JobRow).filter_by(id=job_id))
            if isinstance(error, Superseded):
                raise InputError("The job was cancelled, or its house deleted.") from None
            raise
        finally:
            tidy_after(job_id)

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
        with self._writing() as (_, row):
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

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, JobRow]]:
        with store().writing() as session:
            row = session.get(JobRow, self.job.id, with_for_update=True)
            if row is None or (row.state, row.attempt) != (JobState.RUNNING, self.number):
                raise Superseded
            yield session, row


def tidy_after(job_id: str) -> None:
    """Drop what an ended job wrote and never published."""
    with store().writing() as session:
        blobs.sweep(session, BlobRow.job_id == job_id)
