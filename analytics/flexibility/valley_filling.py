"""Valley filling: moved load goes to the quiet hours, so that it makes no new peak.

It looks only at the house's average day, so a real controller could choose in the same way. Load
is placed in rounds, since each round changes where the valleys are.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..model.arrays import Floats
from ..model.spans import Times

_ROUNDS = 32
_SAME_COST = 1 + 1e-9  # costs within this ratio differ only by rounding, and the earliest wins


def stagger(load_kw: Floats, moved_kw: Floats, slack: Times) -> Times:
    """Return how many slots later each day's moved load should start.

    Args:
        load_kw: The average day's slots, without the moved load.
        moved_kw: What each day's moved load adds to the average day, as days × slots.
        slack: The most slots that each day's load may wait.
    """
    most, later = int(slack.max(initial=0)), np.zeros_like(slack)
    padded = np.pad(moved_kw, ((0, 0), (most, 0)))
    shifted = sliding_window_view(padded, len(load_kw), axis=1)[:, ::-1]  # days × shifts × slots
    load_kw = load_kw + moved_kw[slack == 0].sum(axis=0)
    [free] = slack.nonzero()
    for days in np.array_split(free[np.argsort(slack[free], kind="stable")], _ROUNDS):
        # A steep cost, so that missing a peak counts for more than finding the deepest valley.
        cost = np.square(np.square(load_kw + shifted[days])).sum(axis=2)
        cost[np.arange(most + 1) > slack[days, None]] = np.inf
        later[days] = np.argmax(cost <= cost.min(axis=1, keepdims=True) * _SAME_COST, axis=1)
        load_kw = load_kw + shifted[days, later[days]].sum(axis=0)
    return later


def fill_valleys(level: Floats, room: Floats, owed: Floats) -> Floats:
    """Place each day's `owed` energy in the lowest slots, and return it as days × slots.

    `level` is each slot's energy summed over the days, and `room` is the most that each day can
    add to each slot. All three are in one unit.
    """
    placed = np.zeros_like(room)
    for _ in range(_ROUNDS):
        order = np.argsort(level + placed.sum(axis=0), kind="stable")
        placed[:, order] += _fill_in_order((room - placed)[:, order], owed / _ROUNDS)
    return placed


def _fill_in_order(room: Floats, owed: Floats) -> Floats:
    """Place each day's `owed` energy in the first of its `room`, and return it as days × slots."""
    return np.diff(np.minimum(room.cumsum(axis=1), owed[:, None]), axis=1, prepend=0)
