"""Queries on houses' summaries."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import ColumnElement, Row, and_, bindparam, delete, exists, select, update
from sqlalchemy.orm import Session

from db.models import GroupMemberRow, HouseRow, JobRow, JobState, SummaryRow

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


def outdated(
    session: Session, version: int, kind: str
) -> Sequence[Row[str, str, str | None, str | None]]:
    """Houses with no summary or a stale one: id, name, and any undone job's state and error."""
    is_its_job = (JobRow.house_id == HouseRow.id) & (JobRow.kind == kind)
    query = (
        select(HouseRow.id, HouseRow.name, JobRow.state, JobRow.error)
        .select_from(HouseRow)
        .outerjoin(SummaryRow, is_latest(version))
        .outerjoin(JobRow, is_its_job & (JobRow.state != JobState.DONE))
        .where(SummaryRow.id.is_(None) | SummaryRow.is_stale)
    )
    return session.execute(query.order_by(HouseRow.folded_name)).all()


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
