"""Power over any stretch of a record, in steps that suit its length.

Times are minutes by the house's own clock, so the repeated autumn hour shows the mean of its two
passes and the skipped spring hour is a gap, as in the usage matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ..model import clock
from ..model.arrays import Floats, ratio
from ..model.channels import Kind
from ..model.clock import MINUTES_A_DAY
from ..model.house import House

STEPS = (1, 15, 60, MINUTES_A_DAY)
MOST_POINTS = 3000  # in any step but the last
SHORTEST = 10  # minutes in a window
_EPOCH, _MINUTE = datetime(1970, 1, 1), timedelta(minutes=1)


def wall_time(minute: int) -> datetime:
    """Return a minute of the local clock as a datetime without a zone."""
    return _EPOCH + minute * _MINUTE


def wall_minute(time: datetime) -> int:
    """Return a datetime without a zone as a minute of the local clock."""
    return round((time - _EPOCH) / _MINUTE)


@dataclass(frozen=True)
class Window:
    """The span of a record that is shown, in minutes of the local clock."""

    start: int
    end: int

    @classmethod
    def whole(cls, house: House) -> Window:
        """Return the window that shows all of a house's record."""
        first, last = clock.wall_minutes(np.array([house.start, house.end - 1]), house.timezone)
        return cls(int(first), max(int(last) + 1, int(first) + SHORTEST))

    @property
    def length(self) -> int:
        """Its length in minutes."""
        return self.end - self.start

    def moved(self, shift: float = 0, scale: float = 1) -> Window:
        """Return it shifted by a share of its length, and scaled about its middle."""
        middle, half = self.start + self.length * (0.5 + shift), self.length * scale / 2
        return Window(round(middle - half), round(middle + half))

    def within(self, whole: Window) -> Window:
        """Return it slid back inside `whole`, keeping its length if it can."""
        length = min(max(self.length, SHORTEST), whole.length)
        start = min(max(self.start, whole.start), whole.end - length)
        return Window(start, start + length)


@dataclass(frozen=True, eq=False)
class Trace:
    """Some channels' power over a window, in steps of `step` minutes."""

    window: Window
    start: int  # of the first step
    step: int
    values: Floats  # channels × steps: mean watts, °C, or an on/off channel's share of time on


def trace(house: House, keys: Sequence[str], window: Window) -> Trace:
    """Return these channels' power over a window, at the finest step that gives few points."""
    step = next((each for each in STEPS if window.length <= each * MOST_POINTS), STEPS[-1])
    steps = range(window.start // step, -(-window.end // step))
    rows = []
    for key in keys:
        needs_minutes = step < 60 or house[key].kind is Kind.TEMPERATURE  # Usage holds no degrees.
        rows.append((_from_minutes if needs_minutes else _from_hours)(house, key, steps, step))
    return Trace(window, steps.start * step, step, np.array(rows))


def _from_minutes(house: House, key: str, steps: range, step: int) -> Floats:
    first, last = (each * step // MINUTES_A_DAY for each in (steps.start, steps.stop))
    start, end = (clock.day_start(day, house.timezone) for day in (first, last + 1))
    places = clock.wall_minutes(np.arange(start, end), house.timezone) // step - steps.start
    watts = house.watts(key, start, end)
    known = (places >= 0) & (places < len(steps)) & ~np.isnan(watts)
    totals = np.bincount(places[known], watts[known], len(steps))
    return ratio(totals, np.bincount(places[known], minlength=len(steps)))


def _from_hours(house: House, key: str, steps: range, step: int) -> Floats:
    usage, row = house.usage, house.usage.keys.index(key)
    first = steps.start - usage.days.start * MINUTES_A_DAY // step
    amount = usage.on_minutes[row] if house[key].channel.is_state else 60 * usage.energy_wh[row]
    totals, minutes = (
        table.reshape(-1, step // 60)[first : first + len(steps)].sum(axis=1, dtype=np.float64)
        for table in (amount, usage.known_minutes[row])
    )
    return ratio(totals, minutes)
