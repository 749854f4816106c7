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
# between rows that are in order, and between the starts of a long table's appliances
_LONGEST_STEP = 31 * DAY


def with_year(schema: TableSchema, context: ImportContext) -> TableSchema:
    """Return the table with the analyst's year in its dates, or as it is if they have one.

    Raises OpenQuestion if the year is needed and was not given.
    """
    if not schema.time.lacks_year:
        return schema
    [col], raw, year = schema.time.used, schema.raw, context.choices.year
    if year is None:
        example, now = " ".join(raw.head[0, col].split()), date.today().year
        text = f"Dates such as {example} have no year. In which year do they start?"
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
    if not len(first):
        return 0
    before = int(first[0] // DAY * DAY) - _LONGEST_STEP * (schema.name is not None)
    steps = np.diff(run_on(first, before))
    is_in_order = (np.abs(steps) < _LONGEST_STEP).all() and np.sign(steps).sum() >= 0
    return before if is_in_order else 0


def run_on(times: Times, before: int) -> Times:
    """Return the wall-clock times, with those before `before` a year later. 0 stays 0."""
    later = pl.Series(times).cast(pl.Datetime("ms")).dt.offset_by("1y").cast(pl.Int64).to_numpy()
    return np.where((times > 0) & (times < before), later, times)
