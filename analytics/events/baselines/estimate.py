"""Every baseline of every event, each with its errors on placebo days."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, get_args

import numpy as np
from threadpoolctl import ThreadpoolController

from ...model.arrays import Floats, Mask, ratio
from .model import Model
from .operators import Operators
from .placebos import Placebos
from .record import GAP_HOURS, MARGIN_HOURS, SNAPBACK_HOURS, Indices, Record, Window, at, shifted
from .weather import Weather

Method = Literal["model", "ten_in_ten", "high_4_of_5"]
METHODS: tuple[Method, ...] = get_args(Method)
Part = Literal["before", "event", "snapback"]

# A fit's cost grows as the cube of its days, so a longer record is taken in overlapping parts.
MOST_DAYS = 1096
OVERLAP_DAYS = 183


@dataclass(frozen=True, eq=False)
class Baseline:
    """One method's baseline of one event, in kW for each hour of `window.span`."""

    window: Window
    actual_kw: Floats
    baseline_kw: Floats
    in_event: Mask  # in this one or another
    placebo_days: Indices  # the rows of the table on which the placebos start
    placebo_actual_kw: Floats  # placebos × hours
    placebo_error_kw: Floats  # placebos × hours: the baseline less the actual load
    likely_error_kw: Floats  # placebos × hours: the error that each suggests for the event
    correlation: float = 0.0  # of its error with another event's, on average

    @classmethod
    def unknown(cls, window: Window) -> Baseline:
        """Return that of an event outside the record."""
        hours, none = np.full(len(window.span), np.nan), np.empty((0, len(window.span)))
        in_event = np.isin(window.span, window.hours)
        return cls(window, hours, hours, in_event, np.arange(0), none, none, none)

    def hours_of(self, part: Part) -> Mask:
        """Return the event's hours, or those of the three before or after it in no other event."""
        span, start, stop = self.window.span, self.window.start, self.window.stop
        if part == "event":
            return (span >= start) & (span < stop)
        first = start - SNAPBACK_HOURS if part == "before" else stop
        return (span >= first) & (span < first + SNAPBACK_HOURS) & ~self.in_event


# On matrices this small, BLAS's threads wait on each other: one alone is up to 8 times faster.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def baselines(
    kw: Floats,
    days: range,
    windows: Sequence[Window],
    *,
    others: Sequence[Window] = (),
    celsius: Floats | None = None,
    unlearnt: Mask | None = None,
    gap_hours: int | None = GAP_HOURS,
    methods: Sequence[Method] = METHODS,
) -> dict[Method, list[Baseline]]:
    """Return each method's baseline for each window, from tables of days × 24 kW and °C.

    Nothing is learnt from a day that `unlearnt` marks, or that any window touches, `others`
    too. A baseline sees its own day until `gap_hours` before the event, or not at all if that
    is None. It is NaN where there are no days to make it from.
    """
    known_kw = np.where(np.isfinite(kw), kw, np.nan)
    record = Record(known_kw, days, [*windows, *others], unlearnt, gap_hours)

    @cache
    def estimator(first: int) -> _Estimator:
        rows = slice(first, first + MOST_DAYS)
        weather = None if celsius is None else Weather.of(celsius[rows])
        return _Estimator(record.part(rows), weather, first)

    found = [
        estimator(_first_row(each, len(kw))).baselines(each, methods)
        if record.reaches(each)
        else dict.fromkeys(methods, Baseline.unknown(each))
        for each in windows
    ]
    return {method: [each[method] for each in found] for method in methods}


def _first_row(window: Window, days: int) -> int:
    """Return where the part of the table that a window's baselines come from starts."""
    step = MOST_DAYS - 2 * OVERLAP_DAYS
    return max(min(window.days.start // step * step - OVERLAP_DAYS, days - MOST_DAYS), 0)


class _Estimator:
    """Makes baselines from one part of a table. What it takes and gives is in the whole's hours."""

    def __init__(self, record: Record, weather: Weather | None, first_row: int) -> None:
        self.record, self.weather, self.first_row = record, weather, first_row
        self.operators, self.model = Operators(record), cache(partial(Model, record))

    def baselines(self, event: Window, methods: Sequence[Method]) -> dict[Method, Baseline]:
        record, weather, window = self.record, self.weather, event.moved(-self.first_row)
        # An event with no temperature gets a model that never had one, whose range allows for that.
        has_weather = weather and weather.is_known.take(window.days, mode="clip").all()
        model = self.model(weather if has_weather else None)
        predict = {
            "model": model.baseline,
            "ten_in_ten": self.operators.ten_in_ten,
            "high_4_of_5": self.operators.high_4_of_5,
        }
        placebos = Placebos.of(model, window)
        on_placebos = at(record.undisturbed_kw, shifted(window.span, placebos.shifts))
        shifts = np.append(0, placebos.shifts)
        made = {each: predict[each](window, shifts) for each in {"model", *methods}}
        errors = {each: kw[1:] - on_placebos for each, kw in made.items()}
        # No placebo has the error that the events share, so theirs are widened to include it.
        own_variance = _mean_square(errors["model"] * placebos.scale[:, None])
        shared = ratio(model.shared_variance, own_variance, empty=0)
        scale = placebos.scale[:, None] * np.sqrt(1 + shared)
        correlation = (model.correlation(window) + shared) / (1 + shared)

        def likely_error_kw(method: Method) -> Floats:
            if not placebos.is_extreme:
                return np.asarray(errors[method] * scale)
            # An operator's baseline misses such a day by more than it misses any placebo. So its
            # error is taken as the model's, plus its own difference from the model.
            return np.asarray(errors["model"] * scale + made[method][0] - made["model"][0])

        return {
            method: Baseline(
                event,
                actual_kw=at(record.kw, window.span),
                baseline_kw=made[method][0],
                in_event=record.in_event.take(window.span, mode="clip"),
                placebo_days=event.days.start + placebos.shifts,
                placebo_actual_kw=on_placebos,
                placebo_error_kw=errors[method],
                likely_error_kw=likely_error_kw(method),
                correlation=correlation,
            )
            for method in methods
        }


def _mean_square(errors: Floats) -> float:
    """Return that of the placebos' mean errors in the window, from placebos × its span's hours."""
    means = errors[:, MARGIN_HOURS:-MARGIN_HOURS].mean(axis=1)
    return float(ratio(means @ means, len(means), empty=0))
