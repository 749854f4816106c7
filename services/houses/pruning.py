"""Removing old runs that nothing needs. A house that is fed every night gains one a day."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from db import blobs
from db.models import (
    ACTIVE,
    BlobRow,
    HouseRow,
    JobRow,
    LinkRow,
    ResultRow,
    RunBlobRow,
    RunRow,
    SavedViewRow,
    now,
)
from services.access import audit
from services.runtime.settings import store


@dataclass(frozen=True)
class Pruned:
    name: str  # the house's
    numbers: list[int]  # its runs'
    size: int  # the bytes that only they held


def prune(older_than: timedelta, dry_run: bool = False) -> list[Pruned]:
    """A house at a time. No link can be made between the choice of its runs and their removal."""
    with store().reading() as session:
        house_ids = session.scalars(select(HouseRow.id).order_by(HouseRow.folded_name)).all()
    pruned = []
    for house_id in house_ids:
        with store().writing() as session:
            house = session.get(HouseRow, house_id)
            if house and (runs := _needless(session, house, now() - older_than)):
                size = _size(session, house, [run.id for run in runs])
                pruned.append(Pruned(house.name, [run.number for run in runs], size))
                if not dry_run:
                    _remove(session, house, runs)
    return pruned


def _needless(session: Session, house: HouseRow, before: datetime) -> list[RunRow]:
    query = select(RunRow).filter_by(house_id=house.id).order_by(RunRow.number)
    runs = session.scalars(query).all()
    jobs = session.scalars(
        select(JobRow).where(JobRow.house_id == house.id, JobRow.state.in_(ACTIVE))
    ).all()
    # A job that changes the house builds on a run that was the latest at some time in its life.
    before = min([before, *(job.created_at for job in jobs)])
    is_live = LinkRow.expires_at.is_(None) | (LinkRow.expires_at > now())
    wanted = {
        house.latest_run_id,
        *(run.id for run in runs if run.created_at >= before),
        *(job.params.get("run_id") for job in jobs),
        *session.scalars(select(LinkRow.run_id).where(is_live)),
        *session.scalars(select(SavedViewRow.run_id)),
    }
    # What a wanted run changed is found by comparing it with the one before.
    return [run for run, next_run in pairwise(runs) if wanted.isdisjoint((run.id, next_run.id))]


def _size(session: Session, house: HouseRow, run_ids: list[str]) -> int:
    named = exists().where(RunBlobRow.blob_id == BlobRow.id)
    own = (
        named.where(RunBlobRow.run_id.in_(run_ids)),
        ~named.where(RunBlobRow.run_id.not_in(run_ids)),
    )
    sizes = (
        select(func.sum(func.length(BlobRow.data))).where(BlobRow.house_id == house.id, *own),
        select(func.sum(func.length(ResultRow.data))).where(ResultRow.run_id.in_(run_ids)),
    )
    return sum(session.scalar(each) or 0 for each in sizes)


def _remove(session: Session, house: HouseRow, runs: list[RunRow]) -> None:
    for run in runs:  # A link to a pruned run is told so from this entry.
        audit.record(session, "pruned", f"{house.name} (run {run.number}), id {run.id}")
        session.execute(delete(JobRow).where(JobRow.subject.startswith(f"{run.id}/")))
        session.execute(delete(RunRow).filter_by(id=run.id))
    blobs.sweep(session, BlobRow.house_id == house.id)
