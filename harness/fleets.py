"""Simulated files of many houses at 15 minutes, as a utility has them.

A house's day depends only on the seed, the house and the day. So a night's file goes on from the
file of the days before it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.model.clock import MINUTES_A_DAY
from harness.houses import MONDAY

Shape = Literal["long", "circuits", "meters"]
"""A row for each house, time and circuit; a column for each circuit; or each house's total."""

STEP = 15  # minutes
CIRCUITS = ("air", "car", "clotheswasher", "dishwasher", "dryer", "lights", "oven", "refrigerator")

_SLOTS = MINUTES_A_DAY // STEP
_CHUNK_HOUSE_DAYS = 2_000
_RUNS = {  # kW, the usual start and its spread in hours, the hours that it runs, the share of days
    "air": (2.4, 14, 3, 4, 0.7),
    "car": (6.6, 19, 3, 2.5, 0.5),
    "clotheswasher": (0.5, 10, 4, 1, 0.45),
    "dishwasher": (1.1, 20.5, 1.5, 1.5, 0.6),
    "lights": (0.2, 18, 1, 4.5, 0.97),
    "oven": (2.2, 18, 1, 0.9, 0.5),
}


def house_id(house: int) -> str:
    """Return what the files call a house, given its number from 0."""
    return str(100_000 + house)


def write_fleet(
    path: Path,
    houses: int | range,
    days: range,
    shape: Shape = "long",
    by_time: bool = False,
    seed: int = 0,
) -> Path:
    """Write some houses' days, counted from MONDAY, as CSV or Parquet by the path's ending.

    The rows are in order of house and then time, or else `by_time` and then house.
    """
    numbers = range(houses) if isinstance(houses, int) else houses
    tables = (_table(*each, shape, by_time, seed) for each in _chunks(numbers, days, by_time))
    if path.suffix == ".parquet":
        pl.concat(tables).write_parquet(path)
        return path
    with path.open("wb") as file:
        for n, table in enumerate(tables):
            table.write_csv(file, include_header=not n)
    return path


def fleet_kw(houses: range, days: range, seed: int = 0) -> NDArray[np.float64]:
    """Return the mean kW of each house × day × quarter hour × circuit, to the nearest watt."""
    house, day = np.array(houses)[:, None, None], np.array(days)[None, :, None]
    slots = np.arange(_SLOTS)
    hours = slots * STEP / 60

    def running(start: NDArray[np.float64], length: NDArray[np.float64]) -> NDArray[np.float64]:
        overlap = np.minimum(hours + STEP / 60, start + length) - np.maximum(hours, start)
        return overlap.clip(0) * 60 / STEP

    kw, ends = {}, {}
    for n, (name, (power, usual, spread, length, share)) in enumerate(_RUNS.items()):
        size, habit = (_uniform(seed, n, k, house) for k in range(2))
        early, late, long, used = (_uniform(seed, n, k, house, day) for k in range(2, 6))
        start = usual + 4 * (habit - 0.5) + 2 * spread * (early - late)
        lasts = length * (0.6 + 0.8 * long) * (used < share)
        kw[name], ends[name] = power * (0.7 + 0.6 * size) * running(start, lasts), start + lasts
    dries = kw["clotheswasher"].any(axis=2, keepdims=True) & (_uniform(seed, 6, house, day) < 0.8)
    kw["dryer"] = 2.8 * running(ends["clotheswasher"] + 0.3, 0.9 * dries)
    cycle = (day * _SLOTS + slots) / (4.3 + 3 * _uniform(seed, 7, house))
    kw["refrigerator"] = 0.13 * (0.3 + np.sin(2 * np.pi * cycle)).clip(0, 1)
    noise = _uniform(seed, 8, house, day, slots)[..., None]
    standby = 0.004 * _uniform(seed, 9, house[..., None], np.arange(len(CIRCUITS)))
    loads = np.stack([kw[name] for name in CIRCUITS], axis=-1)
    return np.asarray((loads * (0.95 + 0.1 * noise) + standby * (0.5 + noise)).round(3))


def _uniform(*keys: int | NDArray[np.int64]) -> NDArray[np.float64]:
    """Numbers from 0 to 1 that depend only on the keys, by the SplitMix64 hash."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = state + np.asarray(key).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    return state / 2.0**64


def _chunks(houses: range, days: range, by_time: bool) -> Iterator[tuple[range, range]]:
    outer, inner = (days, houses) if by_time else (houses, days)
    size = max(_CHUNK_HOUSE_DAYS // len(inner), 1)
    for first in range(0, len(outer), size):
        part = outer[first : first + size]
        yield (houses, part) if by_time else (part, days)


def _table(houses: range, days: range, shape: Shape, by_time: bool, seed: int) -> pl.DataFrame:
    kw = fleet_kw(houses, days, seed).reshape(len(houses), -1, len(CIRCUITS))
    house, slot = np.indices(kw.shape[:2])
    if by_time:
        kw, house, slot = kw.swapaxes(0, 1), house.T, slot.T
    kw = kw.reshape(-1, len(CIRCUITS))
    minutes = (MONDAY + MINUTES_A_DAY * np.array(days)[:, None] + STEP * np.arange(_SLOTS)).ravel()
    times = pl.Series(minutes * 60_000).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    ids, times = pl.Series(map(house_id, houses))[house.ravel()], times[slot.ravel()]
    if shape == "circuits":
        columns = {f"{name} (kW)": kw[:, n] for n, name in enumerate(CIRCUITS)}
        return pl.DataFrame({"dataid": ids, "local_15min": times, **columns})
    if shape == "meters":
        kwh = ((kw.sum(axis=1) + 0.15) * STEP / 60).round(3)
        return pl.DataFrame({"meter_id": ids, "time": times, "kWh": kwh})
    row, circuit = np.indices(kw.shape).reshape(2, -1)
    names = pl.Series(CIRCUITS)[circuit]
    return pl.DataFrame({"house": ids[row], "time": times[row], "circuit": names, "kW": kw.ravel()})
