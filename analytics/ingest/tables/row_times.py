"""Gives each row of a table its time in UTC, through both clock changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from ...errors import InputError
from ...model.arrays import Mask
from ...model.spelling import chosen
from ..base.context import ImportContext
from ..base.series import DAY, HOUR, MINUTE, RawSeries, Readings, Times, Values
from ..base.zones import is_second_pass, standard_offset, to_utc
from .raw import RowBlock
from .schema import TableSchema
from .times import DateOrder, ParsedTimes, parse_times, time_cells
from .years import new_year_before, run_on

_CHANGES_APART = 100 * DAY  # Repeated hours are about a year apart, so each falls in its own bin.
_TESTED_TIMES = 5_000  # of a block, which are enough to meet every hour of the day


def _milliseconds(day: str) -> int:
    return int(np.datetime64(day, "ms").astype(np.int64))


class RowTimes:
    """Converts one table's times a block at a time, and holds back rows in a repeated hour."""

    def __init__(self, schema: TableSchema, order: DateOrder, context: ImportContext) -> None:
        self.schema, self.order, self.context = schema, order, context
        self.file = schema.raw.file.name
        self.named_zone = context.choices.source_timezone or schema.time.zone
        self.zone = self.named_zone or context.local_zone
        self.new_year = new_year_before(schema, order)
        # Rows in the hour that the clocks repeat wait here until their order is known.
        self.repeated: dict[RawSeries, list[tuple[Times, Times, Values]]] = defaultdict(list)
        self.direction = 0  # below 0 if the newest rows come first
        self.earliest = np.iinfo(np.int64).max  # of the unambiguous times

    def to_utc(self, rows: RowBlock) -> tuple[Times, Times, Mask]:
        """Return each row's earliest and latest possible time, and whether it has a time at all.

        The two differ only in the hour that autumn repeats. Rows without a time are reported as
        skipped.
        """
        cells = time_cells(rows.frame, self.schema.time.used)
        parsed = parse_times(cells, self.order, has_houses=self.schema.house is not None)
        if self.new_year:
            parsed = replace(parsed, times=run_on(parsed.times, self.new_year))
        self.context.note_offsets(parsed.offsets)
        is_timed = parsed.times > 0
        self._count_rows(rows, is_timed)
        self._check_half_days(parsed.times)
        is_wall = is_timed & self._is_wall(parsed)
        is_plain = is_wall & (not self.named_zone)
        self.context.has_plain_times |= bool(is_plain.any())
        self.context.has_instants |= bool((is_timed & ~is_plain).any())
        if is_wall.any() or (self.schema.vendor.utc_until and parsed.is_wall.any()):
            self.context.wall_zones[self.zone] = None
        if self.zone == "UTC" or not is_wall.any():
            return parsed.times, parsed.times, is_timed
        if self.schema.vendor.is_standard_time:
            self.context.assume(f"{self.schema.format} keeps standard time all year.")
            times = parsed.times - is_wall * standard_offset(self.zone, int(parsed.times.max()))
            return times, times, is_timed

        early, late, exists = to_utc(parsed.times, self.zone)
        first, last = (np.where(is_wall, each, parsed.times) for each in (early, late))
        skipped = is_wall & ~exists
        reason = f"a time that the clocks skip in {self.zone}"
        self.context.skip(self.file, reason, rows.lines[skipped])
        is_timed &= ~skipped
        day = self.schema.vendor.utc_until
        if day and not self.context.choices.source_timezone:
            # The clock was put forward with no gap in the rows, so two hours fall on one.
            overlaps = is_wall & (first < _milliseconds(day))
            if overlaps.any():
                self.context.assume(
                    f"The first hour of {day} overlaps the one before, and is left out."
                )
            is_timed &= ~overlaps
        self.direction += int(np.sign(np.diff(first)).sum())
        self.earliest = int(first.min(where=is_timed & (first == last), initial=self.earliest))
        return first, last, is_timed

    def unambiguous(
        self, early: Times, late: Times | None, values: Mapping[RawSeries, Values]
    ) -> Readings:
        """Return the readings that have one possible time, and keep the rest for later.

        `early` and `late` are from `to_utc`. `late` may be None where it equals `early`.
        """
        if late is None or not (twice := early != late).any():
            return Readings(early, values)
        for series, each in values.items():
            self.repeated[series].append((early[twice], late[twice], each[twice]))
        return Readings(early[~twice], {series: each[~twice] for series, each in values.items()})

    def repeated_hours(self) -> Iterator[Readings]:
        """Yield the readings that were kept back, once the whole table has shown their order."""
        oldest_first = slice(None, None, -1 if self.direction < 0 else 1)
        for series, pieces in self.repeated.items():
            early, late, values = (
                np.concatenate(each)[oldest_first] for each in zip(*pieces, strict=True)
            )
            autumns = (early - early.min() + DAY) // _CHANGES_APART
            for hour in (autumns == each for each in np.unique(autumns)):
                # A file that opens in this hour, and shows it once, goes on from its second pass.
                start = early[hour].min()
                opens = start < self.earliest < late[hour].max() + DAY
                if not opens and len(np.unique(early[hour])) == hour.sum():
                    opens = start < self._stored_until(series) < late[hour].min()
                is_late = is_second_pass(early[hour], values[hour], opens)
                yield Readings(np.where(is_late, late[hour], early[hour]), {series: values[hour]})

    def _stored_until(self, series: RawSeries) -> int:
        """The time of the last minute that a series has from earlier uploads, or 0."""
        look_up = self.context.previous_of
        previous = look_up(series.house) if look_up else self.context.previous
        stored = chosen({each.name: each for each in previous}, series.source)
        return (stored.end - 1) * MINUTE if stored else 0

    def _is_wall(self, parsed: ParsedTimes) -> Mask:
        """Which times are on the clock of `zone`. The others are in UTC."""
        vendor = self.schema.vendor
        if not vendor.utc_until or parsed.offsets or self.schema.raw.timezone:
            return parsed.is_wall
        # Such a logger's seconds since 1970 follow its clock too.
        is_wall = parsed.times >= _milliseconds(vendor.utc_until)
        if self.context.choices.source_timezone:
            return np.ones_like(is_wall)
        if (~is_wall & (parsed.times > 0)).any():
            self.context.assume(f"{vendor.name}'s times before {vendor.utc_until} are in UTC.")
        return np.asarray(is_wall)

    def _count_rows(self, rows: RowBlock, is_timed: Mask) -> None:
        """Count the rows, less blanks and repeated headings, and skip those without a time."""
        bad = rows.lines[~is_timed]
        if len(bad):
            col = self.schema.time.used[0]
            untimed = rows.frame.filter(~is_timed).cast(pl.String).fill_null("")
            is_heading = untimed[:, col] == self.schema.raw.header[col]
            is_blank = untimed.select(pl.all_horizontal(pl.all().str.strip_chars() == ""))[:, 0]
            self._check_headings(untimed.filter(is_heading & ~is_blank))
            bad = bad[~(is_blank | is_heading).to_numpy()]
            self.context.skip(self.file, "no plausible date and time", bad)
        self.context.count_rows(self.file, int(is_timed.sum()) + len(bad), 0)

    def _check_half_days(self, times: Times) -> None:
        """Refuses a 12-hour clock without AM and PM, which steps back from 12 to 1 twice a day."""
        some = times[:: len(times) // _TESTED_TIMES + 1]
        if set((some[some > 0] % DAY // HOUR).tolist()) == set(range(1, 13)):
            steps = np.diff(times) / HOUR
            if np.count_nonzero((steps > -12) & (steps <= -11)) > 1:
                raise InputError(
                    f"{self.file} has hours from 1 to 12 without AM or PM. Export it with those, "
                    "or with a 24-hour clock."
                )

    def _check_headings(self, again: pl.DataFrame) -> None:
        """Refuses headings further down that differ from those at the top."""
        for row in again.unique().rows():
            if [each.strip() for each in row] != self.schema.raw.header:
                raise InputError(
                    f"{self.file} has other headings further down. Save each table as its own file."
                )
