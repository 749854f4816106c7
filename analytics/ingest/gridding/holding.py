"""Grids readings that hold until the next one: those of a change log or a counter.

They come in *pieces*, with over a day's silence between one and the next. Each is joined to the
edges on either side of it, so it makes no difference which came first, or in which upload.
"""

from collections import Counter
from collections.abc import Iterable
from math import inf

import numpy as np

from ...model.arrays import Mask, ratio
from ...model.channels import LONGEST_REST_MINUTES, SWITCH_OFF, Kind, RawReadings
from ...model.spans import Span, Spans
from ..base.faults import Fault
from ..base.series import HOUR, MINUTE, SECOND, Times, Values
from ..inference.sensor import Sensor
from .canvas import Canvas
from .counters import counter_head, counter_load
from .edges import EDGE_READINGS, Edge, edges_to_store, stored_edges, with_upload
from .switching import switched, switched_head

_RESTING_WATTS = 15  # So little holds through a silence of the whole log. See prepare/silences.py.


class Holder:
    """Lays one sensor's pieces on a canvas, and keeps its edges up to date."""

    def __init__(self, sensor: Sensor, canvas: Canvas) -> None:
        self.sensor, self.canvas, stored = sensor, canvas, sensor.stored
        is_alike = stored and stored.unit.endswith("counter") == sensor.is_counter
        self.edges = stored_edges(stored if is_alike or not stored else stored.without_edges())
        self.rewritten: list[Span] = []  # minutes that earlier readings had seemed to settle
        self.loose_ends: list[tuple[float, float | None]] = []  # as in a Recording
        self.watt_hours, self.resets, self.faults = 0.0, 0, Counter[Fault]()
        self._logged = Spans.of(sensor.logged if sensor.change_only else ())
        self._gridded_until = stored.end if stored else 0
        self._laid_until = inf  # the end of this upload's piece before the present one
        self._is_last = False  # whether the present piece is the upload's last
        self._first = 0.0  # the time from which the present piece is laid
        # The last readings that were laid, which the next ones need.
        self._times: Times = np.empty(0, np.int64)
        self._values: Values = np.empty(0)

    def add_piece(
        self, piece: Span, batches: Iterable[tuple[Times, Values]], is_last: bool
    ) -> None:
        """Lay the readings of a span of minutes, which are in order and have distinct times."""
        self._is_last = is_last
        head = tail = None
        is_news = False
        for batch in (Edge.of(*each) for each in batches):
            is_news = is_news or not all(each.agrees(batch) for each in self.edges)
            if head is None or tail is None:
                head = tail = batch
                self._begin(self._edge_at(batch, 0), batch.start, piece)
            elif len(head.times) <= EDGE_READINGS:
                head = head.followed_by(batch)
            head = Edge.of(head.times[: EDGE_READINGS + 1], head.values[: EDGE_READINGS + 1])
            self._hold(batch.times, batch.values)
            tail = tail.followed_by(batch)
            needed = max(int(np.searchsorted(tail.times, self._times[0], "right")) - 1, 0)
            tail = tail.within(int(tail.times[needed]), inf)
        if head and tail:
            self._note_loose_ends(head, tail)
            self._end(self._edge_at(tail, -1), tail.end, piece)
            if is_news:
                self.edges = with_upload(self.edges, self._shortened(head), tail)
        elif self.sensor.change_only:  # With no row, it still holds its value.
            time = piece[0] * MINUTE
            if edge := next((each for each in self.edges if each.start < time <= each.end), None):
                self._begin(edge, time, piece)
                if len(self._times):
                    self._hold(self._times[:0], self._values[:0])
                self._end(edge, time - 1, piece)
        self._laid_until = piece[1]

    def finish(self) -> tuple[RawReadings, tuple[RawReadings, ...], RawReadings]:
        """Return the head, seams and tail to store."""
        poll_ms = 0 if self.sensor.change_only else self.sensor.row_seconds * SECOND
        return edges_to_store(self.edges, poll_ms, len(self._times))

    def _note_loose_ends(self, head: Edge, tail: Edge) -> None:
        """Note where a piece cannot be joined on. A log's first row changes nothing before it."""
        if self.sensor.is_counter:
            ends = (head, 0), (tail, -1)
            loose = (each.times[row] for each, row in ends if not self._edge_at(each, row))
            self.loose_ends += [(int(time) / SECOND, None) for time in loose]
        elif not self._edge_at(tail, -1):
            watts = float(switched(self._times, self._values).watts[-1])
            watts *= self.sensor.direction or 1
            self.loose_ends.append((tail.end / SECOND, None if np.isnan(watts) else watts))

    def _edge_at(self, own: Edge, row: int) -> Edge | None:
        """The edge that one of the upload's readings falls in, if it can be joined to it."""
        time = int(own.times[row])
        edge = next((each for each in self.edges if each.start <= time <= each.end), None)
        # A corrected counter may run at another level, and the jump to that is no use of energy.
        if edge and self.sensor.is_counter and time in edge.times:
            return edge if edge.agrees(own.within(time, time)) else None
        return edge

    def _begin(self, edge: Edge | None, time: float, piece: Span) -> None:
        """Take up those of an edge's readings before `time` that the piece can affect."""
        self._times, self._values, self._first = self._times[:0], self._values[:0], time
        if edge and len((before := edge.within(-inf, time - 1)).times):
            until_now = np.append(before.times, int(time)), np.append(before.values, np.nan)
            times, values = self._with_silences(*until_now)
            self._times, self._values = times[:-1], values[:-1]
            if self.sensor.is_counter:
                rows = counter_load(self._times, self._values, 0, self.sensor).tail
                self._times, self._values = self._times[rows], self._values[rows]
            else:
                since = min(piece[0], self._held_until(piece[0]), self._laid_until)
                self._keep_from(int(since) * MINUTE - 1)
            self._first = int(self._times[0])
        if edge and edge.start == -inf and self._first <= edge.times[:1].sum():
            self._first = self._first // MINUTE * MINUTE  # Nothing else is in that minute.
        self._rewrite(self._first, edge.end if edge else time)

    def _held_until(self, minute: int) -> int:
        """The end of what had been logged before a minute, up to which values are already held."""
        stored = self.sensor.stored
        spans = (stored.logged or [(stored.start, stored.end)]) if stored else []
        return max((end for start, end in spans if start <= minute), default=minute)

    def _end(self, edge: Edge | None, time: float, piece: Span) -> None:
        """Join on an edge's readings after `time`, and hold the last while the log goes on."""
        if edge and len((after := edge.within(time + 1, inf)).times):
            self._hold(after.times, after.values)
        # Inside the record, a counter's next rise is already spread over the time before it.
        is_open = edge.end == inf if edge else not self.sensor.is_counter
        if self.sensor.change_only and len(self._times) and is_open:
            last = int(self._times[-1]) // MINUTE
            # Inside the record, forgotten readings may follow in the piece's last minute.
            until = self._logged.ends[self._logged.ends > last][:1] if edge else [piece[1] - 1]
            if edge and self._rests(self._times, self._values)[-1]:
                later = self._logged.ends[self._logged.ends >= max(piece[1], last + 1)]
                until = later[-1:] if self._is_last else later[:1]
            if len(until) and until[0] > last and not np.isnan(self._values[-1]):
                self._hold(np.array([until[0] * MINUTE]), np.array([np.nan]))
        self.rewritten += self._doubted(self._first, edge.end if edge else time)
        self._gridded_until = max(self._gridded_until, piece[1])

    def _rewrite(self, start: float, end: float) -> None:
        """Clear what an earlier piece of this upload laid between two times."""
        for span in self._doubted(start, end):
            self.canvas.clear(*span)

    def _doubted(self, start: float, end: float) -> list[Span]:
        """The whole minutes between two times that were gridded from the edges' readings alone."""
        spans = []
        for edge in (each for each in self.edges if len(each.times)):
            # What came before an opening "unavailable" may have settled the time after it.
            first = edge.times[np.argmin(np.isnan(edge.values))]
            first = first if edge.start > -inf else first // MINUTE * MINUTE
            last = edge.end if edge.end < inf else self._gridded_until * MINUTE
            spans.append((-int(-max(first, start) // MINUTE), int(min(last, end) // MINUTE)))
        return list(Spans.of(spans))

    def _shortened(self, head: Edge) -> Edge:
        """The first readings of a piece: as many as it takes to join an earlier one on."""
        until = (head.start + self.sensor.tail_ms) // MINUTE * MINUTE + MINUTE
        last = int(np.searchsorted(head.times, until))
        if self.sensor.is_counter:
            last = counter_head(head.times, head.values, last, self.sensor)
        elif self.sensor.switch or (head.values <= SWITCH_OFF).any():
            last = max(last, switched_head(head.times, head.values))
        return Edge.of(head.times[: last + 1], head.values[: last + 1])

    def _with_silences(self, times: Times, values: Values) -> tuple[Times, Values]:
        """The readings, with "unavailable" wherever the whole log falls silent on a load."""
        ends, next_starts = self._logged.ends, np.append(self._logged.starts[1:], inf)
        inside = (ends * MINUTE > times[0]) & (ends * MINUTE < times[-1])
        if not inside.any():
            return times, values
        is_long, ends = (next_starts - ends > LONGEST_REST_MINUTES)[inside], ends[inside] * MINUTE
        rows = np.searchsorted(times, ends, "right")
        is_cut = ~np.isnan(values[rows - 1]) & (is_long | ~self._rests(times, values)[rows - 1])
        rows, first = np.unique(rows[is_cut], return_index=True)
        return np.insert(times, rows, ends[is_cut][first]), np.insert(values, rows, np.nan)

    def _rests(self, times: Times, values: Values) -> Mask:
        """Whether each reading leaves the appliance off, or on standby."""
        if self.sensor.is_counter or self.sensor.kind is Kind.TEMPERATURE:
            return np.zeros(len(times), np.bool_)
        most = 0 if self.sensor.unit == "state" else _RESTING_WATTS
        return np.abs(switched(times, values).watts) <= most

    def _hold(self, times: Times, values: Values) -> None:
        """Lay readings that follow the last ones, each of which holds until the next."""
        carried = len(self._times)
        times, values = np.append(self._times, times), np.append(self._values, values)
        times, values = self._with_silences(times, values)
        if self.sensor.is_counter:
            load = counter_load(times, values, carried, self.sensor)
            self._spread(load.edges, load.watts)
            self.watt_hours += load.watt_hours
            self.resets += load.resets
            self.faults += load.faults
            self._times, self._values = times[load.tail], values[load.tail]
        else:
            watts, is_zeroed, _ = switched(times, values)
            self._spread(times, watts[:-1])
            new = slice(max(carried - 1, 0), None)
            lengths = np.diff(times[new])
            self.watt_hours += float(np.nansum(watts[new][:-1] * lengths)) / HOUR
            self.faults[Fault.SWITCHED_OFF] += int((is_zeroed[new][:-1] & (lengths > MINUTE)).sum())
            self._times, self._values = times, values
            self._keep_from(int(times[-1]))

    def _keep_from(self, now: int) -> None:
        """Keep what it takes to grid the present minute again, once more of it is known."""
        start = (now - self.sensor.tail_ms) // MINUTE * MINUTE
        first = max(int(np.searchsorted(self._times, start, "right")) - 1, 0)
        live = switched(self._times, self._values).live
        if first not in live:  # What a switch does depends on the rows since the power last moved.
            first, start = int(live[live < first].max(initial=0)), 0
        self._times, self._values = self._times[first:].clip(start), self._values[first:]

    def _spread(self, edges: Times, watts: Values) -> None:
        """Lay the time-weighted means of a load that is level from each edge to the next."""
        gaps = np.flatnonzero(np.isnan(watts) & (np.diff(edges) > LONGEST_REST_MINUTES * MINUTE))
        for first, last in zip([0, *(gaps + 1)], [*gaps, len(watts)], strict=True):
            self._lay(edges[first : last + 1], watts[first:last])

    def _lay(self, edges: Times, watts: Values) -> None:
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
        self.canvas.lay(first, ratio(energy, covered), covered / MINUTE / self.sensor.step)
