"""Compiled parsers for files that hold only lines of numbers, as the research data sets do."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...compiling import kernel

Bytes = NDArray[np.uint8]
_NEWLINE, _SPACE, _MINUS, _POINT, _ZERO, _E = b"\n -.0e"
_MOST_DIGITS = np.uint64(18)  # that 64 bits are sure to hold
_TENTHS = 10.0 ** -np.arange(19)
_ONE = np.uint64(1)  # Unsigned positions spare every look-up its check for a negative index.
_inlined = njit(_nrt=False, forceinline=True)  # Counting references would take most of the time.


@_inlined
def _parse_digits(text: Bytes, at: np.uint64) -> tuple[int, np.uint64]:
    """The whole number that starts here, and where it ends."""
    number = 0
    while np.uint8(text[at] - _ZERO) < 10:
        number = number * 10 + (text[at] - _ZERO)
        at += _ONE
    return number, at


@_inlined
def _parse_number(text: Bytes, at: np.uint64) -> tuple[float, np.uint64]:
    """The number that starts here, or NaN, and where it ends. The text must end in a newline."""
    sign = 1.0
    if text[at] == _MINUS:
        sign, at = -1.0, at + _ONE
    start = at
    whole, at = _parse_digits(text, at)
    if text[at] == _POINT:
        point = at + _ONE
        part, at = _parse_digits(text, point)
        if at - point > _MOST_DIGITS:
            part = 0
            for digit in range(_MOST_DIGITS):
                part = part * 10 + (text[point + np.uint64(digit)] - _ZERO)
        value = whole + part * _TENTHS[min(at - point, _MOST_DIGITS)]
    else:
        point, value = at, whole
    if text[at] > _SPACE:
        if text[at] | _SPACE == _E and text[at + _ONE] > _SPACE:
            is_small = text[at + _ONE] == _MINUS
            power, at = _parse_digits(text, at + _ONE + np.uint64(text[at + _ONE] < _ZERO))
            value *= 10.0 ** float(-power if is_small else power)
        if text[at] > _SPACE:
            return np.nan, at
    return (sign * value if at > start and point - start <= _MOST_DIGITS else np.nan), at


@_inlined
def _skip_blanks(text: Bytes, at: np.uint64) -> np.uint64:
    while text[at] <= _SPACE and text[at] != _NEWLINE:
        at += _ONE
    return at


@_inlined
def _next_line(text: Bytes, at: np.uint64) -> np.uint64:
    while text[at] != _NEWLINE:
        at += _ONE
    return at + _ONE


@kernel()
def timed_values(
    text: Bytes, earliest: int, latest: int
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64], int]:
    """Parse lines of `seconds value ...`, given as bytes that end in a newline.

    Returns the times in milliseconds, their values, the numbers (from 0) of the bad lines, and the
    count of lines. A line is bad unless it has a value, and a time from `earliest` up to `latest`
    milliseconds.
    """
    most = len(text) // len("1e9 0\n") + 1
    times, values = np.empty(most, np.int64), np.empty(most, np.float32)
    bad = np.empty(len(text) // 2, np.int32)
    at, size, line, good, failed = np.uint64(0), np.uint64(len(text)), 0, 0, 0
    while at < size:
        whole_seconds, gap = _parse_digits(text, at)
        if gap - at == 10 and text[gap] == _SPACE:  # The usual line has two whole numbers.
            is_plausible = earliest <= whole_seconds * 1000 < latest
            watts, end = _parse_digits(text, gap + _ONE)
            if text[end] == _NEWLINE and 1 < end - gap < 10 and is_plausible:
                times[good], values[good] = whole_seconds * 1000, watts
                at, line, good = end + _ONE, line + 1, good + 1
                continue
        at = _skip_blanks(text, at)
        if text[at] != _NEWLINE:
            seconds, at = _parse_number(text, at)
            value, at = _parse_number(text, _skip_blanks(text, at))
            if earliest <= seconds * 1000 < latest and not np.isnan(value):
                times[good], values[good] = np.int64(seconds * 1000), value
                good += 1
            else:
                bad[failed] = line
                failed += 1
        at, line = _next_line(text, at), line + 1
    return times[:good].copy(), values[:good].copy(), bad[:failed].astype(np.int64), line


@kernel()
def minute_sums(
    text: Bytes, minutes: int
) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64], int]:
    """Sum lines of one value for each second into `minutes` minutes.

    The bytes must end in a newline, and a negative value is a missing one. Returns each minute's
    sum, its count of values, the numbers (from 0) of the bad lines, and the count of lines, which
    is one too many for the minutes if any text is left.
    """
    sums, counts = np.zeros(minutes), np.zeros(minutes, np.int64)
    bad = np.empty(minutes * 60, np.int64)
    at, size, line, failed = np.uint64(0), np.uint64(len(text)), 0, 0
    for minute in range(minutes):
        total, count = 0.0, 0
        for _ in range(60):
            if at == size:
                break
            value, at = _parse_number(text, at)
            at = _next_line(text, at)
            if value >= 0:
                total, count = total + value, count + 1
            elif np.isnan(value):
                bad[failed] = line
                failed += 1
            line += 1
        sums[minute], counts[minute] = total, count
    return sums, counts, bad[:failed], line + int(at < size)
