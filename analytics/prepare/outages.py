"""Outages that a logger filled in, with zeros or with the last value, instead of leaving a gap.

A minute's verdict depends only on the minutes within REACH_MINUTES of it, so that an append finds
the same outages as one import would.
"""

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Mask, Watts
from ..model.channels import TOTAL_KINDS, Kind
from ..model.clock import MINUTES_A_DAY
from ..model.readings import FROZEN_MINUTES, HELD_MINUTES, CleanedReadings
from ..model.spans import Spans, true_spans

FROZEN_ROWS = 24  # six equal hourly rows can be a quiet night
CERTAIN_MINUTES = MINUTES_A_DAY  # no night is this long
_NEARBY_MINUTES = MINUTES_A_DAY  # how far to look for signs of what the mains meter can see
REACH_MINUTES = CERTAIN_MINUTES + _NEARBY_MINUTES + HELD_MINUTES
_FINE_W = 5  # a meter that never moves by this little rounds its readings
_BLIND_MINUTES = 15  # fewer can be meters that stop and start a little apart
_SUMMED_SHARE = 0.25  # of a total's minutes in use; in the rest, a load that was left out may be on
_SUM_TOLERANCE, _SUM_TOLERANCE_W = 0.001, 1  # for the rounding of a total that is a sum
# So many outages, and one in every so many minutes, put a total in doubt.
_FREQUENT_COUNT, _FREQUENT_MINUTES = 3, 14 * MINUTES_A_DAY


def find_outages(readings: CleanedReadings, start: int, end: int) -> Spans:
    """Return the spans from `start` to `end` in which mains and all loads read 0, or froze.

    A house without a total has none: there, all plugs at 0 is just a quiet hour.
    """
    if not (totals := _metered_totals(readings)):
        return Spans.of(())
    first, last = start - REACH_MINUTES, end + REACH_MINUTES
    # For each minute: a total is known, a channel is not 0, one changes, a total changes a little.
    reports, live, moves, fine_moves = np.zeros((4, last - first), np.bool_)
    witnessed = np.zeros(last - first, np.bool_)  # by some load

    def watch(key: str) -> None:
        watts = readings.held(key, first, last)
        change = np.abs(np.diff(watts, prepend=watts[0]))
        live[:] |= np.abs(watts) > 0  # an unknown minute shows no life
        moves[:] |= change > 0
        if key in totals:
            reports[:] |= ~np.isnan(watts)
            fine_moves[:] |= (change > 0) & (change <= _FINE_W)
        elif key not in readings.mains:
            witnessed[:] |= ~np.isnan(watts)

    for key in readings.mains:
        watch(key)
    mains_zero = reports & ~live
    # Most houses' mains rule out everything, and then no other channel need be read.
    for key in _loads(readings):
        starts, ends = true_spans(reports & ~moves)
        if not (mains_zero & ~live).any() and not (ends - starts >= FROZEN_MINUTES).any():
            return Spans.of(())
        watch(key)

    is_net = all(readings.channels[key].kind is Kind.NET_TOTAL for key in totals)
    zeros = _zero_outages(mains_zero, live, fine_moves, witnessed, is_net)
    steps = np.stack([readings.channels[key].steps(first, last) for key in totals]).max(axis=0)
    frozen = _frozen_outages(reports & live & ~moves, fine_moves, steps)
    found = (np.concatenate([zeros, frozen], axis=1) + first).clip(start, end)
    return Spans.of(found.T.tolist())


def are_too_frequent(outages: Spans, minutes: int) -> bool:
    """Return whether a record of so many minutes has too many outages to trust its total."""
    return len(outages) >= max(_FREQUENT_COUNT, minutes / _FREQUENT_MINUTES)


def summed_totals(readings: CleanedReadings, start: int, end: int) -> list[str]:
    """Return the keys of the totals that just add up the loads, so read 0 in any quiet hour."""
    metered = np.zeros(end - start)
    for key in _loads(readings):
        if readings.channels[key].has_power:
            metered += np.nan_to_num(readings.held(key, start, end))

    def is_sum(total: Watts) -> bool:
        agrees = np.isclose(total, metered, rtol=_SUM_TOLERANCE, atol=_SUM_TOLERANCE_W)[total > 0]
        return len(agrees) >= _BLIND_MINUTES and bool(agrees.mean() >= _SUMMED_SHARE)

    return [key for key in _metered_totals(readings) if is_sum(readings.held(key, start, end))]


def _metered_totals(readings: CleanedReadings) -> list[str]:
    """Return the keys of the meters that show the house's use. Generation reads 0 every night."""
    return [
        key
        for key, channel in readings.channels.items()
        if channel.kind in TOTAL_KINDS and channel.has_power and not channel.is_sum
    ]


def _loads(readings: CleanedReadings) -> list[str]:
    return [key for key, channel in readings.channels.items() if channel.kind is Kind.LOAD]


def _zero_outages(
    mains_zero: Mask, live: Mask, fine_moves: Mask, witnessed: Mask, is_net: bool
) -> NDArray[np.int64]:
    """Return the spans (2 × n) with everything at 0, unless a quiet house would read the same."""
    spans = np.array(true_spans(mains_zero & ~live))
    blind = _count_nearby(np.flatnonzero(mains_zero & live), spans) >= _BLIND_MINUTES
    # Each fall to 0 and each rise from it, of which a span has two of its own.
    often_zero = _count_nearby(np.flatnonzero(np.diff(mains_zero)), spans) > 2
    rounded = often_zero & (_count_nearby(np.flatnonzero(fine_moves), spans) == 0)
    # With no load to bear it out, a meter that keeps returning to 0 is behind solar or a battery.
    habitual = (often_zero | is_net) & (_count_nearby(np.flatnonzero(witnessed), spans) == 0)
    return spans[:, (spans[1] - spans[0] >= CERTAIN_MINUTES) | ~(blind | rounded | habitual)]


def _frozen_outages(still: Mask, fine_moves: Mask, steps: NDArray[np.int8]) -> NDArray[np.int64]:
    """Return the spans (2 × n) without any change that are too long for this meter.

    `steps` has the length of the totals' rows in each minute.
    """
    spans = np.array(true_spans(still))
    fine = _count_nearby(np.flatnonzero(fine_moves), spans) > 0
    rows_before = np.append(0, np.cumsum(1 / steps))
    has_rows = (rows_before[spans[1]] - rows_before[spans[0]]).round(3) >= FROZEN_ROWS
    shortest = np.where(fine & has_rows, FROZEN_MINUTES, CERTAIN_MINUTES)
    return spans[:, spans[1] - spans[0] >= shortest]


def _count_nearby(events: NDArray[np.int64], spans: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return how many of these ordered minutes lie in or near each span."""
    first, last = spans[0] - _NEARBY_MINUTES, spans[1] + _NEARBY_MINUTES
    return np.searchsorted(events, last) - np.searchsorted(events, first)


def replace_outages(outages: Spans, start: int, end: int, found: Spans) -> Spans:
    """Return the outages with those from `start` to `end` replaced by the ones found there."""
    before = [(a, min(b, start)) for a, b in outages if a < start]
    after = [(max(a, end), b) for a, b in outages if b > end]
    return Spans.of([*before, *found, *after])
