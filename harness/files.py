"""Small simulated meter files whose answers are known."""

import math

import numpy as np
import polars as pl

from analytics.model.blocks import read_minutes
from analytics.model.clock import MINUTES_A_DAY
from harness.houses import MONDAY
from harness.large_house import LAST_ADDED, LOADS, START, large_upload


def write_table(path, series, start=MONDAY):
    """Write a wide table of {name: watts in each minute}, as CSV or Parquet by its ending."""
    minutes = start + np.arange(len(next(iter(series.values()))))
    time = pl.Series(minutes * 60_000).cast(pl.Datetime("ms", "UTC"))
    columns = {f"{name} (W)": pl.Series(watts).fill_nan(None) for name, watts in series.items()}
    table = pl.DataFrame({"time": time, **columns})
    table.write_parquet(path) if path.suffix == ".parquet" else table.write_csv(path)
    return path


def four_appliances(days=56):
    """The tv is on at 20:00 and 21:00 on two days in three, and the lamp whenever the tv is.

    The kettle boils every morning, and the fridge cycles.
    """
    tv, lamp, kettle = np.zeros((3, days, MINUTES_A_DAY))
    evenings = np.arange(days) % 3 > 0
    tv[evenings, 20 * 60 + 10 : 21 * 60 + 50] = 120
    lamp[evenings, 20 * 60 : 22 * 60] = 40
    kettle[:, 7 * 60 : 7 * 60 + 3] = 2000
    fridge = np.where(np.arange(days * MINUTES_A_DAY) % 50 < 20, 90.0, 0.0)
    return {"tv": tv.ravel(), "lamp": lamp.ravel(), "kettle": kettle.ravel(), "fridge": fridge}


def laundry(days=56):
    """An hour's wash every day, at all times of day. On three days in four, the dryer starts 40
    minutes after it ends. The fridge cycles.
    """
    washer, dryer = np.zeros((2, days, MINUTES_A_DAY))
    for day, start in enumerate(np.random.default_rng(0).integers(2 * 60, 20 * 60, days)):
        washer[day, start : start + 60] = 500
        dryer[day, start + 100 : start + 150] = 2000 * (day % 4 > 0)
    fridge = four_appliances(days)["fridge"]
    return {"Washer": washer.ravel(), "Dryer": dryer.ravel(), "fridge": fridge}


def write_days(path, series, first, last):
    """Write the days from `first` up to `last` of series that begin on MONDAY."""
    cut = {name: w[first * MINUTES_A_DAY : last * MINUTES_A_DAY] for name, w in series.items()}
    return write_table(path, cut, MONDAY + first * MINUTES_A_DAY)


def write_street(path, watts_by_house, day):
    """Write a long table of many houses, whose tv and lamp are on for an hour of a January day."""
    rows = [
        f"{house},2024-01-{day:02}T10:{minute:02}:00Z,{name},{watts}"
        for house, watts in watts_by_house.items()
        for name in ("tv", "lamp")
        for minute in range(60)
    ]
    path.write_text("\n".join(["house,time,appliance,watts", *rows]))
    return path


def write_large(path, days):
    """Write these days of the simulated house of 52 appliances as one table."""
    channels, blocks = large_upload(days)
    start, end = min(each.start for each in channels), max(each.end for each in channels)
    series = {each.name: read_minutes(blocks, each.name, start, end) for each in channels}
    return write_table(path, series, start)


def write_weather(path, daily_celsius, first_day=0, heading="temperature (°C)"):
    """Write hourly weather that holds one value for each day, from so many days after MONDAY."""
    celsius = np.repeat(daily_celsius, 24).astype(float)
    minutes = MONDAY + first_day * MINUTES_A_DAY + 60 * np.arange(len(celsius))
    time = pl.Series(minutes * 60_000).cast(pl.Datetime("ms", "UTC"))
    pl.DataFrame({"time": time, heading: celsius}).write_csv(path)
    return path


def write_crowded(path, channels, days):
    """Write so many loads: the large house's, and then those of its later days under new names."""
    series = {}
    for copy in range(math.ceil(channels / len(LOADS))):
        first = copy * 7 * math.ceil(days / 7)  # whole weeks, so that weekdays agree
        _, blocks = large_upload(range(LAST_ADDED + first, LAST_ADDED + first + days))
        start = START + (LAST_ADDED + first) * MINUTES_A_DAY
        for name in LOADS[: channels - len(series)]:
            minutes = read_minutes(blocks, name, start, start + days * MINUTES_A_DAY)
            series[f"{name}_{copy + 1}"] = minutes
    return write_table(path, series, START)
