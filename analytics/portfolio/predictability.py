"""How well a baseline predicts the event window's load, since reductions are paid against one."""

import numpy as np

from ..describe.energy import counted_once, hourly_watts
from ..describe.use import use_of
from ..flexibility.plan import EventWindow
from ..model.days import all_days, weekdays
from ..model.house import House

LIKE_DAYS = 10  # that a baseline averages, as in a ten-in-ten baseline
FEWEST_LIKE_DAYS = 3  # before a day is scored
FEWEST_SCORED_DAYS = 7  # a week, so that both types of day can count


def predictability(house: House, window: EventWindow) -> tuple[float, int]:
    """Return a score from 0 to 1 for the window's load, and the number of days scored.

    The score is 1 − Σ|load − baseline| / Σ load, or NaN with too few days. A baseline is the mean
    over the last observed days of the same type, weekday or weekend. The load is the house's use.
    Where that is the sum of its loads, each has its own baseline, and a silent meter is left out of
    both sides, so a gap does not count as an error.
    """
    hours, is_weekend = list(window.hours), weekdays(all_days(house)) > 5
    if (use := use_of(house)).meters.totals:
        watts = use.watts[:, hours].mean(axis=1)[None]
        observed, rows = np.isfinite(watts), [0]
    else:
        own = counted_once(house, hourly_watts(house.usage)[:, :, hours])
        watts = own.mean(axis=2, dtype=float)
        observed = house.usage.observed[:, :, hours].sum(axis=2) == len(hours)
        rows = [house.usage.keys.index(each.key) for each in house.loads_with_power]
    load, baseline = np.zeros((2, len(is_weekend)))
    scored = np.zeros(len(is_weekend), np.bool_)
    for row in rows:
        for like in (is_weekend, ~is_weekend):
            days = np.flatnonzero(observed[row] & like)
            totals = np.append(0, watts[row, days].cumsum())
            at = np.arange(FEWEST_LIKE_DAYS, len(days))
            since = np.maximum(at - LIKE_DAYS, 0)
            baseline[days[at]] += (totals[at] - totals[since]) / (at - since)
            load[days[at]] += watts[row, days[at]]
            scored[days[at]] = True
    if scored.sum() < FEWEST_SCORED_DAYS or load.sum() <= 0:
        return np.nan, int(scored.sum())
    return max(0.0, float(1 - np.abs(load - baseline).sum() / load.sum())), int(scored.sum())
