"""Placebo days: those with no event that are most like an event's."""

import numpy as np

from ...model.arrays import Floats, known_mean
from .record import Indices, Record, Window, at, shifted

PLACEBO_DAYS = 30


def placebo_shifts(record: Record, window: Window, expected_kw: Floats) -> Indices:
    """Return how many days after the event each of its placebos is, the most alike first."""
    shifts = record.free_shifts(window)
    first = window.days.start
    shifts = shifts[record.is_weekend[first + shifts] == record.is_weekend.take(first, mode="clip")]
    load = known_mean(at(expected_kw, shifted(window.hours, np.append(0, shifts))), axis=1)
    return shifts[np.argsort(np.abs(load[1:] - load[0]))[:PLACEBO_DAYS]]
