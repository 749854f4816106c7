"""Events' windows, and which hours of a record each baseline may use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Floats, Mask
from ...model.clock import HOURS
from ...model.days import weekdays
from ...model.events import SNAPBACK_HOURS as SNAPBACK_HOURS

GAP_HOURS = 1  # between the last hour that a baseline sees and its event
MARGIN_HOURS = 6  # for which a baseline is also given, before and after its event
ADJUSTMENT_HOURS = 3

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Window:
    """The whole hours of an event, from `start` up to but not including `stop`."""

    start: int
    stop: int

    @classmethod
    def covering(cls, start: float, end: float) -> Window:
        """Return every hour that an event touches: 17.5 to 19.5 gives 17 to 20."""
        return cls(math.floor(start), math.ceil(end))

    @property
    def hours(self) -> Indices:
        return np.arange(self.start, self.stop)

    @property
    def span(self) -> Indices:
        """Its hours, with MARGIN_HOURS on each side."""
        return np.arange(self.start - MARGIN_HOURS, self.stop + MARGIN_HOURS)

    @property
    def days(self) -> range:
        """The rows of the table that it touches."""
        return range(self.start // HOURS, (self.stop - 1) // HOURS + 1)

    def moved(self, days: int) -> Window:
        """Return the same clock hours, so many days later."""
        return Window(self.start + days * HOURS, self.stop + days * HOURS)


def at(table: Floats, hours: Indices) -> Floats:
    """Return a table's values at hours of any shape, with NaN outside it."""
    return np.where((hours >= 0) & (hours < table.size), table.take(hours, mode="clip"), np.nan)


def shifted(hours: Indices, shifts: Indices) -> Indices:
    """Return shifts × hours: the same clock hours, each number of days later."""
    return hours + HOURS * shifts[:, None]


@dataclass(frozen=True, eq=False)
class Record:
    """A table of kW with its events."""

    kw: Floats
    days: range
    windows: Sequence[Window]
    unlearnt: Mask | None = None  # days not to learn from, besides those of the windows
    gap_hours: int | None = GAP_HOURS  # None for no adjustment to the event's own day

    @cached_property
    def is_weekend(self) -> Mask:
        return weekdays(np.array(self.days)) > 5

    @cached_property
    def in_event(self) -> Mask:
        return self._covered(0, 0)

    @cached_property
    def is_disturbed(self) -> Mask:
        """Whether each hour is in an event, the gap before it or its snapback."""
        return self._covered(self.gap_hours or 0, SNAPBACK_HOURS)

    @cached_property
    def is_event_day(self) -> Mask:
        days = np.asarray(self.in_event.any(axis=1))
        return days if self.unlearnt is None else days | self.unlearnt

    @cached_property
    def undisturbed_kw(self) -> Floats:
        return np.where(self.is_disturbed, np.nan, self.kw)

    @cached_property
    def learnt_kw(self) -> Floats:
        """The undisturbed hours of days with no event."""
        return np.where(self.is_event_day[:, None], np.nan, self.undisturbed_kw)

    def adjustment_hours(self, window: Window) -> Indices:
        """Return the three hours before the gap, or the last three that no other event disturbs."""
        if self.gap_hours is None:
            return np.arange(0)
        earlier = self.is_disturbed.ravel()[: max(window.start - self.gap_hours, 0)]
        return np.flatnonzero(~earlier)[-ADJUSTMENT_HOURS:]

    def free_shifts(self, window: Window) -> Indices:
        """Return the shifts in days that put a window on known hours of days with no event."""
        shifts = np.arange(len(self.kw)) - window.days.start
        return shifts[~np.isnan(at(self.learnt_kw, shifted(window.hours, shifts))).any(axis=1)]

    def reaches(self, window: Window) -> bool:
        """Return whether any of a window is within the table."""
        return window.stop > 0 and window.start < self.kw.size

    def part(self, rows: slice) -> Record:
        """Return the record of some of its days."""
        windows = [each.moved(-rows.start) for each in self.windows]
        unlearnt = self.is_event_day[rows]
        return Record(self.kw[rows], self.days[rows], windows, unlearnt, self.gap_hours)

    def _covered(self, before: int, after: int) -> Mask:
        hours = np.zeros(self.kw.size, bool)
        for each in self.windows:
            hours[max(each.start - before, 0) : max(each.stop + after, 0)] = True
        return hours.reshape(self.kw.shape)
