"""The forecaster's inputs. Each looks back from its step, by at most `memory` steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ..model.clock import MINUTES_A_DAY
from ..model.grid import Watts, stretches
from .steps import Mask, States, Steps, any_behind

Rows = NDArray[np.int64]
Column = np.typing.ArrayLike
_BRIDGED = 30  # steps of a gap over which a spell is taken to go on
_PAUSE = 15  # steps off that do not end an activation
_SPELLS = 6


class Cue(StrEnum):
    POWER = "its power"
    DURATION = "time on or off"
    TIME = "the clock"
    ACTIVITY = "recent activity"
    OTHER = "another appliance"
    MAINS = "the mains"


Source = tuple[Cue, str]  # with the appliance's key, for Cue.OTHER


def memory(step: int) -> int:
    return max(3 * MINUTES_A_DAY // step, 200)


def history(step: int) -> int:
    """How many earlier steps must be read for a step's inputs to be those of the whole record."""
    return memory(step) + 4 * _BRIDGED


@dataclass(frozen=True, eq=False)
class Track:
    """One channel, with the steps at which something happened."""

    watts: Watts
    states: States
    switches: Rows  # on and off by turns
    starts: Rows  # of activations
    jumps: Rows  # in power

    @classmethod
    def of(cls, watts: Watts, threshold_w: float) -> "Track":
        states = States.of(watts, threshold_w)
        on = states.on.copy()
        for first, last in zip(*stretches(~states.known), strict=True):
            on[first : min(last, first + _BRIDGED)] = first and on[first - 1]
        ons, offs = stretches(on)
        starts = ons[ons - np.append(-_PAUSE - 1, offs[:-1])[: len(ons)] > _PAUSE]
        level = np.maximum(np.minimum(watts[1:], watts[:-1]) / 4, np.float32(threshold_w / 2))
        jumps = np.flatnonzero(np.abs(np.diff(watts)) > level) + 1
        return cls(watts, states, np.column_stack([ons, offs]).ravel(), starts, jumps)

    def at(self, rows: Rows) -> Watts:
        return self.watts.take(rows, mode="clip")


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that one forecast may see. With a failed sensor, `own` is None."""

    steps: Steps
    own: Track | None
    others: Mapping[str, Track]
    mains: tuple[Track, ...] = ()

    def table(self, rows: Rows) -> NDArray[np.float32]:
        columns = [column for _, column in self._columns(rows)]
        return np.array(columns, np.float32).T

    def sources(self) -> list[Source]:
        return [source for source, _ in self._columns(np.zeros(1, np.int64))]

    def eventful(self) -> Mask:
        """The steps at which a forecast may differ much from the one before."""
        found = np.zeros(self.steps.count + 1, np.bool_)
        for each in self.others.values():
            found[each.switches] = True
        for each in self.mains:
            found[each.jumps] = True
        if self.own is None:
            return found[:-1]
        on = self.own.states.on
        return found[:-1] | on | any_behind(on, _PAUSE, beyond=False)

    def _columns(self, rows: Rows) -> Iterator[tuple[Source, Column]]:
        day = self.steps.minute_of_day[rows]
        yield (Cue.TIME, ""), day // 10
        yield (Cue.TIME, ""), self.steps.minute_of_week[rows] >= 5 * MINUTES_A_DAY
        if self.own:
            yield from (((Cue.POWER, ""), each) for each in self._power(self.own, rows))
            yield from self._durations(self.own, rows)
        idle = [np.full(len(rows), memory(self.steps.step))]
        for key, other in self.others.items():
            [age], watts = self._ages(other.switches, rows, 1), other.at(rows)
            on = other.states.on[rows]
            idle.append(age * ~on)
            # Standby power drifts with the seasons, and trees would read the date from it.
            yield (Cue.OTHER, key), watts * on
            yield (Cue.OTHER, key), np.where(on, -1 - age, age)
        # The very latest may be a fridge, so the next two count as well.
        for each in np.sort(idle, axis=0)[:4]:
            yield (Cue.ACTIVITY, ""), each
        for mains in self.mains:
            metered = sum(np.nan_to_num(each.at(rows)) for each in self.others.values())
            yield (Cue.MAINS, ""), mains.at(rows) - metered
            yield from (((Cue.MAINS, ""), each) for each in self._power(mains, rows))

    def _power(self, track: Track, rows: Rows) -> Iterator[Column]:
        now, *before = (track.at(rows - lag) for lag in range(5))
        yield from (now, before[0], before[0] - before[1])
        yield from (now - each for each in (*before, track.at(rows - 10)))
        yield now - np.sort([now, *before], axis=0)[2]
        ages = self._ages(track.jumps, rows, 3)
        yield from (ages[0], ages[1] - ages[0], ages[2] - ages[1])
        yield now - track.at(rows - ages[0] - 1)

    def _durations(self, own: Track, rows: Rows) -> Iterator[tuple[Source, Column]]:
        ages = self._ages(own.switches, rows, _SPELLS + 1)
        age, spells = ages[0], np.diff(ages, axis=0)
        alike = spells[1::2]  # earlier spells of the present state
        sign = np.where(own.states.on[rows], -1, 1)
        durations = (age, sign * (age + 1), *spells[:4], age - alike[0], age - alike[1])
        activation = self._ages(own.starts, rows, 1)[0]
        for each in (*durations, age - np.sort(alike, axis=0)[1], activation):
            yield (Cue.DURATION, ""), each
        # Part-filled steps at the ends of a spell tell when, within the step, it switched.
        for each in (own.at(rows - age), own.at(rows - age - 1)):
            yield (Cue.POWER, ""), each
        now, then = own.at(rows), rows - (ages[2] - age).clip(1)  # the same point of the last cycle
        yield (Cue.POWER, ""), own.at(then + 1) - now
        yield (Cue.POWER, ""), own.at(then + 1) - own.at(then)
        yield (Cue.POWER, ""), own.at(rows - ages[1] - 2) - now  # how the last like spell ended

    def _ages(self, events: Rows, rows: Rows, count: int) -> Rows:
        """Steps since each of the latest few events, up to the memory's length."""
        longest = memory(self.steps.step)
        padded = np.concatenate([np.full(count, -longest), events])
        latest = np.searchsorted(events, rows, side="right") + count - 1
        return np.minimum(rows - padded[latest - np.arange(count)[:, np.newaxis]], longest)
