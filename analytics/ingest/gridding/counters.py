"""A running total of energy to the load between its readings, past resets and false values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..meaning import Feed
from ..stream import HOUR, MINUTE, SECOND, Times, Values

_MOST_WATTS = 50_000  # A faster rise is a false reading or another meter.
_DIP = 0.9  # A total that keeps this much of itself has wobbled, not started again.
_LONGEST = limits.LONGEST_RISE_SECONDS * SECOND
_IDLE_WATTS = 5  # So little may be spread over a silence of any length.
_BURST_WATTS = 2_000


class Spans(NamedTuple):
    edges: Times
    watts: Values  # from each edge to the next
    watt_hours: float  # these three leave out what the carried readings had already shown
    resets: int
    faults: int
    tail: NDArray[np.intp]  # the readings that the next ones may need


def counter_spans(times: Times, raw: Values, carried: int, feed: Feed) -> Spans:
    """`raw` is in watt-hours, with NaN for "unavailable"."""
    rows = np.arange(len(raw))
    blind = np.isnan(raw)
    totals = raw[np.maximum.accumulate(np.where(blind, 0, rows))]
    keep, restarts, settled = _sift(times, totals, blind, feed)
    faults = int((~keep[carried:]).sum())
    rows, edges, totals = rows[keep], times[keep], totals[keep]

    lengths, rises = np.diff(edges), np.diff(totals)
    rises = np.where(restarts[rows[1:]], totals[1:], rises)
    rises = rises if feed.is_mains else rises.clip(0)
    watts = rises * HOUR / lengths
    too_fast = np.abs(rises) * HOUR / lengths.clip(MINUTE) > _MOST_WATTS
    is_new = rows[1:] >= carried
    energy = float(np.nansum(rises[is_new & ~too_fast]))
    faults += int((too_fast & is_new).sum())
    watts[too_fast] = np.nan

    # The last minute may be only part known, and the last fall may yet prove to be a fault.
    kept_from = (edges[-1] - feed.memory) // MINUTE * MINUTE
    last_minute = int(np.searchsorted(edges, kept_from, "right")) - 1
    start = rows[max(min(last_minute, int(np.searchsorted(rows, settled))) - 2, 0)]
    while start > 0 and blind[start]:
        start -= 1

    watched = ~blind[rows[:-1]] & feed.change_only
    watts[(lengths > _LONGEST) & (np.abs(watts) > _IDLE_WATTS) & ~watched] = np.nan
    # A change-only total stood still through its silence: the rise came just before the row.
    late = np.flatnonzero(watched & (lengths > 1.1 * HOUR) & (watts > 0) & (watts < _BURST_WATTS))
    bursts = (rises[late] / _BURST_WATTS * HOUR).clip(MINUTE).astype(np.int64)
    watts[late] = rises[late] * HOUR / bursts
    edges, watts = np.insert(edges, late + 1, edges[late + 1] - bursts), np.insert(watts, late, 0)
    resets = int(restarts[carried:].sum())
    return Spans(edges, watts, energy, resets, faults, np.arange(start, len(raw)))


def _sift(
    times: Times, totals: Values, blind: NDArray[np.bool_], feed: Feed
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], int]:
    """Which readings are true, which start again from zero, and how many no later one can upset."""
    size = len(totals)
    keep, restarts, settled = np.ones(size, np.bool_), np.zeros(size, np.bool_), size
    changes = np.append(np.flatnonzero(np.diff(totals) != 0) + 1, size)
    falls = np.flatnonzero(np.diff(totals) < 0) + 1

    def is_too_fast(rise: float, row: int) -> bool:
        return bool(rise * HOUR / max(times[row] - times[row - 1], MINUTE) > _MOST_WATTS)

    done = 0
    for fall in falls.tolist():
        if fall < done:
            continue
        level, low = totals[fall - 1], totals[fall]
        after = int(changes[np.searchsorted(changes, fall, "right")])  # the next other value
        if fall > 1 and low >= totals[fall - 2] and is_too_fast(level - low, fall - 1):
            keep[fall - 1] = False  # a spike
        elif low >= _DIP * level or level < 0:
            # A wobble counts for nothing, but mains run backwards when the house exports.
            if not feed.is_mains and after < size and totals[after] >= level:
                keep[fall : (done := after)] = False
            elif after == size:
                settled = fall - 1
        elif after == size:
            restarts[fall], settled = True, fall - 1
        elif totals[after] >= level and (
            blind[fall - 1]
            or times[after] - times[fall] <= HOUR
            or is_too_fast(totals[after] - low, after)
        ):
            keep[fall : (done := after)] = False  # a false zero
        else:
            restarts[fall] = True
    return keep, restarts, settled
