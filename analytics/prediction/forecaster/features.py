"""The forecaster's features. Each looks only backwards, by at most `lookback_steps`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...model.arrays import Mask, Watts
from ...model.clock import MINUTES_A_DAY
from ...model.spans import true_spans
from ..steps import States, Steps, any_behind

Rows = NDArray[np.int64]  # indices of steps, rising

# Stored trees were fitted on features made with these values, and need retraining if one changes.
_LOOKBACK_DAYS = 3  # enough for a few cycles of an appliance that runs daily
_MIN_LOOKBACK_STEPS = 200  # so that coarse data still has several spells in view
_BRIDGED_STEPS = 30  # a spell is taken to go on this far into a gap, so dropouts do not end it
_PAUSE_STEPS = 15  # an activation outlasts this many steps off, as in a washer's soak
_SPELLS = 6  # past spells in view: three whole cycles
_JUMP_SHARE = 0.25  # a jump is a change of over this share of the lower power,
_JUMP_THRESHOLDS = 0.5  # and of this many on/off thresholds, which leaves out standby noise
_CLOCK_MINUTES = 10  # the time of day is rounded, so that trees cannot memorise single minutes
_RECENT_STEPS = 5  # of power, whose median shows a spike
_TREND_STEPS = 10  # over which a slow rise or fall shows
_IDLE_TIMES = 4  # the appliance used last may be a fridge, so the next few count too


class FeatureGroup(StrEnum):
    """What a feature describes. Importances are summed by group, and shown by these values."""

    POWER = "its power"
    DURATION = "time on or off"
    TIME = "the clock"
    ACTIVITY = "recent activity"
    OTHER = "another appliance"
    MAINS = "the mains"


FeatureSource = tuple[FeatureGroup, str]  # with the appliance's key for OTHER, and else ""
_Columns = Iterator[tuple[FeatureSource, ArrayLike]]


def lookback_steps(step: int) -> int:
    """Return the greatest age, in steps of `step` minutes, that a feature can tell apart."""
    return max(_LOOKBACK_DAYS * MINUTES_A_DAY // step, _MIN_LOOKBACK_STEPS)


def warm_up_steps(step: int) -> int:
    """Return how many earlier steps to read, for features equal to those of the whole record."""
    return lookback_steps(step) + 4 * _BRIDGED_STEPS  # with room for gaps, pauses and lags


@dataclass(frozen=True, eq=False)
class ChannelSeries:
    """One channel's watts and state at each step, and the steps at which they changed."""

    watts: Watts
    threshold_w: float
    states: States
    switches: Rows  # on and off by turns
    starts: Rows  # of activations
    jumps: Rows  # in power

    @classmethod
    def of(cls, watts: Watts, threshold_w: float) -> ChannelSeries:
        """Find the changes in a series of watts, which is on above `threshold_w`."""
        states = States.of(watts, threshold_w)
        on = states.on.copy()
        for first, last in zip(*true_spans(~states.known), strict=True):
            on[first : min(last, first + _BRIDGED_STEPS)] = first and on[first - 1]
        ons, offs = true_spans(on)
        pauses = ons - np.append(-_PAUSE_STEPS - 1, offs[:-1])[: len(ons)]
        noise = np.float32(threshold_w * _JUMP_THRESHOLDS)
        least_jump = np.maximum(np.minimum(watts[1:], watts[:-1]) * _JUMP_SHARE, noise)
        jumps = np.flatnonzero(np.abs(np.diff(watts)) > least_jump) + 1
        switches = np.column_stack([ons, offs]).ravel()
        return cls(watts, threshold_w, states, switches, ons[pauses > _PAUSE_STEPS], jumps)

    def at(self, rows: Rows) -> Watts:
        """Return the watts at these steps. One outside the series gets the nearest end's."""
        return self.watts.take(rows, mode="clip")


