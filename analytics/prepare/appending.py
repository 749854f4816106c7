"""Adding an upload to a house. A new house is an upload added to an empty one."""

import re
import unicodedata
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from ..errors import InputError
from ..model import clock
from ..model.blocks import Block, Blocks, stretches_of
from ..model.channels import CHANNEL_DAYS, LONGEST_YEARS, Channel, Gaps, Stretch, merge_stretches
from ..model.house import Appliance, House
from ..model.origins import overlay_origins
from ..model.readings import HELD_MINUTES
from ..model.spans import Span, Spans
from ..model.spelling import matched
from ..model.usage import Usage
from ..progress import Progress, silent
from .merging import ROUNDING_WATT_MINUTES, combined
from .outages import REACH_MINUTES
from .rebuilding import rebuild_outages, rebuild_usage
from .roles import initial_role
from .silences import with_silences_judged
from .thresholds import STATE_THRESHOLD

_LONGEST_KEY = 60  # characters, before any number that tells two keys apart


class _Overlaid(ChainMap[tuple[str, int], bytes]):
    """Changed blocks over a house's own, which are still fetched several at a time."""

    def several(self, places: Iterable[tuple[str, int]]) -> Blocks:
        changed, stored = self.maps
        if fetch := getattr(stored, "several", None):
            return ChainMap(changed, fetch(at for at in places if at not in changed))
        return self


def new_house(
    channels: Sequence[Channel],
    blocks: Blocks,
    timezone: str,
    threshold_w: float | None = None,
    progress: Progress = silent,
) -> House:
    """Return the house that one upload makes. The arguments are as for `append_upload`."""
    empty = House(timezone, (), (), Usage.joined((), range(0), []), {})
    return append_upload(empty, channels, blocks, threshold_w=threshold_w, progress=progress)


def append_upload(
    house: House,
    channels: Sequence[Channel],
    blocks: Blocks,
    known_names: Mapping[str, str] | None = None,
    threshold_w: float | None = None,
    progress: Progress = silent,
) -> House:
    """Return the house with an upload's channels and blocks, keyed by channel name, added to it.

    `known_names` maps further source names to the keys that they stand for. New appliances get
    `threshold_w`, or an automatic threshold if that is None, and those that were set stay. A month
    in which no reading changes keeps its very bytes.
    """
    keys = match_keys(house, [channel.name for channel in channels], known_names or {})
    changed = _changed_blocks(house.blocks, blocks, channels, keys)
    appliances = {each.key: each for each in house.appliances}
    arrived: dict[str, list[Span]] = defaultdict(list)
    for channel in channels:
        key = keys[channel.name]
        arrived[key] += [(start, end + HELD_MINUTES) for start, end in channel.extent]
        arrived[key] += channel.rewritten
        if old := appliances.get(key):
            months = {month: packed for (own, month), packed in changed.items() if own == key}
            continued = _continued(old.channel, channel, months)
            if continued.gaps is not old.channel.gaps:
                arrived[key].append((continued.start, continued.end))
            appliances[key] = replace(old, channel=continued)
            if channel.end > old.channel.end:  # Its last reading is now held, as any other is.
                arrived[key].append((old.channel.end, old.channel.end + HELD_MINUTES))
        else:
            threshold = threshold_w if channel.has_power else STATE_THRESHOLD
            new = Appliance(key, channel, threshold or 0.0, initial_role(channel.kind))
            appliances[key] = replace(new, threshold_is_set=threshold is not None)

    merged = _Overlaid(changed, house.blocks)  # type: ignore[arg-type]  # It is only read.
    grown = replace(house, appliances=_with_parents(appliances.values(), house), blocks=merged)
    _check_length(grown)
    logged = (span for each in channels for span in _newly_logged(each, house))
    grown = with_silences_judged(grown, arrived, Spans.of(chain(logged, *arrived.values())))
    for each in house.appliances:
        missed = Spans.of(grown[each.key].channel.missed)
        arrived[each.key] += missed.differing(Spans.of(each.channel.missed))
    nearby = ((a - REACH_MINUTES, b + REACH_MINUTES) for a, b in chain(*arrived.values()))
    grown = rebuild_outages(grown, Spans.of(nearby))
    return rebuild_usage(grown, _stale_minutes(house, grown, arrived), progress)


def match_keys(
    house: House, names: Sequence[str], known_names: Mapping[str, str]
) -> dict[str, str]:
    """Return each source name's key: that of the appliance known by it, or else a new one."""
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
    return "_".join(re.findall("[a-z0-9]+", plain))[:_LONGEST_KEY] or "channel"


def _changed_blocks(
    stored: Blocks, uploaded: Blocks, channels: Sequence[Channel], keys: Mapping[str, str]
) -> dict[tuple[str, int], bytes]:
    """Return the months that an upload adds to or changes, by key, each laid over what it had."""
    changed: dict[tuple[str, int], bytes] = {}
    by_name = {each.name: each for each in channels}
    for (name, month), packed in uploaded.items():
        at, channel = (keys[name], month), by_name[name]
        if at not in changed and at not in stored:
            if not channel.rewritten or Block.unpack(packed).weights.any():
                changed[at] = packed
            continue
        old, new = Block.unpack(changed.get(at) or stored[at]), Block.unpack(packed)
        kept = old.without(month, channel.rewritten)
        if channel.is_state and channel.step > 1:  # "On at some time" contradicts no finer row.
            both = kept.overlaid(new)
        else:
            both = combined(kept, new, 0 if channel.is_state else ROUNDING_WATT_MINUTES)
        if not both.equals(old):
            changed[at] = both.pack()
    return changed


