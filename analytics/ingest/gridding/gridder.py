"""Puts one sensor's readings on the time grid: samples, intervals, a change log or a counter.

A month is gridded just as an append is, from its own readings and the tail of those before it,
and laid over what is there. So where a record is cut makes no difference.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import ratio
from ...model.blocks import LONGEST_STEP, Block, split_by_month
from ..base import limits
from ..base.buffer import ReadingBuffer
from ..base.series import HOUR, MINUTE, SECOND, Times, Values
from ..inference.sensors import Sensor
from .counters import counter_load
from .coverage import Coverage, coverage
from .steps import changes_of_step

_MISSING = (-1, -99, -999, -9999, -32767, -32768)  # what loggers write for no reading
_NOISE_WATTS = 100  # An idle clamp can read a little below zero.
_LOAD_WATTS = 20  # Readings beyond this, either way, show which way round a clamp is.
_SIGN_ODDS = 19  # to one, among those readings, settle the sign
_REFIT_READINGS = 50  # Fewer do not overturn a sign that was settled.
_MOST_WATT_HOURS = 1e15  # on a counter
_EARLY = 10 * SECOND  # A poll that comes this early still belongs to its own interval.
_GAP_STEPS = 1.5  # A longer wait for the next sample is a gap.


@dataclass
class Gridded:
    """One sensor's packed blocks, and what was counted on the way to them."""

    sensor: Sensor
    blocks: dict[int, bytes] = field(default_factory=dict)  # by month
    tail: tuple[tuple[float, float | None], ...] = ()
    covered: Coverage = field(default_factory=Coverage)
    readings: int = 0
    repeated: int = 0
    conflicting: int = 0  # repeats that disagree
    changes: int = 0  # from one reading to the next, in the months that have repeats
    steps: set[int] = field(default_factory=set)  # that its rows had, where the sensor's changed
    resets: int = 0
    implausible: int = 0
    too_high: int = 0  # of the implausible
    watt_hours: float = 0
    sign: int = 0  # -1 for a reversed clamp, and 0 until a load is seen


