"""The packed months that runs are made of."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from sqlalchemy import bindparam, delete, exists, func, insert, select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from db.models import ACTIVE, BlobRow, JobRow, RunBlobRow, new_id
from db.store import Store

Manifest = dict[tuple[str, int], str]
"""Blob ids by (series, month)."""

_BATCH = 64  # months to a transaction: at most some 20 MB
_YIELD_SECONDS = 0.01  # SQLite has no line of writers: a waiting one needs a gap to get in
_NAMED = exists().where(RunBlobRow.blob_id == BlobRow.id)
_BY_IDS = select(BlobRow.id, BlobRow.data).where(BlobRow.id.in_(bindparam("ids", expanding=True)))


class StoredBlocks(Mapping[tuple[str, int], bytes]):
    """A run's blobs, each fetched when asked for."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store = store
        self.manifest = manifest

    def __getitem__(self, at: tuple[str, int]) -> bytes:
        return self.several([at])[at]

    def several(self, places: Iterable[tuple[str, int]]) -> dict[tuple[str, int], bytes]:
        """Those of them that the run has, in one query."""
        ids = {at: self.manifest[at] for at in places if at in self.manifest}
        with self._store.reading() as session:
            rows = session.connection().execute(_BY_IDS, {"ids": list(ids.values())})
            found = dict(rows.all())
        if not found.keys() >= set(ids.values()):
            raise NoResultFound("A blob of this run has been deleted.")
        return {at: found[id_] for at, id_ in ids.items()}

    def __contains__(self, at: object) -> bool:
        return at in self.manifest

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self.manifest)

    def __len__(self) -> int:
        return len(self.manifest)


def manifest_of(session: Session, run_id: str) -> Manifest:
    """The blobs that a run is made of."""
    rows = session.execute(
        select(RunBlobRow.series, RunBlobRow.month, RunBlobRow.blob_id).filter_by(run_id=run_id)
    )
    return {(series, month): blob_id for series, month, blob_id in rows}


def series_of(session: Session, run_id: str, series: str) -> list[bytes]:
    """Every month of one of a run's series, in no order."""
    query = select(BlobRow.data).join(RunBlobRow).filter_by(run_id=run_id, series=series)
    return list(session.scalars(query))


def write(
    store: Store, house_id: str, job_id: str, blobs: Mapping[tuple[str, int], bytes]
) -> Manifest:
    """Store blobs in short transactions. They stay unseen until a run names them."""
    manifest = {at: new_id() for at in blobs}
    rows = (
        {"id": manifest[at], "house_id": house_id, "job_id": job_id, "data": data}
        for at, data in blobs.items()
    )
    while batch := list(islice(rows, _BATCH)):
        with store.writing() as session:
            session.execute(insert(BlobRow), batch)
    return manifest


def attach(session: Session, run_id: str, manifest: Manifest) -> None:
    """Record that a run is made of these blobs."""
    rows = [
        {"run_id": run_id, "series": series, "month": month, "blob_id": blob_id}
        for (series, month), blob_id in manifest.items()
    ]
    session.connection().execute(insert(RunBlobRow), rows)


def size_of_own(session: Session, house_id: str, run_ids: Sequence[str]) -> int:
    """The bytes of the blobs that these runs of a house name, and no other run does."""
    own = (
        _NAMED.where(RunBlobRow.run_id.in_(run_ids)),
        ~_NAMED.where(RunBlobRow.run_id.not_in(run_ids)),
    )
    query = select(func.sum(func.length(BlobRow.data))).filter_by(house_id=house_id).where(*own)
    return session.scalar(query) or 0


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
            session.execute(delete(BlobRow).where(BlobRow.id.in_(ids[first : first + _BATCH])))
