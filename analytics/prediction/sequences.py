"""The Support-Pruned Markov Model's arithmetic (P §2.1, §2.2.1), as sparse matrix products.

Appliances are numbered 0 to size − 1 within their group, and a transaction is a byte with a bit for
each. A sequence's *code* is its appliances + 1 read as digits in base `size`, so that codes count
through all sequences from the shortest, and 0 is the empty one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .settings import Certainty
from .steps import Mask

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
_BATCH = 1 << 20  # (sequence, window) pairs in memory at a time
_CHUNK = 1 << 19  # window positions in memory at a time


@dataclass(frozen=True, eq=False)
class Windows:
    """The window that ends at each step. Windows repeat, so each distinct one is held once."""

    size: int  # appliances in the group
    distinct: NDArray[np.uint8]  # windows × m transactions
    at: Indices  # each step's row of `distinct`

    @classmethod
    def of(cls, on: Sequence[Mask], m: int, start: int, end: int) -> "Windows":
        """For the steps from `start` to `end`. Nothing is on before the first step."""
        first = max(start - m, 0)
        transactions = np.zeros(m + end - start, np.uint8)
        for bit, each in enumerate(on):
            transactions[first - end :] += each[first:end].view(np.uint8) * np.uint8(1 << bit)
        # Most windows equal the one before, and only the others need sorting.
        changed = transactions[1:] != transactions[:-1]
        fresh = np.zeros(end - start, np.bool_)
        for lag in range(m):
            fresh |= changed[lag : lag + len(fresh)]
        fresh[:1] = True
        rows = np.flatnonzero(fresh)
        windows = sliding_window_view(transactions, m)[rows + 1]
        words = np.pad(windows, ((0, 0), (0, -m % 8)))
        whole = words.view(np.uint64 if m <= 8 else f"V{words.shape[1]}").ravel()
        _, firsts, inverse = np.unique(whole, return_index=True, return_inverse=True)
        at = np.repeat(inverse.astype(np.int32), np.diff(rows, append=len(fresh)))
        return cls(len(on), windows[firsts], at)

    def chunks(self) -> Iterator[slice]:
        rows = _CHUNK // self.distinct.shape[1]
        return (slice(first, first + rows) for first in range(0, len(self.distinct), rows))


@dataclass(frozen=True, eq=False)
class Counts:
    """w(s) and w(s + d) for one target d, by the code of s."""

    size: int
    longest: int
    target: int
    windows: NDArray[np.int64]
    followed: NDArray[np.int64]

    @property
    def support(self) -> Floats:
        return self.followed / self.windows.clip(1)

    @property
    def supported(self) -> int:
        return int(np.count_nonzero(self.followed))

    def pruned(self, r: float) -> "Counts":
        kept = self.support > r
        windows, followed = self.windows * kept, self.followed * kept
        return Counts(self.size, self.longest, self.target, windows, followed)

    def weights(self, certainty: Certainty, failed: bool) -> Floats:
        """Each sequence's weight in the mean: 0 if pruned, or if it needs a failed sensor."""
        members = spelled(self.size, self.longest)
        used = self.followed > 0
        if failed:
            used &= (members != self.target).all(axis=1)
        return used * ((members >= 0).sum(axis=1) if certainty == "wavg" else 1) * 1.0


@cache
def spelled(size: int, longest: int) -> NDArray[np.int8]:
    """The appliances of each code's sequence in order, padded on the left with −1."""
    codes = np.arange(sum(size**length for length in range(longest + 1)))
    members = np.empty((len(codes), longest), np.int8)
    for place in reversed(range(longest)):
        members[:, place] = np.where(codes > 0, (codes - 1) % size, -1)
        codes = (codes - 1).clip(0) // size
    return members


def count(windows: Windows, longest: int, counted: dict[int, Mask]) -> list[Counts]:
    """Each target's counts over the steps that count for it, once per window."""
    size, targets = windows.size, list(counted)
    repeats = np.column_stack(
        [
            np.bincount(windows.at[each], minlength=len(windows.distinct))
            for each in counted.values()
        ]
    )
    totals = np.zeros((len(spelled(size, longest)), 2 * len(targets)))
    for chunk in windows.chunks():
        following = _following(windows.distinct[chunk], size)
        weight = np.repeat(repeats[chunk], windows.distinct.shape[1] + 1, axis=0)
        table = np.hstack([weight, weight * (following[targets].T >= 0)], dtype=np.float64)
        for codes, bounds, cursors in _held(following, windows.distinct.shape[1], longest):
            totals[codes] += np.asarray(_matrix(bounds, cursors, len(table)) @ table)
    held, followed = np.split(totals.T.astype(np.int64), 2)
    return [Counts(size, longest, *each) for each in zip(targets, held, followed, strict=True)]


