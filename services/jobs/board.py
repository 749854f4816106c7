"""Every job at a glance."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import db.jobs
from db.models import JobState
from services.jobs.records import Job, list_jobs, live_workers
from services.runtime.settings import store

SHOWN = 20  # of each group


@dataclass(frozen=True)
class Board:
    workers: int
    counts: Counter[str]  # by state
    active: list[Job]  # the running ones, then those that have waited longest
    failed: list[Job]
    ended: list[Job]

    @property
    def version(self) -> str:
        """Changes when anything does, so that a page is not drawn again for nothing."""
        jobs = [(job.id, job.updated_at) for job in (*self.active, *self.failed, *self.ended)]
        return hashlib.sha256(repr((self.workers, self.counts, jobs)).encode()).hexdigest()


def board() -> Board:
    """What the Jobs page shows."""
    with store().reading() as session:
        counts = db.jobs.count_by_state(session)
    waiting = list_jobs(SHOWN, oldest_first=True, state=JobState.QUEUED)
    running = list_jobs(oldest_first=True, state=JobState.RUNNING)
    active = [*running, *(job for job in waiting if job.id not in {each.id for each in running})]
    ended = list_jobs(SHOWN, state=(JobState.DONE, JobState.CANCELLED))
    return Board(live_workers(), counts, active, list_jobs(SHOWN, state=JobState.FAILED), ended)
