"""Every job at a glance."""

import hashlib
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import func, select

from db.models import JobRow, JobState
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
    def latest(*states: JobState) -> list[Job]:
        return list_jobs(JobRow.state.in_(states), limit=SHOWN)

    tally = select(JobRow.state, func.count()).group_by(JobRow.state).order_by(JobRow.state)
    waiting = select(JobRow).filter_by(state=JobState.QUEUED).order_by(JobRow.created_at)
    with store().reading() as session:
        counts = Counter(dict(session.execute(tally).all()))
        next_up = [Job.of(row) for row in session.scalars(waiting.limit(SHOWN))]
    running = list_jobs(JobRow.state == JobState.RUNNING)[::-1]
    active = list({job.id: job for job in [*next_up, *running]}.values())  # One may have begun.
    return Board(
        live_workers(),
        counts,
        sorted(active, key=lambda job: job.state == JobState.QUEUED),
        latest(JobState.FAILED),
        latest(JobState.DONE, JobState.CANCELLED),
    )
