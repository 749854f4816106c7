"""When a cluster's appliances are used, and how much they draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Mask, ratio
from ..model.house import House

MAIN_HOUR = 0.6  # of the busiest hour's share of days on


@dataclass(frozen=True)
class ClusterUse:
    """A cluster's use. Both amounts are None if no member gives watts, or none was ever on."""

    hours: tuple[int, ...]  # its main hours, of which there are none if it was never on
    kw: float | None  # the mean draw of the members that are on, over the hours in which any is
    kwh_a_day: float | None  # that energy, over the days' worth of hours with any member observed
    is_steady: bool = False  # It has no hours only because it draws the same all day, as a router.


def cluster_use(house: House, selected: Mask, members: Sequence[str]) -> ClusterUse:
    """Return the use of the appliances with these keys, on the days in a mask over the house's."""
    usage = house.usage
    rows = [usage.keys.index(key) for key in members]
    on, observed = (table[rows].compress(selected, axis=1) for table in (usage.on, usage.observed))
    if not on.any():
        return ClusterUse((), None, None, house.steady_keys.issuperset(members))
    share_on = ratio(on.sum(axis=1), observed.sum(axis=1), empty=0).mean(axis=0)
    hours = tuple(np.flatnonzero(share_on >= MAIN_HOUR * share_on.max()).tolist())

    powered = {key for key in members if house[key].channel.has_power}
    if not powered:
        return ClusterUse(hours, None, None)
    # A circuit's energy already holds that of its parts.
    adds = [key in powered and powered.isdisjoint(house.containers(key)) for key in members]
    energy_wh = usage.energy_wh[np.compress(adds, rows)].compress(selected, axis=1)
    kwh = float((energy_wh * on[adds]).sum(dtype=np.float64)) / 1000
    days = float(observed.any(axis=0).mean(axis=1).sum())
    return ClusterUse(hours, kwh / int(on.any(axis=0).sum()), kwh / days)
