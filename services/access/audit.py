"""The log of who uploaded, shared, exported and deleted what."""

import logging
from dataclasses import dataclass
from datetime import datetime

import db.accounts
from db.models import AuditRow
from db.store import Transaction
from services.runtime.actor import Level, actor, as_admin, require
from services.runtime.settings import store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    at: datetime
    who: str
    action: str
    subject: str


def record(session: Transaction, action: str, subject: str) -> None:
    """Add an entry in the transaction of the action itself, so that both commit or neither."""
    session.add(AuditRow(who=actor().name, action=action, subject=subject))
    log.info("who=%r action=%r", actor().name, action)  # A subject may name a household.


def record_export(subject: str) -> None:
    """Add an entry for a download, which a viewer may make too."""
    with as_admin(), store().writing() as session:
        record(session, "exported", subject)


def entries(limit: int = 10_000) -> list[Entry]:
    """The latest entries, newest first. Only for admins."""
    require(Level.ADMIN)
    with store().reading() as session:
        rows = db.accounts.audit_log(session, limit)
        return [Entry(row.at, row.who, row.action, row.subject) for row in rows]
