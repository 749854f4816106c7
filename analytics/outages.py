"""Outages that a logger filled in, with zeros or with the last value, instead of leaving a gap."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analytics.grid import Watts, stretches
from analytics.minutes import Minutes

FROZEN_MINUTES = 6 * 60

Spans = tuple[tuple[int, int], ...]


def find_outages(minutes: Minutes, start: int, end: int) -> Spans:
    """The spans within start..end in which mains and every channel read 0, or stood frozen.

    A house without mains has none: there, all plugs at 0 is just a quiet hour.
    """
    # A frozen stretch is judged by its whole length, so look that far past both ends.
    first, last = start - FROZEN_MINUTES, end + FROZEN_MINUTES
    zero, frozen = np.ones(last - first, np.bool_), np.ones(last - first, np.bool_)
    reports = np.zeros(last - first, np.bool_)
    for key in minutes.mains:
        watts = minutes.held(key, first, last)
        reports |= ~np.isnan(watts)
        _narrow(zero, frozen, watts)
    zero &= reports
    frozen = _long_only(frozen & reports)
    for key in minutes.channels.keys() - set(minutes.mains):
        if not (zero.any() or frozen.any()):
            break
        _narrow(zero, frozen, minutes.held(key, first, last))
    out = (zero | _long_only(frozen))[FROZEN_MINUTES:-FROZEN_MINUTES]
    return tuple((start + int(a), start + int(b)) for a, b in zip(*stretches(out), strict=True))


def replace_outages(outages: Spans, start: int, end: int, found: Spans) -> Spans:
    """Outages with those inside start..end replaced by the ones found there afresh."""
    before = [(a, min(b, start)) for a, b in outages if a < start]
    after = [(max(a, end), b) for a, b in outages if b > end]
    return join_spans([*before, *found, *after])


def join_spans(spans: Iterable[tuple[int, int]]) -> Spans:
    """The same spans in order, with those that touch made one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return tuple(joined)


def _narrow(zero: NDArray[np.bool_], frozen: NDArray[np.bool_], watts: Watts) -> None:
    """Rule out the minutes in which this channel shows life. An unknown minute shows none."""
    zero &= ~(np.abs(watts) > 0)
    frozen[1:] &= ~(np.abs(np.diff(watts)) > 0)


def _long_only(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    long = np.zeros_like(mask)
    starts, ends = stretches(mask)
    keep = ends - starts >= FROZEN_MINUTES
    for start, end in zip(starts[keep], ends[keep], strict=True):
        long[start:end] = True
    return long
