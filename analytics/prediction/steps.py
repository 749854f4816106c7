"""A house in its own step, split by time: what is on, what the truth is, and what is scored."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..model import clock
from ..model.grid import Watts
from ..model.house import House

Mask = NDArray[np.bool_]
TRAINING_SHARE = 0.6
MIN_TRAINING_STEPS = 50
MIN_SCORED_STEPS = 10


@dataclass(frozen=True)
class Steps:
    """An unbroken run of steps. Those before `split` train, and the rest are scored."""

    start: int  # the first step's first minute
    step: int  # minutes
    count: int
    split_minute: int
    timezone: str

    @classmethod
    def of(cls, house: House, split: date | None = None) -> "Steps":
        channels = [each.channel for each in house.mined or house.appliances]
        first, end = min(each.start for each in channels), max(each.end for each in channels)
        step, zone = house.step, house.timezone
        # Steps begin where the coarsest appliance's rows do.
        start = first - (first - max(channels, key=lambda each: each.step).start) % step
        count = -((start - end) // step)
        if split is None:
            return cls(start, step, count, start + int(count * TRAINING_SHARE) * step, zone)
        days = clock.day_of(first, zone), clock.day_of(end - 1, zone)
        if not days[0] < clock.to_day(split) <= days[1]:
            raise InputError(
                f"The split, {split}, must fall after the first day of data and no later than the "
                f"last. The data runs from {clock.to_date(days[0])} to {clock.to_date(days[1])}."
            )
        return cls(start, step, count, clock.day_start(clock.to_day(split), zone), zone)

    @property
    def end(self) -> int:
        return self.start + self.count * self.step

    @property
    def split(self) -> int:
        """The first step that begins at or after the split."""
        return -((self.start - self.split_minute) // self.step)

    @property
    def minutes(self) -> NDArray[np.int64]:
        return np.arange(self.start, self.end, self.step)

    @cached_property
    def minute_of_week(self) -> NDArray[np.int16]:
        """Local time at each step, counted from Monday 00:00."""
        since_monday = clock.wall_minutes(self.minutes, self.timezone) + 3 * clock.MINUTES_A_DAY
        return (since_monday % (7 * clock.MINUTES_A_DAY)).astype(np.int16)

    @cached_property
    def minute_of_day(self) -> NDArray[np.int16]:
        return self.minute_of_week % clock.MINUTES_A_DAY

    def covering(self, start: int, end: int, before: int = 0, after: int = 0) -> "Steps":
        """The steps of this grid that touch a span of minutes, and some more on either side."""
        first = start - (start - self.start) % self.step - before * self.step
        return replace(self, start=first, count=-((first - end) // self.step) + after)

    def watts(self, house: House, key: str) -> Watts:
        """Mean watts in each step of which at least half is known."""
        if key not in house.usage.keys:
            return np.full(self.count, np.nan, np.float32)
        watts = house.watts(key, self.start, self.end)
        if self.step == 1:
            return watts
        rows = watts.reshape(self.count, self.step)
        known = np.count_nonzero(~np.isnan(rows), axis=1)
        means = np.nansum(rows, axis=1, dtype=np.float64) / known.clip(1)
        return np.where(2 * known >= self.step, means, np.nan).astype(np.float32)


@dataclass(frozen=True, eq=False)
class States:
    """One appliance at each step. An unknown step is not on."""

    on: Mask
    known: Mask

    @classmethod
    def of(cls, watts: Watts, threshold_w: float) -> "States":
        return cls(watts > np.float32(threshold_w), ~np.isnan(watts))

    def truth(self, horizon: int) -> Mask:
        """On in any of the steps t + 1 to t + horizon."""
        return any_ahead(self.on, horizon, beyond=False)

    def whole_window(self, m: int) -> Mask:
        """Known in all of the m steps that end at t."""
        return self.known & ~any_behind(~self.known, m - 1, beyond=True)

    def scored(self, m: int, horizon: int) -> Mask:
        """Known in the whole window and the whole horizon."""
        return self.whole_window(m) & ~any_ahead(~self.known, horizon, beyond=True)

    def learnable(self, m: int, horizon: int, end: int) -> Mask:
        """The scored steps whose truth is settled before step `end`."""
        scored = self.scored(m, horizon)
        scored[max(end - horizon, 0) :] = False
        return scored


def any_ahead(mask: Mask, steps: int, beyond: bool) -> Mask:
    """Whether any of the next few steps is True. `beyond` stands for those past the end."""
    return _any_of(np.concatenate([mask, np.full(steps, beyond)])[1:], steps)


def any_behind(mask: Mask, steps: int, beyond: bool) -> Mask:
    """The same for the steps before."""
    return _any_of(np.concatenate([np.full(steps, beyond), mask])[:-1], steps)


def _any_of(mask: Mask, length: int) -> Mask:
    """Whether each run of this length holds a True, by doubling the reach."""
    if length == 0:
        return np.zeros(len(mask) + 1, np.bool_)
    reach = 1
    while reach < length:
        more = min(reach, length - reach)
        mask, reach = mask[:-more] | mask[more:], reach + more
    return mask


def why_too_short(states: dict[str, States], steps: Steps, m: int) -> str:
    """The reason that nothing can be predicted, or an empty string."""
    if not states:
        return "There is nothing to predict: every channel is a mains total."
    for each in states.values():
        if (
            np.count_nonzero(each.learnable(m, m, steps.split)) >= MIN_TRAINING_STEPS
            and np.count_nonzero(each.scored(m, m)[steps.split :]) >= MIN_SCORED_STEPS
        ):
            return ""
    split = clock.to_local(steps.split_minute, steps.timezone)
    return (
        f"The record is too short for prediction: no appliance has {MIN_TRAINING_STEPS} gap-free "
        f"{steps.step}-minute steps to learn from before the split ({split:%Y-%m-%d %H:%M}) and "
        f"{MIN_SCORED_STEPS} to score after it. Add data or move the split."
    )
