"""An external sort of readings, by series and time.

Readings are held in memory up to a budget and in a temporary file beyond it, so that neither the
size nor the order of an upload decides how much memory it takes.
"""

import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from threading import Lock
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...model import clock
from ...model.spans import Span, Spans
from .series import DAY, LATEST, MINUTE, RawSeries, Readings, Times, Values

MEMORY_BYTES = 200_000_000
SILENCE_MINUTES = clock.MINUTES_A_DAY  # If a house has no row for longer, that time was missed.
_STRAY_MONTHS, _STRAY_READINGS = 12, 100  # So few, so far from all else, come from a bad clock.
_STRAY_RATIO = 5  # In a small upload, the rest must also be this many times as many.
_MONTH_OF_DAY = np.arange(LATEST // DAY + 1).astype("M8[D]").astype("M8[M]").astype(np.uint16)


@dataclass(frozen=True, slots=True)
class _Spilled:
    """Where an array lies in the temporary file."""

    offset: int
    size: int
    dtype: np.dtype[Any]


_Stored = NDArray[Any] | _Spilled


class ReadingBuffer:
    """Takes readings in any order, and gives them back by series and month in time order.

    Call `add` for every batch and then `drop_strays`, before asking for any. Months are counted
    from January 1970, in UTC.
    """

    def __init__(self) -> None:
        self.all_series: dict[RawSeries, RawSeries] = {}  # each with the last unit that it had
        self.strays: dict[RawSeries, int] = defaultdict(int)  # how many readings were dropped
        self._pieces: dict[RawSeries, dict[int, list[tuple[_Stored, _Stored]]]] = {}
        self._spans: dict[str, list[Span]] = {}
        self._free_bytes = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def close(self) -> None:
        """Free the readings, and delete the temporary file."""
        self._pieces.clear()
        if self._file:
            self._file.close()

    def add(self, readings: Readings) -> None:
        """Store a batch of readings, whose times must lie between EARLIEST and LATEST."""
        for series in readings.values:
            if series.unit or series not in self.all_series:
                self.all_series[series] = series
            self._pieces.setdefault(series, {})
        for month, rows in _by_month(readings.times) if readings.values else ():
            times = self._store(readings.times[rows])
            for series, values in readings.values.items():
                piece = times, self._store(values[rows])
                self._pieces[series].setdefault(month, []).append(piece)

    def only(self, all_series: Sequence[RawSeries]) -> ReadingBuffer:
        """Return a buffer of some of the series. It can be changed without changing this one."""
        view = copy(self)
        view.all_series = {each: each for each in all_series}
        view._pieces = {each: self._pieces[each] for each in all_series}
        view._spans, view._free_bytes = {}, sys.maxsize
        return view

    def size(self) -> int:
        """Return the number of readings."""
        return sum(self._size(series, at) for series, own in self._pieces.items() for at in own)

    def take(self, series: RawSeries) -> tuple[Times, Values]:
        """Remove and return all of a series' readings in time order, to be changed and added."""
        months = [self.month(series, month) for month in self.months(series)]
        self._pieces[series] = {}
        self._spans.pop(series.house, None)
        times, values = zip((np.empty(0, np.int64), np.empty(0)), *months, strict=True)
        return np.concatenate(times), np.concatenate(values)

    def drop_strays(self) -> None:
        """Drop the few readings that are dated far from all the others of their house.

        This also fills in `strays`.
        """
        sizes: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for series in self.all_series:
            for month in self._pieces[series]:
                house = sizes[series.house]
                house[month] = max(house[month], self._size(series, month))
        strays = {house: _stray_months(each) for house, each in sizes.items()}
        for series, months in self._pieces.items():
            for month in months.keys() & strays.get(series.house, ()):
                self.strays[series] += self._size(series, month)
                del months[month]

    def spans(self, house: str) -> list[Span]:
        """Return the spans of minutes in which a house has rows, with no silence of over a day."""
        if house not in self._spans:
            own = (months for series, months in self._pieces.items() if series.house == house)
            # The series of a wide table share their times.
            shared = {id(t): t for months in own for each in months.values() for t, _ in each}
            spans: list[Span] = []
            for times in map(self._fetch, shared.values()):
                minutes = (times if _is_sorted(times) else np.sort(times)) // MINUTE
                spans += Spans(minutes, minutes + 1).joined(SILENCE_MINUTES)
            self._spans[house] = list(Spans.of(spans, SILENCE_MINUTES))
        return self._spans[house]

    def months(self, series: RawSeries) -> list[int]:
        """Return the months in which a series has readings, in order."""
        return sorted(self._pieces[series])

    def sample(self, series: RawSeries, size: int) -> tuple[Times, Values]:
        """Return the times and values of consecutive readings of a series, without NaN.

        They are up to `size` from its fullest month, and from those around it if that has too few.
        """
        months = self.months(series)
        fullest = max(range(len(months)), key=lambda i: self._size(series, months[i]), default=0)
        found: dict[int, tuple[Times, Values]] = {-1: (np.empty(0, np.int64), np.empty(0))}
        count = 0
        for month in months[fullest:] + months[:fullest][::-1]:
            times, values = self.month(series, month)
            if not (known := np.isfinite(values)).all():
                times, values = times[known], values[known]
            found[month] = times[:size], values[:size]
            if (count := count + len(times)) >= size // 4:
                break
        all_times, all_values = zip(*(found[month] for month in sorted(found)), strict=True)
        return np.concatenate(all_times), np.concatenate(all_values, dtype=np.float64)

    def whole(self, series: RawSeries) -> tuple[Times, Values]:
        """Return all the times and values of a series that has some, in order and without NaN."""
        months = (self.month(series, month) for month in self.months(series))
        times, values = map(np.concatenate, zip(*months, strict=True))
        return times[known := ~np.isnan(values)], values[known]

    def month(self, series: RawSeries, month: int) -> tuple[Times, Values]:
        """Return the times and values of one month of a series, in time order.

        Readings of equal time keep the order in which they were added.
        """
        pieces = self._pieces[series][month]
        times, values = map(self._joined, zip(*pieces, strict=True))
        if _is_sorted(times):
            return times, values
        # A month's milliseconds fit in 32 bits. Sorting them packed with their row numbers is
        # several times faster than a stable argsort.
        start = clock.month_start(month) * MINUTE
        keys = (times - start).view(np.uint64)
        keys <<= np.uint64(32)
        keys |= np.arange(len(times), dtype=np.uint64)
        keys.sort()
        values = values.take(keys.astype(np.uint32))
        keys >>= np.uint64(32)
        times = keys.view(np.int64)
        times += start
        return times, values

    def _joined(self, pieces: Sequence[_Stored]) -> NDArray[Any]:
        arrays = [self._fetch(each) for each in pieces]
        return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]

    def _size(self, series: RawSeries, month: int) -> int:
        return sum(times.size for times, _ in self._pieces[series][month])

    def _store(self, array: NDArray[Any]) -> _Stored:
        self._free_bytes -= array.nbytes
        if self._free_bytes >= 0:
            return array
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        spilled = _Spilled(self._file.seek(0, os.SEEK_END), array.size, array.dtype)
        self._file.write(np.ascontiguousarray(array).data)
        return spilled

    def _fetch(self, piece: _Stored) -> NDArray[Any]:
        if not isinstance(piece, _Spilled):
            return piece
        assert self._file
        with self._lock:
            self._file.seek(piece.offset)
            return np.frombuffer(self._file.read(piece.size * piece.dtype.itemsize), piece.dtype)


