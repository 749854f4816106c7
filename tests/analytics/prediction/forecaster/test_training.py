import subprocess
import sys
from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pytest

from analytics.prediction.forecaster import ForecastResult, train
from analytics.prediction.forecaster.features import FeatureGroup
from analytics.prediction.forecaster.fitting import TrainingBudget
from analytics.prediction.forecaster.latest import forecast_latest
from analytics.prediction.scores import OVERALL, Model, Task
from analytics.prediction.settings import ForecastSettings, SpmmSettings
from analytics.prediction.spmm import evaluate
from analytics.prediction.timeline import timeline
from harness.houses import MONDAY, house_of, real_house
from harness.prediction_houses import eco, home, spells

DAYS = 6
SPLIT, SPLIT_STEP = date(2024, 1, 5), 4 * 1440
QUICK = ForecastSettings(SPLIT, minutes=())
WIRING = {"mains": {"kind": "total"}, "tv": {"part_of": "strip"}}


def wired():
    """The tv is seen to share a socket, said to share a strip, and on the mains with the rest."""
    series = home(DAYS)
    shared = {"socket": series["tv"] + series["kettle"], "strip": series["tv"] + series["amp"]}
    return series | shared | {"mains": sum(series.values()) + 50}


@cache
def trained():
    house = house_of(wired(), facts=WIRING)
    return house, train(house, ForecastSettings(SPLIT, minutes=(15,)))


def after_split(house, result, key, task=Task.STATE):
    return timeline(house, result, key, MONDAY + SPLIT_STEP, house.end, task)


def test_a_cycle_is_learnt_from_how_long_it_has_lasted():
    _, result = trained()
    for horizon in (5, 15):
        scores = result.scores.of_state("fridge", horizon=horizon)
        assert scores[Model.FORECASTER].correct > 0.999 > 0.9 > scores[Model.SAME_AS_NOW].correct
    energy = result.scores.of_energy("fridge")
    assert energy[Model.FORECASTER].mae_w < energy[Model.SAME_AS_NOW].mae_w / 10
    assert "Relies on" in result.estimator("fridge", Task.STATE).explanation({})


def test_what_cannot_be_learnt_is_left_to_a_baseline():
    _, result = trained()
    estimator = result.estimator("kettle", Task.FAILED_SENSOR)
    scores = result.scores.of_state("kettle", Task.FAILED_SENSOR)
    assert estimator.chosen is Model.ALWAYS_OFF
    assert scores[Model.FORECASTER].errors == scores[Model.ALWAYS_OFF].errors
    assert estimator.explanation({}).startswith("Always says off")


def test_what_always_comes_on_within_the_horizon_is_predicted_on():
    house = house_of({"fridge": np.where(np.arange(2000) % 50 < 20, 90, 0)})
    result = train(house, ForecastSettings(minutes=(60,)))
    assert result.scores.of_state("fridge", horizon=60)[Model.FORECASTER].correct == 1


def test_a_cycle_that_stops_for_good_is_no_longer_predicted_on():
    minutes = np.arange(4000)
    house = house_of({"heat pump": np.where((minutes % 50 < 20) & (minutes < 2400), 900, 0)})
    result = train(house, ForecastSettings(minutes=(60,)))
    assert result.estimator("heat_pump", Task.STATE, 60).chosen is Model.ALWAYS_ON
    assert result.scores.of_state("heat_pump", horizon=60)[Model.FORECASTER].correct > 0.99


def test_the_latest_forecast_drops_a_habit_that_the_scores_show_has_ended():
    minutes = np.arange(4000)
    pump = np.where(minutes % 50 < np.where(minutes < 2400, 48, 6), 900.0, 0)
    pump[-30:] = np.nan
    house = house_of({"pump": pump, "router": np.full(4000, 20.0)})
    result = train(house, ForecastSettings(minutes=()))
    failed = result.estimator("pump", Task.FAILED_SENSOR)
    assert (failed.chosen, failed.beaten_by) == (Model.ALWAYS_ON, Model.ALWAYS_OFF)
    silent, router = forecast_latest(house, result).appliances
    # Six minutes in fifty are on, so ten have one within the next five.
    assert (silent.is_on, silent.probability) == (None, pytest.approx(0.2, abs=0.01))
    assert router.probability > 0.99


