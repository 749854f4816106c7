"""The usage matrix (A §3.1): one record a day, of 24 local clock hours for each appliance."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .clock import HOURS, HourSlots
from .grid import Watts
from .packing import pack, unpack

OBSERVED_MINUTES = 30
IDLE_WATTS = 5


@dataclass(frozen=True, eq=False)
class Usage:
    """Every table is appliances × days × 24. Mains channels are here too, but are never mined."""

    keys: tuple[str, ...]
    days: range
    known_minutes: NDArray[np.uint8]
    on_minutes: NDArray[np.uint8]
    idle_minutes: NDArray[
        np.uint8
    ]  # under IDLE_WATTS, which tells a constant load from a quiet one
    energy_wh: NDArray[np.float32]

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        return self.known_minutes >= OBSERVED_MINUTES

    @cached_property
    def on(self) -> NDArray[np.bool_]:
        return self.observed & (self.on_minutes > 0)

    @property
    def tables(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)[2:]}

    @classmethod
    def joined(cls, keys: tuple[str, ...], days: range, parts: "list[Usage]") -> "Usage":
        """These appliances and days, taken from parts. A later part replaces an earlier one."""
        shape = (len(keys), len(days), HOURS)
        known, on, idle = (np.zeros(shape, np.uint8) for _ in range(3))
        whole = cls(keys, days, known, on, idle, np.zeros(shape, np.float32))
        for part in parts:
            first, last = max(days.start, part.days.start), min(days.stop, part.days.stop)
            if first >= last:
                continue
            shared = [key for key in part.keys if key in keys]
            to = [keys.index(key) for key in shared], slice(first - days.start, last - days.start)
            rows = [part.keys.index(key) for key in shared]
            for name, table in part.tables.items():
                taken = table[rows, first - part.days.start : last - part.days.start]
                whole.tables[name][to] = taken
        return whole

    def pack(self) -> bytes:
        span = np.array([self.days.start, self.days.stop])
        return pack(keys=np.array(self.keys), days=span, **self.tables)

    @classmethod
    def unpack(cls, packed: bytes) -> "Usage":
        tables = unpack(packed)
        keys, days = tables.pop("keys"), tables.pop("days")
        return cls(tuple(keys.tolist()), range(*days.tolist()), **tables)


def appliance_usage(
    key: str, days: range, slots: HourSlots, watts: Watts, threshold_w: float, is_state: bool
) -> Usage:
    """One appliance's records, from its watts for each minute of those days."""
    known = ~np.isnan(watts)
    known_minutes, on_minutes, idle_minutes = (
        slots.total(mask).astype(np.uint8)[None]
        for mask in (known, watts > np.float32(threshold_w), watts < IDLE_WATTS)
    )
    energy_wh = slots.total(np.where(known & (not is_state), watts, np.float32(0))) / 60
    return Usage(
        (key,), days, known_minutes, on_minutes, idle_minutes, energy_wh.astype(np.float32)[None]
    )
