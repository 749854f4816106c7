"""Puts one sensor's readings on the time grid: samples, intervals, a change log or a counter.

Readings are taken a month at a time and laid over what is there, just as an append is.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model import clock
from ...model.arrays import ratio
from ...model.blocks import LONGEST_STEP, Block
from ...model.channels import Kind, RawReadings
from ...model.spans import Span
from ..base import limits
from ..base.buffer import ReadingBuffer
from ..base.faults import Fault
from ..base.series import HOUR, MINUTE, SECOND, Times, Values
from ..inference.net_totals import Flows
from ..inference.sensor import Sensor
from .canvas import Canvas
from .counters import without_repeated_hour
from .coverage import Coverage, coverage
from .holding import Holder
from .steps import changes_of_step
from .switching import frozen_samples, with_switch

_MISSING = (-1, -99, -999, -9999, -32767, -32768)  # what loggers write for no reading
_NOISE_WATTS = 100  # An idle clamp can read a little below zero.
_LOAD_WATTS = 20  # Readings beyond this, either way, show which way round a clamp is.
_SIGN_ODDS = 19  # to one, among those readings, settle the sign
_REFIT_READINGS = 50  # Fewer do not overturn a sign that was settled.
_FLOW_ODDS = 4  # to one, by energy, show which way round generation is written
_CELSIUS = (-60, 60)  # No outdoor air is colder or hotter.
_MOST_WATT_HOURS = 1e15  # on a counter
_EARLY = 10 * SECOND  # A poll that comes this early still belongs to its own interval.
_GAP_STEPS = 1.5  # A longer wait for the next sample is a gap.


@dataclass
class Gridded:
    """One sensor's packed blocks, and what was counted on the way to them."""

    sensor: Sensor
    blocks: dict[int, bytes] = field(default_factory=dict)  # by month
    head: RawReadings = ()  # These four are as in a Channel.
    seams: tuple[RawReadings, ...] = ()
    tail: RawReadings = ()
    rewritten: tuple[Span, ...] = ()
    covered: Coverage = field(default_factory=Coverage)
    readings: int = 0
    repeated: int = 0
    conflicting: int = 0  # repeats that disagree
    conflicting_hours: set[int] = field(default_factory=set)  # since 1970, in which those are
    changes: int = 0  # from one reading to the next, in the months that have repeats
    steps: set[int] = field(default_factory=set)  # that its rows had, where the sensor's changed
    resets: int = 0
    faults: Counter[Fault] = field(default_factory=Counter)  # readings dropped or changed
    watt_hours: float = 0
    sign: int = 0  # -1 for a reversed clamp, and 0 until a load is seen
    flows: Flows = field(default_factory=Flows)  # after any turning round
    loose_ends: RawReadings = ()  # as in a Recording


def grid_readings(sensor: Sensor, buffer: ReadingBuffer) -> Gridded:
    """Return a sensor's readings, taken from the buffer a month at a time, as blocks."""
    gridder = _Gridder(sensor, buffer.whole(sensor.switch) if sensor.switch else None)
    if sensor.is_counter or sensor.change_only:
        gridder.hold(buffer)
    else:
        for month in buffer.months(sensor.series):
            gridder.add(*buffer.month(sensor.series, month))
    gridder.result.faults[Fault.STRAY_DATE] += buffer.strays.get(sensor.series, 0)
    return gridder.finish()


