"""From stored minutes to a House: made new, extended by an upload, or with its settings edited.

All three rebuild only the days and appliances that their change can reach.
"""

import math
import re
import unicodedata
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ..errors import InputError
from ..model import clock
from ..model.clock import HourSlots
from ..model.grid import LONGEST_YEARS, Block, Blocks, Channel, Gaps
from ..model.house import Appliance, House, Role
from ..model.minutes import HELD_MINUTES
from ..model.spelling import matched
from ..model.usage import Usage, appliance_usage
from ..progress import Progress, silent
from .outages import (
    REACH,
    Spans,
    are_habitual,
    differing,
    find_outages,
    join_spans,
    replace_outages,
    summed_totals,
)
from .roles import detect_role
from .thresholds import STATE_THRESHOLD, automatic_threshold


@dataclass(frozen=True)
class Edits:
    """An analyst's changes, by appliance key. None asks for the automatic value, or no parent."""

    thresholds: Mapping[str, float | None] = field(default_factory=dict)
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    part_of: Mapping[str, str | None] = field(default_factory=dict)
    timezone: str | None = None  # whose hours are shown; None keeps the house's


def new_house(
    channels: Sequence[Channel],
    blocks: Blocks,
    timezone: str,
    threshold_w: float | None = None,
    progress: Progress = silent,
) -> House:
    """A house from one upload, whose blocks are keyed by channel name."""
    empty = House(timezone, (), (), Usage.joined((), range(0), []), {})
    return extended(empty, channels, blocks, threshold_w=threshold_w, progress=progress)


def extended(
    house: House,
    channels: Sequence[Channel],
    blocks: Blocks,
    known_names: Mapping[str, str] | None = None,
    threshold_w: float | None = None,
    progress: Progress = silent,
) -> House:
    """The house with an upload added. Only new appliances get a threshold: this one, or their own.

    `known_names` maps further source names to the keys that they stand for.
    """
    keys = match_keys(house, [channel.name for channel in channels], known_names or {})
    appliances = {each.key: each for each in house.appliances}
    arrived: dict[str, list[tuple[int, int]]] = {}
    derive = set()
    for channel in channels:
        key = keys[channel.name]
        arrived.setdefault(key, []).append((channel.start, channel.end + HELD_MINUTES))
        if old := appliances.get(key):
            appliances[key] = replace(old, channel=_continued(old.channel, channel))
            if channel.end > old.channel.end:  # its last reading is now held, as any other is
                arrived[key].append((old.channel.end, old.channel.end + HELD_MINUTES))
            continue
        role = Role.MAINS if channel.is_mains else Role.APPLIANCE
        threshold = STATE_THRESHOLD if channel.is_state else threshold_w
        if threshold is None:
            derive.add(key)
        appliances[key] = Appliance(key, channel, threshold or 0.0, role)

    added: dict[tuple[str, int], bytes] = {}
    merged = ChainMap(added, house.blocks)  # type: ignore[arg-type]  # only `added` is written
    for (name, month), packed in blocks.items():
        if (stored := merged.get((keys[name], month))) is not None:
            packed = Block.unpack(stored).overlaid(Block.unpack(packed)).pack()
        added[keys[name], month] = packed
    grown = replace(house, appliances=_with_parents(appliances.values(), house), blocks=merged)
    if grown.end - grown.start > LONGEST_YEARS * 366 * clock.MINUTES_A_DAY:
        first, last = (clock.to_local(at, house.timezone).year for at in (grown.start, grown.end))
        raise InputError(
            f"The record would run from {first} to {last}, but a house holds at most "
            f"{LONGEST_YEARS} years. Check the dates in the new data."
        )

    news = (span for spans in arrived.values() for span in spans)
    grown = _with_outages(grown, join_spans((start - REACH, end + REACH) for start, end in news))
    return _rebuilt(grown, _stale(house, grown, arrived), derive, progress)


def with_settings(house: House, edits: Edits) -> House:
    """The edits checked and written down, with nothing yet computed from them."""
    named = {*edits.thresholds, *edits.roles, *edits.part_of, *filter(None, edits.part_of.values())}
    if unknown := named - set(house.usage.keys):
        raise InputError(f"This house has no appliance '{min(unknown)}'.")
    for key, watts in edits.thresholds.items():
        if watts is not None and not 0 <= watts < math.inf:
            raise InputError(f"The threshold of '{house[key].name}' must be 0 W or more.")
    changed = replace(house, appliances=tuple(_edit(each, edits) for each in house.appliances))
    if edits.timezone:
        changed = replace(changed, timezone=clock.find_zone(edits.timezone))
    if not changed.mined:
        raise InputError("Every channel would be mains. At least one must be an appliance.")
    for each in changed.appliances:
        if each.key in changed.containers(each.key):
            raise InputError(f"'{each.name}' cannot be part of itself, directly or through others.")
    return changed


def edited(house: House, edits: Edits, progress: Progress = silent) -> House:
    """The house with other thresholds, roles or parents, or in another time zone."""
    changed = with_settings(house, edits)
    powered = {key for key in edits.thresholds if not house[key].channel.is_state}
    derive = {key for key in powered if edits.thresholds[key] is None}
    stale, whole = powered, ((house.start, house.end),)
    # Mains decide what is an outage and what is off at the wall, for every appliance.
    if changed.minutes.mains != house.minutes.mains:
        stale, changed = set(house.usage.keys), _with_outages(changed, whole)
    if changed.timezone != house.timezone:
        stale = set(house.usage.keys)
        changed = replace(changed, usage=Usage.joined(house.usage.keys, range(0), []))
    return _rebuilt(changed, dict.fromkeys(stale, whole), derive, progress)