def grid_readings(sensor: Sensor, buffer: ReadingBuffer) -> Gridded:
    """Return a sensor's readings, taken from the buffer a month at a time, as blocks."""
    gridder = _Gridder(sensor)
    for month in buffer.months(sensor.series) if sensor.series in buffer.all_series else ():
        gridder.add(*buffer.month(sensor.series, month))
    if sensor.change_only:
        gridder.hold_until((buffer.latest[sensor.series.house] // MINUTE + 1) * MINUTE)
    gridder.result.implausible += buffer.strays.get(sensor.series, 0)
    return gridder.finish()


class _Gridder:
    """Builds one sensor's blocks from its readings, which must be added in time order."""

    def __init__(self, sensor: Sensor) -> None:
        stored = sensor.stored
        self.sensor, self.result = sensor, Gridded(sensor, sign=stored.sign if stored else 0)
        self.months: dict[int, Block] = {}
        is_alike = stored and stored.unit.endswith("counter") == sensor.is_counter
        tail = stored.tail if stored and is_alike else ()
        # Times and watts, or for a counter watt-hours.
        self.times: Times = np.array([round(seconds * SECOND) for seconds, _ in tail], np.int64)
        self.values: Values = np.array([value for _, value in tail], np.float64)

    def add(self, times: Times, values: Values) -> None:
        """Add a month's readings (milliseconds and raw values), each stretch at its own step."""
        start = 0
        for end, seconds in changes_of_step(times, values, self.sensor):
            self._add(times[start:end], values[start:end])
            start, self.sensor = end, replace(self.sensor, row_seconds=seconds)
            self.result.steps.add(self.sensor.step)
        self._add(times[start:], values[start:])

    def _add(self, times: Times, values: Values) -> None:
        if not len(times):
            return
        sensor = self.sensor
        values = self._plausible(values)
        # In a change log, a row without a value ends the value that was held.
        keeps_unknown = sensor.change_only and not sensor.series.has_blanks
        if not keeps_unknown and (unknown := np.isnan(values)).any():
            times, values = times[~unknown], values[~unknown]
        if not len(times):
            return
        self.result.readings += len(times)
        times, values = self._distinct(times, values)
        if sensor.is_counter or sensor.change_only:
            earlier = self.times < times[0]
            if not (sensor.change_only or earlier.all()):
                earlier[:] = False
            times = np.concatenate([self.times[earlier], times])
            self._hold(times, np.concatenate([self.values[earlier], values]), int(earlier.sum()))
        else:
            self._sample(times - round(sensor.row_seconds * SECOND) * sensor.time_is_end, values)

    def hold_until(self, end: int) -> None:
        """Hold a change-only log's last value until `end`, in milliseconds, when the log ends."""
        if len(self.times) and end > self.times[-1]:
            last = self.values[-1]
            watts = np.array([last * 0 if self.sensor.is_counter else last])
            self.result.watt_hours += np.nansum(watts) * (end - self.times[-1]) / HOUR
            if self.sensor.is_counter:
                load = counter_load(self.times, self.values, 0, self.sensor)
                self._spread(np.append(load.edges, end), np.append(load.watts, watts))
            else:
                self._spread(np.append(self.times, end), self.values)
                self._keep_tail(self.times, self.values, end - 1)

    def finish(self) -> Gridded:
        """Return the result, with its blocks packed."""
        result = self.result
        months = {month: block for month, block in self.months.items() if block.weights.max()}
        result.blocks = {month: months[month].pack() for month in sorted(months)}
        result.covered = coverage(months)
        result.tail = tuple(
            (time / SECOND, None if np.isnan(value) else value)
            for time, value in zip(self.times.tolist(), self.values.tolist(), strict=True)
        )
        return result

    def _plausible(self, raw: Values) -> Values:
        """The values scaled, with NaN for those that no load can have."""
        sensor = self.sensor
        if sensor.unit == "state":
            return np.where(raw >= 0, raw > 0, np.nan)
        is_scaled = sensor.scale != 1 or sensor.is_counter
        values = raw * np.float64(sensor.scale) if is_scaled else raw
        most = _MOST_WATT_HOURS if sensor.is_counter else limits.WATTS
        is_in_range = np.fmin.reduce(values) >= 0 and np.fmax.reduce(values) <= most
        if not sensor.is_mains and not (is_in_range and self.result.sign == 1):
            self._find_sign(values if is_in_range else values[~np.isin(raw, _MISSING)])
        if is_reversed := self.result.sign == -1:
            values = -values
        elif is_in_range:
            return values
        is_signed = sensor.is_mains or is_reversed
        wrong = (values > most) | (values < (-most if sensor.is_mains else -_NOISE_WATTS))
        wrong |= np.isin(raw, _MISSING[2:] if is_signed else _MISSING)
        self.result.implausible += int(wrong.sum())
        self.result.too_high += int((values > most).sum())
        return np.where(wrong, np.nan, values if sensor.is_mains else values.clip(0))

    def _find_sign(self, watts: Values) -> None:
        """A clamp put on the wrong way round reads loads as negative, until it is refitted."""
        down, up = np.count_nonzero(watts < -_LOAD_WATTS), np.count_nonzero(watts > _LOAD_WATTS)
        if self.result.sign and (self.sensor.is_counter or max(down, up) < _REFIT_READINGS):
            return
        is_reversed = down > _SIGN_ODDS * up and (down > 1 or self.sensor.change_only)
        if is_reversed or up > _SIGN_ODDS * down:
            self.result.sign = -1 if is_reversed else 1

    def _distinct(self, times: Times, values: Values) -> tuple[Times, Values]:
        """One value for each time: the mean of its readings, or in a log of changes the last."""
        repeats = times[1:] == times[:-1]
        if not repeats.any():
            return times, values
        self.result.repeated += int(repeats.sum())
        differs = np.abs(np.diff(values)) > 0
        self.result.changes += int(differs.sum())
        self.result.conflicting += int((repeats & differs).sum())
        starts = np.flatnonzero(np.append(True, ~repeats))
        counts = np.diff(starts, append=len(times))
        if self.sensor.change_only:
            return times[starts], values[starts + counts - 1]
        return times[starts], np.add.reduceat(values, starts, dtype=np.float64) / counts

    def _sample(self, times: Times, watts: Values) -> None:
        """Add samples or intervals: each minute's mean, or each row over the minutes it covers."""
        sensor, step = self.sensor, self.sensor.step
        gaps = np.diff(times).astype(np.float32)
        first = int(times[0]) // MINUTE
        size = int(times[-1]) // MINUTE - first + 1
        if step > 1:
            self._lay(*_row_means(times + _EARLY, watts, step))
        elif len(times) == size and (gaps == MINUTE).all():
            self._lay(first, watts, np.ones(size, np.float32))
        else:
            self._lay(first, *_minute_means(times, watts, first, size))

        # The source's own energy: each reading lasts until the next, or one step before a gap.
        usual = sensor.row_seconds * SECOND
        if sensor.unit.endswith("Wh") or step > 1:
            self.result.watt_hours += float(watts.sum(dtype=np.float64)) * usual / HOUR
        else:
            gaps[gaps > _GAP_STEPS * max(usual, MINUTE)] = usual
            gaps *= watts[:-1]
            self.result.watt_hours += (float(gaps.sum()) + float(watts[-1]) * usual) / HOUR

    def _hold(self, times: Times, values: Values, carried: int) -> None:
        """Add readings that hold until the next. The first `carried` have been counted already."""
        if self.sensor.is_counter:
            load = counter_load(times, values, carried, self.sensor)
            self._spread(load.edges, load.watts)
            self.result.watt_hours += load.watt_hours
            self.result.resets += load.resets
            self.result.implausible += load.faults
            self.times, self.values = times[load.tail], values[load.tail]
        else:
            self._spread(times, values[:-1])
            new = slice(max(carried - 1, 0), None)
            energy = np.nansum(values[new][:-1] * np.diff(times[new]))
            self.result.watt_hours += float(energy) / HOUR
            self._keep_tail(times, values, int(times[-1]))

    def _keep_tail(self, times: Times, values: Values, now: int) -> None:
        """Keep what it takes to grid the present minute again, once more of it is known."""
        start = (now - self.sensor.tail_ms) // MINUTE * MINUTE
        first = max(int(np.searchsorted(times, start, "right")) - 1, 0)
        self.times, self.values = times[first:].clip(start), values[first:]

    def _spread(self, edges: Times, watts: Values) -> None:
        """Time-weighted means of a load that is level from each edge to the next."""
        if len(edges) < 2:
            return
        first = int(edges[0]) // MINUTE
        size = -(-int(edges[-1]) // MINUTE) - first
        cuts = np.concatenate([edges, (first + np.arange(1, size)) * MINUTE])
        cuts.sort(kind="stable")
        level = watts[np.searchsorted(edges[:-1], cuts[:-1], "right") - 1]
        lengths = np.diff(cuts) * ~np.isnan(level)
        minutes = cuts[:-1] // MINUTE - first
        covered = np.bincount(minutes, lengths, size)
        energy = np.bincount(minutes, lengths * np.nan_to_num(level), size)
        self._lay(first, ratio(energy, covered), covered / MINUTE / self.sensor.step)

    def _lay(self, first: int, watts: Values, weights: Values, step: int = 1) -> None:
        """Lay a value for each `step` minutes from the minute `first` over the months so far."""
        for month, block in split_by_month(first, watts, weights, step):
            old = self.months.get(month)
            self.months[month] = old.overlaid(block) if old else block


def _minute_means(times: Times, watts: Values, first: int, size: int) -> tuple[Values, Values]:
    """The mean and the number of the readings in each minute."""
    sums: NDArray[Any]
    if len(times) > 4 * size:
        edges = np.searchsorted(times, (first + np.arange(size + 1)) * MINUTE)
        counts = np.diff(edges)
        sums = np.add.reduceat(watts, edges[:-1].clip(max=len(times) - 1), dtype=np.float64)
    else:
        minutes = times // MINUTE - first
        counts, sums = np.bincount(minutes, None, size), np.bincount(minutes, watts, size)
    return ratio(sums, counts), counts.astype(np.float32)


def _row_means(times: Times, watts: Values, step: int) -> tuple[int, Values, Values, int]:
    """Return the arguments of `_lay` for rows of `step` minutes each.

    Rows on the clock, such as quarter hours, get one value each. Others are repeated at the
    longest step on which they all begin.
    """
    minutes = times // MINUTE
    starts = np.flatnonzero(np.diff(minutes, prepend=-1))
    means = np.add.reduceat(watts, starts, dtype=np.float64) / np.diff(starts, append=len(times))
    to_next = np.diff(minutes[starts], append=minutes[-1] + step)
    # A row that comes a little late leaves no gap.
    covered = np.where(to_next <= step + max(1, step // 5), to_next, step)
    rows = np.column_stack([means, np.full(len(means), np.nan)]).astype(np.float32)
    block_step = int(np.gcd.reduce(minutes, initial=math.gcd(step, LONGEST_STEP)))
    filled = np.repeat(rows, np.column_stack([covered, to_next - covered]).ravel() // block_step)
    return int(minutes[0]), filled, ~np.isnan(filled) * np.float32(1 / step), block_step
