"""The SPMM's sequences, support and certainty (the prediction paper, §2.1 and §2.2.1).

Appliances are numbered 0 to size − 1 within their group. A *transaction*, the set of those that are
on in a step, is a byte with a bit for each. A *sequence* takes one appliance from each of some of a
window's transactions, in order. Its *code* is its appliance numbers + 1, read as digits in base
`size`, so codes count through all sequences from the shortest, and 0 is the empty one.

Sums over the windows that contain each sequence are done as sparse matrix products.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...model.arrays import Floats, Mask
from ..settings import Certainty

Indices = NDArray[np.int32]
ON_CERTAINTY = 0.5  # a certainty above this predicts on (§2.2.1)
_ROUNDING = 1e-12  # keeps a mean of exactly a half off, however its sum was rounded
_BATCH = 1 << 20  # (sequence, window) pairs in memory at a time
_CHUNK = 1 << 19  # window positions in memory at a time


@dataclass(frozen=True, eq=False)
class Windows:
    """The window that ends at each step. Windows repeat, so each distinct one is kept once."""

    size: int  # appliances in the group
    distinct: NDArray[np.uint8]  # transactions, of shape (distinct windows, m)
    at: Indices  # each step's row of `distinct`

    @classmethod
    def of(cls, on: Sequence[Mask], m: int, start: int, end: int) -> Windows:
        """Return the windows of `m` steps that end at each of the steps `start` to `end`.

        `on` holds each appliance's state at every step. Nothing is on before step 0.
        """
        first = max(start - m, 0)
        transactions = np.zeros(m + end - start, np.uint8)
        for bit, each in enumerate(on):
            transactions[first - end :] += each[first:end].view(np.uint8) * np.uint8(1 << bit)
        # Most windows equal the one before, and only the others need sorting.
        changed = transactions[1:] != transactions[:-1]
        is_new = np.zeros(end - start, np.bool_)
        for lag in range(m):
            is_new |= changed[lag : lag + len(is_new)]
        is_new[:1] = True
        rows = np.flatnonzero(is_new)
        windows = sliding_window_view(transactions, m)[rows + 1]
        words = np.pad(windows, ((0, 0), (0, -m % 8)))
        whole = words.view(np.uint64 if m <= 8 else f"V{words.shape[1]}").ravel()
        _, firsts, inverse = np.unique(whole, return_index=True, return_inverse=True)
        at = np.repeat(inverse.astype(np.int32), np.diff(rows, append=len(is_new)))
        return cls(len(on), windows[firsts], at)

    def chunks(self) -> Iterator[slice]:
        """Yield slices of `distinct` that are small enough to work on at once."""
        rows = _CHUNK // self.distinct.shape[1]
        return (slice(first, first + rows) for first in range(0, len(self.distinct), rows))


@dataclass(frozen=True, eq=False)
class SequenceCounts:
    """The model of one target appliance d: counts of each sequence s, indexed by its code."""

    size: int  # appliances in the group
    longest: int  # the greatest length of s
    target: int  # d's number in the group
    windows: NDArray[np.int64]  # w(s): the training windows that contain s
    followed: NDArray[np.int64]  # w(s + d): those in which d follows it

    @property
    def support(self) -> Floats:
        """Each sequence's relative support, w(s + d) / w(s) (§2.1), or 0 if it never occurred."""
        return self.followed / self.windows.clip(1)

    @property
    def supported_count(self) -> int:
        """The number of sequences with any support."""
        return int(np.count_nonzero(self.followed))

    def pruned(self, r: float) -> SequenceCounts:
        """Return a copy in which the sequences with support of `r` or less count 0 (§2.1)."""
        kept = self.support > r
        windows, followed = self.windows * kept, self.followed * kept
        return SequenceCounts(self.size, self.longest, self.target, windows, followed)

    def weights(self, certainty: Certainty, sensor_failed: bool) -> Floats:
        """Return each sequence's weight in the certainty: its length for wavg, and 1 for avg.

        It is 0 if pruned, or if the sensor has failed and it contains the target (§2.2.3).
        """
        members = decode_all(self.size, self.longest)
        used = self.followed > 0
        if sensor_failed:
            used &= (members != self.target).all(axis=1)
        return used * ((members >= 0).sum(axis=1) if certainty == "wavg" else 1) * 1.0


@cache
def decode_all(size: int, longest: int) -> NDArray[np.int8]:
    """Return each code's appliances, oldest first, in shape (codes, longest).

    Shorter sequences are padded on the left with −1.
    """
    codes = np.arange(sum(size**length for length in range(longest + 1)))
    members = np.empty((len(codes), longest), np.int8)
    for place in reversed(range(longest)):
        members[:, place] = np.where(codes > 0, (codes - 1) % size, -1)
        codes = (codes - 1).clip(0) // size
    return members


