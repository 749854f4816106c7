"""Curtailment: appliances are held back evenly over the event window, and then snap back."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.end_uses import Flexibility
from ..model.spans import Times
from .plan import SLOT_MINUTES, Strategy
from .rating import full_watts
from .replay_days import ReplayDays
from .strategy import hold_back
from .systems import Systems
from .thermostats import heats_or_cools
from .valley_filling import fill_valleys

QUIET_SLOTS = 6 * 60 // SLOT_MINUTES  # after the window, in which valleys are looked for


@dataclass(frozen=True, eq=False)
class LoadChange:
    """What a plan does to one appliance, and to any air handlers that pause with it."""

    kwh: Mapping[str, Floats]  # by key, as days × 48: negative where load leaves
    waits: Times  # in minutes: each delay, or each day's time held back
    is_cycled: bool = False


def curtail_load(
    replay_days: ReplayDays,
    appliances: Mapping[str, Flexibility],
    systems: Systems,
    strategy: Strategy,
    load_kw: Floats,
) -> dict[str, LoadChange]:
    """Hold appliances back together, and return each one's change by its key.

    One whose longest pause is shorter than the window gives up that share of its load throughout.
    Heating and cooling are cycled as well, so they may give up less.

    Args:
        replay_days: The days to replay.
        appliances: Those that pause, each with its longest pause and its payback.
        systems: The air handlers that pause with them.
        strategy: The cycling and the release.
        load_kw: The average day's 48 slots, in which any valleys are found.
    """
    window, opens = replay_days.window, replay_days.window_slots.start
    pause_share = min(1, *(each.minutes / window.length for each in appliances.values()))
    changes = {}
    for key, each in appliances.items():
        running_share = strategy.running_share * heats_or_cools(replay_days.history.house[key])
        by_key = {}
        for member, (kwh, full_kwh) in _system(replay_days, key, systems).items():
            allowed_kwh = np.maximum(running_share * full_kwh, (1 - pause_share) * kwh)
            change = hold_back(
                kwh[:, opens:],
                allowed_kwh[:, opens:],
                full_kwh[:, opens:],
                window.length,
                strategy.stagger,
                each.payback_percent / 100,
            )
            by_key[member] = np.pad(change, ((0, 0), (opens, 0)))
            if strategy.release == "quiet":
                by_key[member] = _in_valleys(replay_days, by_key[member], full_kwh - kwh, load_kw)
                load_kw = load_kw + replay_days.kw(by_key[member]).mean(axis=0)
        minutes_off = round(window.length * min(pause_share, 1 - running_share))
        days_held = np.count_nonzero((by_key[key] < 0).any(axis=1))
        changes[key] = LoadChange(by_key, np.full(days_held, minutes_off), running_share > 0)
    return changes


def _system(
    replay_days: ReplayDays, key: str, systems: Systems
) -> dict[str, tuple[Floats, Floats]]:
    """Return the shiftable kWh and that at full power, of a load and of its air handlers.

    Of an air handler it is only the part that goes with this load. The rest is gas heat, a fan
    that is left on, or another compressor's.
    """
    history = replay_days.history
    kwh, full_kw = replay_days.shiftable_kwh(key), full_watts(history.house, key) / 1000

    def with_full(member: str, kwh: Floats, full_kw: float) -> tuple[Floats, Floats]:
        known_hours = replay_days.half_hours[1][history.keys.index(member)] / 60
        return kwh, np.maximum(full_kw * known_hours, kwh)

    members = {key: with_full(key, kwh, full_kw)}
    for handler, per_watt in systems.get(key, {}).items():
        expected = sum(
            handlers[handler] * replay_days.shiftable_kwh(compressor)
            for compressor, handlers in systems.items()
            if handler in handlers
        )
        metered_share = ratio(replay_days.shiftable_kwh(handler), expected, empty=0).clip(max=1)
        members[handler] = with_full(handler, per_watt * kwh * metered_share, per_watt * full_kw)
    return members


def _in_valleys(
    replay_days: ReplayDays, change_kwh: Floats, room: Floats, load_kw: Floats
) -> Floats:
    """Return the change with its snapback moved to the quietest slots that have room for it."""
    closes = replay_days.window_slots.stop
    level = load_kw[closes:] * SLOT_MINUTES / 60 * len(replay_days)  # kWh of all the days
    level[QUIET_SLOTS:] = np.inf
    repaid = fill_valleys(level, room[:, closes:], change_kwh[:, closes:].sum(axis=1))
    return np.hstack([change_kwh[:, :closes], repaid])
