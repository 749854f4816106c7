"""What workers clear away from time to time."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from db import blobs
from db.models import ACTIVE, JobRow, JobState, LinkRow, TokenRow, UploadRow, now
from services import uploads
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
        expired = session.scalars(select(UploadRow.id).where(UploadRow.touched_at < abandoned))
        uploads.discard(session, list(set(expired).difference(awaited)))
        session.execute(delete(JobRow).where(~active, JobRow.updated_at < now() - JOB_HISTORY))
        for table in (TokenRow, LinkRow):
            session.execute(delete(table).where(table.expires_at < now()))
        blobs.sweep(session)
