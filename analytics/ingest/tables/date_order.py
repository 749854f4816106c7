"""Infers whether an upload's dates, such as 10-8-2012, have the day or the month first."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date

import polars as pl

from ...model import clock
from ..base.context import ImportContext
from ..base.series import MINUTE
from .schema import TableSchema
from .times import DAY_OR_MONTH_FIRST, DateOrder, parse_times

_MIN_DATES = 5  # Fewer could be swayed by one that is mistyped.
_APPEND_MINUTES = 3 * clock.MINUTES_A_DAY  # An append starts about this near to the stored end.
_UNCLEAR = r"^\s*(?:[A-Za-z]{3,9},? |\d\d?:[\d:]+,? )?(\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))(?:\D|$)"


def infer_date_order(schemas: Sequence[TableSchema], context: ImportContext) -> DateOrder:
    """Return one order for all of an upload's tables, reading no further than it takes to tell.

    The `head` of each table must start with its date column. Raises OpenQuestion if nothing tells.
    """
    if context.choices.day_first is not None:
        return "dmy" if context.choices.day_first else "mdy"

    def dates_in(column: pl.Series) -> set[str]:
        return set(column.cast(pl.String).str.extract(_UNCLEAR).drop_nulls().unique())

    unclear = [each for each in schemas if dates_in(each.raw.head[:, 0])]
    dates = {day for each in unclear for day in dates_in(each.raw.head[:, 0])}
    if not dates:
        return "dmy"
    blocks = (
        rows.frame[:, each.time.used[0]] for each in unclear for rows in each.raw.blocks((), None)
    )
    while len(_best_orders(dates)) > 1 or len(dates) < _MIN_DATES:
        if (column := next(blocks, None)) is None:
            break
        dates |= dates_in(column)
    orders, example = _best_orders(dates), min(dates)
    if len(orders) > 1:
        orders = [_likely_order(dates, unclear[0], context)]
    words = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
    context.assume(f"Dates such as {example} are {words[orders[0]]}.")
    return orders[0]


def _likely_order(dates: set[str], schema: TableSchema, context: ImportContext) -> DateOrder:
    """Breaks a tie by the dots in the dates, the stored readings or the vendor, or else asks."""
    column = pl.Series(sorted(dates))
    days = {order: parse_times(column, order).times // MINUTE for order in DAY_OR_MONTH_FIRST}
    if (days["dmy"] == days["mdy"]).all() or "." in column[0]:
        return "dmy"
    if context.previous:
        end = max(each.end for each in context.previous)
        near = [o for o in DAY_OR_MONTH_FIRST if abs(days[o].min() - end) < _APPEND_MINUTES]
        if len(near) == 1:
            return near[0]
    if schema.vendor.month_first:
        return "mdy"
    text = f"Dates such as {column[0]} could have the day or the month first."
    is_day_first = context.ask("day_first", text, {True: "day first", False: "month first"})
    return "dmy" if is_day_first else "mdy"


def _best_orders(dates: Collection[str]) -> list[DateOrder]:
    """The orders that give the most valid and consecutive days: one, or two if they tie."""
    numbers = [[int(part) for part in re.split(r"\D", each)] for each in dates]
    days = {order: _valid_days(numbers, order) for order in ("dmy", "mdy", "ymd")}
    scores = {order: (len(each) + sum(d + 1 in each for d in each)) for order, each in days.items()}
    if scores["ymd"] > max(scores["dmy"], scores["mdy"]):
        return ["ymd"]
    if scores["dmy"] == scores["mdy"]:
        return ["dmy", "mdy"]
    return ["dmy" if scores["dmy"] > scores["mdy"] else "mdy"]


def _valid_days(numbers: list[list[int]], order: str) -> set[int]:
    days = set()
    for each in numbers:
        year, month, day = (each[order.index(part)] for part in "ymd")
        with suppress(ValueError):
            days.add(date(year + 2000 * (year < 100), month, day).toordinal())
    return days
