"""The delays that take the most energy out of the windows, with the least waiting.

A *group* is activations that a tie links, which all get one delay. An appliance's activations keep
their order, so every constraint has the form `later delay ≥ earlier delay − gap`. Such schedules
have a latest one, which is best for every group at once. So the optimum needs no search: find how
long each group can wait, and then let it wait only as long as helps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..model.spans import Spans, Times
from .ties import Tie

Labels = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Delayable:
    """One appliance's activations, with the most minutes by which each may be delayed."""

    activations: Spans
    limits: Times


@dataclass(frozen=True, eq=False)
class Schedule:
    """The best delays, in minutes."""

    delays: Mapping[str, Times]  # for each activation, by appliance key
    slack: Times  # for each day, how much longer its delayed load could wait and push nothing else


def component_labels(count: int, links: Sequence[tuple[Times, Times]]) -> Labels:
    """Label `count` nodes so that connected ones are equal. A link is two arrays of indices."""
    pairs = np.concatenate([np.zeros((2, 0), np.int64), *map(np.stack, links)], axis=1)
    if not pairs.size:
        return np.arange(count, dtype=np.int32)
    graph = coo_array((np.ones(pairs.shape[1], np.bool_), tuple(pairs)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def schedule(
    appliances: Mapping[str, Delayable],
    ties: Sequence[Tie],
    days: Spans,
    windows: Spans,
    resume_after: int = 0,
) -> Schedule:
    """Return the best delay for every activation.

    Args:
        appliances: The activations and their limits, by key. Both ends of each tie are here.
        ties: When tied appliances run together, they are all delayed by the same time.
        days: The replay days. Nothing leaves the one in which it began.
        windows: The event window of each of those days.
        resume_after: The minutes past its window that load waits, as far as its limit allows.
    """
    sizes = [len(each.activations) for each in appliances.values()]
    if not sum(sizes) or not len(days):
        unmoved = {key: np.zeros_like(each.limits) for key, each in appliances.items()}
        return Schedule(unmoved, np.zeros(len(days), np.int64))
    groups = _Groups(appliances, ties, days, windows)
    longest = groups.longest_delays()
    delay = groups.useful_delays(longest, resume_after)
    delays = dict(zip(appliances, np.split(delay[groups.of], np.cumsum(sizes)[:-1]), strict=True))
    return Schedule(delays, groups.slack(longest, delay, len(days)))


class _Groups:
    """The groups of activations, and the constraints on their delays, all in minutes."""

    def __init__(
        self, appliances: Mapping[str, Delayable], ties: Sequence[Tie], days: Spans, windows: Spans
    ) -> None:
        # For each activation.
        self.of = _group_labels(appliances, ties)
        self.starts = np.concatenate([each.activations.starts for each in appliances.values()])
        self.ends = np.concatenate([each.activations.ends for each in appliances.values()])
        limits = np.concatenate([each.limits for each in appliances.values()])

        # For each group.
        first, last = self._least(self.starts), -self._least(-self.ends)
        self.day = day = days.latest(first)[0]
        to_day_end = np.where(day >= 0, days.ends[day] - last, 0).clip(0)
        self.limit = np.minimum(self._least(limits), to_day_end)
        self.opens, self.closes = windows.starts[day], windows.ends[day]
        # One that began before the window stops short of it or clears it. Half way would add load.
        self.to_stop_short = (self.opens - last).clip(0)
        self.to_clear = np.where(first < self.opens, self.closes - first, 0)

        # For each two successive activations of one appliance.
        owner = np.repeat(range(len(appliances)), [len(a.limits) for a in appliances.values()])
        [at] = (owner[1:] == owner[:-1]).nonzero()
        self.earlier, self.later = self.of[at], self.of[at + 1]
        self.gap = self.starts[at + 1] - self.ends[at]

    def longest_delays(self) -> Times:
        """Return how long each group can wait, if the later ones wait as long as they can."""
        longest = self.limit
        while True:
            cut = np.minimum(longest, self.to_stop_short)
            allowed = np.where(longest < self.to_clear, cut, longest)
            np.minimum.at(allowed, self.earlier, allowed[self.later] + self.gap)
            if np.array_equal(allowed, longest):
                return longest
            longest = allowed

    def useful_delays(self, longest: Times, resume_after: int) -> Times:
        """Return the least that each group must wait, to leave the window or to make way."""
        opens, closes, most = self.opens[self.of], self.closes[self.of], longest[self.of]
        can_leave = (self.starts < closes) & (self.ends > opens) & (self.ends + most > closes)
        wanted = np.where(can_leave, np.minimum(most, closes + resume_after - self.starts), 0)
        delay = -self._least(-wanted)
        while True:
            pushed = np.where(delay > self.to_stop_short, np.maximum(delay, self.to_clear), delay)
            np.maximum.at(pushed, self.later, pushed[self.earlier] - self.gap)
            if np.array_equal(pushed, delay):
                return delay
            delay = pushed

    def slack(self, longest: Times, delay: Times, day_count: int) -> Times:
        """Return how much longer each day's delayed groups could all wait, and push no other."""
        day, earlier, later = self.day, self.earlier, self.later
        spare, is_moved = longest - delay, delay > 0
        blocks = ~is_moved[later] | (day[later] != day[earlier])
        np.minimum.at(spare, earlier[blocks], (self.gap + delay[later] - delay[earlier])[blocks])
        slack = np.zeros(day_count, np.int64)
        slack[day[is_moved]] = spare.max()
        np.minimum.at(slack, day[is_moved], spare[is_moved])
        return slack

    def _least(self, values: Times) -> Times:
        """Return each group's minimum, from a value for each activation."""
        least = np.full(self.of.max() + 1, np.iinfo(np.int64).max)
        np.minimum.at(least, self.of, values)
        return least


def _group_labels(appliances: Mapping[str, Delayable], ties: Sequence[Tie]) -> Labels:
    """Return the group of each activation, appliance after appliance."""
    sizes = [len(each.activations) for each in appliances.values()]
    offsets = dict(zip(appliances, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
    links = []
    for tie in ties:
        x, y = tie.links(appliances[tie.x].activations, appliances[tie.y].activations)
        links.append((x + offsets[tie.x], y + offsets[tie.y]))
    return component_labels(sum(sizes), links)
