"""Reductions with their ranges, and a baseline's accuracy, from its errors on placebo days.

A reduction is the baseline less the actual load, so a snapback is a negative one. A range is the
10th to the 90th percentile, widened where needed to include the reduction.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ...model.arrays import Floats, Mask
from .estimate import Baseline, Part
from .record import Indices

LOW, HIGH = 0.1, 0.9
FEWEST_PLACEBOS = 3
FEWEST_FOR_PERCENTILES = 9  # A tenth of new errors fall under the least of nine.


@dataclass(frozen=True)
class Reduction:
    """Mean kW. It is NaN with no baseline or no reading, and its range with too few placebos."""

    kw: float
    low_kw: float
    high_kw: float

    @property
    def is_clear(self) -> bool:
        """Whether it can be told from noise: its range leaves out 0."""
        return self.low_kw > 0 or self.high_kw < 0


@dataclass(frozen=True)
class Accuracy:
    """A baseline's hourly errors in the events' windows on their placebo days."""

    days: int
    rmse_kw: float
    bias_kw: float  # over 0 if the baseline is too high, and so overstates reductions
    mean_kw: float  # the actual load


UNKNOWN = Reduction(np.nan, np.nan, np.nan)


def hourly_reductions(baseline: Baseline) -> list[Reduction]:
    """Return the reduction in each hour of `window.span`."""
    return [_over(baseline, hour) for hour in np.eye(len(baseline.actual_kw), dtype=bool)]


def reduction(baseline: Baseline, part: Part = "event") -> Reduction:
    """Return the mean reduction over the known hours of a part.

    Its range is from each placebo's mean error, as the errors of neighbouring hours go together.
    """
    return _over(baseline, baseline.hours_of(part))


def mean_reduction(baselines: Sequence[Baseline], part: Part = "event") -> Reduction:
    """Return the mean reduction over all the known hours of many events."""
    return pooled_reduction(baselines, [each.hours_of(part) for each in baselines])


def pooled_reduction(baselines: Sequence[Baseline], hours: Sequence[Mask]) -> Reduction:
    """Return the mean reduction over chosen hours of each event's span.

    The events' errors average out only as far as they are uncorrelated. The placebos' mean error
    moves the range, and the doubt in that mean widens it.
    """
    samples = [_sample(*each) for each in zip(baselines, hours, strict=True)]
    samples = [each for each in samples if each.hours]
    if len(samples) < 2:
        return samples[0].reduction if samples else UNKNOWN
    kw = float(np.average([each.kw for each in samples], weights=[each.hours for each in samples]))
    samples = [each for each in samples if len(each.errors) >= FEWEST_PLACEBOS]
    if not samples:
        return Reduction(kw, np.nan, np.nan)
    shares = np.array([each.hours for each in samples]) / sum(each.hours for each in samples)
    days = np.unique(np.concatenate([each.days for each in samples]))
    bias, own_variance, common, by_day = 0.0, 0.0, 0.0, np.zeros(len(days))
    for share, each in zip(shares, samples, strict=True):
        errors, correlation = share * each.errors, each.correlation
        bias += errors.mean()
        own_variance += (1 - correlation) * errors.var(ddof=1)
        common += np.sqrt(correlation * errors.var(ddof=1))
        by_day[days.searchsorted(each.days)] += (errors - errors.mean()) / len(errors)
    variance = own_variance + common**2 + by_day @ by_day
    reach = float(stdtrit(len(days) - 1, HIGH) * np.sqrt(variance))
    return _with_range(kw, bias - reach, bias + reach)


def accuracy(baselines: Sequence[Baseline]) -> Accuracy:
    """Return a method's error on the placebo days of some events."""
    errors, loads, days = [], [], set()
    for each in baselines:
        is_scored = ~np.isnan(each.placebo_error_kw) & each.hours_of("event")
        errors.append(each.placebo_error_kw[is_scored])
        loads.append(each.placebo_actual_kw[is_scored])
        days |= set(each.placebo_days[is_scored.any(axis=1)])
    if not days:
        return Accuracy(0, np.nan, np.nan, np.nan)
    error, load = np.concatenate(errors), np.concatenate(loads)
    return Accuracy(len(days), *map(float, (np.sqrt(np.mean(error**2)), error.mean(), load.mean())))


@dataclass(frozen=True, eq=False)
class _Sample:
    """An event's mean reduction over some hours, and its placebos' mean errors over the same."""

    hours: int
    kw: float
    days: Indices
    errors: Floats
    correlation: float = 0.0

    @property
    def reduction(self) -> Reduction:
        count = len(self.errors)
        if count < FEWEST_PLACEBOS:
            return Reduction(self.kw, np.nan, np.nan)
        if count < FEWEST_FOR_PERCENTILES:  # Student's interval for one more error
            reach = stdtrit(count - 1, HIGH) * self.errors.std(ddof=1) * np.sqrt(1 + 1 / count)
            return _with_range(self.kw, self.errors.mean() - reach, self.errors.mean() + reach)
        # The kth of n errors has k / (n + 1) of new ones under it.
        levels = np.arange(1, count + 1) / (count + 1)
        return _with_range(self.kw, *np.interp([LOW, HIGH], levels, np.sort(self.errors)))


def _sample(baseline: Baseline, hours: Mask) -> _Sample:
    cuts = baseline.baseline_kw - baseline.actual_kw
    hours = hours & ~np.isnan(cuts)
    if not hours.any():
        return _Sample(0, np.nan, baseline.placebo_days[:0], cuts[:0])
    errors = baseline.likely_error_kw[:, hours].mean(axis=1)
    known = ~np.isnan(errors)
    kw, days = float(cuts[hours].mean()), baseline.placebo_days[known]
    return _Sample(int(hours.sum()), kw, days, errors[known], baseline.correlation)


def _over(baseline: Baseline, hours: Mask) -> Reduction:
    return _sample(baseline, hours).reduction


def _with_range(kw: float, low_error: float, high_error: float) -> Reduction:
    return Reduction(kw, kw - max(float(high_error), 0), kw - min(float(low_error), 0))
