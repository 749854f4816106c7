"""How often two large loads run at the very same time, and the peak that they then make.

They need not be linked: an oven and a dryer that meet by chance load a feeder just the same.
Coarse readings are means, in which real homes' loads meet less often, and at lower peaks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model import clock
from ..model.arrays import Counts, Mask, Watts, ratio
from ..model.house import Appliance, House
from .measures import wilson_interval

LARGE_W = 1000  # of full power
_MOST_LOADS = 8
_FULL_POWER_QUANTILE = 0.95  # of the minutes on, so that a spike does not count
_RUNNING_SHARE = 0.5  # of full power. Below it, a washer's drum turns but its heater is off.
# A washer heats for a fifth of its time, so its hours average far less than its full power.
_CANDIDATE_W, _CANDIDATE_QUANTILE = 300, 0.9

COLUMNS = {
    "first": "str",
    "second": "str",
    "days_together": "int64",
    "days_observed": "int64",
    **dict.fromkeys(("chance", "chance_low", "chance_high"), "float64"),
    **dict.fromkeys(("peak_kw", "peak_low_kw", "peak_high_kw", "highest_kw"), "float64"),
}


@dataclass(frozen=True, eq=False)
class Meetings:
    """The clock hours in which two large loads ran in the same step, over the whole record."""

    first: str  # keys; the first has the greater full power
    second: str
    days: Counts  # of each such hour, as an index among the house's days
    hours: Counts
    peak_w: Watts  # the most that the two drew together in that hour


def find_meetings(house: House) -> tuple[Meetings, ...]:
    """Return the meetings of every two large loads, unless one is part of the other."""
    running = {}
    for each in _candidates(house):
        watts = house.readings.resolved(each.key, house.start, house.end, house.step)
        on = watts[each.is_on(watts)]
        if len(on) and (full_w := float(np.quantile(on, _FULL_POWER_QUANTILE))) >= LARGE_W:
            minutes = np.flatnonzero(watts >= _RUNNING_SHARE * full_w)
            running[each.key] = full_w, minutes + house.start, watts[minutes]
    largest = sorted(running, key=lambda key: -running[key][0])
    return tuple(
        Meetings(a, b, *_by_hour(house, *running[a][1:], *running[b][1:]))
        for a, b in combinations(largest, 2)
        if a not in house.containers(b) and b not in house.containers(a)
    )


def coincidence_table(
    house: House, meetings: Sequence[Meetings], days: Mask, hours: Sequence[int] = ()
) -> pd.DataFrame:
    """Return a row for each two large loads, with the greatest chance × peak first.

    `days` is a mask over the house's days, and no `hours` means all. A day counts if both loads
    were observed in at least half of those hours.
    """
    chosen, rows = list(hours or range(clock.HOURS)), []
    for pair in meetings:
        both = house.usage.observed[[house.usage.keys.index(k) for k in (pair.first, pair.second)]]
        counted = days & (2 * both[:, :, chosen].all(axis=0).sum(axis=1) >= len(chosen))
        if not (observed := int(counted.sum())):
            continue
        wanted, peaks = counted[pair.days] & np.isin(pair.hours, chosen), np.zeros(len(days))
        np.maximum.at(peaks, pair.days[wanted], pair.peak_w[wanted] / 1000)
        peaks = peaks[peaks > 0]
        kw = np.quantile(peaks, [0.5, 0.1, 0.9, 1]) if len(peaks) else np.full(4, np.nan)
        chance = len(peaks) / observed, *map(float, wilson_interval(len(peaks), observed))
        rows.append((pair.first, pair.second, len(peaks), observed, *chance, *kw))
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    risk = (table["chance"] * table["peak_kw"]).fillna(0).to_numpy()
    return table.take(np.argsort(-risk, kind="stable")).reset_index(drop=True)


def _candidates(house: House) -> list[Appliance]:
    """Return the loads whose hours show that they may be large, so that few minutes are read."""
    usage, found = house.usage, []
    for each in house.loads_with_power:
        row = usage.keys.index(each.key)
        on = usage.on[row]
        watts = ratio(60 * usage.energy_wh[row][on], usage.on_minutes[row][on])
        if len(watts) and np.quantile(watts, _CANDIDATE_QUANTILE) >= _CANDIDATE_W:
            found.append((float(usage.energy_wh[row][on][watts >= _CANDIDATE_W].sum()), each))
    return [each for _, each in sorted(found, key=lambda pair: -pair[0])[:_MOST_LOADS]]


def _by_hour(
    house: House, a: NDArray[np.intp], a_watts: Watts, b: NDArray[np.intp], b_watts: Watts
) -> tuple[Counts, Counts, Watts]:
    """Return the day, hour and peak of each clock hour in which two sets of minutes meet."""
    minutes, in_a, in_b = np.intersect1d(a, b, assume_unique=True, return_indices=True)
    slots = clock.wall_minutes(minutes, house.timezone) // 60
    starts = np.flatnonzero(np.diff(slots, prepend=slots[:1] - 1))
    days, hours = np.divmod(slots[starts], clock.HOURS)
    peaks = np.maximum.reduceat(a_watts[in_a] + b_watts[in_b], starts)
    return days - house.usage.days.start, hours, peaks
