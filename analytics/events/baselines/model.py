"""Coload's baseline: the load that other days predict, adjusted by how unusual its own day was."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.arrays import Floats, Mask, known_mean, ratio
from ...model.clock import HOURS
from ...prediction.day_ahead.expected import or_zero
from .kriging import Kriging, day_covariance
from .record import MARGIN_HOURS, Indices, Record, Window, at, shifted
from .weather import Weather

# A single home is mostly noise, and a town mostly signal. So there are several fits, and each
# weighs as its squared error on days left out, to the power of minus SHARPNESS.
SIGNALS = (0.06, 0.4, 2.5)
SHARPNESS = 15

HALF_LIVES = (0.5, 2, 8)  # in hours, of the means of the errors before the event
PENALTY = 12.0  # in days: the adjustment's ridge
NEAR_DAYS, FAR_WEIGHT = 40, 0.15  # It learns most from the event's own season.

# The Gaussian process knows only the responses that it assumes. So on extreme days, errors go
# together further than it says, and it may be wrong in a way that no other day shows.
CORRELATION_FACTOR = 1.5
EARLY_HOURS = 6  # before each event's gap, in which such an error can be seen
CHANCE_VARIANCES = 2  # The square of their mean error counts beyond so many of its variances.
CARRY_DOUBT = 0.4  # the standard deviation of the share of it that carries on into an event


class Model:
    """The model of one record. Its tables have a row for each shift of a window in days."""

    def __init__(self, record: Record, weather: Weather | None) -> None:
        self.record, self.weather = record, weather
        kw, covariance = record.learnt_kw, day_covariance(record.days, weather)
        lags = max((len(each.days) for each in record.windows), default=1) + 1
        self._fits = [Kriging.fit(kw, covariance, weather, each, lags) for each in SIGNALS]
        self._runs: dict[int, Floats] = {}
        errors = np.array([(or_zero(kw - fit.left_out(1)[:, 0]) ** 2).sum() for fit in self._fits])
        shares = ratio(errors.min(), errors, empty=1) ** SHARPNESS
        self._shares = shares / shares.sum()
        self._floor = or_zero(kw).min(initial=0)
        self.is_net = self._floor < 0  # of generation
        self.expected_kw = np.maximum(self._left_out(1)[:, 0], self._floor)
        self.doubt = np.average([fit.doubt for fit in self._fits], axis=0, weights=shares)

    def baseline(self, window: Window, shifts: Indices) -> Floats:
        """Return shifts × the hours of the span. Each shift's own days are left out of its fit."""
        frame = _Frame.around(window)
        span, free = window.span - frame.hours[0], self.record.free_shifts(window)
        rows = np.union1d(shifts, free)
        expected = self._expected(window, rows)
        made = expected[:, span]
        if self.record.gap_hours is not None:
            kw = at(self.record.learnt_kw, shifted(frame.hours, rows))
            kw[rows == 0] = own = self._seen_kw(window, frame.hours)
            errors, is_seen = or_zero(kw - expected), ~np.isnan(own)  # the same hours on all days
            weights = np.isin(rows, free) * (FAR_WEIGHT + np.exp(-np.abs(rows) / NEAR_DAYS))
            # The hours before the event are adjusted without themselves, so pre-heating shows.
            for hours, hidden in (
                (slice(MARGIN_HOURS), window.span),
                (slice(MARGIN_HOURS, None), window.span[MARGIN_HOURS:]),
            ):
                features = errors @ frame.means(is_seen & ~np.isin(frame.hours, hidden))
                made[:, hours] += _left_out_ridge(features, errors[:, span[hours]], weights)
        return np.asarray(np.maximum(made[rows.searchsorted(shifts)], self._floor))

    def correlation(self, window: Window) -> float:
        """Return the mean correlation of an event's error with those of the other event days.

        It is high where they fill one spell, or lie beyond the temperatures that are left.
        """
        middle = np.clip(window.hours[len(window.hours) // 2], 0, self.doubt.size - 1)
        day, hour = divmod(int(middle), HOURS)
        others = np.setdiff1d(np.flatnonzero(self.record.is_event_day), day)
        if not len(others):
            return 0.0
        joint = self._shares @ [fit.joint_doubt(day, others, hour) for fit in self._fits]
        assumed = np.mean(joint / np.sqrt(self.doubt[day, hour] * self.doubt[others, hour]))
        return float(np.clip(CORRELATION_FACTOR * assumed, 0, 1))

    @cached_property
    def shared_variance(self) -> float:
        """The kW² of an error that all events may share, from the one they share before the gap.

        The adjustment carries on as much of that as on ordinary days, which may be wrong here.
        With no adjustment, those hours may hold pre-cooling, and so tell nothing.
        """
        record = self.record
        if record.gap_hours is None:
            return 0.0
        ends = np.array([each.start - record.gap_hours for each in record.windows])
        hours = ends[:, None] + np.arange(-EARLY_HOURS, 0)
        errors = known_mean(at(self.expected_kw - record.undisturbed_kw, hours), axis=1)
        if len(errors := errors[~np.isnan(errors)]) < 2:
            return 0.0
        by_chance = CHANCE_VARIANCES * errors.var(ddof=1) / len(errors)
        return float(CARRY_DOUBT**2 * max(errors.mean() ** 2 - by_chance, 0))

    def _left_out(self, length: int) -> Floats:
        if length not in self._runs:
            runs = [fit.left_out(length) for fit in self._fits]
            self._runs[length] = np.average(runs, axis=0, weights=self._shares)
        return self._runs[length]

    def _expected(self, window: Window, shifts: Indices) -> Floats:
        """Return shifts × the frame's hours, each predicted without its day or the window's."""
        length, last = len(window.days), window.days[-1] + shifts
        own, longer = self._left_out(length), self._left_out(length + 1)
        days = longer[last, :1], own[last], longer[last + 1, -1:]
        return np.concatenate(days, axis=1).reshape(len(shifts), -1)

    def _seen_kw(self, window: Window, hours: Indices) -> Floats:
        """Return the kW in the hours that an event's adjustment may use, and NaN in the others."""
        record = self.record
        is_own = (hours // HOURS == window.days.start) & (hours < window.start)
        is_own |= np.isin(hours, record.adjustment_hours(window))
        return np.where(is_own, at(record.undisturbed_kw, hours), at(record.learnt_kw, hours))


@dataclass(frozen=True, eq=False)
class _Frame:
    """The hours of a window's days, and of the day before and the day after."""

    window: Window
    hours: Indices

    @classmethod
    def around(cls, window: Window) -> _Frame:
        days = window.days
        return cls(window, np.arange((days.start - 1) * HOURS, (days.stop + 1) * HOURS))

    def means(self, is_seen: Mask) -> Floats:
        """Return hours × features: the weights of the means that the adjustment is made from.

        They are of the last hours before the event, of the days on either side, and of those
        days around the event's time of day.
        """
        window, hours = self.window, self.hours
        is_past = is_seen & (hours < window.start)
        age = is_past.sum() - is_past.cumsum()
        is_beside = is_seen & ~np.isin(hours // HOURS, window.days)
        is_near = (hours - window.start + 2) % HOURS < len(window.hours) + 4
        columns = [is_past * 0.5 ** (age / each) for each in HALF_LIVES]
        weights = np.column_stack([*columns, is_beside, is_beside & is_near])
        return ratio(weights, weights.sum(axis=0), empty=0)


def _left_out_ridge(features: Floats, targets: Floats, weights: Floats) -> Floats:
    """Return each row's targets as a weighted ridge regression on the other rows predicts them."""
    weighted = features * weights[:, None]
    gram = features.T @ weighted
    if not gram.any():
        return np.zeros(targets.shape)
    penalty = PENALTY * gram.diagonal().mean() / np.count_nonzero(weights)
    solved = np.linalg.solve(gram + penalty * np.eye(len(gram)), weighted.T)
    leverage = np.einsum("df,fd->d", features, solved)[:, None]
    return np.asarray((features @ (solved @ targets) - leverage * targets) / (1 - leverage))
