"""Decides which series of electricity are loads, and which are totals or generation.

The analyst's choice comes first, then the kind that the house has stored, then a name that leaves
no doubt, and last the readings. What the readings decide goes in the report, with the reason.
"""

import re
from collections.abc import Sequence

import numpy as np

from ...model import clock
from ...model.arrays import Floats
from ...model.channels import Kind
from ...model.end_uses import end_use_of
from ...model.meter_words import Meter
from ...model.spelling import chosen, listed
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import MINUTE, Times
from . import patterns
from .patterns import IDLE_WATTS
from .samples import SeriesSample
from .sensor import Sensor
from .verdicts import RUNNING_WATTS, Verdict, slot_edges, slot_watts

_SOLAR_NOON = (10.5, 14.5)  # on a local clock
_FOLLOWED_LOADS = 0.8  # the share of the loads that a total must be seen to rise with
_SUBPANEL_SHARE = 0.75  # of a known total's use. A channel with less is one of its circuits.
_CANDIDATES = 6  # A heat pump or a car may use more than one phase, or than a net total.
_LEAST_PHASE = 0.2  # of the largest phase's use
_BILLING_MINUTES = 15
_KINDS = {
    Meter.EXPORT: Kind.NET_TOTAL,
    Meter.GENERATION: Kind.GENERATION,
    Meter.BATTERY: Kind.GENERATION,
}


