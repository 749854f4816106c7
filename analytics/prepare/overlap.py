"""An upload's readings beside those that a house has stored for the same channel."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ..model import clock
from ..model.arrays import Floats, Mask, Watts, ratio
from ..model.blocks import Block, Blocks, read_minutes
from ..model.channels import Channel, Stretch
from ..model.house import House
from .merging import combined

_ROUNDING, _ROUNDING_W = 0.001, 0.01  # between two exports of the same rows
_RESAMPLING, _RESAMPLING_W = 0.05, 1  # between a row and the mean of finer ones


@dataclass(frozen=True, eq=False)
class Overlap:
    """One channel's upload, with a value for each hour in which it has a reading."""

    days: NDArray[np.int64]  # the hour's local day
    watts: Floats  # the upload's mean
    new_minutes: Floats  # that the house lacks
    # These two are means over the minutes that both have, and NaN where there are none.
    stored_w: Floats
    uploaded_w: Floats
    differing_minutes: Floats  # in which the two disagree
    # These three are sums over those of them in which the stored reading gives way.
    replaced_minutes: Floats
    before_wh: Floats
    after_wh: Floats


def overlap(house: House, key: str, channel: Channel, blocks: Blocks) -> Overlap:
    """Return an uploaded channel, whose `blocks` are by name, beside the house's channel `key`.

    The house need not have that key. Only the months that the upload touches are read.
    """
    months = clock.months_in(channel.start, channel.end)
    parts = [_month(house, key, channel, blocks, m) for m in months if (channel.name, m) in blocks]
    days, *sums = np.concatenate([np.empty((len(fields(Overlap)), 0)), *parts], axis=1)
    return Overlap(days.astype(np.int64), *sums)


def _month(house: House, key: str, channel: Channel, blocks: Blocks, month: int) -> Floats:
    """Return a row for each field of Overlap, and a column for each hour of a month."""
    start = max(clock.month_start(month), channel.start)
    end = min(clock.month_start(month + 1), channel.end)
    new, old = (
        read_minutes(each, name, start, end)
        for each, name in ((blocks, channel.name), (house.blocks, key))
    )
    # What fills an outage, or a seam that a value was held across, is new and replaces nothing.
    for first, last in (*house.outages, *house.readings.failed.get(key, ()), *channel.rewritten):
        span = slice(max(first - start, 0), max(last - start, 0))
        old[span][old[span] != new[span]] = np.nan
    stored = house[key].channel if key in house.usage.keys else channel
    stretches = [*_within(channel, start, end), *_within(stored, start, end)]
    known, both = ~np.isnan(new), ~np.isnan(new + old)
    differs = both & _differs(old, new, start, stretches) if both.any() else both.copy()
    if channel.is_state and len({each.step for each in stretches}) > 1:
        differs[:] = False  # "On at some time" contradicts no finer row.
    replaced = differs.copy()
    if differs.any():
        was, now = house.blocks[key, month], blocks[channel.name, month]
        merged = combined(Block.unpack(was), Block.unpack(now)).watts
        replaced &= merged[start - clock.month_start(month) :][: len(old)] != old
    # Hourly rows need not start on UTC's hour, and must not be cut in two.
    origin = max(stretches, key=lambda each: each.step).start // clock.QUARTER * clock.QUARTER
    hours = (np.arange(end - start) + (start - origin) % 60) // 60

    def total(where: Mask, watts: Watts | int = 1) -> Floats:
        if not where.any():  # A night overlaps nothing.
            return np.zeros(hours[-1] + 1)
        return np.bincount(hours, np.where(where, watts, 0)).astype(np.float64)

    firsts = start + np.flatnonzero(np.diff(hours, prepend=-1))
    known_minutes, shared_minutes = total(known), total(both)
    rows = [
        clock.wall_minutes(firsts, house.timezone) // clock.MINUTES_A_DAY,
        ratio(total(known, new), known_minutes),
        known_minutes - shared_minutes,
        *(ratio(total(both, each), shared_minutes) for each in (old, new)),
        total(differs),
        total(replaced),
        *(total(replaced, each) / 60 for each in (old, new)),
    ]
    return np.array(rows)[:, known_minutes > 0]


def _within(channel: Channel, start: int, end: int) -> Iterator[Stretch]:
    """Yield a channel's stretches that touch a span, or else one of single minutes."""
    found = [each for each in channel.stretches if each.start < end and start < each.end]
    yield from found or [Stretch(start, end, 1)]


def _differs(old: Watts, new: Watts, start: int, stretches: list[Stretch]) -> Mask:
    """Return whether each minute differs, once the finer side is averaged to the coarser's rows."""
    differs = ~np.isclose(old, new, _ROUNDING, _ROUNDING_W)
    both = ~np.isnan(old + new)
    if len({each.step for each in stretches}) == 1:
        return differs
    for first, last, step in (each for each in stretches if each.step > 1):
        at = np.arange(max(first - start, 0), min(last - start, len(new)))
        rows = (at + start - first) // step
        rows -= rows[0]
        count = np.bincount(rows, both[at])
        was, now = (np.bincount(rows, np.where(both[at], each[at], 0)) for each in (old, new))
        agrees = np.abs(was - now) <= _RESAMPLING * np.abs(was) + _RESAMPLING_W * count
        differs[at] &= ~(agrees | (count < step / 2))[rows]  # Part of a row says little of it.
    return differs
