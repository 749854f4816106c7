"""Curtailment: appliances pause at the end of the event window, and pay the energy back later."""

from collections.abc import Mapping

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.end_uses import Flexibility
from .event_days import EventDays
from .load_history import LoadChange
from .plan import SLOT_MINUTES
from .valley_filling import fill_in_order, fill_valleys

PAYBACK_MINUTES = 6 * 60  # after the window; the shortest event day has seven hours left


def curtail_load(
    event_days: EventDays, appliances: Mapping[str, Flexibility], at_once: bool, load_kw: Floats
) -> dict[str, LoadChange]:
    """Pause appliances together, and return each one's change by its key.

    The pause ends with the window, as an earlier one would be paid back inside it. Payback uses
    only the headroom under an appliance's full power, and a pause is cut to what that can repay.

    Args:
        event_days: The days to replay.
        appliances: Those that pause, each with its longest pause and its payback.
        at_once: Whether payback begins as the window ends. Otherwise it fills valleys.
        load_kw: The average day's 48 slots, in which the valleys are found.
    """
    windows, longest = event_days.windows, min(each.minutes for each in appliances.values())
    closes = windows.ends[:, None]
    # Both are days × minutes. The pause's run backwards, so that a cut keeps the latest.
    pause_minutes = closes - 1 - np.arange(min(longest, int(windows.lengths.max(initial=0))))
    payback_minutes = closes + np.arange(PAYBACK_MINUTES)

    is_paused = pause_minutes >= windows.starts[:, None]
    watts, headroom = {}, {}
    for key, each in appliances.items():
        load = event_days.history.shiftable_load(key)
        watts[key] = np.nan_to_num(load.at(pause_minutes)).astype(np.float64)
        headroom[key] = np.fmax(load.full_watts - load.at(payback_minutes), 0).astype(np.float64)
        owed = watts[key].cumsum(axis=1) * each.payback_percent / 100
        is_paused &= owed <= headroom[key].sum(axis=1)[:, None]

    after_window_kw = load_kw[event_days.window_slots.stop :][: PAYBACK_MINUTES // SLOT_MINUTES]
    level = after_window_kw * 1000 * SLOT_MINUTES * len(event_days)  # watt-minutes of all the days
    changes = {}
    for key, each in appliances.items():
        curtailed = watts[key] * is_paused
        owed = curtailed.sum(axis=1) * each.payback_percent / 100
        repaid, level = _pay_back(owed, headroom[key], level, at_once)
        changes[key] = LoadChange(
            np.append(pause_minutes[curtailed > 0], payback_minutes[repaid > 0]),
            np.append(-curtailed[curtailed > 0], repaid[repaid > 0]),
            is_paused.sum(axis=1)[curtailed.any(axis=1)],
        )
    return changes


def _pay_back(
    owed: Floats, headroom: Floats, level: Floats, at_once: bool
) -> tuple[Floats, Floats]:
    """Place each day's owed watt-minutes in its headroom, which is days × minutes in watts.

    Returns the watts repaid in each of those minutes, and each slot's `level` with them added.
    """
    room = headroom.reshape(len(owed), -1, SLOT_MINUTES).sum(axis=2)
    used = fill_in_order(room, owed) if at_once else fill_valleys(level, room, owed)
    repaid = headroom * ratio(used, room, empty=0).repeat(SLOT_MINUTES, axis=1)
    return repaid, level + used.sum(axis=0)
