"""Roles that an analyst gives by channel name, before the channels have keys."""

from collections.abc import Iterable, Mapping

from analytics.errors import InputError
from analytics.model.house import Role
from analytics.prepare.houses import Edits


def role_edits(roles: Mapping[str, Role], names: Mapping[str, str]) -> Edits:
    """`names` are one house's channel names by key. A role may be meant for another house."""
    exact = {name: key for key, name in names.items()}
    folded = {name.casefold(): key for name, key in exact.items()}
    keys = {name: key for name in roles if (key := exact.get(name) or folded.get(name.casefold()))}
    return Edits(roles={key: roles[name] for name, key in keys.items()})


def mains_among(roles: Mapping[str, Role]) -> dict[str, bool]:
    """The readers must know these too: mains decide whether a file has any appliance."""
    return {name: role is Role.MAINS for name, role in roles.items()}


def check_roles(roles: Mapping[str, Role], channels: Iterable[str]) -> None:
    """A misspelt name must not pass unnoticed. `channels` are those of all the upload's houses."""
    known = {name.casefold() for name in channels}
    if unknown := [name for name in roles if name.casefold() not in known]:
        raise InputError(f"A role was given for '{unknown[0]}', which is not among the channels.")
