"""Channels that include others, such as a lighting circuit and the kitchen's lights.

Being used together is not enough. A container never draws less than its part, and when the part
switches, the container moves by the same number of watts.
"""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Watts
from ..model.blocks import LONGEST_STEP, repeated
from ..model.clock import MINUTES_A_DAY
from ..model.house import Appliance, House

_WINDOWS, _WINDOW_MINUTES = 6, 14 * MINUTES_A_DAY
_MOST_CASES = 2000  # of a part's on minutes, and of its switches, that are looked at
_GLANCE = 8  # One case in so many is looked at first.
_LAG = 2  # minutes, as a switch is spread over two minutes' means
_TOLERANCE = 0.15  # the share by which two meters of one load may differ
_SUM_TOLERANCE = 0.05  # of the smaller part, so that a sum by chance is rare
_MARGIN = 0.3  # a difference between two channels that their meters cannot explain
_SMALLEST_SWITCH_W = 10  # less can be crosstalk between clamps
_COVERED = 0.95  # the share of the part's on minutes in which the container must draw as much
_FOLLOWED = 0.7  # the share of its switches at which the container must move at least as far
_MIRRORED = 0.15  # and exactly as far, which it does not where its other parts switch too
_FEWEST_MIRRORED = 12  # fewer switches can agree by chance
_SIGN_TEST_Z = 2  # standard errors
# A container draws clearly more than its part for at least these shares of the part's on time.
_MORE, _CLEARLY_MORE = 0.002, 0.1
_SAME_METER = 0.01  # how far apart two records of the very same meter may be
# A clear container is known in a share of the part's on minutes, and within a margin in most.
_CLEARLY_KNOWN, _CLEAR_MARGIN, _CLEARLY_COVERED = 0.75, 0.2, 0.9
_WORKING_QUANTILE = 0.75  # of on rows. Lower ones were often on for only some of the row.
_LEG = re.compile(
    r"(?<![a-z0-9])(l[123]|(leg|phase|line)[\W_]*[123abc]|(?<=.)[ab]\W?$)(?![a-z0-9])"
)


def likely_containers(house: House, end: int | None = None) -> dict[str, tuple[str, ...]]:
    """Return the keys of the loads that seem to include each load, by the minutes before `end`.

    Smaller containers come first, and an appliance with none has no entry. Two meters of the very
    same load each include the other. A long record is judged by twelve weeks spread over it.
    """
    return _search(house, house.end if end is None else end, only_clear=False)


def clear_containers(house: House, end: int) -> dict[str, tuple[str, ...]]:
    """Return those of `likely_containers` that are clear enough to act on without asking.

    Of two meters of the very same load, only one includes the other.
    """
    return _search(house, end, only_clear=True)


def _search(house: House, end: int, only_clear: bool) -> dict[str, tuple[str, ...]]:
    # By key, so that no tie goes by the order in which the channels arrived.
    loads, end = sorted(house.loads_with_power, key=lambda each: each.key), min(end, house.end)
    if len(loads) < 2 or end <= house.start:
        return {}
    table, step = _sampled_watts(house, loads, end)
    found = {row: _containers(each, row, table, step, house.step) for row, each in enumerate(loads)}
    if only_clear:
        found = _clear(loads, table, found)
    return {
        loads[part].key: tuple(loads[row].key for row in rows)
        for part, rows in found.items()
        if rows
    }


def _clear(
    loads: Sequence[Appliance], table: Watts, likely: Mapping[int, list[int]]
) -> dict[int, list[int]]:
    """Return the clear ones among the likely containers. All are rows of the table."""
    known = np.count_nonzero(~np.isnan(table), axis=1)

    def is_clear(whole: int, part: int) -> bool:
        # Of two meters of one load, the one with more readings counts, and else the first.
        comes_second = (known[whole], part) < (known[part], whole)
        if part in likely[whole] and (comes_second or loads[whole].is_kept_apart):
            return False
        watts = table[whole], table[part]
        return not (
            _misses_much(*watts, loads[part])
            or not _is_more_or_same(*watts, loads[part].threshold_w, _CLEARLY_MORE)
            or _may_be_lookalike(*watts, loads[part])
            or _may_be_legs(loads[whole], loads[part], *watts)
        )

    return {part: [row for row in rows if is_clear(row, part)] for part, rows in likely.items()}


