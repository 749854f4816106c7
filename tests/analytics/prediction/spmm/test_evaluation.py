from collections import Counter
from datetime import date
from math import isnan, log

import numpy as np
import pytest

from analytics.prediction.scores import OVERALL, Model, Task
from analytics.prediction.settings import SpmmSettings
from analytics.prediction.spmm import SpmmResult, evaluate, sequences
from harness.houses import MONDAY, house_of
from harness.literal_spmm import LiteralSpmm
from harness.prediction_houses import eco, home, random_series


def seen(house):
    return {each.key: house.watts(each.key, house.start, house.end) for each in house.loads}


def confusion(score):
    return score.true_on, score.false_on, score.false_off, score.true_off


@pytest.mark.parametrize("seed", range(24))
def test_equals_the_literal_model(seed, monkeypatch):
    if seed % 3 == 0:  # as a large house is worked through
        monkeypatch.setattr(sequences, "_BATCH", 200)
        monkeypatch.setattr(sequences, "_CHUNK", 300)
    rng = np.random.default_rng(seed)
    options = {
        "m": [1, 2, 3, 5, 6, 9][seed % 6],
        "k": int(rng.integers(2, 6)),
        "r": float(rng.choice([0, 0.2, 0.4, 0.5])),
        "certainty": str(rng.choice(["avg", "wavg"])),
    }
    house = house_of(random_series(seed, appliances=int(rng.integers(1, 5))))
    result = evaluate(house, SpmmSettings(**options, bands=(("a", (0, 5, 40, 50, 100)),)))
    series = seen(house)
    literal = LiteralSpmm(series, 240, **options)
    load_errors = Counter()
    for key in series:
        predicted, if_failed = literal.predict_on(key), literal.predict_on(key, failed=True)
        state = result.scores.of_state(key)
        failed = result.scores.of_state(key, Task.FAILED_SENSOR)[Model.SPMM]
        assert confusion(state[Model.SPMM]) == literal.confusion(key, predicted)
        assert confusion(failed) == literal.confusion(key, if_failed)
        assert failed.same == sum(predicted[t] == if_failed[t] for t in predicted)
        assert result.target(key).sequences == len(literal.supports[key])
        now = {t: key in literal.transactions[t] for t in predicted}
        assert confusion(state[Model.SAME_AS_NOW]) == literal.confusion(key, now)

        power = literal.power(key, result.target(key).bands, predicted)
        errors = {t: watts - literal.series[key][t + 1] for t, watts in power.items()}
        energy = result.scores.of_energy(key)[Model.SPMM]
        assert energy.mae_w == pytest.approx(np.abs(list(errors.values())).mean())
        assert energy.average_w == pytest.approx(np.mean([series[key][t + 1] for t in power]))
        load_errors.update(errors)
    overall = result.scores.of_energy(OVERALL)[Model.SPMM]
    assert overall.mae_w == pytest.approx(np.abs(list(load_errors.values())).mean())


def test_a_large_house_is_predicted_in_related_groups():
    house = house_of(random_series(5, appliances=10))
    result, series = evaluate(house, SpmmSettings(m=3, k=3)), seen(house)
    whole = LiteralSpmm(series, 240, m=3, k=2)

    def information(d, other):
        steps = [t for t in range(240 - 3) if whole.known(d, t - 2, t + 3)]
        pairs = [(whole.truth(d, t), other in whole.transactions[t]) for t in steps]
        left, right = (Counter(side) for side in zip(*pairs, strict=True))
        return sum(
            n * log(n * len(pairs) / left[a] / right[b]) for (a, b), n in Counter(pairs).items()
        )

    for key in series:
        others = sorted(sorted(set(series) - {key}), key=lambda o: -round(information(key, o), 9))
        group = result.target(key).group
        assert set(group) == {key, *others[:6]}
        literal = LiteralSpmm({name: series[name] for name in group}, 240, m=3, k=3)
        score = result.scores.of_state(key)[Model.SPMM]
        assert confusion(score) == literal.confusion(key, literal.predict_on(key))


