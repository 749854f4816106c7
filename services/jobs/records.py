"""Jobs as users see them: submit, watch, cancel, retry."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from analytics.model.json_values import to_json
from db.models import ACTIVE, JobRow, JobState, Json, UploadRow, WorkerRow, now
from services.errors import Conflict, NotFound
from services.runtime.settings import WORKER_TIMEOUT, store


class Lane(StrEnum):
    """Each lane has slots of its own in every worker, so that long jobs never block short ones."""

    QUICK = "quick"  # looks at an upload, small imports and appends, and changes of settings
    BULK = "bulk"  # large imports and appends
    MODELS = "models"
    TRAINING = "training"
    INLINE = "inline"  # done by the command that made it, not by a worker


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    title: str
    lane: str
    house_id: str | None
    params: Json
    upload_ids: list[str]
    state: str
    attempt: int  # how many have been made
    stages: list[str]  # those begun so far
    done: float  # the share of the last stage
    error: str | None
    outcome: Json
    created_at: datetime
    updated_at: datetime

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def is_done(self) -> bool:
        return self.state == JobState.DONE

    @property
    def can_retry(self) -> bool:
        """A command's job cannot be: only the command had its files."""
        return self.state in (JobState.FAILED, JobState.CANCELLED) and self.lane != Lane.INLINE

    @property
    def stage(self) -> str:
        return self.stages[-1] if self.stages else "Waiting for its turn"

    @property
    def runs(self) -> list[tuple[str, str]]:
        """The (house id, run id) of each run that it made."""
        return [(run["house_id"], run["run_id"]) for run in self.outcome.get("runs", [])]

    @classmethod
    def of(cls, row: JobRow) -> "Job":
        return cls(**{field.name: getattr(row, field.name) for field in fields(cls)})


def submit(
    session: Session,
    kind: str,
    title: str,
    lane: Lane,
    params: object,
    house_id: str | None = None,
    upload_ids: Sequence[str] = (),
    subject: str | None = None,
) -> Job:
    """Queue a job within the caller's transaction, so that it exists only if its cause does."""
    row = JobRow(
        kind=kind,
        title=title,
        lane=lane,
        params=to_json(params),
        house_id=house_id,
        upload_ids=list(upload_ids),
        subject=subject,
    )
    session.add(row)
    session.flush()
    return Job.of(row)


def get_job(job_id: str) -> Job:
    with store().reading() as session:
        return Job.of(_row(session, job_id))


def list_jobs(*only: ColumnElement[bool], limit: int = 100) -> list[Job]:
    """Newest first."""
    query = select(JobRow).where(*only).order_by(JobRow.created_at.desc()).limit(limit)
    with store().reading() as session:
        return [Job.of(row) for row in session.scalars(query)]


def cancel(job_id: str) -> None:
    """Its process notices within a moment, and can publish nothing from now on."""
    with store().writing() as session:
        row = _row(session, job_id, lock=True)
        if row.state in ACTIVE:
            row.state = JobState.CANCELLED


def retry(job_id: str) -> Job:
    """Replace a failed or cancelled job with a fresh one."""
    with store().writing() as session:
        old = _row(session, job_id, lock=True)
        if not Job.of(old).can_retry:
            raise Conflict("Only a worker's failed or cancelled job can be tried again.")
        staged = select(UploadRow.id).where(UploadRow.id.in_(old.upload_ids))
        if set(old.upload_ids).difference(session.scalars(staged)):
            raise Conflict("This job's files have been discarded or imported. Upload them again.")
        kept = ("kind", "title", "lane", "house_id", "subject", "params", "upload_ids")
        new = JobRow(**{name: getattr(old, name) for name in kept})
        session.delete(old)
        session.add(new)
        session.flush()
        return Job.of(new)


def live_workers() -> int:
    since = now() - timedelta(seconds=float(WORKER_TIMEOUT()))
    with store().reading() as session:
        return session.scalar(select(func.count()).where(WorkerRow.seen_at > since)) or 0


def _row(session: Session, job_id: str, lock: bool = False) -> JobRow:
    if job_id and (row := session.get(JobRow, job_id, with_for_update=lock)):
        return row
    raise NotFound("There is no such job. It may have been dismissed, or its house deleted.")
