"""Decides which series of electricity are loads, and which are totals or generation.

The analyst's choice comes first, then the kind that the house has stored, then a name that leaves
no doubt, and last the readings. What the readings decide goes in the report, with the reason.
"""

from collections.abc import Sequence

import numpy as np

from ...model import clock
from ...model.channels import Kind
from ...model.end_uses import end_use_of
from ...model.meter_words import Meter
from ...model.spelling import chosen
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import MINUTE, Times
from . import patterns
from .patterns import IDLE_WATTS
from .samples import SeriesSample
from .sensor import Sensor
from .totals import find_net, find_registers, find_total
from .verdicts import RUNNING_WATTS, Verdict, slot_edges, slot_watts, summed_sizes

_SOLAR_NOON = (10.5, 14.5)  # on a local clock
_SIGNS_OF_SOLAR = Kind.GENERATION, Kind.NET_TOTAL  # A new one may make a stored total a net one.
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
    verdicts = [Verdict(each, np.empty(0)) for each in sensors]
    if len(verdicts) == 1 and not context.previous and _is_any_export(sensors[0]):
        verdicts[0].meter = Meter.TOTAL
    for each in verdicts:
        each.kind = _given_kind(each, context)
        each.is_given = each.kind is not None
    if all(each.is_given for each in verdicts):  # as in most appends
        return verdicts
    edges = slot_edges(sensors, samples)
    hours = clock.wall_minutes(edges[:-1] // MINUTE, context.local_zone) // 60 % 24
    for each, sample in zip(verdicts, samples, strict=True):
        each.watts = slot_watts(each.sensor, sample, edges)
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
    find_registers(verdicts, hours, context)
    find_total(verdicts, context)
    if any(each.kind in _SIGNS_OF_SOLAR and not each.sensor.stored for each in verdicts):
        named += [
            each for each in verdicts if each.sensor.stored and not _chosen_kind(each, context)
        ]
    find_net(verdicts, named, context)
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


def _chosen_kind(verdict: Verdict, context: ImportContext) -> Kind | None:
    return chosen(context.choices.kinds, verdict.sensor.series.source, verdict.sensor.name)


def _given_kind(verdict: Verdict, context: ImportContext) -> Kind | None:
    """The kind that the analyst chose or that the house has. States are always of loads."""
    sensor, is_mains = verdict.sensor, _is_called_mains(verdict, context)
    kind = _chosen_kind(verdict, context)
    if kind and kind is not Kind.TEMPERATURE:
        return kind
    if sensor.stored and is_mains in (None, sensor.stored.is_mains):
        return sensor.stored.kind
    return Kind.LOAD if is_mains is False or (sensor.unit == "state" and not is_mains) else None


def _meter_kind(verdict: Verdict) -> Kind:
    return _KINDS.get(verdict.meter or Meter.TOTAL, Kind.TOTAL)


def _settle_own_meter(parts: list[Verdict], context: ImportContext) -> None:
    """A meter that could be on the house or on one load is on a load if anything shows it."""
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
        found = bool(is_hinted or is_timely)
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


def _find_exports(verdicts: Sequence[Verdict]) -> None:
    """Exports follow the sun too, but fall short of generation by what the loads use."""
    sunny = [each for each in verdicts if each.kind is Kind.GENERATION]
    unnamed = [each for each in sunny if not each.meter and not each.is_given]
    if len(sunny) < 2 or not unnamed:
        return
    whole = summed_sizes(sunny, sunny[0].watts)
    for each in unnamed:
        own = np.abs(each.watts)
        made = whole - own
        kept = np.where(own > IDLE_WATTS, made - own, np.nan)
        votes = [patterns.rises_with(kept, load.watts) for load in verdicts if load.may_be_load]
        if patterns.covers(made, own) and votes.count(True) > votes.count(False):
            each.kind, each.meter = Kind.NET_TOTAL, Meter.EXPORT
