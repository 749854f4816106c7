"""How much of the whole house's use the appliances' meters account for.

Mains channels can be phases, which add up; a total beside its phases, or a second meter, which do
not; or generation. Few files say whether their mains is net of generation, so the comparison keeps
to the clock hours in which nothing is generated, where net and gross are the same.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..ingest.names import words
from ..model.arrays import Floats, ratio
from ..model.days import mined_rows
from ..model.house import House
from .energy import counted_once, hourly_watts

_PHASE = re.compile(r"(?:(?<=\D)l?\d|\b[abc])$")
_GENERATING_W = 20  # less is an inverter's standby, or a clamp's noise
_GENERATING_DAYS = 0.02  # the share of days that makes a clock hour one with generation
_SAME_LOAD = 0.25  # how far two meters of one load may differ: some read apparent power
_METER_ERROR = 0.05


@dataclass(frozen=True)
class MeteredShare:
    mains: tuple[str, ...]  # the keys of the channels that add up to the house's use
    generates: bool
    hours: int  # those compared
    metered_kwh: float
    mains_kwh: float

    @property
    def share(self) -> float | None:
        """None with nothing to compare, or where the appliances clearly outweigh the mains."""
        if 0 < self.metered_kwh <= (1 + _METER_ERROR) * self.mains_kwh:
            return min(self.metered_kwh / self.mains_kwh, 1)
        return None


def metered_share(house: House) -> MeteredShare:
    usage, watts = house.usage, hourly_watts(house.usage)
    generating = np.zeros(watts.shape[1:], np.bool_)
    supplies, days_observed = [], np.zeros(watts.shape[2])
    for each in house.mains:
        row = usage.keys.index(each.key)
        days = usage.observed[row].sum(axis=0)
        profile = ratio(np.abs(watts[row]).sum(axis=0), days)
        if each.channel.is_named_as_generation or _is_dark_at_night(profile):
            generating |= np.abs(watts[row]) > _GENERATING_W
        elif not each.channel.is_state:
            generating |= watts[row] < -_GENERATING_W
            supplies.append(row)
        days_observed = np.maximum(days_observed, days)
    is_dark = generating.sum(axis=0) <= _GENERATING_DAYS * days_observed

    compared = is_dark & usage.observed[mined_rows(house)].any(axis=0) & bool(supplies)
    rows = _adding_up(house, supplies, watts, compared & usage.observed[supplies].all(axis=0))
    compared &= usage.observed[rows].all(axis=0)
    hours = compared * usage.known_minutes[rows].min(axis=0, initial=120) / 60
    metered, mains = (
        float((table.sum(axis=0) * hours).sum()) / 1000
        for table in (counted_once(house, watts), watts[rows])
    )
    keys = tuple(usage.keys[row] for row in sorted(rows))
    return MeteredShare(keys, not is_dark.all(), int(compared.sum()), metered, mains)


def _is_dark_at_night(profile: Floats) -> bool:
    """Tells solar panels whatever they are called: a house itself always draws something."""
    return bool(profile[[23, 0, 1, 2]].max() < 0.01 * profile[10:15].mean())


def _adding_up(
    house: House, rows: list[int], watts: NDArray[np.float32], hours: NDArray[np.bool_]
) -> list[int]:
    """The mains channels that count each watt once."""
    meters = _meters({row: " ".join(words(house.appliances[row].name)) for row in rows})
    loads = {
        name: watts[each].sum(axis=0)[hours].astype(np.float64) for name, each in meters.items()
    }
    kept: list[str] = []
    for name in sorted(loads, key=lambda name: -loads[name].sum()):
        if not any(_same_load(loads[other], loads[name]) for other in kept):
            kept.append(name)
    if len(kept) > 2 and _same_load(loads[kept[0]], np.sum([loads[n] for n in kept[1:]], axis=0)):
        del kept[1:]
    return [row for name in kept for row in meters[name]]


def _meters(names: dict[int, str]) -> dict[str, list[int]]:
    """Rows by meter, where names that differ only in a last number or letter are its phases."""
    meters: dict[str, list[int]] = {}
    for row, name in names.items():
        meters.setdefault(_PHASE.sub("#", name), []).append(row)
    for name in names.values():  # "mains" is a total beside two phases, but the twin of just one.
        if name in meters and len(meters.get(f"{name} #", ())) == 1:
            meters[name] += meters.pop(f"{name} #")
    return meters


def _same_load(first: Floats, second: Floats) -> bool:
    return bool(ratio(np.abs(first - second).sum(), np.abs(first).sum()) <= _SAME_LOAD)
