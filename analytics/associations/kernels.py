"""Compiled loops over every pair of appliances. They work on day bits, and fill arrays in place.

They share one file because numba's cache notices a change only in a function's own file.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..compiling import kernel
from ..model.arrays import Counts, Floats
from .bits import BLOCK_DAYS, WEEKDAYS, WEEKENDS, SelectedBits, Words

RECENT_DAYS = 28
YEAR_DAYS = 364  # whole weeks, so that a weekday is set against the same weekday
TIMELINE_ROWS = 9

# Reordering sums and dropping the check for a zero divisor let the loops use vector instructions.
_compiled = kernel(fastmath={"reassoc", "contract"}, error_model="numpy")


def pair_counts(selected: SelectedBits) -> tuple[Counts, Counts, Counts]:
    """Return the day-hours with both on, with x on and y observed, and with both observed.

    Each of the three is a table of x × y.
    """
    on, observed = _wide(selected.on), _wide(selected.observed)
    counts = np.zeros((3, len(on), len(on)), np.int32)
    _count(on, observed, counts)
    return counts[0], counts[1], counts[2]


def chance(selected: SelectedBits, wanted: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the mean and variance of the days together, if x and y were independent.

    The strata are each block's weekdays and its weekend days. Tables are x × y, and are filled only
    where `wanted` is true.
    """
    on, observed = (
        _flat(np.concatenate([words & WEEKDAYS, words & WEEKENDS], axis=1))
        for words in (selected.on, selected.observed)
    )
    moments, seen = np.zeros((2, *wanted.shape)), observed.any(axis=0)
    _sum_strata(on.compress(seen, axis=1), observed.compress(seen, axis=1), wanted, moments)
    return moments[0], moments[1]


def timelines(selected: SelectedBits, wanted: NDArray[np.bool_]) -> Counts:
    """Return nine tables of x × y, which are filled only where `wanted` is true.

    They are the first and last day together, and then the counts of a `history.Timeline`. Where
    hours are pooled, a day counts if any of its hours does.
    """
    found = np.zeros((TIMELINE_ROWS, *wanted.shape), np.int32)
    _trace(selected.on, selected.observed, selected.block_starts, wanted, found)
    return found


def _flat(words: Words) -> Words:
    """One row for each appliance. numpy cannot infer its length where there are none."""
    return words.reshape(len(words), words.shape[1] * words.shape[2])


def _wide(words: Words) -> NDArray[np.uint64]:
    flat = _flat(words)
    wide = np.zeros((len(flat), -(-flat.shape[1] // 4)), np.uint64)
    wide.view(np.uint16)[:, : flat.shape[1]] = flat
    return wide


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    """The processor's population count."""
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


count_ones: Any = _ones


@_compiled
def _count(on: Any, observed: Any, counts: Any) -> None:
    for x in range(len(on)):
        for y in range(x + 1):
            together = a = b = n = np.uint64(0)
            for word in range(on.shape[1]):
                together += count_ones(on[x, word] & on[y, word])
                a += count_ones(on[x, word] & observed[y, word])
                b += count_ones(observed[x, word] & on[y, word])
                n += count_ones(observed[x, word] & observed[y, word])
            counts[0, x, y] = counts[0, y, x] = together
            counts[1, x, y], counts[1, y, x] = a, b
            counts[2, x, y] = counts[2, y, x] = n


@_compiled
def _sum_strata(on: Any, observed: Any, wanted: Any, moments: Any) -> None:
    for x in range(len(on)):
        for y in range(len(on)):
            if not wanted[x, y]:
                continue
            mean = variance = 0.0
            for at in range(on.shape[1]):
                a = np.float64(count_ones(np.uint16(on[x, at] & observed[y, at])))
                b = np.float64(count_ones(np.uint16(observed[x, at] & on[y, at])))
                n = np.float64(count_ones(np.uint16(observed[x, at] & observed[y, at])))
                # A stratum of under two days has no variance. One division serves both terms.
                pairs = max(n * (n - 1), np.float64(1))
                scaled = a * b / max(n * pairs, np.float64(1))
                mean += scaled * pairs
                variance += scaled * (n - a) * (n - b)
            moments[0, x, y], moments[1, x, y] = mean, variance


@_compiled
def _trace(on: Any, observed: Any, block_starts: Any, wanted: Any, found: Any) -> None:
    appliances, hours, blocks = on.shape
    held, seen = np.empty(blocks, np.uint16), np.empty(blocks, np.uint16)
    for x in range(appliances):
        for y in range(appliances):
            if not wanted[x, y]:
                continue
            for block in range(blocks):
                held[block] = seen[block] = 0
            for hour in range(hours):
                for block in range(blocks):
                    held[block] |= on[x, hour, block] & on[y, hour, block]
                    seen[block] |= observed[x, hour, block] & observed[y, hour, block]
            days_seen = days_held = 0
            for block in range(blocks):
                days_seen += count_ones(seen[block])
                days_held += count_ones(held[block])

            first, last = 0, blocks - 1
            while not held[first]:
                first += 1
            while not held[last]:
                last -= 1
            low, high = _lowest_bit(held[first]), _bit_length(held[last]) - 1

            left, recent, since, until = RECENT_DAYS, 0, 0, 0
            for block in range(blocks - 1, -1, -1):
                kept = seen[block]
                while count_ones(kept) > left:
                    kept = np.uint16(kept & (kept - 1))  # drops the earliest day
                if kept:
                    since = block_starts[block] + _lowest_bit(kept)
                    until = until or block_starts[block] + _bit_length(kept)
                left -= count_ones(kept)
                recent += count_ones(np.uint16(kept & held[block]))
                if not left:
                    break

            found[0, x, y], found[1, x, y] = block_starts[first] + low, block_starts[last] + high
            found[2, x, y], found[3, x, y], found[4, x, y] = days_seen, days_held, recent
            for row, day in ((5, since - YEAR_DAYS), (7, min(until - YEAR_DAYS, since))):
                found[row, x, y] = _count_before(seen, block_starts, day)
                found[row + 1, x, y] = _count_before(held, block_starts, day)


@_compiled
def _count_before(words: Any, block_starts: Any, day: int) -> int:
    whole, count = np.searchsorted(block_starts, day - BLOCK_DAYS, side="right"), 0
    for block in range(whole):
        count += count_ones(words[block])
    if whole < len(words) and block_starts[whole] < day:
        count += count_ones(np.uint16(words[whole] & ((1 << (day - block_starts[whole])) - 1)))
    return count


@_compiled
def _lowest_bit(word: Any) -> int:
    at = 0
    while not word >> at & 1:
        at += 1
    return at


@_compiled
def _bit_length(word: Any) -> int:
    length = BLOCK_DAYS
    while not word >> (length - 1) & 1:
        length -= 1
    return length
