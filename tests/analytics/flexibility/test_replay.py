from dataclasses import replace

import numpy as np
import pytest

from analytics.flexibility.dependable import dependable
from analytics.flexibility.load import window_load
from analytics.flexibility.plan import EventWindow, Plan, Strategy
from analytics.flexibility.replay import Action, replay
from analytics.flexibility.replay_days import ReplayDays
from analytics.model.days import DaySelection
from analytics.model.end_uses import FIXED
from analytics.model.peak_days import PeakDays
from analytics.model.readings import CleanedReadings
from analytics.model.spans import Spans
from harness.houses import minute, real_house
from tests.analytics.flexibility.made import DAY, daily, delay, habits, history_of, made, pause
from tests.analytics.simulation.imported import sample_house

WEEK = DaySelection(end=np.datetime64("2024-01-07").item(), away=True)


def by_key(replayed):
    return {result.bundle.key: result for result in replayed.appliances}


def test_a_week_worked_out_by_hand():
    """Each evening 2 kWh of dishes move to 20:00, and half of 1 kWh of heat is made up at 150%."""
    series = {
        "dishes": daily(18, 60, 2000) + 5,
        "heat": daily(19, 60, 1000),
        "oven": daily(17, 30, 3000),
    }
    plan = Plan(days=WEEK, classes={"dishes": delay(120), "heat": pause(90, 150)}, resume=1200)
    impact = replay(made(series), plan).impact
    assert impact.reduction_kw == pytest.approx([2.5 / 3] * 7)
    assert impact.window_kw == pytest.approx(4.5 / 3 + 0.005)
    rebound = impact.rebound
    assert (rebound.kw, rebound.peak_kw, rebound.at) == pytest.approx((3, 3.005, 20 * 60))
    assert not rebound.is_new_peak  # the oven's half hour was as high


def test_a_delay_that_is_too_short_moves_what_it_can_and_resume_waits_longer():
    history = made({"car": daily(18, 180, 6000)})
    short = replay(history, Plan(days=WEEK, classes={"car": delay(60)}))
    assert short.impact.mean_kw == pytest.approx(2)
    late = replay(history, Plan(days=WEEK, classes={"car": delay(480)}, resume=60))
    assert (late.impact.mean_kw, late.appliances[0].median_wait) == pytest.approx((4, 420))


def test_moved_load_fills_the_quiet_hours_unless_it_is_told_when_to_resume():
    """A tv draws 1 kW until 22:00. The dishes fit after it, and the heat after them."""
    series = {"tv": daily(17, 300, 1000), "dishes": daily(19, 60, 900), "heat": daily(19, 60, 600)}
    history, classes = made(series), {"dishes": delay(180), "heat": pause(180)}
    quiet, at_once = (
        replay(history, Plan(days=WEEK, classes=classes, resume=resume, strategy=strategy)).impact
        for resume, strategy in ((None, Strategy(100, "quiet")), (20 * 60, Strategy(100)))
    )
    assert quiet.mean_kw == at_once.mean_kw == pytest.approx(0.5)
    assert at_once.rebound.kw == pytest.approx(1.5)
    from_20h = quiet.planned_kw.mean(axis=0)[quiet.window_slots.stop :]
    assert from_20h[:13] == pytest.approx([*[1] * 4, 0.9, 0.9, *[0.2] * 6, 0], abs=0.04)


@pytest.mark.parametrize(
    "name", ["eco/01_plugs_csv.zip", "eco/02_plugs_csv.zip", "exports/8C9E94-Barn-15MIN.csv"]
)
def test_load_leaves_the_peak_of_real_houses_and_makes_no_new_one_in_the_quiet_hours(name):
    replayed = replay(history_of(real_house(name)), Plan(strategy=Strategy(release="quiet")))
    assert replayed.impact.mean_kw > 0.85 * replayed.without_ties.mean_kw > 0
    assert not replayed.impact.rebound.is_new_peak


def test_a_window_past_midnight_belongs_to_the_day_it_opens_on():
    history = made({"car": daily(24.25, 30, 4000, on=[4])})  # Saturday, 00:15
    plan = Plan(EventWindow(23 * 60, 60), replace(WEEK, day_type="weekdays"), {"car": delay(60)})
    assert replay(history, plan).impact.reduction_kw.tolist() == pytest.approx([0, 0, 0, 0, 1])


@pytest.mark.parametrize(("start", "hours"), [("2024-03-29T00:00Z", 2), ("2024-10-25T00:00Z", 4)])
def test_a_clock_change_makes_the_window_shorter_or_longer(start, hours):
    history = made({"a": np.full(5 * DAY, 1000)}, start=minute(start), timezone="Europe/London")
    sunday = DaySelection(day_type="weekends", away=True)
    frames = ReplayDays.of(history, EventWindow(0, 180), sunday).only(np.array([False, True]))
    [row] = window_load(frames).itertuples()
    assert (row.mean_kw, row.mean_kwh) == pytest.approx((1, hours))


