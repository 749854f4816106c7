"""Roles and end uses that an analyst gives by channel name, before the channels have keys."""

from collections.abc import Iterable, Mapping

from ..errors import InputError
from ..model.house import GivenRole, Role
from .roles import initial_role


def by_key[T](given: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    """Return what was given by channel name, by the keys of one house, which has these `names`.

    A name that it lacks is passed over, as that may be meant for another house.
    """
    exact = {name: key for key, name in names.items()}
    folded = {name.casefold(): key for name, key in exact.items()}
    keys = {name: key for name in given if (key := exact.get(name) or folded.get(name.casefold()))}
    return {key: given[name] for name, key in keys.items()}


def mains_among(roles: Mapping[str, GivenRole]) -> dict[str, bool]:
    """Return whether each is mains, for the readers: only mains keep their negative readings."""
    return {
        name: (role if isinstance(role, Role) else initial_role(role)) is Role.MAINS
        for name, role in roles.items()
    }


def check_named(roles: Iterable[str], end_uses: Iterable[str], channels: Iterable[str]) -> None:
    """Raise InputError for a misspelt name. `channels` are those of all the upload's houses."""
    known = {name.casefold() for name in channels}
    for what, names in ("A role", roles), ("An end use", end_uses):
        if unknown := [name for name in names if name.casefold() not in known]:
            raise InputError(
                f"{what} was given for '{unknown[0]}', which is not among the channels."
            )
