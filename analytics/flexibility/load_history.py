"""A house's past load, which is read from its minutes only for the days that are replayed."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..associations.activations import Activity
from ..associations.follow_on.counts import FollowOnCounts
from ..associations.follow_on.rules import (
    FollowOnLimits,
    clear_rules,
    passing_follow_on,
)
from ..associations.groundwork import NO_GROUNDWORK, Arrays, Groundwork
from ..associations.pairs.counts import PairCounts
from ..associations.pairs.table import LINKED, Pairs
from ..associations.presets import PRESETS
from ..associations.rules import rule_table
from ..model import clock
from ..model.arrays import Mask
from ..model.clock import MINUTES_A_DAY
from ..model.house import House
from ..model.spans import Spans, Times, true_spans
from .plan import SLOT_MINUTES, SLOTS_A_DAY
from .systems import Systems, find_systems

MARGIN_DAYS = 2  # of unknown minutes at either end, so that no replay day runs off the tables
READ_THROUGH = 7 * SLOTS_A_DAY  # Minutes are stored by month, so a shorter skip saves nothing.


@dataclass(frozen=True, eq=False)
class LoadHistory:
    """A house's half-hourly load, activations and rules. One serves any number of plans.

    Its slots are local half hours, counted from MARGIN_DAYS before the first day.
    """

    house: House
    activity: Activity
    slot_edges: Times  # the minute since 1970 at which each slot begins, and the last one ends
    _kw: NDArray[np.float32]
    _known_minutes: NDArray[np.uint8]
    _is_read: Mask  # for each slot
    _earlier: Groundwork

    @classmethod
    def of(
        cls, house: House, activity: Activity, earlier: Groundwork = NO_GROUNDWORK
    ) -> LoadHistory:
        """Return the history of a house and its activity. No minute is read yet."""
        edges = _slot_edges(house)
        shape = len(house.loads), len(edges) - 1
        kw, known = np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
        is_read = np.zeros(shape[1], bool)
        if read := earlier.part("read"):
            slots = read["slots"]
            kw[:, slots], known[:, slots], is_read[slots] = read["kw"], read["known"], True
        return cls(house, activity, edges, kw, known, is_read, earlier)

    def groundwork(self) -> Groundwork:
        """Return its tests and the half hours read so far, which `of` takes as `earlier`."""
        kw, known = self.half_hours(slots := np.flatnonzero(self._is_read))
        read: Arrays = {"slots": slots, "kw": kw, "known": known}
        return Groundwork.of(self.pair_counts, self.follow_on_counts, read)

    def half_hours(self, slots: Times) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        """Return the mean kW and the known minutes, each as appliances × the shape of `slots`.

        The kW is 0 with no known minute, or with no watts. A slot is read once, and then kept.
        """
        is_wanted = np.zeros_like(self._is_read)
        is_wanted[slots] = True
        for first, last in Spans(*true_spans(is_wanted & ~self._is_read)).joined(READ_THROUGH):
            edges = self.slot_edges[first : last + 1]
            readings = self.house.readings.fetched(self.keys, int(edges[0]), int(edges[-1]))
            for row, each in enumerate(self.house.loads):
                watt_minutes, known = readings.sums(each.key, edges)
                self._known_minutes[row, first:last] = known
                if not each.channel.is_state:
                    self._kw[row, first:last] = watt_minutes / known.clip(1) / 1000
            self._is_read[first:last] = True
        return self._kw.take(slots, axis=1), self._known_minutes.take(slots, axis=1)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The appliance key of each row."""
        return tuple(each.key for each in self.house.loads)

    @cached_property
    def summed_rows(self) -> list[int]:
        """The rows that add up to the total. A part of another appliance is left out."""
        return [self.keys.index(key) for key in self.house.top_level_keys]

    @cached_property
    def systems(self) -> Systems:
        """The air handlers that run with each heating or cooling load."""
        return find_systems(self.house)

    # Habits are judged on the whole record: on fewer days they would only be harder to prove.
    @cached_property
    def pair_counts(self) -> PairCounts:
        """Every pair's test, with its counts in each hour."""
        return self._earlier.pair_counts(self.house)

    @cached_property
    def linked_pairs(self) -> Pairs:
        """The pairs that pass the default limits, the strongest first."""
        return Pairs.passing(self.pair_counts, LINKED)

    @cached_property
    def follow_on_counts(self) -> FollowOnCounts:
        """Every follow-on rule's counts, under the default timing."""
        return self._earlier.follow_on_counts(self.house, self.activity)

    @cached_property
    def same_hour_rules(self) -> pd.DataFrame:
        """The table of same-hour rules that pass the default limits."""
        return rule_table(self.pair_counts.hourly, PRESETS["default"].limits)

    @cached_property
    def clear_follow_on_rules(self) -> list[dict[Hashable, Any]]:
        """The rows of the follow-on rules that pass the default limits, and are of real size."""
        rules = passing_follow_on(self.follow_on_counts, FollowOnLimits())
        return clear_rules(self.house, rules).to_dict("records")


def _slot_edges(house: House) -> Times:
    """Spring's skipped hour has empty slots, and autumn's repeated hour joins its second slot."""
    days, zone = house.usage.days, house.timezone
    first, last = days.start - MARGIN_DAYS, days.stop + MARGIN_DAYS
    start, end = clock.day_start(first, zone), clock.day_start(last, zone)
    quarters = np.arange(start, end + 1, clock.QUARTER)
    wall = np.maximum.accumulate(clock.wall_minutes(quarters, zone))
    marks = first * MINUTES_A_DAY + SLOT_MINUTES * np.arange((last - first) * SLOTS_A_DAY + 1)
    return quarters[np.searchsorted(wall, marks)]
