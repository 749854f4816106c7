"""One household's year by the local clock: its weather, its holiday and its dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..model import clock
from ..model.clock import MINUTES_A_DAY
from ..model.grid import Watts

FIRST_DAY = clock.to_day(date(2025, 1, 1))
DAYS = 365
MINUTES = DAYS * MINUTES_A_DAY
DAY = np.arange(DAYS)
WEEKEND = (FIRST_DAY + DAY + 3) % 7 >= 5
WINTER = np.cos((DAY + 10) * 2 * np.pi / DAYS)  # 1 on the shortest day, -1 on the longest

Numbers = NDArray[np.floating] | float


@dataclass(frozen=True)
class Runs:
    """When something is done: each time's first minute of the year, and how long it lasts."""

    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def __add__(self, other: "Runs") -> "Runs":
        return Runs(np.r_[self.starts, other.starts], np.r_[self.lengths, other.lengths])

    def where(self, keep: NDArray[np.bool_]) -> "Runs":
        return Runs(self.starts[keep], self.lengths[keep])


@dataclass(frozen=True)
class Year:
    rng: np.random.Generator
    holiday: range  # days of the year with nobody at home

    @cached_property
    def home(self) -> NDArray[np.bool_]:
        return ~np.isin(DAY, self.holiday)

    def daily(self, chance: Numbers, hour: Numbers, spread: float, minutes: Numbers) -> Runs:
        """A habit: on some of the days at home, at about this hour, give or take `spread` hours."""
        starts = DAY * MINUTES_A_DAY + 60 * self.rng.normal(hour, spread, DAYS)
        runs = Runs(starts.astype(np.int64), self._about(minutes, DAYS))
        return runs.where(self.home & (self.rng.random(DAYS) < chance))

    def during(self, runs: Runs, chance: float, within: int = 1, minutes: float = 0) -> Runs:
        """Something that joins some of the runs, for the rest of each or else for `minutes`."""
        count = len(runs.starts)
        delays = self.rng.integers(within, size=count)
        lengths = self._about(minutes, count) if minutes else (runs.lengths - delays).clip(1)
        return Runs(runs.starts + delays, lengths).where(self.rng.random(count) < chance)

    def after(self, runs: Runs, chance: float, within: int, minutes: float) -> Runs:
        """Something that follows some of the runs."""
        return self.during(Runs(runs.starts + runs.lengths, runs.lengths), chance, within, minutes)

    def cycling(self, period: float, duty: Numbers) -> Runs:
        """A thermostat, all year round. `duty` is the share of each day for which it calls."""
        periods = self._about(period, int(1.1 * MINUTES / period), spread=0.12)
        starts = np.cumsum(periods)
        starts = starts[starts < MINUTES]
        share = np.broadcast_to(duty, DAYS)[starts // MINUTES_A_DAY]
        runs = Runs(starts, (periods[: len(starts)] * share).astype(np.int64))
        return runs.where(runs.lengths > 0)

    def trace(
        self, runs: Runs, shape: Sequence[float], standby: float = 0, noise: float = 0.02
    ) -> Watts:
        """Watts for each minute. `shape` is one run's power, stretched evenly over its length."""
        run = np.repeat(np.arange(len(runs.starts)), runs.lengths)
        age = np.arange(len(run)) - (np.cumsum(runs.lengths) - runs.lengths)[run]
        power = np.array(shape, np.float64)[age * len(shape) // runs.lengths[run]]
        power *= self.rng.normal(1, noise, len(run)).clip(0.3)
        # Nothing is switched exactly on the minute, so a run's first mean is a part of its power.
        power[age == 0] *= self.rng.uniform(0.4, 1, len(runs.starts))
        at = runs.starts[run] + age
        inside = (at >= 0) & (at < MINUTES)
        watts = np.full(MINUTES, standby, np.float32)
        watts[at[inside]] = standby + power[inside]
        return watts

    def drift(self, points: int, length: int) -> NDArray[np.float64]:
        """Slow noise of about unit size, through this many random points."""
        return np.interp(
            np.linspace(0, points - 1, length), np.arange(points), self.rng.normal(size=points)
        )

    def _about(self, minutes: Numbers, count: int, spread: float = 0.2) -> NDArray[np.int64]:
        return np.rint(minutes * self.rng.lognormal(0, spread, count)).astype(np.int64).clip(2)
