"""Finds where a running total dips and then recovers, so that its energy counts once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...model.arrays import Mask
from ..base.series import DAY, HOUR, Times, Values

_LONGEST, _MOST_READINGS = DAY, 450  # A total that stays down for longer has a new level.
_BRIEF, _BRIEF_READINGS = 3 * HOUR, 60  # So soon, any return to the old level is a recovery.
_JUMP_SHARE = 0.5  # Otherwise one rise must make up this much of the fall,
_STANDS_OUT = 2  # and after many readings, be this many times those before it.
_STILL_DIPPING = 0.9  # A further fall, to below this share, is a reset or a false zero.


def recovery(times: Times, totals: Values, fall: int) -> tuple[int | None, bool]:
    """Return the row at which a total that fell at row `fall` is back, if it comes back.

    The second result is whether later readings could still change that.
    """
    end = _reach(times, fall)
    level, low = totals[fall - 1], totals[fall]
    if len(lower := np.flatnonzero(totals[fall:end] < _STILL_DIPPING * low)):
        end = fall + int(lower[0])
    dip = totals[fall:end]
    is_back, rises = dip[1:] >= level, np.diff(dip)
    depths = level - np.minimum.accumulate(dip[:-1])
    jumps = np.flatnonzero(is_back & (rises >= _JUMP_SHARE * depths))
    if len(jumps) and jumps[0] >= _BRIEF_READINGS:
        jumps = jumps[_could_recover(rises)[jumps]]
    if len(jumps):
        return fall + 1 + int(jumps[0]), False
    is_brief = times[fall + 1 : end] - times[fall] <= _BRIEF
    back = np.flatnonzero((is_back & is_brief)[:_BRIEF_READINGS])
    return (fall + 1 + int(back[0]) if len(back) else None), end == len(totals)


def mend(totals: Values, fall: int, back: int) -> None:
    """Lift a dip, in place. It keeps its own rises, up to the total at which it is `back`."""
    dip = totals[fall:back]
    risen = np.diff(dip, prepend=dip[0]).clip(0).cumsum()
    totals[fall:back] = np.minimum(totals[fall - 1] + risen, totals[back])


def last_possible_recovery(times: Times, totals: Values) -> int:
    """Return the last row that could end a dip which began before these readings, or else 0."""
    rises = np.diff(totals[: _reach(times, 0)])
    return int(np.flatnonzero(_could_recover(rises) & (rises > 0)).max(initial=-1)) + 1


def _reach(times: Times, fall: int) -> int:
    return min(int(np.searchsorted(times, times[fall] + _LONGEST, "right")), fall + _MOST_READINGS)


def _could_recover(rises: Values) -> Mask:
    """Whether each rise is among the first, or stands out from those just before it."""
    could = np.ones(len(rises), np.bool_)
    if len(rises) > _BRIEF_READINGS:
        before = np.fmax.reduce(sliding_window_view(rises[:-1], _BRIEF_READINGS), axis=1)
        could[_BRIEF_READINGS:] = rises[_BRIEF_READINGS:] > _STANDS_OUT * before
    return could
