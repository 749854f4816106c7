"""A simulated house the size of UK-DALE house 1: mains and 52 plugs, for 4.3 years.

Its appliances are on in about the same share of hours as in that house's real month. Each month
has its own seed, so any span can be made alone and agrees with the whole.
"""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.model import clock
from analytics.model.arrays import Watts
from analytics.model.blocks import to_blocks
from analytics.model.channels import Channel, Gaps, Kind, Stretch
from analytics.model.clock import HOURS, MINUTES_A_DAY
from analytics.model.house import House
from analytics.prepare.appending import new_house

DAYS = 1570
TIMEZONE = "Europe/London"
START = clock.to_day(date(2013, 1, 1)) * MINUTES_A_DAY
READINGS_A_MINUTE = 10

# An activity's favourite hours, the share of all hours it fills, and its appliances' watts.
_ACTIVITIES: dict[str, tuple[tuple[int, ...], float, dict[str, int]]] = {
    "television": ((21,), 0.19, {"tv": 105, "amp": 30, "subwoofer": 20, "htpc": 70, "lamp": 25}),
    "work": ((11, 15), 0.2, {"laptop": 35, "monitor": 45, "hifi": 15, "usb_hub": 12}),
    "cooking": (
        (7, 18),
        0.2,
        {"kettle": 2300, "toaster": 1550, "microwave": 1400, "kitchen_lamp": 20},
    ),
    "lighting": ((7, 20), 0.36, {"lighting_circuit": 160, "kitchen_lights": 110}),
    "heating": ((6, 18), 0.38, {"boiler": 85}),
    "sunshine": ((12,), 0.42, {"solar_pump": 45}),
    "laundry": ((10,), 0.09, {"washing_machine": 620, "dryer": 2100}),
    "bedtime": ((22,), 0.08, {"bedside_lamp": 40, "chargers": 14, "night_light": 12}),
    "washing_up": ((22,), 0.05, {"dishwasher": 750, "oven": 50}),
    "cooling": ((), 1, {"fridge": 90}),
}
_BRIEF = {"kettle", "toaster", "microwave"}


@dataclass(frozen=True)
class _Plug:
    name: str
    activity: int
    watts: float
    standby: int
    first_day: int


def _plan() -> tuple[list[_Plug], NDArray[np.float64]]:
    """The plugs, and each activity's chance at each hour of the day."""
    rng = np.random.default_rng(0)
    activities = list(_ACTIVITIES.values())
    for first in range(1, 28, 3):  # as in the real house, half of the plugs are seldom used
        sockets = {f"socket_{first + n}": int(rng.choice([20, 60, 250, 1200])) for n in range(3)}
        activities.append(((int(rng.integers(7, 23)),), float(rng.uniform(0.01, 0.05)), sockets))
    plugs, chances = [], np.ones((len(activities), HOURS))
    for row, (hours, share, members) in enumerate(activities):
        if hours:
            apart = (np.arange(HOURS)[:, None] - np.array(hours) + 12) % HOURS - 12
            liking = np.exp(-0.5 * (apart / 2.5) ** 2).sum(axis=1) + 0.02
            chances[row] = (liking * share / liking.mean()).clip(0, 0.92)
        for name, watts in members.items():
            late = int(rng.integers(30, 900)) if row >= 13 else 0
            plugs.append(_Plug(name, row, watts, int(rng.choice([0, 0, 1, 1, 3])), late))
    return plugs, chances


_PLUGS, _CHANCES = _plan()
LOADS = tuple(plug.name for plug in _PLUGS)
NAMES = ("aggregate", *LOADS)
LAST_ADDED = max(plug.first_day for plug in _PLUGS)  # the day from which every plug is there


