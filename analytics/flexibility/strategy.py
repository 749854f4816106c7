"""What a strategy does to a load that a thermostat controls.

While the load is held back, it owes the energy that it misses. It makes that up whenever it may
run: between the pauses of cycling, and at full power once it is released.
"""

import numpy as np

from ..model.arrays import Floats, ratio
from .plan import SLOT_MINUTES, SLOTS_A_DAY, EventWindow, Strategy

RELEASE_GROUPS = 12  # A staggered release is the mean of so many, evenly spaced.


def apply_strategy(kw: Floats, full_kw: float, window: EventWindow, strategy: Strategy) -> Floats:
    """Return the kW that a strategy takes out of a heating or cooling load, negative in snapback.

    `kw` is days × 24 hours or days × 48 half hours from midnight, and so is the result. Each row
    stands alone, so load that returns after midnight goes to its own early hours. NaN is unknown:
    nothing leaves or returns there. Valley filling needs the house's load, so a "quiet" release
    is taken as one at once.
    """
    repeats, opens = SLOTS_A_DAY // kw.shape[1], window.start // SLOT_MINUTES
    from_opening = np.roll(kw.repeat(repeats, axis=1), -opens, axis=1)
    hours = np.isfinite(from_opening) * SLOT_MINUTES / 60
    kwh = np.nan_to_num(from_opening) * hours
    full_kwh = np.maximum(full_kw * hours, kwh)
    allowed_kwh = strategy.running_share * full_kwh
    change_kwh = hold_back(kwh, allowed_kwh, full_kwh, window.length, strategy.stagger)
    reduction_kw = 0 - np.roll(change_kwh, opens, axis=1) * 60 / SLOT_MINUTES
    return np.asarray(reduction_kw.reshape(*kw.shape, repeats).mean(axis=2))


def hold_back(
    kwh: Floats,
    allowed_kwh: Floats,
    full_kwh: Floats,
    minutes: int,
    stagger: int,
    payback: float = 1,
) -> Floats:
    """Return the change in a load's kWh, as days × half hours from the window's start.

    Args:
        kwh: What it used in each of those half hours.
        allowed_kwh: The most that it may use in each, until it is released.
        full_kwh: What it would use in each at full power, which is no less than either.
        minutes: The window's length.
        stagger: The minutes after the window over which its release is equally likely.
        payback: The share of the missed energy that it makes up. Where the rest of a day has no
            room for that, less is shed, so that the energy balances.
    """
    groups = RELEASE_GROUPS if stagger else 1
    releases = minutes + stagger * (np.arange(groups) + 0.5) / groups
    held = (releases[:, None] / SLOT_MINUTES - np.arange(kwh.shape[1])).clip(0, 1)
    room = full_kwh - held[:, None] * (full_kwh - allowed_kwh) - kwh  # groups × days × half hours
    shed, repaid = (-room).clip(0), np.zeros_like(room)
    owed = np.zeros(room.shape[:2])
    for slot in range(kwh.shape[1]):
        repaid[..., slot] = np.minimum(room[..., slot].clip(0), owed)
        owed += shed[..., slot] * payback - repaid[..., slot]
    balanced = 1 - ratio(owed, shed.sum(axis=2) * payback, empty=0)
    return np.asarray((repaid - shed * balanced[..., None]).mean(axis=0))
