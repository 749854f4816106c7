"""A quick copy of a frozen dataclass, for code that runs for every channel of every house."""

from typing import Any


def changed[T](record: T, **fields: Any) -> T:
    """Return what `dataclasses.replace` would, in a tenth of the time.

    The class must have no `__post_init__` and no cached property.
    """
    copy = object.__new__(type(record))
    vars(copy).update(vars(record), **fields)
    return copy
