from dataclasses import fields

import numpy as np
import pytest

from analytics.prediction.day_ahead.backtest import backtest
from analytics.prediction.day_ahead.degrees import Degrees, days_with_temperature
from analytics.prediction.day_ahead.model import Forecast, forecast
from harness.plain_day_ahead import plain_forecast
from harness.simulated_groups import simulated_group

MONDAY = 19723
HOURS = np.arange(24)
MADE = [each.name for each in fields(Forecast)[2:]]


def simulated(days, seed=0, gaps=0.0):
    """The kW of a group of homes that cools above 22 °C, and its temperature."""
    rng = np.random.default_rng(seed)
    celsius = rng.normal(21, 5, (days, 1)) + 5 * np.sin((HOURS - 9) / 24 * 2 * np.pi)
    weekend = (np.arange(days) % 7 > 4)[:, None]
    kw = 1 + 0.5 * (HOURS > 17) + 0.3 * weekend + 0.2 * (celsius - 22).clip(0)
    kw = kw * rng.lognormal(0, 0.1, kw.shape)
    kw[rng.random(kw.shape) < gaps] = np.nan
    kw[rng.random(days) < gaps] = np.nan
    return kw, celsius


def made(kw, celsius=None, unlearnt=None):
    degrees = None if celsius is None else Degrees.of(celsius)
    return forecast(kw, range(MONDAY, MONDAY + len(kw)), degrees, unlearnt)


def assert_same(first, second, days=slice(None)):
    for name in MADE:
        one, other = (getattr(each, name)[days] for each in (first, second))
        np.testing.assert_allclose(one, other, atol=1e-7, err_msg=name)


@pytest.mark.parametrize("has_temperature", [True, False])
def test_it_agrees_with_a_plain_second_implementation(has_temperature):
    kw, celsius = simulated(39, gaps=0.05)
    kw[:, 11:14] -= 1.5  # as under solar panels
    degrees = Degrees.of(celsius).values if has_temperature else None
    found = made(kw, celsius if has_temperature else None)
    for name, table in plain_forecast(kw, MONDAY, degrees).items():
        np.testing.assert_allclose(getattr(found, name), table, atol=1e-6, err_msg=name)


def test_degrees_follow_the_air_and_then_the_buildings_mass():
    celsius = np.repeat([-6.0] * 2 + [30] * 13, 24).reshape(-1, 24)
    degrees = Degrees.of(celsius).values
    assert degrees[1, 23] == pytest.approx([22, 12, 2, 0, 0, 22, 12, 2, 0, 20, 0])
    # After 12 hours the three running means are at 30, 21 and 1.5 °C.
    assert degrees[2, 11] == pytest.approx([0, 0, 0, 10, 4, 0, 0, 0, 1, 12.5, 0], abs=0.2)
    assert degrees[14, 23] == pytest.approx([0, 0, 0, 10, 4, 0, 0, 0, 10, 0, 12])


def test_heat_pumps_are_followed_into_the_frost_in_which_they_need_backup_heat():
    spells = np.convolve(np.random.default_rng(0).normal(0, 4, 120), 0.6 ** np.arange(9))[:120]
    celsius = (np.linspace(10, -14, 120) + spells)[:, None] + 4 * np.sin((HOURS - 9) / 12 * np.pi)
    kw = simulated_group(celsius, ["heat pump"])
    scores = backtest(made(kw, celsius).since(MONDAY + 30), celsius[30:].mean(axis=1))
    assert scores.ranking == "coldest" and scores.peak_days.error_ratio < 0.35
    assert 0.75 < scores.all_days.in_range < 0.85


