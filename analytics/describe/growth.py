"""What one version of a house's record has that an earlier one lacked, in whatever order."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Mask
from ..model.days import all_days, watched_rows
from ..model.house import House


@dataclass(frozen=True, eq=False)
class Growth:
    """The difference between two records, counting the hours observed on watched channels."""

    is_new: Mask  # the later record's days × 24
    days: tuple[int, ...]  # the numbers of those that had no such hour
    completing_hours: int  # the new hours of the days that had some
    lost_days: int


def growth(before: House, after: House) -> Growth:
    """Return what `after` adds to `before`, and what it lacks. Both must be in one time zone."""
    was, now = _has_readings(before), _has_readings(after)
    _, old, new = np.intersect1d(all_days(before), all_days(after), return_indices=True)
    had = np.zeros_like(now)
    had[new] = was[old]
    is_new, had_day, has_day = now & ~had, had.any(axis=1), now.any(axis=1)
    return Growth(
        is_new,
        days=tuple(all_days(after)[has_day & ~had_day].tolist()),
        completing_hours=int(is_new[had_day].sum()),
        lost_days=int(was.any(axis=1).sum() - (had_day & has_day).sum()),
    )


def _has_readings(house: House) -> Mask:
    return np.asarray(house.usage.observed[watched_rows(house)].any(axis=0))