def _misses_much(whole: Watts, own: Watts, part: Appliance) -> bool:
    """Whether the whole is often unknown or too low while the part is on."""
    on = part.is_on(own)
    known = on & ~np.isnan(whole)
    covered = np.mean(whole[known] >= (1 - _CLEAR_MARGIN) * own[known])
    return bool(known.sum() < _CLEARLY_KNOWN * on.sum() or covered < _CLEARLY_COVERED)


def _may_be_lookalike(whole: Watts, own: Watts, part: Appliance) -> bool:
    """Whether the whole could be one appliance of the same power, which is also used alone."""
    if not len(more := whole[_is_more(whole, own, part.threshold_w)]):
        return False
    level = np.quantile(own[part.is_on(own)], _WORKING_QUANTILE)
    usual_and_highest = np.quantile(more, [_WORKING_QUANTILE, 0.99])
    return bool((np.abs(usual_and_highest - level) <= _MARGIN * level).all())


def _may_be_legs(one: Appliance, other: Appliance, watts: Watts, other_watts: Watts) -> bool:
    """Whether they are named as the two legs of a 240 V load, which move alike but add up.

    Names that differ only by a number may also be two copies of one meter's readings.
    """
    names = [each.name.casefold() for each in (one, other)]
    if len({re.sub(r"[\W\d_]", "", _LEG.sub("", name)) for name in names}) > 1:
        return False
    return any(map(_LEG.search, names)) or bool((np.abs(watts - other_watts) > 0).any())


