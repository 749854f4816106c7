import numpy as np

from analytics.model.peak_days import PeakDays
from analytics.portfolio.peak_days import on_days, shared_peak_days
from tests.analytics.portfolio.test_target import house

NAN = np.nan


def test_highest_is_of_the_houses_together():
    houses = [house([1] * 4, 0), house([1] * 4, 0), house([1] * 5, 0)]
    use_kw = np.array([9, 6, 1, NAN]), np.array([0, 6, 9, 5]), np.array([0, 6, 1, 5, 99])
    # Day 3 has a silent meter, and on day 4 most of the houses are not metered.
    assert shared_peak_days(PeakDays("highest", 2), houses, use_kw).tolist() == [1, 3]


def test_a_summary_keeps_only_the_peak_days():
    kept = on_days(house([1, 2, NAN, 6], 10), np.array([11, 12, 13, 40]))
    assert (kept.days, kept.mean_kw) == (2, 4)
