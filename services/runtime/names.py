"""Names that users give to houses, appliances, views and tokens."""

from collections.abc import Iterator
from itertools import count

from analytics.errors import InputError

MAX_NAME = 120


def tidy_name(name: str, noun: str = "name") -> str:
    """The name with single spaces and no control characters. Raises if empty or too long."""
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A {noun} needs between 1 and {MAX_NAME} characters.")
    return name


def numbered(name: str) -> Iterator[str]:
    """The name, then "name (2)", "name (3)" and so on."""
    return (name if copy == 1 else f"{name} ({copy})" for copy in count(1))
