from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from analytics.describe.estimate import estimated_load
from analytics.describe.response import Daily, fit, response_of
from analytics.describe.use import use_of
from analytics.model.weather import Weather
from harness.houses import real_house
from harness.real_data import real_file

DAYS = 19723 + np.arange(365)  # 2024
DARKNESS = np.cos(2 * np.pi * (np.arange(365) + 10) / 365)
WINTER = np.roll(DARKNESS, 28)
EVERY = np.ones(365, bool)


def year(seed, heating=0.0, cooling=0.0, other=0.0, spells=2.4):
    """A simulated house that heats below 15 °C and cools above 19 °C."""
    rng = np.random.default_rng(seed)
    celsius = 12 - 11 * WINTER + lfilter([spells], [1, -0.7], rng.normal(size=365))
    weather = heating * (15 - celsius).clip(0) + cooling * (celsius - 19).clip(0)
    kwh = 15 + weather + other + lfilter([2], [1, -0.4], rng.normal(size=365))
    return Daily(DAYS, kwh, celsius, DARKNESS, np.full(365, 200.0))


@pytest.mark.parametrize("seed", range(2))
def test_it_is_the_best_of_a_plain_search(seed):
    daily = year(seed, heating=1, cooling=3, other=2 * DARKNESS)

    def plain(below, above):
        cold, warm = (below - daily.celsius).clip(0), (daily.celsius - above).clip(0)
        design = np.column_stack([cold, warm, np.ones(365), DARKNESS])
        weights, [squares], *_ = np.linalg.lstsq(design, daily.kwh)
        return squares, below, above, *weights

    squares, *expected = min(plain(*at) for at in product(*np.arange(20, 48).reshape(2, -1) / 2))
    found = fit(daily, EVERY)
    balances, slopes = zip(*((s.balance_c, s.kwh_per_degree) for s in found.slopes), strict=True)
    assert [*balances, *slopes, found.base_kwh, found.darkness_kwh] == pytest.approx(expected)
    assert found.r_squared == pytest.approx(1 - squares / 365 / daily.kwh.var())
    assert slopes == pytest.approx((1, 3), rel=0.15)


@pytest.mark.parametrize(
    "other",
    [0, 4 * DARKNESS, 6 * (WINTER > 0.2), 8 * (WINTER < -0.5)],
    ids=["nothing", "lights", "a winter habit", "a pool pump"],
)
def test_what_only_follows_the_season_is_neither_heating_nor_cooling(other):
    assert [fit(year(seed, other=other), EVERY).slopes for seed in range(10)] == [()] * 10


def test_shuffled_temperatures_give_no_slope():
    for seed in range(10):
        daily = year(seed, heating=1, cooling=3)
        shuffled = np.random.default_rng(seed).permutation(daily.celsius)
        assert fit(replace(daily, celsius=shuffled), EVERY).slopes == ()


def test_cooling_rests_on_the_season_only_where_summer_has_no_spells():
    steady = year(0, cooling=3, spells=0.1)
    [steady], [varied] = fit(steady, EVERY).slopes, fit(year(0, cooling=3), EVERY).slopes
    assert (steady.side, steady.is_seasonal, varied.is_seasonal) == ("cooling", True, False)


def test_too_few_days_or_steady_weather_give_no_fit_and_constant_use_no_slope():
    daily = year(0, heating=2)
    assert fit(daily, np.arange(365) < 27) is None
    assert fit(replace(daily, celsius=np.full(365, 30.0)), EVERY) is None
    assert fit(replace(daily, kwh=np.full(365, 7.0)), EVERY).slopes == ()


@pytest.mark.parametrize("seed", range(3))
def test_one_winter_gives_the_base_that_a_year_does(seed):
    daily = year(seed, heating=2)
    winter, whole = fit(daily, WINTER > 0.7), fit(daily, EVERY)
    assert winter.is_assumed and not whole.is_assumed
    assert winter.base_kwh == pytest.approx(whole.base_kwh, abs=4)  # of 40 kWh a day


def test_a_balance_point_that_one_winter_shows_is_kept():
    daily = year(0)
    frost = replace(daily, kwh=daily.kwh + 4 * (3 - daily.celsius).clip(0))
    [slope] = fit(frost, WINTER > 0.5).slopes
    assert (slope.balance_c, slope.is_assumed) == (pytest.approx(3, abs=0.5), False)


def test_an_assumed_balance_point_leaves_what_is_always_on():
    daily = year(0)
    celsius = daily.celsius.clip(max=10)
    found = fit(replace(daily, celsius=celsius, kwh=daily.kwh + 4 * (10 - celsius)), WINTER > 0.9)
    assert found.is_assumed and found.slopes[0].balance_c < 13
    assert 4.8 <= found.base_kwh < 4.8 + 2.1  # 200 W, and at most half a degree's heating more


def test_smart_stars_cooling_is_estimated_from_its_total_alone():
    name, zone = "smartstar/HomeB-meter1_2014.csv.gz", "America/New_York"
    raw = pd.read_csv(real_file(name))
    with_it = raw["Furnace [kW]"].where(raw["AC [kW]"] > 0.05, 0)
    metered_kwh = (raw["AC [kW]"] + with_it).sum() / 2
    hours = pd.read_csv(real_file("smartstar/weather_2014.csv.gz"))
    weather = Weather(hours.time[0] // 60, ((hours.temperature - 32) / 1.8).to_numpy(np.float32))
    house = replace(real_house(name, zone, only=["Grid"]), weather=weather)
    use = use_of(house)
    [(side, watts)] = estimated_load(house, use).items()
    assert side == "cooling"
    assert np.nansum(watts) / 1000 == pytest.approx(metered_kwh, rel=0.2)
    assert not (watts < 0).any() and not (watts > use.watts).any()


@pytest.mark.parametrize("name", ["refit/house_3_hourly.csv.gz", "meters/london_mean_home.csv.gz"])
def test_british_homes_whose_use_follows_the_season_get_no_slope(name):
    house = real_house(name, "Europe/London")
    assert response_of(house, use_of(house)).slopes == ()
