"""Roles that an analyst gives by channel name, before the channels have keys."""

from collections.abc import Iterable, Mapping

from ..errors import InputError
from ..model.house import GivenRole, Role
from .editing import Edits
from .roles import initial_role


def role_edits(roles: Mapping[str, GivenRole], names: Mapping[str, str]) -> Edits:
    """Return the edits that give roles to one house, whose channel `names` are by key.

    A name that it lacks is passed over, as that role may be meant for another house.
    """
    exact = {name: key for key, name in names.items()}
    folded = {name.casefold(): key for name, key in exact.items()}
    keys = {name: key for name in roles if (key := exact.get(name) or folded.get(name.casefold()))}
    return Edits(roles={key: roles[name] for name, key in keys.items()})


def mains_among(roles: Mapping[str, GivenRole]) -> dict[str, bool]:
    """Return whether each is mains, for the readers: only mains keep their negative readings."""
    return {
        name: (role if isinstance(role, Role) else initial_role(role)) is Role.MAINS
        for name, role in roles.items()
    }


def check_roles(roles: Mapping[str, GivenRole], channels: Iterable[str]) -> None:
    """Raise InputError for a misspelt name. `channels` are those of all the upload's houses."""
    known = {name.casefold() for name in channels}
    if unknown := [name for name in roles if name.casefold() not in known]:
        raise InputError(f"A role was given for '{unknown[0]}', which is not among the channels.")