def test_the_latest_power_is_a_baselines_once_the_trees_have_clearly_lost():
    minutes = np.arange(4000)
    rising = np.where(minutes < 2400, 100 + 50 * (minutes % 10), 100)
    house = house_of({"lamp": np.where(minutes % 10 < 8, rising, 0)[:-9]})
    result = train(house, ForecastSettings(minutes=()))
    assert result.estimator("lamp", Task.ENERGY).chosen is Model.FORECASTER
    assert forecast_latest(house, result).appliances[0].next_watts == 100
    of_0_1_0 = tuple(replace(each, beaten_by=None) for each in result.estimators)
    assert (
        forecast_latest(house, replace(result, estimators=of_0_1_0)).appliances[0].next_watts > 120
    )


def test_a_forecaster_that_is_as_good_as_the_baselines_keeps_the_forecast():
    assert not any(each.beaten_by for each in trained()[1].estimators)


def test_a_spell_longer_than_any_in_training_is_expected_to_go_on():
    _, result = trained()
    series = wired()
    series["fridge"][SPLIT_STEP:] = 80
    line = after_split(house_of(series, facts=WIRING), result, "fridge")
    assert (line.predicted_watts[20:] == 80).all()


def test_a_coarse_fridge_that_goes_dead_is_not_expected_to_start_at_every_step():
    half_hours = np.where(np.random.default_rng(0).random(900) < 0.5, 60.0, 140.0)
    half_hours[::3], half_hours[700:] = 2, 0  # It never rests for two steps, until it stops.
    house = house_of({"fridge": np.repeat(half_hours, 30)}, facts={"fridge": {"step": 30}})
    result = train(house, ForecastSettings(minutes=()))

    def dead(result):
        return timeline(house, result, "fridge", MONDAY + 702 * 30, house.end).predicted_watts

    assert (dead(result) == 0).all()
    of_0_1_0 = tuple(replace(each, holds_watts_off=False) for each in result.estimators)
    assert dead(replace(result, estimators=of_0_1_0)).min() > 30


def test_smart_stars_fridge_has_less_power_error_than_under_the_spmm():
    path = "smartstar/HomeB-meter1_2014.csv.gz"
    house = real_house(path, "America/New_York", only=["Fridge (R)"])
    [fridge] = (each.key for each in house.loads)
    spmm = evaluate(house, SpmmSettings()).scores.of_energy(fridge)
    own = train(house, ForecastSettings(minutes=())).scores.of_energy(fridge)[Model.FORECASTER]
    assert own.mae_w < spmm[Model.SPMM].mae_w < 0.6 * spmm[Model.SAME_AS_NOW].mae_w


def test_a_failed_sensor_uses_a_companion_but_no_container():
    _, result = trained()
    estimator = result.estimator("tv", Task.FAILED_SENSOR)
    assert set(estimator.keys) == {"tv", "amp", "fridge", "kettle"}
    assert result.scores.of_state("tv", Task.FAILED_SENSOR)[Model.FORECASTER].correct > 0.95
    assert "Amplifier" in estimator.explanation({"amp": "Amplifier"})


def test_the_mains_helps_only_its_own_score():
    _, result = trained()
    failed, assisted = (
        result.scores.of_state("fridge", task)[Model.FORECASTER]
        for task in (Task.FAILED_SENSOR, Task.MAINS_ASSISTED)
    )
    assert assisted.correct > 0.9 > 0.7 > failed.correct
    assert (
        result.estimator("fridge", Task.MAINS_ASSISTED).importances[0].group
        == FeatureGroup.MAINS.name
    )


