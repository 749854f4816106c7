import numpy as np
import pandas as pd
import pytest

from analytics.flexibility.plan import Plan, Strategy
from analytics.flexibility.replay import Action, replay
from analytics.model.days import DaySelection
from harness.houses import real_house
from harness.real_data import real_file
from tests.analytics.flexibility.made import DAY, history_of, made, pause

DAYS = 28
SUMMER = np.arange(DAYS * DAY) < 14 * DAY
PAUSE = Plan(strategy=Strategy(100))


def running(seed, share=0.4):
    return np.repeat(np.random.default_rng(seed).random(DAYS * 48) < share, 30)


def shed_kwh(replayed, key):
    """What leaves each day's window."""
    return -replayed.changes_kwh[key][:, replayed.impact.window_slots].sum(axis=1)


def in_window_kwh(watts):
    return watts.reshape(DAYS, DAY)[:, 17 * 60 : 20 * 60].sum(axis=1) / 60_000


@pytest.mark.parametrize(
    ("compressor", "handler"),
    [("AC", "Furnace"), ("air1", "furnace1"), ("Condenser", "HVAC blower"), ("Heat pump", "AHU")],
)
def test_a_fan_pauses_with_its_compressor_and_not_when_it_blows_gas_heat(compressor, handler):
    cooling, heating = running(0) & SUMMER, running(1) & ~SUMMER
    history = made({compressor: 3000.0 * cooling, handler: 8 + 450.0 * (cooling | heating)})
    replayed, (own, fan) = replay(history, PAUSE), history.keys
    [result] = replayed.appliances
    assert (result.action, result.air_handlers, replayed.ties) == (Action.PAUSED, (fan,), ())
    assert shed_kwh(replayed, own) == pytest.approx(in_window_kwh(3000 * cooling))
    assert shed_kwh(replayed, fan) == pytest.approx(in_window_kwh(450 * cooling), abs=1e-4)
    assert result.mean_kw == pytest.approx(replayed.impact.mean_kw)
    assert replayed.changes_kwh[fan].sum(axis=1) == pytest.approx(0, abs=1e-9)


def test_two_systems_keep_their_own_air_handlers_whatever_their_numbers():
    up, down = running(0), running(0) ^ running(1, 0.15)
    series = {"air1": 3000.0 * up, "air2": 2000.0 * down}
    series |= {"furnace1": 300.0 * down, "furnace2": 600.0 * up}
    assert made(series).systems == {
        "air1": {"furnace2": pytest.approx(0.2)},
        "air2": {"furnace1": pytest.approx(0.15)},
    }


def test_two_compressors_that_share_an_air_handler_shed_it_once():
    first, second = running(0), running(1)
    fan = 400.0 * (first | second)
    replayed = replay(made({"air1": 3000.0 * first, "air2": 2000.0 * second, "ahu": fan}), PAUSE)
    assert 0.6 < shed_kwh(replayed, "ahu").sum() / in_window_kwh(fan).sum() <= 1


def test_a_space_heater_does_not_stop_the_furnace_and_nor_does_a_fan_that_is_left_on():
    heat = {
        "Space heater": 1000.0 * (running(0) & ~SUMMER),
        "Furnace": 400.0 * (running(1) & ~SUMMER),
    }
    assert made(heat).systems == {}
    assert (
        made({"AC": 3000.0 * running(0), "Air handler": np.full(DAYS * DAY, 400.0)}).systems == {}
    )


def test_an_air_handler_that_is_given_a_class_counts_once():
    history = made({"ac": 3000.0 * running(0), "furnace": 450.0 * running(0)})
    both = replay(history, Plan(classes={"furnace": pause(240)}, strategy=Strategy(100)))
    assert both.impact.mean_kw == pytest.approx(replay(history, PAUSE).impact.mean_kw)


def test_a_real_air_conditioner_pauses_with_its_furnace_as_the_raw_file_gives():
    name = "smartstar/HomeB-meter1_2014.csv.gz"
    raw = pd.read_csv(real_file(name), index_col=0, parse_dates=True)
    at = raw.index
    raw = raw[at.month.isin([6, 7, 8]) & (at.day_of_week < 5) & at.hour.isin([17, 18, 19])]
    cooling = raw["AC [kW]"] > 0.05
    by_hand = ((raw["AC [kW]"] + raw["Furnace [kW]"] - 0.009) * cooling).mean()

    history = history_of(real_house(name, "America/New_York", only=["AC", "Furnace"]))
    days = DaySelection(day_type="weekdays", season="summer", away=True)
    impact = replay(history, Plan(days=days, strategy=Strategy(100))).impact
    assert impact.mean_kw == pytest.approx(by_hand, rel=0.02) and by_hand > 0.66