def certainties(
    windows: Windows, models: Sequence[tuple[Counts, bool]], certainty: Certainty
) -> Floats:
    """The certainty in each distinct window, a row for each (pruned counts, sensor has failed)."""
    weights = [counts.weights(certainty, failed) for counts, failed in models]
    weighted = [
        weight * counts.support for weight, (counts, _) in zip(weights, models, strict=True)
    ]
    table: Floats = np.column_stack([*weighted, *weights])
    m, longest = windows.distinct.shape[1], models[0][0].longest
    sums = np.zeros((len(windows.distinct), table.shape[1]))
    for chunk in windows.chunks():
        part = sums[chunk]
        following = _following(windows.distinct[chunk], windows.size)
        for codes, bounds, cursors in _held(following, m, longest):
            part += np.asarray(_matrix(bounds, cursors // (m + 1), len(part)).T @ table[codes])
    total, weight_sum = np.split(sums.T, 2)
    return total / weight_sum.clip(1)


def means_on(certainty: Floats) -> Mask:
    """Above 0.5. The margin keeps a mean of exactly a half off, however its sum was rounded."""
    return certainty > 0.5 + 1e-12


def held_codes(window: NDArray[np.uint8], size: int, longest: int) -> list[int]:
    """The codes of the sequences that one window holds."""
    batches = _held(_following(window[np.newaxis], size), len(window), longest)
    return [int(code) for codes, _, _ in batches for code in codes]


def _following(windows: NDArray[np.uint8], size: int) -> Indices:
    """Where a cursor moves on taking each appliance at its first chance, or −1 if it has none.

    A *cursor* is a window and how many of its steps are used up: window × (m + 1) + steps.
    """
    count, m = windows.shape
    following = np.full((size, count, m + 1), -1, np.int32)
    starts = np.arange(count, dtype=np.int32) * (m + 1)
    bits = (1 << np.arange(size, dtype=np.uint8))[:, np.newaxis]
    for step in reversed(range(m)):
        is_on = windows[:, step] & bits
        following[:, :, step] = np.where(is_on, starts + step + 1, following[:, :, step + 1])
    return following.reshape(size, -1)


Batch = tuple[Indices, Indices, Indices]
"""Codes; the bounds of each code's cursors; and a cursor for each window that holds the code."""


def _held(following: Indices, m: int, longest: int) -> Iterator[Batch]:
    """Every sequence with the windows that hold it. Taking each first chance finds it once."""
    size = len(following)

    def grow(batch: Batch, appliances: range, room: int) -> Iterator[Batch]:
        codes, bounds, cursors = batch
        moved = following[appliances.start : appliances.stop].take(cursors, axis=1)
        found = moved >= 0
        lengths = np.add.reduceat(found, bounds[:-1], axis=1, dtype=np.int32).ravel()
        longer = np.add.outer(np.array(appliances) + 1, codes * size).ravel()[lengths > 0]
        if len(longer):
            ends = np.cumsum(np.append(0, lengths[lengths > 0]), dtype=np.int32)
            grown = longer.astype(np.int32), ends, moved[found]
            yield grown
            yield from extend(grown, room - 1)

    def extend(batch: Batch, room: int) -> Iterator[Batch]:
        at_once = size if len(batch[2]) * size <= _BATCH else 1
        for first in range(0, size if room else 0, at_once):
            yield from grow(batch, range(first, first + at_once), room)

    starts = np.arange(0, following.shape[1], m + 1, dtype=np.int32)
    return extend((np.zeros(1, np.int32), np.array([0, len(starts)], np.int32), starts), longest)


def _matrix(bounds: Indices, columns: Indices, width: int) -> "csr_array[np.float64]":
    return csr_array((np.ones(len(columns)), columns, bounds), shape=(len(bounds) - 1, width))