def match_keys(
    house: House, names: Sequence[str], known_names: Mapping[str, str]
) -> dict[str, str]:
    """Each source name's key: that of the appliance already known by it, or else a new one."""
    known = {each.name: each.key for each in house.appliances} | dict(known_names)
    keys = matched(names, known)
    for name in names:
        if name not in keys:
            key, copy = _slug(name), 1
            while key in keys.values() or key in house.usage.keys:
                copy += 1
                key = f"{_slug(name)}_{copy}"
            keys[name] = key
    return keys


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall("[a-z0-9]+", plain))[:60] or "channel"


def _continued(old: Channel, new: Channel) -> Channel:
    if old.is_state != new.is_state:
        kinds = {True: "on/off states", False: "power"}
        raise InputError(
            f"'{old.name}' holds {kinds[old.is_state]}, but the new data has {kinds[new.is_state]}."
        )
    latest = new if new.end >= old.end else old
    return replace(
        latest,
        name=old.name,
        start=min(old.start, new.start),
        end=max(old.end, new.end),
        step=max(old.step, new.step),
        gaps=old.gaps,
        is_mains=old.is_mains,
        part_of=old.part_of,
    )


def _with_parents(appliances: Collection[Appliance], before: House) -> tuple[Appliance, ...]:
    """Appliances made part of the channel that their source names, when the two first meet."""
    keys, old = {each.name: each.key for each in appliances}, set(before.usage.keys)
    return tuple(
        replace(each, part_of=parent)
        if (parent := keys.get(each.channel.part_of or ""))
        and each.part_of is None
        and not {each.key, parent} <= old
        else each
        for each in appliances
    )


def _stale(
    before: House, after: House, arrived: Mapping[str, list[tuple[int, int]]]
) -> dict[str, Spans]:
    """Each appliance's minutes that an upload can have changed."""
    outages = differing(before.outages, after.outages)
    mains = [span for each in after.mains for span in arrived.get(each.key, ())]
    earlier = {each.key: each.channel for each in before.appliances}
    stale = {}
    for each in after.appliances:
        spans = [*arrived.get(each.key, ()), *outages]
        if (now := each.channel).gaps is Gaps.OFF_AT_WALL:
            # Silence proves to be off at the wall once it has readings either side, and mains.
            was = earlier.get(each.key, now)
            spans += [*mains, (now.start, was.start), (was.end, now.end)]
        stale[each.key] = tuple(spans) if each.key in earlier else ((now.start, now.end),)
    return stale


def _edit(appliance: Appliance, edits: Edits) -> Appliance:
    key = appliance.key
    if (threshold := edits.thresholds.get(key)) is not None and not appliance.channel.is_state:
        appliance = replace(appliance, threshold_w=threshold)
    if key in edits.roles:
        role = edits.roles[key]
        detected = Role.MAINS if appliance.channel.is_mains else Role.APPLIANCE
        appliance = replace(appliance, role=role or detected, role_is_set=role is not None)
    return replace(appliance, part_of=edits.part_of.get(key, appliance.part_of))


def _with_outages(house: House, spans: Spans) -> House:
    """Outages found afresh over the spans."""
    outages, spans = house.outages, _within(spans, house.start, house.end)
    for start, end in spans:
        outages = replace_outages(outages, start, end, find_outages(house.minutes, start, end))
    doubted = spans if are_habitual(outages, house.end - house.start) else ()
    if not (sums := {key for span in doubted for key in summed_totals(house.minutes, *span)}):
        return replace(house, outages=outages)
    appliances = tuple(
        replace(each, channel=replace(each.channel, is_sum=True)) if each.key in sums else each
        for each in house.appliances
    )
    return _with_outages(replace(house, appliances=appliances), ((house.start, house.end),))


def _rebuilt(
    house: House, stale: Mapping[str, Spans], derive: Collection[str], progress: Progress
) -> House:
    """The day records of each appliance's stale minutes made afresh, and then every role."""
    zone = house.timezone
    slots_of = cache(HourSlots.of)
    appliances, parts = list(house.appliances), [house.usage]
    for row, each in enumerate(appliances):
        progress("Finding states", row / len(appliances))
        spans = _within(stale.get(each.key, ()), each.channel.start, each.channel.end)
        periods = [_days(start, end, zone) for start, end in spans]
        for first, stop in join_spans((days.start, days.stop) for days in periods):
            days = range(first, stop)
            hours = slots_of(days, zone)
            watts = house.watts(each.key, hours.start, hours.end)
            if each.key in derive:  # all of such an appliance is stale, so this is its one span
                each = appliances[row] = replace(each, threshold_w=automatic_threshold(watts))
            is_state = each.channel.is_state
            parts.append(appliance_usage(each.key, days, hours, watts, each.threshold_w, is_state))

    all_days = _days(house.start, house.end, zone)
    usage = Usage.joined(tuple(each.key for each in appliances), all_days, parts)
    appliances = [
        each if each.role_is_set else replace(each, role=detect_role(each.channel, usage, row))
        for row, each in enumerate(appliances)
    ]
    return replace(house, appliances=tuple(appliances), usage=usage)


def _within(spans: Iterable[tuple[int, int]], start: int, end: int) -> Spans:
    clipped = ((max(a, start), min(b, end)) for a, b in spans)
    return join_spans((a, b) for a, b in clipped if a < b)


def _days(start: int, end: int, zone: str) -> range:
    return range(clock.day_of(start, zone), clock.day_of(end - 1, zone) + 1)
