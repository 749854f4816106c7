"""Parses dates and times, however they are written, to milliseconds since 1970."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base.series import DAY, EARLIEST, HOUR, LATEST, MINUTE, SECOND, Times
from .sampling import scattered

DateOrder = Literal["dmy", "mdy", "ymd"]
"""The order of day, month and year in dates that do not start with a year of four digits."""

DAY_OR_MONTH_FIRST: tuple[DateOrder, ...] = ("dmy", "mdy")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?|\d{1,2} ?[ap]m"
_HOURS_FROM_UTC = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "west": 1, "cet": 1, "cest": 2, "eet": 2,
    "eest": 3, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8,
    "pdt": -7, "aest": 10, "aedt": 11,
}  # fmt: skip
_OFFSET = rf" ?(?:(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?|({'|'.join(_HOURS_FROM_UTC)}))"
_DATE_TIME = re.compile(
    r"(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d{6}|"
    rf"\d\d?\.?[- /]{_MONTH}[- /,]+(?:\d{{4}}|\d\d)|{_MONTH} +\d\d?,? \d{{4}})"
    rf"(?:(?P<gap>[ T,_-]+| at )(?P<clock>{_CLOCK}|\d{{4}}|\d{{6}})(?P<offset>{_OFFSET})?)?",
    re.IGNORECASE,
)
_LOOSE_CLOCK = _CLOCK.replace("[:.]", ":").replace(" ?[ap]m", r"\s?[ap]\.?\s?m\.?")
TIME_OF_DAY = re.compile(
    rf"(?:1899-12-3\d |1900-01-0\d )?({_LOOSE_CLOCK})(?: ?(?:-|to) ?(?:{_LOOSE_CLOCK}))?",
    re.IGNORECASE,
)
YEARLESS = re.compile(  # 01/31 24:00:00, 31.01. 23:00 or Jan 31 11:00 PM
    rf"\s*(?P<day>\d\d?[-/]\d\d?|\d\d?\.\d\d?\.|\d\d?[- ]{_MONTH}|{_MONTH} +\d\d?),?\s+"
    r"(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)\s*",
    re.IGNORECASE,
)
ZONE_SUFFIX = r"(?: ?\[(?:UTC|GMT|[A-Za-z]+/[\w/+-]+)\]| [A-Za-z]+/[\w/+-]+)$"
_RESPELLINGS = (  # of what _DATE_TIME does not take
    (r"\s+", " "),
    (r"^[ ']+|[ ']+$", ""),
    (r"(?i)([ap])\. ?m\.?", r"\1m"),
    (ZONE_SUFFIX, ""),
    (r"([+-]\d{4}) [A-Z]{3,4}$", r"\1"),  # Go
    (r"^(\d\d?:[\d:]+),? (.*\d)$", r"\2 \1"),  # the time before the date
    (r"([ T_]\d\d)-(\d\d)-(\d\d)$", r"\1:\2:\3"),  # as in a file's name
    (r"(GMT[+-]\d{4}) \(.*\)$", r"\1"),  # JavaScript
    (r"^\w{3} (\w{3} \d\d?) (\d\d:.*) (\d{4})$", r"\1 \3 \2"),  # Unix's date command
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|1\.\d{9,}[eE]\+09")  # With fewer decimals, seconds are lost.
_EXCEL_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days
_EPOCH_DIGITS = (9, 10, 12, 13, 14, 16, 19)  # seconds down to nanoseconds, or 202401312359(59)
_MAX_PATTERNS = 24  # in one block of rows, as each takes a pass over those that are left
_EXAMPLES = 50  # of the unread rows, among which the next pattern is sought
_TESTED_ROWS = 100  # at the top, which show whether times repeat
_MAX_LENGTH = 80  # No time is longer, so longer cells are spared the patterns.


@dataclass(frozen=True)
class ParsedTimes:
    """The time of each row of a column. A time is in UTC unless it is a wall-clock time."""

    times: Times  # 0 where a row has none
    is_wall: NDArray[np.bool_]  # the row gave no offset from UTC
    offsets: dict[int, int]  # a few times, with the offset that each one gave


def is_date_text(text: str) -> bool:
    """Return whether a cell is a date, with or without a time, and not just digits."""
    if len(text) > _MAX_LENGTH:
        return False
    if _DATE_TIME.fullmatch(text):
        return not text.isdigit()
    if YEARLESS.fullmatch(text):
        return True
    if len(text) > len("2024-01-31"):
        for old, new in _RESPELLINGS:
            text = re.sub(old, new, text)
    return bool(_DATE_TIME.fullmatch(text)) and not text.isdigit()


def is_epoch(text: str) -> bool:
    """Return whether a cell has as many digits as a Unix time, in seconds or finer."""
    if not _NUMBER.fullmatch(text):
        return False
    return "+" in text or len(text.replace(",", ".").partition(".")[0]) in _EPOCH_DIGITS


def is_serial_date(text: str) -> bool:
    """Return whether a cell could be a spreadsheet's count of days, or a date such as 20240131."""
    return bool(re.fullmatch(r"[3-6]\d{4}([.,]\d+)?|(19|20)\d{6}", text))


