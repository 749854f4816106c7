from dataclasses import astuple, replace

import numpy as np
import pytest

from analytics.events.baselines.estimate import Baseline
from analytics.events.baselines.ranges import accuracy, hourly_reductions, mean_reduction, reduction
from analytics.events.baselines.record import Window


def event(cut, errors, scale=1.0, first_placebo=0):
    """A three-hour event, whose placebos each have one error in all hours."""
    window = Window(17, 20)
    hours, table = np.ones(len(window.span)), np.outer(errors, np.ones(len(window.span)))
    days = first_placebo + np.arange(len(table))
    in_event = np.isin(window.span, window.hours)
    return Baseline(
        window, 50 * hours, (50 + cut) * hours, in_event, days, 50 + 0 * table, table, scale * table
    )


@pytest.mark.parametrize(
    ("errors", "scale", "low", "high"),
    [
        (np.arange(-7, 12), 1, 0, 16),  # the 2nd and the 18th of 19
        (np.arange(-7, 12), 2, -10, 22),
        (np.arange(1, 20), 1, -8, 10),  # widened to hold the reduction
        ([-1, 0, 1], 1, 10 - 2.177, 10 + 2.177),  # Student's 1.886 × √(4/3)
        ([-1, 1], 1, np.nan, np.nan),
    ],
)
def test_a_range_by_hand(errors, scale, low, high):
    found = event(10, errors, scale)
    for each in (reduction(found), hourly_reductions(found)[7], mean_reduction([found])):
        assert astuple(each) == pytest.approx((10, low, high), abs=1e-3, nan_ok=True)
        assert each.is_clear == (low > 0)


def test_errors_that_cancel_between_hours_leave_an_events_mean_sure():
    found = event(10, np.arange(-9, 10))
    found.likely_error_kw[:, 7] *= -2
    assert astuple(reduction(found)) == (10, 10, 10)
    assert astuple(hourly_reductions(found)[6]) == (10, 2, 18)


def test_noise_averages_out_over_events_but_a_shared_bias_and_its_doubt_do_not():
    noise = np.tile([-1, 1], 15)
    apart = mean_reduction([event(10, noise, first_placebo=30 * each) for each in range(100)])
    shared = mean_reduction([event(10, noise)] * 100)
    biased = mean_reduction([event(10, noise + 3)] * 100)
    assert 10 - apart.low_kw == pytest.approx(1.282 * (1 / 97 + 1 / 3000) ** 0.5, rel=0.01)
    assert 10 - shared.low_kw == pytest.approx(1.311 * (1 / 97 + 1 / 30) ** 0.5, rel=0.01)
    assert biased.low_kw == pytest.approx(shared.low_kw - 3)


def test_correlated_errors_do_not_average_out():
    events = [event(10, np.tile([-1, 1], 15), first_placebo=30 * each) for each in range(100)]
    found = mean_reduction([replace(each, correlation=0.25) for each in events])
    variance = (0.25 + 0.75 / 100) * 30 / 29 + 1 / 3000
    assert 10 - found.low_kw == pytest.approx(1.282 * variance**0.5, rel=0.01)


def test_a_mean_over_events_counts_each_known_hour_once():
    short = event(2, [-1, 0, 1])
    short.actual_kw[6:8] = np.nan
    assert mean_reduction([event(10, [-1, 0, 1]), short]).kw == 8


def test_accuracy_by_hand():
    found = accuracy([event(0, [1, -1, np.nan]), event(0, [7, 7], first_placebo=1)])
    assert astuple(found) == (3, 5, 3.5, 50)
