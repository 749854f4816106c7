"""A house's use: its total, or a net total plus generation, and else the sum of its loads."""

from dataclasses import dataclass

import numpy as np

from ..model import clock
from ..model.arrays import Floats, Mask, Watts, ratio
from ..model.days import DaySelection
from ..model.house import House
from ..model.meters import Meters, added, hourly_total, meters_of
from ..model.use import hourly_use
from .energy import average_day, own_kwh

TOTAL = "(total)"  # what tables call it, beside the appliances
# A day with an hour beyond both of these has a fault of the meter, and no peak.
SUPPLY_WATTS = 25_000  # about what a 100 A service gives
SPIKE_RATIO = 3  # to the daily peak that one day in twenty passes
FEWEST_HOURS = 22  # known in a day, for its energy to be told from them


@dataclass(frozen=True, eq=False)
class Use:
    """A house's use in each hour of its record."""

    meters: Meters  # With no totals among them, it is the sum of the loads.
    watts: Floats  # days × 24 means, NaN where unknown
    kwh: float | None  # over the known minutes; None where nothing gives watts

    @property
    def hides_generation(self) -> bool:
        """Whether it is net of generation that shows. A grid meter alone may well have none."""
        return self.meters.is_net and not self.meters.is_dark.all()


def use_of(house: House) -> Use:
    """Return a house's use, from the usage matrix."""
    usage, meters = house.usage, meters_of(house)
    if meters.totals:
        minutes = usage.known_minutes[[usage.keys.index(key) for key in meters.totals]].min(axis=0)
        kwh: float | None = float(np.nansum(hourly_total(house, meters) * minutes)) / 60_000
    else:
        kwh = float(own_kwh(house).sum()) if house.loads_with_power else None
    return Use(meters, hourly_use(house, meters), kwh)


def average_use(house: House, use: Use, days: DaySelection) -> Floats:
    """Return the mean watts at each clock hour of the selected days, NaN if never known."""
    if not use.meters.totals and house.loads_with_power:  # Each load's own mean is fair to gaps.
        return np.asarray(average_day(house, days).watts.sum(axis=0))
    watts = use.watts[days.mask(house)]
    return ratio(np.nansum(watts, axis=0), np.isfinite(watts).sum(axis=0))


def peak_hour(use: Use, chosen: Mask | bool = True) -> tuple[int, float] | None:
    """Return the chosen days' highest hour, counted from the first day's start, and its watts."""
    if np.isnan(use.watts).all():
        return None
    daily = np.fmax.reduce(use.watts, axis=1)
    is_sound = daily <= max(SUPPLY_WATTS, SPIKE_RATIO * np.nanquantile(daily, 0.95))
    if not (counted := is_sound & chosen).any():
        return None
    at = int(np.nanargmax(np.where(counted[:, None], use.watts, np.nan)))
    return at, float(use.watts.flat[at])


def daily_kwh(watts: Floats) -> Floats:
    """Return each day's kWh from days × 24 watts, or NaN if too few of its hours are known."""
    known = np.isfinite(watts).sum(axis=1)
    mean = ratio(np.nansum(watts, axis=1), np.where(known >= FEWEST_HOURS, known, 0))
    return mean * clock.HOURS / 1000


def metered_watts(house: House, meters: Meters, start: int, end: int) -> Watts:
    """Return the sum of the meters in each minute from `start` to `end`, NaN where unknown."""
    lead = start % clock.QUARTER  # Every zone's hours begin on a quarter.
    wall = clock.wall_minutes(np.arange(start - lead, end, clock.QUARTER), house.timezone)
    is_sunny = meters.is_sunny[wall // 60 % clock.HOURS].repeat(clock.QUARTER)[lead:][: end - start]
    total = added(meters, lambda key: house.watts(key, start, end), is_sunny)
    return total.astype(np.float32)