def test_time_of_day_follows_the_local_clock_across_a_change():
    start = MONDAY + 80 * 1440  # London's clocks go forward on the 11th day
    minutes = np.arange(20 * 1440)
    local = (minutes + 60 * (minutes >= 10 * 1440 + 60)) % 1440
    house = house_of({"lamp": np.where(local // 60 == 20, 60, 1)}, start, "Europe/London")
    scores = evaluate(house, SpmmSettings(split=date(2024, 3, 28))).scores
    by_model = scores.of_state("lamp")
    assert by_model[Model.TIME_OF_DAY].correct == 1
    assert scores.best_baseline(by_model[Model.SPMM]) is Model.TIME_OF_DAY
    assert scores.no_better_than_baseline(by_model[Model.SPMM])


def test_coarse_states_are_predicted_in_their_own_step_with_no_energy():
    hours = np.arange(240) % 24 < 8
    facts = {"lamp": {"step": 60, "is_state": True}}
    result = evaluate(house_of({"lamp": np.repeat(hours, 60)}, facts=facts), SpmmSettings())
    assert (result.steps.step, result.steps.count) == (60, 240)
    assert result.scores.of_state("lamp")[Model.SPMM].steps == 96 - 5
    assert result.scores.energy == ()


def test_a_part_counts_once_in_the_overall_load():
    series = home(days=2)
    series = {"tv": series["tv"], "socket": series["tv"] + series["amp"]}
    house = house_of(series, facts={"tv": {"part_of": "socket"}})
    scores = evaluate(house, SpmmSettings()).scores
    overall, socket = (scores.of_energy(key)[Model.SPMM] for key in (OVERALL, "socket"))
    assert (overall.mae_w, overall.average_w) == pytest.approx((socket.mae_w, socket.average_w))


def test_an_appliance_with_nothing_to_score_has_no_ratios():
    series = random_series(1, appliances=2)
    series["b"][200:] = np.nan
    scores = evaluate(house_of(series), SpmmSettings()).scores
    score = scores.of_state("b")[Model.SPMM]
    assert score.steps == 0
    assert isnan(score.correct)
    assert not scores.no_better_than_baseline(score)


@pytest.mark.parametrize("length", [1, 3, 60])
def test_a_short_record_says_why_it_has_no_result(length):
    result = evaluate(house_of({"a": np.full(length, 50.0)}), SpmmSettings())
    assert "too short" in result.note
    assert result.scores.states == ()
    assert SpmmResult.unpack(result.pack()) == result


def test_a_result_survives_packing():
    house = house_of(random_series(2))
    result = evaluate(house, SpmmSettings())
    assert SpmmResult.unpack(result.pack()) == result
    assert evaluate(house, SpmmSettings()).pack() == result.pack()


# Correct for the SPMM, for the SPMM with a failed sensor, and for same_as_now.
CHECKS = {
    "ECO 1": {
        "fridge": (0.9148, 0.6318, 0.9480),
        "dryer": (0.9977, 0.9606, 0.9985),
        "washing_machine": (0.9921, 0.9270, 0.9952),
        "freezer": (0.7015, 0.4843, 0.8623),
    },
    "ECO 2": {
        "dishwasher": (0.9983, 0.9851, 0.9989),
        "air_exhaust": (0.9945, 0.9884, 0.9966),
        "fridge": (0.7307, 0.5471, 0.8338),
        "freezer": (0.6350, 0.5405, 0.8186),
        "lamp": (0.9921, 0.8132, 0.9952),
        "tv": (0.8835, 0.8835, 0.9938),
        "stereo": (0.9723, 0.8910, 0.9935),
    },
}


@pytest.mark.parametrize("name", CHECKS)
def test_eco_matches_a_separate_implementation(name):
    house, split = eco(name)
    scores = evaluate(house, SpmmSettings(split=split)).scores
    for key, expected in CHECKS[name].items():
        state, failed = scores.of_state(key), scores.of_state(key, Task.FAILED_SENSOR)
        found = state[Model.SPMM], failed[Model.SPMM], state[Model.SAME_AS_NOW]
        assert [each.correct for each in found] == pytest.approx(expected, abs=0.003), key
        assert scores.no_better_than_baseline(state[Model.SPMM])