def _sampled_watts(house: House, loads: Sequence[Appliance], end: int) -> tuple[Watts, int]:
    """Return a loads × steps table of windows of the record, and the step in minutes."""
    longest, windows = math.gcd(house.step, LONGEST_STEP), [(house.start, end)]
    if end - house.start > _WINDOWS * _WINDOW_MINUTES:
        starts = np.linspace(house.start, end - _WINDOW_MINUTES, _WINDOWS).astype(int)
        windows = [(at, at + _WINDOW_MINUTES) for at in (starts // longest * longest).tolist()]
    keys = [each.key for each in loads]
    by_window = []
    for window in windows:
        readings = house.readings.fetched(keys, *window)
        by_window.append([readings.in_steps(key, *window, longest) for key in keys])
    read = list(chain(*zip(*by_window, strict=True)))
    step, seam = math.gcd(*(own for _, own in read)), np.full(_LAG, np.nan, np.float32)
    parts = [part for watts, own in read for part in (repeated(watts, own // step), seam)]
    return np.concatenate(parts).reshape(len(loads), -1), step


def _containers(part: Appliance, row: int, table: Watts, step: int, row_step: int) -> list[int]:
    """Return the rows of the table that include the part in row `row`.

    A column is `step` minutes, and a reading lasts for `row_step`.
    """
    own, on = table[row], part.is_on(table[row])
    cases = _sampled_indices(on, step)
    if not len(larger := _covering(table, row, cases)):
        return []

    lag = math.ceil(_LAG / step)
    sizable = np.abs(own[lag:] - own[:-lag]) >= _SMALLEST_SWITCH_W
    switches = _sampled_indices((on[lag:] != on[:-lag]) & sizable, _LAG // lag)
    moves = table[np.ix_(larger, switches + lag)] - table[np.ix_(larger, switches)]
    own_moves = own[switches + lag] - own[switches]
    mirrored = np.abs(moves - own_moves) <= _TOLERANCE * np.abs(own_moves)
    follows = _share(moves / own_moves >= 1 - _MARGIN, moves) >= _FOLLOWED
    follows &= len(switches) >= _FEWEST_MIRRORED
    mirrors = (_share(mirrored, moves) >= _MIRRORED) & (mirrored.sum(axis=1) >= _FEWEST_MIRRORED)

    includes = follows & mirrors
    if row_step > _LAG:
        readings = slice(None, None, row_step // step)
        includes |= _moves_alike(table[larger, readings], own[readings])

    rows = [
        other
        for other, does_follow, does_include in zip(larger.tolist(), follows, includes, strict=True)
        if (does_include or (does_follow and _is_sum(table.take(cases, axis=1), other, row)))
        and _is_more_or_same(table[other], own, part.threshold_w, _MORE)
    ]
    return sorted(rows, key=lambda other: np.nanmean(table[other, cases]))


def _moves_alike(wholes: Watts, own: Watts) -> NDArray[np.bool_]:
    """Whether each row moves, at the median, by as many watts as the part does.

    In coarse rows, the rest of a busy circuit has nearly always moved too, but as often up as down.
    """
    own_moves = np.diff(own)
    at = np.flatnonzero(np.abs(own_moves) >= _SMALLEST_SWITCH_W)
    ratios = (wholes[:, at + 1] - wholes[:, at]) / own_moves[at]
    count = np.count_nonzero(~np.isnan(ratios), axis=1)
    # A sign test at each end of the range in which the median must lie.
    most = count / 2 - _SIGN_TEST_Z * np.sqrt(count) / 2
    below, above = (ratios < 1 - _TOLERANCE).sum(axis=1), (ratios > 1 + _TOLERANCE).sum(axis=1)
    return (np.maximum(below, above) <= most) & (count >= _FEWEST_MIRRORED)


def _covering(table: Watts, row: int, cases: NDArray[np.int64]) -> NDArray[np.intp]:
    """Return the other rows that draw about as much as this one, or more, in these columns."""
    # Most fall short so often in a few of the columns that the rest cannot save them.
    few = table.take(cases[::_GLANCE], axis=1)
    misses = (few < (1 - _MARGIN) * few[row]).sum(axis=1)
    rows = np.flatnonzero(misses <= (1 - _COVERED) * len(cases) + 1)
    working = table[np.ix_(rows, cases)]
    covers = _share(working >= (1 - _MARGIN) * table[row, cases], working) >= _COVERED
    return rows[covers & (rows != row)]


def _is_sum(working: Watts, whole: int, part: int) -> bool:
    """Whether the rest of the whole is a third channel: two parts that always switch together."""
    rest = working[whole] - working[part]
    misses = np.abs(np.delete(working, [whole, part], axis=0) - rest)
    fits = misses <= _SUM_TOLERANCE * np.minimum(rest, working[part])
    return bool((_share(fits, misses) >= _COVERED).any())


def _is_more_or_same(whole: Watts, part: Watts, threshold_w: float, share: float) -> bool:
    """Tells a container, or a second meter, from a twin such as the other lamp of a pair."""
    rest = whole - part
    on = np.count_nonzero((part > threshold_w) & ~np.isnan(rest))
    more = np.count_nonzero(_is_more(whole, part, threshold_w))
    differs = np.count_nonzero(np.abs(rest) > _SAME_METER * np.maximum(part, threshold_w))
    return bool(more > share * on or differs <= on / 100)


def _is_more(whole: Watts, part: Watts, threshold_w: float) -> NDArray[np.bool_]:
    return whole - part > np.maximum(_MARGIN * part, threshold_w)


def _sampled_indices(mask: NDArray[np.bool_], minutes: int) -> NDArray[np.int64]:
    """Return the columns of an even sample of minutes, where each True stands for `minutes`."""
    cases = np.flatnonzero(mask)
    count = len(cases) * minutes
    return cases[np.arange(0, count, count // _MOST_CASES + 1) // minutes]


def _share(holds: NDArray[np.bool_], values: Watts) -> NDArray[np.float64]:
    """Return, for each row, the share of its known values for which a condition holds."""
    return holds.sum(axis=1) / (~np.isnan(values)).sum(axis=1).clip(1)