def parse_times(column: pl.Series, order: DateOrder, has_houses: bool = False) -> ParsedTimes:
    """Parse a column of datetimes, numbers or text, whose rows may be written in several ways.

    `has_houses` says that the rows are of several houses, which makes no difference but to speed.
    """
    if isinstance(column.dtype, pl.Datetime):
        times = _zero_implausible(column.dt.epoch("ms").fill_null(0).to_numpy())
        return ParsedTimes(times, np.full(len(times), not column.dtype.time_zone), {})
    if column.dtype.is_numeric():
        return _from_numbers(column)
    text = column.cast(pl.String)
    # A long table repeats each time, for every house and appliance.
    first = text.head(_TESTED_ROWS)
    if len(text) > _TESTED_ROWS and (has_houses or 2 * first.n_unique() < len(first)):
        distinct = pl.Categories.random()
        coded = (text.fill_null("") if text.has_nulls() else text).cast(pl.Categorical(distinct))
        once = _from_text(distinct.to_series(), order)
        rows = coded.to_physical().to_numpy().astype(np.intp)
        return ParsedTimes(once.times.take(rows), once.is_wall.take(rows), once.offsets)
    return _from_text(text, order)


def _from_text(text: pl.Series, order: DateOrder) -> ParsedTimes:
    result = ParsedTimes(np.zeros(len(text), np.int64), np.ones(len(text), np.bool_), {})
    rows = np.arange(len(text))
    tried: set[tuple[str, int | None]] = set()
    is_respelt = False
    # One pattern at a time, each in one vectorised pass over the rows that are still unread.
    while len(rows) and len(tried) < _MAX_PATTERNS:
        examples = text.gather(scattered(len(rows), _EXAMPLES)).drop_nulls()
        found = next((s for e in examples if (s := _pattern_of(e, order)) and s not in tried), None)
        if found:
            tried.add(found)
            left = _parse_pattern(result, rows, text, *found)
            rows, text = rows[left], text.filter(left)
        elif is_respelt:
            break
        else:
            for old, new in _RESPELLINGS:
                text = text.str.replace_all(old, re.sub(r"\\(\d)", r"${\1}", new))
            is_respelt, tried = True, set()
    return result


def _parse_pattern(
    result: ParsedTimes, rows: NDArray[np.intp], text: pl.Series, pattern: str, offset: int | None
) -> NDArray[np.bool_]:
    """Enters the times that fit one pattern in `result`, and returns which rows are left."""
    if pattern == "number":
        found = _from_numbers(text.str.replace(",", ".", literal=True))
        times, is_wall = found.times, found.is_wall
    else:
        if "%p" in pattern and "%M" not in pattern:
            text, pattern = text + " 00", pattern + " %M"
        next_day: NDArray[np.bool_] | bool = False
        if "24:" in pattern:
            next_day = text.str.contains("[ T]24:00").fill_null(False).to_numpy()
            text, pattern = text.str.replace("([ T])24:", "${1}00:"), pattern.replace("24:", "%H:")
        if ",%f" in pattern:
            text, pattern = text.str.replace(r"(:\d\d),", "$1."), pattern.replace(",%f", "%.f")
        parsed = text.str.to_datetime(pattern, time_unit="ms", strict=False, cache=False)
        times = parsed.cast(pl.Int64).fill_null(0).to_numpy()
        times = _zero_implausible(times + DAY * next_day - (offset or 0))
        is_wall = np.full(len(times), offset is None)
    result.times[rows], result.is_wall[rows] = times, is_wall
    if offset is not None and len(known := times[times > 0]):
        result.offsets.update({int(known.min()): offset, int(known.max()): offset})
    return times == 0


