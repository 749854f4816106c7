"""Stored minutes as the analyses see them, once the gap and outage rules have been applied."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from . import clock
from .grid import Blocks, Channel, Gaps, Watts, read_minutes

HELD_MINUTES = 2
FROZEN_MINUTES = 6 * 60


@dataclass(frozen=True)
class Minutes:
    blocks: Blocks  # by appliance key
    channels: Mapping[str, Channel]
    mains: tuple[str, ...]
    outages: tuple[tuple[int, int], ...] = ()  # in order
    _reports: dict[int, NDArray[np.bool_]] = field(default_factory=dict, init=False, repr=False)

    def watts(self, key: str, start: int, end: int) -> Watts:
        """An appliance's watts for each minute of any span."""
        watts = self.held(key, start, end)
        channel = self.channels[key]
        if channel.gaps is Gaps.OFF_AT_WALL and key not in self.mains:
            first, last = max(start, channel.start), min(end, channel.end)
            for month in clock.months_in(first, last):
                offset = clock.month_start(month)
                a, b = max(first, offset), min(last, clock.month_start(month + 1))
                part = watts[a - start : b - start]
                if (silent := np.isnan(part)).any():
                    part[silent & self._mains_reports(month)[a - offset : b - offset]] = 0
        ended = bisect_right(self.outages, start, key=itemgetter(1))
        begun = bisect_left(self.outages, end, key=itemgetter(0))
        for first, last in self.outages[ended:begun]:
            watts[max(first - start, 0) : last - start] = np.nan
        return watts

    def held(self, key: str, start: int, end: int) -> Watts:
        """Stored minutes, with each sample held over the first two empty minutes after it."""
        channel = self.channels[key]
        if start >= channel.end or end <= channel.start:
            return np.full(end - start, np.nan, np.float32)
        watts = read_minutes(self.blocks, key, start - HELD_MINUTES, end)
        if channel.gaps is not Gaps.EXACT:
            for _ in range(HELD_MINUTES):
                empty = np.isnan(watts)
                first_empty = np.flatnonzero(empty[1:] & ~empty[:-1]) + 1
                watts[first_empty] = watts[first_empty - 1]
        watts = watts[HELD_MINUTES:]
        watts[channel.end - start :] = np.nan
        return watts

    def _mains_reports(self, month: int) -> NDArray[np.bool_]:
        """Whether any mains channel has each minute of a month. Every plug asks, so it is kept."""
        if month not in self._reports:
            start, end = clock.month_start(month), clock.month_start(month + 1)
            reports = np.zeros(end - start, np.bool_)
            for key in self.mains:
                reports |= ~np.isnan(self.held(key, start, end))
            self._reports[month] = reports
        return self._reports[month]
