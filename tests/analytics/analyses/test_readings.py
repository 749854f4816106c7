from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.frames import iso_times
from analytics.analyses.readings import ReadingsSettings
from analytics.analyses.settings import BadSetting
from analytics.analyses.subject import Subject
from harness.houses import house_of, minute


def readings(house, **settings):
    subject = Subject(house, {each.key: each.name for each in house.appliances})
    return ANALYSES["readings"].answer(subject, ReadingsSettings.parse(settings)).frame


def ramp(start, zone, days=3):
    """Its watts count the minutes, so that a step's mean tells exactly which minutes it holds."""
    return house_of({"ramp": np.arange(days * 1440)}, minute(start), zone)


@pytest.mark.parametrize("step", ["1min", "7min", "15min", "45min", "1h", "2h", "5h", "1d"])
@pytest.mark.parametrize(
    ("start", "zone"),
    [
        ("2024-03-30T05:07Z", "Europe/Zurich"),
        ("2024-10-26T05:07Z", "Europe/Zurich"),
        ("2024-04-05T11:00Z", "Australia/Lord_Howe"),  # by half an hour
        ("2018-11-02T11:00Z", "America/Sao_Paulo"),  # with no midnight
        ("2024-11-01T11:00Z", "America/Havana"),  # with two
        ("2024-01-01T00:00Z", "Asia/Kathmandu"),
    ],
)
def test_each_row_is_the_mean_from_its_time_to_the_next(start, zone, step):
    frame = readings(ramp(start, zone), step=step)
    since = ((frame["time"] - pd.Timestamp(start)) // pd.Timedelta("1min")).to_numpy()
    assert (
        since[0] <= 0 < since[1]
        and 0 < 4320 - since[-1] <= pd.Timedelta(step.replace("d", "D")).total_seconds() / 60 + 60
    )
    edges = np.append(since.clip(0), 4320)
    assert frame["ramp (W)"].tolist() == ((edges[:-1] + edges[1:] - 1) / 2).tolist()


@pytest.mark.parametrize(
    ("day", "step", "times"),
    [
        ("2024-10-27", "1h", "00:00+02 01:00+02 02:00+02 02:00+01 03:00+01"),
        ("2024-10-27", "2h", "00:00+02 02:00+02 04:00+01"),
        ("2024-03-31", "1h", "00:00+01 01:00+01 03:00+02"),
        ("2024-03-31", "2h", "00:00+01 03:00+02 04:00+02"),
        ("2024-03-31", "6h", "00:00+01 06:00+02 12:00+02"),
    ],
)
def test_steps_follow_the_clock_through_its_changes(day, step, times):
    house = ramp(f"{day[:8]}26T00:00Z", "Europe/Zurich", days=7)
    found = iso_times(readings(house, step=step, start=day, end=day)["time"])
    expected = [f"{day}T{each[:5]}:00{each[5:]}:00" for each in times.split()]
    assert found.tolist()[: len(expected)] == expected


def test_a_step_that_does_not_divide_a_day_is_even_and_does_not_move_with_the_days():
    house = ramp("2024-03-30T05:07Z", "Europe/Zurich")
    whole, part = readings(house, step="7min"), readings(house, step="7min", start="2024-04-01")
    assert set(whole["time"].diff().dropna()) == {pd.Timedelta("7min")}
    assert part.equals(whole.tail(len(part)).reset_index(drop=True))


def test_a_gap_is_held_for_two_minutes_and_is_then_unknown():
    watts = np.r_[np.full(15, 30.0), np.full(30, np.nan), np.full(15, 60.0)]
    house = house_of(
        {"tv": watts, "lamp": np.arange(60) % 3 == 0}, facts={"lamp": {"is_state": True}}
    )
    frame = readings(house)
    np.testing.assert_equal(frame["tv (W)"].to_numpy(), [30, 30, np.nan, 60])
    assert frame["lamp (share on)"].tolist() == [0.333] * 4
    assert readings(house, known=0.5)["tv (W)"].isna().tolist() == [False, True, True, False]


@pytest.mark.parametrize("days", [{"start": "9999-12-31"}, {"end": "0001-01-01"}])
def test_days_outside_the_record_give_no_rows(days):
    frame = readings(ramp("2024-01-01T00:00Z", "UTC"), **days)
    assert frame.empty and list(frame) == ["time", "ramp (W)"]


@pytest.mark.parametrize(
    ("given", "step"),
    [("60min", "1h"), ("1.5h", "90min"), ("D", "1d"), ("1 day", "1d"), (timedelta(hours=2), "2h")],
)
def test_a_step_has_one_spelling(given, step):
    assert ReadingsSettings.parse({"step": given}).step == step


@pytest.mark.parametrize("step", ["0min", "30s", "2d", "1.5min", "15", "1m", 15])
def test_other_steps_are_refused(step):
    with pytest.raises(BadSetting, match="from 1min to 1d"):
        ReadingsSettings.parse({"step": step})
