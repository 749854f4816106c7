"""What every plan for a house needs, read from its minutes once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..associations.activations import Activity, Timing
from ..associations.follow_on.counts import mine_follow_on
from ..associations.follow_on.rules import FollowOnLimits, follow_on_table
from ..associations.presets import PRESETS
from ..associations.rules import mine, rule_table
from ..model import clock
from ..model.clock import MINUTES_A_DAY
from ..model.grid import Watts
from ..model.house import House
from ..model.spans import Times
from .plan import SLOT, SLOTS_A_DAY

MARGIN_DAYS = 2  # of unknown minutes at either end, so that no day's replay runs off the record
FULL_POWER = 0.9  # the quantile of on minutes taken as an appliance's full power


@dataclass(frozen=True, eq=False)
class Draw:
    """The load that can move: what an appliance draws above its standby while it is on."""

    start: int
    watts: Watts  # NaN where unknown
    full_watts: float

    def at(self, minutes: Times) -> Watts:
        return self.watts[minutes - self.start]


@dataclass(frozen=True, eq=False)
class Record:
    """Tables are mined appliances × the local half hours from MARGIN_DAYS before the first day."""

    house: House
    activity: Activity
    edges: Times  # the minute at which each half hour begins, and the last one ends
    kw: NDArray[np.float32]  # the mean of the known minutes; 0 with none, or with no watts
    known: NDArray[np.uint8]  # minutes

    @classmethod
    def of(cls, house: House, activity: Activity) -> "Record":
        edges = _half_hours(house)
        starts, lengths = edges[:-1] - edges[0], np.diff(edges)
        kw = np.zeros((len(house.mined), len(starts)), np.float32)
        known = np.zeros(kw.shape, np.uint8)
        for row, each in enumerate(house.mined):
            watts = house.watts(each.key, int(edges[0]), int(edges[-1]))
            silent = np.isnan(watts)
            known[row] = np.add.reduceat(~silent, starts, dtype=np.uint8) * (lengths > 0)
            if not each.channel.is_state:
                watts[silent] = 0
                sums = np.add.reduceat(watts, starts) / 1000
                np.divide(sums, known[row], out=kw[row], where=known[row] > 0)
        return cls(house, activity, edges, kw, known)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(each.key for each in self.house.mined)

    @cached_property
    def summed(self) -> list[int]:
        return [self.keys.index(key) for key in self.house.summed]

    @cached_property
    def total_kw(self) -> NDArray[np.float64]:
        """Of what is known in each half hour, with a part counted once."""
        return self.kw[self.summed].sum(axis=0, dtype=np.float64)

    # Habits are judged on the whole record: on fewer days they would only be harder to prove.
    @cached_property
    def same_hour_rules(self) -> pd.DataFrame:
        default = PRESETS["default"]
        return rule_table(mine(self.house, default.days), default.limits)

    @cached_property
    def follow_on_rules(self) -> pd.DataFrame:
        counts = mine_follow_on(self.house, self.activity, PRESETS["default"].days, Timing())
        return follow_on_table(counts, FollowOnLimits())

    @cached_property
    def draw(self) -> Callable[[str], Draw]:
        """By key. The last few are kept, at 2 MB for each year, and go when the record does."""
        return lru_cache(12)(partial(_draw, self.house, int(self.edges[0]), int(self.edges[-1])))


def _half_hours(house: House) -> Times:
    """The skipped spring hour's are empty, and the repeated autumn hour joins its second half."""
    days, zone = house.usage.days, house.timezone
    first, last = days.start - MARGIN_DAYS, days.stop + MARGIN_DAYS
    quarters = np.arange(
        clock.day_start(first, zone), clock.day_start(last, zone) + 1, clock.QUARTER
    )
    wall = np.maximum.accumulate(clock.wall_minutes(quarters, zone))
    marks = first * MINUTES_A_DAY + SLOT * np.arange((last - first) * SLOTS_A_DAY + 1)
    return quarters[np.searchsorted(wall, marks)]


def _draw(house: House, start: int, end: int, key: str) -> Draw:
    appliance, watts = house[key], house.watts(key, start, end)
    on = appliance.is_on(watts) & (not appliance.channel.is_state)
    off = ~on & ~np.isnan(watts)
    standby = max(float(np.median(watts[off])), 0) if off.any() else 0
    watts -= np.float32(standby)
    watts[off] = 0
    return Draw(start, watts, float(np.quantile(watts[on], FULL_POWER)) if on.any() else 0)
