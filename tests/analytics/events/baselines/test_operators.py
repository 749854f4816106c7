import numpy as np
import pandas as pd
import pytest

from analytics.events.baselines.estimate import baselines
from analytics.events.baselines.record import Window
from analytics.model.clock import to_day
from harness.real_data import real_file

MONDAY = to_day(pd.Timestamp("2024-01-01").date())


def counting(days=28):
    """Each day's kW is 100 plus its row, so that a mean tells which days it took."""
    return np.repeat(100.0 + np.arange(days), 24).reshape(days, 24)


def window(day, start=17, stop=20):
    return Window(24 * day + start, 24 * day + stop)


def made(method, kw, *windows, first_day=MONDAY, **options):
    days = range(first_day, first_day + len(kw))
    found = baselines(kw, days, windows, methods=[method], **options)[method][0]
    return found.baseline_kw[found.hours_of("event")]


@pytest.mark.parametrize(
    ("windows", "ten_days", "four_days"),
    [
        ([window(16)], [15, 14, 11, 10, 9, 8, 7, 4, 3, 2], [15, 14, 11, 10]),
        ([window(16), window(14, 6, 9)], [15, 11, 10, 9, 8, 7, 4, 3, 2, 1], [15, 11, 10, 9]),
        ([window(27)], [26, 20, 19, 13, 12, 6, 5], [26, 20, 19, 13]),
        ([window(2)], [1, 0], [1, 0]),
    ],
    ids=["weekday", "after another event", "weekend", "few days"],
)
def test_the_days_that_each_baseline_takes(windows, ten_days, four_days):
    for method, days in (("ten_in_ten", ten_days), ("high_4_of_5", four_days)):
        kw = made(method, counting(), *windows, gap_hours=None)
        assert kw == pytest.approx([100 + np.mean(days)] * 3)


@pytest.mark.parametrize(("before", "factor"), [(2.2, 1.1), (9, 1.2), (0, 0.8), (np.nan, 1)])
def test_the_adjustments_by_hand(before, factor):
    kw = np.full((17, 24), 2.0)
    kw[:, 17:20] = 3, 4, 5
    kw[16] = 50
    kw[16, 13:16] = before
    assert made("ten_in_ten", kw, window(16)) == pytest.approx(np.array([3, 4, 5]) * factor)
    added = np.nan_to_num(before - 2)
    assert made("high_4_of_5", kw, window(16)) == pytest.approx(np.array([3, 4, 5]) + added)


@pytest.mark.parametrize(
    ("windows", "gap", "first"),
    [
        ([window(16, 2, 5)], 1, -2),
        ([window(16)], 4, 10),
        ([Window.covering(16 * 24 + 17.5, 16 * 24 + 19.5)], 1, 13),
        ([window(16), window(16, 11, 14)], 1, 7),
        ([window(16), window(16, 6, 9)], 1, 13),
    ],
    ids=["early morning", "wide gap", "half hour", "after another", "long after another"],
)
def test_the_adjustment_hours(windows, gap, first):
    kw = np.full((17, 24), 10.0)
    kw.ravel()[16 * 24 + first :][:3] = 10.5, 11, 11.5
    for method in ("ten_in_ten", "high_4_of_5"):
        assert made(method, kw, *windows, gap_hours=gap) == pytest.approx([11] * 3)


def test_an_event_past_midnight_takes_each_days_own_type():
    kw = made("ten_in_ten", counting(), window(18, 23, 25), gap_hours=None)
    friday, saturday = [17, 16, 15, 14, 11, 10, 9, 8, 7, 4], [13, 12, 6, 5]
    assert kw - 100 == pytest.approx([np.mean(friday), np.mean(saturday)])
    # Thursday's night runs into the event's own day, so it is no like night.
    kw = made("high_4_of_5", counting(), window(18, 23, 25), gap_hours=None)
    assert kw - 100 == pytest.approx([np.mean([16, 15, 14, 11]), np.mean([17, 16, 15, 12])])


def test_a_gap_or_a_skipped_hour_is_passed_over():
    kw = counting()
    kw[15, 18] = np.nan
    ten = made("ten_in_ten", kw, window(16), gap_hours=None)
    assert ten - 100 == pytest.approx([8.3, 6.9, 8.3])
    assert made("high_4_of_5", kw, window(16), gap_hours=None) == pytest.approx([111] * 3)


@pytest.mark.parametrize("method", ["ten_in_ten", "high_4_of_5"])
def test_no_day_is_over_45_days_back(method):
    kw = counting(50)
    kw[2:46] = np.nan
    assert made(method, kw, window(46), gap_hours=None) == pytest.approx([101] * 3)
    kw[46] = np.nan
    assert np.isnan(made(method, kw, window(49))).all()


def test_both_from_londons_raw_file():
    raw = pd.read_csv(real_file("meters/london_mean_home.csv.gz"), nrows=31 * 48)
    kw = raw["total (kWh)"].to_numpy().reshape(31, 24, 2).sum(axis=2)  # January, so in UTC
    first = to_day(pd.Timestamp("2013-01-01").date())

    def mean(dates, hours):
        return np.mean([kw[date - 1, hours] for date in dates], axis=0)

    event, before = [17, 18, 19], [13, 14, 15]
    ten = [23, 22, 21, 18, 17, 16, 15, 14, 11, 10]
    factor = mean([24], before).sum() / mean(ten, before).sum()
    assert 0.8 < factor < 1.2
    found = made("ten_in_ten", kw, window(23), first_day=first)
    assert found == pytest.approx(mean(ten, event) * factor)
    four = sorted(ten[:5], key=lambda date: mean([date], event).sum())[1:]
    added = np.mean(mean([24], before) - mean(four, before))
    found = made("high_4_of_5", kw, window(23), first_day=first)
    assert found == pytest.approx(mean(four, event) + added)
