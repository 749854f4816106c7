"""Valley filling: moved load goes to the quiet hours, so that it makes no new peak.

It looks only at the house's average day, so a real controller could choose in the same way. Load
is placed in rounds, since each round changes where the valleys are.
"""

import numpy as np

from ..compiling import kernel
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
    [free] = slack.nonzero()
    days = free[np.argsort(slack[free], kind="stable")]
    load_kw = load_kw + moved_kw[slack == 0].sum(axis=0)
    return np.asarray(_placed(load_kw, moved_kw, slack, days))


@kernel()
def _placed(load_kw: Floats, moved_kw: Floats, slack: Times, days: Times) -> Times:
    """Place these days' load in rounds of equal size, and return each day's shift in slots."""
    later, slots = np.zeros_like(slack), len(load_kw)
    for round_ in np.array_split(days, _ROUNDS):
        added = np.zeros(slots)
        for day in round_:
            cost = np.zeros(slack[day] + 1)
            for shift in range(len(cost)):
                for slot in range(slots):
                    # A steep cost: missing a peak counts for more than finding the deepest valley.
                    moved = moved_kw[day, slot - shift] if slot >= shift else 0.0
                    cost[shift] += (load_kw[slot] + moved) ** 4
            later[day] = np.argmax(cost <= cost.min() * _SAME_COST)
            for slot in range(later[day], slots):
                added[slot] += moved_kw[day, slot - later[day]]
        load_kw = load_kw + added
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
