from dataclasses import replace

import numpy as np
import pytest

from analytics.flexibility.plan import EventWindow
from analytics.flexibility.usual_days import usual_peak_days
from analytics.model.days import EVERY_DAY
from analytics.model.weather import Weather
from tests.analytics.flexibility.made import DAY, daily, made

DAYS = 120
WARMING = np.linspace(0, 1, DAYS)


def house_with(series, celsius=None):
    house = made(series).house
    weather = None if celsius is None else Weather(house.start, np.float32(celsius).repeat(24))
    return replace(house, weather=weather)


def usual(house):
    return usual_peak_days(house, EVERY_DAY, EventWindow())


@pytest.mark.parametrize(
    ("name", "load", "celsius", "expected"),
    [
        ("AC", WARMING, -10 + 35 * WARMING, "hottest:10"),
        ("Heat pump", 1 - WARMING, 10 + 25 * WARMING, "coldest:10"),
        ("Lamp", np.arange(DAYS) % 2, 20 * WARMING, "coldest:30"),  # The climate decides.
        ("Lamp", np.arange(DAYS) % 2, 10 + 25 * WARMING, "hottest:30"),
        ("AC", WARMING, np.where(WARMING < 0.2, 20, np.nan), "highest:10"),
        ("AC", WARMING, None, "highest:10"),
        ("AC", WARMING[:21], None, "highest:7"),
        ("AC", WARMING[:8] * 10, None, "highest:5"),
        ("AC", WARMING[:4] * 10, None, "None"),
        ("Dryer", WARMING, None, "None"),
    ],
)
def test_the_peak_days_suit_the_house_and_its_record(name, load, celsius, expected):
    assert str(usual(house_with({name: 20 + 2000.0 * load.repeat(DAY)}, celsius))) == expected


def test_a_dryer_does_not_make_its_own_days_the_peak_days():
    dryer = daily(18, 60, 3000, range(0, 60, 2), DAYS)
    house = house_with({"Dryer": dryer, "Lamp": 20 + 100 * WARMING.repeat(DAY)})
    chosen = replace(EVERY_DAY, peak=usual(house)).counted(house)
    assert chosen.tolist() == list(range(90, 120))


def test_days_that_cannot_be_replayed_are_made_up_for():
    dryer = daily(18, 60, 3000, range(0, DAYS, 2), DAYS)
    dryer[: 12 * DAY] = np.nan
    house = house_with(
        {"Dryer": dryer, "Heat pump": 20 + 2000 * (1 - WARMING.repeat(DAY))}, WARMING
    )
    assert str(usual_peak_days(house, EVERY_DAY, EventWindow(), ["dryer"])) == "coldest:22"