class _Gridder:
    """Builds one sensor's blocks from its readings, which must be added in time order."""

    def __init__(self, sensor: Sensor, switch: tuple[Times, Values] | None) -> None:
        stored, self.switch = sensor.stored, switch
        self.sensor, self.result = sensor, Gridded(sensor, sign=stored.sign if stored else 0)
        self.canvas = Canvas()
        self.result.sign = self.result.sign or abs(sensor.direction)

    def add(self, times: Times, values: Values) -> None:
        """Add a month's samples (milliseconds and raw values), each stretch at its own step."""
        start = 0
        for end, seconds in changes_of_step(times, values, self.sensor):
            self._add(times[start:end], values[start:end])
            start, self.sensor = end, replace(self.sensor, row_seconds=seconds)
            self.result.steps.add(self.sensor.step)
        self._add(times[start:], values[start:])

    def hold(self, buffer: ReadingBuffer) -> None:
        """Add all of the readings of a counter or a change log."""
        series, result, holder = self.sensor.series, self.result, Holder(self.sensor, self.canvas)
        months = buffer.months(series) if series in buffer.all_series else []

        @lru_cache(1)
        def read(month: int) -> tuple[Times, Values]:
            if month not in months:
                return np.empty(0, np.int64), np.empty(0)
            return self._usable(*buffer.month(series, month))

        def batches(start: int, end: int) -> Iterator[tuple[Times, Values]]:
            for month in clock.months_in(start, end):
                span = max(start, clock.month_start(month)), min(end, clock.month_start(month + 1))
                times, values = _within(*read(month), span)
                if self.switch:
                    at, states = _within(*self.switch, span)
                    times, values = with_switch(times, values, (at, states))
                if len(times):
                    yield times, values

        pieces = buffer.spans(series.house)
        for piece in pieces:
            holder.add_piece(piece, batches(*piece), is_last=piece == pieces[-1])
        result.head, result.seams, result.tail = holder.finish()
        result.rewritten, result.loose_ends = tuple(holder.rewritten), tuple(holder.loose_ends)
        result.watt_hours, result.resets = holder.watt_hours, holder.resets
        result.faults += holder.faults

    def _add(self, times: Times, values: Values) -> None:
        if len(times):
            times, values = self._usable(times, values)
        if len(times) and self.switch:
            is_frozen = frozen_samples(times, values, self.switch)
            self.result.faults[Fault.SWITCHED_OFF] += int(is_frozen.sum())
            values = np.where(is_frozen, 0, values)
        if len(times) and self.sensor.time_is_end:
            times = times - round(self.sensor.row_seconds * SECOND)
        if len(times):
            self._sample(times, values)

    def _usable(self, times: Times, values: Values) -> tuple[Times, Values]:
        """The readings that can be true, scaled, with one for each time."""
        values = self._plausible(values)
        # In a change log, a row without a value ends the value that was held.
        keeps_unknown = self.sensor.change_only and not self.sensor.series.has_blanks
        if not keeps_unknown and (unknown := np.isnan(values)).any():
            times, values = times[~unknown], values[~unknown]
        self.result.readings += len(times)
        return self._distinct(times, values)

    def finish(self) -> Gridded:
        """Return the result, with its blocks packed."""
        result = self.result
        months = {
            month: block for month, block in self.canvas.months.items() if block.weights.max()
        }
        if self.sensor.direction == -1:
            months = {at: Block(0 - b.means, b.weights, b.step) for at, b in months.items()}
            result.watt_hours = -result.watt_hours
        result.blocks = {month: months[month].pack() for month in sorted(months)}
        result.covered = coverage(months)
        return result

    def _plausible(self, raw: Values) -> Values:
        """The values scaled, with NaN for those that no load can have."""
        sensor = self.sensor
        if sensor.unit == "state":
            self.result.faults[Fault.MISSING_CODE] += int((raw < 0).sum())
            return np.where(raw >= 0, raw > 0, np.nan)
        if sensor.kind is Kind.TEMPERATURE:
            return self._celsius(raw)
        is_scaled = sensor.scale != 1 or sensor.is_counter
        values = raw * np.float64(sensor.scale) if is_scaled else raw
        most = _MOST_WATT_HOURS if sensor.is_counter else limits.WATTS
        is_in_range = np.fmin.reduce(values) >= 0 and np.fmax.reduce(values) <= most
        if sensor.direction:
            self._find_flow(values[(np.abs(values) <= most) & ~np.isin(raw, _MISSING)])
        elif not sensor.is_mains and not (is_in_range and self.result.sign == 1):
            self._find_sign(values if is_in_range else values[~np.isin(raw, _MISSING)])
        if is_reversed := self.result.sign == -1:
            values = -values
        elif is_in_range:
            return values
        is_signed = sensor.is_mains or is_reversed
        wrong = (values > most) | (values < (-most if sensor.is_mains else -_NOISE_WATTS))
        is_code = np.isin(raw, _MISSING[2:] if is_signed else _MISSING)
        kept = np.where(wrong | is_code, np.nan, values if sensor.is_mains else values.clip(0))
        if sensor.direction:  # An inverter's standby is no generation.
            kept[(kept < 0) & (kept > -_NOISE_WATTS)] = 0
        self._count_faults(values, kept, is_code)
        self.result.flows = self.result.flows.with_readings(
            values[~is_code & (abs(values) <= most)]
        )
        return kept

    def _count_faults(self, values: Values, kept: Values, is_code: NDArray[np.bool_]) -> None:
        """Count by cause the values that are not kept as they were."""
        faults, is_dropped = self.result.faults, np.isnan(kept) & ~is_code
        faults[Fault.MISSING_CODE] += int(is_code.sum())
        faults[Fault.TOO_HIGH] += int((is_dropped & (values > 0)).sum())
        faults[Fault.NEGATIVE] += int((is_dropped & (values < 0)).sum())
        faults[Fault.BELOW_ZERO] += int((kept > values).sum())

    def _celsius(self, raw: Values) -> Values:
        degrees = (raw - 32) / 1.8 if self.sensor.unit == "°F" else raw
        wrong = (degrees < _CELSIUS[0]) | (degrees > _CELSIUS[1])
        self.result.faults[Fault.MISSING_CODE] += int(wrong.sum())
        return np.where(wrong, np.nan, degrees)

    def _find_flow(self, watts: Values) -> None:
        """Files write generation and exports with either sign. A night's standby shows neither."""
        down, up = -watts[watts < -_NOISE_WATTS].sum(), watts[watts > _NOISE_WATTS].sum()
        if max(down, up) > _FLOW_ODDS * min(down, up):
            self.result.sign = -1 if down > up else 1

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
        conflicts = times[1:][repeats & differs]
        self.result.conflicting += len(conflicts)
        self.result.conflicting_hours.update(np.unique(conflicts // HOUR).tolist())
        if self.sensor.is_counter:
            times, values = without_repeated_hour(times, values, conflicts)
        starts = np.flatnonzero(np.diff(times, prepend=times[:1] - 1))
        counts = np.diff(starts, append=len(times))
        if self.sensor.change_only:
            return times[starts], values[starts + counts - 1]
        return times[starts], np.add.reduceat(values, starts, dtype=np.float64) / counts

    def _sample(self, times: Times, watts: Values) -> None:
        """Add samples or intervals: each minute's mean, or each row over the minutes it covers."""
        sensor, step = self.sensor, self.sensor.step
        gaps = (times[1:] - times[:-1]).astype(np.float32)
        first = (int(times[0]) + _EARLY * (step > 1)) // MINUTE
        if first % step == LONGEST_STEP % step == 0 and (gaps == step * MINUTE).all():
            self.canvas.lay(first, watts, np.full(len(times), 1 / step, np.float32), step)
        elif step > 1:
            self.canvas.lay(*_row_means(times + _EARLY, watts, step))
        else:
            self.canvas.lay(first, *_minute_means(times, watts, first))

        # The source's own energy: each reading lasts until the next, or one step before a gap.
        usual = sensor.row_seconds * SECOND
        if sensor.unit.endswith("Wh") or step > 1:
            self.result.watt_hours += float(watts.sum(dtype=np.float64)) * usual / HOUR
        else:
            gaps[gaps > _GAP_STEPS * max(usual, MINUTE)] = usual
            gaps *= watts[:-1]
            self.result.watt_hours += (float(gaps.sum()) + float(watts[-1]) * usual) / HOUR


def _within(times: Times, values: Values, span: Span) -> tuple[Times, Values]:
    """The readings in a span of minutes."""
    rows = slice(*np.searchsorted(times, np.multiply(span, MINUTE)))
    return times[rows], values[rows]


def _minute_means(times: Times, watts: Values, first: int) -> tuple[Values, Values]:
    """The mean and the number of the readings in each minute from `first`."""
    size = int(times[-1]) // MINUTE - first + 1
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
    """Return the arguments of `Canvas.lay` for rows of `step` minutes each.

    Rows on the clock, such as quarter hours, get one value each. Others are repeated at the
    longest step on which they all begin.
    """
    minutes = times // MINUTE
    to_next = np.append(minutes[1:] - minutes[:-1], step)
    ends = to_next.nonzero()[0] + 1  # of the rows in each minute
    starts, to_next = np.append(0, ends[:-1]), to_next[ends - 1]
    means = np.add.reduceat(watts, starts, dtype=np.float64) / (ends - starts)
    # A row that comes a little late leaves no gap.
    covered = np.where(to_next <= step + max(1, step // 5), to_next, step)
    rows = np.column_stack([means, np.full(len(means), np.nan)]).astype(np.float32)
    block_step = int(np.gcd.reduce(minutes, initial=math.gcd(step, LONGEST_STEP)))
    filled = np.repeat(rows, np.column_stack([covered, to_next - covered]).ravel() // block_step)
    return int(minutes[0]), filled, ~np.isnan(filled) * np.float32(1 / step), block_step
