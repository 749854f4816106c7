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


@dataclass(frozen=True, eq=False)
class Queue:
    """One appliance's activations."""

    activations: Spans
    limits: Times  # the longest that each may be delayed


@dataclass(frozen=True, eq=False)
class Schedule:
    delays: Mapping[str, Times]  # minutes, for each activation of each appliance
    slack: Times  # how much longer all that is delayed in a frame could wait, and push nothing


def components(count: int, links: Sequence[tuple[Times, Times]]) -> NDArray[np.int32]:
    """A label for each of so many things, equal for those that links join."""
    pairs = np.concatenate([np.zeros((2, 0), np.int64), *map(np.stack, links)], axis=1)
    graph = coo_array((np.ones(pairs.shape[1], np.bool_), tuple(pairs)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def schedule(
    queues: Mapping[str, Queue], ties: Sequence[Tie], frames: Spans, windows: Spans, rest: int = 0
) -> Schedule:
    """Nothing leaves the frame in which it began.

    What leaves a window waits for `rest` minutes more, as far as it may.
    """
    sizes = [len(each.activations) for each in queues.values()]
    if not sum(sizes) or not len(frames):
        delays = {key: np.zeros_like(each.limits) for key, each in queues.items()}
        return Schedule(delays, np.zeros(len(frames), np.int64))
    offsets = dict(zip(queues, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
    links = []
    for tie in ties:
        x, y = tie.links(queues[tie.x].activations, queues[tie.y].activations)
        links.append((x + offsets[tie.x], y + offsets[tie.y]))
    group = components(sum(sizes), links)
    starts = np.concatenate([each.activations.starts for each in queues.values()])
    ends = np.concatenate([each.activations.ends for each in queues.values()])
    limits = np.concatenate([each.limits for each in queues.values()])

    first, last = _least(group, starts), -_least(group, -ends)
    day = frames.latest(first)[0]
    room = np.where(day >= 0, frames.ends[day] - last, 0).clip(0)
    opens, closes = windows.starts[day], windows.ends[day]
    # A group that began before the window stops short of it or clears it. Half way would add load.
    short, clear = (opens - last).clip(0), np.where(first < opens, closes - first, 0)

    queue = np.repeat(np.arange(len(sizes)), sizes)
    [at] = (queue[1:] == queue[:-1]).nonzero()
    earlier, later, gap = group[at], group[at + 1], starts[at + 1] - ends[at]

    longest, before = np.minimum(_least(group, limits), room), None
    while not np.array_equal(longest, before):  # type: ignore[arg-type]
        before, longest = longest, np.where(longest < clear, np.minimum(longest, short), longest)
        np.minimum.at(longest, earlier, longest[later] + gap)

    inside = (starts < closes[group]) & (ends > opens[group])
    leaves = inside & (ends + longest[group] > closes[group])
    helps = np.where(leaves, np.minimum(longest[group], closes[group] + rest - starts), 0)
    delay, before = -_least(group, -helps), None
    while not np.array_equal(delay, before):  # type: ignore[arg-type]
        before, delay = delay, np.where(delay > short, np.maximum(delay, clear), delay)
        np.maximum.at(delay, later, delay[earlier] - gap)

    spare, is_moved = longest - delay, delay > 0
    blocks = ~is_moved[later] | (day[later] != day[earlier])
    np.minimum.at(spare, earlier[blocks], (gap + delay[later] - delay[earlier])[blocks])
    slack = np.zeros(len(frames), np.int64)
    slack[day[is_moved]] = spare.max()
    np.minimum.at(slack, day[is_moved], spare[is_moved])
    delays = dict(zip(queues, np.split(delay[group], np.cumsum(sizes)[:-1]), strict=True))
    return Schedule(delays, slack)


def _least(group: NDArray[np.int32], values: Times) -> Times:
    least = np.full(group.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(least, group, values)
    return least
