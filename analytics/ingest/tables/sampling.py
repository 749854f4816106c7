"""Picks the few cells of a column on which a slow test is tried."""

from math import sqrt

_GOLDEN_RATIO = (1 + sqrt(5)) / 2


def scattered(size: int, count: int) -> list[int]:
    """Return up to `count` indices below `size`, in order and spread over all of them.

    They are unevenly spaced, as any one stride could meet only the rows of a repeating fault.
    """
    if size <= count:
        return list(range(size))
    return sorted({int(n * _GOLDEN_RATIO % 1 * size) for n in range(count)})
