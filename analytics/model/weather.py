"""Outdoor temperature by the hour, which many houses may share."""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .clock import HourSlots, to_local


@dataclass(frozen=True, eq=False)
class Weather:
    """The mean °C in each UTC hour from the minute `start`, NaN where unknown.

    It may run past a house's last reading, as a forecast.
    """

    start: int
    celsius: NDArray[np.float32]

    @property
    def end(self) -> int:
        """The minute after its last hour."""
        return self.start + 60 * len(self.celsius)

    def dates(self, zone: str) -> tuple[date, date]:
        """Return its first and last day in a time zone."""
        return to_local(self.start, zone).date(), to_local(self.end - 1, zone).date()

    def by_local_hour(self, days: range, zone: str) -> Floats:
        """Return a table of days × 24 of the °C in each local clock hour, NaN where unknown."""
        hours = HourSlots.of(days, zone)
        step = math.gcd(hours.longest_step, hours.start - self.start)
        at = (np.arange(hours.start, hours.end, step) - self.start) // 60
        celsius = np.append(self.celsius, np.float32("nan"))[at.clip(-1, len(self.celsius))]
        return hours.mean(celsius, step)
