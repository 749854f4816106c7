"""What stands in for a password once it has been given: sessions, and tokens for the API."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import db.accounts
from db.models import TokenRow, UserRow, now
from services.access import audit, users
from services.access.digests import digest, new_secret
from services.errors import Forbidden, NotFound
from services.runtime.actor import ROLES, Actor, Level, actor, as_admin, require
from services.runtime.names import tidy_name
from services.runtime.settings import settings, store

Kind = Literal["session", "api"]


@dataclass(frozen=True)
class ApiToken:
    id: str
    label: str
    created_at: datetime


def holder(kind: Kind, secret: str) -> Actor | None:
    """Whose token this is, with the role that they have now."""
    with as_admin(), store().reading() as session:
        user = db.accounts.token_holder(session, kind, digest(secret))
        return Actor(user.name, ROLES[user.role], user.id) if user else None


def open_session(user_id: str) -> str:
    """Start a session for a user, and return the cookie's secret."""
    secret, stored = new_secret()
    ends = now() + timedelta(hours=settings().session_hours)
    with as_admin(), store().writing() as session:
        session.add(TokenRow(user_id=user_id, kind="session", digest=stored, expires_at=ends))
    return secret


def close_session(secret: str) -> None:
    """End the session that has this secret."""
    with as_admin(), store().writing() as session:
        db.accounts.remove_tokens(session, kind="session", digest=digest(secret))


def new_api_token(label: str, user_name: str | None = None) -> str:
    """A token for oneself or, from the command line, for a user. It cannot be shown again."""
    require(Level.ADMIN if user_name else Level.VIEWER)
    secret, stored = new_secret()
    with as_admin(), store().writing() as session:
        user = users.named(session, user_name) if user_name else session.get_one(UserRow, _own_id())
        session.add(TokenRow(user_id=user.id, kind="api", digest=stored, label=tidy_name(label)))
        audit.record(session, "made API token", f"{tidy_name(label)}, for {user.name}")
    return secret


def own_api_tokens() -> list[ApiToken]:
    """The signed-in user's API tokens, oldest first."""
    own_id = _own_id()
    with store().reading() as session:
        rows = db.accounts.tokens(session, user_id=own_id, kind="api")
        return [ApiToken(row.id, row.label, row.created_at) for row in rows]


def own_api_token(token_id: str) -> ApiToken:
    """One of the signed-in user's API tokens. Raises NotFound if it has ended."""
    for token in own_api_tokens():
        if token.id == token_id:
            return token
    raise NotFound("That token has ended already.")


def revoke_api_token(token_id: str) -> None:
    """End one of the signed-in user's own API tokens."""
    with as_admin(), store().writing() as session:
        for token in db.accounts.tokens(session, id=token_id, user_id=_own_id(), kind="api"):
            session.delete(token)
            audit.record(session, "revoked API token", token.label)


def _own_id() -> str:
    if user_id := actor().user_id:
        return user_id
    raise Forbidden("This needs an account, and the local app has none.")
