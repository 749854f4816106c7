"""One table's rows to the common stream."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...model.spelling import Spellings, chosen
from .. import names
from ..api import Unit
from ..notes import Notes
from ..stream import Column, Readings, Times
from . import cells, times
from .headings import Heading, Plan
from .paths import name_in
from .row_times import RowTimes
from .sheets import Rows

_Group = tuple[str | None, str | None, str | None]  # a row's house, appliance and unit
_Rows = NDArray[np.intp] | None  # None stands for all of them


def _one_ahead(blocks: Iterator[Rows]) -> Iterator[Rows]:
    """The next block is parsed on another core while this one is sorted out."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (rows := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield rows


class Table(NamedTuple):
    plan: Plan
    house: str
    step: int  # the minutes between rows, or 0 if they are not regular


class TableReader:
    def __init__(
        self, table: Table, order: times.Order, spellings: Spellings, notes: Notes
    ) -> None:
        plan = table.plan
        self.plan, self.house, self.step = table
        self.spellings, self.notes = spellings, notes
        self.file = plan.sheet.file.name
        self.times = RowTimes(plan, order, notes)
        self.decimal_comma = notes.choices.decimal_comma
        self.units: dict[Column, Unit | None] = {}

    def read(self, sample: int | None) -> Iterator[Readings]:
        plan = self.plan
        self.notes.unused |= dict.fromkeys(plan.unused)
        may_group = self.decimal_comma or plan.sheet.separator == ";"
        numeric = [] if may_group else [each.at for each in plan.values if each.is_plain]
        for rows in _one_ahead(plan.sheet.blocks(numeric, sample)):
            self.notes.skip(self.file, "too few or too many cells", rows.ragged)
            self.notes.count(self.file, len(rows.ragged), rows.size)
            if rows.frame.height:
                yield from self._block(rows)
        yield from self.times.repeated_hours()

    def _block(self, rows: Rows) -> Iterator[Readings]:
        frame, plan = rows.frame, self.plan
        first, last, is_timed = self.times.of(rows)
        self._settle_decimal_mark(frame)
        has_repeats = (first != last).any()
        is_garbled = np.zeros(frame.height, np.bool_)
        numbers = cache(lambda at: cells.read_numbers(frame[:, at], bool(self.decimal_comma)))
        groups = list(self._groups(frame, is_timed))
        self._keep_apart(groups, first)
        for group, at in groups:
            values = {}
            for heading in plan.values:
                column = self._column(heading, group)
                if column.ignored:
                    yield Readings(first[:0], {column: np.empty(0)})
                    continue
                own = numbers(heading.at) if at is None else numbers(heading.at).rows(at)
                readings, unit = own.in_one_unit(self.units.get(column, column.unit))
                if unit:
                    self.units[column] = unit
                values[replace(column, unit=unit)] = readings
                # A series with no number at all is another kind of thing, not a garbled one.
                if own.kinds is not None and not (is_lost := np.isnan(readings)).all():
                    is_garbled[slice(None) if at is None else at] |= is_lost & (own.kinds != 0)
            early = first if at is None else first.take(at)
            late = (last if at is None else last.take(at)) if has_repeats else None
            yield self.times.settled(early, late, values)
        self.notes.skip(self.file, "a value that is no number", rows.lines[is_garbled])

    def _settle_decimal_mark(self, frame: pl.DataFrame) -> None:
        texts = [frame[:, each.at] for each in self.plan.read]
        texts = [each for each in texts if each.dtype == pl.String]
        if self.decimal_comma is not None or not texts:
            return
        marked = pl.concat([each.filter(each.str.contains_any([".", ","])) for each in texts])
        mark, unclear = cells.decimal_marks(marked.gather_every(len(marked) // 20_000 + 1))
        separator = self.plan.sheet.separator
        if mark:
            self.decimal_comma = mark == ","
        elif unclear and separator != "," and ("," in unclear or separator == ";"):
            text = f"In {self.file}, {unclear} could be a decimal or a number of thousands."
            options = {True: "a decimal comma", False: "a decimal point"}
            self.decimal_comma = self.notes.ask("decimal_comma", text, options)

    def _groups(
        self, frame: pl.DataFrame, is_timed: NDArray[np.bool_]
    ) -> Iterator[tuple[_Group, _Rows]]:
        """The rows of each house and appliance."""
        columns = self.plan.house, self.plan.name, self.plan.unit
        keys = {str(n): frame[:, at] for n, at in enumerate(columns) if at is not None}
        if not keys:
            yield (None, None, None), None if is_timed.all() else np.flatnonzero(is_timed)
            return
        indexed = pl.LazyFrame(keys).with_row_index()
        indexed = indexed if is_timed.all() else indexed.filter(is_timed)
        groups = (
            indexed.group_by(*keys, maintain_order=True).agg("index").collect(engine="in-memory")
        )
        for at, key in enumerate(groups.drop("index").cast(pl.String).iter_rows(named=True)):
            house, name, unit = ((key[n] or "").strip() if n in key else None for n in "012")
            yield (house, name, unit), groups["index"][at].to_numpy().astype(np.intp)

    def _keep_apart(self, groups: Sequence[tuple[_Group, _Rows]], stamps: Times) -> None:
        """Two spellings of a name are two appliances if they mostly report at the same times."""
        alike = defaultdict(list)
        for (house, label, unit), at in groups:
            alike[house, (label or "").casefold(), unit].append((label or "", at))
        for (a, first), (b, second) in (pair for each in alike.values() for pair in pairwise(each)):
            own, other = stamps[first], stamps[second]
            if 2 * np.isin(own, other).sum() > max(len(own), len(other)):
                self.spellings.keep_apart(names.split_unit(each)[0] for each in (a, b))

    def _column(self, heading: Heading, group: _Group) -> Column:
        plan, choices = self.plan, self.notes.choices
        house, label, unit_text = group
        source, unit, ignored = heading.name, heading.unit, heading.ignored
        is_alone = len(plan.values) == 1
        is_unnamed = heading.is_unnamed and is_alone and label is None
        if is_unnamed:
            label = name_in(plan.sheet.file.path)
        if label is not None:
            name, named_unit = names.split_unit(label)
            source = (name or label or "(no name)") + ("" if is_alone else f" {source}")
            unit = unit or named_unit
            ignored = ignored or (None if unit else names.why_ignored(label))
            ignored = ignored if label else "no name"
        if unit_text and (given := names.unit_of(unit_text)):
            unit = given
        elif unit_text and names.subject(unit_text):
            ignored = names.NO_POWER
        elif unit_text and "power" not in names.words(unit_text):  # such as energy or state
            source = f"{source} {unit_text}"
        unit = unit or plan.vendor.unit
        is_total = heading.is_unnamed and label is None and names.is_plain_total(source)
        return Column(
            house or self.house,
            self.spellings.of(source),
            variant=f"{unit} {self.step}",
            unit=unit,
            is_mains=names.is_mains(source) or is_total,
            gaps=plan.vendor.gaps,
            change_only=plan.vendor.change_only,
            time_is_end=plan.time.is_end,
            has_blanks=label is None and not is_alone,
            ignored=None if chosen(choices.units, source) else ignored,
            is_unnamed=is_unnamed,
        )
