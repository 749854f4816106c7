"""Compiled counting for follow-on rules.

A *track* has a word for each minute, and in it a bit for each of 64 appliances. One look-up then
answers for all of them.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analytics.associations.activations import Spans, Times

WIDTH = 64
Track = NDArray[np.uint64]
Tally = NDArray[np.int64]

_EVERY_BYTE = np.uint64(0x0101010101010101)


def track(spans: Sequence[Spans], start: int, end: int) -> Track:
    """Bit i is set during the i-th set of spans."""
    flips = np.zeros(end - start + 1, np.uint64)
    for bit, each in enumerate(spans):
        flips[each.starts - start] ^= np.uint64(1 << bit)
        flips[np.minimum(each.ends, end) - start] ^= np.uint64(1 << bit)
    return np.bitwise_xor.accumulate(flips, out=flips)[:-1]


@njit(cache=True, nogil=True)
def _count_bits(words: Track, tally: Tally) -> None:
    """Each byte of a sum counts one bit, so a pass counts eight, over up to 255 words."""
    for first in range(0, len(words), 255):
        part = words[first : first + 255]
        for bit in range(8):
            total = np.uint64(0)
            for at in range(len(part)):
                total += (part[at] >> np.uint64(bit)) & _EVERY_BYTE
            for byte in range(8):
                tally[8 * byte + bit] += np.int64((total >> np.uint64(8 * byte)) & np.uint64(255))


@njit(cache=True, nogil=True)
def _any(words: Track) -> np.uint64:
    found = np.uint64(0)
    for at in range(len(words)):
        found |= words[at]
    return found


@njit(cache=True, nogil=True)
def observed(
    starts: Times, ends: Times, within: int, unknown: Track, reach: Track, begins: Track
) -> Tally:
    """Of some activations, against each appliance: those counted, following it, and followed."""
    words = np.empty((3, len(starts)), np.uint64)
    for at in range(len(starts)):
        start, end = starts[at], ends[at]
        known = ~_any(unknown[start:end])
        words[0, at] = known
        words[1, at] = known & reach[start]
        words[2, at] = known & _any(begins[start : end + within + 1])
    tally = np.zeros((3, WIDTH), np.int64)
    for row in range(3):
        _count_bits(words[row], tally[row])
    return tally


@njit(cache=True, nogil=True)
def shifted(starts: Times, days: Times, shifts: Times, unknown: Track, reach: Track) -> Tally:
    """For each shift and appliance: the shifted starts at which it is known, and that follow it."""
    words = np.zeros((2, shifts.shape[1], len(starts)), np.uint64)
    for at in range(len(starts)):
        for shift in range(shifts.shape[1]):
            minute = starts[at] + shifts[days[at], shift]
            if 0 <= minute < len(reach):
                words[0, shift, at] = ~unknown[minute]
                words[1, shift, at] = ~unknown[minute] & reach[minute]
    tally = np.zeros((2, shifts.shape[1], WIDTH), np.int64)
    for row in range(2):
        for shift in range(shifts.shape[1]):
            _count_bits(words[row, shift], tally[row, shift])
    return tally
