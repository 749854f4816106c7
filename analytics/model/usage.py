"""The usage matrix (§3.1 of the associations paper): each channel's 24 local hours a day."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Watts
from .clock import HOURS, HourSlots
from .packing import pack, unpack

OBSERVED_MINUTES = 30  # An hour with fewer known minutes is not counted.
IDLE_WATTS = 5  # Time spent under this tells a quiet appliance from a small constant load.
# A router is seldom idle, and seldom above its threshold: at most these percentages of minutes.
_STEADY_IDLE_PERCENT, _STEADY_ON_PERCENT = 5, 1
_STEADY_RATIO, _STEADY_HIGH_SHARE = 1.5, 0.005  # So few of its hours are so far above its mean.


@dataclass(frozen=True, eq=False)
class Usage:
    """Hourly totals. Every table is channels × days × 24, and has channels of every kind."""

    keys: tuple[str, ...]
    days: range
    known_minutes: NDArray[np.uint8]
    on_minutes: NDArray[np.uint8]
    idle_minutes: NDArray[np.uint8]  # under IDLE_WATTS
    energy_wh: NDArray[np.float32]

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        """Whether enough of each hour is known for it to be counted."""
        return self.known_minutes >= OBSERVED_MINUTES

    @cached_property
    def on(self) -> NDArray[np.bool_]:
        """Whether each hour is observed and has a minute above the threshold."""
        return self.observed & (self.on_minutes > 0)

    def is_steady(self, key: str) -> bool:
        """Return whether a load always draws about the same, which is under its threshold."""
        row = self.keys.index(key)
        known, on, idle = (
            int(table[row].sum())
            for table in (self.known_minutes, self.on_minutes, self.idle_minutes)
        )
        if 100 * idle > _STEADY_IDLE_PERCENT * known or 100 * on >= _STEADY_ON_PERCENT * known:
            return False
        # A microwave on a noisy clamp is seldom on too, but then draws far more.
        hours = self.mean_watts(key)[self.on[row]]
        usual_w = 60 * self.energy_wh[row].sum(dtype=np.float64) / known
        high = np.count_nonzero(hours > _STEADY_RATIO * usual_w)
        return bool(high <= _STEADY_HIGH_SHARE * self.observed[row].sum())

    def mean_watts(self, key: str) -> Watts:
        """Return a channel's mean watts as days × 24, NaN in the hours that were not observed."""
        row = self.keys.index(key)
        watts = self.energy_wh[row] * 60 / self.known_minutes[row].clip(1)
        return np.where(self.observed[row], watts, np.nan)

    @cached_property
    def tables(self) -> dict[str, NDArray[Any]]:
        """The four stored tables, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)[2:]}

    @classmethod
    def joined(cls, keys: tuple[str, ...], days: range, parts: list[Usage]) -> Usage:
        """Return a matrix of these keys and days, filled from the parts. A later part wins."""
        shape = (len(keys), len(days), HOURS)
        known, on, idle = (np.zeros(shape, np.uint8) for _ in range(3))
        whole = cls(keys, days, known, on, idle, np.zeros(shape, np.float32))
        for part in parts:
            first, last = max(days.start, part.days.start), min(days.stop, part.days.stop)
            if first >= last:
                continue
            rows: slice | list[int] = slice(None)
            own_rows = rows
            if part.keys != keys:
                shared = [key for key in part.keys if key in keys]
                rows, own_rows = ([each.index(key) for key in shared] for each in (keys, part.keys))
            to = rows, slice(first - days.start, last - days.start)
            for name, table in part.tables.items():
                whole.tables[name][to] = table[
                    own_rows, first - part.days.start : last - part.days.start
                ]
        return whole

    def pack(self) -> bytes:
        """Return the bytes to store."""
        span = np.array([self.days.start, self.days.stop])
        return pack(keys=np.array(self.keys), days=span, **self.tables)

    @classmethod
    def unpack(cls, packed: bytes) -> Usage:
        """Return the matrix that `pack` gave these bytes for."""
        tables = unpack(packed)
        keys, days = tables.pop("keys"), tables.pop("days")
        return cls(tuple(keys.tolist()), range(*days.tolist()), **tables)


def channel_usage(
    key: str, hours: HourSlots, watts: Watts, step: int, threshold_w: float, has_power: bool
) -> Usage:
    """Return one channel's usage matrix, from its watts in each `step` minutes of those hours.

    The step must divide `hours.longest_step`. A channel without power gets no energy.
    """
    known = ~np.isnan(watts)
    known_minutes, on_minutes, idle_minutes = (
        hours.total(mask, step).astype(np.uint8)[None]
        for mask in (known, watts > np.float32(threshold_w), watts < IDLE_WATTS)
    )
    counted = np.where(known, watts, 0) if has_power else np.zeros_like(watts)
    energy_wh = (hours.total(counted, step) / 60).astype(np.float32)[None]
    return Usage((key,), hours.days, known_minutes, on_minutes, idle_minutes, energy_wh)
