"""Finds a house's totals from their readings, and whether they are net of generation."""

import re
from collections.abc import Sequence

import numpy as np

from ...model.arrays import Floats
from ...model.channels import Kind
from ...model.meter_words import Meter
from ...model.spelling import listed
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import Times
from . import patterns
from .patterns import IDLE_WATTS
from .sensor import Sensor
from .verdicts import Verdict, summed_sizes

_FOLLOWED_LOADS = 0.8  # the share of the loads that a total must be seen to rise with
_SUBPANEL_SHARE = 0.75  # of a known total's use. A channel with less is one of its circuits.
_CANDIDATES = 6  # A heat pump or a car may use more than one phase, or than a net total.
_LEAST_PHASE = 0.2  # of the largest phase's use
_BILLING_MINUTES = 15


def find_registers(verdicts: Sequence[Verdict], hours: Times, context: ImportContext) -> None:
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
    sunny = [
        each
        for each in verdicts
        if each.kind is Kind.GENERATION or patterns.is_by_daylight(each.watts, hours)
    ]
    both_rest = bool(sunny) or not any(each.never_idles for each in verdicts)
    is_one_meter = len(sizes) == 1 or (both_rest and patterns.take_turns(*sizes))
    if not is_one_meter or not Verdict(unknown[0].sensor, np.sum(sizes, axis=0)).is_house_sized:
        return
    for each in sunny:
        if not each.meter and not each.is_given:
            each.kind, each.meter = Kind.NET_TOTAL, Meter.EXPORT
    is_net = not _kinds(verdicts).isdisjoint({Kind.GENERATION, Kind.NET_TOTAL})
    for each in unknown:
        each.kind = each.kind or (Kind.NET_TOTAL if is_net else Kind.TOTAL)
    which = listed([each.sensor.name for each in unknown])
    context.assume(f"Read as the house's meter, by its size and as it has no appliances: {which}.")


def _is_billed(sensor: Sensor) -> bool:
    """Whether it is read as a utility's meter is. A plug or a clamp gives watts, and more often."""
    return "Wh" in sensor.unit or sensor.step >= _BILLING_MINUTES


def _kinds(verdicts: Sequence[Verdict]) -> set[Kind | None]:
    return {each.kind for each in verdicts}


def find_total(verdicts: Sequence[Verdict], context: ImportContext) -> None:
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
    summed, made = summed_sizes(others, total), _generated(everything, total)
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
    return summed_sizes([each for each in verdicts if each.kind is Kind.GENERATION], like)


def _is_net(total: Floats, loads: Floats, generated: Floats) -> bool:
    """Whether generation takes a total below its loads, or down to nothing."""
    sunny = (generated > IDLE_WATTS) & np.isfinite(total)
    is_empty = np.count_nonzero(total[sunny] < IDLE_WATTS) > sunny.sum() / 10
    return bool(is_empty or not patterns.covers(total[sunny], loads[sunny]))


def find_net(verdicts: Sequence[Verdict], named: list[Verdict], context: ImportContext) -> None:
    """A meter that is named as a total is a net one if generation shows in it, or must."""
    totals = [each for each in named if each.kind is Kind.TOTAL]
    kinds = _kinds(verdicts) | {each.kind for each in context.previous}
    if not totals or kinds.isdisjoint({Kind.GENERATION, Kind.NET_TOTAL}):
        return
    like = totals[0].watts
    loads = summed_sizes([each for each in verdicts if each.may_be_load], like)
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
