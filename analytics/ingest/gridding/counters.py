"""Derives power from a running total of energy, allowing for resets and false readings."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Mask
from ...model.channels import LONGEST_REST_MINUTES, Kind
from ..base import limits
from ..base.faults import Fault
from ..base.series import HOUR, MINUTE, SECOND, Times, Values
from ..inference.sensor import Sensor
from .dips import last_possible_recovery, mend, recovery

_MOST_WATTS = 50_000  # A faster rise is a false reading or another meter.
_WOBBLE_SHARE = 0.9  # A total that keeps this much of itself has wobbled, not started again.
_DIP_SHARE = 0.25  # One that keeps less has started again, unless its next value is back.
_LONGEST_RISE = limits.LONGEST_RISE_SECONDS * SECOND
_IDLE_WATTS = 5  # So little may be spread over a silence of any length.
_BURST_WATTS = 2_000  # the load assumed for a rise that a change-only log reports after a silence
_HEAD_READINGS = 60  # A total that stands still for longer was no false reading.
_SILENCE = 1.1 * HOUR  # longer than between hourly rows


class CounterLoad(NamedTuple):
    """The load that a counter shows, which is level from each of its true readings to the next."""

    edges: Times
    watts: Values  # from each edge to the next
    watt_hours: float  # these three leave out what the carried readings had already shown
    resets: int
    faults: Counter[Fault]
    tail: NDArray[np.intp]  # the readings that the next ones may need


def counter_load(times: Times, raw: Values, carried: int, sensor: Sensor) -> CounterLoad:
    """Return the load between the readings of a counter.

    `times` are in milliseconds, and `raw` in watt-hours with NaN for "unavailable". The first
    `carried` readings are the tail of an earlier call, and are not counted again.
    """
    rows = np.arange(len(raw))
    unavailable = np.isnan(raw)
    totals = raw[np.maximum.accumulate(np.where(unavailable, 0, rows))]
    keep, restarts, dips, settled = _classify_falls(times, totals, unavailable, sensor)
    faults = Counter({Fault.COUNTER_FAULT: int((~keep & ~unavailable)[carried:].sum())})
    faults[Fault.COUNTER_DIP] = int((dips & ~unavailable)[carried:].sum())
    rows, edges, totals = rows[keep], times[keep], totals[keep]

    lengths, rises = np.diff(edges), np.diff(totals)
    rises = np.where(restarts[rows[1:]], totals[1:], rises)
    rises = rises if sensor.is_mains else rises.clip(0)
    watts = rises * HOUR / lengths
    too_fast = np.abs(rises) * HOUR / lengths.clip(MINUTE) > _MOST_WATTS
    is_new = rows[1:] >= carried
    energy = float(np.nansum(rises[is_new & ~too_fast]))
    faults[Fault.COUNTER_FAULT] += int((too_fast & is_new).sum())
    watts[too_fast] = np.nan

    start = _tail_start(edges, rows, settled, unavailable | dips, sensor)
    watched = ~unavailable[rows[:-1]] & sensor.change_only
    is_late = (lengths > _LONGEST_RISE) & (np.abs(watts) > _IDLE_WATTS) & ~watched
    is_late |= (lengths > LONGEST_REST_MINUTES * MINUTE) & ~watched
    watts[is_late] = np.nan
    faults[Fault.LATE_RISE] = int((is_late & is_new & (rises != 0)).sum())
    resets = int(restarts[carried:].sum())
    tail = np.arange(start, len(raw))
    return CounterLoad(*_with_bursts(edges, watts, rises, watched), energy, resets, faults, tail)


def counter_head(times: Times, raw: Values, at_least: int, sensor: Sensor) -> int:
    """Return the last of a counter's first readings whose verdict earlier ones could change."""
    unavailable = np.isnan(raw)
    totals = raw[np.maximum.accumulate(np.where(unavailable, 0, np.arange(len(raw))))]
    recovered = 0 if sensor.kind is Kind.NET_TOTAL else last_possible_recovery(times, totals)
    keep, _, dips, _ = _classify_falls(times, totals, unavailable, sensor)
    rises = np.flatnonzero(keep[1:] & (np.diff(totals) > 0)) + 1
    # It may begin with a false zero or a spike, which only its next values show.
    settled = rises[1] if len(rises) > 1 and rises[1] <= _HEAD_READINGS else 0
    true = np.flatnonzero(keep & ~unavailable & ~dips)
    later = true[true >= max(at_least + 1, settled, recovered)]
    return int(later[0]) if len(later) else len(raw) - 1


