"""Accounts, as admins and the command line manage them."""

import re
from dataclasses import dataclass
from datetime import datetime

from argon2 import PasswordHasher
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from analytics.errors import InputError
from db.models import LinkRow, TokenRow, UserRow
from services.access import audit
from services.errors import Conflict, NotFound
from services.runtime.actor import ROLES, Level, as_admin, require
from services.runtime.settings import store

PASSWORD_LENGTHS = range(12, 201)

hasher = PasswordHasher()


@dataclass(frozen=True)
class User:
    name: str
    role: str
    created_at: datetime


def any_users() -> bool:
    with as_admin(), store().reading() as session:
        return bool(session.scalar(select(exists().select_from(UserRow))))


def list_users() -> list[User]:
    require(Level.ADMIN)
    with store().reading() as session:
        rows = session.scalars(select(UserRow).order_by(UserRow.name))
        return [User(row.name, row.role, row.created_at) for row in rows]


def add_user(name: str, role: str, password: str) -> None:
    require(Level.ADMIN)
    name, hashed = folded(name), _hashed(password)
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", name):
        raise InputError("A user name is up to 100 letters, digits and . @ + - _, with no spaces.")
    with store().writing() as session:
        if session.scalar(select(UserRow.id).filter_by(name=name)):
            raise Conflict(f"A user called '{name}' exists.")
        session.add(UserRow(name=name, role=_checked(role), password_hash=hashed))
        audit.record(session, "added user", f"{name} as {role}")


def set_role(name: str, role: str) -> None:
    require(Level.ADMIN)
    with store().writing() as session:
        user = named(session, name)
        if role != "admin":
            _keep_an_admin(session, user)
        user.role = _checked(role)
        audit.record(session, "changed role", f"{user.name} to {role}")


def set_password(name: str, password: str) -> None:
    """This also ends the user's sessions and API tokens, as the old password may have made them."""
    require(Level.ADMIN)
    hashed = _hashed(password)
    with store().writing() as session:
        user = named(session, name)
        user.password_hash = hashed
        session.execute(delete(TokenRow).filter_by(user_id=user.id))
        audit.record(session, "changed password", user.name)


def remove_user(name: str) -> None:
    """Their guest links end too, or somebody who has left could keep a way in."""
    require(Level.ADMIN)
    with store().writing() as session:
        user = named(session, name)
        _keep_an_admin(session, user)
        session.delete(user)
        session.execute(
            delete(LinkRow).filter_by(made_by=user.name).where(LinkRow.digest.is_not(None))
        )
        audit.record(session, "removed user", user.name)


def named(session: Session, name: str) -> UserRow:
    if user := session.scalar(select(UserRow).filter_by(name=folded(name))):
        return user
    raise NotFound(f"There is no user called '{name}'.")


def folded(name: str) -> str:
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


def _keep_an_admin(session: Session, leaving: UserRow) -> None:
    # Locked, or two admins could each demote the other at once.
    admins = session.scalars(select(UserRow.id).filter_by(role="admin").with_for_update()).all()
    if admins == [leaving.id]:
        raise Conflict(f"{leaving.name} is the only admin. Make another first.")
