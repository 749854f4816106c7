"""A house's use: its total, or a net total plus generation, and else the sum of its loads."""

from dataclasses import dataclass

import numpy as np

from ..model import clock
from ..model.arrays import Floats, Watts, ratio
from ..model.days import DaySelection, load_rows
from ..model.house import House
from ..model.meters import Meters, added, hourly_total, meters_of
from .energy import average_day, counted_once, hourly_watts, own_kwh

TOTAL = "(total)"  # what tables call it, beside the appliances


@dataclass(frozen=True, eq=False)
class Use:
    """A house's use in each hour of its record."""

    meters: Meters  # With no totals among them, it is the sum of the loads.
    watts: Floats  # days × 24 means, NaN where unknown
    kwh: float | None  # over the known minutes; None where nothing gives watts


def use_of(house: House) -> Use:
    """Return a house's use, from the usage matrix."""
    usage, meters, watts = house.usage, meters_of(house), hourly_watts(house.usage)
    if not meters.totals:
        is_known = usage.observed[load_rows(house)].any(axis=0) & bool(house.loads_with_power)
        summed = np.where(is_known, counted_once(house, watts).sum(axis=0, dtype=float), np.nan)
        return Use(meters, summed, float(own_kwh(house).sum()) if house.loads_with_power else None)

    total = hourly_total(house, meters)
    rows = [usage.keys.index(key) for key in meters.totals]
    kwh = float(np.nansum(total * usage.known_minutes[rows].min(axis=0))) / 60_000
    return Use(meters, np.where(usage.observed[rows].all(axis=0), total, np.nan), kwh)


def average_use(house: House, use: Use, days: DaySelection) -> Floats:
    """Return the mean watts at each clock hour of the selected days, NaN if never known."""
    if not use.meters.totals and house.loads_with_power:  # Each load's own mean is fair to gaps.
        return np.asarray(average_day(house, days).watts.sum(axis=0))
    watts = use.watts[days.mask(house)]
    return ratio(np.nansum(watts, axis=0), np.isfinite(watts).sum(axis=0))


def metered_watts(house: House, meters: Meters, start: int, end: int) -> Watts:
    """Return the sum of the meters in each minute from `start` to `end`, NaN where unknown."""
    hours = clock.wall_minutes(np.arange(start, end), house.timezone) // 60 % clock.HOURS
    total = added(meters, lambda key: house.watts(key, start, end), meters.is_sunny[hours])
    return total.astype(np.float32)
