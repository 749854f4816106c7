"""Infers when each of an upload's files is one appliance, whatever its columns are called."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from ..base.series import Times
from . import cells, times
from .schema import TableSchema

MAX_PLUG_COLUMNS = 4  # A file without headings that has more is not one plug's.
_ALIKE_SHARE = 0.25  # Two averages of one load differ by less than this share of their sum.


def first_times(table: TableSchema, order: times.DateOrder) -> Times:
    """Return the distinct times in a table's `head`, which must start with its time columns."""
    column = times.time_cells(table.raw.head, range(len(table.time.used)))
    parsed = times.parse_times(column, order).times
    return np.unique(parsed[parsed > 0])


def named_by_file(
    schemas: list[TableSchema], appliances: Mapping[PurePosixPath, str], order: times.DateOrder
) -> list[TableSchema]:
    """Return the tables, marked to take their files' names if each is a separate plug.

    They are if they have the same columns, one or without headings, and either overlap in time or
    show one load in several columns. `appliances` has the name that each path gives.
    """
    layouts = {tuple(each.name for each in table.readable) for table in schemas}
    if len(layouts) > 1 or any(table.name is not None for table in schemas):
        return schemas
    if len({appliances[table.raw.file.path] for table in schemas}) < 2:
        return schemas
    width, has_headings = len(layouts.pop()), any(any(each.raw.header) for each in schemas)
    if not 0 < width <= (1 if has_headings else MAX_PLUG_COLUMNS):
        return schemas
    is_one_load = width > 1 and _are_columns_alike(schemas)
    if not is_one_load and not _overlap(schemas, appliances, order):
        return schemas
    kept = 1 if is_one_load else width
    return [
        replace(
            table,
            values=[replace(each, is_unnamed=True) for each in table.readable[:kept]],
            unused=[*table.unused, *(each.name for each in table.readable[kept:])],
            is_named_by_file=True,
        )
        for table in schemas
    ]


def _overlap(
    schemas: Sequence[TableSchema], appliances: Mapping[PurePosixPath, str], order: times.DateOrder
) -> bool:
    """Whether files of different names start with the same period."""
    periods = sorted(
        (first[0], first[-1], appliances[table.raw.file.path])
        for table in schemas
        if len(first := first_times(table, order))
    )
    pairs = pairwise(periods)
    return any(end > start and name != other for (_, end, name), (start, _, other) in pairs)


def _are_columns_alike(schemas: Sequence[TableSchema]) -> bool:
    """Whether the readings that follow the times in each `head` are nearly the same in each row."""
    apart = total = 0.0
    for table in schemas:
        columns = table.raw.head[:, len(table.time.used) :]
        values = np.array([cells.parse_cells(each, False).values for each in columns])
        apart += np.nansum(np.ptp(values, axis=0))
        total += np.nansum(np.abs(values).max(axis=0))
    return total > 0 and apart <= _ALIKE_SHARE * total
