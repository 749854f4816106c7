"""Settles the unit of each series, and asks the analyst where nothing else tells."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ...model.channels import Kind
from ...model.spelling import chosen, listed
from ..base import names
from ..base.api import Unit
from ..base.context import ImportContext
from ..base.series import HOUR, MINUTE
from .running_totals import is_counter, is_energy_sensor, rises_steadily
from .samples import SeriesSample, is_rounded

_SURELY_WATTS = 40  # No house draws this many kW, and nearly every appliance as many watts.
_VALUES_PER_SPIKE = 1000  # One high value in this many may be a fault in a table of kW.
_MAX_WHOLE_KW = 5  # Whole numbers are watts, unless so low that nothing would ever be on.
_MAX_MEAN_KW = 4  # No appliance averages more,
_MIN_HOURS_FOR_MEAN = 2  # over longer than a shower or a meal takes.
_MAX_CHARGING_HOURS = 48  # Only a car that charges does, and not for longer than this.
_MAX_FALL_SHARE = 0.001  # of the rows of a counter that stands among columns of watts
_MIN_CHANGES = 10  # With no more than these, a counter looks like energy per row.
_MIN_RISES = 5  # Fewer give no reliable rate of use.


def analysts_units(samples: Sequence[SeriesSample], context: ImportContext) -> list[Unit | None]:
    """Return the unit that the analyst chose for each sample, now or earlier, or else None.

    An earlier choice corrected one mistake. It holds while the files go on making that mistake,
    and not against a file that states another unit.
    """
    now = [chosen(context.choices.units, each.series.source, each.name) for each in samples]
    disputed = [each for each in samples if _is_watts_or_kw(each)]
    peak = max((each.peak for each in disputed), default=0)

    def earlier(sample: SeriesSample) -> Unit | None:
        stored, stated = sample.stored, sample.series.unit
        if not (stored and stored.is_unit_chosen and stored.unit):
            return None
        if stated and stored.stated_unit not in (stated, None):
            return None
        # The heading is the same, but it may have been the values that were put right.
        if _is_watts_or_kw(sample) and stored.unit == "kW" and peak >= _SURELY_WATTS:
            return None
        if stated and stated != stored.unit.removesuffix(" counter"):
            context.assume(f"{sample.name} is read in {stored.unit}, as it was corrected before.")
        return cast(Unit, stored.unit)

    return [unit or earlier(each) for unit, each in zip(now, samples, strict=True)]


def _is_watts_or_kw(sample: SeriesSample) -> bool:
    """Whether the file says W where the house has kW, or the other way round."""
    return bool(sample.stored and {sample.series.unit, sample.stored.unit} == {"W", "kW"})


def infer_units(
    samples: Sequence[SeriesSample], given: Sequence[Unit | None], context: ImportContext
) -> list[Unit]:
    """Return the unit of each of a house's samples.

    `given` has the unit that the analyst chose for each, or None. After that comes what the file
    states, the analyst's unit for the whole upload, the stored channel's, and last the values.
    """
    known = [unit or _known_unit(each, context) for unit, each in zip(given, samples, strict=True)]
    unknown = [each for each, unit in zip(samples, known, strict=True) if not unit]
    is_log = any(each.series.change_only for each in unknown)
    guess = _guess_in_change_log if is_log else _guess_in_table
    guesses = iter(guess(unknown, context) if unknown else ())
    units = [unit or next(guesses) for unit in known]

    energy = {i: s for i, s in enumerate(samples) if units[i].endswith("Wh") and not given[i]}
    for i in _find_counters(energy, context):
        units[i] = cast(Unit, f"{units[i]} counter")
    return units


def _known_unit(sample: SeriesSample, context: ImportContext) -> Unit | None:
    if sample.series.unit:
        return sample.series.unit
    # A change log mixes kinds of sensor, so no one choice can be meant for them all.
    if context.choices.unit and not sample.series.change_only:
        return context.choices.unit
    earlier = sample.stored.unit.removesuffix(" counter") if sample.stored else ""
    if not earlier or (earlier == "state" and not sample.is_binary):
        return None
    context.assume("Where the file gives no unit, a channel is read in the one it had before.")
    return cast(Unit, earlier)


def _find_counters(energy: dict[int, SeriesSample], context: ImportContext) -> list[int]:
    """The keys of the counters among series of energy. Unclear ones follow the others."""
    votes = {i: is_counter(each, context.local_zone) for i, each in energy.items()}
    clear = {votes[i] for i in energy if np.count_nonzero(np.diff(energy[i].values)) > _MIN_CHANGES}
    if len(clear) == 1 and not context.previous:
        votes = dict.fromkeys(energy, clear.pop())
    majority = list(votes.values()).count(True) > list(votes.values()).count(False)
    counters = [i for i, vote in votes.items() if (majority if vote is None else vote)]
    if counters:
        context.assume(f"Read as running totals: {listed([energy[i].name for i in counters])}.")
    if others := [each.name for i, each in energy.items() if i not in counters]:
        context.assume(f"Read as the energy of each row's interval: {listed(others)}.")
    return counters


def _guess_in_table(samples: Sequence[SeriesSample], context: ImportContext) -> list[Unit]:
    """A table's columns share a unit, but watts may stand beside energy, states or mains in kW."""
    shared = _shared_unit(samples, context)
    if shared != "W":
        return [shared] * len(samples)
    has_watts = any(each.peak >= _SURELY_WATTS for each in samples)
    return [_unit_among_watts(each, has_watts, context) for each in samples]


