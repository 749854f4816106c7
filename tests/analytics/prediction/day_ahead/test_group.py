from datetime import date

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.prediction.day_ahead.group import Member, group_outlook, summed_kw

MONDAY = 19723


def member(kw, days=40, first=0, celsius=np.nan, zone="UTC"):
    return Member(zone, MONDAY + first, np.full((days, 24), kw), np.full((days + 1, 24), celsius))


def test_a_gap_or_a_late_start_is_no_dip_in_the_sum():
    houses = [member(1.0), member(2.0), member(6.0), member(3.0, days=30, first=10)]
    houses[2].kw[20] = np.nan
    houses[0].kw[30, 5] = houses[1].kw[30, 5] = np.nan
    total = summed_kw(houses, range(MONDAY, MONDAY + 40))
    assert np.argwhere(np.isnan(total)).tolist() == [[30, 5]]  # Only half of them report.
    assert total[~np.isnan(total)] == pytest.approx(12)


def test_tomorrow_follows_most_houses_and_one_from_another_time_is_left_out():
    houses = [member(1.0), member(2.0, zone="Asia/Tokyo"), member(4.0, days=35), member(8.0, 90)]
    found = group_outlook([*houses, member(16.0, first=-400), member(32.0, first=400)])
    assert found.outlook.forecast.days == range(MONDAY + 24, MONDAY + 41)
    assert found.outlook.tomorrow.forecast_kw == pytest.approx(np.full((1, 24), 15))
    assert (found.houses, found.timezone) == (4, "UTC")
    assert found.left_out_note.endswith("14 days before 2024-02-10: 2 of 6 houses.")


def test_the_temperature_is_the_mean_of_those_that_have_one():
    found = group_outlook([member(1.0, celsius=10.0), member(1.0, celsius=20.0), member(1.0)])
    assert set(found.outlook.celsius) == {15} and not found.left_out_note


def test_the_range_is_narrower_than_the_sum_of_the_houses_ranges():
    rng = np.random.default_rng(0)
    houses = [member(rng.lognormal(0, 0.5, (40, 24))) for _ in range(16)]

    def width(members):
        tomorrow = group_outlook(members).outlook.tomorrow
        return (tomorrow.high_kw - tomorrow.low_kw).mean()

    assert width(houses) == pytest.approx(4 * width(houses[:1]), rel=0.3)


def test_houses_without_power_have_no_outlook():
    assert group_outlook([]) is None and group_outlook([member(np.nan)]) is None


def test_a_split_outside_the_data_is_refused():
    with pytest.raises(InputError, match="runs from 2024-01-01 to 2024-02-09"):
        group_outlook([member(1.0)], date(2024, 2, 10))