@lru_cache(maxsize=1)
def _month(month: int) -> Watts:
    """Every channel's minutes in one month, to a tenth of a watt."""
    rng = np.random.default_rng([1, month])
    first, last = clock.month_start(month), clock.month_start(month + 1)
    hours = (last - first) // 60
    active = rng.random((len(_CHANCES), hours)) < np.tile(_CHANCES, hours // HOURS)
    table = np.empty((len(NAMES), last - first), np.float32)
    table[0] = 90 + 20 * rng.random(last - first, np.float32)
    for watts, plug in zip(table[1:], _PLUGS, strict=True):
        joins = active[plug.activity] & (rng.random(hours) < 0.92)
        used = np.flatnonzero(joins | (rng.random(hours) < 0.001))
        lengths = rng.integers(*((2, 6) if plug.name in _BRIEF else (15, 61)), len(used))
        age = np.arange(60) - rng.integers(61 - lengths)[:, None]
        power = plug.watts * rng.uniform(0.9, 1.1, age.shape)
        watts[:] = plug.standby
        watts.reshape(hours, 60)[used] += power * ((age >= 0) & (age < lengths[:, None]))
        watts[: max(START + plug.first_day * MINUTES_A_DAY - first, 0)] = np.nan
        np.add(table[0], watts, out=table[0], where=~np.isnan(watts))
        if rng.random() < 0.2:  # switched off at the wall
            watts[rng.integers(len(watts)) :][: rng.integers(3000)] = np.nan
    if rng.random() < 0.3:  # the logger is down
        table[:, rng.integers(last - first) :][:, : rng.integers(2000)] = np.nan
    return table.round(1)


def _minutes(days: range, month: int) -> tuple[int, Watts]:
    """The part of a month that lies in these days: its first minute, and every channel's watts."""
    start, end = (START + day * MINUTES_A_DAY for day in (days.start, days.stop))
    offset = clock.month_start(month)
    return max(start, offset), _month(month)[:, max(start - offset, 0) : end - offset]


def _months(days: range) -> range:
    return clock.months_in(START + days.start * MINUTES_A_DAY, START + days.stop * MINUTES_A_DAY)


def large_upload(days: range = range(DAYS)) -> tuple[list[Channel], dict[tuple[str, int], bytes]]:
    """An upload of these UTC days, counted from the house's first. They may go past its last."""
    spans: dict[str, list[int]] = {name: [] for name in NAMES}
    blocks: dict[tuple[str, int], bytes] = {}
    for month in _months(days):
        start, table = _minutes(days, month)
        for name, watts in zip(NAMES, table, strict=True):
            if len(known := np.flatnonzero(~np.isnan(watts))):
                spans[name] += [start + int(known[0]), start + int(known[-1]) + 1]
                blocks |= to_blocks(name, start, watts)
    channels = [
        Channel(
            name,
            span[0],
            span[-1],
            (Stretch(span[0], span[-1], 1),),
            Kind.TOTAL if name == NAMES[0] else Kind.LOAD,
            Gaps.OFF_AT_WALL,
        )
        for name, span in spans.items()
        if span
    ]
    return channels, blocks


def large_house(days: int = DAYS) -> House:
    """Return the house with its first so many days."""
    return new_house(*large_upload(range(days)), TIMEZONE)


def write_ukdale(folder: Path, days: int = DAYS, shuffled: bool = False) -> int:
    """Write the house's own folder of 6-second UK-DALE files, and return the number of rows.

    In full that is about a billion rows. Shuffling mixes up the months, and the rows
    within each.
    """
    rng = np.random.default_rng(2)
    folder.mkdir(parents=True, exist_ok=True)
    labels = "".join(f"{number} {name}\n" for number, name in enumerate(NAMES, 1))
    (folder / "labels.dat").write_text(labels)
    paths = [folder / f"channel_{number}.dat" for number in range(1, len(NAMES) + 1)]
    for path in paths:
        path.unlink(missing_ok=True)
    months, rows = list(_months(range(days))), 0
    for month in rng.permutation(months).tolist() if shuffled else months:
        start, table = _minutes(range(days), month)
        for path, watts in zip(paths, table, strict=True):
            if len(readings := _readings(start, watts)):
                with path.open("ab") as file:
                    ordered = readings[rng.permutation(len(readings))] if shuffled else readings
                    ordered.write_csv(file, separator=" ", include_header=False)
                rows += len(readings)
    return rows


def _readings(start: int, watts: Watts) -> pl.DataFrame:
    """Ten readings of whole watts for each known minute, whose mean is exactly that minute's."""
    known = np.flatnonzero(~np.isnan(watts))
    turn = np.arange(READINGS_A_MINUTE)
    seconds = (start + known[:, None]) * 60 + turn * (60 // READINGS_A_MINUTE)
    total = np.rint(watts[known, None] * READINGS_A_MINUTE).astype(np.int64)
    values = (total + turn) // READINGS_A_MINUTE
    return pl.DataFrame({"seconds": seconds.ravel(), "watts": values.ravel()})
