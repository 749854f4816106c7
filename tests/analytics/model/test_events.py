"""Event days, and that nothing which should leave them out can tell what happened on them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import coload
from analytics.model.clock import MINUTES_A_DAY, to_date
from analytics.model.days import DayCount, DaySelection
from analytics.model.events import Event
from analytics.prediction.day_ahead.group import Member, group_outlook
from analytics.prediction.forecaster.latest import train_and_forecast
from analytics.prediction.settings import ForecastSettings
from analytics.progress import silent
from components.base import day_count
from harness.files import four_appliances, laundry
from harness.houses import MONDAY, house_of, minute

DAYS, CALLED = 56, [9, 23, 24, 38, 45]


@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("15T17:00", "15T21:00", [15]),
        ("15T17:00", "15T21:01", [15, 16]),
        ("15T00:00", "15T03:00", [15]),
        ("15T23:00", "17T02:00", [15, 16, 17]),
    ],
)
def test_the_local_days_that_an_event_or_its_snapback_reaches(start, end, days):
    event = Event(*(minute(f"2024-07-{each}-07:00") for each in (start, end)))
    assert [to_date(each).day for each in event.days("America/Los_Angeles")] == days


def test_event_days_are_counted_apart():
    evenings = (MONDAY + day * MINUTES_A_DAY + 17 * 60 for day in [-3, 1, 5, 99])
    house = replace(house_of(four_appliances(14)), events=[Event(at, at + 60) for at in evenings])

    def said(**chosen):
        return day_count.over(DayCount.of(house, DaySelection(**chosen)))

    assert said() == "Over 12 days, leaving out 2 event days."
    assert said(day_type="weekdays") == "Over 9 days, leaving out 1 event day."
    assert said(events=True) == "Over 14 days, including 2 event days."
    saturday = to_date(house.usage.days[5])
    assert "are all event days" in said(start=saturday, end=saturday)


@pytest.fixture(scope="module")
def twins():
    """Two houses that differ only on their event days, on which one runs everything at once."""
    times = pd.date_range("2024-01-01", periods=DAYS * MINUTES_A_DAY, freq="min")
    celsius = np.random.default_rng(0).uniform(-5, 20, DAYS).repeat(MINUTES_A_DAY)
    series = four_appliances(DAYS) | laundry(DAYS)
    series["heater"] = 3000.0 * (times.minute < 3 * (15 - celsius))
    usual = pd.DataFrame(series, times)[["tv", "lamp", "Washer", "Dryer", "heater"]]
    starts = times[np.array(CALLED) * MINUTES_A_DAY + 17 * 60]
    events = pd.DataFrame({"start": starts, "end": starts + pd.Timedelta(hours=3)})
    disturbed = usual.copy()
    for start in starts:
        disturbed.loc[start : start + pd.Timedelta(hours=2)] = usual.max().to_numpy()
    weather = pd.DataFrame({"outdoor (°C)": celsius}, times)[::60]
    options = {"unit": "W", "threshold": 10, "weather": weather, "events": events}
    return [coload.read(each[::5], **options) for each in (usual, disturbed)]


@pytest.mark.parametrize(
    ("analysis", "settings"),
    [
        ("rules", {}),
        ("pairs", {}),
        ("dendrogram", {}),
        ("load_shape", {"peak_days": "highest:5"}),
        ("temperature_response", {}),
        ("flexibility", {}),
        ("day_ahead_scores", {}),
        ("prediction", {"models": ["spmm"]}),
    ],
)
def test_what_happened_on_event_days_changes_nothing(twins, analysis, settings):
    usual, disturbed = (getattr(each, analysis)(**settings) for each in twins)
    assert len(usual)
    pd.testing.assert_frame_equal(usual, disturbed)


def test_the_forecaster_leaves_out_event_days_but_forecasts_from_one():
    evenings = (MONDAY + day * MINUTES_A_DAY + 17 * 60 for day in (1, 4))
    events = tuple(Event(at, at + 60) for at in evenings)
    usual = four_appliances(5)["fridge"]
    disturbed = np.where(np.isin(np.arange(len(usual)) // MINUTES_A_DAY, (1, 4)), 90, usual)
    houses = (replace(house_of({"fridge": each}), events=events) for each in (usual, disturbed))
    first, second = (train_and_forecast(h, ForecastSettings(minutes=()), silent) for h in houses)
    assert first.scores == second.scores and not first.note
    assert [each.latest.appliances[0].is_on for each in (first, second)] == [False, True]


def test_event_days_can_be_kept_and_are_still_forecast(twins):
    house = twins[1]
    assert set(house.rules()["days_observed"]) == {DAYS - len(CALLED)}
    assert set(house.rules(event_days=True)["days_observed"]) == {DAYS}
    assert house.day_ahead(loads=False)["forecast_kw"].notna().all()


@pytest.mark.parametrize(("called", "scored"), [(1, 24), (3, 23)])
def test_a_groups_forecast_learns_nothing_from_its_houses_events(called, scored):
    usual = Member("UTC", 0, np.ones((60, 24)), np.zeros((0, 24)))
    curtailed = replace(usual, kw=usual.kw * (np.arange(60) != 57)[:, None], event_days=(57,))
    found = group_outlook([curtailed] * called + [usual] * (20 - called)).outlook
    assert found.tomorrow.forecast_kw == pytest.approx(20)
    assert found.backtest.all_days.days == scored
