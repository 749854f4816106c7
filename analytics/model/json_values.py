"""Converts dataclasses to JSON values, and validates JSON values as dataclasses."""

import json
import zlib
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter


@cache
def adapter(kind: type) -> TypeAdapter[Any]:
    """Return pydantic's adapter for a type. Making one is slow, so it is kept."""
    return TypeAdapter(kind)


def to_json(value: object) -> dict[str, Any]:
    """Return a dataclass as a dict of JSON values."""
    return adapter(type(value)).dump_python(value, mode="json")  # type: ignore[arg-type]


def from_json[T](kind: type[T], data: object) -> T:
    """Return the instance of `kind` that JSON values describe, or raise ValidationError."""
    return adapter(kind).validate_python(data)  # type: ignore[arg-type]


def pack_json(value: Any) -> bytes:
    """Return a dataclass of plain values as compressed JSON, in which NaN stays NaN."""
    return zlib.compress(json.dumps(asdict(value)).encode())


def unpack_json[T](kind: type[T], packed: bytes) -> T:
    """Return the instance of `kind` that `pack_json` turned into these bytes."""
    return from_json(kind, json.loads(zlib.decompress(packed)))
