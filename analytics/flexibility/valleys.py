"""Moved load goes to the quiet hours. Let go at once, it would make a new peak as the window ends.

`load` is the average day in kW, by the frame's half hours. The choice looks at nothing else of the
house, so a controller could make it too. It is made bit by bit, as each bit fills a valley.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..model.arrays import Floats
from ..model.spans import Times

_ROUNDS = 32


def stagger(load: Floats, runs: Floats, slack: Times) -> Times:
    """How many half hours later each day's runs start, up to that day's slack.

    `runs` is days × half hours: what each day's runs add to `load`, which does not include them.
    """
    most, later = int(slack.max(initial=0)), np.zeros_like(slack)
    padded = np.pad(runs, ((0, 0), (most, 0)))
    shifted = sliding_window_view(padded, len(load), axis=1)[:, ::-1]  # days × shifts × half hours
    load = load + runs[slack == 0].sum(axis=0)
    [free] = slack.nonzero()
    for days in np.array_split(free[np.argsort(slack[free], kind="stable")], _ROUNDS):
        # A steep cost, so that missing a peak counts for more than finding the deepest valley.
        cost = np.square(np.square(load + shifted[days])).sum(axis=2)
        cost[np.arange(most + 1) > slack[days, None]] = np.inf
        later[days] = np.argmax(cost <= cost.min(axis=1, keepdims=True) * (1 + 1e-9), axis=1)
        load = load + shifted[days, later[days]].sum(axis=0)
    return later


def pour(load: Floats, room: Floats, owed: Floats) -> Floats:
    """Days × half hours: each day's `owed`, put into its `room` where the load is lowest.

    All three are in the units of `load`.
    """
    poured = np.zeros_like(room)
    for _ in range(_ROUNDS):
        order = np.argsort(load + poured.sum(axis=0), kind="stable")
        poured[:, order] += fill((room - poured)[:, order], owed / _ROUNDS)
    return poured


def fill(room: Floats, owed: Floats) -> Floats:
    """The same, but in the order of the columns."""
    return np.diff(np.minimum(room.cumsum(axis=1), owed[:, None]), axis=1, prepend=0)