def _continued(old: Channel, new: Channel, changed: Mapping[int, bytes]) -> Channel:
    """Return the channel that both make. How to read its source is taken from the later one.

    `changed` has the blocks that the new one changed, by month.
    """
    if old.is_state != new.is_state:
        holds = {True: "on/off states", False: "power"}
        raise InputError(
            f"'{old.name}' holds {holds[old.is_state]}, but the new data has {holds[new.is_state]}."
        )
    # The edges of an upload include those that it was joined to.
    has_edges = any(each.head or each.tail for each in (new, *new.sources))
    if not (changed or has_edges):
        return old
    later = new if new.end >= old.end else old
    joined = new if has_edges or new.sources else later
    return replace(
        later,
        name=old.name,
        start=min(old.start, new.start),
        end=max(old.end, new.end),
        stretches=_stretches(old, new, changed),
        origins=overlay_origins(old.origins, new.origins) if changed else old.origins,
        kind=old.kind,
        gaps=new.gaps if old.gaps is Gaps.EXACT and changed else old.gaps,
        part_of=old.part_of,
        sources=joined.sources,
        head=joined.head,
        seams=joined.seams,
        tail=joined.tail,
        logged=new.logged or old.logged,
        missed=old.missed,
        rewritten=(),
    )


def _stretches(old: Channel, new: Channel, changed: Mapping[int, bytes]) -> tuple[Stretch, ...]:
    """Return the stretches of the rows that stand, once the changed months have been stored."""
    if not changed:
        return old.stretches
    steps = {each.step for each in old.stretches + new.stretches}
    if len(steps) < 2 and not new.rewritten:
        return merge_stretches(old.stretches + new.stretches)
    months = Spans.of((clock.month_start(each), clock.month_start(each + 1)) for each in changed)
    others = months.differing(Spans.of([(0, max(old.end, int(months.ends[-1])))]))
    kept = [
        Stretch(*span, step)
        for start, end, step in old.stretches
        for span in others.within(start, end)
    ]
    blocks = {month: Block.unpack(packed) for month, packed in changed.items()}
    return merge_stretches([*kept, *stretches_of(blocks, steps or {1})])


def _newly_logged(channel: Channel, before: House) -> Spans:
    """Return the minutes that an uploaded channel's change log has and the house's had not."""
    logs = (each.channel.logged for each in before.appliances if each.channel.logged)
    return Spans.of(channel.logged).differing(Spans.of(next(logs, ()) if channel.logged else ()))


def _with_parents(appliances: Collection[Appliance], before: House) -> tuple[Appliance, ...]:
    """Make each appliance part of the channel that its source names, if either of them is new."""
    keys, old = {each.name: each.key for each in appliances}, set(before.usage.keys)
    return tuple(
        replace(each, part_of=parent)
        if (parent := keys.get(each.channel.part_of or ""))
        and each.part_of is None
        and not each.part_is_set
        and not {each.key, parent} <= old
        else each
        for each in appliances
    )


def _check_length(house: House) -> None:
    if house.end - house.start > LONGEST_YEARS * 366 * clock.MINUTES_A_DAY:
        first, last = (clock.to_local(at, house.timezone).year for at in (house.start, house.end))
        raise InputError(
            f"The record would run from {first} to {last}, but a house holds at most "
            f"{LONGEST_YEARS} years. Check the dates in the new data."
        )
    count, days = len(house.appliances), -((house.start - house.end) // clock.MINUTES_A_DAY)
    if count * days > CHANNEL_DAYS:
        raise InputError(
            f"The house would have {count:,} channels over {days:,} days, and the limit is "
            f"{CHANNEL_DAYS:,} channel-days. Check the dates, or leave out some channels."
        )


def _stale_minutes(
    before: House, after: House, arrived: Mapping[str, list[Span]]
) -> dict[str, Spans]:
    """Return each appliance's minutes that an upload can have changed."""
    outages = list(Spans.of(before.outages).differing(Spans.of(after.outages)))
    mains = [span for each in after.mains for span in arrived.get(each.key, ())]
    earlier = {each.key: each.channel for each in before.appliances}
    unplugged = [{a.key for a in h.appliances if a.channel.is_unplugged} for h in (before, after)]
    stale = {}
    for each in after.appliances:
        spans = [*arrived.get(each.key, ()), *outages]
        if (now := each.channel).is_off_when_silent:
            # Silence proves to be off at the wall once it has readings either side, and mains.
            was = earlier.get(each.key, now)
            spans += [*mains, (now.start, was.start), (was.end, now.end)]
        if now.is_unplugged:  # Any other channel can show that the logger was running.
            spans += chain(*arrived.values())
        if each.key in unplugged[0] | unplugged[1] and unplugged[0] != unplugged[1]:
            spans.append((now.start, now.end))
        stale[each.key] = Spans.of(spans) if each.key in earlier else now.extent
    return stale
