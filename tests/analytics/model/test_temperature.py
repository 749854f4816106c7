from dataclasses import replace

import numpy as np
import pytest

from analytics.model.temperature import daily_celsius, has_temperature, outdoor_celsius
from analytics.model.weather import Weather
from harness.houses import MONDAY, house_of


def test_shared_weather_is_read_by_the_local_clock_and_fills_in_for_a_sensor():
    series = {"tv": np.full(2880, 50), "outside": np.full(1440, -3)}
    house = house_of(series, MONDAY, "Asia/Kolkata", facts={"outside": {"kind": "temperature"}})
    assert has_temperature(house) and not has_temperature(house_of({"tv": series["tv"]}))
    house = replace(house, weather=Weather(MONDAY, np.arange(60, dtype="f4")))
    table = outdoor_celsius(house)  # UTC's midnight is 05:30 there.
    np.testing.assert_array_equal(table[0, 4:7], [np.nan, -3, -3])
    assert table[1, 6] == 24.5
    tomorrow = range(house.usage.days.stop, house.usage.days.stop + 1)
    assert np.isnan(outdoor_celsius(house, tomorrow)).all()


@pytest.mark.parametrize("is_zeroed", [False, True])
def test_an_outage_takes_the_temperature_only_if_the_logger_filled_that_too(is_zeroed):
    minutes = np.arange(3 * 1440)
    works, outside = minutes // 1440 != 1, 10 + minutes // 60 % 24 / 2
    series = {"mains": (300 + minutes % 7) * works, "tv": 50 * works}
    series["outside"] = outside * works if is_zeroed else outside
    house = house_of(series, facts={"mains": {"kind": "total"}, "outside": {"kind": "temperature"}})
    assert house.outages == ((MONDAY + 1440, MONDAY + 2880),)
    np.testing.assert_allclose(daily_celsius(house), [15.75, np.nan if is_zeroed else 15.75, 15.75])


def test_a_temperature_does_not_show_that_the_meters_logger_was_running():
    tv, iron = np.full(4320, 50.0), np.full(4320, np.nan)
    tv[1440:2880], iron[:30], iron[-30:] = np.nan, 900, 900
    series = {"tv": tv, "iron": iron, "outside": np.linspace(5, 15, 4320)}
    facts = {"iron": {"is_unplugged": True}, "outside": {"kind": "temperature"}}
    watts = house_of(series, facts=facts).watts("iron", MONDAY, MONDAY + 4320)
    assert watts[700] == 0 and np.isnan(watts[2000])
