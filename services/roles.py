"""Roles that an analyst gives by channel name, before the channels have keys."""

from collections.abc import Mapping

from analytics.errors import InputError
from analytics.house import Role
from analytics.prepare import Edits


def role_edits(roles: Mapping[str, Role], names: Mapping[str, str]) -> Edits:
    """`names` are the upload's channel names by key. A misspelt name must not pass unnoticed."""
    exact = {name: key for key, name in names.items()}
    folded = {name.casefold(): key for name, key in exact.items()}
    keys = {name: key for name in roles if (key := exact.get(name) or folded.get(name.casefold()))}
    if unknown := [name for name in roles if name not in keys]:
        raise InputError(f"A role was given for '{unknown[0]}', which is not among the channels.")
    return Edits(roles={keys[name]: role for name, role in roles.items()})
