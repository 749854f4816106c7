"""An appliance's standby and full power, from the hourly usage matrix of its whole record."""

from dataclasses import dataclass

import numpy as np

from ..model.house import House

# Of its time on. A long reading is a mean over some time off too, so few show the full power.
FULL_POWER_QUANTILE = 0.95


@dataclass(frozen=True)
class Rating:
    """What an appliance draws while it is off, and what it draws above that when flat out."""

    standby_watts: float
    full_watts: float

    @classmethod
    def of(cls, house: House, key: str) -> "Rating":
        """Return an appliance's rating. One with no watts has 0 for both."""
        usage, row = house.usage, house.usage.keys.index(key)
        watt_minutes = usage.energy_wh[row] * 60.0
        known, on_minutes = usage.known_minutes[row], usage.on_minutes[row]
        on, off = on_minutes > 0, (on_minutes == 0) & (known > 0)
        standby = max(float(np.median(watt_minutes[off] / known[off])), 0) if off.any() else 0.0
        if not on.any():
            return cls(standby, 0)
        watts = (watt_minutes[on] - standby * known[on]) / on_minutes[on]
        weights = on_minutes[on].astype(np.float64)
        full = np.quantile(watts, FULL_POWER_QUANTILE, weights=weights, method="inverted_cdf")
        return cls(standby, float(full))
