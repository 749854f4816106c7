"""The log of who uploaded, shared, exported and deleted what."""

import logging
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.models import EventRow
from services.runtime.actor import Level, actor, as_admin, require
from services.runtime.settings import store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    at: datetime
    who: str
    action: str
    subject: str


def record(session: Session, action: str, subject: str) -> None:
    """Within the transaction of the deed itself, so that neither stands without the other."""
    session.add(EventRow(who=actor().name, action=action, subject=subject))
    log.info("who=%r action=%r", actor().name, action)  # A subject may name a household.


def record_export(subject: str) -> None:
    with as_admin(), store().writing() as session:
        record(session, "exported", subject)


def events(limit: int = 10_000) -> list[Event]:
    """Newest first."""
    require(Level.ADMIN)
    columns = EventRow.at, EventRow.who, EventRow.action, EventRow.subject
    with store().reading() as session:
        rows = session.execute(select(*columns).order_by(EventRow.id.desc()).limit(limit))
        return [Event(*row) for row in rows]
