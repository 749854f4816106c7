from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.subject import Subject
from analytics.api import Group, House, read
from analytics.errors import InputError
from analytics.model.events import Event
from harness.event_houses import (
    DAY,
    changed,
    event_on,
    house_with,
    steady,
    write_cut_smartstar,
    write_realigned_london,
)
from harness.houses import MONDAY, minute
from harness.real_data import real_file

approx = pytest.approx

EVENTS = [event_on(29), event_on(36)]


def public(house):
    recording = SimpleNamespace(name="house", timezone=house.timezone, report=None)
    return House(recording, Subject(house, {each.key: each.name for each in house.appliances}))


def metered(events, watts, **options):
    return public(house_with(events, {"mains": watts}, **options))


def notes_of(house):
    analysis = ANALYSES["event_results"]
    return " ".join(analysis.answer(house._subject, analysis.settings()).notes)


def test_each_hour_has_a_row_for_each_series_and_baseline():
    heater = changed(steady(2000), EVENTS, during=-1500)
    rows = public(house_with(EVENTS, {"mains": heater + 500, "heater": heater})).events()
    assert list(rows.columns[:9]) == [
        *("start", "time", "appliance", "baseline", "expected_kw", "actual_kw"),
        *("reduction_kw", "low_kw", "high_kw"),
    ]
    assert len(rows) == 2 * 3 * 2 * 3
    assert set(rows.baseline) == {"model", "ten_in_ten", "high_4_of_5"}
    assert set(rows.time.dt.hour) == {17, 18, 19}
    assert rows.groupby("appliance").actual_kw.mean().tolist() == approx([1, 0.5], abs=1e-3)
    assert list(rows.reduction_kw) == approx([1.5] * len(rows), abs=1e-3)


@pytest.mark.parametrize(
    ("start", "hours"), [(17, 3), (17.5, 2), (17, 1.5), (17.25, 0.5), (22.5, 4), (5, 30)]
)
def test_a_cut_and_its_snapback_come_back_whatever_the_times(start, hours):
    events = [event_on(29, start, hours)]
    usual = steady(2000) + 600 * (np.arange(42 * DAY) % 60 >= 30)  # uneven within each hour
    found = metered(events, changed(usual, events, -1000, after=400)).event_results().iloc[0]
    assert (found.hours, found.reduction_kw) == approx((hours, 1), abs=1e-3)
    assert found.net_kwh == approx(hours - 0.4, abs=1e-2)
    first = events[0].start - MONDAY
    assert found.expected_kw == approx(usual[first : first + round(60 * hours)].mean() / 1000, 1e-3)


def test_hourly_readings_do_not_dilute_an_event_on_the_half_hour():
    events = [event_on(29, 17.5, 2)]
    hourly = changed(steady(2000), events, -1000).reshape(-1, 60).mean(axis=1).repeat(60)
    house = metered(events, hourly, facts={"mains": {"step": 60}})
    found = house.event_results().iloc[0]
    assert (found.reduction_kw, found.actual_kw) == approx((1, 1), abs=1e-3)
    assert "too coarse" in notes_of(house)
    rows = house.events().query("baseline == 'ten_in_ten'")
    assert list(rows.minutes) == [30, 60, 30]
    assert list(rows.reduction_kw) == approx([0.5, 1, 0.5], abs=1e-3)


@pytest.mark.parametrize("day", ["2024-03-31", "2024-10-27"])
def test_a_clock_change_keeps_the_real_hours(day):
    start = minute(f"{day}T00:00Z")
    watts = steady(2000)
    watts[35 * DAY : 35 * DAY + 240] -= 1000
    events = [Event(start, start + 240)]
    house = metered(events, watts, start=start - 35 * DAY, timezone="Europe/London")
    found = house.event_results().iloc[0]
    assert (found.hours, found.reduction_kw, found.net_kwh) == approx((4, 1, 4), abs=1e-2)
    times = house.events().query("baseline == 'model'").time
    assert list(times) == list(pd.date_range(day, periods=4, freq="h", tz="UTC"))


def test_an_event_that_cannot_be_measured_says_why():
    watts = steady(2000)
    watts[29 * DAY : 30 * DAY] = np.nan
    house = metered([event_on(-9), *EVENTS, event_on(400)], watts)
    verdicts = list(house.event_results().verdict)
    assert verdicts[:2] + verdicts[3:] == [
        "outside the record",
        "no readings",
        "outside the record",
    ]
    assert house.events().start.nunique() == 1
    assert "1 (no readings), 2 (outside the record)" in notes_of(house)
    short = metered([event_on(1)], steady(2000, days=3))
    assert list(short.event_results().verdict) == ["too little history"]


