"""Each column's unit: as chosen, as stated, as it was before, by evidence, or else by asking."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ..model.spelling import listed
from . import names
from .api import Unit
from .looks import Look, climbs, counts_up, is_round, is_total, names_power
from .notes import Notes
from .stream import HOUR, MINUTE

_PLAINLY_WATTS = 40  # No house draws this many kW, and nearly every appliance as many watts.
_MOST_MEAN_KW = 4  # of an appliance, over some hours
_UNITS = {"kW": "kW", "kWh": "kWh per row", "W": "W", "Wh": "Wh per row"}


def find_units(looks: Sequence[Look], fixed: Sequence[Unit | None], notes: Notes) -> list[Unit]:
    """`fixed` are the units that were chosen for single channels."""
    stated = [unit or _stated(each, notes) for unit, each in zip(fixed, looks, strict=True)]
    bare = [each for each, unit in zip(looks, stated, strict=True) if not unit]
    guess = _of_sensors if any(each.column.change_only for each in bare) else _of_table
    guesses = iter(guess(bare, notes) if bare else ())
    units = [unit or next(guesses) for unit in stated]

    energy = [at for at, unit in enumerate(units) if unit.endswith("Wh") and not fixed[at]]
    votes = {at: counts_up(looks[at], notes) for at in energy}
    # A column that hardly changes could be either, so it goes by those that do.
    sure = {at: votes[at] for at in energy if np.count_nonzero(np.diff(looks[at].values)) > 10}
    if len(set(sure.values())) == 1 and not notes.previous:
        votes = dict.fromkeys(energy, next(iter(sure.values())))
    mostly = list(votes.values()).count(True) > list(votes.values()).count(False)
    counters = [at for at, vote in votes.items() if (mostly if vote is None else vote)]
    for at in counters:
        units[at] = cast(Unit, f"{units[at]} counter")
    for group, meaning in (
        (counters, "running totals"),
        ([at for at in energy if at not in counters], "the energy of each row's interval"),
    ):
        if group:
            notes.assume(f"Read as {meaning}: {listed([looks[at].name for at in group])}.")
    return units


def _stated(look: Look, notes: Notes) -> Unit | None:
    if look.column.unit:
        return look.column.unit
    # A change log mixes kinds of sensor, so no one choice can be meant for them all.
    if notes.choices.unit and not look.column.change_only:
        return notes.choices.unit
    before = look.before.unit.removesuffix(" counter") if look.before else ""
    if not before or (before == "state" and not np.isin(look.values, (0, 1)).all()):
        return None
    notes.assume("Where the file gives no unit, a channel is read in the one it had before.")
    return cast(Unit, before)


def _of_table(bare: Sequence[Look], notes: Notes) -> list[Unit]:
    """A table's columns share a unit, but for a running total or a mains in kW among watts."""
    unit = _shared(bare, notes)
    units = [unit] * len(bare)
    for at, look in enumerate(bare) if unit == "W" else ():
        is_energy = names.says_energy(look.column.source) and (
            _peak(look) < 1 or not is_round(look.values, 2) or counts_up(look, notes)
        )
        if is_energy or (climbs(look) and (np.diff(look.values) < 0).mean() < 0.001):
            units[at] = _of_total(look, notes)
        elif names.says_state(look.column.source) and np.isin(look.values, (0, 1)).all():
            units[at] = "state"
        elif _is_mains_in_kw(look) and any(_peak(each) >= _PLAINLY_WATTS for each in bare):
            notes.assume(f"{look.name} is too low to be a whole house in watts, so it is in kW.")
            units[at] = "kW"
    return units


