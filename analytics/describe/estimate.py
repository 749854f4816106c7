"""Estimated heating and cooling load, from a house's use and the temperature alone.

Whatever shows these figures must call them estimated. No other appliance is guessed from a total.
"""

from dataclasses import replace

import numpy as np

from ..model.arrays import Floats, known_mean, ratio
from ..model.clock import HOURS
from ..model.house import House
from .response import WEAK_FIT, Response, Side, response_of
from .use import Use

_FLOOR = 0.05  # the quantile of an hour's use that is taken to run in any weather
BALANCE_DOUBT_C = 3  # by which a home's balance point may differ from the usual one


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
    if response.is_assumed:  # An hour may then be heated or cooled on every day.
        floor = floor.clip(max=daily.floor_watts)
    sides = len(added_kwh)
    profiles = weights[:sides].clip(0)
    profiles = 1000 * ratio(profiles, profiles.sum(axis=1, keepdims=True), 0)  # W for each kWh
    other = (design[:, sides:] @ weights[sides:] - floor).clip(0)
    if response.is_assumed and response.slopes[0].side == "cooling":
        # Evenings are cooled on the mildest of its days too, which their slopes do not show.
        # So half of the energy is spread as the use itself is.
        usual = (known_mean(use.watts[response.is_fitted], axis=0) - floor).clip(0)
        profiles = (profiles + 1000 * ratio(usual, np.nansum(usual), 0)) / 2
        other = (usual - profiles * added_kwh[0][response.is_fitted].mean()).clip(0)
    expected = design.T[:sides, :, None] * profiles[:, None, :]
    shared = ratio(expected, expected.sum(axis=0) + other, 0) * (use.watts - floor).clip(0)
    return {each.side: watts for each, watts in zip(response.slopes, shared, strict=True)}


def estimate_bounds(house: House, use: Use, response: Response) -> list[dict[Side, Floats]]:
    """Return the least and the most that `estimated_load` might be, or nothing if it is sound.

    An assumed balance point may be some degrees off. A weak fit misses what is switched by hand,
    or follows other weather: that may be all but what is always on, wherever it finds any.
    """
    is_weak = bool(response.slopes) and response.r_squared < WEAK_FIT
    if not (is_weak or response.is_assumed):
        return []
    doubt = BALANCE_DOUBT_C * response.is_assumed
    least, most = (estimated_load(house, use, _widened(response, by)) for by in (-doubt, doubt))
    if is_weak:
        varying = (use.watts - response.daily.floor_watts).clip(0)
        most = {side: np.sign(watts) * varying for side, watts in most.items()}
    return [least, most]


def _widened(response: Response, by_c: float) -> Response:
    """Return it with heating and cooling that begin in weather so many degrees milder."""
    slopes = (
        replace(each, balance_c=each.balance_c + (by_c if each.side == "heating" else -by_c))
        for each in response.slopes
    )
    return replace(response, slopes=tuple(slopes))
