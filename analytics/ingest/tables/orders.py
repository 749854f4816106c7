"""Whether an upload's dates, such as 10-8-2012, have the day or the month first."""

import re
from collections.abc import Collection, Sequence
from datetime import date

import polars as pl

from ...model import clock
from ..notes import Notes
from ..stream import MINUTE
from .headings import Plan
from .times import Order, parse_times

EITHER: tuple[Order, ...] = ("dmy", "mdy")
_UNCLEAR = r"^\s*(?:[A-Za-z]{3,9},? |\d\d?:[\d:]+,? )?(\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))(?:\D|$)"


def date_order(plans: Sequence[Plan], notes: Notes) -> Order:
    """One order of day and month for the whole upload, read no further than it takes to tell."""
    if notes.choices.day_first is not None:
        return "dmy" if notes.choices.day_first else "mdy"

    def dates_in(column: pl.Series) -> set[str]:
        return set(column.cast(pl.String).str.extract(_UNCLEAR).drop_nulls().unique())

    unclear = [each for each in plans if dates_in(each.sheet.head[:, 0])]
    dates = {day for each in unclear for day in dates_in(each.sheet.head[:, 0])}
    if not dates:
        return "dmy"
    blocks = (
        rows.frame[:, each.time.used[0]] for each in unclear for rows in each.sheet.blocks((), None)
    )
    # A handful of dates could be swayed by one that is mistyped.
    while len(_best_orders(dates)) > 1 or len(dates) < 5:
        if (column := next(blocks, None)) is None:
            break
        dates |= dates_in(column)
    orders, example = _best_orders(dates), min(dates)
    if len(orders) > 1:
        orders = [_likely_order(dates, unclear[0], notes)]
    words = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
    notes.assume(f"Dates such as {example} are {words[orders[0]]}.")
    return orders[0]


def _likely_order(dates: set[str], table: Plan, notes: Notes) -> Order:
    column = pl.Series(sorted(dates))
    days = {order: parse_times(column, order).times // MINUTE for order in EITHER}
    if (days["dmy"] == days["mdy"]).all() or "." in column[0]:
        return "dmy"
    if notes.previous:
        end = max(each.end for each in notes.previous)
        near = [o for o in EITHER if abs(days[o].min() - end) < 3 * clock.MINUTES_A_DAY]
        if len(near) == 1:
            return near[0]
    if table.vendor.month_first:
        return "mdy"
    text = f"Dates such as {column[0]} could have the day or the month first."
    return (
        "dmy" if notes.ask("day_first", text, {True: "day first", False: "month first"}) else "mdy"
    )


def _best_orders(dates: Collection[str]) -> list[Order]:
    """The orders that make the most regular series of these dates: one, unless they are unclear."""
    numbers = [[int(part) for part in re.split(r"\D", each)] for each in dates]
    days = {order: _days(numbers, order) for order in ("dmy", "mdy", "ymd")}
    scores = {order: (len(each) + sum(d + 1 in each for d in each)) for order, each in days.items()}
    if scores["ymd"] > max(scores["dmy"], scores["mdy"]):
        return ["ymd"]
    if scores["dmy"] == scores["mdy"]:
        return ["dmy", "mdy"]
    return ["dmy" if scores["dmy"] > scores["mdy"] else "mdy"]


def _days(numbers: list[list[int]], order: str) -> set[int]:
    days = set()
    for each in numbers:
        year, month, day = (each[order.index(part)] for part in "ymd")
        try:
            days.add(date(year + 2000 * (year < 100), month, day).toordinal())
        except ValueError:
            continue
    return days
