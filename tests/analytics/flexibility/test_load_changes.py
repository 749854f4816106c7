"""What must hold, minute by minute, for any house and any plan."""

import numpy as np
import pytest

from analytics.associations.activations import Timing
from analytics.flexibility.curtailment import curtail_load
from analytics.flexibility.plan import EventWindow, Strategy
from analytics.flexibility.rating import full_watts
from analytics.flexibility.replay_days import ReplayDays
from analytics.flexibility.shifting import shift_load
from analytics.flexibility.ties import Tie
from analytics.model.days import DaySelection
from harness.houses import minute
from tests.analytics.flexibility.made import DAY, delay, made, pause

TIES = [Tie("a", "b", None, 1, 1, "b", ()), Tie("c", "b", 18, 1, 1, "c", ())]
STARTS = ["2024-01-01T00:00Z", "2024-03-28T00:00Z", "2024-10-24T00:00Z"]  # two meet a clock change


def random_replay_days(rng):
    series, step = {}, rng.choice([1, 1, 15, 60])
    for name in "abc":
        watts = np.zeros(7 * DAY)
        for start in rng.integers(0, len(watts), 8 if name == "c" else 22):
            run = watts[start : start + rng.integers(5, 110)]
            run[:] = rng.uniform(200, 2000, len(run))
        series[name] = watts.reshape(-1, step).mean(axis=1).repeat(step)
        for start in rng.integers(1, 6 * DAY, 3):
            series[name][start : start + rng.choice([4, 200])] = np.nan
    history = made(
        series, start=minute(rng.choice(STARTS)), timezone="Europe/London", threshold_w=0
    )
    start = 30 * int(rng.integers(48))
    window = EventWindow(start, (start + 30 * int(rng.integers(1, 25))) % DAY)
    days = DaySelection(day_type=rng.choice(["all", "weekends"]), away=True)
    return ReplayDays.of(history, window, days)


def minutes_after(replay_days, key, move):
    """The appliance's watts before and after, having checked what every move must keep to."""
    minutes = replay_days.spans.minutes()
    assert np.isin(move.minutes, minutes).all()
    before = replay_days.shiftable_watts(key, minutes)
    after = before + np.bincount(np.searchsorted(minutes, move.minutes), move.watts, len(before))
    assert after.min() > -1e-6
    return before, after


@pytest.mark.parametrize("seed", range(60))
def test_delays_keep_energy_bundles_limits_and_order(seed):
    rng = np.random.default_rng(seed)
    replay_days, appliances = (
        random_replay_days(rng),
        {key: delay(int(rng.integers(30, 721))) for key in "ab"},
    )
    history = replay_days.history
    moves = shift_load(
        replay_days, appliances, TIES, [None, None, 0, 180][seed % 4], rng.random(48)
    )
    runs = {key: history.activity.activations(key, Timing()) for key in "abc"}
    delays = {"c": np.zeros(len(runs["c"]))}
    for key, move in moves.items():
        before, after = minutes_after(replay_days, key, move)
        assert replay_days.kwh(move.minutes, move.watts).sum(axis=1) == pytest.approx(0, abs=1e-9)
        left, reached = np.split(move.minutes, 2)
        shift = dict(zip(left, reached - left, strict=True))
        delays[key] = np.array([shift.get(start, 0) for start in runs[key].starts])
        assert 0 <= delays[key].min() <= delays[key].max() <= appliances[key].minutes
        assert ((runs[key].starts + delays[key])[1:] >= (runs[key].ends + delays[key])[:-1]).all()
        assert after[after > 1e-6] == pytest.approx(before[before > 0])
        unknown = history.activity.unknown[key]
        assert not np.isin(reached, unknown.only(unknown.lengths > 15).minutes()).any()
    for start, end, wait in zip(runs["b"].starts, runs["b"].ends, delays["b"], strict=True):
        if len(led := np.flatnonzero(runs["a"].starts <= start)):
            assert start > runs["a"].ends[led[-1]] + 120 or wait == delays["a"][led[-1]]
        assert not wait or not ((runs["c"].starts < end) & (runs["c"].ends > start)).any()
    change = sum(replay_days.kwh(move.minutes, move.watts) for move in moves.values())
    assert change[:, replay_days.window_slots].sum(axis=1).max() < 1e-9
    at_once = shift_load(replay_days, appliances, TIES, 0, np.zeros(48)).values()
    most = sum(replay_days.kwh(move.minutes, move.watts) for move in at_once)
    assert (change - most)[:, replay_days.window_slots].sum(axis=1) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_pauses_keep_energy_limits_and_full_power(seed):
    rng = np.random.default_rng(seed)
    appliances = {
        key: pause(int(rng.integers(15, 400)), int(rng.choice([100, 100, 50, 200]))) for key in "ab"
    }
    replay_days = random_replay_days(rng)
    strategy = Strategy(release=[0, 0, 90, "quiet"][seed % 4])
    history, inside = replay_days.history, replay_days.window_slots
    share = min(1, *(each.minutes / replay_days.window.length for each in appliances.values()))
    for key, move in curtail_load(replay_days, appliances, {}, strategy, rng.random(48)).items():
        before, change = replay_days.shiftable_kwh(key), move.kwh[key]
        known_hours = replay_days.half_hours[1][history.keys.index(key)] / 60
        full = full_watts(history.house, key) / 1000 * known_hours
        taken, given = (-change).clip(0), change.clip(0)
        owed = -change[:, : inside.stop].sum(axis=1) * appliances[key].payback_percent / 100
        if appliances[key].payback_percent == 100 or not strategy.stagger:
            assert change[:, inside.stop :].sum(axis=1) == pytest.approx(owed, abs=1e-9)
        assert not given[:, : inside.stop].round(12).any() and not taken[:, : inside.start].any()
        assert (taken <= share * before + 1e-9).all()
        assert (before + change <= np.maximum(before, full) + 1e-9).all()
        assert not change[known_hours == 0].any()
