"""Completes dates that have no year, such as a simulation's 01/31 24:00."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from ...errors import InputError
from ..base.context import ImportContext
from ..base.series import DAY, Times
from .raw import with_column
from .schema import TableSchema
from .times import YEARLESS, DateOrder, parse_times

YEARS = range(1980, 2090)
_LATE_STARTERS = 31 * DAY  # In a long table, the first rows' appliance may start this much later.


def with_year(schema: TableSchema, context: ImportContext) -> TableSchema:
    """Return the table with the analyst's year in its dates, or as it is if they have one.

    Raises OpenQuestion if the year is needed and was not given.
    """
    if not schema.time.lacks_year:
        return schema
    [col], raw, year = schema.time.used, schema.raw, context.choices.year
    if year is None:
        example, now = " ".join(raw.head[0, col].split()), date.today().year
        text = f"The dates in {raw.file.name}, such as {example}, have no year. Which is the first?"
        year = context.ask("year", text, {now - 1: "last year", now: "this year"})
    if year not in YEARS:
        raise InputError(f"The year must be from {YEARS[0]} to {YEARS[-1]}, and {year} is not.")
    context.assume(f"The dates have no year, and are read as starting in {year}.")
    parts = pl.nth(col).str.extract_groups(f"(?i)^{YEARLESS.pattern}$").struct
    day = parts.field("day").str.strip_suffix(".")
    mark = day.str.extract(r"^\d+([-/.])").fill_null(" ")
    dated = pl.concat_str(day, mark, pl.lit(f"{year} "), parts.field("clock"))
    return replace(schema, raw=with_column(raw, col, dated))


def new_year_before(schema: TableSchema, order: DateOrder) -> int:
    """Return the time before which a table's yearless dates have run on into the next year.

    That is its first day, if the rows are in order, and otherwise 0. The table's `head` must start
    with its time column.
    """
    if not schema.time.lacks_year:
        return 0
    first = parse_times(schema.raw.head[:, 0], order).times
    first = first[first > 0]
    if not len(first) or (np.diff(first) < -DAY).any() or first[-1] < first[0]:
        return 0
    return int(first[0] // DAY * DAY) - _LATE_STARTERS * (schema.name is not None)


def run_on(times: Times, before: int) -> Times:
    """Return the wall-clock times, with those before `before` a year later. 0 stays 0."""
    later = pl.Series(times).cast(pl.Datetime("ms")).dt.offset_by("1y").cast(pl.Int64).to_numpy()
    return np.where((times > 0) & (times < before), later, times)
