"""Spans of time, in whole minutes. A span includes its start and excludes its end."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Mask

Times = NDArray[np.int64]
Span = tuple[int, int]


def true_spans(mask: Mask) -> tuple[Times, Times]:
    """Return the start and stop indices of a mask's unbroken spans of True."""
    padded = np.zeros(len(mask) + 2, np.bool_)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


@dataclass(frozen=True, eq=False)
class Spans:
    """Spans in order, which do not overlap. Iterating gives each as (start, end)."""

    starts: Times
    ends: Times

    @classmethod
    def of(cls, spans: Iterable[Span], pause: int = 0) -> Spans:
        """Sort any spans, drop the empty ones, and join those at most `pause` minutes apart."""
        starts: list[int] = []
        ends: list[int] = []
        for start, end in sorted(span for span in spans if span[0] < span[1]):
            if ends and start - ends[-1] <= pause:
                ends[-1] = max(ends[-1], end)
            else:
                starts.append(start)
                ends.append(end)
        return cls(np.array(starts, np.int64), np.array(ends, np.int64))

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Span]:
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    @property
    def lengths(self) -> Times:
        """The minutes that each span lasts."""
        return self.ends - self.starts

    def only(self, which: Mask) -> Spans:
        """Return the spans for which the mask is True."""
        return Spans(self.starts[which], self.ends[which])

    def within(self, start: int, end: int) -> Spans:
        """Return the parts of the spans that lie from `start` to `end`."""
        clipped = Spans(np.maximum(self.starts, start), np.minimum(self.ends, end))
        return clipped.only(clipped.lengths > 0)

    def joined(self, pause: int) -> Spans:
        """Return the spans with those at most `pause` minutes apart made one."""
        if len(self) < 2:
            return self
        breaks = self.starts[1:] - self.ends[:-1] > pause
        return Spans(self.starts[np.append(True, breaks)], self.ends[np.append(breaks, True)])

    def meeting(self, starts: Times, ends: Times) -> tuple[Times, Times]:
        """For each other span, return the start and stop index of those here that overlap it."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)

    def meets(self, other: Spans) -> Mask:
        """Return whether each of the other spans overlaps one of these."""
        first, last = self.meeting(other.starts, other.ends)
        return last > first

    def minutes(self) -> Times:
        """Return every minute of every span, in order."""
        lengths = self.lengths
        return np.repeat(self.ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())

    def pairs(self, other: Spans) -> tuple[Times, Times]:
        """Return the indices of each two spans that overlap: among these, and among the others."""
        met = Spans(*self.meeting(other.starts, other.ends))
        return met.minutes(), np.repeat(np.arange(len(other)), met.lengths)

    def shared(self, other: Spans) -> Spans:
        """Return the minutes that both these and the other spans cover."""
        own, others = self.pairs(other)
        starts = np.maximum(self.starts[own], other.starts[others])
        return Spans(starts, np.minimum(self.ends[own], other.ends[others]))

    def differing(self, other: Spans) -> Spans:
        """Return the minutes that only these, or only the others, cover. Both must be joined."""
        edges = np.setxor1d(np.append(self.starts, self.ends), np.append(other.starts, other.ends))
        return Spans(edges[::2], edges[1::2])

    def latest(self, times: Times) -> tuple[Times, Floats]:
        """For each time, return the index of the last span begun and the minutes since its end.

        Before the first span, the index is -1 and the minutes are infinite.
        """
        begun = np.searchsorted(self.starts, times, "right")
        return begun - 1, times - np.append(-np.inf, self.ends)[begun]
