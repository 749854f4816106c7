"""Finds where a table starts in a text file: its separator, and its header below any title."""

import csv
import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from ..base import names, unit_names
from . import times

Row = list[str]
_LEADING_CELLS, _TRAILING_CELLS = 12, 4  # Only these are searched for a time, as rows may be wide.
_STEADY_ROWS = 7  # After a row with a time, so many more in a row are readings and not a title.
_MAX_LINE = 100_000  # characters, which keeps a cell within the csv module's limit
_YEAR = re.compile(r"(19[89]|20\d)\d")


class TableStart(NamedTuple):
    """How a text file's table begins."""

    separator: str
    header: Row  # empty if the file has none
    first: int  # how many lines come before the readings
    rows: list[Row]  # the first of those


def find_start(lines: list[str]) -> TableStart | None:
    """Return where the table starts in a file's first lines.

    The result is None if no separator gives rows with a time and something beside it.
    """
    lines = _unwrapped(lines)
    splits = {each: _split(lines, each) for each in "\t;,| " if any(each in line for line in lines)}
    timed = {each: _timed_rows(rows, each) for each, rows in splits.items()}
    if not any(timed.values()):
        return None
    # Spaces also occur inside cells, so they count for half.
    separator = max(timed, key=lambda each: len(timed[each]) / (2 if each == " " else 1))
    rows = splits[separator]
    header, first = _find_header(rows, timed[separator])
    return TableStart(separator, header, first, [rows[i] for i in timed[separator] if i >= first])


def _unwrapped(lines: list[str]) -> list[str]:
    """The lines with a header that spans several joined into the last, and the others blank."""
    quotes = list(accumulate(line.count('"') % 2 for line in lines))
    start = next((i for i, count in enumerate(quotes) if count), 0)
    end = next((i for i in range(start, len(lines)) if quotes[i] % 2 == 0), start)
    if any(re.match(r'"?\d+[-/.:]\d+[-/.:]|\d{9}', line) for line in lines[: end + 1]):
        return lines
    header = " ".join(lines[start : end + 1])
    return [*lines[:start], *[""] * (end - start), header, *lines[end + 1 :]]


def _split(lines: list[str], separator: str) -> list[Row]:
    tidy = (" ".join(line.split()) if separator == " " else line for line in lines)
    cells = (csv.reader([line[:_MAX_LINE]], delimiter=separator) for line in tidy)
    return [list(map(str.strip, next(each, []))) for each in cells]


def _time_positions(row: Row) -> list[int]:
    every = range(len(row))
    ends = {*every[:_LEADING_CELLS], *every[-_TRAILING_CELLS:]}
    places = [i for i in sorted(ends) if len(row[i]) >= len("2024")]
    found = [i for i in places if _is_time(row[i]) or (not i and times.is_serial_date(row[0]))]
    found = found or [i for i in places if _is_year(row, i)]
    # Further along a row, a whole number such as 45000 is more likely a meter's, in a heading.
    return found or [i for i in places if not row[i].isdigit() and times.is_serial_date(row[i])]


@lru_cache(maxsize=4096)
def _is_time(cell: str) -> bool:
    return len(cell) >= len("1/1/24") and (times.is_epoch(cell) or times.is_date_text(cell))


def _is_year(row: Row, i: int) -> bool:
    """Whether a cell is a year, with cells for the month and the day on one side of it."""
    sides = row[i + 1 : i + 3], row[max(i - 2, 0) : i]
    return bool(_YEAR.fullmatch(row[i])) and any(
        re.fullmatch(r"(0?[1-9] |[12]\d |3[01] ){2}", " ".join([*each, ""])) for each in sides
    )


def _timed_rows(rows: list[Row], separator: str) -> list[int]:
    """The indices of the rows that have a time in the column where most rows do."""
    split = {i: row for i, row in enumerate(rows) if len(row) > 1}
    if separator == " ":  # It must do more than split a time from its date.
        split = {i: row for i, row in split.items() if _is_number(row[-1])}
    found = {i: _time_positions(row) for i, row in split.items()}
    places = Counter(place for cells in found.values() for place in cells).most_common(1)
    return [i for i, cells in found.items() if places and places[0][0] in cells]


def _first_reading(rows: list[Row], timed: list[int]) -> int:
    """The index of a row that surely holds readings, so that the header is above it."""
    # A title may hold a date too, but its rows are shorter than those of readings.
    width = max(min(_filled(rows[timed[-1]]), _filled(rows[timed[len(timed) // 2]])), 3)
    pairs = zip(timed, timed[_STEADY_ROWS:], strict=False)
    end = next((later for i, later in pairs if later == i + _STEADY_ROWS), timed[-1])
    return next((i for i in timed if i < end and _filled(rows[i]) >= width), end)


def _find_header(rows: list[Row], timed: list[int]) -> tuple[Row, int]:
    """The headings, with any row of units folded in, and the index of the row after them."""
    end = _first_reading(rows, timed)
    above = [i for i in range(end) if len(rows[i]) > 1 and not _time_positions(rows[i])]
    fits = [i for i in above if any(rows[i]) and not _is_units(rows, i)]
    if not fits:
        return [], timed[0]

    def score(i: int) -> tuple[int, bool, int]:
        row = rows[i]
        return _filled(row) + (not row[0]), not any(map(_is_number, row)), rows.index(row)

    best = max(fits, key=score)
    if not _is_units(rows, best + 1):
        return rows[best], best + 1
    pairs = zip_longest(rows[best], rows[best + 1], fillvalue="")
    units = (
        (name or below, unit_names.split_spelled_unit(_bracketed(below))[1])
        for name, below in pairs
    )
    header = [
        f"{name} ({u})" if u and not unit_names.split_unit(name)[1] else name for name, u in units
    ]
    return header, best + 2


def _is_units(rows: list[Row], i: int) -> bool:
    """Whether a row gives the units of the headings just above it."""
    cells = [unit_names.split_unit(_bracketed(cell)) for cell in rows[i][1:] if cell]
    units = sum(bool(unit) and not names.subject(name) for name, unit in cells)
    above = rows[i - 1]
    has_names = i > 0 and _filled(above[1:]) >= len(cells) and not _time_positions(above)
    return has_names and 2 * units > len(cells) and (units > 1 or not cells[0][0])


def _bracketed(cell: str) -> str:
    """A cell that is only a unit, in the brackets without which J would not be taken for one."""
    return f"({cell})" if cell.isalpha() and cell != "MW" and unit_names.unit_of(cell) else cell


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-\d.,]+", cell))
