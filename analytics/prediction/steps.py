"""A house as series of equal steps, split by time into a training part and a test part."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..model import clock
from ..model.arrays import Mask, Watts
from ..model.days import FIRST_MONDAY, all_days
from ..model.house import House

TRAINING_SHARE = 0.6  # about what the prediction paper uses (Table 1)
# Some appliance must have this many gap-free steps, or scores would be noise.
MIN_TRAINING_STEPS = 50
MIN_SCORED_STEPS = 10


@dataclass(frozen=True)
class Steps:
    """A time axis of `count` equal steps. Those before `split` are the training part."""

    start: int  # the first step's first minute
    step: int  # minutes
    count: int
    split_minute: int  # where the test part begins
    timezone: str

    @classmethod
    def of(cls, house: House, split: date | None = None) -> Steps:
        """Return the steps that cover a house's appliances.

        The test part begins at local midnight on `split`, or by default after TRAINING_SHARE of the
        steps. Raises InputError if that date would leave either part empty.
        """
        channels = [each.channel for each in house.watched]
        first, end = min(each.start for each in channels), max(each.end for each in channels)
        step, zone = house.step, house.timezone
        # Steps begin where the coarsest appliance's rows do.
        rows = (each.start for own in channels for each in own.stretches if each.step == step)
        start = first - (first - next(rows, first)) % step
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
        """The minute after the last step."""
        return self.start + self.count * self.step

    @property
    def split(self) -> int:
        """The index of the first step of the test part."""
        return -((self.start - self.split_minute) // self.step)

    @property
    def minutes(self) -> NDArray[np.int64]:
        """The minute at which each step begins."""
        return np.arange(self.start, self.end, self.step)

    @cached_property
    def minute_of_week(self) -> NDArray[np.int16]:
        """The local time of each step, in minutes since Monday 00:00."""
        local = clock.wall_minutes(self.minutes, self.timezone)
        since_monday = local - FIRST_MONDAY * clock.MINUTES_A_DAY
        return (since_monday % (7 * clock.MINUTES_A_DAY)).astype(np.int16)

    @cached_property
    def minute_of_day(self) -> NDArray[np.int16]:
        """The local time of each step, in minutes since midnight."""
        return self.minute_of_week % clock.MINUTES_A_DAY

    def covering(self, start: int, end: int, before: int = 0, after: int = 0) -> Steps:
        """Return the steps that overlap the minutes `start` to `end`, aligned with these ones.

        `before` and `after` add that many steps at each side.
        """
        first = start - (start - self.start) % self.step - before * self.step
        return replace(self, start=first, count=-((first - end) // self.step) + after)

    def watts(self, house: House, key: str) -> Watts:
        """Return a channel's mean watts in each step, or NaN where under half of it is known.

        So is a step inside a longer row. A channel that the house lacks is NaN throughout.
        """
        if key not in house.usage.keys:
            return np.full(self.count, np.nan, np.float32)
        # A total that is always coarser than the loads still says something of them.
        step = max(self.step, house[key].channel.step if house[key] in house.mains else 1)
        watts = house.readings.resolved(key, self.start, self.end, step)
        if self.step == 1:
            return watts
        rows = watts.reshape(self.count, self.step)
        known = np.count_nonzero(~np.isnan(rows), axis=1)
        means = np.nansum(rows, axis=1, dtype=np.float64) / known.clip(1)
        return np.where(2 * known >= self.step, means, np.nan).astype(np.float32)

    def learnable_watts(self, house: House, key: str) -> Watts:
        """Return `watts` with event days unknown, so that no model is fitted or scored on them."""
        watts, event_days = self.watts(house, key), all_days(house)[house.is_event_day]
        watts = watts.copy() if len(event_days) else watts
        for day in event_days.tolist():
            start, end = (clock.day_start(each, self.timezone) for each in (day, day + 1))
            first, stop = (start - self.start) // self.step, -((self.start - end) // self.step)
            watts[max(first, 0) : max(stop, 0)] = np.nan
        return watts


@dataclass(frozen=True, eq=False)
class States:
    """Whether one appliance is on, and known, at each step. An unknown step is not on."""

    on: Mask
    known: Mask

    @classmethod
    def of(cls, watts: Watts, threshold_w: float) -> States:
        """Return the states of a series of watts: on above `threshold_w`, and unknown at NaN."""
        return cls(watts > np.float32(threshold_w), ~np.isnan(watts))

    def truth(self, horizon: int) -> Mask:
        """Return, for each step t, whether it is on in any of the steps t + 1 to t + horizon."""
        return any_ahead(self.on, horizon, beyond=False)

    def whole_window(self, m: int) -> Mask:
        """Return, for each step, whether all of the m steps that end there are known."""
        return self.known & ~any_behind(~self.known, m - 1, beyond=True)

    def scored(self, m: int, horizon: int) -> Mask:
        """Return, for each step, whether its window of m steps and its horizon are all known."""
        return self.whole_window(m) & ~any_ahead(~self.known, horizon, beyond=True)

    def trainable(self, m: int, horizon: int, end: int) -> Mask:
        """Return `scored`, less the steps whose horizon reaches step `end` or beyond."""
        scored = self.scored(m, horizon)
        scored[max(end - horizon, 0) :] = False
        return scored


def any_ahead(mask: Mask, steps: int, beyond: bool) -> Mask:
    """Return, for each step, whether `mask` is True in any of the next `steps` steps.

    `beyond` is the value assumed past the end of the array.
    """
    return _any_of(np.concatenate([mask, np.full(steps, beyond)])[1:], steps)


def any_behind(mask: Mask, steps: int, beyond: bool) -> Mask:
    """Return, for each step, whether `mask` is True in any of the previous `steps` steps.

    `beyond` is the value assumed before the start of the array.
    """
    return _any_of(np.concatenate([np.full(steps, beyond), mask])[:-1], steps)


def _any_of(mask: Mask, length: int) -> Mask:
    """A rolling `any` over `length` values, in log2(length) passes."""
    if length == 0:
        return np.zeros(len(mask) + 1, np.bool_)
    reach = 1
    while reach < length:
        more = min(reach, length - reach)
        mask, reach = mask[:-more] | mask[more:], reach + more
    return mask


def why_too_short(states: dict[str, States], steps: Steps, m: int) -> str:
    """Return a message saying why no appliance can be predicted, or "" if one can.

    `states` holds each appliance's by key, and `m` is the window and horizon in steps.
    """
    if not states:
        return "There is nothing to predict: every channel is a mains total."
    for each in states.values():
        trainable = np.count_nonzero(each.trainable(m, m, steps.split))
        scored = np.count_nonzero(each.scored(m, m)[steps.split :])
        if trainable >= MIN_TRAINING_STEPS and scored >= MIN_SCORED_STEPS:
            return ""
    split = clock.to_local(steps.split_minute, steps.timezone)
    return (
        f"The record is too short for prediction: no appliance has {MIN_TRAINING_STEPS} gap-free "
        f"{steps.step}-minute steps to learn from before the split ({split:%Y-%m-%d %H:%M}) and "
        f"{MIN_SCORED_STEPS} to score after it. Add data or move the split."
    )
