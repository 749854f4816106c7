"""The instant of each of a table's rows, through both clock changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ...model.spelling import chosen
from ..notes import Notes
from ..stream import DAY, HOUR, MINUTE, Column, Readings, Times, Values
from ..zones import second_pass, to_utc
from .headings import Plan
from .sheets import Rows
from .times import Order, parse_times, time_cells

Mask = NDArray[np.bool_]


class RowTimes:
    def __init__(self, plan: Plan, order: Order, notes: Notes) -> None:
        self.plan, self.order, self.notes, self.file = plan, order, notes, plan.sheet.file.name
        self.zone = notes.choices.source_timezone or plan.time.zone or notes.local_zone
        # Rows in the hour that the clocks repeat wait here until their order is known.
        self.repeated: dict[Column, list[tuple[Times, Times, Values]]] = defaultdict(list)
        self.direction, self.earliest = 0, np.iinfo(np.int64).max

    def of(self, rows: Rows) -> tuple[Times, Times, Mask]:
        """Each row's first and last possible instant, and whether it has one."""
        stamps = parse_times(time_cells(rows.frame, self.plan.time.used), self.order)
        self.notes.offsets |= stamps.offsets
        is_timed = stamps.times > 0
        self._report(rows, is_timed)
        self._check_half_days(stamps.times)
        is_wall = is_timed & (stamps.is_wall | bool(self.plan.vendor.zone and not stamps.offsets))
        if is_wall.any():
            self.notes.wall_zones[self.zone] = None
        if self.zone == "UTC" or not is_wall.any():
            return stamps.times, stamps.times, is_timed

        early, late, exists = to_utc(stamps.times, self.zone)
        first, last = (np.where(is_wall, each, stamps.times) for each in (early, late))
        skipped = is_wall & ~exists
        reason = f"a time that the clocks skip in {self.zone}"
        self.notes.skip(self.file, reason, rows.lines[skipped])
        is_timed &= ~skipped
        self.direction += int(np.sign(np.diff(first)).sum())
        self.earliest = int(first.min(where=is_timed & (first == last), initial=self.earliest))
        return first, last, is_timed

    def settled(
        self, early: Times, late: Times | None, values: Mapping[Column, Values]
    ) -> Readings:
        """The readings that have one possible instant. The others wait for `repeated_hours`."""
        if late is None or not (twice := early != late).any():
            return Readings(early, values)
        for column, each in values.items():
            self.repeated[column].append((early[twice], late[twice], each[twice]))
        return Readings(early[~twice], {column: each[~twice] for column, each in values.items()})

    def repeated_hours(self) -> Iterator[Readings]:
        oldest_first = slice(None, None, -1 if self.direction < 0 else 1)
        for column, pieces in self.repeated.items():
            early, late, values = (
                np.concatenate(each)[oldest_first] for each in zip(*pieces, strict=True)
            )
            before = chosen({each.name: each for each in self.notes.previous}, column.source)
            changes = (early - early.min() + DAY) // (100 * DAY)
            for at in (changes == each for each in np.unique(changes)):
                # A file that opens in this hour, and shows it once, goes on from its second pass.
                opens = early[at].min() < self.earliest < late[at].max() + DAY
                opens |= bool(
                    before and early[at].min() < (before.end - 1) * MINUTE < late[at].min()
                )
                is_late = second_pass(early[at], values[at], opens)
                yield Readings(np.where(is_late, late[at], early[at]), {column: values[at]})

    def _report(self, rows: Rows, is_timed: Mask) -> None:
        """Count the rows, less blanks and repeated headings, and skip those without a time."""
        bad = rows.lines[~is_timed]
        if len(bad):
            at = self.plan.time.used[0]
            untimed = rows.frame.filter(~is_timed).cast(pl.String).fill_null("")
            is_heading = untimed[:, at] == self.plan.sheet.header[at]
            is_blank = untimed.select(pl.all_horizontal(pl.all().str.strip_chars() == ""))[:, 0]
            self._check_headings(untimed.filter(is_heading & ~is_blank))
            bad = bad[~(is_blank | is_heading).to_numpy()]
            self.notes.skip(self.file, "no plausible date and time", bad)
        self.notes.count(self.file, int(is_timed.sum()) + len(bad), 0)

    def _check_half_days(self, stamps: Times) -> None:
        some = stamps[:: len(stamps) // 5_000 + 1]
        if set((some[some > 0] % DAY // HOUR).tolist()) == set(range(1, 13)):
            steps = np.diff(stamps) / HOUR
            if np.count_nonzero((steps > -12) & (steps <= -11)) > 1:
                raise InputError(
                    f"{self.file} has hours from 1 to 12 without AM or PM. Export it with those, "
                    "or with a 24-hour clock."
                )

    def _check_headings(self, again: pl.DataFrame) -> None:
        for row in again.unique().rows():
            if [each.strip() for each in row] != self.plan.sheet.header:
                raise InputError(
                    f"{self.file} has other headings further down. Save each table as its own file."
                )
