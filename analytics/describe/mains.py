"""How much of the whole house's use the appliances' meters account for.

Mains channels can be phases, which add up; a total beside its phases, or a second meter, which do
not; or generation. Few files say whether their mains is net of generation, so the comparison keeps
to the clock hours in which nothing is generated, where net and gross are the same.
"""

import re
from dataclasses import dataclass

import numpy as np

from ..ingest.base.names import words
from ..model.arrays import Floats, Mask, Watts, ratio
from ..model.channels import Kind
from ..model.days import load_rows
from ..model.house import House
from .energy import counted_once, hourly_watts

_PHASE = re.compile(r"(?:(?<=\D)l?\d|\b[abc])$")
_GENERATING_W = 20  # less is an inverter's standby, or a clamp's noise
_GENERATING_DAYS = 0.02  # the share of days that makes a clock hour one with generation
_SAME_LOAD = 0.25  # how far two meters of one load may differ: some read apparent power
_METER_ERROR = 0.05  # how far the loads may exceed the mains before the two are not comparable
_NIGHT, _MIDDAY = [23, 0, 1, 2], slice(10, 15)  # clock hours
_DARK_SHARE = 0.01  # of their midday power, which solar panels stay under all night


@dataclass(frozen=True)
class MeteredShare:
    """The loads' energy beside the mains', over the hours in which they can be compared."""

    mains: tuple[str, ...]  # the keys of the channels that add up to the house's use
    generates: bool
    hours: int  # those compared
    metered_kwh: float
    mains_kwh: float

    @property
    def share(self) -> float | None:
        """The loads' share of the mains. None with no data, or if they clearly outweigh it."""
        if 0 < self.metered_kwh <= (1 + _METER_ERROR) * self.mains_kwh:
            return min(self.metered_kwh / self.mains_kwh, 1)
        return None


def metered_share(house: House) -> MeteredShare:
    """Compare the sum of a house's loads with its mains."""
    usage, watts = house.usage, hourly_watts(house.usage)
    totals, is_dark = _totals_and_dark_hours(house, watts)
    compared = is_dark & usage.observed[load_rows(house)].any(axis=0) & bool(totals)
    rows = _adding_up(house, totals, watts, compared & usage.observed[totals].all(axis=0))
    compared &= usage.observed[rows].all(axis=0)
    hours = compared * usage.known_minutes[rows].min(axis=0, initial=120) / 60
    metered, mains = (
        float((table.sum(axis=0) * hours).sum()) / 1000
        for table in (counted_once(house, watts), watts[rows])
    )
    keys = tuple(usage.keys[row] for row in sorted(rows))
    return MeteredShare(keys, not is_dark.all(), int(compared.sum()), metered, mains)


def _totals_and_dark_hours(house: House, watts: Watts) -> tuple[list[int], Mask]:
    """Return the rows of the totals, and whether each clock hour is free of generation."""
    usage = house.usage
    generating = np.zeros(watts.shape[1:], np.bool_)
    totals, days_observed = [], np.zeros(watts.shape[2])
    for each in house.mains:
        row = usage.keys.index(each.key)
        days = usage.observed[row].sum(axis=0)
        profile = ratio(np.abs(watts[row]).sum(axis=0), days)
        if each.kind is Kind.GENERATION or _is_dark_at_night(profile):
            generating |= np.abs(watts[row]) > _GENERATING_W
        elif each.channel.has_power:
            generating |= watts[row] < -_GENERATING_W
            totals.append(row)
        days_observed = np.maximum(days_observed, days)
    return totals, generating.sum(axis=0) <= _GENERATING_DAYS * days_observed


def _is_dark_at_night(profile: Floats) -> bool:
    """Whether 24 hourly watts look like solar panels. A house itself always draws something."""
    return bool(profile[_NIGHT].max() < _DARK_SHARE * profile[_MIDDAY].mean())


def _adding_up(house: House, rows: list[int], watts: Watts, hours: Mask) -> list[int]:
    """Return those of these rows of totals that, added up, count each watt once."""
    meters = _meters({row: " ".join(words(house.appliances[row].name)) for row in rows})
    loads = {name: watts[own].sum(axis=0)[hours].astype(np.float64) for name, own in meters.items()}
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
