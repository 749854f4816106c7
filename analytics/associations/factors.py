"""Time factors (the associations paper, §3): ways to divide hours into slots, and their names."""

from calendar import day_name, month_name
from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from ..model.arrays import Mask
from ..model.clock import HOURS
from ..model.days import SEASONS, all_days, months, seasons, weekdays, weeks
from ..model.house import House

Factor = Literal["hour", "weekday", "week", "month", "season"]
FACTORS: tuple[Factor, ...] = get_args(Factor)
SLOTS: dict[Factor, range] = {
    "hour": range(HOURS),
    "weekday": range(1, 8),
    "week": range(1, 54),
    "month": range(1, 13),
    "season": range(1, 5),
}
_NAMES = {"weekday": tuple(day_name), "month": tuple(month_name)[1:], "season": SEASONS}
_ALL = {"hour": "all day", "weekday": "all week"}


def partition(house: House, factor: Factor, slot: int) -> tuple[slice, Mask]:
    """Return the clock hours that a slot pools, and a mask of the house's days that are in it."""
    days = all_days(house)
    if factor == "hour":
        return slice(slot, slot + 1), np.ones(len(days), np.bool_)
    if factor == "season":
        return slice(0, HOURS), seasons(days, house.is_southern) == slot
    slot_of = {"weekday": weekdays, "week": weeks, "month": months}[factor]
    return slice(0, HOURS), slot_of(days) == slot


def unit(factor: Factor) -> str:
    """Return "days" or "hours": what a factor's counts are of."""
    return "days" if factor == "hour" else "hours"


def slot_range(factor: Factor, first: int, last: int) -> tuple[int, ...]:
    """Return the slots from first to last inclusive, wrapping if need be: 22, 23, 0, 1, 2."""
    slots = SLOTS[factor]
    length = (last - first) % len(slots) + 1
    return tuple(slots[(first - slots.start + step) % len(slots)] for step in range(length))


def slot_runs(factor: Factor, slots: Iterable[int]) -> tuple[tuple[int, int], ...]:
    """Return the first and last slot of each unbroken run, which may pass midnight or New Year."""
    every, chosen = SLOTS[factor], set(slots)
    firsts = [slot for slot in every if slot in chosen and slot - 1 not in chosen]
    lasts = [slot for slot in every if slot in chosen and slot + 1 not in chosen]
    if len(firsts) > 1 and firsts[0] == every[0] and lasts[-1] == every[-1]:
        firsts, lasts = firsts[1:], [*lasts[1:-1], lasts[0]]
    return tuple(zip(firsts, lasts, strict=True))


def slot_name(factor: Factor, slot: int) -> str:
    """Return a slot's bare name, for an axis: 21, Monday, 14, March or winter."""
    return _NAMES[factor][slot - 1] if factor in _NAMES else str(slot)


def slots_text(factor: Factor, slots: Iterable[int]) -> str:
    """Return slots in words: '7–8, 22–2 h', 'May–July', 'week 3–5' or 'all day'.

    Hours run from their start to their end, so the hours 17, 18 and 19 are '17–20 h'.
    """
    runs = slot_runs(factor, slots)
    if runs == ((SLOTS[factor][0], SLOTS[factor][-1]),):
        return _ALL.get(factor, "all year")
    if factor == "hour":
        return ", ".join(f"{first}–{last + 1}" for first, last in runs) + " h"
    ends = ([slot_name(factor, slot) for slot in dict.fromkeys(run)] for run in runs)
    text = ", ".join(map("–".join, ends))
    return f"week {text}" if factor == "week" else text


def occasion(factor: Factor, slot: int) -> str:
    """Return the start of a sentence about one slot: 'At 21–22 h', 'On Monday' or 'In week 3'."""
    preposition = {"hour": "At", "weekday": "On"}.get(factor, "In")
    return f"{preposition} {slots_text(factor, [slot])}"
