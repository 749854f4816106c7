"""Made-up files that follow what each source documents of its times and devices."""

from datetime import UTC, datetime

import numpy as np
import pytest

from tests.analytics.ingest.test_table_layouts import energies
from tests.analytics.ingest.uploads import at, channel, names, read_one, seen, table

JULY = datetime(2023, 7, 1, tzinfo=UTC)


def start(recording, name):
    return f"{datetime.fromtimestamp(channel(recording, name).start * 60, UTC):%F %H:%M}"


@pytest.mark.parametrize(
    ("name", "extra", "year", "expected"),
    [
        ("REFIT_House2.csv", {}, 2014, "2014-07-01 00:00"),
        ("a.csv", {"Issues": [0] * 9}, 2014, "2014-07-01 00:00"),
        ("CLEAN_House2.csv", {}, 2015, "2015-06-30 23:00"),
        ("a.csv", {}, 2014, "2014-06-30 23:00"),
    ],
)
def test_refit_is_in_utc_until_october_2014(name, extra, year, expected):
    lines = table({"Aggregate": [500] * 9, "tv": [90] * 9} | extra, start=JULY.replace(year))
    assert start(read_one(lines, name, timezone="Europe/London"), "tv") == expected


def test_refits_change_of_clock_mixes_no_two_hours():
    columns = {"Aggregate": [900] * 4, "tv": [100, 200, 300, 400]}
    lines = table(columns, 60, start=datetime(2014, 9, 30, 22, tzinfo=UTC))
    assert seen(read_one(lines, "refit.csv"), "tv")[::60].tolist() == [100, 200, 400]


def test_energyplus_ends_its_intervals_in_standard_time_and_counts_joules():
    lines = [
        "Date/Time,Fans:Electricity [J](Hourly),ZONE:Zone Air Heating Energy [J](Hourly) ",
        *(f" 07/0{d}  {h:02}:00:00,{3.6e6 * (h == 24)},5e6" for d in (1, 2) for h in range(1, 25)),
    ]
    recording = read_one(lines, year=2023, timezone="America/Denver")
    assert energies(recording) == {"Fans:Electricity": 2}
    assert start(recording, "Fans:Electricity") == "2023-07-01 07:00"
    assert np.flatnonzero(seen(recording, "Fans:Electricity"))[0] == 23 * 60


@pytest.mark.parametrize(
    ("time", "heading", "expected"),
    [
        ("timestamp", "out.electricity.range_oven.energy_consumption", "2023-06-30 04:45"),
        ("Time", "total_site_electricity_kwh", "2023-06-30 06:45"),
    ],
)
def test_resstock_ends_its_intervals_in_standard_time(time, heading, expected):
    lines = table({heading: [0.5, 0.25] * 8}, 15, start=JULY.replace(month=6, day=30), time=time)
    recording = read_one(lines, timezone="America/Denver")
    assert start(recording, *names(recording)) == expected
    assert recording.report.channels[0].grid_kwh == pytest.approx(6)


def test_e_redes_ends_its_intervals_in_lisbon():
    columns = {"Consumo registado (kW)": [0.5, 0.25] * 8}
    recording = read_one(table(columns, 15, "%Y/%m/%d,%H:%M", JULY, "Data,Hora"))
    assert start(recording, *names(recording)) == "2023-06-30 22:45"


def history(entity, states):
    rows = (f"sensor.{entity},{v},{at(m, '%FT%T.000Z', JULY)}" for m, v in states.items())
    return ["entity_id,state,last_changed", *rows]


def by_hour(recording, name):
    first = channel(recording, name).start - int(JULY.timestamp()) // 60
    watts = np.nan_to_num(seen(recording, name))
    sums = np.bincount((first + np.arange(len(watts))) // 60, watts) / 60_000
    return {hour: round(float(each), 3) for hour, each in enumerate(sums) if each}


def test_home_assistants_hourly_statistics_hold_the_total_at_the_hours_end():
    statistics = {60 * hour: 10 + 2 * (hour >= 3) + (hour >= 7) for hour in range(9)}
    states = {8 * 60 + 30.5: 13, 9 * 60 + 10.5: 13, 9 * 60 + 20.5: 13.25, 600: 13.5, 610.5: 13.5}
    recording = read_one(history("dryer_energy", statistics | states))
    assert by_hour(recording, "sensor.dryer_energy") == {3: 2, 7: 1, 9: 0.5}


def test_home_assistants_hourly_means_of_power_start_their_hour():
    recording = read_one(history("tv_power", {60 * hour: 500 * (hour == 3) for hour in range(9)}))
    assert by_hour(recording, "sensor.tv_power") == {3: 0.5}


def sense(*rows):
    lines = (f"{at(60 * hour)},{id_},{name},Heat,,,{w},{w / 1000}" for hour, id_, name, w in rows)
    return ["DateTime,Device ID,Name,Device Type,Device Make,Device Model,Avg Wattage,kWh", *lines]


@pytest.mark.parametrize("hours", [[7], [18, 7], [7, 31, 55]])
def test_a_sense_device_alone_used_nothing_between_its_rows(hours):
    recording = read_one(sense(*((hour, "a1", "Dryer", 1500) for hour in hours)))
    assert energies(recording) == {"Dryer": 1.5 * len(hours)}
    assert not np.isnan(seen(recording, "Dryer")).any()


def test_two_sense_devices_with_one_name_are_two_channels_also_in_an_append():
    rows = [(1, "a1", "Heat", 1000), (2, "c3", "TV", 100), (5, "b2", "Heat", 300)]
    recording = read_one(sense(*rows, (5, "a1", "Heat", 500)))
    assert energies(recording) == {"Heat (a1)": 1.5, "Heat (b2)": 0.3, "TV": 0.1}
    later = read_one(sense((9, "b2", "Heat", 300)), previous=recording.channels)
    assert names(later) == ["Heat (b2)"]
