"""Which readings stand where an upload overlaps what a house has.

The minute with more readings wins, so a coarser copy does not blunt finer data. But coarser data
that really disagrees is a correction, and wins wherever it covers the time in full.
"""

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Mask, Watts
from ..model.blocks import Block, at_common_step

Indices = NDArray[np.intp]

# Two copies of one load differ by up to this share, and by the rounding of 0.01 kWh.
_TOLERANCE, ROUNDING_WATT_MINUTES = 0.03, 300
_TIMING_MINUTES = 1.5  # A sample can place each switching about so much earlier or later.
_LATE_MINUTES = 5  # A meter's energy can be booked so much later, and so to the next row.
_SAMPLED_SHARE, _SAMPLED_ROWS = 0.9, 3  # Rows that match their first minute are samples of it.
_LOAD_WATTS, _LOADED_CASES = 20, 10  # So many readings of so much show an error of scale.
_STRAY_SHARE = 0.25  # If more of the periods with a load differ, the whole upload is a correction.
_GROSS_WATT_MINUTES, _GROSS_SHARE = 6_000, 0.2  # A stray coarse row must differ by their sum.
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
    corrected[_corrected_minutes(old, new, coarser & (new.weights >= 1), rounding)] = True
    corrected[_corrected_rows(old, new, coarser & (new.weights < 1), rounding)] = True
    return corrected


def _corrected_minutes(old: Block, new: Block, among: Mask, rounding: float) -> Indices:
    """Return the minutes of the hours in which samples contradict more frequent ones."""
    beside = np.pad(new.weights, 1)
    fewest, most = np.minimum(beside[:-2], beside[2:]), np.maximum(beside[:-2], beside[2:])
    is_whole = (fewest > 0) | ((most > 0) & (new.weights >= most))
    if not len(minutes := np.flatnonzero(among & is_whole)):
        return minutes
    was, now = old.means[minutes].astype(np.float64), new.means[minutes].astype(np.float64)
    hours = minutes // 60
    moves = (np.bincount(hours, np.diff(each, prepend=each[0]) ** 2) for each in (was, now))
    slack = rounding + _TIMING_MINUTES * np.sqrt(np.minimum(*moves))
    energies = _sums(hours, was), _sums(hours, now)
    differs = _differ(*energies, slack)
    agreeing = was[~differs[hours]], now[~differs[hours]]
    if _is_widespread(differs, *energies, rounding) or _is_rescaled(*agreeing, _LOAD_WATTS):
        differs = _differ(*energies, 0)
    return minutes[differs[hours]]


def _corrected_rows(old: Block, new: Block, among: Mask, rounding: float) -> Indices:
    """Return the minutes of the coarse rows that contradict the finer ones under them."""
    minutes, rows = _whole_rows(new, among)
    was, now = _sums(rows, old.means[minutes]), _sums(rows, new.means[minutes])
    starts = minutes[np.diff(rows, prepend=-1) > 0]
    late = _LATE_MINUTES * _edge_change(old.means, starts, starts + np.bincount(rows))
    differs = _differ(was, now, rounding + late)
    firsts = starts[_differ(was, now, rounding)]
    if len(firsts) >= _SAMPLED_ROWS:
        near = old.means.take(firsts + np.array([[-1], [0], [1]]), mode="clip")
        nearest = new.means[firsts].clip(np.fmin.reduce(near), np.fmax.reduce(near))
        if np.isclose(new.means[firsts], nearest, _TOLERANCE).mean() >= _SAMPLED_SHARE:
            return minutes[:0]
    agreeing = was[~differs], now[~differs]
    if _is_widespread(differs, was, now, rounding) or _is_rescaled(*agreeing, rounding):
        differs = _differ(was, now, 0)
    else:  # A vendor's exports differ here and there, as each fills a dropout with its last row.
        is_gross = np.abs(was - now) > _GROSS_WATT_MINUTES + _GROSS_SHARE * np.abs(was)
        differs &= is_gross & ~_are_filled(was, now)
    return minutes[differs[rows]]


def _edge_change(watts: Watts, starts: Indices, ends: Indices) -> Floats:
    """Return the range of the watts in the minutes on either side of each row's two edges."""
    edges = watts.take([starts - 1, starts, ends - 1, ends], mode="clip").astype(np.float64)
    return np.fmax.reduce(edges) - np.fmin.reduce(edges)


def _are_filled(was: Floats, now: Floats) -> Mask:
    """Whether each row is in or beside a span over which both copies stand still."""
    still = np.zeros(len(was), np.bool_)
    still[1:] = (np.diff(was) == 0) & (np.diff(now) == 0) & (was[1:] != 0) & (now[1:] != 0)
    near = np.pad(still, (1, 2))
    return near[:-3] | near[1:-2] | near[2:-1] | near[3:]


def _whole_rows(block: Block, among: Mask) -> tuple[Indices, Indices]:
    """Return the minutes of the coarse rows that lie wholly `among`, and the row number of each."""
    changes = (np.diff(block.means, prepend=np.nan) != 0) | (np.diff(block.weights, prepend=0) != 0)
    run_starts = np.maximum.accumulate(np.arange(len(among)) * changes)
    minutes = np.flatnonzero(among)
    lengths = np.round(1 / block.weights[minutes]).astype(np.intp)
    row_starts = minutes - (minutes - run_starts[minutes]) % lengths
    is_whole = (np.bincount(row_starts)[row_starts] == lengths) & (lengths > 1)
    return minutes[is_whole], np.unique(row_starts[is_whole], return_inverse=True)[1]


def _sums(periods: Indices, watts: Floats | Watts) -> Floats:
    """Return the watt-minutes of each period, given the period and the watts of each minute."""
    return np.bincount(periods, watts).astype(np.float64)


def _differ(was: Floats, now: Floats, slack: Floats | float) -> Mask:
    """Whether each pair is further apart than two copies would be."""
    return np.abs(was - now) > _TOLERANCE * np.maximum(np.abs(was), np.abs(now)) + slack


def _is_widespread(differs: Mask, was: Floats, now: Floats, least: float) -> bool:
    """Whether the periods that differ are more than strays among those with over `least`."""
    loaded = np.count_nonzero(np.maximum(np.abs(was), np.abs(now)) > least)
    return bool(np.count_nonzero(differs) > _STRAY_SHARE * loaded)


def _is_rescaled(was: Floats, now: Floats, least: float) -> bool:
    """Whether an error too small to show in one period runs through most values over `least`."""
    loaded = np.minimum(np.abs(was), np.abs(now)) > least
    if np.count_nonzero(loaded) < _LOADED_CASES:
        return False
    return bool(abs(np.median(now[loaded] / was[loaded]) - 1) > _TOLERANCE)