def test_unknown_minutes_are_never_read_as_no_load():
    series = {"car": daily(18, 60, 3000), "fridge": np.full(8 * DAY, 100.0)}
    series["car"][DAY + 1000 : DAY + 1300] = np.nan
    series["fridge"][2 * DAY : 4 * DAY] = np.nan
    history, plan = made(series), Plan(days=WEEK, classes={"car": delay(240)})
    replayed = replay(history, plan)
    assert replayed.impact.reduction_kw == pytest.approx([1] * 6)
    assert (replayed.days_with_data, replayed.appliances[0].days_missing) == (7, 1)
    assert replayed.impact.window_kw == pytest.approx(1.1) and replayed.impact.estimated_share > 0.1
    load = window_load(ReplayDays.of(history, plan.window, plan.days))
    assert load.mean_kw.tolist() == pytest.approx([1, 0.1])
    assert load.days_observed.tolist() == [6, 5]


def test_an_appliance_stays_within_its_range_on_eight_days_in_ten():
    watts = np.repeat(np.random.default_rng(0).permutation(21) * 100, DAY)
    history = made({"heater": watts})
    [row] = window_load(ReplayDays.of(history, EventWindow(), Plan().days)).itertuples()
    assert (row.low_kw, row.mean_kw, row.high_kw) == pytest.approx((0.2, 1, 1.8))
    assert window_load(
        ReplayDays.of(history, EventWindow(), DaySelection(season="summer"))
    ).low_kw.isna()[0]


@pytest.mark.parametrize("moving", [["dryer"], ["garage"], ["dryer", "garage"]])
def test_a_part_counts_once(moving):
    dryer = daily(18, 60, 3000)
    history = made({"garage": dryer, "dryer": dryer}, {"dryer": {"part_of": "garage"}})
    classes = {"dryer": FIXED} | {key: delay(240) for key in moving}
    impact = replay(history, Plan(days=WEEK, classes=classes)).impact
    assert (impact.window_kw, impact.mean_kw) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    ("other", "lights_w"), [("kitchen", 300), ("clamp", 0), ("socket", 0), ("dishwasher 2", 0)]
)
def test_a_dishwasher_that_another_meter_includes_is_offered_once_by_default(other, lights_w):
    dishes = daily(18, 60, 720)
    history = made({"dishwasher": dishes, other: dishes + daily(7, 60, lights_w)})
    impact = replay(history, Plan(days=WEEK)).impact
    assert (impact.window_kw, impact.mean_kw) == pytest.approx((0.24, 0.24))


def test_on_and_off_channels_have_no_kw():
    states = {"dryer": {"is_state": True}}
    history = made({"dryer": daily(18, 60, 1), "oven": daily(18, 60, 3000)}, states)
    impact = replay(history, Plan(days=WEEK, classes={"dryer": delay(240)})).impact
    assert (impact.window_kw, impact.mean_kw) == pytest.approx((1, 0))
    assert np.isnan(window_load(ReplayDays.of(history, EventWindow(), WEEK)).mean_kw[1])
    assert replay(made({"dryer": daily(18, 60, 1)}, states), Plan()) is None


@pytest.fixture(scope="module")
def household():
    return made(habits())


def test_a_bundle_that_needs_a_fixed_appliance_stays_until_the_tie_is_broken(household):
    held = replay(household, plan := Plan(classes={"washer": FIXED}))
    assert by_key(held)["dryer"].bundle.needs == ("washer",)
    assert by_key(held)["dryer"].action is Action.HELD
    assert held.without_ties.mean_kw > held.impact.mean_kw
    untied = replace(plan, broken={frozenset(("dryer", "washer"))})
    assert by_key(replay(household, untied))["dryer"].action is Action.DELAYED


def test_a_tie_that_shows_in_few_uses_holds_only_those(household):
    """The iron follows every fourth use of the dryer, and holds that wash too."""
    tied = by_key(replay(household, Plan()))
    assert tied["dryer"].bundle.members == ("iron", "washer")
    assert tied["washer"].bundle.members == ("dryer",)  # ties are not chained
    uses, ironed = (len(household.activity.on[key]) for key in ("dryer", "iron"))
    assert tied["dryer"].times == tied["washer"].times == uses - ironed < uses

    free = by_key(replay(household, Plan(broken={frozenset(("dryer", "iron"))})))
    assert free["dryer"].mean_kw == pytest.approx(free["dryer"].alone_kw)
    assert free["dryer"].median_wait == free["washer"].median_wait > 150


def test_a_target_keeps_the_most_confident_bundles(household):
    def actions(**target):
        replayed = replay(household, Plan(broken={frozenset(("dryer", "iron"))}, **target))
        return [by_key(replayed)[key].action for key in ("ev", "dryer")], replayed.reaches_target

    assert actions(target_kw=0.1) == ([Action.DELAYED, Action.KEPT], True)
    assert actions(target_kw=1.1) == ([Action.DELAYED, Action.DELAYED], True)
    assert actions(target_kw=1.1, dependably=True) == ([Action.DELAYED, Action.DELAYED], False)


