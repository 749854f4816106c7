"""What readings show of their kind: the sun's arc, the weather's drift, a total's rises.

Each function takes means over equal slots of time, with NaN where there is no reading.
"""

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Floats, ratio
from ..base.series import HOUR, Times, Values

IDLE_WATTS = 20  # Less is standby, or a clamp's noise.
_HOURS = np.arange(24)

_DARK_HOURS = 5  # Even a northern summer has so long a night.
_MIDDAY, _EVENING = slice(10, 15), slice(18, 21)
_DARK_SHARE = 0.03  # of the peak: what an inverter may draw or show at night
_SOLAR_WATTS = 200  # One balcony panel reaches this, and a solar heater's pump does not.
_SUNNY_SHARE = 0.8  # of the hours around noon, as snow may cover the panels on some days
_ARC_CORRELATION = 0.97  # of the mean day with half a sine wave
_PARTIAL_SHARE = 0.25  # of the daylight is spent well under the day's peak. A load is on or off.

_DRIFT_HOURS = 12  # A load can warm up or cool down for nearly as long.
_DRIFT_CORRELATION = 0.85  # of each hour's mean with the next
_DRIFT_JUMP = 0.3  # of the range: the most by which weather moves from one row to the next
_RESTING_SHARE = 0.25  # A load spends more of its time than this at its lowest.

_SWITCHES = 100  # A load's largest changes are those that must show in a total,
_SHOWN = (0.5, 2)  # at about their own size: other loads may switch at the same time.
_LOSSES = 0.85  # A total may read this much of its loads' sum, as no two meters agree.
_COVERED_SHARE = 0.95  # of the slots, as their clocks differ too
_SHARED_USE = 1 / 3  # Two registers of one meter share no more of the smaller one's energy.


def slot_means(times: Times, values: Values, edges: Times, is_held: bool = False) -> Floats:
    """Return the mean value between each of the evenly spaced `edges` and the next.

    `is_held` says that each value lasts until the next row, however long that is.
    """
    if is_held:
        areas = np.append(0, np.cumsum(values[:-1] * np.diff(times)))
        return np.asarray(np.diff(np.interp(edges, times, areas, np.nan, np.nan)) / np.diff(edges))
    rows = np.searchsorted(times, edges)
    return ratio(np.diff(np.append(0, np.cumsum(values))[rows]), np.diff(rows))


def mean_day(values: Values, hours: NDArray[np.int64]) -> Floats:
    """Return the mean at each of the 24 hours, given each slot's hour of the day."""
    known = np.isfinite(values)
    return ratio(np.bincount(hours[known], values[known], 24), np.bincount(hours[known], None, 24))


def stops_at_night(watts: Floats, hours: NDArray[np.int64]) -> bool:
    """Return whether the same hours of every day show next to nothing, on whatever clock."""
    day = np.nan_to_num(mean_day(np.abs(watts), hours))
    is_dark = day <= max(_DARK_SHARE * day.max(), 1)
    return bool(np.convolve(np.tile(is_dark, 2), np.ones(_DARK_HOURS)).max() == _DARK_HOURS)


def is_by_daylight(watts: Floats, hours: NDArray[np.int64]) -> bool:
    """Return whether power stops at night and fades by the evening, as a day tariff does not."""
    day = np.nan_to_num(mean_day(np.abs(watts), hours))
    return stops_at_night(watts, hours) and bool(day[_EVENING].mean() < day[_MIDDAY].mean() / 3)


def solar_noon(watts: Floats, hours: NDArray[np.int64]) -> float | None:
    """Return the hour around which power follows the sun's arc, or None if it does not."""
    size = np.abs(watts)
    day = mean_day(size, hours)
    if not np.nanmax(day, initial=0) >= IDLE_WATTS or not stops_at_night(watts, hours):
        return None
    day, peak = np.nan_to_num(day), np.nanmax(size)
    noon = np.angle(day @ np.exp(2j * np.pi * _HOURS / 24)) * 12 / np.pi % 24
    from_noon = np.abs((_HOURS - noon + 12) % 24 - 12)
    arcs = [np.cos(np.pi / 2 * (from_noon / half_day).clip(max=1)) for half_day in range(4, 10)]
    midday = size[(from_noon[hours] < 2) & np.isfinite(size)]
    lit = size[size > _DARK_SHARE * peak]
    is_solar = (
        peak >= _SOLAR_WATTS
        and np.corrcoef(day, arcs)[0, 1:].max() > _ARC_CORRELATION
        and np.count_nonzero(midday > _DARK_SHARE * peak / 3) > _SUNNY_SHARE * len(midday)
        and (lit < 0.6 * np.quantile(lit, 0.9)).mean() > _PARTIAL_SHARE
    )
    return float(noon + 0.5) if is_solar else None


def drifts(times: Times, values: Values) -> bool:
    """Return whether raw readings wander slowly up and down, and neither switch nor rest."""
    span, changes = np.ptp(values), np.diff(values)
    if np.ptp(times) < _DRIFT_HOURS * HOUR or not (changes < 0).any() or not (changes > 0).any():
        return False
    if (values <= values.min() + span / 50).mean() > _RESTING_SHARE:
        return False
    if np.quantile(np.abs(changes[changes != 0]), 0.95) > _DRIFT_JUMP * span:
        return False
    hourly = slot_means(times, values, np.arange(times[0], times[-1], HOUR))
    hourly = hourly[np.isfinite(hourly)]
    return bool(np.mean(np.diff(hourly) ** 2) < 2 * (1 - _DRIFT_CORRELATION) * hourly.var())


def covers(total: Floats, loads: Floats) -> bool:
    """Return whether a total is seldom below the sum of its loads."""
    is_below = total < _LOSSES * loads - IDLE_WATTS
    in_use = np.isfinite(total) & (loads > IDLE_WATTS)
    return bool(is_below[in_use].sum() <= (1 - _COVERED_SHARE) * in_use.sum())


def take_turns(first: Floats, second: Floats) -> bool:
    """Return whether one rests while the other runs, as two tariffs or import and export do."""
    smaller = first if np.nansum(first) < np.nansum(second) else second
    # Weighted to its high slots, as a dull hour has both imports and exports.
    shared = np.nansum(np.minimum(first, second) * smaller)
    return bool(shared < _SHARED_USE * np.nansum(smaller**2))


def rises_with(total: Floats, load: Floats) -> bool | None:
    """Return whether a total moves by as much as a load when that switches.

    It is None if the load is too small or too steady to show among the total's other changes.
    """
    own, whole = np.diff(load), np.diff(total)
    known = np.flatnonzero(np.isfinite(whole) & (np.abs(own) > IDLE_WATTS))
    if len(known) < 2:
        return None
    largest = known[np.argsort(np.abs(own[known]))[-_SWITCHES:]]
    switches = largest[np.abs(own[largest]) >= np.median(np.abs(own[largest[-5:]])) / 4]
    shares = whole[switches] / own[switches]
    share = np.median(shares)
    margin = 4 * np.median(np.abs(shares - share)) / np.sqrt(len(shares))  # two standard errors
    if share + margin < _SHOWN[0]:
        return False
    return True if _SHOWN[0] < share < _SHOWN[1] and margin < share / 2 else None
