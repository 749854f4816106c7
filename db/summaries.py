"""Queries on houses' summaries."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.orm import Session

from db.models import ACTIVE, GroupMemberRow, HouseRow, JobRow, JobState, SummaryRow

_IS_COMING = JobRow.state.in_(ACTIVE)
_EXTENT = select(
    SummaryRow.first_day, SummaryRow.last_day, SummaryRow.appliances, SummaryRow.timezone
).filter_by(house_id=bindparam("house"), version=bindparam("of"), is_latest=True)


def is_latest(version: int) -> ColumnElement[bool]:
    """The condition that joins each house to its latest summary, if that is of this version."""
    return and_(
        SummaryRow.house_id == HouseRow.id, SummaryRow.is_latest, SummaryRow.version == version
    )


def replace(session: Session, row: SummaryRow) -> None:
    """Make this its house's latest summary. The caller holds the house's lock."""
    session.execute(update(SummaryRow).filter_by(house_id=row.house_id).values(is_latest=False))
    session.add(row)


def mark_stale(session: Session, house_id: str) -> None:
    """Record that a house's summary should be made anew."""
    session.execute(update(SummaryRow).filter_by(house_id=house_id).values(is_stale=True))


def extent(session: Session, house_id: str, version: int) -> Row[date, date, int, str] | None:
    """The first and last day, the appliances and the zone of a house's summary, if it has one."""
    return session.connection().execute(_EXTENT, {"house": house_id, "of": version}).first()


def _outdated(version: int, kind: str, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Select from the houses with no summary or a stale one, each with any undone job for it."""
    is_its_job = (JobRow.house_id == HouseRow.id) & (JobRow.kind == kind)
    return (
        select(*columns)
        .select_from(HouseRow)
        .outerjoin(SummaryRow, is_latest(version))
        .outerjoin(JobRow, is_its_job & (JobRow.state != JobState.DONE))
        .where(SummaryRow.id.is_(None) | SummaryRow.is_stale)
    )


def outdated(session: Session, version: int, kind: str) -> Sequence[Row[*tuple[Any, ...]]]:
    """The id of each house that needs a summary, and the state of its job if it has one."""
    query = _outdated(version, kind, HouseRow.id, JobRow.state)
    return session.execute(query.order_by(HouseRow.folded_name)).all()


def count_outdated(session: Session, version: int, kind: str) -> tuple[int, int]:
    """How many of those houses have an active job, and how many have none."""
    query = _outdated(version, kind, func.count().filter(_IS_COMING), func.count())
    coming, total = session.execute(query).one()
    return coming, total - coming


def first_outdated(
    session: Session, version: int, kind: str, is_coming: bool, most: int
) -> Sequence[Row[*tuple[Any, ...]]]:
    """The name and the job's error of a few with an active job, or with none. Errors come first."""
    query = _outdated(version, kind, HouseRow.name, JobRow.error)
    query = query.where(_IS_COMING if is_coming else _IS_COMING.is_not(True))
    order = JobRow.error.is_(None), HouseRow.folded_name
    return session.execute(query.order_by(*order).limit(most)).all()


def latest_ids(session: Session, house_ids: Sequence[str]) -> Sequence[str]:
    """The ids of these houses' latest summaries, in order."""
    query = select(SummaryRow.id).where(SummaryRow.house_id.in_(house_ids), SummaryRow.is_latest)
    return session.scalars(query.order_by(SummaryRow.id)).all()


def latest_details(session: Session, house_ids: Sequence[str], version: int) -> dict[str, bytes]:
    """The packed details of those of these houses that have a summary, by the house's id."""
    query = select(HouseRow.id, SummaryRow.details).join(SummaryRow, is_latest(version))
    return dict(session.execute(query.where(HouseRow.id.in_(house_ids))).all())


def details(session: Session, ids: Sequence[str]) -> dict[str, bytes]:
    """The packed details of these summaries, by the house's id."""
    query = select(SummaryRow.house_id, SummaryRow.details).where(SummaryRow.id.in_(ids))
    return dict(session.execute(query).all())


def remove_replaced(session: Session) -> None:
    """Delete the summaries that have been replaced, unless a group names them."""
    is_named = exists().where(GroupMemberRow.summary_id == SummaryRow.id)
    session.execute(delete(SummaryRow).where(~SummaryRow.is_latest, ~is_named))