@pytest.mark.parametrize("seed", range(6))
def test_later_data_changes_no_forecast(seed):
    kw, celsius = simulated(120, seed, gaps=0.1)
    celsius[np.random.default_rng(seed).random(120) < 0.1] = np.nan
    celsius[: 30 * (seed % 2)] = np.nan
    day, whole = 3 + 20 * seed, made(kw, celsius)
    other_kw, other_celsius = kw.copy(), celsius.copy()
    other_kw[day:], other_celsius[day + 1 :] = -50 * kw[day:], 45
    assert_same(whole, made(other_kw, other_celsius), slice(day + 1))
    cut = np.vstack([kw[:day], np.full(24, np.nan)])
    assert_same(whole, made(cut, celsius[: day + 1]), slice(day + 1))


def test_an_unlearnt_day_is_forecast_but_changes_nothing():
    kw, celsius = simulated(60)
    events = np.arange(60) % 9 == 8
    curtailed = made(np.where(events[:, None], 0, kw), celsius, events)
    assert_same(made(kw, celsius, events), curtailed)
    assert (curtailed.actual_kw[events] == 0).all() and (curtailed.forecast_kw[events] > 0.5).all()


def test_temperature_halves_the_error_on_hot_days_and_the_range_holds_four_hours_in_five():
    kw, celsius = simulated(200)
    scores = backtest(made(kw, celsius).since(MONDAY + 100), celsius[100:].mean(axis=1))
    assert (scores.ranking, scores.peak_days.days, scores.all_days.hours) == ("hottest", 14, 2400)
    assert scores.peak_days.error_ratio < 0.4
    assert 0.77 < scores.all_days.in_range < 0.83


def test_a_day_with_no_temperature_is_forecast_as_if_none_had_one():
    kw, celsius = simulated(60)
    celsius[-1, 12:] = np.nan
    assert_same(made(kw, celsius), made(kw), slice(59, 60))
    assert np.abs(made(kw, celsius).forecast_kw - made(kw).forecast_kw)[58].max() > 0.1


def test_weather_that_needs_no_heating_or_cooling_changes_nothing():
    kw, celsius = simulated(40)
    assert_same(made(kw, np.full_like(celsius, 17)), made(kw))


def test_a_temperature_every_third_hour_is_enough():
    celsius = np.where([HOURS % 3 == 0, HOURS < 20, HOURS < 0], 20.0, np.nan)
    assert days_with_temperature(celsius).tolist() == [True, False, False]


def test_a_load_that_seldom_runs_is_never_negative_and_keeps_its_energy():
    kw = 2.0 * (np.random.default_rng(0).random((300, 24)) < 0.02)
    found = made(kw).since(MONDAY + 50)
    assert (found.low_kw >= 0).all() and found.median_kw.mean() < 0.001
    assert ((found.low_kw <= found.forecast_kw) & (found.forecast_kw <= found.high_kw)).all()
    assert found.forecast_kw.mean() == pytest.approx(2.0 * 0.02, rel=0.1)


def test_a_net_total_may_be_forecast_below_zero():
    kw = simulated(40)[0] - 4 * (HOURS == 12)
    found = made(kw)
    assert found.high_kw[-1, 12] < 0 < found.low_kw[-1, 20]


@pytest.mark.parametrize("level", [0.0, 0.3])
def test_a_steady_load_is_forecast_exactly_from_the_second_day_with_a_range_from_the_third(level):
    found = made(np.full((3, 24), level))
    assert np.isnan(found.forecast_kw[0]).all() and np.isnan(found.high_kw[1]).all()
    assert np.allclose([*found.forecast_kw[1:], found.low_kw[2], found.high_kw[2]], level)


def test_a_load_that_is_idle_for_years_stays_in_bounds_when_it_returns():
    kw, celsius = simulated(1500)
    kw[100:1400] = 0
    found = made(kw, celsius).since(MONDAY + 1400)
    assert found.forecast_kw.max() < 2 * kw.max()
    assert backtest(found, celsius[1400:].mean(axis=1)).all_days.error_ratio < 1


def test_there_is_no_forecast_after_45_silent_days():
    kw = simulated(60)[0]
    kw[10:] = np.nan
    has_forecast = np.isfinite(made(kw).forecast_kw).all(axis=1)
    assert np.flatnonzero(has_forecast).tolist() == list(range(1, 55))
