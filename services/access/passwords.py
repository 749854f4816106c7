"""Checking a password, no faster than a person would try them."""

from datetime import timedelta
from functools import cache

from argon2.exceptions import VerificationError

import db.accounts
from db.models import LoginRow, now
from services.access import users
from services.access.digests import digest, new_secret
from services.errors import Forbidden, TooMany
from services.runtime.actor import Level, actor, as_admin, require
from services.runtime.settings import store

WINDOW = timedelta(minutes=15)
# Failures allowed in that window. The first is by name and address together, so that a stranger
# cannot lock a user out with a few guesses.
FROM_ADDRESS_AT_NAME, AT_NAME, FROM_ADDRESS = 5, 50, 100


@as_admin()
def check_password(name: str, password: str, address: str) -> str:
    """The user's id, if the password is theirs."""
    name = users.folded(name)
    attempt = {"name": digest(name), "address": address}  # People type passwords as names.
    _count(attempt)
    with store().reading() as session:
        user = next(iter(db.accounts.users(session, name=name)), None)
    try:
        # An unknown name costs the same time, so that timing does not tell which names exist.
        users.hasher.verify(user.password_hash if user else _nobodys_hash(), password)
    except VerificationError:
        user = None
    if user is None:
        raise Forbidden("The name or the password is wrong.")
    with store().writing() as session:
        db.accounts.remove_logins(session, now(), **attempt)
    return user.id


def change_own_password(old: str, new: str, keep_tokens: bool | None = None) -> None:
    """Set the signed-in user's password, if they know the old one. See users.set_password."""
    require(Level.VIEWER)
    check_password(actor().name, old, "signed in")
    with as_admin():
        users.set_password(actor().name, new, keep_tokens)


def _count(attempt: dict[str, str]) -> None:
    """Count the attempt before it is judged, so that many at once gain nothing."""
    limits = [
        (FROM_ADDRESS_AT_NAME, attempt),
        (AT_NAME, {"name": attempt["name"]}),
        (FROM_ADDRESS, {"address": attempt["address"]}),
    ]
    with store().writing("logins") as session:
        db.accounts.remove_logins(session, before=now() - WINDOW)
        for limit, alike in limits:
            if db.accounts.count_logins(session, **alike) >= limit:
                raise TooMany(f"Too many attempts. Try again in {WINDOW.seconds // 60} minutes.")
        session.add(LoginRow(**attempt))


@cache
def _nobodys_hash() -> str:
    return users.hasher.hash(new_secret()[0])
