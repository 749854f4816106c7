"""Tables with a time column: wide or long, one file or many, one house or many.

The vendors' exports are such tables, and differ only in a few facts about their headings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...errors import InputError
from ...model import clock
from ...model.spelling import Spellings, listed
from ..base.context import ImportContext
from ..base.names import TEXT
from ..base.series import (
    DAY,
    HOUR,
    MINUTE,
    SAMPLE_BYTES,
    Dataset,
    RawSeries,
    Readings,
    Times,
    median_gap,
    regularity,
)
from ..files.listing import File
from ..tables import times
from ..tables.date_order import DAY_OR_MONTH_FIRST, infer_date_order
from ..tables.opening import open_tables
from ..tables.paths import HOUSE_IN_PATH, appliance_in_path
from ..tables.raw import NoTable
from ..tables.rows import HouseTable, TableReader
from ..tables.schema import TableSchema, infer_schema

_SURVEYED_FILES = 60  # spread over a larger upload, so that a survey stays quick
_MAX_NOTE_ROWS = 100  # A table of notes or totals is shorter than this,
_MAX_NOTE_TIMES = 4  # and has either some text or fewer times than this.
_MIN_GAPS = 8  # A file has a step of its own only if its first rows have this many gaps,
_REGULAR_SHARE = 0.9  # and nearly all are alike.
_TABLE = re.compile(  # Beside files with such names, others are taken for documentation.
    r"(?!metadata|notes?\b|labels\b).*\.(csv|tsv|txt|xls[xmb]?|ods|parquet|pq)", re.IGNORECASE
)


def find(files: Sequence[File], context: ImportContext) -> list[Dataset]:
    """Return one dataset of all the tables among the files.

    Raises InputError if there are none, or one cannot be read.
    """
    if context.is_survey and len(files) > _SURVEYED_FILES:
        picks = np.linspace(0, len(files) - 1, _SURVEYED_FILES).round().astype(int)
        files, context.is_sample = [files[i] for i in picks], True
    schemas = _find_tables(files, context)
    order = infer_date_order(schemas, context)
    schemas = _named_by_file(schemas, order)
    # Files of one step join up. At different steps, each is gridded alone and the finest wins.
    steps = [_step_minutes(each, order) for each in schemas]
    usual = next(filter(None, steps), 0)
    tables = [
        HouseTable(each, house, step or usual)
        for each, house, step in zip(schemas, _house_names(schemas), steps, strict=True)
    ]
    first, own_files = schemas[0], [each.raw.file for each in schemas]
    default_houses = {each.house for each in tables if each.schema.house is None}
    dataset = Dataset(
        first.format,
        first.time.zone or clock.zone_names().get((first.raw.timezone or "").lower()),
        [partial(_read, tables, order, context)],
        [file.name for file in own_files],
        sum(file.size for file in own_files),
        time_columns=first.time.labels,
        columns=tuple(first.raw.header),
        fallback_names={house for house in default_houses if not HOUSE_IN_PATH.fullmatch(house)},
    )
    return [dataset]


def _find_tables(files: Sequence[File], context: ImportContext) -> list[TableSchema]:
    """The schema of each table of readings, with its `head` cut down to the time columns."""
    schemas: list[TableSchema] = []
    errors: dict[str, NoTable] = {}
    tables = [file for file in files if _TABLE.fullmatch(file.path.name)] or list(files)
    for file in sorted(tables, key=lambda file: (file.path.suffix == ".txt", -file.size)):
        try:
            found = open_tables(file)
        except NoTable as error:
            errors[file.name], found = error, []
        for raw in found:
            try:
                schemas.append(infer_schema(raw, context.choices))
            except NoTable as error:
                errors[raw.file.name] = error
    if not schemas:
        raise next(iter(errors.values()))
    others = {file.name for file in files} - {file.name for file in tables} | errors.keys()
    if len(schemas) > 1 and (kept := [each for each in schemas if not _is_notes_or_summary(each)]):
        kept_names = {each.raw.file.name for each in kept}
        others |= {each.raw.file.name for each in schemas} - kept_names
        schemas = kept
    if others:
        context.assume(f"Left out (no table of readings): {listed(sorted(others))}.")
    schemas.sort(key=lambda each: each.raw.file.path)
    # Only a few rows are needed from here on, and there may be thousands of files.
    return [
        replace(each, raw=replace(each.raw, head=each.raw.head[:, list(each.time.used)]))
        for each in schemas
    ]


def _is_notes_or_summary(table: TableSchema) -> bool:
    """Whether a table is notes or a summary: it has no values, or its times are far apart."""
    raw = table.raw
    if not table.readable and table.name is None:
        return True
    cells = times.time_cells(raw.head, table.time.used)
    either = (times.parse_times(cells, order).times for order in DAY_OR_MONTH_FIRST)
    distinct = max((np.unique(each[each > 0]) for each in either), key=len)
    if len(distinct) > 1 and not (distinct % DAY).any():
        return True
    may_hold_notes = raw.is_tab or raw.file.path.suffix.lower() == ".txt"
    is_sparse = len(distinct) < 2 or median_gap(np.diff(distinct)) > HOUR
    has_text = bool(table.unused) or any(each.ignored == TEXT for each in table.values)
    is_short = raw.head.height < _MAX_NOTE_ROWS
    has_few_times = len(distinct) < _MAX_NOTE_TIMES
    return may_hold_notes and is_sparse and is_short and (has_text or has_few_times)


def _house_names(schemas: Sequence[TableSchema]) -> list[str]:
    """Each table's house: as its path names it if the paths name several, or else the upload."""
    paths = [each.raw.file.path for each in schemas]
    named = [HOUSE_IN_PATH.findall(str(path))[-1:] for path in paths]
    first = {re.sub(r"[\W_]", "", each[0].lower()): each[0] for each in reversed(named) if each}
    if len(first) > 1:
        return [first[re.sub(r"[\W_]", "", each[0].lower())] if each else "other" for each in named]
    upload = re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", paths[0].parts[0])
    return [upload or "house"] * len(schemas)