def _from_numbers(column: pl.Series) -> ParsedTimes:
    """Parses Unix times in s, ms, µs or ns, a spreadsheet's days, or digits as in 202401312359."""
    floats = column.cast(pl.Float64, strict=False)
    numbers = floats.fill_nan(None).fill_null(0).to_numpy().clip(0, 9e18)
    # From 1980 to 2090 each kind has its own range of sizes, so the size tells the kind.
    is_days = numbers < 1e5
    scale = np.select([numbers < 1e10, numbers < 1e13, numbers < 1e16], [1e3, 1, 1e-3], 1e-6)
    days = ((numbers - _EXCEL_EPOCH) * 86_400).round() * SECOND
    times = _zero_implausible(np.where(is_days, days, (numbers * scale).round()).astype(np.int64))
    is_digits = (numbers > 1.98e11) & (numbers < 2.09e11)  # to the minute
    is_digits |= (numbers > 1.98e13) & (numbers < 2.09e13)  # to the second
    if is_digits.any():
        digits = pl.Series(np.where(numbers < 1e12, numbers * 100, numbers).astype(np.int64))
        text = digits.cast(pl.String)
        parsed = text.str.to_datetime("%Y%m%d%H%M%S", time_unit="ms", strict=False)
        times = np.where(is_digits, parsed.cast(pl.Int64).fill_null(0).to_numpy(), times)
    return ParsedTimes(times, is_days | is_digits, {})


def _zero_implausible(times: Times) -> Times:
    if len(times) and (late := times % SECOND == SECOND - 1).any():
        times = times + late  # A spreadsheet's 00:14:59.999 is a quarter past.
    return times * ((times > EARLIEST + DAY) & (times < LATEST - DAY))


def _pattern_of(text: str, order: DateOrder) -> tuple[str, int | None] | None:
    """The strptime pattern that reads this text, and the offset from UTC that the text names."""
    match = _DATE_TIME.fullmatch(text)
    if not match:
        return ("number", None) if _NUMBER.fullmatch(text) else None
    name = match["weekday"] or ""
    weekday = re.sub("[A-Za-z]+", lambda m: "%a" if len(m[0]) == 3 else "%A", name)
    day, clock = _date_pattern(match["date"], order), _clock_pattern(match["clock"] or "")
    suffix = match["offset"] or ""
    return weekday + day + (match["gap"] or "") + clock + suffix, parse_offset(suffix)


def _date_pattern(day: str, order: DateOrder) -> str:
    if day.isdigit():
        return "%Y%m%d"
    parts = re.findall(r"\d+|[A-Za-z]+", day)
    month, year = "%m", "%Y" if 4 in (len(parts[0]), len(parts[2])) else "%y"
    if name := next((part for part in parts if part.isalpha()), None):
        month, order = "%b" if len(name) == 3 else "%B", "mdy" if name == parts[0] else "dmy"
    elif len(parts[0]) == 4:
        order = "ymd"
    fields = ({"d": "%d", "m": month, "y": year}[each] for each in order)
    return re.sub(r"\d+|[A-Za-z]+", lambda _: next(fields), day)


def _clock_pattern(clock: str) -> str:
    if clock.isdigit():
        return "%H%M%S"[: len(clock)]
    hour = "24" if clock.startswith("24:00") else "%I" if clock[-1:].isalpha() else "%H"
    fields = iter([hour, "%M", "%S", "%f"])
    pattern = re.sub(r"\d+", lambda _: next(fields), re.sub("(?i)[ap]m", "%p", clock))
    return pattern.replace(".%f", "%.f")


def parse_offset(text: str) -> int | None:
    """Return the milliseconds east of UTC that +01:00, -05, Z or CET stand for, or else None."""
    if not (match := re.fullmatch(_OFFSET, text, re.IGNORECASE)):
        return None
    sign, hours, minutes, name = match.groups()
    if name:
        return _HOURS_FROM_UTC[name.lower()] * HOUR
    return (int(hours) * HOUR + int(minutes or 0) * MINUTE) * (-1 if sign == "-" else 1)


def time_cells(frame: pl.DataFrame, columns: Sequence[int]) -> pl.Series:
    """Return the time column, or the columns that hold the parts of a time joined as text."""
    if len(columns) == 1:
        return frame[:, columns[0]]
    day, *rest = (frame[:, col].cast(pl.String).str.strip_chars() for col in columns)
    rest = [each.str.strip_suffix(".0") for each in rest]
    if len(rest) > 2 and day.str.contains(r"^\d{4}(\.0)?$").any():
        day, rest = day.str.strip_suffix(".0") + "-" + rest[0] + "-" + rest[1], rest[2:]
    hour = reduce(lambda clock, part: clock + ":" + part.str.zfill(2), rest)
    serial = day.str.extract(r"^(\d{5})(?:\.0)?$").cast(pl.Int32) - _EXCEL_EPOCH
    day = day.zip_with(serial.is_null(), serial.cast(pl.Date).cast(pl.String))
    hour = hour.str.replace(r"^(\d\d?)$", "$1:00")
    hour = hour.str.extract(f"(?i)^{TIME_OF_DAY.pattern}$")
    return day.str.strip_suffix(" 00:00:00") + " " + hour
