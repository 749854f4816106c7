"""What workers clear away from time to time."""

from datetime import timedelta

from sqlalchemy import delete, select

from db import blobs
from db.models import ACTIVE, BlobRow, JobRow, LinkRow, TokenRow, UploadRow, now
from services.intake import uploads
from services.jobs.attempts import COMMAND_SILENCE
from services.jobs.records import Lane
from services.runtime.settings import UPLOAD_HOURS, store

JOB_HISTORY = timedelta(days=30)


def sweep() -> None:
    abandoned = now() - timedelta(hours=float(UPLOAD_HOURS()))
    active = JobRow.state.in_(ACTIVE)
    # However long a job waited before it failed, there is then time to retry it.
    recent = select(JobRow.upload_ids).where(active | (JobRow.updated_at > abandoned))
    with store().writing() as session:
        awaited = [id_ for ids in session.scalars(recent) for id_ in ids]
        expired = session.scalars(select(UploadRow.id).where(UploadRow.touched_at < abandoned))
        uploads.discard(session, list(set(expired).difference(awaited)))
        session.execute(delete(JobRow).where(~active, JobRow.updated_at < now() - JOB_HISTORY))
        for table in (TokenRow, LinkRow):
            session.execute(delete(table).where(table.expires_at < now()))
        blobs.sweep(session)


def drop_killed_commands() -> None:
    """Remove the job of a `coload import` that was killed, and whatever it had written."""
    silent = JobRow.state.in_(ACTIVE), JobRow.updated_at < now() - COMMAND_SILENCE
    killed = delete(JobRow).where(JobRow.lane == Lane.INLINE, *silent).returning(JobRow.id)
    with store().writing() as session:
        if job_ids := session.scalars(killed).all():
            blobs.sweep(session, BlobRow.job_id.in_(job_ids))
