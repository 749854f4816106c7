"""What a channel's minutes cover: their span and energy, and the gaps and frozen stretches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...model import clock
from ...model.grid import Watts, stretches
from ...model.minutes import FROZEN_MINUTES, HELD_MINUTES


@dataclass(frozen=True)
class Coverage:
    span: tuple[int, int] | None = None
    minutes: int = 0
    kwh: float = 0
    gaps: int = 0
    gap_minutes: int = 0
    frozen: int = 0
    frozen_minutes: int = 0


def coverage(months: Mapping[int, Watts]) -> Coverage:
    """Each of these months must have a known minute."""
    if not months:
        return Coverage()
    offset = clock.month_start(min(months))
    watts = np.full(clock.month_start(max(months) + 1) - offset, np.nan, np.float32)
    for month, own in months.items():
        watts[clock.month_start(month) - offset :][: len(own)] = own
    known = ~np.isnan(watts)
    starts, ends = stretches(known)
    silences = starts[1:] - ends[:-1]
    silences = silences[silences > HELD_MINUTES]
    starts_still, ends_still = stretches((watts[1:] == watts[:-1]) & (watts[1:] != 0))
    still = ends_still - starts_still + 1
    still = still[still >= FROZEN_MINUTES]
    return Coverage(
        span=(offset + int(starts[0]), offset + int(ends[-1])),
        minutes=int((ends - starts).sum()),
        kwh=float(watts[known].sum(dtype=np.float64)) / 60_000,
        gaps=len(silences),
        gap_minutes=int(silences.sum()),
        frozen=len(still),
        frozen_minutes=int(still.sum()),
    )
