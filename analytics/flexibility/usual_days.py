"""The peak days that a plan is replayed on, unless the analyst chooses others."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..model.arrays import Floats, Mask
from ..model.days import DaySelection
from ..model.house import House
from ..model.peak_days import MOST_DAYS, USUAL_COUNT, PeakDays, window_mean
from ..model.temperature import daily_celsius
from .plan import EventWindow
from .thermostats import heats_or_cools

FEWEST_DAYS = 5
STEADY_COUNT = 30  # with no heating or cooling: a few uses of a dryer in ten days are only luck
PEAK_SHARE = 1 / 3  # the most of a short record's days
LEAST_WITH_TEMPERATURE = 0.5  # of the days
CLEAR_DIFFERENCE = 2  # standard errors
SAME_KW = 0.01  # Days that differ by less have no peak.
MILD_CELSIUS = 18  # the usual base of degree days


def usual_peak_days(
    house: House, days: DaySelection, window: EventWindow, moving: Collection[str] = ()
) -> PeakDays | None:
    """Return the peak days among some days, or None if nothing marks any out.

    A grid peaks with the weather, so they are the hottest or the coldest, whichever load the house
    more. With no temperature, they are those of its highest load in the window. That leaves out
    what can wait, or they would be just the days when the dryer ran, and it would seem dependable.

    A day on which one of the `moving` keys was not metered cannot be replayed, so one is added.
    """
    counted = np.isin(np.arange(len(house.usage.days)), days.counted(house))
    metered = counted.copy()
    for key in moving:
        watts = house.usage.mean_watts(key).astype(np.float64)
        metered &= np.isfinite(window_mean(watts, window.minutes))
    if (peak := _ranking(house, metered, window)) is None:
        return None
    measure = peak.measure(house) * (-1 if peak.ranking == "coldest" else 1)
    last = measure[peak.among(house, metered)].min()
    passed_over = int((counted & ~metered & (measure >= last)).sum())
    return replace(peak, count=min(peak.count + passed_over, MOST_DAYS))


def _ranking(house: House, days: Mask, window: EventWindow) -> PeakDays | None:
    highest = PeakDays("highest", window=window.minutes, uncounted=_can_wait(house))
    kw, celsius = highest.measure(house), daily_celsius(house)
    allowed = days & np.isfinite(kw)
    if (total := int(allowed.sum())) <= FEWEST_DAYS:
        return None
    feels_weather = any(map(heats_or_cools, house.loads))
    most = USUAL_COUNT if feels_weather else STEADY_COUNT
    count = min(max(math.ceil(PEAK_SHARE * total), FEWEST_DAYS), most)
    if np.isfinite(celsius[allowed]).mean() < LEAST_WITH_TEMPERATURE:
        return replace(highest, count=count) if np.ptp(kw[allowed]) > SAME_KW else None
    hottest, coldest = PeakDays("hottest", count), PeakDays("coldest", count)
    hot, cold = (each.leading(celsius, allowed) for each in (hottest, coldest))
    if _differ_clearly(kw[hot], kw[cold]):
        return hottest if kw[hot].mean() > kw[cold].mean() else coldest
    # The house does not feel the weather, so its climate decides.
    return hottest if (celsius[hot].mean() + celsius[cold].mean()) / 2 > MILD_CELSIUS else coldest


def _can_wait(house: House) -> tuple[str, ...]:
    """Return the keys of the loads of a flexible end use, less heating, cooling and any parts."""
    keys = [
        each.key
        for each in house.loads_with_power
        if each.end_use and not (each.end_use.flexibility.is_fixed or heats_or_cools(each))
    ]
    return tuple(key for key in keys if set(house.containers(key)).isdisjoint(keys))


def _differ_clearly(first: Floats, second: Floats) -> bool:
    error = math.sqrt(sum(each.var(ddof=1) / len(each) for each in (first, second)))
    return bool(abs(first.mean() - second.mean()) > CLEAR_DIFFERENCE * error)
