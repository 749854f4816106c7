"""What workers clear away from time to time."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from db import blobs
from db.models import ACTIVE, JobRow, JobState, UploadRow, now
from services.jobs.records import Lane
from services.settings import UPLOAD_HOURS, store

JOB_HISTORY = timedelta(days=30)
INLINE_SILENCE = timedelta(hours=1)


def sweep() -> None:
    abandoned = now() - timedelta(hours=float(UPLOAD_HOURS()))
    active = JobRow.state.in_(ACTIVE)
    with store().writing() as session:
        session.execute(
            update(JobRow)
            .where(active, JobRow.lane == Lane.INLINE, JobRow.updated_at < now() - INLINE_SILENCE)
            .values(state=JobState.FAILED, error="The command that ran it was stopped.")
        )
        awaited = [
            id_ for ids in session.scalars(select(JobRow.upload_ids).where(active)) for id_ in ids
        ]
        session.execute(
            delete(UploadRow).where(UploadRow.touched_at < abandoned, UploadRow.id.not_in(awaited))
        )
        # A look at an upload holds a preview of it, and so goes when the upload would.
        expired = (JobRow.kind == "survey") & (JobRow.updated_at < abandoned)
        old = JobRow.updated_at < now() - JOB_HISTORY
        session.execute(delete(JobRow).where(~active, expired | old))
        blobs.sweep(session)
