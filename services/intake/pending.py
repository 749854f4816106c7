"""Uploads that are not houses yet: waiting to be reviewed, being imported, or failed."""

from sqlalchemy import select, update

from analytics.ingest import Survey
from analytics.model.json_values import from_json
from db.models import ACTIVE, JobRow, JobState, UploadRow
from services.errors import NotFound
from services.intake import uploads
from services.intake.imports import ImportPlan
from services.jobs.records import Job, get_job, list_jobs
from services.runtime.settings import store

_KINDS = ("survey", "import", "sample")


def pending_jobs(house_id: str | None = None) -> list[Job]:
    """The latest job of each staged upload, and imports in progress. Oldest first."""
    with store().reading() as session:
        staged = set(session.scalars(select(UploadRow.id)))
    unfinished = (JobRow.kind == "survey") | (JobRow.state != JobState.DONE)
    latest: dict[object, Job] = {}
    for job in reversed(list_jobs(JobRow.kind.in_(_KINDS), unfinished, limit=500)):
        is_staged = bool(job.upload_ids) and staged.issuperset(job.upload_ids)
        if (is_staged or job.is_active) and house_id in (None, plan_of(job).house_id):
            latest[tuple(job.upload_ids) or job.id] = job
    return list(latest.values())


def import_job(job_id: str) -> Job:
    if (job := get_job(job_id)).kind not in _KINDS:
        raise NotFound("There is no such import.")
    return job


def plan_of(job: Job) -> ImportPlan:
    return from_json(ImportPlan, job.params)


def survey_of(job: Job) -> Survey | None:
    return from_json(Survey, job.outcome) if job.kind == "survey" and job.is_done else None


def discard(job: Job) -> None:
    """Stop the job and drop its files."""
    with store().writing() as session:
        stop = update(JobRow).where(JobRow.id == job.id, JobRow.state.in_(ACTIVE))
        session.execute(stop.values(state=JobState.CANCELLED))
        uploads.discard(session, job.upload_ids)
