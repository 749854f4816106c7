"""Coload's baseline."""

import numpy as np

from ...model.arrays import Floats, known_mean
from ...prediction.day_ahead.degrees import Degrees
from ...prediction.day_ahead.expected import expected_load, or_zero
from .record import Indices, Record, Window, at, shifted


class Model:
    def __init__(self, record: Record, celsius: Floats | None) -> None:
        degrees = None if celsius is None else Degrees.of(celsius)
        self.record = record
        self.expected_kw = expected_load(record.learnt_kw, np.array(record.days), degrees)

    def baseline(self, window: Window, shifts: Indices) -> Floats:
        """Return shifts × the hours of the span: the baseline, were the event that much later."""
        before = shifted(self.record.adjustment_hours(window), shifts)
        unusual = or_zero(known_mean(at(self.record.undisturbed_kw - self.expected_kw, before), 1))
        return at(self.expected_kw, shifted(window.span, shifts)) + unusual[:, None] / 2
