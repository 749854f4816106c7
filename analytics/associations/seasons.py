"""Heating and cooling: which loads are resting with their season, and which have come back with it.

A load's name says which seasons it may serve, so this needs no earlier year.
"""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Counts, Mask
from ..model.days import all_days, load_rows, months
from ..model.house import House
from .kernels import RECENT_DAYS

CLEAR_CHANGE = 1.5  # the factor by which a load's own running time must have fallen or risen
MISSED_DAYS = 21  # A load that ends with so many idle days at its season's height has stopped.
SERVING_SHARE = 0.75  # of its mean running time, which a heat pump has in a season that it serves


@dataclass(frozen=True)
class _Season:
    """Months of the northern hemisphere."""

    months: tuple[int, ...]  # in which a load may well come back
    height: tuple[int, ...]  # in which it has no reason to rest


_HEATING = _Season(months=(10, 11, 12, 1, 2, 3, 4), height=(12, 1, 2))
_COOLING = _Season(months=(5, 6, 7, 8, 9), height=(7, 8))
SEASONS_SERVED = {
    "air_conditioner": (_COOLING,),
    "pool_pump": (_COOLING,),
    "sprinkler": (_COOLING,),
    "gas_heating": (_HEATING,),
    "boiler": (_HEATING,),
    "heating_or_cooling": (_HEATING, _COOLING),
    "air_handler": (_HEATING, _COOLING),
    "circulation_pump": (_HEATING, _COOLING),
}
"""By end use. Of two, the readings tell which it serves."""


def seasonal_loads(house: House, selected: Mask) -> Mask:
    """Return whether each load is resting, and whether it has come back, as 2 × loads.

    Its last 28 observed days are set against those before, among the `selected` of the house's.
    """
    found = np.zeros((2, len(house.loads)), np.bool_)
    month = (months(all_days(house)) + 6 * house.is_southern - 1) % 12 + 1
    for at, (load, row) in enumerate(zip(house.loads, load_rows(house), strict=True)):
        if load.end_use and (seasons := SEASONS_SERVED.get(load.end_use.name)):
            days = selected & house.usage.observed[row].any(axis=1)
            if days.sum() >= 2 * RECENT_DAYS:
                minutes = house.usage.on_minutes[row, days].sum(axis=1, dtype=np.int64)
                found[:, at] = (
                    _rests(seasons, month[days], minutes),
                    _is_back(seasons, month[days], minutes),
                )
    return found


def _rests(seasons: tuple[_Season, ...], month: Counts, minutes: Counts) -> bool:
    """`month` and `minutes` on have a value for each day, in order."""
    earlier, recent = minutes[:-RECENT_DAYS], minutes[-RECENT_DAYS:]
    if CLEAR_CHANGE * recent.mean() >= earlier.mean():
        return False

    def serves(season: _Season) -> bool:
        within = earlier[np.isin(month[:-RECENT_DAYS], season.months)]
        return bool(len(within) and within.mean() >= SERVING_SHARE * earlier.mean())

    served = seasons if len(seasons) == 1 else tuple(filter(serves, seasons))
    at_height = np.isin(month, [each for season in served for each in season.height])
    missed = at_height[np.flatnonzero(minutes)[-1] + 1 :].sum()
    return bool(served and missed < MISSED_DAYS and at_height[-RECENT_DAYS:].mean() < 0.5)


def _is_back(seasons: tuple[_Season, ...], month: Counts, minutes: Counts) -> bool:
    has_risen = minutes[-RECENT_DAYS:].mean() > CLEAR_CHANGE * minutes[:-RECENT_DAYS].mean()
    return bool(has_risen and any(month[-RECENT_DAYS // 2] in each.months for each in seasons))