def decide_kinds(
    sensors: Sequence[Sensor], samples: Sequence[SeriesSample], context: ImportContext
) -> list[Verdict]:
    """Return a verdict on each of a house's sensors, given the sample of each.

    Raises OpenQuestion if a channel could as well be a total as a circuit.
    """
    edges = slot_edges(sensors, samples)
    hours = clock.wall_minutes(edges[:-1] // MINUTE, context.local_zone) // 60 % 24
    verdicts = [
        Verdict(s, slot_watts(s, own, edges)) for s, own in zip(sensors, samples, strict=True)
    ]
    if len(verdicts) == 1 and not context.previous and _is_any_export(sensors[0]):
        verdicts[0].meter = Meter.TOTAL
    for each in verdicts:
        each.kind = _given_kind(each, context)
        each.is_given = each.kind is not None
    named = [each for each in verdicts if not each.kind and each.sensor.series.is_mains]
    for each in named:
        each.kind = _meter_kind(each)
    own = [each for each in named if each.sensor.series.meter_name]
    _settle_own_meter([each for each in own if not _is_called_mains(each, context)], context)
    for each in verdicts:
        is_mains = each.kind is None and _is_called_mains(each, context)
        if not each.kind and _is_generation(each, hours):
            each.kind = _KINDS[Meter.EXPORT if each.meter is Meter.EXPORT else Meter.GENERATION]
        elif is_mains:
            each.kind = _meter_kind(each)
            named.append(each)
    _find_daytime_loads(verdicts)
    _find_exports(verdicts)
    _find_registers(verdicts, context)
    _find_total(verdicts, context)
    _find_net(verdicts, named, context)
    for each in verdicts:
        each.kind = each.kind or Kind.LOAD
        if each.reason and each.kind is Kind.GENERATION:
            context.assume(each.reason)
    return verdicts


def _is_any_export(sensor: Sensor) -> bool:
    """Whether only its file's name says "export", as that of any download may."""
    return sensor.series.is_unnamed and clue(sensor.series.source).meter is Meter.EXPORT


def _is_called_mains(verdict: Verdict, context: ImportContext) -> bool | None:
    return chosen(context.choices.mains, verdict.sensor.series.source, verdict.sensor.name)


def _given_kind(verdict: Verdict, context: ImportContext) -> Kind | None:
    """The kind that the analyst chose or that the house has. States are always of loads."""
    sensor, is_mains = verdict.sensor, _is_called_mains(verdict, context)
    kind = chosen(context.choices.kinds, sensor.series.source, sensor.name)
    if kind and kind is not Kind.TEMPERATURE:
        return kind
    if sensor.stored and is_mains in (None, sensor.stored.is_mains):
        return sensor.stored.kind
    return Kind.LOAD if is_mains is False or (sensor.unit == "state" and not is_mains) else None


def _meter_kind(verdict: Verdict) -> Kind:
    return _KINDS.get(verdict.meter or Meter.TOTAL, Kind.TOTAL)


def _settle_own_meter(parts: list[Verdict], context: ImportContext) -> None:
    """A meter that could be on the house or on one load is on a load if it mostly idles."""
    if not parts:
        return
    name = parts[0].sensor.series.meter_name
    whole = Verdict(parts[0].sensor, np.sum([each.watts for each in parts], axis=0))
    reasons = {
        "it is idle for most of the time": whole.mostly_idles,
        "of its name": end_use_of(name, strict=True),
        "it draws so little": whole.is_small,
    }
    is_named_meter = clue(name).is_sure and clue(name).meter in (Meter.GRID, parts[0].meter)
    if not is_named_meter and (why := next(filter(reasons.get, reasons), None)):
        context.assume(f"{name} is read as one load and not a whole house, because {why}.")
        for each in parts:
            each.kind = Kind.LOAD


def _is_generation(verdict: Verdict, hours: Times) -> bool:
    """A word such as "solar" needs only dark nights. Without one, it takes the sun's whole arc."""
    is_hinted, watts = verdict.meter in (Meter.GENERATION, Meter.EXPORT), verdict.watts
    is_named_load = verdict.is_named_appliance or clue(verdict.sensor.name).is_place
    if not is_hinted and (is_named_load or not patterns.stops_at_night(watts, hours)):
        return False
    is_large = not verdict.known.any() or np.abs(verdict.known).max() > RUNNING_WATTS
    if is_hinted and is_large:
        found, why = patterns.stops_at_night(watts, hours), "its name, and it stops at night"
    elif (noon := patterns.solar_noon(watts, hours)) is not None:
        # Times in UTC put noon at any hour, which is believed only with other evidence.
        is_timely = _SOLAR_NOON[0] <= noon <= _SOLAR_NOON[1] or verdict.known.sum() < 0
        found = is_hinted or is_timely
        why = "its power, which follows the sun"
    else:
        return False
    if found:
        verdict.reason = f"{verdict.sensor.name} is read as generation, from {why}."
    return found


def _find_daytime_loads(verdicts: Sequence[Verdict]) -> None:
    """Cooling may follow the sun as well, but a total rises with it."""
    totals = [each.watts for each in verdicts if each.kind is Kind.TOTAL]
    for each in verdicts:
        is_guess = each.kind is Kind.GENERATION and each.reason and not each.meter
        if is_guess and any(patterns.rises_with(total, np.abs(each.watts)) for total in totals):
            each.kind = Kind.LOAD


def _find_registers(verdicts: Sequence[Verdict], context: ImportContext) -> None:
    """With no appliance beside them, a house-sized channel is its meter, in any language.

    So are two that take turns: its tariffs, or its imports and exports.
    """
    sizes = [np.abs(each.watts) for each in verdicts]
    unknown = [each for each in verdicts if not each.kind]
    if context.previous or not unknown or len(verdicts) > 2 or not _is_billed(unknown[0].sensor):
        return
    said = [clue(each.sensor.name) for each in verdicts]
    if any(each.is_device or each.is_place for each in said) or Kind.LOAD in _kinds(verdicts):
        return
    is_one_meter = len(sizes) == 1 or patterns.take_turns(*sizes)
    if not is_one_meter or not Verdict(unknown[0].sensor, np.sum(sizes, axis=0)).is_house_sized:
        return
    is_net = not _kinds(verdicts).isdisjoint({Kind.GENERATION, Kind.NET_TOTAL})
    for each in verdicts:
        if each.kind is Kind.GENERATION and not each.meter and not each.is_given:
            each.kind, each.meter = Kind.NET_TOTAL, Meter.EXPORT
        each.kind = each.kind or (Kind.NET_TOTAL if is_net else Kind.TOTAL)
    which = listed([each.sensor.name for each in unknown])
    context.assume(f"Read as the house's meter, by its size and as it has no appliances: {which}.")


def _is_billed(sensor: Sensor) -> bool:
    """Whether it is read as a utility's meter is. A plug or a clamp gives watts, and more often."""
    return "Wh" in sensor.unit or sensor.step >= _BILLING_MINUTES


def _kinds(verdicts: Sequence[Verdict]) -> set[Kind | None]:
    return {each.kind for each in verdicts}


def _find_exports(verdicts: Sequence[Verdict]) -> None:
    """Exports follow the sun too, but fall short of generation by what the loads use."""
    sunny = [each for each in verdicts if each.kind is Kind.GENERATION]
    unnamed = [each for each in sunny if not each.meter and not each.is_given]
    if len(sunny) < 2 or not unnamed:
        return
    whole = _sum(sunny, sunny[0].watts)
    for each in unnamed:
        own = np.abs(each.watts)
        made = whole - own
        kept = np.where(own > IDLE_WATTS, made - own, np.nan)
        votes = [patterns.rises_with(kept, load.watts) for load in verdicts if load.may_be_load]
        if patterns.covers(made, own) and votes.count(True) > votes.count(False):
            each.kind, each.meter = Kind.NET_TOTAL, Meter.EXPORT


def _sum(verdicts: Sequence[Verdict], like: Floats) -> Floats:
    """The sum of some sensors' sizes, whichever way round their clamps are."""
    return sum((np.abs(np.nan_to_num(each.watts)) for each in verdicts), np.zeros(len(like)))


def _find_total(verdicts: Sequence[Verdict], context: ImportContext) -> None:
    """Only the largest few channels are tried as a total: each alone, and then as its phases."""
    loads = [each for each in verdicts if each.may_be_load]
    by_size = sorted(loads, key=lambda each: -np.abs(each.known).mean())[:_CANDIDATES]
    tried = [each for each in by_size if not each.kind and not each.is_named_appliance]
    tried = [each for each in tried if not clue(each.sensor.name).is_place]
    named = [each for each in tried if each.meter is Meter.PHASE]
    are_all = len(named) == len(loads) > 1 and any(each.never_idles for each in named)
    for each in named:
        if are_all or _is_bare_phase(each):
            each.kind = Kind.TOTAL
    tried = [each for each in tried if not each.kind]
    loads = [each for each in loads if each.kind is not Kind.TOTAL]
    live = [each for each in tried if each.never_idles]
    live = [each for each in live if each.known.mean() > _LEAST_PHASE * live[0].known.mean()]
    groups = [[each] for each in tried[:2]] + [live[:n] for n in (2, 3) if n <= len(live)]
    for phases in groups:
        if kind := _as_total(phases, loads, verdicts, context):
            for each in phases:
                each.kind = kind
            return


def _stem(verdict: Verdict) -> str:
    """A name without the number or the letter that tells one phase from another."""
    return re.sub(r"\d+|(?<![^\W_])[abc](?![^\W_])", "", verdict.sensor.name.lower())


def _is_bare_phase(verdict: Verdict) -> bool:
    return bool(re.fullmatch(r"(phase|fase|leg)\W*", _stem(verdict).replace("_", " ")))


def _as_total(
    phases: list[Verdict],
    loads: list[Verdict],
    everything: Sequence[Verdict],
    context: ImportContext,
) -> Kind | None:
    """The kind of total that these channels add up to, or None if they are loads."""
    total = np.sum([each.watts for each in phases], axis=0)
    others = [each for each in loads if each not in phases]
    summed, made = _sum(others, total), _generated(everything, total)
    is_net = bool(made.any()) and _is_net(total, summed, made)
    use = total + made if is_net else total
    if not others or not np.isfinite(total).any() or not patterns.covers(use, summed):
        return None
    known = [each for each in everything if each.kind is Kind.TOTAL]
    if np.nanmean(use) < _SUBPANEL_SHARE * max((each.known.mean() for each in known), default=0):
        return None
    # An import meter rests at 0 while the sun covers the loads, and so shows none of them.
    use = np.where((made > IDLE_WATTS) & (np.abs(total) < IDLE_WATTS), np.nan, use)
    votes = [patterns.rises_with(use, np.abs(each.watts)) for each in others]
    followed, missed = votes.count(True), votes.count(False)
    whole = Verdict(phases[0].sensor, use)
    is_hinted = phases[0].meter in (Meter.TOTAL, Meter.GRID, Meter.PHASE) and whole.never_idles
    if whole.is_small and not is_hinted:  # a power strip, with plugs in it
        return None
    if followed < (1 if is_hinted else 2) or followed < _FOLLOWED_LOADS * (followed + missed):
        return None
    which = listed([each.sensor.name for each in phases])
    is_their_sum = np.nanmax(np.abs(use - summed)) < IDLE_WATTS
    is_doubtful = not whole.never_idles and not is_their_sum
    if is_doubtful and (known or not _is_said_to_be_total(which, context)):
        return None
    kind = "a total net of generation" if is_net else "a total"
    context.assume(
        f"Read as {kind}, which rises with the other channels and stays above their sum: {which}."
    )
    return Kind.NET_TOTAL if is_net else Kind.TOTAL


def _is_said_to_be_total(which: str, context: ImportContext) -> bool:
    if context.choices.largest_is_total is not None:
        return context.choices.largest_is_total
    text = f"{which} includes the other channels, but falls to nothing, as a house seldom does."
    options = {True: "the house's total", False: "a circuit"}
    return bool(context.ask("largest_is_total", text, options))


def _generated(verdicts: Sequence[Verdict], like: Floats) -> Floats:
    return _sum([each for each in verdicts if each.kind is Kind.GENERATION], like)


def _is_net(total: Floats, loads: Floats, generated: Floats) -> bool:
    """Whether generation takes a total below its loads, or down to nothing."""
    sunny = (generated > IDLE_WATTS) & np.isfinite(total)
    is_empty = np.count_nonzero(total[sunny] < IDLE_WATTS) > sunny.sum() / 10
    return bool(is_empty or not patterns.covers(total[sunny], loads[sunny]))


def _find_net(verdicts: Sequence[Verdict], named: list[Verdict], context: ImportContext) -> None:
    """A meter that is named as a total is a net one if generation shows in it, or must."""
    totals = [each for each in named if each.kind is Kind.TOTAL]
    kinds = _kinds(verdicts) | {each.kind for each in context.previous}
    if not totals or kinds.isdisjoint({Kind.GENERATION, Kind.NET_TOTAL}):
        return
    like = totals[0].watts
    loads = _sum([each for each in verdicts if each.may_be_load], like)
    made = _generated(verdicts, like)
    for each in totals:
        whole = np.sum([other.watts for other in totals if _stem(other) == _stem(each)], axis=0)
        # Circuits that include one another outweigh a total in the dark too.
        fits_at_night = patterns.covers(np.where(made > IDLE_WATTS, np.nan, whole), loads)
        if each.meter is Meter.GRID:
            each.kind = Kind.NET_TOTAL
        elif _is_net(whole, loads * fits_at_night, made):
            each.kind = Kind.NET_TOTAL
            context.assume(f"{each.sensor.name} falls when power is generated, so it is net of it.")
