"""Outdoor temperature by the hour, which many houses may share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .clock import MINUTES_A_DAY, HourSlots, same_time, to_local
from .packing import pack, unpack

FORECAST_HOURS = 16 * 24  # Files that disagree for longer are not a forecast and its outcome.
_SEASON_MINUTES = 14 * MINUTES_A_DAY  # of summer and of winter, which tell the two apart
_SEASON_CELSIUS = 3  # The tropics' seasons differ by less.


@dataclass(frozen=True, eq=False)
class Weather:
    """The mean °C in each hour from the minute `start`, NaN where unknown.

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

    def differences(self, other: Weather) -> Floats:
        """Return the other's °C less this one's, in each hour that both know."""
        at = self._hour_of(other.start) + np.arange(len(other.celsius))
        own = np.append(self.celsius.astype(np.float64), np.nan)[at.clip(-1, len(self.celsius))]
        found = other.celsius - own
        return found[np.isfinite(found)]

    def moved(self, read_in: str, zone: str) -> Weather:
        """Return it as if the times that were read in one zone had been read in another."""
        start, last = (same_time(each, read_in, zone) for each in (self.start, self.end - 60))
        at = [self._hour_of(same_time(each, zone, read_in)) for each in range(start, last + 1, 60)]
        return Weather(start, self.celsius.take(at, mode="clip"))

    @classmethod
    def overlaid(cls, parts: Sequence[Weather]) -> Weather:
        """Return all the parts as one. Where several know an hour, the last of them wins."""
        starts = [parts[0]._hour_of(each.start) for each in parts]
        first = min(starts)
        end = max(start + len(each.celsius) for start, each in zip(starts, parts, strict=True))
        celsius = np.full(end - first, np.nan, np.float32)
        for start, each in zip(starts, parts, strict=True):
            hours = celsius[start - first :][: len(each.celsius)]
            np.copyto(hours, each.celsius, where=np.isfinite(each.celsius))
        return cls(parts[0].start + 60 * first, celsius)

    def pack(self) -> bytes:
        """Return the bytes to store."""
        return pack(start=np.array([self.start], np.int64), celsius=self.celsius)

    @classmethod
    def unpack(cls, packed: bytes) -> Weather:
        """Return the weather that `pack` gave these bytes for."""
        arrays = unpack(packed)
        return cls(int(arrays["start"][0]), arrays["celsius"])

    def _hour_of(self, minute: int) -> int:
        """The index of the hour that starts nearest to a minute. Some zones are off the hour."""
        return (minute - self.start + 30) // 60


def has_southern_seasons(start: int, step: int, celsius: NDArray[np.float32]) -> bool:
    """Return whether December to February is clearly warmer than June to August.

    `celsius` has a value for each `step` minutes from the minute `start`, NaN where unknown.
    """
    known = np.flatnonzero(np.isfinite(celsius))
    months = (start + step * known).astype("M8[m]").astype("M8[M]").astype(np.int64) % 12 + 1
    january, july = (celsius[known[months // 3 % 4 == season]] for season in (0, 2))
    if min(len(january), len(july)) * step < _SEASON_MINUTES:
        return False
    return bool(january.mean() > july.mean() + _SEASON_CELSIUS)
