"""Every job at a glance: a page of those in progress, of the failed and of the ended."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

import db.jobs
import db.uploads
from db.models import ACTIVE, JobState
from services.jobs.records import Job, live_workers
from services.runtime.paging import Paging
from services.runtime.settings import store
from services.views.query import ViewQuery

PAGE_SIZE = 20  # of each section
SECTIONS = {
    "active": ACTIVE,
    "failed": (JobState.FAILED,),
    "ended": (JobState.DONE, JobState.CANCELLED),
}


class JobsQuery(ViewQuery):
    """The text that jobs' titles and houses are searched for, and the page of each section."""

    find: str = Field("", max_length=120)
    active: int = Field(1, ge=1)
    failed: int = Field(1, ge=1)
    ended: int = Field(1, ge=1)

    def changed(self, **values: Any) -> Self:
        """A new search begins on its first pages."""
        is_new = values.get("find", self.find) != self.find
        return super().changed(**values | (dict.fromkeys(SECTIONS) if is_new else {}))


@dataclass(frozen=True)
class Board:
    """What the Jobs page shows."""

    search: str
    workers: int
    counts: Counter[str]  # of the jobs that were found, by state
    jobs: dict[str, list[Job]]  # by section
    pages: dict[str, int]  # the same
    staged: frozenset[str]  # the uploads that are still kept

    def can_retry(self, job: Job) -> bool:
        """Return whether a job can be tried again, which takes its files."""
        return job.can_retry and self.staged.issuperset(job.upload_ids)

    @property
    def version(self) -> str:
        """Changes when anything does, so that a page is not drawn again for nothing."""
        jobs = [
            (job.id, job.updated_at, self.can_retry(job))
            for each in self.jobs.values()
            for job in each
        ]
        shown = self.search, self.workers, self.counts, jobs
        return hashlib.sha256(repr(shown).encode()).hexdigest()


def board(query: JobsQuery) -> Board:
    """Return the jobs that the query finds, on its pages."""
    jobs, pages = {}, {}
    with store().reading() as session:
        counts = db.jobs.count_by_state(session, query.find)
        staged = frozenset(db.uploads.staged_ids(session))
        for name, states in SECTIONS.items():
            paging = Paging(sum(counts[each] for each in states), PAGE_SIZE)
            rows = paging.rows(getattr(query, name))
            found = db.jobs.listed(session, states, query.find, rows) if paging.total else []
            jobs[name], pages[name] = [*map(Job.of, found)], paging.pages
    return Board(query.find, live_workers(), counts, jobs, pages, staged)
