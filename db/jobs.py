"""Queries on jobs and workers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from db import queue
from db.models import ACTIVE, JobRow, JobState, WorkerRow, now

LOCK = {"key_share": True}
"""A lock on a job's row under which its batches can still add to its report."""

_HAS_WORKFLOW = JobRow.workflow_id.is_not(None)
_WAITING = select(JobRow.queue).filter_by(state=JobState.QUEUED).where(_HAS_WORKFLOW).distinct()


def find(
    session: Session, limit: int | None = None, oldest_first: bool = False, **wanted: object
) -> Sequence[JobRow]:
    """Jobs whose columns have the `wanted` values, newest first. A tuple allows any of its own."""
    query = select(JobRow).order_by(JobRow.created_at if oldest_first else JobRow.created_at.desc())
    for name, value in wanted.items():
        column = getattr(JobRow, name)
        query = query.where(column.in_(value) if isinstance(value, tuple) else column == value)
    return session.scalars(query.limit(limit)).all()


def active(session: Session, subject: str) -> JobRow | None:
    """The waiting or running job on a subject, locked."""
    query = select(JobRow).where(JobRow.subject == subject, JobRow.state.in_(ACTIVE))
    return session.scalar(query.with_for_update())


def count_by_state(session: Session) -> Counter[str]:
    """How many jobs are in each state."""
    query = select(JobRow.state, func.count()).group_by(JobRow.state).order_by(JobRow.state)
    return Counter(dict(session.execute(query).all()))


def waiting_queues(session: Session) -> list[str]:
    """The queues in which a job is waiting."""
    return [name for name in session.connection().scalars(_WAITING) if name]


def remove(session: Session, jobs: Iterable[JobRow]) -> None:
    """Delete jobs, and take the unfinished ones out of the queue."""
    for job in jobs:
        if job.state in ACTIVE:
            queue.cancel(session, job)
        session.execute(delete(JobRow).filter_by(id=job.id))


def remove_ended(session: Session, before: datetime) -> None:
    """Delete the jobs that ended before a time."""
    session.execute(delete(JobRow).where(JobRow.state.not_in(ACTIVE), JobRow.updated_at < before))


def upload_ids_in_use(session: Session, since: datetime) -> set[str]:
    """The uploads of jobs that are active, or that ended after a time and so may be retried."""
    recent = JobRow.state.in_(ACTIVE) | (JobRow.updated_at > since)
    return {id_ for ids in session.scalars(select(JobRow.upload_ids).where(recent)) for id_ in ids}


def beat(session: Session, worker_id: str) -> None:
    """Record that a worker is alive now."""
    session.merge(WorkerRow(id=worker_id, seen_at=now()))


def last_beats(session: Session) -> dict[str, datetime]:
    """When each worker was last seen, by its own clock."""
    return dict(session.execute(select(WorkerRow.id, WorkerRow.seen_at)).all())


def forget_worker(session: Session, **which: object) -> None:
    """Delete a worker's row, unless it is locked: waiting for a frozen worker would stall us."""
    unlocked = select(WorkerRow.id).filter_by(**which).with_for_update(skip_locked=True)
    session.execute(delete(WorkerRow).where(WorkerRow.id.in_(unlocked)))
