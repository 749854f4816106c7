from collections import Counter
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.model import clock
from analytics.model.clock import HourSlots

# A zone, a day on which its clocks changed, and the hours of that day that lack 60 minutes.
CHANGES = [
    ("Europe/London", "2024-03-31", {1: 0}),
    ("Europe/London", "2024-10-27", {1: 120}),
    ("Asia/Kathmandu", "2024-03-31", {}),
    ("Australia/Adelaide", "2024-04-07", {2: 120}),
    ("Australia/Lord_Howe", "2024-04-07", {1: 90}),
    ("Australia/Lord_Howe", "2024-10-06", {2: 30}),
    ("Pacific/Chatham", "2024-09-29", {2: 45, 3: 15}),
    ("America/Sao_Paulo", "2018-11-04", {0: 0}),
    ("America/Sao_Paulo", "2018-02-17", {23: 120}),
    ("America/Havana", "2024-11-03", {0: 120}),
    ("Pacific/Apia", "2011-12-30", dict.fromkeys(range(24), 0)),
]


def wall(minute, zone):
    return datetime.fromtimestamp(minute * 60, ZoneInfo(zone)).replace(tzinfo=None)


@pytest.mark.parametrize(("zone", "when", "odd_hours"), CHANGES)
def test_each_minute_falls_in_the_hour_that_the_clock_shows(zone, when, odd_hours):
    day = clock.to_day(date.fromisoformat(when))
    slots = HourSlots.of(range(day - 1, day + 2), zone)
    values = np.random.default_rng(0).integers(100, size=slots.end - slots.start)
    expected = Counter()
    for minute, value in enumerate(values, slots.start):
        local = wall(minute, zone)
        expected[clock.to_day(local.date()) - day + 1, local.hour] += value

    table = slots.total(values.astype(np.float32))
    assert table.tolist() == [[expected[row, hour] for hour in range(24)] for row in range(3)]
    minutes = slots.total(np.ones(len(values), bool))[1]
    assert {hour: count for hour, count in enumerate(minutes) if count != 60} == odd_hours


@pytest.mark.parametrize("zone", sorted({zone for zone, *_ in CHANGES} | {"Africa/Casablanca"}))
def test_wall_minutes_agree_with_datetime_in_any_order(zone):
    minutes = np.random.default_rng(1).integers(20_000_000, 30_000_000, 500)
    expected = [
        (wall(minute, zone) - datetime(1970, 1, 1)) // timedelta(minutes=1)
        for minute in minutes.tolist()
    ]
    assert clock.wall_minutes(minutes, zone).tolist() == expected


def test_wall_minutes_take_absurd_dates():
    minutes = np.array([-(10**12), 0, 10**12])
    assert (clock.wall_minutes(minutes, "Etc/GMT-2") - minutes).tolist() == [120] * 3


def test_a_zone_is_found_however_it_is_typed():
    assert clock.find_zone(" america/new york ") == "America/New_York"
    with pytest.raises(InputError, match="'Mars' is not a time zone"):
        clock.find_zone("Mars")


def test_the_hemisphere_is_known_by_any_name_of_a_zone():
    south = ["Australia/Sydney", "Australia/Canberra", "NZ", "America/Buenos_Aires"]
    north = ["Europe/London", "US/Eastern", "UTC", "Etc/GMT-2"]
    assert [zone for zone in south + north if clock.is_southern(zone)] == south
