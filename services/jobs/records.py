"""Jobs as users see them: submit, watch, cancel, retry."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any

import db.jobs
import db.queue
import db.uploads
from analytics.model.json_values import to_json
from db.models import ACTIVE, JobRow, JobState, Json, Priority, Queue, new_id, now
from db.store import Transaction
from services.errors import Conflict, NotFound
from services.runtime.settings import settings, store


@dataclass(frozen=True)
class Job:
    """A job as it stood when it was read. The fields are those of JobRow."""

    id: str
    kind: str
    title: str
    queue: str | None
    priority: int
    house_id: str | None
    parent_id: str | None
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
        """A command's job cannot be: only the command had its files. Nor can a batch."""
        is_stopped = self.state in (JobState.FAILED, JobState.CANCELLED)
        return is_stopped and bool(self.queue) and not self.parent_id

    @property
    def stage(self) -> str:
        return self.stages[-1] if self.stages else "Waiting for its turn"

    @property
    def runs(self) -> list[tuple[str, str]]:
        """The (house id, run id) of each run that it made."""
        return [(run["house_id"], run["run_id"]) for run in self.outcome.get("runs", [])]

    @property
    def weather(self) -> list[str]:
        """Sentences on the weather that it read, and where that went."""
        return list(self.outcome.get("weather", []))

    @property
    def has_report(self) -> bool:
        """Whether it has stored many houses in batches, and reported on each."""
        return bool(self.outcome.get("has_report"))

    @property
    def problem(self) -> str | None:
        """What was wrong with its choices or its weather, though it stored houses."""
        return self.outcome.get("problem")

    @property
    def has_changed_data(self) -> bool:
        """Whether it made a run, or added to stored weather."""
        return bool(self.runs or self.outcome.get("has_new_weather"))

    @classmethod
    def of(cls, row: JobRow) -> Job:
        return cls(**{field.name: getattr(row, field.name) for field in fields(cls)})


def submit(
    session: Transaction,
    kind: str,
    title: str,
    queue: Queue | None,
    params: object,
    house_id: str | None = None,
    upload_ids: Sequence[str] = (),
    subject: str | None = None,
    priority: Priority = Priority.ASKED,
) -> Job:
    """Queue a job within the caller's transaction, so that it exists only if its cause does.

    `kind` names its task, and `params` is a dataclass for it. With no queue, the caller does the
    job itself. If a job on the same `subject` is on its way already, that one is returned.
    """
    row = JobRow(
        id=new_id(),
        kind=kind,
        title=title,
        queue=queue,
        priority=priority,
        params=to_json(params),
        house_id=house_id,
        upload_ids=list(upload_ids),
        subject=subject,
    )
    # DBOS settles a race between two requests. It may still hold the id for a job that has ended.
    for deduplication_id in (subject, None):
        if subject and (twin := db.jobs.active(session, subject)):
            if priority < twin.priority:
                twin.priority = priority
                if twin.state == JobState.QUEUED:
                    db.queue.enqueue(session, twin)
            return Job.of(twin)
        if queue is None or db.queue.enqueue(session, row, deduplication_id):
            break
    session.add(row)
    session.flush()
    return Job.of(row)


def get_job(job_id: str) -> Job:
    """The job with this id. Raises NotFound if there is none."""
    with store().reading() as session:
        return Job.of(_row(session, job_id))


def list_jobs(limit: int | None = 100, **wanted: Any) -> list[Job]:
    """The newest jobs whose fields have the `wanted` values. A tuple allows any of its own."""
    with store().reading() as session:
        return [Job.of(row) for row in db.jobs.find(session, limit, **wanted)]


def cancel(job_id: str) -> None:
    """Stop a job. It can publish nothing from now on, and its process is killed in a moment."""
    with store().writing() as session:
        if (row := _row(session, job_id, lock=True)).state in ACTIVE:
            row.state = JobState.CANCELLED
            db.queue.cancel(session, row)
            db.jobs.remove(session, db.jobs.find(session, parent_id=job_id))


def retry(job_id: str) -> Job:
    """Replace a failed or cancelled job with a fresh one, and return that."""
    with store().writing(get_job(job_id).house_id) as session:
        old = _row(session, job_id, lock=True)
        if not (old.queue and Job.of(old).can_retry):
            raise Conflict("Only a worker's failed or cancelled job can be tried again.")
        if not db.uploads.staged_ids(session).issuperset(old.upload_ids):
            raise Conflict("This job's files have been discarded or imported. Upload them again.")
        session.delete(old)
        order = old.params, old.house_id, old.upload_ids, old.subject
        priority = Priority.ASKED if old.house_id else Priority(old.priority)
        return submit(session, old.kind, old.title, Queue(old.queue), *order, priority)


def live_workers() -> int:
    """How many workers have been heard from within the worker timeout."""
    since = now() - timedelta(seconds=settings().worker_timeout)
    with store().reading() as session:
        return sum(at > since for at in db.jobs.last_beats(session).values())


def _row(session: Transaction, job_id: str, lock: bool = False) -> JobRow:
    if job_id and (
        row := session.get(JobRow, job_id, with_for_update=db.jobs.LOCK if lock else None)
    ):
        return row
    raise NotFound("There is no such job. It may have been dismissed, or its house deleted.")
