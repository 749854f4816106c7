"""How each part of a channel's record was read, so that a wrong unit or zone can be corrected."""

from collections.abc import Iterable
from typing import NamedTuple


class Origin(NamedTuple):
    """A span of minutes whose readings were all understood in one way."""

    start: int
    end: int
    unit: str  # empty if the readings are a sum of several units, or nothing but zeros
    wall_zone: str | None  # in which their times were read, if those carried no zone


def overlay_origins(older: Iterable[Origin], newer: Iterable[Origin]) -> tuple[Origin, ...]:
    """Return both in order, with the newer where they overlap, and like neighbours joined."""
    origins = list(older)
    for new in newer:
        before = [each._replace(end=min(each.end, new.start)) for each in origins]
        after = [each._replace(start=max(each.start, new.end)) for each in origins]
        origins = [each for each in (*before, new, *after) if each.start < each.end]
    joined: list[Origin] = []
    for each in origins:
        if joined and (joined[-1].unit, joined[-1].wall_zone) == (each.unit, each.wall_zone):
            joined[-1] = joined[-1]._replace(end=each.end)
        else:
            joined.append(each)
    return tuple(joined)