def _shared(bare: Sequence[Look], notes: Notes) -> Unit:
    values = np.abs(np.concatenate([each.values for each in bare]))
    sources = [each.column.source for each in bare]
    which, is_binary = listed(sources), values.max(initial=0) <= 1 and is_round(values, 0)
    before = {each.unit for each in notes.previous if not each.is_mains}
    if before == {"W"} and is_binary:  # a new appliance that has hardly run yet
        return "W"
    if is_binary and (values.any() or before == {"state"}):
        notes.assume(f"Only 0 and 1 appear, so these are off and on: {which}.")
        return "state"
    energy = [each for each in bare if climbs(each) or names.says_energy(each.column.source)]
    if 2 * len(energy) > len(bare):
        text = f"The file gives no unit for what looks like energy: {which}."
        return cast(Unit, notes.ask("unit", text, {"kWh": "kWh", "Wh": "Wh", "W": "W", "kW": "kW"}))
    # Whole numbers are watts, unless nothing would then ever be on.
    is_whole = is_round(values, 0) and (before == {"W"} or not 0 < values.max(initial=0) <= 5)
    if is_whole or 1000 * (values >= _PLAINLY_WATTS).sum() > np.count_nonzero(values):
        notes.assume(f"The file gives no unit, and the values look like watts: {which}.")
        return "W"
    text = f"The file gives no unit for {which}, and values up to {values.max():g} could be in any."
    return cast(Unit, notes.ask("unit", text, _UNITS))


def _of_sensors(bare: Sequence[Look], notes: Notes) -> list[Unit]:
    """Each sensor in a change log has a unit of its own."""
    units = [_of_sensor(each, notes) for each in bare]
    for unit, word in {"W": "watts", "kW": "kilowatts", "state": "off and on"}.items():
        if alike := [each.name for each, own in zip(bare, units, strict=True) if own == unit]:
            notes.assume(f"The file gives no unit, and these are read as {word}: {listed(alike)}.")
    unclear = [each for each, unit in zip(bare, units, strict=True) if not unit]
    if not unclear:
        return cast(list[Unit], units)
    text = (
        f"The file gives no unit for {listed([each.name for each in unclear])}, and values up to "
        f"{max(map(_peak, unclear)):g} could be a small load in watts or a large one in kilowatts."
    )
    options = ("W", "kW") if any(map(names_power, unclear)) else ("W", "kW", "kWh")
    answer = notes.ask("unit", text, {each: each for each in options})
    return [unit or answer for unit in units]


def _of_sensor(look: Look, notes: Notes) -> Unit | None:
    choice, peak = notes.choices.unit, _peak(look)
    is_power = names_power(look)
    if choice in ("Wh", "kWh") and not is_power:
        return choice
    if is_total(look):
        return _of_total(look, notes)
    if peak >= _PLAINLY_WATTS or (peak > 1 and names.is_small(look.name)):
        return "W"
    if peak and not is_power and np.isin(look.values, (0, 1)).all():
        return "state"
    if _is_mains_in_kw(look):
        return "kW"
    hours = np.diff(look.times) / HOUR
    if hours.sum() > 2 and np.average(look.values[:-1], weights=hours) > _MOST_MEAN_KW:
        return "W" if look.values.min() > 1 or hours.sum() > 48 else _power(choice)
    # A plug resolves a hundredth of a watt at best, and kilowatts need a third decimal.
    is_fine = is_round(look.values, 3) and not is_round(look.values, 2)
    return _power(choice) or ("kW" if is_fine else None if peak else "W")


def _power(choice: Unit | None) -> Unit | None:
    return choice if choice in ("W", "kW") else None


def _of_total(look: Look, notes: Notes) -> Unit:
    """Kilowatt-hours, unless no house could use so many."""
    rises, hours = np.diff(look.values), np.diff(look.times).clip(MINUTE) / HOUR
    rates = (rises / hours)[rises > 0]
    is_fast = len(rates) > 4 and np.quantile(rates, 0.75) > _PLAINLY_WATTS
    is_heavy = len(rates) > 4 and np.median(rates) > _MOST_MEAN_KW and is_round(look.values, 0)
    unit: Unit = "Wh" if is_fast or is_heavy else "kWh"
    notes.assume(f"{look.name} gives no unit, and looks like energy in {unit}.")
    return unit


def _is_mains_in_kw(look: Look) -> bool:
    is_low = look.column.is_mains and 0 < _peak(look) < _PLAINLY_WATTS
    return is_low and bool(look.values.all()) and not is_round(look.values, 0)


def _peak(look: Look) -> float:
    return float(np.abs(look.values).max(initial=0))
