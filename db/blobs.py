"""Packed months. A large run's are written before it, unseen, and later runs share them."""

import logging
import time
from collections.abc import Collection, Mapping
from itertools import batched

from sqlalchemy import bindparam, delete, exists, insert, select
from sqlalchemy.orm import Session

from db.errors import StoreError
from db.models import ACTIVE, BlobRow, JobRow, Json, MonthRow
from db.store import Store

_BATCH = 64  # months to a transaction: at most some 20 MB
_YIELD_SECONDS = 0.01  # SQLite has no line of writers: a waiting one needs a gap to get in
_NAMED = exists().where(MonthRow.blob_id == BlobRow.id)
_UNNAMED = select(BlobRow.id).where(BlobRow.id.in_(bindparam("ids", expanding=True)), ~_NAMED)
# Sweeps overlap, and two that waited for each other's rows could deadlock.
_REMOVE = delete(BlobRow).where(BlobRow.id.in_(_UNNAMED.with_for_update(skip_locked=True)))

log = logging.getLogger(__name__)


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
    """Delete those of these blobs that no run names and no other transaction has in hand."""
    for batch in batched(ids, _BATCH, strict=False):
        session.connection().execute(_REMOVE, {"ids": batch})


def sweep(store: Store, **only: str) -> None:
    """Delete the blobs that no run names and no job is using: all, a house's or a job's.

    Each batch is a transaction, so that a large house keeps no other writer waiting. What freed
    the blobs has been committed, so a failure here is not the caller's: the next sweep gets them.
    """
    in_use = exists().where(JobRow.id == BlobRow.job_id, JobRow.state.in_(ACTIVE))
    unused = select(BlobRow.id).filter_by(**only).where(~_NAMED, ~in_use)
    try:
        with store.reading() as session:
            ids = session.scalars(unused).all()
        for first in range(0, len(ids), _BATCH):
            time.sleep(_YIELD_SECONDS * bool(first))
            with store.writing() as session:
                remove_unnamed(session, ids[first : first + _BATCH])
    except StoreError as error:
        log.warning("Unused readings are left for the next sweep: %s %s", error, error.detail)
