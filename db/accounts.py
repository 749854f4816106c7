"""Queries on users, their tokens, attempts to sign in and the audit log."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from db.models import AuditRow, LoginRow, TokenRow, UserRow, now


def users(session: Session, **wanted: str) -> Sequence[UserRow]:
    """The users whose columns have the `wanted` values, in order of name."""
    return session.scalars(select(UserRow).filter_by(**wanted).order_by(UserRow.name)).all()


def token_holder(session: Session, kind: str, digest: str) -> UserRow | None:
    """The user whose unexpired token has this digest."""
    live = TokenRow.expires_at.is_(None) | (TokenRow.expires_at > now())
    query = select(UserRow).join(TokenRow).filter_by(kind=kind, digest=digest).where(live)
    return session.scalar(query)


def tokens(session: Session, **wanted: str) -> Sequence[TokenRow]:
    """The tokens whose columns have the `wanted` values, oldest first."""
    return session.scalars(select(TokenRow).filter_by(**wanted).order_by(TokenRow.created_at)).all()


def remove_tokens(session: Session, **wanted: str) -> None:
    """Delete the tokens whose columns have the `wanted` values."""
    session.execute(delete(TokenRow).filter_by(**wanted))


def remove_expired_tokens(session: Session) -> None:
    """Delete the sessions that have run out."""
    session.execute(delete(TokenRow).where(TokenRow.expires_at < now()))


def count_logins(session: Session, **wanted: str) -> int:
    """How many failed attempts to sign in have this `name`, this `address`, or both."""
    return session.scalar(select(func.count()).select_from(LoginRow).filter_by(**wanted)) or 0


def remove_logins(session: Session, before: datetime, **wanted: str) -> None:
    """Forget the failed attempts from before a time, or those of them with the `wanted` values."""
    session.execute(delete(LoginRow).filter_by(**wanted).where(LoginRow.at <= before))


def audit_log(session: Session, limit: int) -> Sequence[AuditRow]:
    """The latest entries, newest first."""
    return session.scalars(select(AuditRow).order_by(AuditRow.id.desc()).limit(limit)).all()
