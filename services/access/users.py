"""Accounts, as admins and the command line manage them."""

import re
from dataclasses import dataclass
from datetime import datetime

from argon2 import PasswordHasher

import db.accounts
import db.sharing
from analytics.errors import InputError
from db.models import UserRow, now
from db.store import Transaction
from services.access import audit
from services.access.digests import digest
from services.errors import Conflict, NotFound
from services.runtime.actor import ROLES, Level, as_admin, require
from services.runtime.settings import store

PASSWORD_LENGTHS = range(12, 201)

_LOCK = "accounts"  # or two admins could each demote the other at once
hasher = PasswordHasher()


@dataclass(frozen=True)
class User:
    name: str
    role: str
    created_at: datetime


@dataclass(frozen=True)
class Holdings:
    """What ends when a user is removed."""

    guest_links: int
    api_tokens: int


class HasTokens(Conflict):
    """A new password would end API tokens, and nobody has said whether it should."""

    def __init__(self, user: str, labels: list[str]) -> None:
        super().__init__(f"Say whether the API tokens of {user} should end.")
        self.user, self.labels = user, labels


def any_users() -> bool:
    """Whether the server has an account yet."""
    with as_admin(), store().reading() as session:
        return bool(db.accounts.users(session))


def list_users() -> list[User]:
    """Every account, in order of name."""
    require(Level.ADMIN)
    with store().reading() as session:
        return [User(row.name, row.role, row.created_at) for row in db.accounts.users(session)]


def add_user(name: str, role: str, password: str) -> None:
    """Make an account with a role from ROLES."""
    require(Level.ADMIN)
    name, hashed = folded(name), _hashed(password)
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", name):
        raise InputError("A user name is up to 100 letters, digits and . @ + - _, with no spaces.")
    with store().writing(_LOCK) as session:
        if db.accounts.users(session, name=name):
            raise Conflict(f"A user called '{name}' exists.")
        session.add(UserRow(name=name, role=_checked(role), password_hash=hashed))
        audit.record(session, "added user", f"{name} as {role}")


def set_role(name: str, role: str) -> None:
    """Change a user's role. The last admin must stay one."""
    require(Level.ADMIN)
    with store().writing(_LOCK) as session:
        user = named(session, name)
        if role != "admin":
            _keep_an_admin(session, user)
        user.role = _checked(role)
        audit.record(session, "changed role", f"{user.name} to {role}")


def set_password(name: str, password: str, keep_tokens: bool | None = None) -> list[str]:
    """Set a password, end the user's sessions and lift their lockout. Return their tokens' labels.

    Whoever knew the old password may have made an API token, but a nightly job may depend on one.
    So if the user has any, this raises HasTokens unless `keep_tokens` says what becomes of them.
    """
    require(Level.ADMIN)
    hashed = _hashed(password)
    with store().writing(_LOCK) as session:
        user = named(session, name)
        labels = _token_labels(session, user)
        if labels and keep_tokens is None:
            raise HasTokens(user.name, labels)
        user.password_hash = hashed
        db.accounts.remove_tokens(session, user_id=user.id, kind="session")
        db.accounts.remove_logins(session, now(), name=digest(user.name))
        audit.record(session, "changed password", user.name)
        if not keep_tokens:
            db.accounts.remove_tokens(session, user_id=user.id, kind="api")
            for label in labels:
                audit.record(session, "revoked API token", f"{label}, of {user.name}")
        return labels


def check_removal(name: str) -> Holdings:
    """What removing a user would end. Raises if they cannot be removed."""
    require(Level.ADMIN)
    with store().reading() as session:
        return _check_removal(session, named(session, name))


def remove_user(name: str) -> Holdings:
    """Remove a user, and return what ended with them: they must keep no way in."""
    require(Level.ADMIN)
    with store().writing(_LOCK) as session:
        user = named(session, name)
        ended = _check_removal(session, user)
        session.delete(user)
        db.sharing.remove_guest_links(session, user.name)
        audit.record(session, "removed user", user.name)
        return ended


def named(session: Transaction, name: str) -> UserRow:
    """The user with this name, in any letter case. Raises NotFound if there is none."""
    if found := db.accounts.users(session, name=folded(name)):
        return found[0]
    raise NotFound(f"There is no user called '{name}'.")


def folded(name: str) -> str:
    """A user name as it is stored: in lower case, with no stray characters."""
    return "".join(filter(str.isprintable, name)).strip().casefold()


def _checked(role: str) -> str:
    if role not in ROLES:
        raise InputError(f"A role is one of {', '.join(ROLES)}.")
    return role


def _hashed(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        shortest, longest = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
        raise InputError(f"A password needs between {shortest} and {longest} characters.")
    return hasher.hash(password)


def _token_labels(session: Transaction, user: UserRow) -> list[str]:
    return [each.label for each in db.accounts.tokens(session, user_id=user.id, kind="api")]


def _check_removal(session: Transaction, user: UserRow) -> Holdings:
    _keep_an_admin(session, user)
    links = db.sharing.live_links(session, made_by=user.name)
    guest_links = sum(link.digest is not None for link, _ in links)
    return Holdings(guest_links, len(_token_labels(session, user)))


def _keep_an_admin(session: Transaction, leaving: UserRow) -> None:
    if [each.id for each in db.accounts.users(session, role="admin")] == [leaving.id]:
        raise Conflict(f"{leaving.name} is the only admin. Make another first.")
