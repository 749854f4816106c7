"""Tables with a time column: wide or long, one file or many, one house or many.

The vendors' exports are such tables, and differ only in a few facts about their headings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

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
    SECOND,
    Dataset,
    RawSeries,
    Readings,
    Times,
    median_gap,
    regularity,
)
from ..files.listing import File
from ..tables import times
from ..tables.date_order import infer_date_order
from ..tables.file_names import MAX_PLUG_COLUMNS, first_times, named_by_file
from ..tables.meters import with_houses
from ..tables.namesakes import with_namesakes_apart
from ..tables.opening import open_tables
from ..tables.paths import HOUSE_IN_PATH, appliances_in_paths, stored_house_in, without_endings
from ..tables.raw import NoTable
from ..tables.rows import HouseTable, TableReader
from ..tables.schema import TableSchema, infer_schema
from ..tables.years import with_year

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
    paths = [file.path for file in files]
    if context.is_survey and len(files) > _SURVEYED_FILES:
        picks = np.linspace(0, len(files) - 1, _SURVEYED_FILES).round().astype(int)
        files, context.is_sample = [files[i] for i in picks], True
    schemas = _find_tables(files, context)
    order = infer_date_order(schemas, context)
    appliances = appliances_in_paths({*paths, *(each.raw.file.path for each in schemas)})
    schemas = named_by_file(schemas, appliances, order)
    # Files of one step join up. At different steps, each is gridded alone and the finest wins.
    steps = [_step_minutes(each, order) for each in schemas]
    usual = next(filter(None, steps), 0)
    tables = [
        HouseTable(each, house, appliances[each.raw.file.path], step or usual)
        for each, house, step in zip(schemas, _house_names(schemas, context), steps, strict=True)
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
    """The schema of each table of readings, whose `head` now starts with the time columns."""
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
                schemas.append(with_year(infer_schema(raw, context.choices), context))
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
        context.left_out |= dict.fromkeys(sorted(others))
        context.assume(f"Left out (no table of readings): {listed(sorted(others))}.")
    schemas.sort(key=lambda each: each.raw.file.path)
    for note in (note for each in schemas for note in each.raw.notes):
        context.assume(note)
    schemas = with_namesakes_apart([with_houses(each, context) for each in schemas], context)
    return [_with_small_head(each) for each in schemas]


def _with_small_head(table: TableSchema) -> TableSchema:
    """Keeps of `head` only what is still needed, as there may be thousands of files."""
    columns = list(table.time.used)
    if not any(table.raw.header) and len(table.readable) <= MAX_PLUG_COLUMNS:
        columns += [each.col for each in table.readable]
    return replace(table, raw=replace(table.raw, head=table.raw.head[:, columns]))


def _is_notes_or_summary(table: TableSchema) -> bool:
    """Whether a table is notes or a summary: it has no values, or its times are far apart."""
    raw = table.raw
    if not table.readable and table.name is None:
        return True
    cells = times.time_cells(raw.head, table.time.used)
    either = (times.parse_times(cells, order).times for order in times.DAY_OR_MONTH_FIRST)
    distinct = max((np.unique(each[each > 0]) for each in either), key=len)
    if len(distinct) > 1 and not (distinct % DAY).any():
        return True
    may_hold_notes = raw.is_tab or raw.file.path.suffix.lower() == ".txt"
    is_sparse = len(distinct) < 2 or median_gap(np.diff(distinct)) > HOUR
    has_text = bool(table.unused) or any(each.ignored == TEXT for each in table.values)
    is_short = raw.head.height < _MAX_NOTE_ROWS
    has_few_times = len(distinct) < _MAX_NOTE_TIMES
    return may_hold_notes and is_sparse and is_short and (has_text or has_few_times)


def _house_names(schemas: Sequence[TableSchema], context: ImportContext) -> list[str]:
    """Each table's house: as its path names it if the paths name several, or else the upload."""
    paths = [each.raw.file.path for each in schemas]
    if channels_of := context.previous_of:
        return [stored_house_in(path, lambda name: bool(channels_of(name))) for path in paths]
    named = [HOUSE_IN_PATH.findall(str(path))[-1:] for path in paths]
    first = {re.sub(r"[\W_]", "", each[0].lower()): each[0] for each in reversed(named) if each}
    if len(first) > 1:
        return [first[re.sub(r"[\W_]", "", each[0].lower())] if each else "other" for each in named]
    return [without_endings(paths[0].parts[0]) or "house"] * len(schemas)


def _step_minutes(table: TableSchema, order: times.DateOrder) -> int:
    """The minutes between the first rows, 1 at the least, or 0 if they are not regular."""
    first = first_times(table, order)
    if table.vendor.omits_zeros and not (first % HOUR).any() and (first % DAY).any():
        return 60  # however seldom its devices run
    gaps = np.diff(first)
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
        if not context.previous_of:  # One house's file must not stop a fleet's others.
            context.check_skipped(file.name)


def _with_zeros(readings: Sequence[Readings]) -> Iterator[Readings]:
    """The readings, and a 0 for each series at the times at which only others have a row.

    A total has a row at every step, unless the monitor is down. Without one, every step counts.
    """
    own: dict[RawSeries, list[Times]] = defaultdict(list)
    for each in readings:
        yield each
        for series in each.values:
            own[series].append(each.times)
    every = np.unique(np.concatenate([np.empty(0, np.int64), *(each.times for each in readings)]))
    steps = {series.step_seconds for series in own}
    if len(every) and (seconds := steps.pop()) and not any(series.is_mains for series in own):
        every = np.arange(every[0], every[-1] + 1, round(seconds * SECOND))
    for series, pieces in own.items():
        silent = np.setdiff1d(every, np.concatenate(pieces))
        yield Readings(silent, {series: np.zeros(len(silent))})
