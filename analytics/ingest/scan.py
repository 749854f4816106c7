"""Compiled scanners for files that are only lines of numbers, as the research data sets are."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
_NEWLINE, _SPACE, _MINUS, _POINT, _ZERO, _NINE, _E = b"\n -.09e"
_MOST_DIGITS = np.uint64(18)
_TENTHS = 10.0 ** -np.arange(19)
_ONE = np.uint64(1)  # Unsigned positions spare every look-up its check for a negative index.
_inlined = njit(_nrt=False, forceinline=True)  # Counting references would take most of the time.


@_inlined
def _digits(text: Bytes, at: np.uint64) -> tuple[int, np.uint64]:
    """The whole number that starts here, to as many digits as 64 bits hold, and where it ends."""
    number, last = 0, at + _MOST_DIGITS
    while _ZERO <= text[at] <= _NINE:
        if at < last:
            number = number * 10 + (text[at] - _ZERO)
        at += _ONE
    return number, at


@_inlined
def _number(text: Bytes, at: np.uint64) -> tuple[float, np.uint64]:
    """The number that starts here, or NaN, and where it ends. The text must end in a newline."""
    sign = 1.0
    if text[at] == _MINUS:
        sign, at = -1.0, at + _ONE
    start = at
    whole, at = _digits(text, at)
    if text[at] == _POINT:
        point = at + _ONE
        part, at = _digits(text, point)
        value = whole + part * _TENTHS[min(at - point, _MOST_DIGITS)]
    else:
        point, value = at, whole
    if text[at] > _SPACE:
        if text[at] | _SPACE == _E and text[at + _ONE] > _SPACE:
            is_small = text[at + _ONE] == _MINUS
            power, at = _digits(text, at + _ONE + np.uint64(text[at + _ONE] < _ZERO))
            value *= 10.0 ** float(-power if is_small else power)
        if text[at] > _SPACE:
            return np.nan, at
    return (sign * value if at > start and point - start <= _MOST_DIGITS else np.nan), at


@_inlined
def _past_blanks(text: Bytes, at: np.uint64) -> np.uint64:
    while text[at] <= _SPACE and text[at] != _NEWLINE:
        at += _ONE
    return at


@_inlined
def _next_line(text: Bytes, at: np.uint64) -> np.uint64:
    while text[at] != _NEWLINE:
        at += _ONE
    return at + _ONE


@njit(cache=True, nogil=True)
def timed_values(
    text: Bytes, earliest: int, latest: int
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int64], int]:
    """From lines of `seconds value ...`: milliseconds, values, the bad lines and the line count."""
    most = 0
    for byte in text:
        most += byte == _NEWLINE
    times, values = np.empty(most, np.int64), np.empty(most, np.float32)
    bad = np.empty(most, np.int64)
    at, good, failed = np.uint64(0), 0, 0
    for line in range(most):
        at = _past_blanks(text, at)
        if text[at] != _NEWLINE:
            seconds, at = _number(text, at)
            value, at = _number(text, _past_blanks(text, at))
            if earliest <= seconds * 1000 < latest and not np.isnan(value):
                times[good], values[good] = np.int64(seconds * 1000), value
                good += 1
            else:
                bad[failed] = line
                failed += 1
        at = _next_line(text, at)
    return times[:good], values[:good], bad[:failed], most


@njit(cache=True, nogil=True)
def minute_means(text: Bytes, minutes: int) -> tuple[NDArray[np.float64], NDArray[np.int64], int]:
    """From a value a line, one each second: the means, the bad lines and the line count.

    A negative value is a missing one.
    """
    means, bad = np.full(minutes, np.nan), np.empty(minutes * 60, np.int64)
    at, size, line, failed = np.uint64(0), np.uint64(len(text)), 0, 0
    for minute in range(minutes):
        total, count = 0.0, 0
        for _ in range(60):
            if at == size:
                break
            value, at = _number(text, at)
            at = _next_line(text, at)
            if value >= 0:
                total, count = total + value, count + 1
            elif np.isnan(value):
                bad[failed] = line
                failed += 1
            line += 1
        if count:
            means[minute] = total / count
    return means, bad[:failed], line + int(at < size)
