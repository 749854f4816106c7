"""Readings in any order go in, and come out by column and month in time order.

They wait in memory up to a budget and in a nameless file beyond it, so that neither the size nor
the order of an upload decides how much memory it takes.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..model import clock
from .stream import DAY, LATEST, MINUTE, Column, Readings, Times, Values

MEMORY_BYTES = 200_000_000
_STRAY_MONTHS, _STRAY_READINGS = 12, 100  # So few, so far from all else, come from a bad clock.
_MONTH_OF_DAY = np.arange(LATEST // DAY + 1).astype("M8[D]").astype("M8[M]").astype(np.uint16)


@dataclass(frozen=True)
class _Spilled:
    offset: int
    size: int
    dtype: np.dtype[Any]


_Kept = NDArray[Any] | _Spilled


class Spool:
    def __init__(self) -> None:
        self.columns: dict[Column, Column] = {}  # each with the last unit that it was seen to have
        self.latest: dict[str, int] = {}  # each house's last time, strays aside
        self.strays: dict[Column, int] = defaultdict(int)
        self._pieces: dict[Column, dict[int, list[tuple[_Kept, _Kept]]]] = {}
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def close(self) -> None:
        self._pieces.clear()
        if self._file:
            self._file.close()

    def add(self, readings: Readings) -> None:
        """Times must lie between EARLIEST and LATEST."""
        for column in readings.values:
            if column.unit or column not in self.columns:
                self.columns[column] = column
            self._pieces.setdefault(column, {})
        for month, rows in _by_month(readings.times) if readings.values else ():
            times = self._keep(readings.times[rows])
            for column, values in readings.values.items():
                self._pieces[column].setdefault(month, []).append((times, self._keep(values[rows])))

    def drop_strays(self) -> None:
        """Call once everything has been added."""
        sizes: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for column in self.columns:
            for month in self._pieces[column]:
                house = sizes[column.house]
                house[month] = max(house[month], self._size(column, month))
        strays = {house: _stray_months(each) for house, each in sizes.items()}
        for column, months in self._pieces.items():
            for month in months.keys() & strays.get(column.house, ()):
                self.strays[column] += self._size(column, month)
                del months[month]
            if months:
                last = max(int(self._fetch(times).max()) for times, _ in months[max(months)])
                self.latest[column.house] = max(last, self.latest.get(column.house, last))

    def months(self, column: Column) -> list[int]:
        return sorted(self._pieces[column])

    def sample(self, column: Column, size: int) -> tuple[Times, Values]:
        """About this many readings with a value, in a row from the column's fullest month on."""
        months = self.months(column)
        fullest = max(range(len(months)), key=lambda at: self._size(column, months[at]), default=0)
        found, count = {-1: (np.empty(0, np.int64), np.empty(0))}, 0
        for month in months[fullest:] + months[:fullest][::-1]:
            times, values = self.month(column, month)
            known = np.flatnonzero(np.isfinite(values))[:size]
            found[month] = times[known], values[known].astype(np.float64)
            if (count := count + len(known)) >= size // 4:
                break
        all_times, all_values = zip(*(found[month] for month in sorted(found)), strict=True)
        return np.concatenate(all_times), np.concatenate(all_values)

    def month(self, column: Column, month: int) -> tuple[Times, Values]:
        """Readings of equal time keep the order in which they came."""
        pieces = self._pieces[column][month]
        times, values = (self._joined(each) for each in zip(*pieces, strict=True))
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

    def _joined(self, pieces: Sequence[_Kept]) -> NDArray[Any]:
        arrays = [self._fetch(each) for each in pieces]
        return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]

    def _size(self, column: Column, month: int) -> int:
        return sum(times.size for times, _ in self._pieces[column][month])

    def _keep(self, array: NDArray[Any]) -> _Kept:
        self._room -= array.nbytes
        if self._room >= 0:
            return array
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        spilled = _Spilled(self._file.tell(), array.size, array.dtype)
        self._file.write(np.ascontiguousarray(array).data)
        return spilled

    def _fetch(self, kept: _Kept) -> NDArray[Any]:
        if not isinstance(kept, _Spilled):
            return kept
        assert self._file
        with self._lock:
            self._file.seek(kept.offset)
            return np.frombuffer(self._file.read(kept.size * kept.dtype.itemsize), kept.dtype)


def _is_sorted(times: Times) -> bool:
    return bool((times[1:] >= times[:-1]).all())


def _by_month(times: Times) -> Iterator[tuple[int, slice | NDArray[np.intp]]]:
    if not len(times):
        return
    order = None
    if _is_sorted(times):
        months = clock.months_in(int(times[0]) // MINUTE, int(times[-1]) // MINUTE + 1)
        ends = np.searchsorted(times, [clock.month_start(each + 1) * MINUTE for each in months])
    else:
        of_row = _MONTH_OF_DAY.take(times // DAY)
        order, months = np.argsort(of_row, kind="stable"), range(of_row.min(), of_row.max() + 1)
        ends = np.bincount(of_row)[months.start :].cumsum()
    for month, start, end in zip(months, [0, *ends], ends, strict=False):
        if end > start:
            yield month, slice(start, end) if order is None else order[start:end]


def _stray_months(sizes: dict[int, int]) -> set[int]:
    months = np.array(sorted(sizes))
    groups = np.split(months, np.flatnonzero(np.diff(months) > _STRAY_MONTHS) + 1)
    totals = [sum(sizes[month] for month in group) for group in groups]
    few = min(_STRAY_READINGS, max(totals) / 5)
    small = [group for group, n in zip(groups, totals, strict=True) if n <= few]
    return {int(month) for group in small for month in group}
