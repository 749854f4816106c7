"""Delays and pauses, as changes to an appliance's minutes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analytics.associations.activations import Times, Timing
from analytics.associations.measures import Floats
from analytics.flexibility.frames import Frames
from analytics.flexibility.plan import Class
from analytics.flexibility.record import Record
from analytics.flexibility.schedule import Queue, schedule
from analytics.flexibility.ties import Tie

MAKE_UP_MINUTES = 6 * 60  # after the window; the shortest frame has seven hours left


@dataclass(frozen=True, eq=False)
class Move:
    """The watts added at each of some minutes, which may repeat. Load taken away is negative."""

    minutes: Times
    watts: Floats
    waits: Times  # the length of each delay or pause


def delayed(
    frames: Frames, team: Mapping[str, Class], ties: Sequence[Tie], rest: int
) -> dict[str, Move]:
    """Start activations later. One that is linked to an appliance outside the team stays."""
    record = frames.record
    limits = {key: 0 for tie in ties for key in sorted(tie.pair)}
    limits |= {key: each.minutes for key, each in team.items()}
    queues = {key: _queue(record, key, limit) for key, limit in limits.items()}
    delays = schedule(queues, ties, frames.spans, frames.windows, rest)
    moves = {}
    for key in team:
        moved = delays[key] > 0
        spans, waits = queues[key].activations.only(moved), delays[key][moved]
        left = spans.minutes()
        watts = np.nan_to_num(record.draw(key).at(left)).astype(np.float64)
        reached = left + np.repeat(waits, spans.lengths)
        moves[key] = Move(np.append(left, reached), np.append(-watts, watts), waits)
    return moves


def _queue(record: Record, key: str, limit: int) -> Queue:
    """Nothing is moved into a silence long enough to hide an activation, or off the record."""
    house, timing = record.house, Timing()
    spans, unknown = record.activity.activations(key, timing), record.activity.unknown[key]
    walls = np.append(unknown.starts[unknown.lengths > timing.pause], house.end)
    return Queue(spans, np.minimum(limit, walls[np.searchsorted(walls, spans.ends)] - spans.ends))


def paused(frames: Frames, team: Mapping[str, Class]) -> dict[str, Move]:
    """Switch off together for the last part of each window, and catch up as soon as it closes.

    An earlier pause would be made up inside the window. Catching up uses only the room under an
    appliance's full power, and a pause is cut to what that room can make up.
    """
    closes, longest = frames.windows.ends[:, None], min(each.minutes for each in team.values())
    back = closes - 1 - np.arange(min(longest, int(frames.windows.lengths.max(initial=0))))
    after = closes + np.arange(MAKE_UP_MINUTES)
    off = back >= frames.windows.starts[:, None]
    withheld, room = {}, {}
    for key, each in team.items():
        draw = frames.record.draw(key)
        withheld[key] = np.nan_to_num(draw.at(back)).astype(np.float64)
        room[key] = np.fmax(draw.full_watts - draw.at(after), 0).cumsum(axis=1, dtype=np.float64)
        off &= withheld[key].cumsum(axis=1) * each.made_up / 100 <= room[key][:, -1:]
    moves = {}
    for key, each in team.items():
        taken = withheld[key] * off
        owed = taken.sum(axis=1, keepdims=True) * each.made_up / 100
        given = np.diff(np.minimum(room[key], owed), axis=1, prepend=0)
        moves[key] = Move(
            np.append(back[taken > 0], after[given > 0]),
            np.append(-taken[taken > 0], given[given > 0]),
            off.sum(axis=1)[taken.any(axis=1)],
        )
    return moves
