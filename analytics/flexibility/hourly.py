"""A replay by appliance, day and clock hour."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.days import Days
from .replay_days import ReplayDays


@dataclass(frozen=True, eq=False)
class HourlyReplay:
    """Each appliance's load and reduction, as appliances × days × 24 clock hours, in kW.

    A day is a replay day: the 24 hours from four before its window opens. So with a window from
    17:00, hours 0 to 12 are those of the next morning.
    """

    days: Days  # on which each window opens, in days since 1970
    keys: tuple[str, ...]  # of the loads with watts. A part of another is listed too.
    load_kw: Floats  # as it was, and NaN where unknown
    reduction_kw: Floats  # negative where load returns. The appliances' add up to the house's.

    @classmethod
    def of(cls, replay_days: ReplayDays, changes_kwh: Mapping[str, Floats]) -> HourlyReplay:
        """Sum half hours into hours. `changes_kwh` has days × 48 for each key that moved."""
        history = replay_days.history
        keys = tuple(each.key for each in history.house.loads_with_power)
        rows = [history.keys.index(key) for key in keys]
        kw, known = (table[rows] for table in replay_days.half_hours)
        unchanged = np.zeros(kw.shape[1:])
        change_kwh = np.array([changes_kwh.get(key, unchanged) for key in keys])
        hours = replay_days.by_hour(replay_days.slot_hours)
        return cls(
            replay_days.days,
            keys,
            ratio(replay_days.by_hour(kw * known), replay_days.by_hour(known)),
            0 - ratio(replay_days.by_hour(change_kwh), hours, empty=0),
        )
