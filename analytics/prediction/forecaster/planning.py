"""Decides which estimators a house gets, and which channels each of them may see."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...model.house import House
from ...prepare.containment import likely_containers
from ..related import RelatedAppliances
from ..scores import Task
from ..settings import ForecastSettings
from ..steps import Steps
from .estimator import EstimatorInfo
from .features import ChannelSeries

_RELATED, _RELATED_FAILED_SENSOR = 4, 8  # appliances seen: more, when they are all there is to see
_MAX_MAINS = 3  # one for each phase
# While an appliance is on, a duplicate of it seldom reads much lower, and often reads the same.
_MUCH_LOWER, _MIN_SHARE_NOT_LOWER = -0.15, 0.95
_SAME_WITHIN, _MIN_SHARE_SAME = 0.05, 0.5
_COMPARED_STEPS = 1000  # at most, which is plenty for those two shares


def plan_estimators(
    house: House, settings: ForecastSettings, steps: Steps, channels: Mapping[str, ChannelSeries]
) -> Iterator[EstimatorInfo]:
    """Yield every estimator to fit, an appliance at a time, with its main state task first.

    With a failed sensor, no channel that would leak the appliance's own readings is seen.
    """
    m = settings.m
    related = RelatedAppliances({each.key: channels[each.key].states for each in house.loads})
    likely = likely_containers(house, steps.split_minute)
    mains = tuple(each.key for each in house.mains)[:_MAX_MAINS]
    for each in house.loads:
        key, ranked = each.key, related.ranked(each.key, m, steps.split)
        for horizon in settings.horizons(steps.step):
            yield EstimatorInfo(key, Task.STATE, horizon, tuple(ranked[:_RELATED]))
        if not each.channel.is_state:
            yield EstimatorInfo(key, Task.ENERGY, 1, tuple(ranked[:_RELATED]))
        leaking = _containers(house, likely, key) | _duplicates(channels, key, steps.split)
        allowed = tuple(other for other in ranked if other not in leaking)[:_RELATED_FAILED_SENSOR]
        yield EstimatorInfo(key, Task.FAILED_SENSOR, m, allowed)
        if mains and settings.mains_assisted:
            yield EstimatorInfo(key, Task.MAINS_ASSISTED, m, allowed, mains)


def _containers(house: House, likely: Mapping[str, tuple[str, ...]], key: str) -> set[str]:
    """The channels that are set or seen to include an appliance, and those that include them."""
    found: set[str] = set()
    waiting = {key}
    while waiting:
        found.add(inner := waiting.pop())
        waiting |= {*house.containers(inner), *likely.get(inner, ())} - found
    return found


def _duplicates(channels: Mapping[str, ChannelSeries], key: str, end: int) -> set[str]:
    """The channels that read the same as an appliance while it is on, before step `end`.

    One may be a twin appliance, or a socket that feeds little else. Both are left out, to be safe.
    """
    on = np.flatnonzero(channels[key].states.on[:end])
    rows = on[:: len(on) // _COMPARED_STEPS + 1]
    own, found = channels[key].at(rows), set()
    for other, channel in channels.items():
        excess = (channel.at(rows) / own - 1)[channel.states.known[rows]]
        if not len(excess):
            continue
        not_lower, same = np.mean(excess > _MUCH_LOWER), np.mean(abs(excess) < _SAME_WITHIN)
        if not_lower >= _MIN_SHARE_NOT_LOWER and same >= _MIN_SHARE_SAME:
            found.add(other)
    return found
