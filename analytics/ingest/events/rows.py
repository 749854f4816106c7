"""Finds the rows of an events file by their headings, in CSV, Excel or Parquet."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import polars as pl

from ...errors import InputError
from ...model.events import MOST_EVENTS
from ...model.spelling import listed
from ..base.api import Source
from ..base.names import words
from ..files.lines import whole_lines
from ..files.listing import File, list_files
from ..tables.parquet import parquet_table
from ..tables.raw import NoTable
from ..tables.times import parse_offset
from ..tables.workbooks import workbook_tabs

_BLOCK_BYTES = 1_000_000
_MOST_TITLE_ROWS = 50
_LONGEST_HEADER = 10_000  # characters
_MOST_LINES = 4 * MOST_EVENTS  # Blank and repeated rows are no events.
_START = {"start", "starts", "starting", "begin", "begins", "from"}
_END = {"end", "ends", "ending", "stop", "finish", "to", "until"}
_DATE = {"date", "day"}
_NAMES = ("name", "type", "kind", "label", "title", "description", "event")  # the best first
_HOUSE = {"house", "home", "household", "meter", "dataid", "customer", "account"}

Cells = list[str]


@dataclass(frozen=True)
class WrittenTime:
    """A start or an end as it was written. `text` is a whole time, or a time of day."""

    text: str
    date: str = ""  # from a column of dates
    offset: int | None = None  # in milliseconds east of UTC, if its heading names one

    def __str__(self) -> str:
        return f"{self.date} {self.text}".strip()


@dataclass(frozen=True)
class WrittenEvent:
    """An event as it was written. `place` starts a message about it, as in "a.csv, row 3"."""

    place: str
    start: WrittenTime
    end: WrittenTime
    name: str


@dataclass(frozen=True)
class _Columns:
    """The positions of a start's or an end's cells."""

    time: int
    date: int | None
    offset: int | None

    def read(self, cells: Cells) -> WrittenTime:
        return WrittenTime(
            cells[self.time], "" if self.date is None else cells[self.date], self.offset
        )


def event_rows(source: Source) -> list[WrittenEvent]:
    """Return the rows of every table with a start and an end. Raise InputError if none has."""
    with ExitStack() as stack:
        tables = [
            _rows(name, lines, header)
            for file in list_files([source], stack)
            for name, lines in _tables(file)
            if (header := _header(lines)) is not None
        ]
    if not tables:
        raise InputError(
            f"{source.name} has no columns headed 'start' and 'end'. An events file has those, and "
            "perhaps 'name', with rows such as 2024-07-15 17:00,2024-07-15 20:00,heat wave."
        )
    return [row for table in tables for row in table]


def _tables(file: File) -> Iterator[tuple[str, list[Cells]]]:
    """The name and the first lines of each table in a file."""
    file.refuse_unsupported()
    if (magic := file.head(4)) == b"PAR1":
        with suppress(NoTable):
            table = parquet_table(file)
            frame = next(table.blocks((), None)).frame.head(_MOST_LINES).cast(pl.String)
            yield file.name, [table.header, *map(list, frame.fill_null("").rows())]
        return
    for each in workbook_tabs(file) if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0") else [file]:
        blocks = whole_lines(each, _BLOCK_BYTES)
        lines = (line for block in blocks for line in io.StringIO(block.decode()))
        yield each.name, _split(each.name, list(islice(lines, _MOST_LINES + 1)))


def _split(file: str, lines: list[str]) -> list[Cells]:
    """The cells of each row, under the separator that gives the headings, if any does."""
    for separator in "\t;,|":
        read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
        rows = [next(read([each[:_LONGEST_HEADER]])) for each in lines[:_MOST_TITLE_ROWS]]
        if (at := _header(rows)) is None:
            continue
        del rows[at + 1 :]
        try:  # Unless it is strict, a stray quote would swallow the rows below it.
            rows.extend(read(lines[at + 1 :], strict=True))
        except csv.Error:
            raise InputError(f"{file}, row {len(rows) + 1}: its quotes do not match.") from None
        return rows
    return []


def _header(lines: list[Cells]) -> int | None:
    """The index of the first line that has a heading for the start and another for the end."""
    for at, cells in enumerate(lines[:_MOST_TITLE_ROWS]):
        starts, ends = _headed(cells, _START), _headed(cells, _END)
        if starts - ends and ends - starts:
            return at
    return None


def _headed(header: Cells, wanted: set[str]) -> set[int]:
    """The columns whose heading has one of these words. A title's "from 2013-01-01" is none."""
    headings = {
        col: words(each) for col, each in enumerate(header) if not re.search(r"\d{4}", each)
    }
    return {col for col, heading in headings.items() if wanted.intersection(heading)}


def _columns(file: str, header: Cells, side: set[str], other: set[str]) -> _Columns:
    """One side's columns: a whole time, or a time of day with its own date or a shared one."""
    own, dates = _headed(header, side), _headed(header, _DATE) - _headed(header, other)
    times = own - (dates - _headed(header, {"time"})) or own
    if len(times) > 1:
        twins = listed([header[col] for col in sorted(times)])
        raise InputError(f"{file} has several columns for one time: {twins}. Keep one of them.")
    [time] = times
    # "Day" may hold weekdays, so it is the date only if nothing is headed so.
    found = (dates & own) - times or (dates & _headed(header, {"date"})) - times or dates - times
    last = header[time].replace("_", " ").split()[-1].strip("()[]")
    return _Columns(time, min(found, default=None), parse_offset(last))


def _rows(file: str, lines: list[Cells], at: int) -> list[WrittenEvent]:
    if len(lines) > _MOST_LINES:
        raise InputError(f"{file} has more than {MOST_EVENTS:,} events, the limit.")
    header = [each.strip() for each in lines[at]]
    start, end = _columns(file, header, _START, _END), _columns(file, header, _END, _START)
    is_time = _headed(header, _START | _END | _DATE | {"id", "number", "no"})
    names = [col for word in _NAMES for col in sorted(_headed(header, {word}) - is_time)]
    table = {}
    for number, line in enumerate(lines[at + 1 :], at + 2):
        cells = [each.strip() for each in line]
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, row {number}: it has more cells than there are headings. "
                "Put quotes round a name or a date that holds a separator."
            )
        if any(cells) and cells != header and not cells[0].startswith("#"):
            table[number] = cells + [""] * (len(header) - len(cells))
    for col in _headed(header, _HOUSE):
        if len({cells[col] for cells in table.values()}) > 1:
            raise InputError(
                f"'{header[col]}' in {file} names several houses, and a file's events go to all "
                "the chosen houses. Give a file for each house or group, without that column."
            )
    return [
        WrittenEvent(
            f"{file}, row {number}", start.read(row), end.read(row), row[names[0]] if names else ""
        )
        for number, row in table.items()
    ]
