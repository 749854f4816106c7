"""Outages that a logger filled in, with zeros or with the last value, instead of leaving a gap.

A minute's verdict depends only on the minutes within REACH of it, so that an append finds the
same outages as one import would.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..model.clock import MINUTES_A_DAY
from ..model.grid import Channel, Watts, stretches
from ..model.minutes import FROZEN_MINUTES, Minutes

FROZEN_ROWS = 24  # six equal hourly rows can be a quiet night
CERTAIN_MINUTES = MINUTES_A_DAY  # no night is this long
_NEARBY = MINUTES_A_DAY  # how far to look for signs of what the mains meter can see
REACH = CERTAIN_MINUTES + _NEARBY + 2
_FINE_W = 5  # a meter that never moves by this little rounds its readings
_BLIND_MINUTES = 15  # fewer can be meters that stop and start a little apart
_SUMMED = 0.25  # of a total's minutes in use; in the rest, a channel that was left out may be on
_HABIT = 3  # outages, and at least one a fortnight, that put a total in doubt

Spans = tuple[tuple[int, int], ...]
Mask = NDArray[np.bool_]


def find_outages(minutes: Minutes, start: int, end: int) -> Spans:
    """The spans within start..end in which mains and every channel read 0, or stood frozen.

    A house without a total has none: there, all plugs at 0 is just a quiet hour.
    """
    totals = [key for key in minutes.mains if _is_total(minutes.channels[key])]
    if not totals:
        return ()
    first, last = start - REACH, end + REACH
    reports, live, moves, fine_moves = np.zeros((4, last - first), np.bool_)

    def watch(key: str) -> None:
        watts = minutes.held(key, first, last)
        change = np.abs(np.diff(watts, prepend=watts[0]))
        live[:] |= np.abs(watts) > 0  # an unknown minute shows no life
        moves[:] |= change > 0
        if key in totals:
            reports[:] |= ~np.isnan(watts)
            fine_moves[:] |= (change > 0) & (change <= _FINE_W)

    for key in minutes.mains:
        watch(key)
    mains_zero = reports & ~live
    rows = max(FROZEN_ROWS * minutes.channels[key].step for key in totals)
    shortest = min(max(FROZEN_MINUTES, rows), CERTAIN_MINUTES)
    # Most houses' mains rule out everything, and then no other channel need be read.
    for key in minutes.channels.keys() - set(minutes.mains):
        starts, ends = stretches(reports & ~moves)
        if not (mains_zero & ~live).any() and not (ends - starts >= shortest).any():
            return ()
        watch(key)

    zeros = _zeros(mains_zero, live, fine_moves)
    frozen = _frozen(reports & live & ~moves, fine_moves, shortest)
    found = (np.concatenate([zeros, frozen], axis=1) + first).clip(start, end)
    return join_spans((a, b) for a, b in found.T.tolist() if a < b)


def are_habitual(outages: Spans, minutes: int) -> bool:
    return len(outages) >= max(_HABIT, minutes / (14 * MINUTES_A_DAY))


def summed_totals(minutes: Minutes, start: int, end: int) -> list[str]:
    """The totals that are just the other channels added up, and so read 0 in any quiet hour."""
    metered = np.zeros(end - start)
    for key, channel in minutes.channels.items():
        if key not in minutes.mains and not channel.is_state:
            metered += np.nan_to_num(minutes.held(key, start, end))

    def is_sum(total: Watts) -> bool:
        agrees = np.isclose(total, metered, rtol=0.001, atol=1)[total > 0]
        return len(agrees) >= _BLIND_MINUTES and bool(agrees.mean() >= _SUMMED)

    totals = (key for key in minutes.mains if _is_total(minutes.channels[key]))
    return [key for key in totals if is_sum(minutes.held(key, start, end))]


def _is_total(channel: Channel) -> bool:
    """Whether a mains channel shows the house's use. Solar panels read 0 every night."""
    return not (channel.is_state or channel.is_sum or channel.is_named_as_generation)


def _zeros(mains_zero: Mask, live: Mask, fine_moves: Mask) -> NDArray[np.int64]:
    """The runs with everything at 0, less those in which a quiet house would read the same."""
    runs = np.array(stretches(mains_zero & ~live))
    blind = _nearby(np.flatnonzero(mains_zero & live), runs) >= _BLIND_MINUTES
    # Each fall to 0 and each rise from it, of which a run has two of its own.
    often_zero = _nearby(np.flatnonzero(np.diff(mains_zero)), runs) > 2
    rounded = often_zero & (_nearby(np.flatnonzero(fine_moves), runs) == 0)
    return runs[:, (runs[1] - runs[0] >= CERTAIN_MINUTES) | ~(blind | rounded)]


def _frozen(still: Mask, fine_moves: Mask, shortest: int) -> NDArray[np.int64]:
    """The runs without any change that are too long for this meter."""
    runs = np.array(stretches(still))
    fine = _nearby(np.flatnonzero(fine_moves), runs) > 0
    return runs[:, runs[1] - runs[0] >= np.where(fine, shortest, CERTAIN_MINUTES)]


def _nearby(events: NDArray[np.int64], runs: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many of these ordered minutes lie in or near each run."""
    return np.searchsorted(events, runs[1] + _NEARBY) - np.searchsorted(events, runs[0] - _NEARBY)


def replace_outages(outages: Spans, start: int, end: int, found: Spans) -> Spans:
    """Outages with those inside start..end replaced by the ones found there afresh."""
    before = [(a, min(b, start)) for a, b in outages if a < start]
    after = [(max(a, end), b) for a, b in outages if b > end]
    return join_spans([*before, *found, *after])


def differing(these: Spans, those: Spans) -> Spans:
    """The minutes that only one of two sets of joined spans covers."""
    edges = sorted({at for span in these for at in span} ^ {at for span in those for at in span})
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def join_spans(spans: Iterable[tuple[int, int]]) -> Spans:
    """The same spans in order, with those that touch made one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return tuple(joined)
