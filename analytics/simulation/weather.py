"""The sample house's simulated weather, and the air conditioner that follows it."""

import numpy as np

from ..model.arrays import Floats
from ..model.clock import MINUTES_A_DAY
from .household import HEATS_BELOW_C, Loads
from .year import DAYS, MINUTES, WINTER, Uses, Year

COOLS_ABOVE_C = 21
_WARMEST_HOUR = 15.5
_WALLS_LAG_MINUTES = 120  # by which the heat reaches the rooms


def temperature(year: Year, daily_c: Floats) -> Floats:
    """Return the °C of every minute, around the daily means that the heating follows.

    Heat waves are added only to days that need no heating.
    """
    warmth = ((daily_c - HEATS_BELOW_C) / 3).clip(0, 1)
    means = daily_c + warmth * (2 + 2.5 * year.drift(DAYS // 4, DAYS)).clip(0)
    day = np.arange(MINUTES) / MINUTES_A_DAY
    mean, swing = (np.interp(day - 0.5, range(DAYS), each) for each in (means, 3.5 - 1.5 * WINTER))
    by_hour = np.cos(2 * np.pi * (day - _WARMEST_HOUR / 24))
    return np.asarray(mean + swing * by_hour + 0.5 * year.drift(MINUTES // 180, MINUTES))


def cooling(year: Year, celsius: Floats) -> Loads:
    """Simulate a thermostat, which runs for more of each cycle the hotter it has been outside."""
    cycles = year.cycling(40, 1.0)
    duty = ((celsius[cycles.starts - _WALLS_LAG_MINUTES] - COOLS_ABOVE_C) / 7).clip(0, 0.9)
    calls = Uses(cycles.starts, (cycles.lengths * duty).astype(np.int64))
    calls = calls.where((duty > 0.12) & year.home[calls.starts // MINUTES_A_DAY])
    return {"Air conditioner": year.trace(calls, [2900, 2700, 2650], standby=4, noise=0.03)}
