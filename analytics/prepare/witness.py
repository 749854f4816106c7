"""Asks a house's total whether a load that went flat had really stopped.

If it had, the total falls by its power. If only its meter failed, the total stays as it was.
"""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats
from ..model.days import Days
from ..model.house import House
from ..model.meters import meters_of
from ..model.use import hourly_use

_NEAR_DAYS = 14  # are compared on each side of a spell's ends, as the rest of a house drifts
_FEWEST_DAYS = 3
_FEWEST_HOURS = 6  # known in a day. A net total tells only of the dark.
_STANDARD_ERRORS = 3
_COVERED, _MARGIN = 0.95, 0.15  # One load may include another if it is so often so nearly as high.


@dataclass(frozen=True, eq=False)
class Witness:
    """What the total shows of one load. Both tables are days × 24 watts, NaN where unknown."""

    rest: Floats  # the total less the other loads, which leaves this one and what has no meter
    own: Floats  # as its meter read
    live: Days  # on which it was not flat

    @classmethod
    def of(cls, house: House, key: str, live: Days) -> Witness | None:
        """Return the witness for the load `key`, or None if no meter measures the whole house."""
        meters, own = meters_of(house), house.usage.mean_watts(key).astype(np.float64)
        if not meters.totals or any(house[each].channel.is_sum for each in meters.totals):
            return None
        rest = np.where(meters.is_dark | (not meters.is_net), hourly_use(house, meters), np.nan)
        for each in house.loads_with_power:
            watts = house.usage.mean_watts(each.key).astype(np.float64)
            # Its containers and parts stop when it does, so taking them off would hide the fall.
            if not (_may_include(watts[live], own[live]) or _may_include(own[live], watts[live])):
                rest -= np.nan_to_num(watts)
        return cls(np.where(np.isnan(own), np.nan, rest), own, live)

    def shows_failure(self, days: Days) -> bool | None:
        """Return whether the meter had failed on these flat days, or None if it cannot tell."""
        is_known = np.isfinite(self.rest).sum(axis=1) >= _FEWEST_HOURS
        ends = days[[0, -1]]
        inside, beside = (_nearest(each[is_known[each]], ends) for each in (days, self.live))
        if min(len(inside), len(beside)) < _FEWEST_DAYS:
            return None
        missed = self.own[beside] - np.nanmean(self.own[inside])
        seen, if_failed, if_off = map(
            _levels, (self.rest[inside], self.rest[beside], self.rest[beside] - missed)
        )
        fall = if_failed.mean(axis=1) - if_off.mean(axis=1)
        error = np.sqrt(seen.var(axis=1) / len(inside) + if_failed.var(axis=1) / len(beside))
        best = np.argmax(np.abs(fall) / (error + 1))
        # As shares of that fall: 0 if the load was as its meter read, and 1 if it ran as usual.
        share, doubt = np.array([seen[best].mean() - if_off[best].mean(), error[best]]) / (
            fall[best] or np.nan
        )
        margin = _STANDARD_ERRORS * abs(doubt)
        if share < min(0.5, 1 - margin):
            return False
        return True if margin < share and abs(share - 1) < 0.5 else None


def _may_include(whole: Floats, part: Floats) -> bool:
    both = np.isfinite(whole + part)
    return bool((whole >= (1 - _MARGIN) * part)[both].sum() >= _COVERED * both.sum())


def _nearest(days: Days, ends: Days) -> Days:
    return days[np.abs(days[:, None] - ends).min(axis=1, initial=_NEAR_DAYS + 1) <= _NEAR_DAYS]


def _levels(watts: Floats) -> Floats:
    """Each day's mean, which shows a large load, and lower quartile, which shows a small one."""
    return np.array([np.nanmean(watts, axis=1), np.nanquantile(watts, 0.25, axis=1)])
