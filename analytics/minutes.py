"""Stored minutes as the analyses see them, once the gap and outage rules have been applied."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics.grid import Blocks, Channel, Gaps, Watts, read_minutes

HELD_MINUTES = 2


@dataclass(frozen=True)
class Minutes:
    blocks: Blocks  # by appliance key
    channels: Mapping[str, Channel]
    mains: tuple[str, ...]
    outages: tuple[tuple[int, int], ...] = ()

    def watts(self, key: str, start: int, end: int) -> Watts:
        """An appliance's watts for each minute of any span."""
        watts = self.held(key, start, end)
        channel = self.channels[key]
        if channel.gaps is Gaps.OFF_AT_WALL and key not in self.mains:
            silent = np.isnan(watts)
            silent[: max(channel.start - start, 0)] = False
            silent[max(channel.end - start, 0) :] = False
            if silent.any():
                watts[silent & self._mains_reports(start, end)] = 0
        for first, last in self.outages:
            watts[max(first - start, 0) : max(last - start, 0)] = np.nan
        return watts

    def held(self, key: str, start: int, end: int) -> Watts:
        """Stored minutes, with each sample held over the first two empty minutes after it."""
        channel = self.channels[key]
        watts = read_minutes(self.blocks, key, start - HELD_MINUTES, end)
        if channel.gaps is not Gaps.EXACT:
            for _ in range(HELD_MINUTES):
                empty = np.isnan(watts)
                first_empty = np.flatnonzero(empty[1:] & ~empty[:-1]) + 1
                watts[first_empty] = watts[first_empty - 1]
        watts = watts[HELD_MINUTES:]
        watts[max(channel.end - start, 0) :] = np.nan
        return watts

    def _mains_reports(self, start: int, end: int) -> NDArray[np.bool_]:
        reports = np.zeros(end - start, np.bool_)
        for key in self.mains:
            reports |= ~np.isnan(self.held(key, start, end))
        return reports
