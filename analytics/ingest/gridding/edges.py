"""The raw readings that a counter or a change log keeps, so that other uploads can be joined on.

A record is open before its first reading, after its last, and at each seam between two uploads,
where one that was missed may yet arrive. The readings between these edges are forgotten.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ...model.channels import Channel, RawReadings
from ..base.series import DAY, MINUTE, SECOND, Times, Values

EDGE_READINGS = 1_000  # the most that one edge keeps, unless the next append needs more
_SEAM_READINGS = 4_000  # the most that all of a series' seams keep
_WIDE_SEAMS, _NARROW_SEAMS = 32, 8  # the most that are kept with over a day missing, and without
_MISSED_ROWS = 1.5  # A counter that is polled has no room for another upload in a shorter gap.


@dataclass(frozen=True, eq=False)
class Edge:
    """All of a series' readings from `start` to `end`, in milliseconds, with both included."""

    times: Times
    values: Values  # watts, or for a counter watt-hours; NaN for "unavailable"
    start: float  # -inf at the head of the record
    end: float  # inf at its tail

    @classmethod
    def of(cls, times: Times, values: Values) -> Edge:
        """Return the edge from the first of some readings to the last."""
        return cls(times, values, int(times[0]), int(times[-1]))

    def within(self, start: float, end: float) -> Edge:
        """Return the part from `start` to `end`."""
        rows = slice(np.searchsorted(self.times, start), np.searchsorted(self.times, end, "right"))
        return Edge(self.times[rows], self.values[rows], max(self.start, start), min(self.end, end))

    def followed_by(self, later: Edge) -> Edge:
        """Return both as one. Where they overlap, the later one's readings are taken."""
        own = self.within(-inf, later.start - 1)
        times, values = np.append(own.times, later.times), np.append(own.values, later.values)
        return Edge(times, values, min(self.start, later.start), later.end)

    def agrees(self, other: Edge) -> bool:
        """Return whether both have the same readings in the time that they share."""
        one, two = self.within(other.start, other.end), other.within(self.start, self.end)
        is_alike = np.array_equal(one.times, two.times)
        return is_alike and np.allclose(one.values, two.values, 1e-12, 0, equal_nan=True)


def stored_edges(channel: Channel | None) -> list[Edge]:
    """Return the edges that a channel has kept, in order. A new series is open everywhere."""
    nothing = Edge(np.empty(0, np.int64), np.empty(0), -inf, inf)
    if channel is None:
        return [nothing]
    head = _edge(channel.head) if channel.head else replace(nothing, end=channel.start * MINUTE - 1)
    tail = _edge(channel.tail) if channel.tail else replace(nothing, start=channel.end * MINUTE)
    head, tail = replace(head, start=-inf), replace(tail, end=inf)
    if head.end >= tail.start:
        return [head.followed_by(tail)]
    return [head, *map(_edge, channel.seams), tail]


def edges_to_store(
    edges: Sequence[Edge], poll_ms: float, needed: int
) -> tuple[RawReadings, tuple[RawReadings, ...], RawReadings]:
    """Return a Channel's `head`, `seams` and `tail`, which are of bounded size.

    `poll_ms` is the time between a polled counter's rows, or 0 for a log. The tail keeps at least
    its last `needed` readings.
    """
    seams = [each for each in edges[1:-1] if _longest_gap(each) > _MISSED_ROWS * poll_ms]
    wide = [each for each in seams if _longest_gap(each) > DAY]
    narrow = [each for each in seams if each not in wide]
    ranked = wide[::-1][:_WIDE_SEAMS] + narrow[::-1][:_NARROW_SEAMS]
    sizes = np.cumsum([len(each.times) for each in ranked])
    kept = ranked[: np.searchsorted(sizes, _SEAM_READINGS, "right")]
    return (
        _raw(edges[0], slice(EDGE_READINGS)),
        tuple(_raw(each, slice(None)) for each in seams if each in kept),
        _raw(edges[-1], slice(-max(needed, EDGE_READINGS), None)),
    )


def with_upload(edges: Sequence[Edge], head: Edge, tail: Edge) -> list[Edge]:
    """Return the edges once the readings from those of `head` to those of `tail` are added."""
    before = [each.within(-inf, head.start - 1) for each in edges if each.start < head.start]
    after = [each.within(tail.end + 1, inf) for each in edges if each.end > tail.end]
    is_whole = head.end >= tail.start
    own = [head.followed_by(tail)] if is_whole else [head, tail]
    if before and before[-1].end == head.start - 1:
        own[0] = before.pop().followed_by(own[0])
    if after and after[0].start == tail.end + 1:
        own[-1] = own[-1].followed_by(after.pop(0))
    # An end that falls among forgotten readings is no seam.
    seams = [each for each in own if each is not head and each is not tail]
    return [*before, *seams, *after]


def _longest_gap(edge: Edge) -> int:
    return int(np.diff(edge.times).max(initial=0))


def _edge(readings: RawReadings) -> Edge:
    times = np.array([round(seconds * SECOND) for seconds, _ in readings], np.int64)
    return Edge.of(times, np.array([value for _, value in readings], np.float64))


def _raw(edge: Edge, rows: slice) -> RawReadings:
    readings = zip(edge.times[rows].tolist(), edge.values[rows].tolist(), strict=True)
    return tuple((time / SECOND, None if np.isnan(value) else value) for time, value in readings)