def test_a_missing_hour_is_no_reduction():
    watts = changed(steady(2000), EVENTS, -1000)
    watts[29 * DAY + 18 * 60 : 29 * DAY + 19 * 60] = np.nan
    found = metered(EVENTS, watts).event_results().iloc[0]
    assert (found.hours, found.reduction_kw) == approx((2, 1), abs=1e-3)
    assert np.isnan(found.net_kwh)


def test_a_silent_plug_is_no_reduction_in_a_house_with_no_total():
    heater = steady(2000, noise=5)
    heater[29 * DAY + 12 * 60 : 30 * DAY] = np.nan
    house = public(house_with(EVENTS, {"heater": heater, "lamp": steady(100, noise=5, seed=1)}))
    assert list(house.event_results().reduction_kw) == approx([0, 0], abs=0.02)


def test_the_next_event_is_no_snapback_and_names_are_told_apart():
    high, low = [event_on(29, name="high")], [event_on(29, 20, name="low")]
    house = metered(high + low, changed(changed(steady(2000), high, -1000), low, 800))
    results = house.event_results()
    assert list(results.reduction_kw) == approx([1, -0.8], abs=1e-3)
    assert results.snapback_kw.isna().tolist() == results.net_kwh.isna().tolist() == [True, False]
    summary = house.event_summary().query("baseline == 'model'").set_index("name").reduction_kw
    assert summary.to_dict() == approx({"(all)": 0.1, "high": 1, "low": -0.8}, abs=1e-3)
    assert list(house.event_results(kind="low").name) == ["low"]
    with pytest.raises(InputError, match="No event is named “mid”"):
        house.events(kind="mid")


def test_noise_is_told_from_a_cut():
    usual = steady(2000, noise=300)
    cut, uncut = (metered(EVENTS, changed(usual, EVENTS, each)) for each in (-1000, 0))
    assert set(cut.event_summary().verdict) == {"reduction"}
    assert uncut.event_summary().verdict[0] == "within noise"


def test_a_wider_gap_keeps_pre_cooling_out_of_the_baseline():
    watts = changed(steady(2000), EVENTS, -1000)
    house = metered(EVENTS, changed(watts, [event_on(29, 15, 2)], 600))
    by_gap = [house.event_results(gap=gap, baseline="high_4_of_5") for gap in (1, 2, "none")]
    assert [each.reduction_kw[0] for each in by_gap] == approx([1.2, 1, 1], abs=1e-3)


def test_shares_count_a_part_once_and_add_up():
    heater = changed(steady(2000), EVENTS, -1000, after=1200, before=300)
    circuit = heater + changed(steady(400), EVENTS, -200)
    mains = circuit + changed(steady(900), EVENTS, -100)
    house = house_with(EVENTS, {"mains": mains, "circuit": circuit, "heater": heater})
    parts = [replace(a, part_of="circuit" if a.key == "heater" else None) for a in house.appliances]
    found = public(replace(house, appliances=tuple(parts))).event_appliances()
    assert list(found.appliance) == ["(total)", "heater", "circuit", "(rest)"]
    assert list(found.reduction_kw) == approx([1.3, 1, 0.2, 0.1], abs=1e-3)
    went = found.loc[1, ["cut_kwh", "before_kwh", "after_kwh", "net_kwh"]]
    assert list(went) == approx([3, 0.3, 1.2, 1.5], abs=1e-2)
    assert 1.49 < found.net_low_kwh[1] < found.net_kwh[1] < found.net_high_kwh[1] < 1.51


def test_the_plan_is_replayed_on_like_days_and_not_on_the_cut_load():
    evening = np.tile(np.repeat([0] * 17 + [2000] + [0] * 6, 60), 42).astype(float)
    events = [event_on(29, 17, 1)]
    series = {"dishwasher": changed(evening, events, -2000), "lamp": steady(100, noise=5)}
    found = public(house_with(events, series)).event_appliances().set_index("appliance")
    assert list(found.loc["dishwasher", ["reduction_kw", "planned_kw"]]) == approx([2, 2], abs=0.01)
    assert found.planned_kw["lamp"] == 0


def test_a_group_counts_only_houses_that_had_the_event_and_reported():
    cut = changed(steady(2000), EVENTS, -1000)
    silent, late = changed(steady(9000), EVENTS, -3000), changed(steady(1500), EVENTS, -500)
    silent[29 * DAY + 18 * 60 : 29 * DAY + 19 * 60] = late[: 20 * DAY] = np.nan
    houses = [metered(EVENTS, each) for each in (cut, cut, silent, late)]
    others = [metered([], steady(5000)), metered([event_on(33)], steady(700))]
    with pytest.warns(UserWarning, match="In 1 of 3 events, houses with missing readings"):
        found = Group(houses + others).event_results()
    assert list(found.participants) == [3, 1, 4]
    assert list(found.reduction_kw) == approx([2.5, 0, 5.5], abs=1e-3)
    assert list(found.participant_kw) == approx([2.5 / 3, 0, 5.5 / 4], abs=1e-3)


