"""Packed months. A large run's are written before it, unseen, and later runs share them."""

import time
from collections.abc import Collection, Mapping

from sqlalchemy import bindparam, delete, exists, insert, select
from sqlalchemy.orm import Session

from db.models import ACTIVE, BlobRow, JobRow, Json, MonthRow
from db.store import Store

_BATCH = 64  # months to a transaction: at most some 20 MB
_YIELD_SECONDS = 0.01  # SQLite has no line of writers: a waiting one needs a gap to get in
_NAMED = exists().where(MonthRow.blob_id == BlobRow.id)


def rows_of(house_id: str, job_id: str, blobs: Mapping[str, bytes]) -> list[Json]:
    """The rows for `add` or `write`, from a house's blobs by id. The job may be left empty."""
    return [
        {"id": id_, "house_id": house_id, "job_id": job_id, "data": data}
        for id_, data in blobs.items()
    ]


def add(session: Session, rows: list[Json]) -> None:
    """Store blobs in the caller's transaction."""
    if rows:
        session.connection().execute(insert(BlobRow), rows)


def write(store: Store, rows: list[Json]) -> None:
    """Store blobs in short transactions. While their job lasts, they need no run to name them."""
    for first in range(0, len(rows), _BATCH):
        with store.writing() as session:
            add(session, rows[first : first + _BATCH])


def remove_unnamed(session: Session, ids: Collection[str]) -> None:
    """Delete those of these blobs that no run names."""
    if ids:
        unnamed = delete(BlobRow).where(BlobRow.id == bindparam("blob"), ~_NAMED)
        session.connection().execute(unnamed, [{"blob": each} for each in ids])


def sweep(store: Store, **only: str) -> None:
    """Delete the blobs that no run names and no job is using: all, a house's or a job's.

    Each batch is a transaction, so that a large house keeps no other writer waiting.
    """
    in_use = exists().where(JobRow.id == BlobRow.job_id, JobRow.state.in_(ACTIVE))
    with store.reading() as session:
        ids = session.scalars(select(BlobRow.id).filter_by(**only).where(~_NAMED, ~in_use)).all()
    for first in range(0, len(ids), _BATCH):
        time.sleep(_YIELD_SECONDS * bool(first))
        with store.writing() as session:
            remove_unnamed(session, ids[first : first + _BATCH])
