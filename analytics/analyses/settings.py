"""The base of every analysis's settings, which read alike in Python, in a link and over HTTP."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import NoneType
from typing import Annotated, Any, Self, TypeVar, cast, get_args, get_origin
from urllib.parse import urlencode

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
)

from ..errors import InputError
from ..model.house import House
from .refusals import plain_reason

_TRACKERS = ("utm_", "fbclid", "gclid")  # Mail and chat programs add these to links.


def key_of(name: str, info: ValidationInfo) -> str:
    """Return the key of the appliance that a setting names. See `find_key` in `Settings.parse`."""
    return info.context(name) if info.context else name


def split_list(value: object) -> object:
    """Turn a link's a,b,c or any list into a tuple. Anything else is left for validation."""
    items = value.split(",") if isinstance(value, str) else value
    return tuple(items) if isinstance(items, Iterable) else items


def _keys_of(value: object, info: ValidationInfo) -> object:
    # A link separates keys with commas, but in Python a string is one name, which may hold one.
    names = split_list([value] if info.context and isinstance(value, str) else value)
    return tuple(key_of(str(name), info) for name in names) if isinstance(names, tuple) else names


T = TypeVar("T")  # Pydantic would not look into a `type` alias for a field's metadata.

Key = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,80}$")]
"""An appliance's key or a row's id."""

Many = Annotated[tuple[T, ...], BeforeValidator(split_list)]
"""A list, written in a link as a,b,c."""

Texts = Annotated[Sequence[str], BeforeValidator(split_list)]
"""The same for strings, typed so that a caller in Python may give a list."""

Appliances = Annotated[Sequence[Key], BeforeValidator(_keys_of)]
"""Appliances' keys. In Python they may be given by name."""

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]


class BadSetting(InputError):
    """A value that cannot be used. `parameter` names its setting, if one is to blame."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter

    def __reduce__(self) -> tuple[Any, ...]:  # or it could not come back from a process pool
        return type(self), (self.parameter, str(self))


class Settings(BaseModel):
    """Named values from outside, refused in plain words when they do not fit."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any], find_key: Callable[[str], str] | None = None) -> Self:
        """Validate a link's text, controls' values or keyword arguments, or raise BadSetting.

        None asks for the default. An empty string unsets a setting that can be unset, whatever
        its default, and otherwise asks for the default too. `find_key` turns an appliance's name
        into its key. Without it, appliances must be given by key.
        """
        given: dict[str, Any] = {}
        for name, value in values.items():
            if isinstance(value, str) and not value:
                given |= cls._unset(name)
            elif value is not None and not name.startswith(_TRACKERS):
                given[name] = value
        try:
            return cls.model_validate(given, context=find_key)
        except ValidationError as errors:
            raise _first_of(errors, given) from None

    @classmethod
    def is_list(cls, name: str) -> bool:
        """Return whether a setting takes several values."""
        kind = field.annotation if (field := cls.model_fields.get(name)) else None
        kinds = (
            get_args(each)[0] if get_origin(each) is Annotated else each for each in get_args(kind)
        )
        return any(get_origin(each) in (tuple, Sequence) for each in (kind, *kinds))

    @classmethod
    def _unset(cls, name: str) -> dict[str, Any]:
        kind = field.annotation if (field := cls.model_fields.get(name)) else None
        if NoneType in get_args(kind):
            return {name: None}
        return {name: ()} if cls.is_list(name) else {}

    @classmethod
    def taken_from(cls, other: Settings) -> Self:
        """Return these settings out of wider ones, such as a page's. Any others are defaults."""
        shared = cls.model_fields.keys() & type(other).model_fields
        return cast(Self, cls.model_construct(**{name: getattr(other, name) for name in shared}))

    def all_values(self) -> dict[str, Any]:
        """Return every setting as a JSON value that `parse` reads back. One unset is ""."""
        dumped = self.model_dump(mode="json")
        return {name: "" if value is None else value for name, value in dumped.items()}

    def values(self) -> dict[str, Any]:
        """Return those of `all_values` that differ from their default."""
        defaults, values = self.defaults(), self.all_values()
        return {name: values[name] for name in values if getattr(self, name) != defaults[name]}

    def defaults(self) -> dict[str, Any]:
        """Return the value that each setting has when it is left out."""
        return {name: field.default for name, field in type(self).model_fields.items()}

    def notes(self, house: House) -> list[str]:
        """Return sentences on what the settings come to in a house, to go with an answer."""
        return []

    def check_house(self, house: House) -> None:
        """Raise BadSetting if a setting names something that the house does not have."""


def _first_of(errors: ValidationError, given: Mapping[str, Any]) -> BadSetting:
    error = errors.errors()[0]
    reason = plain_reason(error)
    if not error["loc"]:
        return BadSetting("", reason)
    name = str(error["loc"][0])
    shown = f"{name}={as_text(given.get(name, ''))}"[:80]
    return BadSetting(name, f"“{shown}” cannot be used: {reason}.")


def check_keys(parameter: str, keys: Iterable[str], known: Collection[str]) -> None:
    """Raise BadSetting for `parameter` unless all of its keys are among those known."""
    if unknown := [key for key in keys if key not in known]:
        raise BadSetting(parameter, f"This run has no appliance “{unknown[0]}”.")


def as_text(value: object) -> str:
    """Write a JSON value as a link does: lists with commas, yes and no, and 3 for 3.0."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def query_string(values: Mapping[str, Any]) -> str:
    """Write JSON values as a query string, with its question mark unless there are none."""
    pairs = {name: as_text(value) for name, value in values.items()}
    return f"?{urlencode(pairs, safe=',:*')}" if pairs else ""
