from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics.analyses.days import DaysSettings
from analytics.analyses.settings import BadSetting
from analytics.api import read
from analytics.model.days import DayCount
from analytics.model.weather import Weather
from harness.houses import MONDAY, house_of
from harness.real_data import real_file

CELSIUS = [5, 9, 1, 9, 30, 20, 0, 40]  # from Monday 1 January


@pytest.fixture(scope="module")
def house():
    """The 5th is not metered, and the 8th has its temperature only for half the day."""
    oven = np.full((8, 24, 60), 100.0)
    oven[1, 18], oven[2, 12], oven[3, 23], oven[6, 0], oven[4] = 2000, 3000, 500, 900, np.nan
    celsius = np.repeat(CELSIUS, 24)[:-12].astype("f4")
    return replace(house_of({"oven": oven.ravel()}), weather=Weather(MONDAY, celsius))


def counted(house, **settings):
    return DayCount.of(house, DaysSettings.parse(settings | {"away": True}).selection)


@pytest.mark.parametrize(
    ("settings", "days"),
    [
        ({"peak_days": "hottest:2"}, [2, 6]),
        ({"peak_days": "Hottest: 2", "days": "weekdays"}, [2, 4]),
        ({"peak_days": "coldest:2"}, [3, 7]),
        ({"peak_days": "coldest:1", "end": "2024-01-02"}, [1]),
        ({"peak_days": "hottest:99"}, [1, 2, 3, 4, 6, 7]),
        ({"peak_days": "highest:1"}, [2]),
        ({"peak_days": "highest:1", "peak": "12:30", "hours": 0.5}, [3]),
        ({"peak_days": "highest:1", "peak": "23", "hours": 2}, [6]),
        ({"peak_days": "highest:1", "peak": "23", "hours": 1}, [4]),
        ({"peak_days": "2024-01-03, 2024-01-05,2030-01-01"}, [3]),
        ({"peak_days": [date(2024, 1, 6), pd.Timestamp("2024-01-01")]}, [1, 6]),
    ],
)
def test_which_days(house, settings, days):
    assert [each.day for each in counted(house, **settings).dates] == days


def test_the_count_has_what_the_days_were_ranked_by(house):
    assert counted(house, peak_days="hottest:2").span == (9, 20)
    assert counted(house, peak_days="hottest:2").unranked_text.endswith("no temperature: 1.")
    assert counted(house, peak_days="highest:1").span == pytest.approx((2.2 / 3, 2.2 / 3))


@pytest.mark.parametrize("text", ["hottest:0", "hottest:-1", "warmest:3", "2024-02-30", ","])
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(BadSetting, match="peak_days="):
        DaysSettings.parse({"peak_days": text})


def test_a_house_with_no_temperature_says_so(house):
    with pytest.raises(BadSetting, match=r"no outdoor temperature.*weather file"):
        DaysSettings(peak_days="coldest:3").check_house(replace(house, weather=None))


def test_a_real_summers_days_are_those_that_pandas_finds():
    zone, outdoors = "America/New_York", real_file("smartstar/weather_2014.csv.gz")
    table = pd.read_csv(outdoors)
    days = pd.to_datetime(table["time"], unit="s", utc=True).dt.tz_convert(zone).dt.date
    hottest = table["temperature"].groupby(days).mean().nlargest(10).index
    meters = real_file("smartstar/HomeB-meter1_2014.csv.gz")
    found = read(meters, timezone=zone, weather=outdoors)
    assert counted(found._subject.house, peak_days="hottest:10").dates == tuple(sorted(hottest))
    by_rank, by_date = (found.flexibility(peak_days=each) for each in ("hottest:10", hottest))
    assert by_rank.equals(by_date)
    assert by_rank.equals(found.flexibility())
    every_day = found.flexibility(peak_days="all")
    assert by_rank["reduction_kw"].max() > 2 * every_day["reduction_kw"].max()