def _shared_unit(samples: Sequence[SeriesSample], context: ImportContext) -> Unit:
    values = np.abs(np.concatenate([each.values for each in samples]))
    peak, is_whole = values.max(initial=0), is_rounded(values, 0)
    which = listed([each.series.source for each in samples])
    earlier = {each.unit for each in context.previous if each.kind is Kind.LOAD}
    is_binary = peak <= 1 and is_whole
    if earlier == {"W"} and is_binary:  # a new appliance that has hardly run yet
        return "W"
    if is_binary and (values.any() or earlier == {"state"}):
        context.assume(f"Only 0 and 1 appear, so these are off and on: {which}.")
        return "state"
    if 2 * sum(rises_steadily(each) or each.is_named_energy for each in samples) > len(samples):
        text = f"The file gives no unit for what looks like energy: {which}."
        return context.ask("unit", text, {"kWh": "kWh", "Wh": "Wh", "W": "W", "kW": "kW"})
    is_high = _VALUES_PER_SPIKE * (values >= _SURELY_WATTS).sum() > np.count_nonzero(values)
    if is_high or (is_whole and (earlier == {"W"} or not 0 < peak <= _MAX_WHOLE_KW)):
        context.assume(f"The file gives no unit, and the values look like watts: {which}.")
        return "W"
    text = f"The file gives no unit for {which}, and values up to {peak:g} could be in any."
    options = {"kW": "kW", "kWh": "kWh per row", "W": "W", "Wh": "Wh per row"}
    return context.ask("unit", text, options)


def _unit_among_watts(sample: SeriesSample, has_watts: bool, context: ImportContext) -> Unit:
    if sample.is_named_energy:
        is_fine = sample.peak < 1 or not is_rounded(sample.values, 2)
        if is_fine or is_counter(sample, context.local_zone):
            return _energy_unit(sample, context)
    if rises_steadily(sample) and (np.diff(sample.values) < 0).mean() < _MAX_FALL_SHARE:
        return _energy_unit(sample, context)
    if names.suggests_state(sample.series.source) and sample.is_binary:
        return "state"
    if has_watts and _is_mains_in_kw(sample):
        context.assume(f"{sample.name} is too low to be a whole house in watts, so it is in kW.")
        return "kW"
    return "W"


def _guess_in_change_log(samples: Sequence[SeriesSample], context: ImportContext) -> list[Unit]:
    """Each series in a change log has its own unit. One question covers the unclear ones."""
    units = [_unit_in_change_log(each, context) for each in samples]
    for unit, word in {"W": "watts", "kW": "kilowatts", "state": "off and on"}.items():
        if alike := listed([s.name for s, own in zip(samples, units, strict=True) if own == unit]):
            context.assume(f"The file gives no unit, and these are read as {word}: {alike}.")
    unclear = [each for each, unit in zip(samples, units, strict=True) if not unit]
    if not unclear:
        return cast(list[Unit], units)
    peak = max(each.peak for each in unclear)
    text = (
        f"The file gives no unit for {listed([each.name for each in unclear])}, and values up to "
        f"{peak:g} could be a small load in watts or a large one in kilowatts."
    )
    options = ("W", "kW") if any(each.is_named_power for each in unclear) else ("W", "kW", "kWh")
    answer = context.ask("unit", text, {each: each for each in options})
    return [unit or answer for unit in units]


def _unit_in_change_log(sample: SeriesSample, context: ImportContext) -> Unit | None:
    choice, peak, values = context.choices.unit, sample.peak, sample.values
    if choice in ("Wh", "kWh") and not sample.is_named_power:
        return choice
    if is_energy_sensor(sample):
        return _energy_unit(sample, context)
    if peak >= _SURELY_WATTS or (peak > 1 and names.is_small_appliance(sample.name)):
        return "W"
    if peak and not sample.is_named_power and sample.is_binary:
        return "state"
    if _is_mains_in_kw(sample):
        return "kW"
    power_choice = choice if choice in ("W", "kW") else None
    hours = np.diff(sample.times) / HOUR
    if hours.sum() > _MIN_HOURS_FOR_MEAN and np.average(values[:-1], weights=hours) > _MAX_MEAN_KW:
        return "W" if values.min() > 1 or hours.sum() > _MAX_CHARGING_HOURS else power_choice
    # A plug resolves a hundredth of a watt at best, and kilowatts need a third decimal.
    has_three_decimals = is_rounded(values, 3) and not is_rounded(values, 2)
    return power_choice or ("kW" if has_three_decimals else None if peak else "W")


def _energy_unit(sample: SeriesSample, context: ImportContext) -> Unit:
    """kWh, unless the values rise faster than any house could use kWh."""
    rises, hours = np.diff(sample.values), np.diff(sample.times).clip(MINUTE) / HOUR
    rates = (rises / hours)[rises > 0]
    is_too_fast = len(rates) >= _MIN_RISES and (
        np.quantile(rates, 0.75) > _SURELY_WATTS
        or (np.median(rates) > _MAX_MEAN_KW and is_rounded(sample.values, 0))
    )
    unit: Unit = "Wh" if is_too_fast else "kWh"
    context.assume(f"{sample.name} gives no unit, and looks like energy in {unit}.")
    return unit


def _is_mains_in_kw(sample: SeriesSample) -> bool:
    is_low = sample.series.is_mains and 0 < sample.peak < _SURELY_WATTS
    return is_low and bool(sample.values.all()) and not is_rounded(sample.values, 0)
