"""Queries on staged uploads."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db import jobs
from db.models import UploadRow


def staged_ids(session: Session) -> set[str]:
    """The id of every upload that is staged, whole or in part."""
    return set(session.scalars(select(UploadRow.id)))


def discard(session: Session, upload_ids: Collection[str]) -> None:
    """Delete uploads and their surveys, which hold previews of their data."""
    if upload_ids:
        surveys = jobs.find(session, kind="survey")
        jobs.remove(session, [job for job in surveys if set(job.upload_ids) & set(upload_ids)])
        session.execute(delete(UploadRow).where(UploadRow.id.in_(upload_ids)))


def discard_abandoned(session: Session, since: datetime) -> None:
    """Delete the uploads that neither a user nor a job has touched since a time."""
    untouched = select(UploadRow.id).where(UploadRow.touched_at < since).with_for_update()
    discard(session, set(session.scalars(untouched)) - jobs.upload_ids_in_use(session, since))
