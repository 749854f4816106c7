import numpy as np
import pytest

from analytics.flexibility.plan import Plan, Strategy
from analytics.flexibility.rating import full_watts
from analytics.flexibility.replay import replay
from tests.analytics.flexibility.made import DAY, made

DAYS = 28
MINUTES = np.arange(DAYS * DAY)


def metered(name, watts, step, threshold_w=10):
    means = watts.reshape(-1, step).mean(axis=1).repeat(step)
    return made({name: means}, facts={name: {"step": step}}, threshold_w=threshold_w)


@pytest.mark.parametrize("step", [5, 15])
def test_cycling_saves_what_it_does_by_the_minute_where_a_reading_shows_full_power(step):
    heat = np.random.default_rng(0).uniform(0.3, 0.9, DAYS).repeat(DAY)
    duty = heat * np.sin(MINUTES % DAY / DAY * np.pi) ** 2
    watts = 3000.0 * (duty * 30 > (MINUTES + 2) % 30)
    fine, coarse = (metered("ac", watts, each) for each in (1, step))
    assert full_watts(coarse.house, "ac") == pytest.approx(3000)
    assert replay(coarse, Plan()).impact.mean_kw == pytest.approx(
        replay(fine, Plan()).impact.mean_kw, abs=0.01
    )


@pytest.mark.parametrize("busiest", [0.9, 1.5], ids=["never flat out", "at times flat out"])
def test_hourly_readings_give_the_full_power_of_a_unit_of_any_size(busiest):
    minutes = np.arange(120 * DAY)
    heat = np.random.default_rng(0).normal(0.6, 0.13, 120 * 24).repeat(60)
    duty = busiest * heat * np.sin(minutes % DAY / DAY * np.pi) ** 2
    watts = 3000.0 * (duty * 20 > minutes % 20)
    assert full_watts(metered("ac", watts, 60).house, "ac") == pytest.approx(3000, rel=0.15)


@pytest.mark.parametrize(("days", "hot_days"), [(14, 2), (28, 1), (60, 1), (120, 12)])
@pytest.mark.parametrize("spikes", [(), (9000,), (9000, 7000)])
def test_some_hours_flat_out_give_full_power_whatever_the_spikes(days, hot_days, spikes):
    watts = np.zeros((days, 24))
    watts[:, 10:23] = np.geomspace(300, 2400, 13 * days).reshape(13, days).T
    watts[:hot_days, 17:20], watts[: len(spikes), 4] = 3000, spikes
    assert full_watts(metered("ac", watts.ravel().repeat(60), 60).house, "ac") == pytest.approx(
        3000
    )


def test_a_rare_second_stage_is_not_full_power():
    watts = np.where(MINUTES < DAY // 4, 4000.0, 2700) * (MINUTES % DAY < DAY // 2)
    assert full_watts(metered("ac", watts, 30).house, "ac") == pytest.approx(2700)


@pytest.mark.parametrize("name", ["heat pump", "water heater"])
def test_a_load_that_runs_in_every_reading_has_no_standby(name):
    watts = np.where(MINUTES % DAY < 4 * 60, 4000.0, 800)
    replayed = replay(metered(name, watts, 60, threshold_w=None), Plan(strategy=Strategy(100)))
    assert replayed.impact.mean_kw == pytest.approx(0.8)
