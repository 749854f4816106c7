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
from ..files import File
from ..looks import regularity, usual_gap
from ..names import TEXT
from ..notes import Notes
from ..stream import DAY, HOUR, MINUTE, SAMPLE_BYTES, Column, Layout, Readings, Times
from ..tables import times
from ..tables.headings import Plan, plan
from ..tables.opening import sheets_in
from ..tables.orders import EITHER, date_order
from ..tables.paths import HOUSE_IN_PATH, name_in
from ..tables.rows import Table, TableReader
from ..tables.sheets import NoTable

_SURVEYED_FILES = 60
_TABLE = re.compile(  # Beside files with such names, others are taken for documentation.
    r"(?!metadata|notes?\b|labels\b).*\.(csv|tsv|txt|xls[xmb]?|ods|parquet|pq)", re.IGNORECASE
)


def find(files: Sequence[File], notes: Notes) -> list[Layout]:
    if notes.is_survey and len(files) > _SURVEYED_FILES:
        picks = np.linspace(0, len(files) - 1, _SURVEYED_FILES).round().astype(int)
        files, notes.is_sample = [files[at] for at in picks], True
    plans = _plans(files, notes)
    order = date_order(plans, notes)
    plans = _named_by_file(plans, order)
    # Files of one step join up. At different steps, each is gridded alone and the finest wins.
    steps = [_step(each, order) for each in plans]
    usual = next(filter(None, steps), 0)
    tables = [
        Table(each, house, step or usual)
        for each, house, step in zip(plans, _houses(plans), steps, strict=True)
    ]
    first, sheets = plans[0], [each.sheet for each in plans]
    zone = first.time.zone or clock.zone_names().get((first.sheet.timezone or "").lower())
    return [
        Layout(
            first.format,
            zone,
            [partial(_read, tables, order, notes)],
            [sheet.file.name for sheet in sheets],
            sum(sheet.file.size for sheet in sheets),
            time_columns=first.time.labels,
            columns=tuple(first.sheet.header),
            fallback_names={
                each.house
                for each in tables
                if each.plan.house is None and not HOUSE_IN_PATH.fullmatch(each.house)
            },
        )
    ]


def _plans(files: Sequence[File], notes: Notes) -> list[Plan]:
    plans: list[Plan] = []
    faults: dict[str, NoTable] = {}
    tables = [file for file in files if _TABLE.fullmatch(file.path.name)] or list(files)
    for file in sorted(tables, key=lambda file: (file.path.suffix == ".txt", -file.size)):
        try:
            sheets = sheets_in(file)
        except NoTable as fault:
            faults[file.name], sheets = fault, []
        for sheet in sheets:
            try:
                plans.append(plan(sheet, notes.choices))
            except NoTable as fault:
                faults[sheet.file.name] = fault
    if not plans:
        raise next(iter(faults.values()))
    others = {file.name for file in files} - {file.name for file in tables} | faults.keys()
    if len(plans) > 1 and (kept := [each for each in plans if not _is_aside(each)]):
        others |= {each.sheet.file.name for each in plans} - {each.sheet.file.name for each in kept}
        plans = kept
    if others:
        notes.assume(f"Left out (no table of readings): {listed(sorted(others))}.")
    plans.sort(key=lambda each: each.sheet.file.path)
    # Only a few rows are needed from here on, and there may be thousands of files.
    return [
        replace(each, sheet=replace(each.sheet, head=each.sheet.head[:, list(each.time.used)]))
        for each in plans
    ]


def _is_aside(table: Plan) -> bool:
    """Whether a table is notes or a summary: it has no values, or its times are far apart."""
    sheet = table.sheet
    if not table.read and table.name is None:
        return True
    cells = times.time_cells(sheet.head, table.time.used)
    either = (times.parse_times(cells, order).times for order in EITHER)
    stamps = max((np.unique(each[each > 0]) for each in either), key=len)
    if len(stamps) > 1 and not (stamps % DAY).any():
        return True
    is_page = sheet.is_tab or sheet.file.path.suffix.lower() == ".txt"
    is_sparse = len(stamps) < 2 or usual_gap(np.diff(stamps)) > HOUR
    has_text = bool(table.unused) or any(each.ignored == TEXT for each in table.values)
    return is_page and is_sparse and sheet.head.height < 100 and (has_text or len(stamps) < 4)


def _houses(plans: Sequence[Plan]) -> list[str]:
    """Each table's house: as its path names it, if the paths name several."""
    paths = [each.sheet.file.path for each in plans]
    named = [HOUSE_IN_PATH.findall(str(path))[-1:] for path in paths]
    first = {re.sub(r"[\W_]", "", each[0].lower()): each[0] for each in reversed(named) if each}
    if len(first) > 1:
        return [first[re.sub(r"[\W_]", "", each[0].lower())] if each else "other" for each in named]
    upload = re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", paths[0].parts[0])
    return [upload or "house"] * len(plans)


def _first_times(table: Plan, order: times.Order) -> Times:
    stamps = times.parse_times(
        times.time_cells(table.sheet.head, range(len(table.time.used))), order
    ).times
    return np.unique(stamps[stamps > 0])


def _named_by_file(plans: list[Plan], order: times.Order) -> list[Plan]:
    """Files that each have one column of the same heading, at the same times, are one a plug."""
    read = [table.read for table in plans]
    stems = [name_in(table.sheet.file.path) for table in plans]
    is_long = any(table.name is not None for table in plans)
    if is_long or {len(each) for each in read} != {1} or len({each[0].name for each in read}) > 1:
        return plans
    starts = [_first_times(table, order) for table in plans]
    spans = sorted((t[0], t[-1], stem) for t, stem in zip(starts, stems, strict=True) if len(t))
    if not any(a[1] > b[0] and a[2] != b[2] for a, b in pairwise(spans)):
        return plans
    return [
        replace(table, values=[replace(heading, is_unnamed=True)])
        for table, [heading] in zip(plans, read, strict=True)
    ]


def _step(table: Plan, order: times.Order) -> int:
    """The minutes between the first rows, 1 at the least, or 0 if they are not regular."""
    gaps = np.diff(_first_times(table, order))
    is_regular = table.name is None and len(gaps) >= 8 and regularity(gaps) > 0.9
    return max(round(usual_gap(gaps) / MINUTE), 1) if is_regular else 0


def _read(tables: Sequence[Table], order: times.Order, notes: Notes) -> Iterator[Readings]:
    share, spellings = SAMPLE_BYTES // len(tables), Spellings()
    for table in tables:
        for unit in {each.unit for each in table.plan.read}:
            spellings.keep_apart(each.name for each in table.plan.read if each.unit == unit)
    for table in tables:
        file = table.plan.sheet.file
        if not table.plan.values:
            raise InputError(f"{file.name} has times, but no column of readings.")
        sample = share if notes.is_survey and file.size > share else None
        notes.is_sample |= bool(sample)
        readings = TableReader(table, order, spellings, notes).read(sample)
        yield from _with_zeros(list(readings)) if table.plan.vendor.omits_zeros else readings
        notes.check(file.name)


def _with_zeros(readings: Sequence[Readings]) -> Iterator[Readings]:
    """Each column with 0 at the times at which only others have a row."""
    own: dict[Column, list[Times]] = defaultdict(list)
    for each in readings:
        yield each
        for column in each.values:
            own[column].append(each.times)
    every = np.unique(np.concatenate([np.empty(0, np.int64), *(each.times for each in readings)]))
    for column, pieces in own.items():
        silent = np.setdiff1d(every, np.concatenate(pieces))
        yield Readings(silent, {column: np.zeros(len(silent))})