def count_sequences(
    windows: Windows, longest: int, counted: dict[int, Mask]
) -> list[SequenceCounts]:
    """Return the unpruned counts of each target, for sequences up to `longest` long.

    `counted` maps each target's number to a mask of the steps whose windows count for it. A
    sequence counts once in a window, however often it occurs there.
    """
    size, targets = windows.size, list(counted)
    count = len(windows.distinct)
    by_target = [np.bincount(windows.at[each], minlength=count) for each in counted.values()]
    repeats = np.column_stack(by_target)
    totals = np.zeros((len(decode_all(size, longest)), 2 * len(targets)))
    for chunk in windows.chunks():
        moves = _cursor_moves(windows.distinct[chunk], size)
        weight = np.repeat(repeats[chunk], windows.distinct.shape[1] + 1, axis=0)
        table = np.hstack([weight, weight * (moves[targets].T >= 0)], dtype=np.float64)
        for codes, bounds, cursors in _occurrences(moves, windows.distinct.shape[1], longest):
            totals[codes] += np.asarray(_incidence(bounds, cursors, len(table)) @ table)
    containing, followed = np.split(totals.T.astype(np.int64), 2)
    found = zip(targets, containing, followed, strict=True)
    return [SequenceCounts(size, longest, *each) for each in found]


def certainties(
    windows: Windows, models: Sequence[tuple[SequenceCounts, bool]], certainty: Certainty
) -> Floats:
    """Return the certainty (§2.2.1), in shape (models, distinct windows).

    It is the weighted mean support of the supported sequences in a window, or 0 if there are none.
    Each model is a target's pruned counts, and whether its sensor has failed.
    """
    weights = [counts.weights(certainty, sensor_failed) for counts, sensor_failed in models]
    supports = [counts.support for counts, _ in models]
    table: Floats = np.column_stack([*np.multiply(weights, supports), *weights])
    m, longest = windows.distinct.shape[1], models[0][0].longest
    sums = np.zeros((len(windows.distinct), table.shape[1]))
    for chunk in windows.chunks():
        part = sums[chunk]
        moves = _cursor_moves(windows.distinct[chunk], windows.size)
        for codes, bounds, cursors in _occurrences(moves, m, longest):
            part += np.asarray(_incidence(bounds, cursors // (m + 1), len(part)).T @ table[codes])
    total, weight_sum = np.split(sums.T, 2)
    return total / weight_sum.clip(1)


def predicts_on(certainty: Floats) -> Mask:
    """Return whether each certainty predicts that the appliance will be on (§2.2.1)."""
    return certainty > ON_CERTAINTY + _ROUNDING


def codes_in(window: NDArray[np.uint8], size: int, longest: int) -> list[int]:
    """Return the codes of the sequences in one window of transactions, up to `longest` long."""
    batches = _occurrences(_cursor_moves(window[np.newaxis], size), len(window), longest)
    return [int(code) for codes, _, _ in batches for code in codes]


def _cursor_moves(windows: NDArray[np.uint8], size: int) -> Indices:
    """Return the cursor just after each appliance is next on, in shape (appliances, cursors).

    A *cursor* is a position in a window: window × (m + 1) + steps used up. It moves to −1 if the
    appliance is not on in the rest of the window.
    """
    count, m = windows.shape
    moves = np.full((size, count, m + 1), -1, np.int32)
    starts = np.arange(count, dtype=np.int32) * (m + 1)
    bits = (1 << np.arange(size, dtype=np.uint8))[:, np.newaxis]
    for step in reversed(range(m)):
        is_on = windows[:, step] & bits
        moves[:, :, step] = np.where(is_on, starts + step + 1, moves[:, :, step + 1])
    return moves.reshape(size, -1)


_Batch = tuple[Indices, Indices, Indices]
"""Codes; the bounds of each code's cursors; and a cursor for each window that holds the code."""


def _occurrences(moves: Indices, m: int, longest: int) -> Iterator[_Batch]:
    """Yield every sequence with the windows that contain it, by extending shorter ones.

    Each appliance is matched at its earliest step, so a sequence is found once in a window.
    """
    size = len(moves)

    def grow(batch: _Batch, appliances: range, remaining: int) -> Iterator[_Batch]:
        codes, bounds, cursors = batch
        moved = moves[appliances.start : appliances.stop].take(cursors, axis=1)
        found = moved >= 0
        lengths = np.add.reduceat(found, bounds[:-1], axis=1, dtype=np.int32).ravel()
        longer = np.add.outer(np.array(appliances) + 1, codes * size).ravel()[lengths > 0]
        if len(longer):
            ends = np.cumsum(np.append(0, lengths[lengths > 0]), dtype=np.int32)
            grown = longer.astype(np.int32), ends, moved[found]
            yield grown
            yield from extend(grown, remaining - 1)

    def extend(batch: _Batch, remaining: int) -> Iterator[_Batch]:
        at_once = size if len(batch[2]) * size <= _BATCH else 1
        for first in range(0, size if remaining else 0, at_once):
            yield from grow(batch, range(first, first + at_once), remaining)

    starts = np.arange(0, moves.shape[1], m + 1, dtype=np.int32)
    return extend((np.zeros(1, np.int32), np.array([0, len(starts)], np.int32), starts), longest)


def _incidence(bounds: Indices, columns: Indices, width: int) -> csr_array[np.float64]:
    """A matrix with a row for each code of a batch, and ones in that code's `columns`."""
    return csr_array((np.ones(len(columns)), columns, bounds), shape=(len(bounds) - 1, width))
