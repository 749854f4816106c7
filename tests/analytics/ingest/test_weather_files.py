from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, OpenQuestion, Source, read_weather, split_weather
from analytics.model.clock import to_day
from harness.files import write_weather
from harness.real_data import real_file


@pytest.fixture
def read(tmp_path):
    def read(columns, start="2024-01-10", step="1h", zone="Europe/London", **choices):
        table = pd.DataFrame(columns)
        table.insert(0, "time", pd.date_range(start, periods=len(table), freq=step))
        table.to_csv(path := tmp_path / "weather.csv", index=False)
        return read_weather([Source(path, path.name)], Choices(**choices), zone)

    return read


def on_day(found, day, zone="Europe/London"):
    first = to_day(date.fromisoformat(day))
    return found.weather.by_local_hour(range(first, first + 1), zone)[0]


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kolkata", "America/Denver"])
def test_times_with_no_zone_are_the_houses(read, zone):
    found = read({"temperature (°C)": np.arange(24) - 5.0}, zone=zone)
    assert on_day(found, "2024-01-10", zone).tolist() == list(range(-5, 19))


@pytest.mark.parametrize(
    ("step", "values", "first_hours"),
    [
        ("15min", [0, 2, 4, 6] * 24, [3, 3, 3, 3]),
        ("3h", [0, 3, 9, 6, 6, 3, 0, 0], [0, 1, 2, 3]),
        ("1D", [4, 8, 6, 5, 7], [4, 4, 4, 4]),
        ("1h", [1, -999, 3, 4, 5, 6], [1, 2, 3, 4]),
    ],
)
def test_any_step_gives_hours(read, step, values, first_hours):
    assert on_day(read({"temp_c": values}, step=step), "2024-01-10")[:4].tolist() == first_hours


def test_a_long_gap_stays_unknown(read):
    hours = on_day(read({"temp_c": [1] * 8 + [np.nan] * 8 + [2] * 8}), "2024-01-10")
    assert np.flatnonzero(np.isnan(hours)).tolist() == list(range(8, 16))


@pytest.mark.parametrize(
    ("heading", "value", "how", "celsius"),
    [
        ("temp_f", 23, {}, -5),
        ("temperature", 68, {}, 20),
        ("value", 23, {}, 23),
        ("temperature", 23, {"zone": "America/Chicago", "start": "2024-07-01"}, 23),
        ("temperature", 23, {"zone": "America/Chicago", "weather_unit": "F"}, -5),
    ],
)
def test_the_unit(read, heading, value, how, celsius):
    assert read({heading: [value] * 400}, **how).weather.celsius[0] == pytest.approx(celsius)


def test_a_winter_that_may_be_in_either_unit_is_asked_about(read):
    with pytest.raises(OpenQuestion, match="runs from 5 to 28") as raised:
        read({"temperature": np.arange(5, 29)}, zone="America/Chicago")
    assert raised.value.question.field == "weather_unit"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"kettle": [0, 9] * 9, "tv": [9, 0] * 9}, "no column of outdoor temperature"),
        ({"kettle": [0, 9] * 9}, "no column of outdoor temperature"),
        ({"temp_min": [1, 2] * 9, "temp_max": [3, 4] * 9}, "several temperatures"),
        ({"temperature": [280, 281] * 9}, "does not hold air temperatures"),
        ({"temp_c": [80, 81] * 9}, "too hot to be in °C"),
    ],
)
def test_refusals(read, columns, message):
    with pytest.raises(InputError, match=message):
        read(columns)


@pytest.mark.parametrize(
    ("file", "zone", "day", "hour", "celsius"),
    [
        ("refit/weather.csv.gz", "Europe/London", "2013-09-25", 21, 15),
        ("smartstar/weather_2014.csv.gz", "America/New_York", "2014-01-01", 1, (19.22 - 32) / 1.8),
        ("meters/fontana_weather.csv.gz", "America/Los_Angeles", "2016-08-01", 2, 19.3),
    ],
)
def test_real_files(file, zone, day, hour, celsius):
    found = read_weather([Source(real_file(file), file)], Choices(), zone)
    assert on_day(found, day, zone)[hour] == pytest.approx(celsius)


@pytest.mark.parametrize(
    ("name", "columns", "is_weather"),
    [
        ("heathrow.csv", {"temperature": [3, 9], "humidity": [50, 60]}, True),
        ("weather.csv", {"temp": [20, 21], "ghi": [0, 300]}, True),
        ("a.csv", {"outside temperature": [20, 21]}, True),
        ("my_weather.csv", {"T2M": [3, 9]}, True),
        ("weatherproof socket.csv", {"value": [3, 9]}, False),
        ("a.csv", {"temperature": [20, 21]}, False),
        ("a.csv", {"kitchen temperature": [3, 9]}, False),
        ("a.csv", {"outside temperature": [3, 9], "Appliance1": [0, 300]}, False),
        ("with weather.csv", {"temperature": [3, 9], "kettle": [0, 300]}, False),
    ],
)
def test_weather_is_told_from_meter_files(tmp_path, name, columns, is_weather):
    times = pd.date_range("2024-01-01", periods=48, freq="1h", name="time")
    pd.DataFrame({key: each * 24 for key, each in columns.items()}, times).to_csv(tmp_path / name)
    assert bool(split_weather([Source(tmp_path / name, name)])[1]) == is_weather


def test_two_places_are_not_averaged(tmp_path):
    paths = [write_weather(tmp_path / f"{each}.csv", [each] * 20) for each in (5, 15)]
    with pytest.raises(InputError, match="one place's weather at a time"):
        read_weather([Source(each, each.name) for each in paths], Choices(), "UTC")
