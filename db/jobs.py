"""Queries on jobs and workers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select, true
from sqlalchemy.orm import Session

from db import houses, queue
from db.models import ACTIVE, HouseRow, JobRow, JobState, WorkerRow, now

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


def exists(session: Session, kind: str, states: Sequence[str]) -> bool:
    """Whether any job of a kind is in one of these states."""
    query = select(JobRow.id).where(JobRow.kind == kind, JobRow.state.in_(states))
    return session.scalar(query.limit(1)) is not None


def count_by_state(session: Session, search: str = "") -> Counter[str]:
    """How many of the jobs that match a search are in each state."""
    query = select(JobRow.state, func.count()).where(_matching(search)).group_by(JobRow.state)
    return Counter(dict(session.execute(query.order_by(JobRow.state)).all()))


def listed(session: Session, states: Sequence[str], search: str, rows: slice) -> Sequence[JobRow]:
    """Some of the jobs that match a search. Active ones are in their turn, others newest first."""
    order: list[Any] = [JobRow.created_at.desc(), JobRow.id]
    if states == ACTIVE:
        order = [JobRow.state != JobState.RUNNING, JobRow.created_at, JobRow.id]
    # Only ids are sorted, as a job's parameters and outcome may be large.
    query = select(JobRow.id).where(JobRow.state.in_(states), _matching(search)).order_by(*order)
    is_chosen = JobRow.id.in_(query.slice(rows.start, rows.stop).correlate(None))
    return session.scalars(select(JobRow).where(is_chosen).order_by(*order)).all()


def _matching(search: str) -> ColumnElement[bool]:
    """The job's title holds this plain text, or its house matches it."""
    if not (text := search.strip()):
        return true()
    found = select(HouseRow.id).where(houses.matching(text))
    return JobRow.title.icontains(text, autoescape=True) | JobRow.house_id.in_(found)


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
