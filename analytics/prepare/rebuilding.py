"""Computing outages, thresholds, the usage matrix and roles, only where a change can reach."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

from ..model import clock
from ..model.clock import HourSlots
from ..model.house import House
from ..model.spans import Spans
from ..model.usage import Usage, channel_usage
from ..progress import Progress
from .outages import are_too_frequent, find_outages, replace_outages, summed_totals
from .roles import detect_role
from .thresholds import automatic_threshold


def whole_record(house: House) -> Spans:
    """Return the one span from the house's first reading to its last."""
    return Spans.of([(house.start, house.end)])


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


def rebuild_usage(
    house: House, stale: Mapping[str, Spans], automatic: Collection[str], progress: Progress
) -> House:
    """Return the house with its usage matrix brought up to date, and its roles detected again.

    `stale` has the minutes that may have changed, by key. The keys in `automatic` first get an
    automatic threshold, so all of their minutes must be stale.
    """
    zone = house.timezone
    hours_of = cache(HourSlots.of)
    appliances, parts = list(house.appliances), [house.usage]
    for row, each in enumerate(appliances):
        progress("Finding states", row / len(appliances))
        if each.key not in stale:
            continue
        key, channel = each.key, each.channel
        spans = stale[key].within(channel.start, channel.end)
        for days in Spans.of(_local_days(start, end, zone) for start, end in spans):
            hours = hours_of(range(*days), zone)
            watts, step = house.readings.in_steps(key, hours.start, hours.end, hours.longest_step)
            if key in automatic:
                appliances[row] = replace(each, threshold_w=automatic_threshold(watts, step))
            threshold_w = appliances[row].threshold_w
            parts.append(channel_usage(key, hours, watts, step, threshold_w, channel.has_power))

    all_days = range(*_local_days(house.start, house.end, zone))
    usage = Usage.joined(tuple(each.key for each in appliances), all_days, parts)
    appliances = [
        each if each.role_is_set else replace(each, role=detect_role(each.channel, usage, row))
        for row, each in enumerate(appliances)
    ]
    return replace(house, appliances=tuple(appliances), usage=usage)


def _local_days(start: int, end: int, zone: str) -> tuple[int, int]:
    """Return the first local day that a span of minutes touches, and the day after the last."""
    return clock.day_of(start, zone), clock.day_of(end - 1, zone) + 1
