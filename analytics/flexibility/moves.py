"""Delays and pauses, as changes to an appliance's minutes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..associations.activations import Timing
from ..model.arrays import Floats, ratio
from ..model.spans import Spans, Times
from .frames import Frames
from .plan import SLOT, Class
from .record import Record
from .schedule import Queue, schedule
from .ties import Tie
from .valleys import fill, pour, stagger

MAKE_UP_MINUTES = 6 * 60  # after the window; the shortest frame has seven hours left


@dataclass(frozen=True, eq=False)
class Move:
    """The watts added at each of some minutes, which may repeat. Load taken away is negative."""

    minutes: Times
    watts: Floats
    waits: Times  # the length of each delay or pause


def delayed(
    frames: Frames, team: Mapping[str, Class], ties: Sequence[Tie], rest: int | None, load: Floats
) -> dict[str, Move]:
    """Start activations later. One that is linked to an appliance outside the team stays.

    They wait for `rest` minutes past the window or, with None, for a valley in `load`.
    """
    record = frames.record
    limits = {key: 0 for tie in ties for key in sorted(tie.pair)}
    limits |= {key: each.minutes for key, each in team.items()}
    queues = {key: _queue(record, key, limit) for key, limit in limits.items()}
    earliest = schedule(queues, ties, frames.spans, frames.windows, rest or 0)
    runs = {key: _Runs.of(record, key, queues[key], earliest.delays[key]) for key in team}
    longer = np.zeros(len(frames), np.int64)
    if rest is None:
        left = np.sum([frames.share(each.minutes, each.watts) for each in runs.values()], axis=0)
        back = np.sum([frames.share(each.reached(0), each.watts) for each in runs.values()], axis=0)
        longer = SLOT * stagger(load - left.sum(axis=0), back, earliest.slack // SLOT)
    return {
        key: each.move(longer[frames.spans.latest(each.spans.starts)[0]])
        for key, each in runs.items()
    }


@dataclass(frozen=True, eq=False)
class _Runs:
    """An appliance's activations that are delayed."""

    spans: Spans
    waits: Times
    minutes: Times  # all of theirs, like the watts
    watts: Floats

    @classmethod
    def of(cls, record: Record, key: str, queue: Queue, delays: Times) -> "_Runs":
        spans = queue.activations.only(delays > 0)
        watts = np.nan_to_num(record.draw(key).at(minutes := spans.minutes()))
        return cls(spans, delays[delays > 0], minutes, watts.astype(np.float64))

    def reached(self, longer: Times | int) -> Times:
        return self.minutes + np.repeat(self.waits + longer, self.spans.lengths)

    def move(self, longer: Times) -> Move:
        minutes = np.append(self.minutes, self.reached(longer))
        return Move(minutes, np.append(-self.watts, self.watts), self.waits + longer)


def _queue(record: Record, key: str, limit: int) -> Queue:
    """Nothing is moved into a silence long enough to hide an activation, or off the record."""
    house, timing = record.house, Timing()
    spans, unknown = record.activity.activations(key, timing), record.activity.unknown[key]
    walls = np.append(unknown.starts[unknown.lengths > timing.pause], house.end)
    return Queue(spans, np.minimum(limit, walls[np.searchsorted(walls, spans.ends)] - spans.ends))


def paused(
    frames: Frames, team: Mapping[str, Class], rest: int | None, load: Floats
) -> dict[str, Move]:
    """Switch off together for the last part of each window, and catch up after it.

    An earlier pause would be made up inside the window. Catching up uses only the room under an
    appliance's full power, and a pause is cut to what that room can make up. It begins at once
    or, with no `rest`, fills the valleys of `load`.
    """
    closes, longest = frames.windows.ends[:, None], min(each.minutes for each in team.values())
    back = closes - 1 - np.arange(min(longest, int(frames.windows.lengths.max(initial=0))))
    after = closes + np.arange(MAKE_UP_MINUTES)
    off = back >= frames.windows.starts[:, None]
    withheld, room = {}, {}
    for key, each in team.items():
        draw = frames.record.draw(key)
        withheld[key] = np.nan_to_num(draw.at(back)).astype(np.float64)
        room[key] = np.fmax(draw.full_watts - draw.at(after), 0).astype(np.float64)
        off &= withheld[key].cumsum(axis=1) * each.made_up / 100 <= room[key].sum(axis=1)[:, None]
    # As watt-minutes summed over the days, which is what is owed.
    level = load[frames.inside.stop :][: MAKE_UP_MINUTES // SLOT] * 1000 * SLOT * len(frames)
    moves = {}
    for key, each in team.items():
        taken = withheld[key] * off
        owed = taken.sum(axis=1) * each.made_up / 100
        halves = room[key].reshape(len(frames), -1, SLOT).sum(axis=2)
        used = pour(level, halves, owed) if rest is None else fill(halves, owed)
        level = level + used.sum(axis=0)
        given = room[key] * ratio(used, halves, empty=0).repeat(SLOT, axis=1)
        moves[key] = Move(
            np.append(back[taken > 0], after[given > 0]),
            np.append(-taken[taken > 0], given[given > 0]),
            off.sum(axis=1)[taken.any(axis=1)],
        )
    return moves
