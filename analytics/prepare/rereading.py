"""One channel's stored readings, as if its files had been read in another unit or zone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..ingest import PlainUnit
from ..ingest.base.series import MINUTE
from ..ingest.base.zones import to_utc
from ..ingest.inference.sensor import to_watts
from ..model import clock
from ..model.blocks import Block, Blocks, split_by_month
from ..model.channels import Channel, Gaps, Stretch, merge_stretches
from ..model.origins import Origin, overlay_origins
from ..model.spans import Spans, Times

_MARGIN = 2 * clock.MINUTES_A_DAY  # No two clocks are further apart.


@dataclass(eq=False)
class Record:
    """A channel with its mean watts and their weights (see Block) in each minute from `first`."""

    channel: Channel
    first: int
    means: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, key: str, channel: Channel, blocks: Blocks) -> Record:
        """Return the channel's whole record, with room on either side to move it."""
        months = clock.months_in(channel.start - _MARGIN, channel.end + _MARGIN)
        first = clock.month_start(months.start)
        size = clock.month_start(months.stop) - first
        record = cls(channel, first, np.full(size, np.nan, "f4"), np.zeros(size, "f4"))
        for month in (each for each in months if (key, each) in blocks):
            block = Block.unpack(blocks[key, month]).by_minute()
            at = record.rows(clock.month_start(month), clock.month_start(month + 1))
            record.means[at], record.weights[at] = block.means, block.weights
        return record

    def rows(self, start: int, end: int) -> slice:
        """Return where a span of minutes lies in the arrays."""
        return slice(start - self.first, end - self.first)

    def packed(self) -> dict[int, bytes]:
        """Return the block of each month that has a reading."""
        months = split_by_month(self.first, self.means, self.weights)
        return {month: block.pack() for month, block in months if block.weights.any()}


def change_unit(record: Record, origins: Sequence[Origin], unit: PlainUnit) -> None:
    """Take the numbers that the files gave for these parts of the record to be in `unit`."""
    channel = record.channel
    for origin in origins:
        is_counter = origin.unit.endswith("counter")
        if is_counter != unit.endswith("Wh") and (is_counter or channel.change_only):
            raise InputError(
                f"{channel.name} was read as {'a running total' if is_counter else 'a log'} in "
                f"{origin.unit.removesuffix(' counter')}, and the numbers that it would take to "
                f"read it in {unit} were not kept. Import its files again with that unit."
            )
        new = origin._replace(unit=f"{unit} counter" if is_counter else unit)
        rows = record.rows(origin.start, origin.end)
        seconds = _row_seconds(channel, record.weights[rows])
        factor = to_watts(new.unit, seconds) / to_watts(origin.unit, seconds)
        record.means[rows] *= factor
        channel = replace(channel, origins=overlay_origins(channel.origins, [new]))
        if origin.end == channel.end:  # so the next files are in that unit too
            channel = _read_in(channel, new.unit, float(seconds[-1]))
        # The raw readings at its edges have one scale, so they survive only a change of them all.
        is_whole = (origin.start, origin.end) == (channel.start, channel.end)
        raw_factor = float(to_watts(new.unit, 1) / to_watts(origin.unit, 1))
        channel = channel.scaled(raw_factor) if is_whole else channel.without_edges()
    record.channel = channel


def change_zone(record: Record, origins: Sequence[Origin], zone: str) -> None:
    """Take the times that the files gave for these parts of the record to be on `zone`'s clock.

    Readings in an hour that this clock skips are dropped. Those of an hour that it repeats were
    averaged, and go to its first pass.
    """
    channel, moves = record.channel, []
    for origin in origins:
        rows = record.rows(origin.start, origin.end)
        known = np.flatnonzero(record.weights[rows]) + rows.start
        minutes, exists = _moved(known + record.first, origin, zone)
        known = known[exists]
        moves.append((minutes[exists] - record.first, record.means[known], record.weights[known]))
        record.means[rows], record.weights[rows] = np.nan, 0
    for rows_to, means, weights in moves:
        record.means[rows_to], record.weights[rows_to] = means, weights

    def moved(start: int, end: int, origin: Origin) -> tuple[int, int]:
        first, last = _moved(np.array([start, end - 1]), origin, zone)[0].tolist()
        return first, last + 1

    stretches = [
        Stretch(*moved(*span, origin), each.step)
        for each in channel.stretches
        for origin in origins
        for span in Spans.of([each[:2]]).within(origin.start, origin.end)
    ]
    stretches += [
        Stretch(*span, each.step) for each in channel.stretches for span in _outside(each, origins)
    ]
    missed = [
        moved(*span, origin)
        for origin in origins
        for span in Spans.of(channel.missed).within(origin.start, origin.end)
    ]
    missed += [span for each in channel.missed for span in _outside(Stretch(*each, 1), origins)]
    kept = [
        each._replace(start=a, end=b)
        for each in channel.origins
        for a, b in _outside(each, origins)
    ]
    arrived = [Origin(*moved(each.start, each.end, each), each.unit, zone) for each in origins]
    now = overlay_origins(kept, arrived)
    record.channel = replace(
        channel.without_edges(),
        start=now[0].start,
        end=now[-1].end,
        stretches=merge_stretches(stretches),
        origins=now,
        missed=tuple(Spans.of(missed)),
    )


def _moved(minutes: Times, origin: Origin, zone: str) -> tuple[Times, NDArray[np.bool_]]:
    """Return when `zone`'s clock shows what the origin's did at these minutes, and if it does."""
    assert origin.wall_zone
    wall = clock.wall_minutes(minutes, origin.wall_zone) * MINUTE
    early, _, exists = to_utc(wall, zone)
    if not exists.all():  # The end of a span must go somewhere: to where the clock jumps.
        early = np.where(exists, early, to_utc(wall - 60 * MINUTE, zone)[0] + 60 * MINUTE)
    return early // MINUTE, exists


def _outside(span: Stretch | Origin, origins: Iterable[Origin]) -> Spans:
    """Return the parts of a span that none of the origins covers."""
    covered = Spans.of(each[:2] for each in origins).within(span.start, span.end)
    return Spans.of([span[:2]]).differing(covered)


def _row_seconds(channel: Channel, weights: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return the seconds that the row behind each minute lasts, as its weight shows them."""
    known = weights[weights > 0]
    usual = 60 / float(np.median(known)) if len(known) else 60
    if usual <= 60:  # The count of samples varies from minute to minute.
        return np.full(len(weights), channel.row_seconds or usual)
    return 60 * np.round(1 / np.where(weights > 0, weights, 60 / usual).clip(max=1), 0)


def _read_in(channel: Channel, unit: str, row_seconds: float) -> Channel:
    is_energy = unit.endswith("Wh")
    return replace(
        channel,
        unit=unit,
        is_unit_chosen=True,
        row_seconds=row_seconds if is_energy else 0,
        gaps=Gaps.EXACT if is_energy else channel.gaps,
        sources=tuple(_read_in(each, unit, row_seconds) for each in channel.sources),
    )
