"""Compiled counting for follow-on rules.

A *track* has a word for each minute, and in it a bit for each of 64 appliances. One look-up then
answers for all of them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...compiling import kernel
from ...model.spans import Spans, Times

WIDTH = 64
Track = NDArray[np.uint64]
Tally = NDArray[np.int64]

_EVERY_BYTE = np.uint64(0x0101010101010101)


def track(spans: Sequence[Spans], start: int, end: int) -> Track:
    """Return a word for each minute from start to end, with bit i set during `spans[i]`."""
    flips = np.zeros(end - start + 1, np.uint64)
    for bit, each in enumerate(spans):
        flips[each.starts - start] ^= np.uint64(1 << bit)
        flips[np.minimum(each.ends, end) - start] ^= np.uint64(1 << bit)
    return np.bitwise_xor.accumulate(flips, out=flips)[:-1]


@kernel()
def _any(words: Track) -> np.uint64:
    found = np.uint64(0)
    for at in range(len(words)):
        found |= words[at]
    return found


@kernel()
def _empty_into(tally: Tally, sums: Track) -> None:
    for bit in range(8):
        for row in range(len(tally)):
            for byte in range(8):
                count = (sums[bit, row] >> np.uint64(8 * byte)) & np.uint64(255)
                tally[row, 8 * byte + bit] += np.int64(count)
    sums[:] = 0


@kernel()
def count(
    activations: Times, shifts: Times, within: int, tracks: tuple[Track, Track, Track], tally: Tally
) -> None:
    """Count each activation against the tracks' appliances, and add the counts to `tally`.

    Each activation is a row of its owner, day, start and end. In order of days, they read only
    a few weeks of the tracks at a time, which stay in the processor's cache.

    `tally` is owners × questions × the tracks' appliances. The questions are whether that appliance
    is known throughout, is followed and follows; then for each shifted start, whether it is known;
    then for each, whether it is followed.
    """
    unknown, reach, begins = tracks
    owners, questions, moves = tally.shape[0], tally.shape[1], shifts.shape[1]
    answers = np.zeros(questions, np.uint64)
    # Each byte of a sum counts one bit, so an addition counts eight. It is emptied before it fills.
    sums, added = np.zeros((owners, 8, questions), np.uint64), np.zeros(owners, np.int64)
    for at in range(len(activations)):
        owner, day, start, end = activations[at]
        known = ~_any(unknown[start:end])
        answers[0] = known
        answers[1] = known & reach[start]
        answers[2] = known & _any(begins[start : end + within + 1])
        for shift in range(moves):
            minute = np.uint64(start + shifts[day, shift])
            known = follows = np.uint64(0)
            if minute < len(reach):
                known, follows = ~unknown[minute], reach[minute]
            answers[3 + shift], answers[3 + moves + shift] = known, known & follows
        for bit in range(8):
            for row in range(questions):
                sums[owner, bit, row] += (answers[row] >> np.uint64(bit)) & _EVERY_BYTE
        added[owner] += 1
        if added[owner] % 255 == 0:
            _empty_into(tally[owner], sums[owner])
    for owner in range(owners):
        _empty_into(tally[owner], sums[owner])
