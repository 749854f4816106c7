"""Which readings stand where an upload overlaps what a house has.

The minute with more readings wins, so a coarser copy does not blunt finer data. But coarser data
that really disagrees is a correction, and wins wherever it covers the time in full.
"""

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Mask
from ..model.blocks import Block, at_common_step

# Two copies of one load differ by up to this share, and by the rounding of 0.01 kWh.
_TOLERANCE, ROUNDING_WATT_MINUTES = 0.03, 300
_TIMING_MINUTES = 1.5  # A sample can place each switching about so much earlier or later.
_SAMPLED_SHARE, _SAMPLED_ROWS = 0.9, 3  # Rows that match their first minute are samples of it.
_JITTER = 1.1  # A whole minute may hold this many times the samples of the next.


def combined(stored: Block, uploaded: Block, rounding: float = ROUNDING_WATT_MINUTES) -> Block:
    """Return a stored month with an uploaded one laid over it.

    `rounding` is the watt-minutes by which two copies of one row, or one hour, may differ.
    """
    if not np.logical_and(*(each.weights for each in at_common_step([stored, uploaded]))).any():
        return stored.overlaid(uploaded)
    old, new = stored.by_minute(), uploaded.by_minute()
    both = old.overlaid(new)
    corrected = _corrected(old, new, rounding)
    both.means[corrected], both.weights[corrected] = new.means[corrected], new.weights[corrected]
    cut = _cut_minutes(old, new) | _cut_minutes(new, old)
    both.weights[cut] = old.weights[cut] + new.weights[cut]
    sums = sum(each.means[cut].astype(np.float64) * each.weights[cut] for each in (old, new))
    both.means[cut] = sums / both.weights[cut]
    return both


def _cut_minutes(first: Block, second: Block) -> Mask:
    """Whether each minute has the last samples of one block and then the first of the other."""
    one, two = np.pad(first.weights, 1), np.pad(second.weights, 1)
    meet = (one[1:-1] >= 1) & (two[1:-1] >= 1) & (one[2:] == 0) & (two[:-2] == 0)
    return meet & (one[1:-1] + two[1:-1] <= _JITTER * np.maximum(one[:-2], two[2:]))


def _corrected(old: Block, new: Block, rounding: float) -> Mask:
    """Whether each minute of the new block is coarser than the old one's, but contradicts it."""
    coarser = (old.weights > new.weights) & (new.weights > 0)
    corrected = np.zeros(len(coarser), np.bool_)
    if not coarser.any():
        return corrected
    beside = np.pad(new.weights, 1)
    fewest, most = np.minimum(beside[:-2], beside[2:]), np.maximum(beside[:-2], beside[2:])
    is_whole = (fewest > 0) | ((most > 0) & (new.weights >= most))
    if len(minutes := np.flatnonzero(coarser & (new.weights >= 1) & is_whole)):
        was, now = old.means[minutes].astype(np.float64), new.means[minutes].astype(np.float64)
        hours = np.unique(minutes // 60, return_inverse=True)[1]
        moves = (np.bincount(hours, np.diff(each, prepend=each[0]) ** 2) for each in (was, now))
        variance = _TIMING_MINUTES**2 * np.minimum(*moves) + rounding**2
        corrected[minutes] = _disagree(np.bincount(hours, was), np.bincount(hours, now), variance)[
            hours
        ]
    minutes, rows = _whole_rows(new, coarser & (new.weights < 1))
    if len(minutes):
        was, now = old.means[minutes].astype(np.float64), new.means[minutes].astype(np.float64)
        variance = np.full(rows[-1] + 1, float(rounding) ** 2)
        differs = _disagree(np.bincount(rows, was), np.bincount(rows, now), variance)
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))[differs]
        matches = np.isclose(was[firsts], now[firsts], _TOLERANCE)
        if len(matches) < _SAMPLED_ROWS or matches.mean() < _SAMPLED_SHARE:
            corrected[minutes] = differs[rows]
    return corrected


def _whole_rows(block: Block, among: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the minutes of the coarse rows that lie wholly `among`, and the row number of each."""
    changes = (np.diff(block.means, prepend=np.nan) != 0) | (np.diff(block.weights, prepend=0) != 0)
    run_starts = np.maximum.accumulate(np.arange(len(among)) * changes)
    minutes = np.flatnonzero(among)
    lengths = np.round(1 / block.weights[minutes]).astype(np.intp)
    row_starts = minutes - (minutes - run_starts[minutes]) % lengths
    is_whole = (np.bincount(row_starts)[row_starts] == lengths) & (lengths > 1)
    return minutes[is_whole], np.unique(row_starts[is_whole], return_inverse=True)[1]


def _disagree(was: Floats, now: Floats, variance: Floats) -> Mask:
    """Whether each period's watt-minutes differ by more than two copies would.

    A small error that runs through all of the other periods shows in their sum.
    """

    def differ(one: Floats, two: Floats, spread: Floats) -> Mask:
        return np.abs(one - two) > _TOLERANCE * np.maximum(abs(one), abs(two)) + np.sqrt(spread)

    alone = differ(was, now, variance)
    together = differ(*(each[~alone].sum(keepdims=True) for each in (was, now, variance)))
    return alone | (together & differ(was, now, 0 * variance))
