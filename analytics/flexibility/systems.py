"""Systems: an air conditioner or a heat pump, and the air handler that runs when it does.

A furnace's fan also runs for gas heat, and a house may have two systems. So the readings, and not
the names, say which air handler goes with which compressor, and how much of its load.
"""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from ..model.arrays import Floats
from ..model.house import House
from .rating import Rating
from .thermostats import AIR_HANDLER, HEATING_AND_COOLING

Systems = Mapping[str, Mapping[str, float]]
"""By the keys of a compressor and then of its air handlers, their watts for each watt of its."""

RUNNING_SHARE = 0.1  # of running power, over an hour. Less is a crankcase heater, or the controls.
LEAST_EXPLAINED = 0.5  # of the variance in an air handler's hours, on the compressor's days
LEAST_OWN_SHARE = 0.2  # of what is explained. Less is another system that feels the same weather.


def find_systems(house: House) -> Systems:
    """Return the air handlers that follow each heating or cooling load, if any do."""
    end_uses = {each.key: each.end_use.name for each in house.loads_with_power if each.end_use}
    compressors = [key for key, each in end_uses.items() if each in HEATING_AND_COOLING]
    systems: dict[str, dict[str, float]] = {}
    for handler in (key for key, each in end_uses.items() if each == AIR_HANDLER):
        apart = [
            key
            for key in compressors
            if key not in house.containers(handler) and handler not in house.containers(key)
        ]
        for key in apart:
            if watts_per_watt := _following(house, handler, key, apart):
                systems.setdefault(key, {})[handler] = watts_per_watt
    return systems


def _following(house: House, handler: str, compressor: str, compressors: list[str]) -> float:
    """Return the handler's watts for each of the compressor's, or 0 if it does not follow it.

    It is a regression of the handler's hours on all the compressors', on the days that this ran.
    """
    own, handler_watts = house.usage.mean_watts(compressor), house.usage.mean_watts(handler)
    rating = Rating.of(house, compressor)
    is_running = own > rating.standby_watts + RUNNING_SHARE * rating.running_watts
    hours = is_running.any(axis=1, keepdims=True) & np.isfinite(own + handler_watts)
    watts: Floats = handler_watts[hours].astype(np.float64)
    if not hours.any() or not np.ptp(watts):
        return 0
    loads = np.nan_to_num([house.usage.mean_watts(key)[hours] for key in compressors])
    slopes, residual = nnls(np.column_stack([*loads, np.ones_like(watts)]), watts)
    explained, at = slopes[:-1] * loads.sum(axis=1), compressors.index(compressor)
    fits = 1 - residual**2 / len(watts) / watts.var() >= LEAST_EXPLAINED
    return float(slopes[at]) if fits and explained[at] >= LEAST_OWN_SHARE * explained.sum() else 0
