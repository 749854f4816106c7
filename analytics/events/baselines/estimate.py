"""Every baseline of every event, each with its errors on placebo days."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ...model.arrays import Floats, Mask
from .model import Model
from .operators import Operators
from .placebos import placebo_shifts
from .record import GAP_HOURS, SNAPBACK_HOURS, Indices, Record, Window, at, shifted

Method = Literal["model", "ten_in_ten", "high_4_of_5"]
METHODS: tuple[Method, ...] = get_args(Method)
Part = Literal["before", "event", "snapback"]


@dataclass(frozen=True, eq=False)
class Baseline:
    """One method's baseline of one event, in kW for each hour of `window.span`."""

    window: Window
    actual_kw: Floats
    baseline_kw: Floats
    placebo_days: Indices  # the rows of the table on which the placebos start
    placebo_actual_kw: Floats  # placebos × hours
    placebo_error_kw: Floats  # placebos × hours: the baseline less the actual load
    placebo_scale: Floats  # by placebo: how many times its error is to be expected of the event

    def hours_of(self, part: Part) -> Mask:
        """Return which of the span's hours are the event, or the three before or after it."""
        start, stop = self.window.start, self.window.stop
        first, end = {
            "before": (start - SNAPBACK_HOURS, start),
            "event": (start, stop),
            "snapback": (stop, stop + SNAPBACK_HOURS),
        }[part]
        return (self.window.span >= first) & (self.window.span < end)


def baselines(
    kw: Floats,
    days: range,
    windows: Sequence[Window],
    *,
    celsius: Floats | None = None,
    unlearnt: Mask | None = None,
    gap_hours: int | None = GAP_HOURS,
    methods: Sequence[Method] = METHODS,
) -> dict[Method, list[Baseline]]:
    """Return each method's baseline for each window, from tables of days × 24 kW and °C.

    Nothing is learnt from a day that a window touches or that `unlearnt` marks. A baseline sees its
    own day until `gap_hours` before the event, or not at all if that is None. It is NaN where there
    are no days to make it from.
    """
    record = Record(np.where(np.isfinite(kw), kw, np.nan), days, windows, unlearnt, gap_hours)
    model, operators = Model(record, celsius), Operators(record)
    predict = {
        "model": model.baseline,
        "ten_in_ten": operators.ten_in_ten,
        "high_4_of_5": operators.high_4_of_5,
    }
    found: dict[Method, list[Baseline]] = {method: [] for method in methods}
    for window in windows:
        shifts = placebo_shifts(record, window, model.expected_kw)
        actual = at(record.kw, window.span)
        on_placebos = at(record.undisturbed_kw, shifted(window.span, shifts))
        for method in methods:
            made = predict[method](window, np.append(0, shifts))
            placebos = window.days.start + shifts, on_placebos, made[1:] - on_placebos
            found[method].append(Baseline(window, actual, made[0], *placebos, np.ones(len(shifts))))
    return found
