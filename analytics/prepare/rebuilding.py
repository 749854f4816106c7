"""Computing outages, thresholds, usage, roles, flat spells and parts, where a change can reach."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from ..model import clock
from ..model.channels import Kind
from ..model.clock import HourSlots
from ..model.house import Appliance, FlatSpell, House
from ..model.spans import Spans
from ..model.usage import Usage, channel_usage
from ..progress import Progress, silent
from .flat import flat_spells
from .outages import are_too_frequent, find_outages, replace_outages, summed_totals
from .parts import parts_end, with_detected_parts, without_detected_parts
from .roles import detect_role
from .settling import settled_ends, settled_threshold


def whole_record(house: House) -> Spans:
    """Return the one span from the house's first reading to its last."""
    return Spans.of([(house.start, house.end)])


def rebuilt(house: House, progress: Progress = silent) -> House:
    """Return the house with all that follows from its blocks computed again, from nothing.

    What the analyst set stays. `house.usage` is ignored, and may have other keys.
    """
    keys, whole = tuple(each.key for each in house.appliances), whole_record(house)
    appliances = tuple(
        replace(
            each,
            channel=replace(each.channel, is_sum=False),
            part_of=each.part_of if each.part_of in keys else None,
            part_is_set=each.part_is_set and each.part_of in (None, *keys),
        )
        for each in house.appliances
    )
    bare = House(house.timezone, appliances, (), Usage.joined(keys, range(0), []), house.blocks)
    return rebuild_usage(rebuild_outages(bare, whole), dict.fromkeys(keys, whole), progress)


def rebuild_outages(house: House, spans: Spans) -> House:
    """Return the house with its outages found afresh over these spans of minutes.

    If there are suspiciously many, a total that only adds up the loads is marked as a sum, and the
    whole record is judged again without it.
    """
    outages, spans = Spans.of(house.outages), spans.within(house.start, house.end)
    for start, end in spans:
        outages = replace_outages(outages, start, end, find_outages(house.readings, start, end))
    doubted = list(spans) if are_too_frequent(outages, house.end - house.start) else []
    if not (sums := {key for span in doubted for key in summed_totals(house.readings, *span)}):
        return replace(house, outages=tuple(outages))
    appliances = tuple(
        replace(each, channel=replace(each.channel, is_sum=True)) if each.key in sums else each
        for each in house.appliances
    )
    return rebuild_outages(replace(house, appliances=appliances), whole_record(house))


def rebuild_usage(house: House, stale: Mapping[str, Spans], progress: Progress) -> House:
    """Return the house with its thresholds, usage matrix, roles, flat spells and parts up to date.

    `stale` has the minutes that may have changed, by key.
    """
    stale, ends = _with_weather(house, stale), settled_ends(house)
    # Flat spells are judged on the days as they were read, so no earlier verdict sways a later one.
    as_read = with_flat(house, {})
    after = _counted(as_read, _with_failures(stale, house, as_read), ends, progress)
    if spells := flat_spells(without_detected_parts(after)):
        judged = with_flat(after, spells)
        failed = _with_failures({}, after, judged)
        after = _counted(judged, failed, ends, silent) if failed else judged
    stale = _with_failures(stale, house, after)
    return with_detected_parts(after) if _are_parts_stale(house, after, stale) else after


def with_flat(house: House, spells: Mapping[str, tuple[FlatSpell, ...]]) -> House:
    """Return the house with these flat spells, by key, and no others."""
    if not spells and not any(each.flat for each in house.appliances):
        return house
    appliances = (replace(each, flat=spells.get(each.key, ())) for each in house.appliances)
    return replace(house, appliances=tuple(appliances))


def _with_failures(stale: Mapping[str, Spans], before: House, after: House) -> dict[str, Spans]:
    """Return `stale` with the minutes in which a meter had failed in only one of two houses."""
    found = dict(stale)
    for was, now in zip(before.appliances, after.appliances, strict=True):
        if was.failed_spans != now.failed_spans:
            changes = Spans.of(was.failed_spans).differing(Spans.of(now.failed_spans))
            found[now.key] = Spans.of([*stale.get(now.key, ()), *changes])
    return found


def _counted(
    house: House, stale: Mapping[str, Spans], ends: Mapping[str, int], progress: Progress
) -> House:
    """Return the house with its automatic thresholds, usage matrix and roles up to date."""
    zone, hours_of = house.timezone, cache(HourSlots.of)
    appliances, pieces = list(house.appliances), [house.usage]
    for row, each in enumerate(appliances):
        progress("Finding states", row / len(appliances))
        if each.key not in stale:
            continue
        key, channel = each.key, each.channel
        spans = stale[key].within(channel.start, channel.end)
        appliances[row] = _settled(house, each, spans, ends[key])
        if (threshold_w := appliances[row].threshold_w) != each.threshold_w:
            spans = Spans.of([*spans, *channel.extent])
        for days in Spans.of(_local_days(start, end, zone) for start, end in spans):
            hours = hours_of(range(*days), zone)
            watts, step = house.readings.in_steps(key, hours.start, hours.end, hours.longest_step)
            pieces.append(channel_usage(key, hours, watts, step, threshold_w, channel.has_power))

    all_days = range(*_local_days(house.start, house.end, zone))
    usage = Usage.joined(tuple(each.key for each in appliances), all_days, pieces)
    appliances = [
        each if each.role_is_set else replace(each, role=detect_role(each, usage, row))
        for row, each in enumerate(appliances)
    ]
    return replace(house, appliances=tuple(appliances), usage=usage)


def _with_weather(house: House, stale: Mapping[str, Spans]) -> Mapping[str, Spans]:
    """Return `stale` with the temperatures too, if the meters now reach days that only they had."""
    if house.usage.days == range(*_local_days(house.start, house.end, house.timezone)):
        return stale
    weather = (each.key for each in house.appliances if each.kind is Kind.TEMPERATURE)
    return {**stale, **dict.fromkeys(weather, whole_record(house))}


def _settled(house: House, appliance: Appliance, stale: Spans, end: int) -> Appliance:
    """Return it with its automatic threshold found again, if the readings for that have changed."""
    channel = appliance.channel
    if end == appliance.settled_end and not stale.within(channel.start, end):
        return appliance
    if appliance.threshold_is_set or not channel.has_power:
        return replace(appliance, settled_end=end)
    return replace(
        appliance, settled_end=end, threshold_w=settled_threshold(house, appliance.key, end)
    )


def _are_parts_stale(before: House, after: House, stale: Mapping[str, Spans]) -> bool:
    """Whether any reading or threshold from which parts are detected may have changed."""
    end = parts_end(after)
    return any(
        stale[each.key].within(after.start, end) or each.settled_end != was.settled_end
        for was, each in zip(before.appliances, after.appliances, strict=True)
        if each.key in stale and each.channel.has_power
    )


def _local_days(start: int, end: int, zone: str) -> tuple[int, int]:
    """Return the first local day that a span of minutes touches, and the day after the last."""
    return clock.day_of(start, zone), clock.day_of(end - 1, zone) + 1
