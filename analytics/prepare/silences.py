"""Decides whether a silence was time that the source missed, or an appliance at rest.

The verdicts follow from the stored readings alone, so the order of the uploads does not matter.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..model import clock
from ..model.arrays import Mask
from ..model.blocks import read_minutes, read_steps
from ..model.channels import LONGEST_REST_MINUTES, Channel, Gaps, Kind
from ..model.house import Appliance, House
from ..model.spans import Span, Spans, true_spans
from ..model.spelling import listed

_DAY = clock.MINUTES_A_DAY

# A change log in which no channel has a row for over a day.
_BUSY_HOURS = 12  # A log that changes in so many hours of a day does not then rest for a whole one.
_CHANGE_WATTS = 0.01  # Less is rounding.

# A plug that has rows only while it is plugged in.
_MOST_KNOWN_SHARE = 1 / 3  # of the time from its first reading to its last
_LONGEST_USE = _DAY // 2  # A longer run of rows is that of a plug which stays in.
_MOST_USES = 300  # in a month. More runs than that are parted by lost rows.
_FEWEST_ROWS = 3  # in its usual run. Lone rows are slow polls.
_USE_WATTS, _LEAST_USE_SHARE = 20, 2 / 3  # It is plugged in to be used.


def with_silences_judged(house: House, keys: Collection[str], arrived: Spans) -> House:
    """Return the house with its `missed` spans and `is_unplugged` flags up to date.

    `keys` are the channels that have new readings, and `arrived` the minutes of all of those.
    """
    logs = [each for each in house.appliances if each.channel.change_only]
    missed = _missed(house, logs, arrived)

    def judged(key: str, channel: Channel) -> Channel:
        if channel.change_only:
            return replace(channel, missed=missed)
        if key in keys:
            return replace(channel, is_unplugged=_is_unplugged(house, key, channel))
        return channel

    appliances = (replace(a, channel=judged(a.key, a.channel)) for a in house.appliances)
    return replace(house, appliances=tuple(appliances))


def unplugged_notes(house: House, names: Mapping[str, str]) -> list[str]:
    """Return a sentence on the unplugged loads, if any, among the keys that `names` names."""
    keys = {each.key for each in house.appliances if each.channel.is_unplugged}
    which = listed([name for key, name in names.items() if key in keys])
    said = f"These have rows only while plugged in, so they are 0 W in between: {which}."
    return [said] if which else []


def _missed(house: House, logs: Sequence[Appliance], arrived: Spans) -> tuple[Span, ...]:
    """The silences of the house's change log that it missed. Those far from new data stand."""
    logged = Spans.of((span for each in logs for span in each.channel.logged), _DAY)
    silences = Spans(logged.ends[:-1], logged.starts[1:])
    earlier = Spans.of(span for each in logs for span in each.channel.missed)

    def is_near(spans: Spans) -> Mask:
        return arrived.meets(Spans(spans.starts - _DAY - 1, spans.ends + _DAY + 1))

    found = [span for span in silences.only(is_near(silences)) if _was_missed(house, logs, *span)]
    return tuple(Spans.of([*earlier.only(~is_near(earlier)), *found]))


def _was_missed(house: House, logs: Sequence[Appliance], start: int, end: int) -> bool:
    """Whether a silence is very long, began with something on, or is beside a busy day."""
    if end - start > LONGEST_REST_MINUTES:
        return True
    changes = np.zeros((2, _DAY), np.bool_)
    for each in logs:
        before = read_minutes(house.blocks, each.key, start - _DAY, start + 1)
        after = read_minutes(house.blocks, each.key, end, end + _DAY + 1)
        # Only a value at rest is held into a silence.
        is_cut_off = np.isnan(before[-1]) and not np.isnan(before[-2])
        if is_cut_off and not each.channel.unit.endswith("counter"):
            return True
        changes |= np.abs(np.diff([before, after])) > _CHANGE_WATTS
    return bool(changes.reshape(2, -1, 60).any(axis=2).sum(axis=1).max() >= _BUSY_HOURS)


def _is_unplugged(house: House, key: str, channel: Channel) -> bool:
    """Whether a load has rows only now and then, in short runs, and is in use in most of them."""
    is_load = channel.kind is Kind.LOAD and channel.has_power
    if not is_load or channel.gaps is Gaps.OFF_AT_WALL or channel.unit.endswith("counter"):
        return False
    spans: list[Span] = []
    in_use = 0
    months = {month for each in channel.stretches for month in clock.months_in(*each[:2])}
    for month in sorted(months, reverse=True):  # The latest month rules out nearly every channel.
        first = clock.month_start(month)
        watts, step = read_steps(house.blocks, key, first, clock.month_start(month + 1))
        starts, ends = (each * step for each in true_spans(~np.isnan(watts)))
        if (ends - starts > _LONGEST_USE).any() or len(starts) > _MOST_USES:
            return False
        spans += Spans(first + starts, first + ends)
        in_use += int((watts > _USE_WATTS).sum()) * step
    runs = Spans.of(spans).lengths
    return bool(
        len(runs) > 1
        and runs.sum() <= _MOST_KNOWN_SHARE * (channel.end - channel.start)
        and np.median(runs) >= _FEWEST_ROWS * channel.step
        and in_use >= _LEAST_USE_SHARE * runs.sum()
    )
