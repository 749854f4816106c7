"""Uploads that are not houses yet: waiting to be reviewed, being imported, or failed."""

from contextlib import suppress
from dataclasses import replace

import db.uploads
from analytics.ingest import Survey
from analytics.model.json_values import from_json
from db.models import JobState
from services.errors import NotFound
from services.intake import uploads
from services.intake.appends import Preview
from services.intake.plans import ImportPlan
from services.jobs.records import Job, cancel, get_job, list_jobs
from services.jobs.turns import NIGHT
from services.runtime.settings import store

_KINDS = ("survey", "import", NIGHT, "sample")
_NOT_DONE = tuple(each for each in JobState if each is not JobState.DONE)


def pending_jobs(house_id: str | None = None) -> list[Job]:
    """The latest job of each staged upload, and imports in progress. Oldest first."""
    with store().reading() as session:
        staged = db.uploads.staged_ids(session)
    jobs = list_jobs(500, kind="survey", state=JobState.DONE) + list_jobs(
        500, kind=_KINDS, state=_NOT_DONE
    )
    latest: dict[object, Job] = {}
    for job in sorted(jobs, key=lambda job: job.created_at):
        has_files = bool(job.upload_ids) and staged.issuperset(job.upload_ids)
        if (has_files or job.is_active) and house_id in (None, plan_of(job).house_id):
            latest[tuple(job.upload_ids) or job.id] = job
    return list(latest.values())


def is_staged(job: Job) -> bool:
    """Whether the job has files, and they have been neither discarded nor imported."""
    with store().reading() as session:
        return bool(job.upload_ids) and db.uploads.staged_ids(session).issuperset(job.upload_ids)


def import_job(job_id: str) -> Job:
    """The survey or import with this id. Raises NotFound for any other job."""
    if (job := get_job(job_id)).kind not in _KINDS:
        raise NotFound("There is no such import.")
    return job


def plan_of(job: Job) -> ImportPlan:
    """What a survey or an import was asked to do."""
    return from_json(ImportPlan, job.params)


def survey_of(job: Job) -> Survey | None:
    """What a finished survey found, or None for any other job.

    Once the house to append is known, the other houses in the files are left out.
    """
    if job.kind != "survey" or not job.is_done:
        return None
    survey, preview = from_json(Survey, job.outcome), preview_of(job)
    own = tuple(each for each in survey.houses if preview and each.name == preview.house)
    return replace(survey, houses=own or survey.houses)


def preview_of(job: Job) -> Preview | None:
    """What a finished survey found that an append would do, or None for any other job."""
    return from_json(Preview, found) if (found := job.outcome.get("preview")) else None


def discard(job: Job) -> None:
    """Stop the job and drop its files."""
    with suppress(NotFound):
        cancel(job.id)
    uploads.discard(job.upload_ids)
