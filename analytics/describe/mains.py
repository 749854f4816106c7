"""How much of the whole house's use the appliances' meters account for.

Generation is seldom metered as well as the rest, so the comparison keeps to the clock hours in
which there is none, where net and gross are the same.
"""

from dataclasses import dataclass

import numpy as np

from ..model.days import load_rows
from ..model.house import House
from ..model.meters import hourly_total, meters_of
from .energy import counted_once, hourly_watts

_METER_ERROR = 0.05  # how far the loads may exceed the mains before the two are not comparable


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
    meters = meters_of(house)
    rows = [usage.keys.index(key) for key in meters.totals]
    compared = meters.is_dark & usage.observed[load_rows(house)].any(axis=0) & bool(rows)
    compared &= usage.observed[rows].all(axis=0) & np.isfinite(hourly_total(house, meters))
    hours = compared * usage.known_minutes[rows].min(axis=0, initial=120) / 60
    metered, mains = (
        float((table.sum(axis=0) * hours).sum()) / 1000
        for table in (counted_once(house, watts), watts[rows])
    )
    generates = not meters.is_dark.all()
    return MeteredShare(meters.totals, generates, int(compared.sum()), metered, mains)
