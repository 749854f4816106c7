"""Queries on links, saved views and the tariffs that they name."""

from collections.abc import Sequence

from sqlalchemy import Row, delete, select
from sqlalchemy.orm import Session

from db.models import LinkRow, RunRow, SavedViewRow, TariffRow, now


def live_links(
    session: Session, house_id: str | None = None, **wanted: str | None
) -> Sequence[Row[LinkRow, RunRow]]:
    """Unexpired links with their runs, newest first: a house's, or those with `wanted` values."""
    live = LinkRow.expires_at.is_(None) | (LinkRow.expires_at > now())
    query = select(LinkRow, RunRow).where(live).join(RunRow)
    query = query.where(*(getattr(LinkRow, name) == value for name, value in wanted.items()))
    if house_id is not None:
        query = query.where(RunRow.house_id == house_id)
    return session.execute(query.order_by(LinkRow.created_at.desc())).all()


def remove_guest_links(session: Session, made_by: str) -> None:
    """Delete every guest link that a user made."""
    session.execute(delete(LinkRow).filter_by(made_by=made_by).where(LinkRow.digest.is_not(None)))


def remove_expired_links(session: Session) -> None:
    """Delete the guest links that have run out."""
    session.execute(delete(LinkRow).where(LinkRow.expires_at < now()))


def saved_views(session: Session, house_id: str) -> Sequence[Row[SavedViewRow, int]]:
    """A house's saved views with their runs' numbers, newest first."""
    query = select(SavedViewRow, RunRow.number).join(RunRow).where(RunRow.house_id == house_id)
    return session.execute(query.order_by(SavedViewRow.created_at.desc())).all()


def listed_tariffs(session: Session, including: str | None = None) -> Sequence[TariffRow]:
    """The tariffs on offer, and the one with this id even if it no longer is."""
    query = select(TariffRow).where(TariffRow.is_listed | (TariffRow.id == including))
    return session.scalars(query).all()
