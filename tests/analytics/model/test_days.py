from datetime import date, timedelta

import numpy as np
import pytest

from analytics.model.clock import to_date
from analytics.model.days import DaySelection, weekdays, weeks
from analytics.model.house import Role
from harness.houses import away_days
from tests.analytics.associations.hourly import MONDAY, at_hours, hourly_house


def selected(days, timezone="UTC"):
    house = hourly_house({"x": np.ones((366, 24))}, timezone=timezone)
    return [MONDAY + timedelta(int(at)) for at in np.flatnonzero(days.mask(house))]


def test_a_range_includes_both_ends():
    days = DaySelection(date(2024, 3, 2), date(2024, 3, 9), "weekends")
    assert [day.day for day in selected(days)] == [2, 3, 9]


@pytest.mark.parametrize(
    ("season", "timezone", "months"),
    [
        ("winter", "Europe/London", {12, 1, 2}),
        ("autumn", "Europe/London", {9, 10, 11}),
        ("winter", "Australia/Sydney", {6, 7, 8}),
        ("spring", "America/Sao_Paulo", {9, 10, 11}),
    ],
)
def test_seasons_follow_the_hemisphere(season, timezone, months):
    assert {day.month for day in selected(DaySelection(season=season), timezone)} == months


def test_weeks_and_weekdays_are_iso():
    days = np.arange(-400, 22_000)
    expected = [tuple(to_date(day).isocalendar())[1:] for day in days]
    assert list(zip(weeks(days), weekdays(days), strict=True)) == expected


def test_the_former_rule_takes_every_day_of_at_most_a_tenth_of_the_usual_activity():
    hours_on = np.array([20, 20, 2, 3, 20, 0, 20, 20])
    lamp = (np.arange(24) < hours_on[:, None]).astype(float)
    lamp[7] = np.nan
    house = hourly_house(
        {"lamp": lamp, "fridge": np.ones((8, 24)), "mains": np.ones((8, 24))},
        roles={"fridge": Role.BACKGROUND, "mains": Role.MAINS},
    )
    assert np.flatnonzero(~DaySelection(away_rule="quiet").mask(house)).tolist() == [2, 5]
    assert DaySelection(away=True).mask(house).all()


def test_days_without_laundry_are_no_holiday_where_only_laundry_is_metered():
    assert away_days(hourly_house({"washer": at_hours(np.arange(30) % 3 == 0, 10)})) == ()


def test_background_alone_has_no_away_days():
    house = hourly_house({"fridge": np.ones((3, 24))}, roles={"fridge": Role.BACKGROUND})
    assert away_days(house) == ()
