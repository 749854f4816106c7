"""Load shifting: whole activations start later, so that they leave the event window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..associations.activations import Timing
from ..model.arrays import Floats
from ..model.end_uses import Flexibility
from ..model.spans import Spans, Times
from .plan import SLOT_MINUTES
from .replay_days import ReplayDays
from .schedule import Delayable, schedule
from .ties import Tie
from .valley_filling import stagger


@dataclass(frozen=True, eq=False)
class Shift:
    """What delays do to one appliance's load."""

    minutes: Times  # since 1970; one may be listed twice
    watts: Floats  # added at each of those minutes, and negative where load leaves
    waits: Times  # each delay, in minutes


def shift_load(
    replay_days: ReplayDays,
    appliances: Mapping[str, Flexibility],
    ties: Sequence[Tie],
    resume_after: int | None,
    load_kw: Floats,
) -> dict[str, Shift]:
    """Delay activations out of the window, and return each appliance's change by its key.

    Args:
        replay_days: The days to replay.
        appliances: Those that may be delayed, each with its longest delay.
        ties: Their ties. An activation that is tied to any other appliance's stays where it is.
        resume_after: The minutes past the window's end to wait for, or None to fill valleys.
        load_kw: The average day's 48 slots, in which the valleys are found.
    """
    limits = {key: 0 for tie in ties for key in sorted(tie.pair)}
    limits |= {key: each.minutes for key, each in appliances.items()}
    delayable = {key: _delayable(replay_days, key, limit) for key, limit in limits.items()}
    earliest = schedule(delayable, ties, replay_days.spans, replay_days.windows, resume_after or 0)
    delayed = {
        key: _Delayed.of(replay_days, key, delayable[key].activations, earliest.delays[key])
        for key in appliances
    }
    extra = np.zeros(len(replay_days), np.int64)
    if resume_after is None:
        extra = _delays_to_valleys(replay_days, list(delayed.values()), earliest.slack, load_kw)
    return {
        key: each.change(extra[replay_days.spans.latest(each.activations.starts)[0]])
        for key, each in delayed.items()
    }


@dataclass(frozen=True, eq=False)
class _Delayed:
    """Those of an appliance's activations that are delayed, with the watts of their minutes."""

    activations: Spans
    delays: Times
    minutes: Times
    watts: Floats

    @classmethod
    def of(cls, replay_days: ReplayDays, key: str, activations: Spans, delays: Times) -> _Delayed:
        moved = activations.only(delays > 0)
        minutes = moved.minutes()
        return cls(moved, delays[delays > 0], minutes, replay_days.shiftable_watts(key, minutes))

    def new_minutes(self, extra: Times | int) -> Times:
        return self.minutes + np.repeat(self.delays + extra, self.activations.lengths)

    def change(self, extra: Times) -> Shift:
        minutes = np.append(self.minutes, self.new_minutes(extra))
        return Shift(minutes, np.append(-self.watts, self.watts), self.delays + extra)


def _delayable(replay_days: ReplayDays, key: str, limit: int) -> Delayable:
    """Cut each delay short of the data's end, and of any gap long enough to hide an activation."""
    history, timing = replay_days.history, Timing()
    spans, unknown = history.activity.activations(key, timing), history.activity.unknown[key]
    # One just outside the replay days cannot move, but may hold those that are tied to it.
    days, reach = replay_days.spans, timing.within + 1
    spans = spans.only(days.meets(Spans(spans.starts - reach, spans.ends + reach)))
    gaps = np.append(unknown.starts[unknown.lengths > timing.pause], history.house.end)
    return Delayable(spans, np.minimum(limit, gaps[np.searchsorted(gaps, spans.ends)] - spans.ends))


def _delays_to_valleys(
    replay_days: ReplayDays, delayed: Sequence[_Delayed], slack: Times, load_kw: Floats
) -> Times:
    """Return the further minutes that each day's delayed load waits, to reach a valley."""

    def in_average_day(minutes: Times, watts: Floats) -> Floats:
        return replay_days.kw(replay_days.kwh(minutes, watts)) / len(replay_days)

    removed = np.sum([in_average_day(each.minutes, each.watts) for each in delayed], axis=0)
    added = np.sum([in_average_day(each.new_minutes(0), each.watts) for each in delayed], axis=0)
    return SLOT_MINUTES * stagger(load_kw - removed.sum(axis=0), added, slack // SLOT_MINUTES)
