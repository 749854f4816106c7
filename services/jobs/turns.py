"""The order between a house's own changes, which DBOS keeps, and an append to many houses.

That append may touch any house. So it waits for every earlier change, and later ones wait for it.
A job that must wait is set aside with no workflow, as it would otherwise hold a slot.
"""

import db.jobs
import db.queue
from db.models import ACTIVE, JobRow, JobState, Queue
from services.jobs.records import Job, list_jobs
from services.runtime.settings import store

NIGHT = "night"  # the kind of job that appends to many houses


def ahead_of(job: Job) -> list[Job]:
    """The unfinished jobs that this one must wait for, apart from its own house's."""
    if job.kind == NIGHT:
        others = list_jobs(None, kind=(NIGHT, "import"), state=ACTIVE)
        others += list_jobs(None, queue=Queue.CHANGES, state=ACTIVE)
    else:
        others = list_jobs(None, kind=NIGHT, state=ACTIVE) if job.queue == Queue.CHANGES else []
    return [each for each in others if each.created_at < job.created_at]


def set_aside(job: Job) -> None:
    """Take a job from its workflow, which can then claim it no more."""
    with store().writing() as session:
        row = session.get(JobRow, job.id, with_for_update=True)
        if row and row.state in ACTIVE:
            row.state, row.workflow_id = JobState.QUEUED, None


def bring_back() -> None:
    """Queue each job that was set aside and need wait no longer, in order of arrival."""
    aside = {"state": JobState.QUEUED, "queue": (Queue.CHANGES, Queue.NIGHTS), "workflow_id": None}
    for job in list_jobs(None, oldest_first=True, **aside):
        if ahead_of(job):
            return  # All that are later wait too, for it or for the same.
        with store().writing() as session:
            row = session.get(JobRow, job.id, with_for_update=True)
            if row and row.state == JobState.QUEUED and row.workflow_id is None:
                db.queue.enqueue(session, row)