def test_nothing_of_a_failed_sensor_or_its_containers_reaches_its_forecast():
    house, result = trained()
    series = wired()
    for name in ("tv", "socket", "strip", "mains"):
        series[name][SPLIT_STEP - 500 :] = 777
    lines = (
        after_split(each, result, "tv", Task.FAILED_SENSOR)
        for each in (house, house_of(series, facts=WIRING))
    )
    assert np.array_equal(*(each.certainty for each in lines))


@pytest.mark.parametrize("offset", [0, 700])
@pytest.mark.parametrize("model", ["spmm", "forecaster"])
def test_changing_later_data_changes_no_prediction(model, offset):
    series, t = home(DAYS), SPLIT_STEP + offset
    changed = {
        name: np.append(series[name][: t + 1], 3 * other[t + 1 :])
        for name, other in home(DAYS, 1).items()
    }
    houses = house_of(series), house_of(changed)
    if model == "spmm":
        results = [evaluate(house, SpmmSettings(split=SPLIT)) for house in houses]
    else:
        results = [train(house, QUICK) for house in houses]
    assert results[0].packed_models == results[1].packed_models
    for key in series:
        for task in (Task.STATE, Task.FAILED_SENSOR):
            one, two = (after_split(*each, key, task) for each in zip(houses, results, strict=True))
            assert np.array_equal(one.certainty[: offset + 1], two.certainty[: offset + 1])
            if task is Task.STATE:
                watts = one.predicted_watts, two.predicted_watts
                assert np.array_equal(*(each[: offset + 1] for each in watts))
                assert key != "tv" or not np.array_equal(*watts)


@pytest.mark.parametrize("stride", [1, 7])
def test_a_timeline_shows_the_predictions_that_were_scored(stride, monkeypatch):
    monkeypatch.setattr(TrainingBudget, "of", lambda *_: TrainingBudget(2000, 20, False, stride))
    series = home(DAYS)
    series["fridge"][SPLIT_STEP + 900 :][:200] = np.nan
    house = house_of(series)
    result = train(house, QUICK)
    for key in series:
        for task in (Task.FAILED_SENSOR, Task.STATE):
            line = after_split(house, result, key, task)
            score = result.scores.of_state(key, task)[Model.FORECASTER]
            assert (line.predicted_on != line.truth)[line.known].sum() == score.errors
            part = timeline(house, result, key, house.end - 333, house.end, task)
            assert np.array_equal(part.certainty, line.certainty[-333:])
        errors = np.abs(line.predicted_watts - line.next_watts)[line.known]
        assert errors.mean() == pytest.approx(
            result.scores.of_energy(key)[Model.FORECASTER].mae_w, 1e-4
        )


def test_probabilities_are_calibrated():
    _, result = trained()
    bins = result.estimator("tv", Task.STATE, 15).calibration
    steps = sum(each.steps for each in bins)
    assert steps == result.scores.of_state("tv", horizon=15)[Model.FORECASTER].steps
    assert sum(each.steps * abs(each.predicted - each.observed) for each in bins) / steps < 0.06


def test_the_same_input_gives_the_same_bytes(monkeypatch):
    house, result = trained()
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert train(house, result.settings).pack() == result.pack()
    assert ForecastResult.unpack(result.pack()) == result