def _is_sorted(times: Times) -> bool:
    return bool((times[1:] >= times[:-1]).all())


def _by_month(times: Times) -> Iterator[tuple[int, slice | NDArray[np.intp]]]:
    """Each month that the times fall in, with the rows that do."""
    if not len(times):
        return
    first, last = (_MONTH_OF_DAY.item(int(each) // DAY) for each in (times.min(), times.max()))
    months, order = range(first, last + 1), None
    if first == last:
        ends: Sequence[int] | NDArray[np.intp] = [len(times)]
    elif _is_sorted(times):
        ends = np.searchsorted(times, [clock.month_start(each + 1) * MINUTE for each in months])
    else:
        of_row = _MONTH_OF_DAY.take(times // DAY)
        order, ends = np.argsort(of_row, kind="stable"), np.bincount(of_row)[first:].cumsum()
    for month, start, end in zip(months, [0, *ends], ends, strict=False):
        if end > start:
            yield month, slice(start, end) if order is None else order[start:end]


def _stray_months(sizes: dict[int, int]) -> set[int]:
    """The months to drop, given the number of readings in each."""
    if max(sizes) - min(sizes) <= _STRAY_MONTHS:
        return set()
    months = np.array(sorted(sizes))
    groups = np.split(months, np.flatnonzero(np.diff(months) > _STRAY_MONTHS) + 1)
    totals = [sum(sizes[month] for month in group) for group in groups]
    few = min(_STRAY_READINGS, max(totals) / _STRAY_RATIO)
    small = [group for group, n in zip(groups, totals, strict=True) if n <= few]
    return {int(month) for group in small for month in group}
