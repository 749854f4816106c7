"""The one who is asking.

The store itself admits only viewers to read and analysts to write, so new code is covered without a
check of its own. Anything beyond that has to be done `as_admin`, where it stands out.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from services.errors import Forbidden


class Level(IntEnum):
    """Each may do all that those below it may."""

    NOBODY = 0
    GUEST = 1
    VIEWER = 2
    ANALYST = 3
    ADMIN = 4


ROLES = {level.name.lower(): level for level in (Level.VIEWER, Level.ANALYST, Level.ADMIN)}


@dataclass(frozen=True)
class Grant:
    """What a guest link opens."""

    house_id: str
    run_id: str  # its pin, which also fixes its weather
    values: Mapping[str, Any]  # of the shared view's query


@dataclass(frozen=True)
class Actor:
    """A user, a guest or the operator."""

    name: str
    level: Level
    user_id: str | None = None
    grant: Grant | None = None


NOBODY = Actor("nobody", Level.NOBODY)
OPERATOR = Actor("(operator)", Level.ADMIN)
"""Whoever runs commands, workers and the local app. They could open the database anyway."""

_actor = ContextVar("actor", default=OPERATOR)
_NEEDS = {
    Level.GUEST: "This link has expired or has been withdrawn.",
    Level.VIEWER: "Sign in to see this.",
    Level.ANALYST: "Your account can look but not change things. An admin can change its role.",
    Level.ADMIN: "Only an admin can do this.",
}


def actor() -> Actor:
    """The one who is asking now."""
    return _actor.get()


def may(level: Level) -> bool:
    """Whether the one who is asking has at least this level."""
    return actor().level >= level


def require(level: Level) -> None:
    """Raise Forbidden unless the one who is asking has at least this level."""
    if not may(level):
        raise Forbidden(_NEEDS[level])


def admit(writes: bool) -> None:
    """The store's check before each transaction: analysts may write, and viewers read."""
    require(Level.ANALYST if writes else Level.VIEWER)


@contextmanager
def acting_as(who: Actor) -> Iterator[None]:
    """Make somebody the one who is asking, within the block."""
    before = _actor.set(who)
    try:
        yield
    finally:
        _actor.reset(before)


@contextmanager
def as_admin() -> Iterator[None]:
    """For a service that has made its own check, or that keeps Coload's own records."""
    with acting_as(replace(actor(), level=Level.ADMIN)):
        yield