def test_scores_are_read_without_the_slow_libraries():
    code = (
        "import sys; from analytics.prediction.forecaster import ForecastResult;"
        "assert ForecastResult.unpack(sys.stdin.buffer.read()).scores.states;"
        "assert not {'lightgbm', 'numba', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], input=trained()[1].pack(), check=True)


def test_an_error_from_progress_cancels():
    def cancel(stage, done):
        if stage == "Training the forecaster":
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(house_of(home(DAYS)), QUICK, cancel)


def test_coarse_on_off_data_has_whole_steps_and_no_energy():
    lamp = np.repeat(np.arange(30 * 24) % 24 < 8, 60)
    house = house_of({"lamp": lamp}, facts={"lamp": {"step": 60, "is_state": True}})
    result = train(house, ForecastSettings())
    assert result.horizons == (1, 5)
    assert result.scores.energy == ()
    assert result.scores.of_state("lamp", horizon=1)[Model.FORECASTER].correct == 1


@pytest.mark.parametrize(("length", "is_empty"), [(30, True), (200, False), (600, False)])
def test_short_records_and_dead_plugs_raise_nothing(length, is_empty):
    late = np.where(np.arange(length) > 0.9 * length, 50.0, np.nan)
    house = house_of({"steady": np.full(length, 40.0), "idle": np.ones(length), "late": late})
    result = train(house, ForecastSettings())
    assert ("too short" in result.note) == is_empty == (not result.estimators)
    assert bool(forecast_latest(house, result).note) == is_empty


def test_the_latest_forecast_uses_newer_data_with_other_appliances():
    _, result = trained()
    length = 47 * 200 + 44  # the fridge starts again in 4 minutes
    series = {name: watts[:length] for name, watts in home(8).items() if name != "kettle"}
    series["tv"][-600:] = np.nan
    series["amp"][-30:] = 40
    latest = forecast_latest(house_of(series | {"new": np.full(length, 5.0)}), result)
    fridge, tv, _ = latest.appliances
    assert (latest.minute, latest.untrained) == (MONDAY + length, ("new",))
    assert (fridge.is_on, fridge.since_minutes) == (False, 27)
    assert [(minutes, probability > 0.9) for minutes, probability in fridge.probabilities] == [
        (5, True),
        (15, True),
    ]
    assert fridge.next_watts == pytest.approx(1, abs=2)
    assert tv.is_on is None
    assert tv.probabilities[0][1] > 0.5


@pytest.mark.parametrize(
    ("name", "state", "failed", "mae_w"), [("ECO 1", 0.98, 0.77, 9.7), ("ECO 2", 0.985, 0.83, 8.2)]
)
def test_eco_is_predicted_far_better_than_by_the_paper(name, state, failed, mae_w):
    house, split = eco(name)
    scores = train(house, replace(QUICK, split=split)).scores
    keys = [each.key for each in house.loads]
    for task, least in ((Task.STATE, state), (Task.FAILED_SENSOR, failed)):
        assert np.mean([scores.of_state(k, task)[Model.FORECASTER].correct for k in keys]) >= least
    assert sum(scores.of_energy(key)[Model.FORECASTER].mae_w for key in keys) <= mae_w
    assert not scores.no_better_than_baseline(scores.of_state(OVERALL)[Model.FORECASTER])


def test_a_holiday_at_the_end_of_training_does_not_choose_always_off():
    laptop = np.repeat(spells(np.random.default_rng(0), 1000, 40, 40), 60)
    laptop[450 * 60 : 600 * 60] = np.arange(150 * 60) // 60 % 15 == 0
    house = house_of({"laptop": laptop}, facts={"laptop": {"step": 60, "is_state": True}})
    estimator = train(house, ForecastSettings(m=1)).estimator("laptop", Task.STATE)
    assert estimator.chosen in (Model.SAME_AS_NOW, Model.FORECASTER)


def test_trees_that_win_only_the_last_days_of_a_short_record_are_not_chosen(monkeypatch):
    house, key = real_house("exports/8C9E94-Barn-1H.csv"), "barn_other_kitchen_outlets"

    def loss():
        scores = train(house, ForecastSettings(minutes=(), mains_assisted=False)).scores
        by_model = scores.of_state(key)
        return by_model[Model.SAME_AS_NOW].correct - by_model[Model.FORECASTER].correct

    assert loss() < 0.01
    monkeypatch.setattr("analytics.prediction.forecaster.fitting._SHORT_DAYS", 0)
    assert loss() > 0.05
