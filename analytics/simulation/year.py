"""One simulated household's year by the local clock, and generators of random use within it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model import clock
from ..model.arrays import Mask, Watts
from ..model.clock import MINUTES_A_DAY
from ..model.days import weekdays

FIRST_DAY = clock.to_day(date(2025, 1, 1))
DAYS = 365
MINUTES = DAYS * MINUTES_A_DAY
DAY = np.arange(DAYS)
WEEKEND = weekdays(FIRST_DAY + DAY) > 5
WINTER = np.cos((DAY + 10) * 2 * np.pi / DAYS)  # 1 on the shortest day, -1 on the longest

Numbers = NDArray[np.floating] | float


@dataclass(frozen=True)
class Uses:
    """When something is used: each use's first minute of the year, and its length in minutes."""

    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def __add__(self, other: Uses) -> Uses:
        return Uses(np.r_[self.starts, other.starts], np.r_[self.lengths, other.lengths])

    def where(self, keep: Mask) -> Uses:
        """Return the uses that a mask selects."""
        return Uses(self.starts[keep], self.lengths[keep])


@dataclass(frozen=True)
class Year:
    """A household's random generator and holiday. `Numbers` are one value, or one for each day."""

    rng: np.random.Generator
    holiday: range  # days of the year with nobody at home

    @cached_property
    def home(self) -> Mask:
        """Whether anyone is at home, for each day."""
        return ~np.isin(DAY, self.holiday)

    @cached_property
    def outside_c(self) -> NDArray[np.float64]:
        """Each day's mean outdoor temperature, apart from heat waves."""
        return 10.5 - 7 * np.roll(WINTER, 28) + 2.5 * self.drift(DAYS // 5, DAYS)

    def daily(self, chance: Numbers, hour: Numbers, spread: float, minutes: Numbers) -> Uses:
        """Return a use of about `minutes`, with this `chance` on each day at home.

        It starts at about the clock `hour`, with a standard deviation of `spread` hours.
        """
        starts = DAY * MINUTES_A_DAY + 60 * self.rng.normal(hour, spread, DAYS)
        uses = Uses(starts.astype(np.int64), self._about(minutes, DAYS))
        return uses.where(self.home & (self.rng.random(DAYS) < chance))

    def during(self, uses: Uses, chance: float, within: int = 1, minutes: float = 0) -> Uses:
        """Return uses that join each of `uses` with this `chance`, `within` minutes of its start.

        Each lasts for about `minutes`, or by default until the other ends.
        """
        count = len(uses.starts)
        delays = self.rng.integers(within, size=count)
        lengths = self._about(minutes, count) if minutes else (uses.lengths - delays).clip(1)
        return Uses(uses.starts + delays, lengths).where(self.rng.random(count) < chance)

    def after(self, uses: Uses, chance: float, within: int, minutes: float) -> Uses:
        """Return uses that follow each of `uses` with this `chance`, `within` minutes of it."""
        return self.during(Uses(uses.starts + uses.lengths, uses.lengths), chance, within, minutes)

    def cycling(self, period: float, duty: Numbers) -> Uses:
        """Return a thermostat's cycles of about `period` minutes, on for the share `duty`."""
        periods = self._about(period, int(1.1 * MINUTES / period), spread=0.12)
        starts = np.cumsum(periods)
        starts = starts[starts < MINUTES]
        share = np.broadcast_to(duty, DAYS)[starts // MINUTES_A_DAY]
        uses = Uses(starts, (periods[: len(starts)] * share).astype(np.int64))
        return uses.where(uses.lengths > 0)

    def trace(
        self, uses: Uses, shape: Sequence[float], standby: float = 0, noise: float = 0.02
    ) -> Watts:
        """Return the watts of every minute of the year.

        `shape` is one use's watts, stretched evenly over its length. `standby` is in watts, and
        `noise` is a relative standard deviation.
        """
        use = np.repeat(np.arange(len(uses.starts)), uses.lengths)
        age = np.arange(len(use)) - (np.cumsum(uses.lengths) - uses.lengths)[use]
        power = np.array(shape, np.float64)[age * len(shape) // uses.lengths[use]]
        power *= self.rng.normal(1, noise, len(use)).clip(0.3)
        # Nothing is switched exactly on the minute, so a use's first mean is a part of its power.
        power[age == 0] *= self.rng.uniform(0.4, 1, len(uses.starts))
        at = uses.starts[use] + age
        inside = (at >= 0) & (at < MINUTES)
        watts = np.full(MINUTES, standby, np.float32)
        watts[at[inside]] = standby + power[inside]
        return watts

    def drift(self, points: int, length: int) -> NDArray[np.float64]:
        """Return `length` values of slow noise of about unit size, through random `points`."""
        knots = self.rng.normal(size=points)
        return np.interp(np.linspace(0, points - 1, length), np.arange(points), knots)

    def _about(self, minutes: Numbers, count: int, spread: float = 0.2) -> NDArray[np.int64]:
        return np.rint(minutes * self.rng.lognormal(0, spread, count)).astype(np.int64).clip(2)
