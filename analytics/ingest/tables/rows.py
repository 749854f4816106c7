"""Reads one table's rows as series."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...model.spelling import Spellings, chosen
from ..base import names, unit_names
from ..base.api import Unit
from ..base.context import ImportContext
from ..base.faults import Fault
from ..base.kind_words import clue
from ..base.series import RawSeries, Readings
from . import cells
from .grouping import Columns, Group, Grouper, GroupKey
from .raw import RowBlock
from .row_times import RowTimes
from .schema import TableSchema, ValueColumn
from .times import DateOrder

_STRETCH_SAMPLES = 8  # A survey reads so many times as much where many houses take turns.
_DECIMAL_MARK_CELLS = 20_000  # of a block, which are plenty to find one that is unambiguous


def _prefetched(blocks: Iterator[RowBlock]) -> Iterator[RowBlock]:
    """The same blocks, each parsed on another core while the one before is used."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (rows := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield rows


class HouseTable(NamedTuple):
    """A table that is ready to read, with the house and the step that it was given."""

    schema: TableSchema
    house: str  # of the rows that name none
    appliance: str  # that its path names
    step: int  # the minutes between rows, or 0 if they are not regular


class TableReader:
    """Reads one table. `spellings` is shared by an upload's tables, so that their names agree."""

    def __init__(
        self, table: HouseTable, order: DateOrder, spellings: Spellings, context: ImportContext
    ) -> None:
        schema = table.schema
        self.schema, self.house, self.appliance, self.step = table
        self.spellings, self.context = spellings, context
        self.file = schema.raw.file.name
        self.times = RowTimes(schema, order, context)
        self.decimal_comma = context.choices.decimal_comma
        self.units: dict[RawSeries, Unit | None] = {}  # kept the same from block to block
        self._known: dict[tuple[int, str | None, str | None], tuple[RawSeries, float]] = {}

    def read(self, sample: int | None) -> Iterator[Readings]:
        """Yield the table's readings: all of them, or those in about `sample` bytes."""
        schema = self.schema
        self.context.unused |= dict.fromkeys(schema.unused)
        # Where a point may separate thousands, polars must not read it as a decimal point.
        may_group = self.decimal_comma or schema.raw.separator == ";"
        numeric = [] if may_group else [each.col for each in schema.values if each.is_numeric]
        blocks = self._parsed(_prefetched(self._blocks(numeric, sample)))
        is_long = any(col is not None for col in self._key_columns)
        grouper, whole = Grouper(self.context.most_houses), GroupKey()
        for groups in grouper.groups(blocks) if is_long else ([(whole, own)] for _, own in blocks):
            self._keep_apart(groups)
            for key, columns in groups:
                yield from self._read_group(key, columns)
        yield from self.times.repeated_hours()
        self.context.is_sample |= grouper.has_more_houses

    @property
    def _key_columns(self) -> tuple[int | None, ...]:
        """The position of the column for each field of a GroupKey."""
        return self.schema.house, self.schema.name, self.schema.unit

    def _blocks(self, numeric: Sequence[int], sample: int | None) -> Iterator[RowBlock]:
        """The rows to read. Where many houses take turns, a sample is one long stretch of them.

        Scattered parts would each hold one time, and make the rows seem far apart.
        """
        raw = self.schema.raw
        if not sample or self.schema.house is None or raw.head.n_unique() > 1:
            yield from raw.blocks(numeric, sample)
            return
        left = _STRETCH_SAMPLES * sample
        for rows in raw.blocks(numeric, None):
            yield rows
            if (left := left - rows.size) <= 0:
                return

    def _parsed(self, blocks: Iterable[RowBlock]) -> Iterator[tuple[pl.DataFrame, Columns]]:
        """The key cells and the parsed columns of each block's rows that have a time."""
        for rows in blocks:
            self.context.skip(self.file, "too few or too many cells", rows.ragged)
            self.context.count_rows(self.file, len(rows.ragged), rows.size)
            if not (frame := rows.frame).height:
                continue
            first, last, is_timed = self.times.to_utc(rows)
            self._settle_decimal_mark(frame)
            columns: dict[str, NDArray[Any]] = {"time": first}
            if last is not first and (first != last).any():
                columns["repeat"] = last - first  # until the clock shows that time again
            for column in self.schema.values:
                if column.ignored in (None, names.TEMPERATURE) or self.context.choices.units:
                    values, kinds = cells.parse_cells(
                        frame[:, column.col], bool(self.decimal_comma)
                    )
                    columns[f"values {column.col}"] = values
                    if kinds is not None:
                        columns |= {f"kinds {column.col}": kinds, "line": rows.lines}
            named = zip(GroupKey._fields, self._key_columns, strict=True)
            keys = pl.DataFrame({name: frame[:, col] for name, col in named if col is not None})
            if not is_timed.all():
                keys = keys.filter(is_timed) if keys.width else keys
                columns = {name: each[is_timed] for name, each in columns.items()}
            yield keys, columns

    def _read_group(self, key: GroupKey, columns: Columns) -> Iterator[Readings]:
        """The readings in some rows of one house and appliance."""
        times, values = columns["time"], {}
        is_garbled = np.zeros(len(times), np.bool_) if "line" in columns else None
        for column in self.schema.values:
            series, scale = self._series(column, key)
            if series.ignored not in (None, names.TEMPERATURE):
                yield Readings(times[:0], {series: np.empty(0)})
                continue
            kinds = columns.get(f"kinds {column.col}")
            own = cells.ParsedCells(columns[f"values {column.col}"], kinds)
            readings, unit = own.in_one_unit(series.unit or self.units.get(series), scale)
            if unit != series.unit:
                self.units[series] = unit
                series = replace(series, unit=unit)
            values[series] = readings
            # A series with no number at all is another kind of thing, not a garbled one.
            is_judged = kinds is not None and not series.ignored
            if is_garbled is not None and is_judged and not (is_lost := np.isnan(readings)).all():
                is_lost &= kinds != cells.PLAIN
                is_garbled |= is_lost
                self.context.dropped[series][Fault.NOT_A_NUMBER] += int(is_lost.sum())
        late = times + columns["repeat"] if "repeat" in columns else None
        yield self.times.unambiguous(times, late, values)
        if is_garbled is not None:
            self.context.skip(self.file, "a value that is no number", columns["line"][is_garbled])

    def _settle_decimal_mark(self, frame: pl.DataFrame) -> None:
        """Infers the decimal mark from the first block that shows it, or asks."""
        texts = [frame[:, each.col] for each in self.schema.readable]
        texts = [each for each in texts if each.dtype == pl.String]
        if self.decimal_comma is not None or not texts:
            return
        marked = pl.concat([each.filter(each.str.contains_any([".", ","])) for each in texts])
        stride = len(marked) // _DECIMAL_MARK_CELLS + 1
        mark, unclear = cells.decimal_marks(marked.gather_every(stride))
        separator = self.schema.raw.separator
        if mark:
            self.decimal_comma = mark == ","
        elif unclear and separator != "," and ("," in unclear or separator == ";"):
            text = f"In {self.file}, {unclear} could be a decimal or a number of thousands."
            options = {True: "a decimal comma", False: "a decimal point"}
            self.decimal_comma = self.context.ask("decimal_comma", text, options)

    def _keep_apart(self, groups: Sequence[Group]) -> None:
        """Two spellings of a name are two appliances if they mostly report at the same times."""
        labels = {key.label or "" for key, _ in groups}
        if len({each.casefold() for each in labels}) == len(labels):
            return
        alike = defaultdict(list)
        for (house, label, unit), columns in groups:
            alike[house, (label or "").casefold(), unit].append((label or "", columns["time"]))
        for (a, own), (b, other) in (pair for each in alike.values() for pair in pairwise(each)):
            if 2 * np.isin(own, other).sum() > max(len(own), len(other)):
                self.spellings.keep_apart(unit_names.split_unit(each)[0] for each in (a, b))
                self._known.clear()

    def _series(self, column: ValueColumn, key: GroupKey) -> tuple[RawSeries, float]:
        """The series that one column holds in one group of rows, and the factor to its unit."""
        if (alike := (column.col, key.label, key.unit)) not in self._known:
            self._known[alike] = self._described(column, key.label, key.unit)
        series, scale = self._known[alike]
        return series.in_house(column.house or key.house or self.house), scale

    def _described(
        self, column: ValueColumn, label: str | None, unit_text: str | None
    ) -> tuple[RawSeries, float]:
        """As `_series`, but for the house, on which nothing else depends."""
        schema = self.schema
        is_alone = len(schema.values) == 1 or (column.is_unnamed and schema.has_one_meter)
        is_unnamed = column.is_unnamed and is_alone and label is None
        if is_unnamed or schema.is_named_by_file:
            label = self.appliance
        if label is not None:
            column = _with_label(column, label, is_alone)
        if unit_text:
            column = _with_unit_cell(column, unit_text)
        source, unit = column.name, column.unit or schema.vendor.unit
        is_total = column.is_unnamed and label is None and names.is_plain_total(source)
        may_be_load = schema.house is None and (is_unnamed or schema.vendor.may_meter_one_load)
        series = RawSeries(
            self.house,
            self.spellings.of(source),
            variant=f"{unit} {self.step}",
            unit=unit,
            is_mains=clue(source).is_sure or is_total,
            gaps=schema.vendor.gaps,
            change_only=schema.vendor.change_only,
            step_seconds=self.step * 60 if schema.vendor.omits_zeros and self.step else None,
            time_is_end=schema.time.is_end or schema.vendor.time_is_end,
            has_statistics=schema.vendor.has_statistics,
            has_blanks=label is None and not is_alone,
            ignored=None if chosen(self.context.choices.units, source) else column.ignored,
            is_unnamed=is_unnamed,
            meter_name=self.appliance if may_be_load else "",
        )
        return series, column.scale


def _with_label(column: ValueColumn, label: str, is_alone: bool) -> ValueColumn:
    """The column as named by the appliance in its rows or in its file's name."""
    name, spelled = unit_names.split_spelled_unit(label)
    name = (name or label or "(no name)") + ("" if is_alone else f" {column.name}")
    unit = column.unit or unit_names.unit_of(spelled)
    scale = column.scale if column.unit else unit_names.scale_of(spelled)
    ignored = column.ignored or (None if unit else names.why_ignored(label))
    ignored = ignored if label else "no name"
    return replace(column, name=name, unit=unit, scale=scale, ignored=ignored)


def _with_unit_cell(column: ValueColumn, text: str) -> ValueColumn:
    """The column in rows whose unit column has this text, such as "kW", "voltage" or "energy"."""
    if unit := unit_names.unit_of(text):
        return replace(column, unit=unit, scale=unit_names.scale_of(text))
    if names.subject(text):
        return replace(column, ignored=names.NOT_POWER)
    return column if "power" in names.words(text) else replace(column, name=f"{column.name} {text}")
