from dataclasses import replace

import numpy as np

from analytics.model.temperature import has_temperature, outdoor_celsius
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
