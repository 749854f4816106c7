"""The hours of event days in which a house lost power for a while, which would pass for a cut.

The rules for outages mark only what is sure. They leave a row that an outage partly covers, and
zeros on the total alone, twice in a day, or on the plugs of a house with no total.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..model.arrays import Mask
from ..model.channels import usual_step
from ..model.clock import HourSlots
from ..model.house import House

RARE_DAYS = 0.2  # Zeros, or new gaps, on a larger share of days are the meter's habit.
FEWEST_PLUGS = 2  # One alone at 0 may have been switched off for the event.


def power_cut_hours(house: House, totals: Sequence[str]) -> Mask:
    """Return days × 24: whether the power may have been off in part of an event day's hour.

    That is where all of the `totals` read 0, or with none all of the loads. Where rows are longer
    than a minute, it is also where they are all silent, and in the row on either side.
    """
    usage, keys = house.usage, totals or house.top_level_keys
    on_event_days, none = house.is_event_day[:, None], np.zeros(usage.observed.shape[1:], bool)
    if not totals and len(keys) < FEWEST_PLUGS:
        return none
    rows = [usage.keys.index(key) for key in keys]
    step = usual_step(house[key].channel.stretches for key in keys)
    most_days = RARE_DAYS * usage.observed[rows].any(axis=(0, 2)).sum()
    has_zero = usage.idle_minutes[rows].min(axis=0) > 0
    has_gap = usage.known_minutes[rows].max(axis=0) < 60
    # Zeros in most events are the house's answer to them, as with a battery.
    events = min(len(house.events), house.is_event_day.sum())
    is_answer = _days_with(has_zero & on_event_days) > max(events / 2, 1)
    zero_is_cut = not is_answer and _days_with(has_zero) <= most_days
    gap_is_cut = step > 1 and _days_with(has_gap & ~np.roll(has_gap, 1)) <= most_days
    if not ((has_zero & zero_is_cut | has_gap & gap_is_cut) & on_event_days).any():
        return none  # so most houses' minutes are never read

    hours = HourSlots.of(usage.days, house.timezone)
    is_off = np.ones(hours.end - hours.start, bool)
    for key in keys:
        watts = house.watts(key, hours.start, hours.end)
        is_off &= (watts == 0) & zero_is_cut | np.isnan(watts) & gap_is_cut
    return np.asarray((hours.total(maximum_filter1d(is_off, 2 * step - 1)) > 0) & on_event_days)


def _days_with(hours: Mask) -> int:
    return int(hours.any(axis=1).sum())
