"""Where a house's energy goes, with a part counted once. It needs only the usage matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, ratio
from ..model.days import DaySelection
from ..model.house import House
from ..model.usage import Usage
from ..model.use import counted_once as counted_once


def own_kwh(house: House) -> Floats:
    """Return each channel's kWh over the whole record, as `counted_once` shares them out."""
    return counted_once(house, house.usage.energy_wh).sum(axis=(1, 2), dtype=np.float64) / 1000


def hourly_watts(usage: Usage) -> NDArray[np.float32]:
    """Return channels × days × 24 mean watts, with 0 in the hours that were not observed."""
    return usage.energy_wh * usage.observed * 60 / usage.known_minutes.clip(1)


@dataclass(frozen=True, eq=False)
class AverageDay:
    """Mean watts at each clock hour, over the minutes in which a channel is known."""

    keys: tuple[str, ...]  # the appliances that have watts, largest first
    watts: Floats  # appliances × 24, counted once


def average_day(house: House, days: DaySelection) -> AverageDay:
    """Return the house's mean watts at each clock hour of the selected days."""
    usage, selected = house.usage, days.mask(house)
    energy_wh, minutes = (
        table.compress(selected, axis=1).sum(axis=1, dtype=np.float64)
        for table in (usage.energy_wh, usage.known_minutes)
    )
    channels = ratio(60 * energy_wh, minutes)
    own = counted_once(house, np.nan_to_num(channels)).astype(np.float64)
    powered = [usage.keys.index(each.key) for each in house.loads_with_power]
    rows = sorted(powered, key=lambda row: -own[row].sum())
    return AverageDay(tuple(usage.keys[row] for row in rows), own[rows])