@dataclass(frozen=True, eq=False)
class Features:
    """The channels that one estimator may see, from which its features are computed on demand."""

    steps: Steps
    own: ChannelSeries | None  # None with a failed sensor
    related: Mapping[str, ChannelSeries]
    mains: tuple[ChannelSeries, ...] = ()

    def matrix(self, rows: Rows) -> NDArray[np.float32]:
        """Return the features at these steps, in shape (rows, features)."""
        return np.array([column for _, column in self._columns(rows)], np.float32).T

    def sources(self) -> list[FeatureSource]:
        """Return what each column of `matrix` describes."""
        return [source for source, _ in self._columns(np.zeros(1, np.int64))]

    def active_steps(self) -> Mask:
        """Return, for each step, whether its prediction may differ much from the one before."""
        changed = np.zeros(self.steps.count + 1, np.bool_)
        for each in self.related.values():
            changed[each.switches] = True
        for each in self.mains:
            changed[each.jumps] = True
        if self.own is None:
            return changed[:-1]
        on = self.own.states.on
        return changed[:-1] | on | any_behind(on, _PAUSE_STEPS, beyond=False)

    def _columns(self, rows: Rows) -> _Columns:
        """Stored trees know their features by position, so this order is a stored format."""

        def group(name: FeatureGroup, columns: Iterator[ArrayLike]) -> _Columns:
            return (((name, ""), each) for each in columns)

        yield from group(FeatureGroup.TIME, self._calendar(rows))
        if self.own:
            ages = self._ages(self.own.switches, rows, _SPELLS + 1)
            yield from group(FeatureGroup.POWER, self._recent_power(self.own, rows))
            yield from group(FeatureGroup.DURATION, self._durations(self.own, rows, ages))
            yield from group(FeatureGroup.POWER, self._cycle_power(self.own, rows, ages))
        yield from self._related(rows)
        for mains in self.mains:
            metered = sum(np.nan_to_num(each.at(rows)) for each in self.related.values())
            yield (FeatureGroup.MAINS, ""), mains.at(rows) - metered
            yield from group(FeatureGroup.MAINS, self._recent_power(mains, rows))

    def _calendar(self, rows: Rows) -> Iterator[ArrayLike]:
        """The time of day, and whether it is the weekend."""
        yield self.steps.minute_of_day[rows] // _CLOCK_MINUTES
        yield self.steps.minute_of_week[rows] >= 5 * MINUTES_A_DAY

    def _recent_power(self, channel: ChannelSeries, rows: Rows) -> Iterator[ArrayLike]:
        """Lagged watts and their differences, then the timing of the last three jumps."""
        now, *before = (channel.at(rows - lag) for lag in range(_RECENT_STEPS))
        yield from (now, before[0], before[0] - before[1])
        yield from (now - each for each in (*before, channel.at(rows - _TREND_STEPS)))
        yield now - np.sort([now, *before], axis=0)[_RECENT_STEPS // 2]
        ages = self._ages(channel.jumps, rows, 3)
        yield from (ages[0], ages[1] - ages[0], ages[2] - ages[1])
        yield now - channel.at(rows - ages[0] - 1)

    def _durations(self, own: ChannelSeries, rows: Rows, ages: Rows) -> Iterator[ArrayLike]:
        """The present spell's age, alone and against earlier spells, then the activation's."""
        age, spells = ages[0], np.diff(ages, axis=0)
        alike = spells[1::2]  # the three earlier spells in the present state
        sign = np.where(own.states.on[rows], -1, 1)
        yield from (age, sign * (age + 1), *spells[:4])
        yield from (age - alike[0], age - alike[1], age - np.sort(alike, axis=0)[1])
        yield self._ages(own.starts, rows, 1)[0]

    def _cycle_power(self, own: ChannelSeries, rows: Rows, ages: Rows) -> Iterator[ArrayLike]:
        """Watts around the last switch, and what came next at this point of the last cycle."""
        # Part-filled steps at the ends of a spell tell when, within the step, it switched.
        yield from (own.at(rows - ages[0]), own.at(rows - ages[0] - 1))
        now, cycle_ago = own.at(rows), rows - (ages[2] - ages[0]).clip(1)
        yield own.at(cycle_ago + 1) - now
        yield own.at(cycle_ago + 1) - own.at(cycle_ago)
        yield own.at(rows - ages[1] - 2) - now  # how the last spell in this state ended

    def _related(self, rows: Rows) -> _Columns:
        """Each related appliance's watts and spell age, then the shortest of their idle times."""
        idle = [np.full(len(rows), lookback_steps(self.steps.step))]
        for key, other in self.related.items():
            [age], on = self._ages(other.switches, rows, 1), other.states.on[rows]
            idle.append(age * ~on)
            # Standby power drifts with the seasons, and trees would read the date from it.
            yield (FeatureGroup.OTHER, key), other.at(rows) * on
            yield (FeatureGroup.OTHER, key), np.where(on, -1 - age, age)
        for each in np.sort(idle, axis=0)[:_IDLE_TIMES]:
            yield (FeatureGroup.ACTIVITY, ""), each

    def _ages(self, events: Rows, rows: Rows, count: int) -> Rows:
        """Steps since each of the last `count` events, newest first, in shape (count, rows)."""
        lookback = lookback_steps(self.steps.step)
        padded = np.concatenate([np.full(count, -lookback), events])
        latest = np.searchsorted(events, rows, side="right") + count - 1
        return np.minimum(rows - padded[latest - np.arange(count)[:, np.newaxis]], lookback)