def _first_times(table: TableSchema, order: times.DateOrder) -> Times:
    """The distinct times in a table's first rows, in order."""
    cells = times.time_cells(table.raw.head, range(len(table.time.used)))
    parsed = times.parse_times(cells, order).times
    return np.unique(parsed[parsed > 0])


def _named_by_file(schemas: list[TableSchema], order: times.DateOrder) -> list[TableSchema]:
    """Files that overlap in time, each with one column of the same heading, are separate plugs.

    Their columns are marked as unnamed, so that each takes the name of its file.
    """
    if any(table.name is not None or len(table.readable) != 1 for table in schemas):
        return schemas
    if len({table.readable[0].name for table in schemas}) > 1:
        return schemas
    periods = sorted(
        (first[0], first[-1], appliance_in_path(table.raw.file.path))
        for table in schemas
        if len(first := _first_times(table, order))
    )
    pairs = pairwise(periods)
    if not any(end > start and name != other for (_, end, name), (start, _, other) in pairs):
        return schemas
    return [replace(each, values=[replace(each.readable[0], is_unnamed=True)]) for each in schemas]


def _step_minutes(table: TableSchema, order: times.DateOrder) -> int:
    """The minutes between the first rows, 1 at the least, or 0 if they are not regular."""
    gaps = np.diff(_first_times(table, order))
    is_regular = table.name is None and len(gaps) >= _MIN_GAPS and regularity(gaps) > _REGULAR_SHARE
    return max(round(median_gap(gaps) / MINUTE), 1) if is_regular else 0


def _read(
    tables: Sequence[HouseTable], order: times.DateOrder, context: ImportContext
) -> Iterator[Readings]:
    sample_bytes, spellings = SAMPLE_BYTES // len(tables), Spellings()
    for table in tables:
        for unit in {each.unit for each in table.schema.readable}:
            spellings.keep_apart(each.name for each in table.schema.readable if each.unit == unit)
    for table in tables:
        file = table.schema.raw.file
        if not table.schema.values:
            raise InputError(f"{file.name} has times, but no column of readings.")
        sample = sample_bytes if context.is_survey and file.size > sample_bytes else None
        context.is_sample |= bool(sample)
        readings = TableReader(table, order, spellings, context).read(sample)
        yield from _with_zeros(list(readings)) if table.schema.vendor.omits_zeros else readings
        context.check_skipped(file.name)


def _with_zeros(readings: Sequence[Readings]) -> Iterator[Readings]:
    """The readings, and a 0 for each series at the times at which only others have a row."""
    own: dict[RawSeries, list[Times]] = defaultdict(list)
    for each in readings:
        yield each
        for series in each.values:
            own[series].append(each.times)
    every = np.unique(np.concatenate([np.empty(0, np.int64), *(each.times for each in readings)]))
    for series, pieces in own.items():
        silent = np.setdiff1d(every, np.concatenate(pieces))
        yield Readings(silent, {series: np.zeros(len(silent))})
