"""The simulated sample house and its street, each as a wide Parquet table of a year's minutes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ..model import clock
from ..model.arrays import Floats
from ..model.clock import MINUTES_A_DAY
from . import weather
from .household import ROUTINES, Habits, Loads, unmetered
from .year import DAYS, FIRST_DAY, Year

SAMPLE_NAME = "Sample house (simulated)"
SAMPLE_TIMEZONE = "Europe/London"
STREET = tuple((f"{number} Example Street (simulated)", number) for number in range(1, 9))

# In days and minutes of the year, by the local clock.
SAMPLE_HOLIDAY = range(213, 227)
SAMPLE_OUTAGE = range(132 * MINUTES_A_DAY + 14 * 60, 134 * MINUTES_A_DAY + 10 * 60)


def write_sample(path: Path, seed: int = 0) -> None:
    """Write the sample house, with every routine and its weather, to a .parquet path."""
    year = Year(np.random.default_rng(seed), SAMPLE_HOLIDAY)
    loads = {name: watts for routine in ROUTINES for name, watts in routine(year, Habits()).items()}
    # A random stream of their own leaves the routines' readings as they would be without these.
    summer = replace(year, rng=np.random.default_rng([seed, 1]))
    celsius = weather.temperature(summer, year.outside_c)
    _write(path, year, loads | weather.cooling(summer, celsius), SAMPLE_OUTAGE, celsius)


def write_house(path: Path, seed: int) -> None:
    """Write a house whose habits and large loads come from `seed`, over the sample's dates."""
    rng = np.random.default_rng(seed)
    owned = [routine for routine, share in ROUTINES.items() if rng.random() < share]
    leaves = int(rng.integers(160, 240))
    year, habits = Year(rng, range(leaves, leaves + int(rng.integers(6, 16)))), Habits.drawn(rng)
    loads = {name: watts for routine in owned for name, watts in routine(year, habits).items()}
    fails = int(rng.integers(DAYS * MINUTES_A_DAY))
    _write(path, year, loads, range(fails, fails + int(rng.exponential(2 * MINUTES_A_DAY))))


def _write(
    path: Path, year: Year, loads: Loads, outage: range, celsius: Floats | None = None
) -> None:
    """Lay the local clock's minutes on real time. The logger fills its outage with zeros."""
    start, end = (clock.day_start(day, SAMPLE_TIMEZONE) for day in (FIRST_DAY, FIRST_DAY + DAYS))
    minutes = np.arange(start, end)
    local = clock.wall_minutes(minutes, SAMPLE_TIMEZONE) - FIRST_DAY * MINUTES_A_DAY
    working = (local < outage.start) | (local >= outage.stop)
    time = pl.Series(minutes * 60_000).cast(pl.Datetime("ms", "UTC"))
    columns = {"Time": time.dt.convert_time_zone(SAMPLE_TIMEZONE)}
    for name, watts in {"Mains": sum(loads.values(), unmetered(year)), **loads}.items():
        columns[f"{name} (W)"] = pl.Series(watts[local].round(1) * working)
    if celsius is not None:
        columns["Outdoor temperature (°C)"] = pl.Series(celsius[local].round(1), dtype=pl.Float32)
    pl.DataFrame(columns).write_parquet(path, compression="lz4", statistics=False)
