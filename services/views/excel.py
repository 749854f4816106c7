"""A table as a worksheet, in which each column has the format and the width that its cells need."""

import re
from collections.abc import Collection
from datetime import date
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

_DAYS = re.compile(r"(\w+_)?(day|date)|start")
_SHARES = re.compile(
    r"(\w+_)?(confidence|share|coverage)(_before|_after)?|chance|stability|predictability"
    r"|(correct|wrong|device)(_on|_off)?|same_prediction"
)
_TESTS = re.compile(r"(\w+_)?[pq]_value")
_WIDTHS = 8, 60  # characters: the least and the most
_NUMBER_WIDTH = 12
_MEASURED_ROWS = 1000
_ROUNDED_FROM = 100  # A column that reaches this has one decimal, and any other has three.


def with_dates(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its columns of ISO days as dates, so that Excel can filter by them."""
    dates = {}
    for name, column in table.select_dtypes(["object", "string"]).items():
        if _DAYS.fullmatch(str(name)):
            parsed = pd.to_datetime(column, format="%Y-%m-%d", errors="coerce")
            if parsed.count() == column.count():
                dates[str(name)] = parsed
    return table.assign(**dates)


def add_sheet(book: Any, name: str, table: pd.DataFrame, shares: Collection[str]) -> None:
    """Write a table to a new sheet of an xlsxwriter workbook, under a frozen row of headings."""
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    # Otherwise xlsxwriter would take users' text for formulas and links.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
    sheet.freeze_panes(1, 0)
    for at, (label, column) in enumerate(table.items()):
        title = str(label)
        look = book.add_format({"num_format": _format(title, column, title in shares)})
        sheet.set_column(at, at, _width(title, column))
        sheet.write_string(0, at, title, bold)
        sheet.write_column(1, at, _cells(column), look)


def _format(title: str, column: pd.Series[Any], is_share: bool) -> str:
    kind = column.dtype.kind
    if kind == "M":
        is_timed = (column.dropna() != column.dropna().dt.normalize()).any()
        return "yyyy-mm-dd hh:mm" if is_timed else "yyyy-mm-dd"
    if kind in "iu":
        return "0" if title == "year" else "#,##0"
    if kind != "f":
        return "General"
    if _TESTS.fullmatch(title):
        return "[<0.001]0.0E+00;0.000"
    if is_share or _SHARES.fullmatch(title):
        return "0.0%"
    return "#,##0.0" if column.abs().max() >= _ROUNDED_FROM else "#,##0.000"


def _width(title: str, column: pd.Series[Any]) -> int:
    if column.dtype.kind in "iuf":
        longest = _NUMBER_WIDTH
    else:
        longest = max(map(len, column.head(_MEASURED_ROWS).dropna().astype(str)), default=0)
    return int(np.clip(max(len(title), longest) + 2, *_WIDTHS))


def _cells(column: pd.Series[Any]) -> list[Any]:
    """Excel has no NaN, infinity or list. The first is left empty, and the others become text."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [str(each) if _is_foreign(each) else each for each in cells]


def _is_foreign(value: object) -> bool:
    if isinstance(value, float):
        return not isfinite(value)
    return not (value is None or isinstance(value, int | date) or type(value) is str)
