"""Demand-response events, and the local days that they disturb."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .arrays import Mask
from .clock import day_of, same_time, to_local

SNAPBACK_HOURS = 3  # Paused thermostats have mostly recovered so long after an event's end.
LONGEST_HOURS = 72  # Programmes call hours, and seldom days. Anything longer is a mistyped date.
MOST_EVENTS = 5_000  # of one house


@dataclass(frozen=True, order=True)
class Event:
    """A period in which a house was asked, or priced, to change its load."""

    start: int  # a minute
    end: int  # the minute after its last
    name: str = ""  # its kind, such as "high price"

    def days(self, zone: str) -> range:
        """Return the local days that it or its snapback reaches."""
        last = self.end + 60 * SNAPBACK_HOURS - 1
        return range(day_of(self.start, zone), day_of(last, zone) + 1)

    def moved(self, read_in: str, zone: str) -> Event:
        """Return it as if the times that were read in one zone had been read in another."""
        start, end = (same_time(each, read_in, zone) for each in (self.start, self.end))
        return Event(start, end, self.name)

    def described(self, zone: str) -> str:
        """Return its times on a zone's clock, such as "2013-01-04 14:00 to 17:00"."""
        start, end = to_local(self.start, zone), to_local(self.end, zone)
        later_day = f"{end:%Y-%m-%d} " * (end.date() != start.date())
        return f"{start:%Y-%m-%d %H:%M} to {later_day}{end:%H:%M}"


def event_days(events: Iterable[Event], days: range, zone: str) -> Mask:
    """Return whether an event or its snapback reaches each of these local days."""
    return np.isin(np.array(days), [day for each in events for day in each.days(zone)])
