"""Spans of minutes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Spans:
    """Spans of minutes, in order and apart."""

    starts: Times
    ends: Times

    def __len__(self) -> int:
        return len(self.starts)

    def only(self, which: NDArray[np.bool_]) -> "Spans":
        return Spans(self.starts[which], self.ends[which])

    def joined(self, pause: int) -> "Spans":
        if not len(self):
            return self
        breaks = self.starts[1:] - self.ends[:-1] > pause
        return Spans(self.starts[np.append(True, breaks)], self.ends[np.append(breaks, True)])

    def meeting(self, starts: Times, ends: Times) -> tuple[Times, Times]:
        """For each other span, the range of these that share a minute with it."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends)

    def meets(self, other: "Spans") -> NDArray[np.bool_]:
        """Whether each of the other spans shares a minute with one of these."""
        first, last = self.meeting(other.starts, other.ends)
        return last > first

    @property
    def lengths(self) -> Times:
        return self.ends - self.starts

    def minutes(self) -> Times:
        lengths = self.lengths
        return np.repeat(self.ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())

    def pairs(self, other: "Spans") -> tuple[Times, Times]:
        """The places of each two spans that share a minute: among these, and among the others."""
        met = Spans(*self.meeting(other.starts, other.ends))
        return met.minutes(), np.repeat(np.arange(len(other)), met.lengths)

    def shared(self, other: "Spans") -> "Spans":
        own, others = self.pairs(other)
        starts = np.maximum(self.starts[own], other.starts[others])
        return Spans(starts, np.minimum(self.ends[own], other.ends[others]))

    def latest(self, times: Times) -> tuple[Times, NDArray[np.float64]]:
        """The last span begun by each time, and the minutes since its end: infinite with none."""
        begun = np.searchsorted(self.starts, times, "right")
        return begun - 1, times - np.append(-np.inf, self.ends)[begun]
