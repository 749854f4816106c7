"""Where a table starts in a text file: its separator, and its header below any title."""

import csv
import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from .. import names
from . import times

Row = list[str]
_YEAR = re.compile(r"(19[89]|20\d)\d")


class Start(NamedTuple):
    separator: str
    header: Row  # empty if the file has none
    first: int  # how many lines come before the readings
    rows: list[Row]  # the first of those


def find_start(lines: list[str]) -> Start | None:
    """None if no separator gives rows with a time and something beside it."""
    lines = _unwrapped(lines)
    splits = {each: _split(lines, each) for each in "\t;,| " if any(each in line for line in lines)}
    timed = {each: _timed(rows, each) for each, rows in splits.items()}
    if not any(timed.values()):
        return None
    separator = max(timed, key=lambda each: len(timed[each]) / (2 if each == " " else 1))
    rows = splits[separator]
    header, first = _header(rows, timed[separator])
    return Start(separator, header, first, [rows[at] for at in timed[separator] if at >= first])


def _unwrapped(lines: list[str]) -> list[str]:
    """Headings with line breaks in them made one line, which stands where the last of them did."""
    quotes = list(accumulate(line.count('"') % 2 for line in lines))
    start = next((at for at, count in enumerate(quotes) if count), 0)
    end = next((at for at in range(start, len(lines)) if quotes[at] % 2 == 0), start)
    if any(re.match(r'"?\d+[-/.:]\d+[-/.:]|\d{9}', line) for line in lines[: end + 1]):
        return lines
    return [
        *lines[:start],
        *[""] * (end - start),
        " ".join(lines[start : end + 1]),
        *lines[end + 1 :],
    ]


def _split(lines: list[str], separator: str) -> list[Row]:
    tidy = (" ".join(line.split()) if separator == " " else line for line in lines)
    cells = (csv.reader([line[:100_000]], delimiter=separator) for line in tidy)
    return [list(map(str.strip, next(each, []))) for each in cells]


def _time_cells(row: Row) -> list[int]:
    ends = {*range(min(len(row), 8)), *range(max(len(row) - 4, 0), len(row))}
    places = [at for at in sorted(ends) if len(row[at]) >= 4]
    return [at for at in places if _is_time(row[at]) or (not at and times.is_serial(row[0]))] or [
        at for at in places if _is_year(row, at)
    ]


@lru_cache(maxsize=4096)
def _is_time(cell: str) -> bool:
    return len(cell) >= len("1/1/24") and (times.is_epoch(cell) or times.is_stamp(cell))


def _is_year(row: Row, at: int) -> bool:
    """Whether a cell is a year, with cells for the month and the day on one side of it."""
    sides = row[at + 1 : at + 3], row[max(at - 2, 0) : at]
    return bool(_YEAR.fullmatch(row[at])) and any(
        re.fullmatch(r"(0?[1-9] |[12]\d |3[01] ){2}", " ".join([*each, ""])) for each in sides
    )


def _timed(rows: list[Row], separator: str) -> list[int]:
    """The rows that have a time where most rows do."""
    found = {at: _time_cells(row) for at, row in enumerate(rows) if len(row) > 1}
    if separator == " ":  # It must do more than split a time from its date.
        found = {at: cells for at, cells in found.items() if _is_number(rows[at][-1])}
    places = Counter(place for cells in found.values() for place in cells).most_common(1)
    return [at for at, cells in found.items() if places and places[0][0] in cells]


def _header(rows: list[Row], timed: list[int]) -> tuple[Row, int]:
    # A title may hold a date too, but its rows are shorter than those of readings.
    width = max(min(_filled(rows[timed[-1]]), _filled(rows[timed[len(timed) // 2]])), 3)
    steady = (at for at, later in zip(timed, timed[7:], strict=False) if later == at + 7)
    end = min(next(steady, timed[-1]) + 7, timed[-1])
    end = next((at for at in timed if at < end and _filled(rows[at]) >= width), end)
    above = [at for at in range(end) if len(rows[at]) > 1 and not _time_cells(rows[at])]
    fits = [at for at in above if any(rows[at]) and not _is_units(rows, at)]
    if not fits:
        return [], timed[0]

    def merit(at: int) -> tuple[int, bool, int]:
        row = rows[at]
        return _filled(row) + (not row[0]), not any(map(_is_number, row)), rows.index(row)

    best = max(fits, key=merit)
    if not _is_units(rows, best + 1):
        return rows[best], best + 1
    pairs = zip_longest(rows[best], rows[best + 1], fillvalue="")
    units = ((name or below, names.split_unit(below)[1]) for name, below in pairs)
    header = [
        f"{name} ({unit})" if unit and not names.split_unit(name)[1] else name
        for name, unit in units
    ]
    return header, best + 2


def _is_units(rows: list[Row], at: int) -> bool:
    """Whether a row gives the units of the headings just above it."""
    cells = [names.split_unit(cell) for cell in rows[at][1:] if cell]
    units = sum(bool(unit) and not names.subject(name) for name, unit in cells)
    has_names = at > 0 and _filled(rows[at - 1][1:]) >= len(cells) and not _time_cells(rows[at - 1])
    return has_names and 2 * units > len(cells) and (units > 1 or not cells[0][0])


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-\d.,]+", cell))
