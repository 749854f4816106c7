import numpy as np
import pandas as pd
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.day_ahead import POWER, DayAheadSettings
from analytics.api import Group, InputError, read

ZONE = "Europe/London"


def readings(start="2024-09-02", days=70, seed=0):
    """A simulated heater and lamp by the hour, and a temperature that runs on for two days."""
    rng = np.random.default_rng(seed)
    time = pd.date_range(start, periods=24 * (days + 2), freq="h", tz=ZONE, name="time")
    celsius = np.random.default_rng(0).normal(8, 4, days + 2).repeat(24)
    watts = {"heater (W)": 100 * (20 - celsius), "lamp (W)": 60.0 * (time.hour > 17)}
    frame = pd.DataFrame(watts, time) * rng.lognormal(0, 0.05, (len(time), 2))
    is_past = time.date < time[0].date() + pd.Timedelta(days=days)
    return frame[is_past], pd.DataFrame({"temperature (°C)": celsius}, time)


def notes(house):
    return " ".join(ANALYSES["day_ahead"].answer(house._subject, DayAheadSettings()).notes)


@pytest.fixture(scope="module")
def house():
    frame, weather = readings()
    return read(frame, weather=weather, timezone=ZONE)


def test_it_has_each_hour_from_the_split_and_the_day_after_the_data(house):
    found = house.day_ahead(split="2024-10-20")
    assert list(found)[:6] == ["time", "appliance", "actual_kw", "forecast_kw", "low_kw", "high_kw"]
    assert found.appliance.unique().tolist() == ["(total)", "heater", "lamp"]
    total = found[found.appliance == "(total)"].set_index("time")
    # The clocks go back on 27 October, which has 25 hours.
    assert list(total.index) == list(
        pd.date_range("2024-10-20", "2024-11-11 23:00", freq="h", tz=ZONE)
    )
    assert total.actual_kw.isna().tolist() == [False] * (len(total) - 24) + [True] * 24
    assert total.drop(columns="actual_kw").notna().all(axis=None)
    raw = readings()[0].sum(axis=1) / 1000
    assert total.actual_kw.sum() == pytest.approx(raw["2024-10-20":].sum(), rel=1e-4)


def test_the_hour_that_the_clocks_skip_has_no_row():
    found = read(readings("2024-03-01", 30)[0], timezone=ZONE).day_ahead(appliances="lamp")
    tomorrow = found[(found.appliance == "lamp") & (found.time.dt.day == 31)]
    assert tomorrow.time.dt.hour.tolist() == [0, *range(2, 24)]
    assert tomorrow.forecast_kw.iloc[-6:].tolist() == pytest.approx([0.06] * 6, abs=0.01)


def test_tomorrow_follows_the_temperature_forecast_or_says_that_it_has_none(house):
    frame, weather = readings()
    colder = weather - 6 * (weather.index > frame.index[-1])[:, None]
    usual, cold, blind, bare = (
        read(frame, weather=each, timezone=ZONE)
        for each in (weather, colder, weather[: len(frame)], None)
    )
    kw = [
        each.day_ahead().query("appliance == 'heater'").forecast_kw[-12:] for each in (usual, cold)
    ]
    assert (kw[1] - kw[0]).mean() == pytest.approx(0.6, abs=0.1)
    assert "observed temperature" in notes(usual) and "no temperature" not in notes(usual)
    assert "no temperature forecast for 2024-11-11" in notes(blind)
    assert "no outdoor temperature" in notes(bare)


def test_the_scores_are_those_of_the_hours(house):
    hours = house.day_ahead(split="2024-10-28").query("appliance == 'heater'").dropna()
    scores = house.day_ahead_scores(split="2024-10-28").set_index(["appliance", "scope"])
    coldest = readings()[1].iloc[:, 0]["2024-10-28":"2024-11-10"].resample("D").mean().nsmallest(2)
    for scope, rows in (
        ("all", hours),
        ("coldest", hours[hours.time.dt.floor("D").isin(coldest.index)]),
    ):
        errors = (
            rows[["forecast_kw", "ten_day_kw"]].sub(rows.actual_kw, axis=0).pow(2).mean() ** 0.5
        )
        inside = rows.actual_kw.between(rows.low_kw, rows.high_kw).mean()
        expected = len(rows) / 24, len(rows), rows.actual_kw.mean(), *errors, inside
        assert scores.loc["heater", scope].tolist()[:6] == pytest.approx(expected, abs=1e-5)


def test_a_meter_that_fell_silent_is_named():
    frame = readings()[0]
    frame.loc["2024-09-10":, "lamp (W)"] = np.nan
    assert "has gaps for lamp:" in notes(read(frame, timezone=ZONE))


def test_a_record_of_one_day_has_a_forecast_and_no_scores():
    house = read(readings(days=1)[0], timezone=ZONE)
    assert house.day_ahead().forecast_kw.notna().tolist() == [True] * 72
    assert set(house.day_ahead_scores().hours) == {0}


def test_on_and_off_alone_cannot_be_forecast():
    house = read(readings()[0].set_axis(["heater", "lamp"], axis=1) > 30, timezone=ZONE)
    with pytest.warns(UserWarning, match=POWER.reason):
        assert house.day_ahead().empty
    with pytest.raises(InputError, match="“lamp” is not a load with power"):
        house.day_ahead(appliances="lamp")
    with pytest.raises(InputError, match="None of these houses has power"):
        Group([house]).day_ahead()


def test_it_can_be_left_out_of_the_models(house):
    assert house.day_ahead(models=["spmm"]).empty and house.day_ahead_scores(models=[]).empty


def test_a_group_of_like_houses_is_so_many_times_one(house):
    one = house.day_ahead(split="2024-10-20").query("appliance == '(total)'")
    three = Group([house] * 3).day_ahead(split="2024-10-20")
    assert three.time.equals(one.time)
    assert three.iloc[:, 2:].to_numpy() == pytest.approx(
        3 * one.iloc[:, 2:].to_numpy(), abs=1e-4, nan_ok=True
    )


@pytest.mark.parametrize("houses", [[], ["house.csv"], 3])
def test_a_group_needs_houses(houses):
    with pytest.raises(InputError, match="list or a dict of houses"):
        Group(houses)
