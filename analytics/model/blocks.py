"""Readings as they are stored: a block for each channel and UTC month.

A block cuts its month into equal steps. A step is one minute, unless the month holds only coarser
rows: then it is the longest that divides an hour, those rows' length and their times.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from . import clock
from .arrays import Mask, Watts
from .channels import STRETCH_GAP_MINUTES, Stretch, merge_stretches
from .packing import pack, unpack
from .spans import Span, Spans, true_spans

LONGEST_STEP = 60  # minutes. Every block's step divides it.
_SMALL_BYTES = 16_000  # A month of quarter hours is smaller. Hashing larger blocks would cost more.

Blocks = Mapping[tuple[str, int], bytes]
"""Packed Blocks by (channel, month). A month with no reading has no entry.

Where each look-up is a query, the mapping also has `several(keys)`, which fetches many at once.
"""


@dataclass(frozen=True, eq=False)
class Block:
    """One channel's month, before any gap or outage rule.

    `means` has the mean watts in each step of `step` minutes. `weights` says how well each minute
    of that step is measured: its count of readings, 1 / n under a row of n minutes, or the share
    of it that a held value covers. Where the weight is 0, the mean is NaN.
    """

    means: Watts
    weights: NDArray[np.float32]
    step: int = 1

    @property
    def watts(self) -> Watts:
        """The mean watts in each minute of the month."""
        return repeated(self.means, self.step)

    def pack(self) -> bytes:
        """Return the bytes to store, which are the same for blocks of the same minutes."""
        block = self._coarsened()
        step = {"step": np.array([block.step])} if block.step > 1 else {}
        return pack(watts=block.means, weight=block.weights, **step)

    @classmethod
    def unpack(cls, packed: bytes) -> Block:
        """Return the block that `pack` gave these bytes for."""
        arrays = unpack(packed)
        return cls(arrays["watts"], arrays["weight"], int(arrays.get("step", [1])[0]))

    @classmethod
    def empty(cls, month: int) -> Block:
        """Return a month with no readings."""
        size = (clock.month_start(month + 1) - clock.month_start(month)) // LONGEST_STEP
        return cls(np.full(size, np.nan, "f4"), np.zeros(size, "f4"), LONGEST_STEP)

    def by_minute(self) -> Block:
        """Return a copy with a value for each minute."""
        return Block(self.means.repeat(self.step), self.weights.repeat(self.step))

    def without(self, month: int, spans: Iterable[Span]) -> Block:
        """Return the block, which is of this month, with some spans of minutes unknown."""
        offset = clock.month_start(month)
        if not (inside := Spans.of(spans).within(offset, clock.month_start(month + 1))):
            return self
        block, minutes = self.by_minute(), inside.minutes() - offset
        block.means[minutes], block.weights[minutes] = np.nan, 0
        return block

    def overlaid(self, newer: Block) -> Block:
        """Return both as one. The greater weight wins each minute, and on a tie the newer block."""
        old, new = at_common_step([self, newer])
        means = np.where(old.weights > new.weights, old.means, new.means)
        return Block(means, np.maximum(old.weights, new.weights), old.step)

    def equals(self, other: Block) -> bool:
        """Return whether both have the same mean and weight in every minute."""
        one, two = at_common_step([self, other])
        return np.array_equal(one._bits, two._bits) and np.array_equal(one.weights, two.weights)

    @property
    def _bits(self) -> NDArray[np.uint32]:
        """The means as integers, among which one NaN equals another."""
        return self.means.view(np.uint32)

    def _coarsened(self) -> Block:
        """Return the same minutes at the longest step that loses nothing."""
        finest = float(self.weights.max())
        row_minutes = round(1 / finest) if finest else 1
        factor = math.gcd(LONGEST_STEP // self.step, row_minutes // self.step or 1)
        if factor == 1:
            return self
        bits = self._bits
        changes = (bits[1:] != bits[:-1]) | (self.weights[1:] != self.weights[:-1])
        factor = int(np.gcd.reduce(np.flatnonzero(changes) + 1, initial=factor))
        return Block(self.means[::factor], self.weights[::factor], self.step * factor)


def repeated(values: NDArray[np.float32], times: int) -> NDArray[np.float32]:
    """Return each value so many times in a row. For once, that is the array itself."""
    return values.repeat(times) if times > 1 else values


def at_common_step(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks at the longest step that divides all of theirs."""
    given = list(blocks)
    step = math.gcd(*(each.step for each in given))
    refined = ((each, each.step // step) for each in given)
    return [Block(repeated(each.means, n), repeated(each.weights, n), step) for each, n in refined]


def split_by_month(
    start: int, means: NDArray[np.floating], weights: NDArray[np.floating], step: int = 1
) -> Iterator[tuple[int, Block]]:
    """Yield each month that a series touches, with its block.

    The series has a value for each `step` minutes from the minute `start`. The step must divide
    both that minute and LONGEST_STEP.
    """
    for month in clock.months_in(start, start + len(means) * step):
        first, last = ((clock.month_start(each) - start) // step for each in (month, month + 1))
        block = Block(np.full(last - first, np.nan, "f4"), np.zeros(last - first, "f4"), step)
        part, into = slice(max(first, 0), last), slice(max(-first, 0), len(means) - first)
        block.means[into], block.weights[into] = means[part], weights[part]
        yield month, block


def to_blocks(channel: str, start: int, watts: Watts) -> dict[tuple[str, int], bytes]:
    """Return the packed blocks of a channel with these watts for each minute from `start`."""
    months = split_by_month(start, watts, (~np.isnan(watts)).astype(np.float32))
    return {(channel, month): block.pack() for month, block in months if block.weights.any()}


def stretches_of(months: Mapping[int, Block], steps: Collection[int]) -> tuple[Stretch, ...]:
    """Return the stretches of blocks, given by month, whose rows had some of these steps."""
    found = []
    for month, block in months.items():
        row_steps = np.where(block.weights > 0, min(steps), 0)
        row_steps[block.weights >= 1] = 1
        for step in steps:
            row_steps[block.weights == np.float32(1 / step)] = step
        for step in {1, *steps}:
            edges = clock.month_start(month) + np.array(true_spans(row_steps == step)) * block.step
            found += [Stretch(*span, step) for span in Spans(*edges).joined(STRETCH_GAP_MINUTES)]
    return merge_stretches(found)


def coarser_minutes(blocks: Blocks, channel: str, start: int, end: int, step: int) -> Mask:
    """Return whether each minute from `start` to `end` is less well measured than by such rows."""
    coarser = np.zeros(end - start, np.bool_)
    for month in clock.months_in(start, end):
        if (packed := blocks.get((channel, month))) is not None:
            weights, first = Block.unpack(packed).by_minute().weights, clock.month_start(month)
            part = weights[max(start - first, 0) : end - first]
            coarser[max(first - start, 0) :][: len(part)] = (part > 0) & (
                part < np.float32(1 / step)
            )
    return coarser


def read_steps(
    blocks: Blocks, channel: str, start: int, end: int, longest: int = LONGEST_STEP
) -> tuple[Watts, int]:
    """Return a channel's stored watts in each step from the minute `start` to `end`, and the step.

    It is the longest step that loses nothing and divides `longest` minutes.
    """
    months = _stored_months(blocks, channel, clock.months_in(start, end))
    if (step := math.gcd(longest, start, end)) > 1:
        months = list(months)
        step = math.gcd(step, *(own_step for _, own_step, _ in months))
    watts = np.full((end - start) // step, np.nan, np.float32)
    for month_start, own_step, means in months:
        first, values = (month_start - start) // step, repeated(means, own_step // step)
        part = values[max(-first, 0) : len(watts) - first]
        watts[max(first, 0) :][: len(part)] = part
    return watts, step


def read_minutes(blocks: Blocks, channel: str, start: int, end: int) -> Watts:
    """Return a channel's stored watts in each minute from `start` to `end`, NaN where unknown."""
    return read_steps(blocks, channel, start, end, longest=1)[0]


def _stored_months(blocks: Blocks, channel: str, months: range) -> Iterable[tuple[int, int, Watts]]:
    """Yield the first minute, the step and the means of each of these months that has a block."""
    if several := getattr(blocks, "several", None):
        blocks = several((channel, month) for month in months)
    for month in months:
        if (packed := blocks.get((channel, month))) is not None:
            means = (_remembered_means if len(packed) <= _SMALL_BYTES else _means)(packed)
            start, end = clock.month_start(month), clock.month_start(month + 1)
            yield start, (end - start) // len(means), means


def _means(packed: bytes) -> Watts:
    """Return a block's means, whose number tells its step. They are read-only."""
    means = unpack(packed, count=1)["watts"]
    means.flags.writeable = False
    return means


# Thresholds, usage and parts each read a house's months in turn.
_remembered_means = lru_cache(maxsize=64)(_means)
