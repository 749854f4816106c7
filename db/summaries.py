"""Queries on houses' summaries."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import ColumnElement, Row, and_, delete, exists, select, update
from sqlalchemy.orm import Session

from db.models import GroupMemberRow, HouseRow, JobRow, JobState, Json, RunRow, SummaryRow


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


def spans(
    session: Session, house_ids: Sequence[str], version: int
) -> Sequence[Row[str, Json, date, date]]:
    """Of the houses with a summary: the id, the latest run's record, and the summary's days."""
    query = select(HouseRow.id, RunRow.summary, SummaryRow.first_day, SummaryRow.last_day)
    query = query.select_from(HouseRow).join(RunRow, RunRow.id == HouseRow.latest_run_id)
    query = query.join(SummaryRow, is_latest(version)).where(HouseRow.id.in_(house_ids))
    return session.execute(query).all()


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
