"""Converts dataclasses to JSON values, and validates JSON values as dataclasses."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def adapter(kind: type) -> TypeAdapter[Any]:
    """Return pydantic's adapter for a type. Making one is slow, so it is kept."""
    return TypeAdapter(kind)


def to_json(value: object) -> dict[str, Any]:
    """Return a dataclass as a dict of JSON values."""
    return adapter(type(value)).dump_python(value, mode="json")  # type: ignore[arg-type]


def from_json(kind: type[T], data: object) -> T:
    """Return the instance of `kind` that JSON values describe, or raise ValidationError."""
    return adapter(kind).validate_python(data)  # type: ignore[arg-type]
