"""Long lists of ids, in parts. Both databases limit a statement's parameters."""

from collections.abc import Iterable, Iterator
from itertools import islice

IDS_A_STATEMENT = 10_000


def chunked(ids: Iterable[str]) -> Iterator[list[str]]:
    """The ids in order, in lists that one statement can take."""
    rest = iter(ids)
    return iter(lambda: list(islice(rest, IDS_A_STATEMENT)), [])