def test_a_gap_in_one_house_does_not_shrink_a_groups_snapback():
    watts = changed(steady(2000), EVENTS, -1000, after=900)
    gappy = watts.copy()
    gappy[29 * DAY + 20 * 60 : 29 * DAY + 21 * 60] = np.nan
    found = Group([metered(EVENTS, each) for each in [watts] * 6 + [gappy]]).event_results()
    assert list(found.snapback_kw) == approx([7 * 0.9 / 3] * 2, abs=1e-2)


def test_a_group_tells_its_loads_by_end_use_in_each_zone():
    def house(name, zone):
        load = changed(steady(2000), EVENTS, -1000)
        return public(house_with(EVENTS, {"mains": load + 300, name: load}, timezone=zone))

    group = Group([house("AC", "UTC"), house("air conditioner", "UTC")])
    found = group.event_appliances().set_index("appliance").reduction_kw
    assert found.to_dict() == approx({"(total)": 2, "air conditioner": 2, "(rest)": 0}, abs=1e-3)
    apart = Group([house("AC", "UTC"), house("AC", "Asia/Kolkata")]).event_results()
    assert list(apart.reduction_kw) == approx([1] * 4, abs=1e-3)


def test_a_house_with_no_events_has_no_rows():
    with pytest.warns(UserWarning, match="has no events"):
        assert metered([], steady(2000, days=3)).events().empty


def test_a_cut_in_a_real_air_conditioner_is_put_down_to_it(tmp_path):
    cut_file, events, true_kw = write_cut_smartstar(tmp_path)
    options = {"timezone": "America/New_York", "only": ["AC", "Furnace"], "events": events}
    options["weather"] = real_file("smartstar/weather_2014.csv.gz")
    cut, uncut = (
        read(each, **options).event_appliances().set_index("appliance")
        for each in (cut_file, real_file("smartstar/HomeB-meter1_2014.csv.gz"))
    )
    assert (cut.index[1], cut.verdict["AC"]) == ("AC", "reduction")
    moved = (cut.reduction_kw - uncut.reduction_kw).to_dict()
    assert moved == approx({"(total)": true_kw, "AC": true_kw, "Furnace": 0, "(rest)": 0}, abs=0.01)
    assert cut.after_kwh["AC"] - uncut.after_kwh["AC"] == approx(3 * true_kw / 2, abs=0.01)


def test_a_london_event_agrees_with_a_calculation_from_the_raw_file():
    house = read(
        real_file("meters/london_mean_home.csv.gz"), events=real_file("meters/london_events.csv")
    )
    found = house.event_results(event="2013-02-11 17:00", baseline="ten_in_ten").iloc[0]
    # The last ten weekdays with no event had 0.465923 kW, and the day's ratio to them is 0.997327.
    assert (found.expected_kw, found.actual_kw) == approx((0.465923 * 0.997327, 0.422113), abs=1e-5)


def test_the_operators_count_the_day_after_a_late_event():
    events = [event_on(28, 19), event_on(30)]
    watts = steady(1000)
    watts[29 * DAY + 17 * 60 :][:180] += 1000  # on one of the ten days, and of the highest four
    rows = metered(events, watts).events().groupby("baseline").expected_kw.last()
    assert (rows.ten_in_ten, rows.high_4_of_5) == approx((1.1, 1.25), abs=1e-3)


@pytest.mark.parametrize("beside", [{}, {"fridge": steady(80)}], ids=["alone", "beside a plug"])
def test_outages_written_as_zeros_are_neither_learnt_nor_a_reduction(beside):
    watts = steady(1000, noise=10)
    for day, hour in [(22, 17), (23, 17), (24, 17), (29, 13), (29, 18)]:
        watts[day * DAY + hour * 60 :][:120] = 0
    house = public(house_with([event_on(29)], {"mains": watts} | beside))
    found = house.event_summary()
    assert list(found.hours) == [1] * 3
    assert list(found.reduction_kw) == approx([0] * 3, abs=0.03)


def test_zeros_that_come_day_after_day_are_readings():
    watts = steady(1000, noise=10)
    watts.reshape(-1, DAY)[:, 11 * 60 : 14 * 60] = 0  # a meter of imports, behind solar panels
    found = metered([event_on(29, 12)], watts).event_results().iloc[0]
    assert (found.hours, found.actual_kw) == approx((3, 1 / 3), abs=0.01)


def test_londons_real_response_is_found_once_its_load_is_lined_up_with_its_events(tmp_path):
    readings, events = write_realigned_london(tmp_path)
    found = read(readings, timezone="Europe/London", events=events).event_summary()
    found = found.query("baseline == 'model'").set_index("name")
    assert list(found.verdict[["high price", "low price"]]) == ["reduction", "increase"]
    assert 0.04 < found.reduction_kw["high price"] < 0.06
