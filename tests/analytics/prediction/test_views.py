"""Settings, tables, sweeps and explanations."""

from datetime import date
from functools import cache

import numpy as np
import pytest
from pydantic import TypeAdapter

from analytics.errors import InputError
from analytics.prediction import settings as limits
from analytics.prediction.forecaster import train
from analytics.prediction.scores import OVERALL, Model, StateScore, Task
from analytics.prediction.settings import ForecastSettings, SpmmSettings, SweepSettings
from analytics.prediction.spmm import evaluate
from analytics.prediction.spmm.explain import explain, supported_sequences
from analytics.prediction.spmm.sweep import SweepResult, sweep
from analytics.prediction.tables import energy_table, horizon_table, prediction_table
from analytics.prediction.timeline import timeline
from harness.houses import MONDAY, house_of
from harness.literal_spmm import LiteralSpmm
from harness.prediction_houses import random_series


@cache
def small():
    house = house_of(random_series(3, appliances=3))
    series = {key: house.watts(key, house.start, house.end) for key in "abc"}
    return house, evaluate(house, SpmmSettings()), LiteralSpmm(series, 240)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SpmmSettings(m=0), "m must be from 1 to 60"),
        (SpmmSettings(k=1), "k must be from 2 to 10"),
        (SpmmSettings(r=float("nan")), "r must be"),
        (SpmmSettings(certainty="max"), "avg or wavg"),
        (SpmmSettings(m=10, k=7), "limit is 25,000"),
        (SpmmSettings(split=date(2024, 1, 1)), "runs from 2024-01-01 to 2024-01-03"),
        (ForecastSettings(split=date(2024, 1, 4)), "runs from 2024-01-01 to 2024-01-03"),
        (SpmmSettings(bands=(("z", (0, 5)),)), "not an appliance"),
        (SpmmSettings(bands=(("a", (5, 5)),)), "rising order"),
        (SpmmSettings(bands=(("a", ()),)), "from 1 to 40"),
        (SweepSettings(r=(2.0,)), "r must be"),
    ],
)
def test_bad_settings_are_refused_with_the_limit(settings, message):
    with pytest.raises(InputError, match=message):
        settings.check(house_of(random_series(0, appliances=7, length=3000)))


@pytest.mark.parametrize("limit", ["MAX_WORK", "MAX_READINGS"])
def test_too_much_work_is_refused_up_front(limit, monkeypatch):
    house = small()[0]
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match="the limit"):
        evaluate(house, SpmmSettings(), lambda *_: pytest.fail("The work began."))


@pytest.mark.parametrize(
    "settings",
    [
        SpmmSettings(split=date(2024, 1, 2), bands=(("a", (0, 5)),)),
        ForecastSettings(),
        SweepSettings(),
    ],
)
def test_settings_are_hashable_and_survive_json(settings):
    adapter = TypeAdapter(type(settings))
    assert {adapter.validate_json(adapter.dump_json(settings))} == {settings}


def test_the_papers_columns():
    score = StateScore("a", Task.STATE, 5, Model.SPMM, 30, 10, 20, 40)
    assert (score.correct, score.wrong, score.device_on) == (0.7, 0.3, 0.5)
    assert (score.correct_on, score.correct_off) == (30 / 40, 40 / 60)
    assert (score.on_coverage, score.off_coverage, score.f1) == (0.6, 0.8, 2 / 3)
    predicted, truth = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [30, 10, 20, 40], axis=1)
    assert score.mcc == pytest.approx(np.corrcoef(predicted, truth)[0, 1])


def test_tables_hold_each_model_and_baseline_once():
    house, spmm, _ = small()
    results = [spmm, train(house, ForecastSettings())]
    names = {"a": "Lamp", "b": "Lamp"}
    table = prediction_table(results, names)
    assert ",".join(table.columns[:15]) == (
        "appliance,task,model,steps,correct,correct_off,correct_on,wrong,device_off,device_on,"
        "on_coverage,off_coverage,f1,mcc,same_prediction"
    )
    assert table.groupby("task").size().to_dict() == {"state": 4 * 6, "failed_sensor": 4 * 5}
    assert table.appliance.unique().tolist() == ["Lamp", "c", OVERALL]
    assert (table.groupby("key").steps.nunique() == 1).all()
    assert table[table.model == "always_off"].correct_on.isna().all()
    assert (table.same_prediction.isna() == (table.task == "state")).all()
    assert set(horizon_table(results, names).horizon_minutes) == {5, 15, 60}
    energy = energy_table(results, names)
    assert list(energy.columns[:5]) == ["appliance", "model", "mae_w", "average_w", "mape"]
    assert energy.model.tolist() == ["spmm", "forecaster", "same_as_now", "always_off"] * 4
    assert list(prediction_table([], {}).columns) == list(table.columns)
    assert energy_table([], {}).empty


def test_each_point_of_a_sweep_equals_a_run_with_its_settings():
    house, settings = small()[0], SweepSettings(r=(0.6, 0.2), m=(2, 5, 10), k=(2, 5))
    result = sweep(house, settings)
    assert SweepResult.unpack(result.pack()) == result
    for point, (name, alone) in zip(result.points, settings.points, strict=True):
        run = evaluate(house, alone)
        assert (point.varies, point.value) == (name, getattr(alone, name))
        assert point.score == run.scores.of_state(OVERALL)[Model.SPMM]
        assert point.sequences == sum(each.sequences for each in run.targets)


def test_the_supported_sequences_are_the_literal_ones():
    _, result, literal = small()
    found = {each.keys: each.support for each in supported_sequences(result, "b")}
    assert found == literal.supports["b"]


@pytest.mark.parametrize("task", [Task.STATE, Task.FAILED_SENSOR])
def test_a_timeline_and_its_explanations_equal_the_literal_model(task):
    house, result, literal = small()
    failed = task is Task.FAILED_SENSOR
    line = timeline(house, result, "b", house.start, house.end, task)
    predicted = literal.predict_on("b", failed)
    assert np.flatnonzero(line.known & ~line.is_training).tolist() == list(predicted)
    if not failed:
        power = literal.power("b", result.target("b").bands, predicted)
        assert line.predicted_watts[list(predicted)] == pytest.approx(list(power.values()))
    for t in list(predicted)[::5]:
        why = explain(house, result, "b", MONDAY + t, failed)
        assert [set(each) for each in why.window] == literal.window(t)
        assert why.predicted_on == line.predicted_on[t] == predicted[t]
        weights = sum(len(each.keys) for each in why.sequences)
        mean = sum(each.support * len(each.keys) for each in why.sequences) / max(weights, 1)
        expected = pytest.approx(literal.certainty_at("b", t, failed))
        assert (why.certainty, line.certainty[t], mean) == (expected,) * 3


def test_a_timeline_of_what_was_not_predicted_is_refused():
    house, result, _ = small()
    with pytest.raises(InputError, match="no such prediction"):
        timeline(house, result, "a", house.start, house.end, Task.MAINS_ASSISTED)
    with pytest.raises(InputError, match="must cover"):
        timeline(house, result, "a", 0, house.end)
