"""A house's past load in the forms that every replay needs, read from its minutes once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..associations.activations import Activity, Timing
from ..associations.follow_on.counts import FollowOnCounts, mine_follow_on
from ..associations.follow_on.rules import FollowOnLimits, clear_rules, follow_on_table
from ..associations.pairs.counts import PairCounts, mine_pairs
from ..associations.presets import PRESETS
from ..associations.rules import mine, rule_table
from ..model import clock
from ..model.arrays import Floats, Watts
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from ..model.spans import Times
from .plan import SLOT_MINUTES, SLOTS_A_DAY

MARGIN_DAYS = 2  # of unknown minutes at either end, so that no event day runs off the tables
FULL_POWER_QUANTILE = 0.9  # of an appliance's on minutes
CACHED_LOADS = 12  # shiftable loads that are kept, at 2 MB for each year


@dataclass(frozen=True, eq=False)
class ShiftableLoad:
    """What an appliance draws above its standby while it is on. Only this can be moved."""

    start: int  # the first minute, since 1970 in UTC
    watts: Watts  # for each minute from then on; NaN where unknown
    full_watts: float

    def at(self, minutes: Times) -> Watts:
        """Return the watts at some minutes since 1970, in the shape of `minutes`."""
        return self.watts[minutes - self.start]


@dataclass(frozen=True, eq=False)
class LoadChange:
    """What shifting or curtailment does to one appliance's load."""

    minutes: Times  # since 1970; one may be listed twice
    watts: Floats  # added at each of those minutes, and negative where load leaves
    waits: Times  # the length of each delay or pause, in minutes


@dataclass(frozen=True, eq=False)
class LoadHistory:
    """A house's half-hourly load, activations and rules. One serves any number of plans.

    Tables are appliances × local half-hour slots, from MARGIN_DAYS before the first day.
    """

    house: House
    activity: Activity
    slot_edges: Times  # the minute since 1970 at which each slot begins, and the last one ends
    kw: NDArray[np.float32]  # the mean of the known minutes; 0 with none, or with no watts
    known_minutes: NDArray[np.uint8]

    @classmethod
    def of(cls, house: House, activity: Activity) -> "LoadHistory":
        """Build the history from a house and its activity. This reads every minute."""
        edges = _slot_edges(house)
        starts, lengths = edges[:-1] - edges[0], np.diff(edges)
        kw = np.zeros((len(house.loads), len(starts)), np.float32)
        known = np.zeros(kw.shape, np.uint8)
        for row, each in enumerate(house.loads):
            watts = house.watts(each.key, int(edges[0]), int(edges[-1]))
            unknown = np.isnan(watts)
            known[row] = np.add.reduceat(~unknown, starts, dtype=np.uint8) * (lengths > 0)
            if not each.channel.is_state:
                watts[unknown] = 0
                sums = np.add.reduceat(watts, starts) / 1000
                np.divide(sums, known[row], out=kw[row], where=known[row] > 0)
        return cls(house, activity, edges, kw, known)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The appliance key of each row."""
        return tuple(each.key for each in self.house.loads)

    @cached_property
    def summed_rows(self) -> list[int]:
        """The rows that add up to the total. A part of another appliance is left out."""
        return [self.keys.index(key) for key in self.house.top_level_keys]

    @cached_property
    def total_kw(self) -> Floats:
        """The sum of the known load in each slot."""
        return self.kw[self.summed_rows].sum(axis=0, dtype=np.float64)

    # Habits are judged on the whole record: on fewer days they would only be harder to prove.
    @cached_property
    def pair_counts(self) -> PairCounts:
        """Every pair's test, with its counts in each hour."""
        days = PRESETS["default"].days
        return mine_pairs(self.house, days, mine(self.house, days))

    @cached_property
    def follow_on_counts(self) -> FollowOnCounts:
        """Every follow-on rule's counts, under the default timing."""
        return mine_follow_on(self.house, self.activity, PRESETS["default"].days, Timing())

    @cached_property
    def same_hour_rules(self) -> pd.DataFrame:
        """The table of same-hour rules that pass the default limits."""
        return rule_table(self.pair_counts.hourly, PRESETS["default"].limits)

    @cached_property
    def clear_follow_on_rules(self) -> pd.DataFrame:
        """The table of follow-on rules that pass the default limits, and are of real size."""
        return clear_rules(self.house, follow_on_table(self.follow_on_counts, FollowOnLimits()))

    @cached_property
    def shiftable_load(self) -> Callable[[str], ShiftableLoad]:
        """A function from an appliance's key to its shiftable load, which caches the last few."""
        start, end = int(self.slot_edges[0]), int(self.slot_edges[-1])
        return lru_cache(CACHED_LOADS)(partial(_shiftable_load, self.house, start, end))


def _slot_edges(house: House) -> Times:
    """Spring's skipped hour has empty slots, and autumn's repeated hour joins its second slot."""
    days, zone = house.usage.days, house.timezone
    first, last = days.start - MARGIN_DAYS, days.stop + MARGIN_DAYS
    start, end = clock.day_start(first, zone), clock.day_start(last, zone)
    quarters = np.arange(start, end + 1, clock.QUARTER)
    wall = np.maximum.accumulate(clock.wall_minutes(quarters, zone))
    marks = first * MINUTES_A_DAY + SLOT_MINUTES * np.arange((last - first) * SLOTS_A_DAY + 1)
    return quarters[np.searchsorted(wall, marks)]


def _shiftable_load(house: House, start: int, end: int, key: str) -> ShiftableLoad:
    appliance, watts = house[key], house.watts(key, start, end)
    on = appliance.is_on(watts) & (not appliance.channel.is_state)
    off = ~on & ~np.isnan(watts)
    standby = max(float(np.median(watts[off])), 0) if off.any() else 0
    watts -= np.float32(standby)
    watts[off] = 0
    full_watts = float(np.quantile(watts[on], FULL_POWER_QUANTILE)) if on.any() else 0
    return ShiftableLoad(start, watts, full_watts)
