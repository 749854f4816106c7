"""Estimated heating and cooling load, from a house's use and the temperature alone.

Whatever shows these figures must call them estimated. No other appliance is guessed from a total.
"""

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.clock import HOURS
from ..model.house import House
from .response import Response, Side, response_of
from .use import Use

_FLOOR = 0.05  # the quantile of an hour's use that is taken to run in any weather


def estimated_load(house: House, use: Use, response: Response | None = None) -> dict[Side, Floats]:
    """Return the estimated watts of "heating" and "cooling", each as a table of days × 24.

    The days are those of `use.watts`, and NaN is an unknown use or temperature. A side is absent
    unless its slope is clear. `response` saves fitting one, where the caller has it already.

    Each clock hour is regressed on the response's daily terms, which tells when in the day each
    slope's energy is used. The hour's actual use is then shared out in those proportions. So the
    estimates never exceed the meter, and fall on a day when the house was shut up.
    """
    response = response or response_of(house, use)
    if response is None or not response.slopes:
        return {}
    daily = response.daily
    added_kwh = [each.kwh(daily.celsius) for each in response.slopes]
    darkness = daily.darkness * bool(response.darkness_kwh)
    design = np.column_stack([*added_kwh, np.ones(len(darkness)), darkness])
    weights, floor = np.zeros((design.shape[1], HOURS)), np.zeros(HOURS)
    for hour, watts in enumerate(use.watts.T):
        if (known := response.is_fitted & np.isfinite(watts)).any():
            weights[:, hour] = np.linalg.lstsq(design[known], watts[known])[0]
            floor[hour] = max(np.quantile(watts[known], _FLOOR), 0)
    sides = len(added_kwh)
    profiles = weights[:sides].clip(0)
    profiles = 1000 * ratio(profiles, profiles.sum(axis=1, keepdims=True), 0)  # W for each kWh
    expected = design.T[:sides, :, None] * profiles[:, None, :]
    other = (design[:, sides:] @ weights[sides:] - floor).clip(0)
    shared = ratio(expected, expected.sum(axis=0) + other, 0) * (use.watts - floor).clip(0)
    return {each.side: watts for each, watts in zip(response.slopes, shared, strict=True)}
