"""A house's use in each hour, which peak days are ranked by. `describe.use` builds on it."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .channels import Kind
from .house import House
from .meters import Meters, hourly_total, meters_of


def hourly_use(house: House, meters: Meters | None = None) -> Floats:
    """Return days × 24 mean watts: of its meters, or else its loads' sum. NaN is unknown."""
    usage, meters = house.usage, meters or meters_of(house)
    if meters.totals:
        rows = [usage.keys.index(key) for key in meters.totals]
        return np.where(usage.observed[rows].all(axis=0), hourly_total(house, meters), np.nan)
    is_load = [each.kind is Kind.LOAD for each in house.appliances]
    is_known = usage.observed[is_load].any(axis=0) & bool(house.loads_with_power)
    watts = np.nan_to_num([usage.mean_watts(key) for key in usage.keys])
    return np.where(is_known, counted_once(house, watts).sum(axis=0, dtype=float), np.nan)


def counted_once(house: House, table: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return a table of energy or power by channel, less what each channel's parts account for.

    All but loads become 0, so that the rows add up to what the loads used. Where a container's
    meter was silent, its parts still count.
    """
    keys, own = house.usage.keys, table.copy()
    containers = {each.key: house.containers(each.key) for each in house.loads}
    in_parts: dict[str, NDArray[np.floating]] = {}
    for key in sorted(containers, key=lambda key: (-len(containers[key]), key)):  # innermost first
        row = keys.index(key)
        whole = table[row]
        if key in in_parts:
            whole = np.maximum(whole, in_parts[key])
            own[row] = whole - in_parts[key]
        for parent in containers[key][:1]:
            in_parts[parent] = whole + in_parts.get(parent, 0)
    own[[each.kind is not Kind.LOAD for each in house.appliances]] = 0
    return own
