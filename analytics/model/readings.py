"""Stored readings as the analyses see them, once the gap and outage rules have been applied."""

import math
from bisect import bisect_left, bisect_right
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from operator import itemgetter
from typing import Any, cast

import numpy as np

from . import clock
from .arrays import Counts, Floats, Mask, Watts
from .blocks import LONGEST_STEP, Blocks, coarser_minutes, read_minutes, read_steps
from .channels import Channel, Gaps, Kind
from .spans import Span, Times

HELD_MINUTES = 2  # A sample stands for so many empty minutes after it.
FETCHED_MONTHS = 3  # of all channels at once. A longer span is worth a query for each.
COARSE_MONTHS = 24  # the same, where rows are of a quarter hour or more
FROZEN_MINUTES = 6 * 60  # A working meter seldom shows one value for so long.

Reader = Callable[[int, int], Watts]
"""Gives the watts in each minute from a start to an end."""


@dataclass(frozen=True)
class CleanedReadings:
    """A house's readings. Every method takes a channel's key and any span of minutes."""

    blocks: Blocks
    channels: Mapping[str, Channel]
    outages: tuple[Span, ...] = ()  # in order
    failed: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)  # one meter's outages
    _known: dict[tuple[bool, int], Mask] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def mains(self) -> tuple[str, ...]:
        """The keys of the totals and of generation."""
        return tuple(key for key, channel in self.channels.items() if channel.is_mains)

    def watts(self, key: str, start: int, end: int) -> Watts:
        """Return the watts in each minute, NaN where unknown."""
        return self.in_steps(key, start, end, longest=1)[0]

    def fetched(self, keys: Iterable[str], start: int, end: int) -> CleanedReadings:
        """Return the same readings, with a short span of these channels fetched in one query."""
        several, months = getattr(self.blocks, "several", None), clock.months_in(start, end)
        is_coarse = all(each.step >= clock.QUARTER for each in self.channels.values())
        if several is None or len(months) > (COARSE_MONTHS if is_coarse else FETCHED_MONTHS):
            return self
        blocks = ChainMap(several(product(keys, months)), cast(Any, self.blocks))
        return replace(self, blocks=blocks)

    def resolved(self, key: str, start: int, end: int, step: int) -> Watts:
        """Return the watts in each minute, but NaN under rows of more than `step` minutes."""
        watts = self.watts(key, start, end)
        for stretch in self.channels[key].stretches:
            first, last = max(stretch.start, start), min(stretch.end, end)
            if stretch.step > step and first < last:
                coarser = coarser_minutes(self.blocks, key, first, last, step)
                watts[first - start : last - start][coarser] = np.nan
        return watts

    def resolved_in_steps(self, key: str, start: int, end: int, step: int) -> tuple[Watts, int]:
        """Return the same as `resolved` in the form of `in_steps`, which is shorter."""
        if any(each.step > step for each in self.channels[key].stretches):
            return self.resolved(key, start, end, step), 1
        return self.in_steps(key, start, end, LONGEST_STEP)

    def sums(self, key: str, edges: Times) -> tuple[Floats, Counts]:
        """Return `sums_between` for one channel, without spreading coarse rows over minutes."""
        longest = int(np.gcd.reduce(edges, initial=LONGEST_STEP))
        watts, step = self.in_steps(key, int(edges[0]), int(edges[-1]) + longest, longest)
        total, known = sums_between(lambda start, end: watts[: end - start], edges // step)
        return total * step, known * step

    def in_steps(self, key: str, start: int, end: int, longest: int) -> tuple[Watts, int]:
        """Return the watts in each step, NaN where unknown, and the step in minutes.

        It is the longest step that loses nothing and divides `longest` minutes.
        """
        channel = self.channels[key]
        ended = bisect_right(self.outages, start, key=itemgetter(1))
        outages = self.outages[ended : bisect_left(self.outages, end, key=itemgetter(0))]
        if channel.kind is Kind.TEMPERATURE:
            outages = tuple(each for each in outages if self._is_stuck(key, *each))
        outages += tuple((a, b) for a, b in self.failed.get(key, ()) if a < end and b > start)
        if (
            longest > 1
            and channel.step > 1
            and channel.gaps is Gaps.EXACT
            and not channel.is_unplugged
        ):
            longest = math.gcd(longest, *chain(*outages))
            watts, step = read_steps(self.blocks, key, start, end, longest)
        else:
            watts, step = self.held(key, start, end), 1
        if channel.is_off_when_silent:
            self._fill_off_at_wall(watts, start, channel)
        for first, last in outages:
            watts[max(first - start, 0) // step : (last - start) // step] = np.nan
        return watts, step

    def held(self, key: str, start: int, end: int) -> Watts:
        """Return the stored watts in each minute, with each sample held for HELD_MINUTES.

        What a change log missed is unknown. No other rule is applied, so outages are still there
        to be found.
        """
        channel = self.channels[key]
        if start >= channel.end or end <= channel.start:
            return np.full(end - start, np.nan, np.float32)
        watts = read_minutes(self.blocks, key, start - HELD_MINUTES, end)
        if channel.gaps is not Gaps.EXACT:
            empty = np.append(np.isnan(watts), False)
            filled = np.flatnonzero(empty[1:] & ~empty[:-1])  # the last sample before each gap
            for _ in range(HELD_MINUTES):
                filled = filled[empty[filled + 1]] + 1
                watts[filled] = watts[filled - 1]
        watts = watts[HELD_MINUTES:]
        watts[channel.end - start :] = np.nan
        for first, last in channel.missed:
            watts[max(first - start, 0) : max(last - start, 0)] = np.nan
        return watts

    def _is_stuck(self, key: str, start: int, end: int) -> bool:
        """Whether a channel mostly shows one value, as a thermometer on a failed logger does."""
        values = self.held(key, start, end)
        counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
        return bool(2 * counts.max(initial=0) > counts.sum())

    def _fill_off_at_wall(self, watts: Watts, start: int, plug: Channel) -> None:
        """Set to 0, in place, the minutes of a plug's record in which only others report."""
        first, last = max(start, plug.start), min(start + len(watts), plug.end)
        for month in clock.months_in(first, last):
            offset = clock.month_start(month)
            a, b = max(first, offset), min(last, clock.month_start(month + 1))
            part = watts[a - start : b - start]
            if (silent := np.isnan(part)).any():
                part[silent & self._others_report(plug, month)[a - offset : b - offset]] = 0

    def _others_report(self, plug: Channel, month: int) -> Mask:
        """Whether the logger was running in each minute of a month. Many ask, so it is kept."""
        if (at := (plug.is_unplugged, month)) not in self._known:
            steady = (
                key
                for key, each in self.channels.items()
                if not each.is_unplugged and each.kind is not Kind.TEMPERATURE
            )
            start, end = clock.month_start(month), clock.month_start(month + 1)
            known = np.zeros(end - start, np.bool_)
            for key in steady if plug.is_unplugged else self.mains:
                known |= ~np.isnan(self.held(key, start, end))
                if known.all():
                    break
            self._known[at] = known
        return self._known[at]


def sums_between(read: Reader, edges: Times) -> tuple[Floats, Counts]:
    """Return a channel's watt-minutes and its known minutes between each two rising edges."""
    # One minute more is read and blanked, so that an empty last stretch has a place to start.
    watts = read(int(edges[0]), int(edges[-1]) + 1)
    watts[-1] = np.nan
    starts, is_empty, unknown = edges[:-1] - edges[0], np.diff(edges) == 0, np.isnan(watts)
    watts[unknown] = 0
    total = np.add.reduceat(watts, starts, dtype=np.float64)
    known = np.add.reduceat(~unknown, starts, dtype=np.int64)
    total[is_empty] = known[is_empty] = 0
    return total, known