def without_repeated_hour(times: Times, totals: Values, conflicts: Times) -> tuple[Times, Values]:
    """Drop the hour that autumn repeats from readings whose zone is unknown.

    `conflicts` are the times that have several totals. The mean of two passes would leap as the
    hour begins and ends, where without them the energy is spread over the hour.
    """
    if len(hours := np.unique(conflicts // HOUR)) != 1:
        return times, totals
    inside = times // HOUR == hours[0]
    has_two_passes = (np.diff(totals[inside]) < 0).sum() > 1 and not inside.all()
    return (times[~inside], totals[~inside]) if has_two_passes else (times, totals)


def _tail_start(
    edges: Times, rows: NDArray[np.intp], settled: int, is_no_start: Mask, sensor: Sensor
) -> int:
    """Return the first reading that the next call needs. `rows` are the true ones, at `edges`."""
    # The last minute may be only part known, and the last fall may yet prove to be a fault.
    kept_from = (edges[-1] - sensor.tail_ms) // MINUTE * MINUTE
    last_minute = int(np.searchsorted(edges, kept_from, "right")) - 1
    start = rows[max(min(last_minute, int(np.searchsorted(rows, settled))) - 2, 0)]
    while start > 0 and is_no_start[start]:
        start -= 1
    return int(start)


def _with_bursts(edges: Times, watts: Values, rises: Values, watched: Mask) -> tuple[Times, Values]:
    """Return the edges and watts with each rise after a silence moved to just before its row.

    A change-only total that was `watched`, and not unavailable, stood still through its silence.
    """
    lengths = np.diff(edges)
    late = np.flatnonzero(watched & (lengths > _SILENCE) & (watts > 0) & (watts < _BURST_WATTS))
    bursts = (rises[late] / _BURST_WATTS * HOUR).clip(MINUTE).astype(np.int64)
    watts[late] = rises[late] * HOUR / bursts
    return np.insert(edges, late + 1, edges[late + 1] - bursts), np.insert(watts, late, 0)


def _classify_falls(
    times: Times, totals: Values, unavailable: Mask, sensor: Sensor
) -> tuple[Mask, Mask, Mask, int]:
    """Judge each fall of a total as a spike, a wobble, a dip, a false zero or a reset.

    Return whether each reading is true, whether it starts again from zero, whether it is in a dip,
    and the number of readings whose verdict no later one can change. Dips are mended in `totals`.
    """
    size = len(totals)
    keep, restarts, settled = np.ones(size, np.bool_), np.zeros(size, np.bool_), size
    dips, done = np.zeros(size, np.bool_), 0
    changes = np.append(np.flatnonzero(np.diff(totals) != 0) + 1, size)
    falls = np.flatnonzero(np.diff(totals) < 0) + 1

    def is_too_fast(rise: float, row: int) -> bool:
        return bool(rise * HOUR / max(times[row] - times[row - 1], MINUTE) > _MOST_WATTS)

    def is_dip(fall: int, may_restart: bool) -> bool:
        """Mend the total if it comes back, by a way that a restarted one could not."""
        nonlocal done, settled
        back, is_open = recovery(times, totals, fall)
        settled = min(settled, fall - 1) if is_open else settled
        if back is None:
            return False
        jump = totals[back] - totals[back - 1]
        if may_restart and not (is_too_fast(totals[fall], fall) or is_too_fast(jump, back)):
            return False
        if (
            sensor.is_mains and jump < totals[fall - 1] - totals[fall]
        ):  # It exported, and then used.
            return False
        mend(totals, fall, back)
        dips[fall : (done := back)] = True
        return True

    for fall in falls.tolist():
        if fall < done:
            continue
        level, low = totals[fall - 1], totals[fall]
        after = int(changes[np.searchsorted(changes, fall, "right")])  # the next other value
        if fall > 1 and low >= totals[fall - 2] and is_too_fast(level - low, fall - 1):
            keep[fall - 1] = False  # a spike
        elif low >= _WOBBLE_SHARE * level or level < 0:
            # A wobble counts for nothing, but mains run backwards when the house exports.
            if not sensor.is_mains and after < size and totals[after] >= level:
                keep[fall : (done := after)] = False
            elif after == size:
                settled = min(settled, fall - 1)
            elif not sensor.is_mains or (sensor.kind is not Kind.NET_TOTAL and totals[after] > low):
                is_dip(fall, may_restart=False)
        elif after == size:
            restarts[fall], settled = True, min(settled, fall - 1)
        elif totals[after] >= level and (
            unavailable[fall - 1]
            or times[after] - times[fall] <= HOUR
            or is_too_fast(totals[after] - low, after)
        ):
            keep[fall : (done := after)] = False  # a false zero
        else:
            may_dip = low >= _DIP_SHARE * level and not sensor.is_mains
            restarts[fall] = not (may_dip and is_dip(fall, may_restart=True))
    return keep, restarts, dips, settled