def test_sharing_a_clock_hour_is_no_tie_but_sharing_minutes_is():
    on = np.flatnonzero(np.random.default_rng(0).random(84) < 0.6)
    series = {
        "pump": daily(18.5, 20, 900, on, 84),
        "lamp": daily(18.4, 35, 50, on, 84),
        "radio": daily(18, 20, 50, on, 84),
        "clock": daily(3, 20, 50, range(84), 84),
    }
    ties = replay(made(series), Plan(classes={"pump": delay(240)})).ties
    assert [(tie.x, tie.y, tie.hour) for tie in ties] == [("pump", "lamp", 18)]


def test_the_sample_moves_its_large_loads():
    replayed = replay(history_of(sample_house()), Plan())
    moved, impact = (
        [result.bundle.key for result in replayed.appliances if result.times],
        replayed.impact,
    )
    assert moved[:2] == ["ev_charger", "water_heater"]
    assert set(moved[2:]) == {
        "heat_pump",
        "air_conditioner",
        "dishwasher",
        "dryer",
        "washing_machine",
    }
    alone_kw = replayed.without_ties.mean_kw
    assert 0 < impact.dependable_kw < impact.mean_kw < alone_kw < impact.window_kw
    assert len(impact.days) == 363 and not impact.rebound.is_new_peak  # two are in its outage


@pytest.mark.parametrize("step", ["15MIN", "1H"])
def test_emporia_pauses_its_heat_and_hot_water(step):
    replayed = replay(history_of(real_house(f"exports/8C9E94-Barn-{step}.csv")), Plan())
    actions = {key.removeprefix("barn_"): result.action for key, result in by_key(replayed).items()}
    assert actions.keys() == {
        "heat_pump_heat_pump",
        "water_heater_water_heater",
        "clothes_dryer_dryer",
    }
    assert actions["heat_pump_heat_pump"] is Action.CYCLED
    assert actions["water_heater_water_heater"] is Action.PAUSED
    impact = replayed.impact
    assert 0.2 < impact.mean_kw / impact.window_kw < 0.5
    in_window = [each.mean_kw for each in impact.hours() if each.in_window]
    assert len(in_window) == 3 and max(in_window) < 1.5 * min(in_window)
    assert impact.rebound.is_new_peak and impact.rebound.at == 20 * 60 and impact.rebound.kw > 0.8
    assert impact.planned_kw.min() >= 0 and impact.change_kwh.sum() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("days", [1, 9, 10, 11, 37, 318])
def test_nine_days_in_ten_reach_the_dependable_figure(days):
    kw = np.random.default_rng(days).random(days)
    assert 0.9 * days <= (kw >= dependable(kw)).sum() <= 0.9 * days + 1


def test_each_hour_has_its_mean_and_its_range():
    """On day d of 21, the tank draws d × 100 W from 17:00 to 18:00."""
    watts = sum(daily(17, 60, 100 * day, [day], 22) for day in range(21))
    days = DaySelection(end=np.datetime64("2024-01-21").item(), away=True)
    plan = Plan(EventWindow(16 * 60 + 30, 19 * 60 + 30), days, {"tank": pause(180)})
    hours = replay(made({"tank": watts}), plan).impact.hours()
    assert [each.start / 60 for each in hours] == [16.5, 17, 18, 19, 19.5, 20, 21]
    assert [each.in_window for each in hours] == [True] * 4 + [False] * 3
    five = hours[1]
    assert (five.load_kw, five.low_kw, five.mean_kw, five.high_kw) == pytest.approx(
        (1, 0.2, 1, 1.8)
    )
    assert sum(each.mean_kw * (each.end - each.start) for each in hours) == pytest.approx(
        0, abs=1e-6
    )


def test_only_the_minutes_around_the_replayed_days_are_read(monkeypatch):
    history, read, in_steps = made(habits()), [], CleanedReadings.in_steps
    plan = Plan(days=DaySelection(peak=PeakDays.parse("2024-01-10,2024-03-01"), away=True))
    whole = replay(made(habits()), Plan()).impact
    monkeypatch.setattr(
        CleanedReadings, "in_steps", lambda *asked: read.append(asked[2:4]) or in_steps(*asked)
    )
    impact = replay(history, plan).impact
    assert Spans.of(read).lengths.sum() == pytest.approx(2 * DAY, abs=60)
    assert impact.reduction_kw.tolist() == whole.reduction_kw[[9, 60]].tolist()


def test_a_tank_that_reheats_after_each_shower_pauses_and_delayed_load_avoids_its_snapback():
    rng = np.random.default_rng(0)
    hour, on = rng.uniform(17, 18, 84), np.flatnonzero(rng.random(84) < 0.3)
    series = {
        "shower": daily(hour, 10, 300, on, 84),
        "water heater": daily(hour + 0.1, 60, 3000, on, 84),
        "ev": daily(19, 60, 3000, range(84), 84),
    }
    replayed = replay(made(series), Plan())
    assert by_key(replayed)["water_heater"].action is Action.PAUSED
    at_20h = [replayed.changes_kwh[key][:, 14:16].sum() for key in ("water_heater", "ev")]
    assert at_20h[0] == pytest.approx(3 * len(on)) and at_20h[1] < 3 * 84 / 20
