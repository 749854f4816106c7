"""From stored minutes to a House: made new, extended by an upload, or with its settings edited.

All three rebuild only the days and appliances that their change can reach.
"""

import re
import unicodedata
from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from analytics import clock
from analytics.associations.usage import Usage, appliance_usage
from analytics.clock import HourSlots
from analytics.errors import InputError
from analytics.grid import Block, Blocks, Channel, Gaps
from analytics.house import Appliance, House, Role
from analytics.minutes import HELD_MINUTES
from analytics.outages import FROZEN_MINUTES, Spans, find_outages, join_spans, replace_outages
from analytics.progress import Progress, silent
from analytics.roles import detect_role
from analytics.thresholds import STATE_THRESHOLD, automatic_threshold

_REACH = FROZEN_MINUTES + HELD_MINUTES + 1  # how far a new minute can change its neighbours


@dataclass(frozen=True)
class Edits:
    """An analyst's changes, by appliance key. None asks for the automatic value, or no parent."""

    thresholds: Mapping[str, float | None] = field(default_factory=dict)
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    part_of: Mapping[str, str | None] = field(default_factory=dict)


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
    touched, derive = [], set()
    for channel in channels:
        key = keys[channel.name]
        if old := appliances.get(key):
            appliances[key] = replace(old, channel=_continued(old.channel, channel))
            touched.append(_reach(old.channel, channel))
            continue
        role = Role.MAINS if channel.is_mains else Role.APPLIANCE
        threshold = STATE_THRESHOLD if channel.is_state else threshold_w
        if threshold is None:
            derive.add(key)
        parent = keys.get(channel.part_of or "")
        appliances[key] = Appliance(key, channel, threshold or 0.0, role, parent)
        touched.append((channel.start, channel.end))

    added = {}
    for (name, month), packed in blocks.items():
        if (stored := house.blocks.get((keys[name], month))) is not None:
            packed = Block.unpack(stored).overlaid(Block.unpack(packed)).pack()
        added[keys[name], month] = packed
    grown = replace(
        house,
        appliances=tuple(appliances.values()),
        blocks=ChainMap(added, house.blocks),  # type: ignore[arg-type]  # only ever read
    )
    spans = join_spans((start - _REACH, end + _REACH) for start, end in touched)
    return _rebuilt(grown, spans, appliances.keys(), derive, progress)


def edited(house: House, edits: Edits, progress: Progress = silent) -> House:
    """The house with other thresholds, roles or parents."""
    named = {*edits.thresholds, *edits.roles, *edits.part_of, *filter(None, edits.part_of.values())}
    if unknown := named - set(house.usage.keys):
        raise InputError(f"This house has no appliance '{min(unknown)}'.")
    changed = replace(house, appliances=tuple(_edit(each, edits) for each in house.appliances))
    if not changed.mined:
        raise InputError("Every channel would be mains. At least one must be an appliance.")
    for each in changed.appliances:
        if each.key in changed.containers(each.key):
            raise InputError(f"'{each.name}' cannot be part of itself, directly or through others.")

    powered = {key for key in edits.thresholds if not house[key].channel.is_state}
    derive = {key for key in powered if edits.thresholds[key] is None}
    # Mains decide what is an outage and what is off at the wall, for every appliance.
    keys = powered if changed.minutes.mains == house.minutes.mains else set(house.usage.keys)
    return _rebuilt(changed, ((house.start, house.end),) if keys else (), keys, derive, progress)


def match_keys(
    house: House, names: Sequence[str], known_names: Mapping[str, str]
) -> dict[str, str]:
    """Each source name's key: that of the appliance already known by it, or else a new one."""
    known = {each.name: each.key for each in house.appliances} | dict(known_names)
    keys = {name: known[name] for name in names if name in known}
    loosely = {_slug(name): key for name, key in known.items() if name.isascii()}
    for name in names:
        if name in keys:
            continue
        key = loosely.get(_slug(name)) if name.isascii() else None
        if key is None or key in keys.values():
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
    return replace(
        old,
        start=min(old.start, new.start),
        end=max(old.end, new.end),
        step=max(old.step, new.step),
        tail=new.tail if new.end >= old.end else old.tail,
    )


def _reach(old: Channel, new: Channel) -> tuple[int, int]:
    """The minutes that new data can change. Silence before it may now prove to be off at the wall."""
    if old.gaps is Gaps.OFF_AT_WALL:
        return min(new.start, old.end), max(new.end, old.start)
    return new.start, new.end


def _edit(appliance: Appliance, edits: Edits) -> Appliance:
    key = appliance.key
    if (threshold := edits.thresholds.get(key)) is not None and not appliance.channel.is_state:
        appliance = replace(appliance, threshold_w=threshold)
    if key in edits.roles:
        role = edits.roles[key]
        detected = Role.MAINS if appliance.channel.is_mains else Role.APPLIANCE
        appliance = replace(appliance, role=role or detected, role_is_set=role is not None)
    return replace(appliance, part_of=edits.part_of.get(key, appliance.part_of))


def _rebuilt(
    house: House, spans: Spans, keys: Collection[str], derive: set[str], progress: Progress
) -> House:
    """Outages and these appliances' day records made afresh over the spans, and then every role."""
    zone = house.timezone
    all_days = _days(house.start, house.end, zone)
    spans = tuple((max(start, house.start), min(end, house.end)) for start, end in spans)
    outages = house.outages
    for start, end in spans:
        outages = replace_outages(outages, start, end, find_outages(house.minutes, start, end))
    house = replace(house, outages=outages)

    periods = [_days(start, end, zone) for start, end in spans]
    slots = [HourSlots.of(days, zone) for days in periods]
    appliances, parts = list(house.appliances), [house.usage]
    for row, each in enumerate(appliances):
        progress("Finding states", row / len(appliances))
        for days, hours in zip(periods, slots, strict=True) if each.key in keys else ():
            watts = house.watts(each.key, hours.start, hours.end)
            # A threshold is only derived for an appliance that one span covers whole.
            if each.key in derive and hours.start <= each.channel.start < hours.end:
                each = appliances[row] = replace(each, threshold_w=automatic_threshold(watts))
            is_state = each.channel.is_state
            parts.append(appliance_usage(each.key, days, hours, watts, each.threshold_w, is_state))

    usage = Usage.joined(tuple(each.key for each in appliances), all_days, parts)
    appliances = [
        each if each.role_is_set else replace(each, role=detect_role(each.channel, usage, row))
        for row, each in enumerate(appliances)
    ]
    return replace(house, appliances=tuple(appliances), usage=usage)


def _days(start: int, end: int, zone: str) -> range:
    return range(clock.day_of(start, zone), clock.day_of(end - 1, zone) + 1)
