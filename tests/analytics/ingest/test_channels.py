"""Which channels and houses a table holds, and an analyst's choices among them."""

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, read
from tests.analytics.ingest.test_tables import CLEAN, HEADER, LONG, ROWS, spelt
from tests.analytics.ingest.uploads import (
    FIRST,
    FRIDGE,
    KETTLE,
    assert_clean,
    at,
    channel,
    names,
    read_all,
    read_one,
    stored,
    table,
    uploaded,
)


def test_names_that_differ_only_in_case_are_kept_apart_if_they_share_times():
    long = (row.replace("kettle", "TV").replace("fridge", "tv") for row in LONG)
    for lines in (["time,TV,tv", *ROWS], ["time,appliance,watts", *long]):
        recording = read_one(lines)
        assert {name: stored(recording, name)[0] for name in names(recording)} == {
            "TV": 0,
            "tv": 80,
        }


@pytest.mark.parametrize("heading", ["plug_no", "ct"])
def test_a_long_table_may_number_its_appliances(heading):
    rows = sorted(row.replace("kettle", "7").replace("fridge", "12") for row in LONG)
    recording = read_one([f"time,{heading},watts", *rows])
    assert {name: stored(recording, name)[0] for name in names(recording)} == {"7": 0, "12": 80}


def test_short_names_are_not_taken_for_units_or_totals():
    recording = read_one(table({"WH": KETTLE, "Switch": FRIDGE, "tv": FRIDGE}))
    assert {(each.unit, each.is_mains) for each in recording.channels} == {("W", False)}


def test_only_columns_that_measure_something_else_are_ignored():
    columns = dict.fromkeys(["amp", "pressure washer", "tv (A)", "tv_voltage", "Issues"], KETTLE)
    assert names(read_one(table(columns))) == ["amp", "pressure washer"]


def test_repeated_headings_are_numbered():
    assert names(read_one(["time,lamp,lamp", *ROWS])) == ["lamp_1", "lamp_2"]


def test_pecan_street_holds_many_houses_in_kilowatts():
    rows = [
        f"{house},{at(15 * n)}-06,{0.5 * (n % 2)},,1.5,-0.2,121.3"
        for n in range(30)
        for house in (661, 1642)
    ]
    lines = ["dataid,local_15min,air1,car1,grid,solar,leg1v", *rows]
    assert [each.name for each in read_all(lines)] == ["661", "1642"]
    recording = read_one(lines, houses=("1642",))
    assert (recording.format, recording.timezone) == ("Pecan Street", "America/Chicago")
    mains = {each.name: each.is_mains for each in recording.channels}
    assert mains == {"air1": False, "grid": True, "solar": True}
    assert channel(recording, "air1").start == FIRST + 360
    assert stored(recording, "air1")[14:16].tolist() == [0, 500]
    with pytest.raises(InputError, match="no house '7' here, only 661, 1642"):
        read_all(lines, houses=("7",))


def test_a_house_with_only_mains_is_read_with_the_others():
    whole, other = read_all({"house1.csv": table({"mains": KETTLE}), "house2.csv": CLEAN})
    assert [each.kind for each in whole.channels] == ["total"]
    assert_clean(other)


def test_a_last_house_with_no_readings_is_not_dropped_without_a_word():
    heading, *rows = table({"kettle": KETTLE})
    empty = [f"b,{row.split(',')[0]}," for row in rows]
    recording = read_one([f"house,{heading}", *(f"a,{row}" for row in rows), *empty])
    assert "Left out: The house 'b' has no readings" in recording.report.assumptions[-1]


def test_a_lone_meter_with_no_name_is_a_total():
    recording = read_one(table({"Consumption (kW)": [1.5, 2] * 9}, 30))
    assert [each.kind for each in recording.channels] == ["total"]


def test_weather_beside_the_circuits_does_not_make_a_table_long():
    columns = {"Usage [kW]": [2.5] * 120, "icon": ["rain", "fog"] * 60, "temperature": FRIDGE}
    recording = read_one(table(columns | {"Furnace [kW]": [0.5, 0] * 60}))
    assert [(c.name, c.is_mains) for c in recording.channels] == [("Usage", 1), ("Furnace", 0)]


def test_files_named_for_houses_are_houses():
    found = read_all({"House_1.csv": CLEAN, "House_2.csv": spelt(lambda v: v + 1)})
    assert [(each.name, stored(each, "fridge")[0]) for each in found] == [
        ("House_1", 80),
        ("House_2", 81),
    ]


def test_houses_that_cannot_be_told_apart_are_not_averaged():
    other = spelt(lambda v: v + 1)
    with pytest.raises(InputError, match="different values for kettle at the same times"):
        read_all({"smith.csv": CLEAN, "jones.csv": other})
    lines = [f"{HEADER},wing", *(f"{r},north" for r in ROWS), *(f"{r},south" for r in other[1:])]
    with pytest.raises(InputError, match="different values for kettle at the same times"):
        read_all(lines)
    assert [each.name for each in read_all(lines, house_column="wing")] == ["north", "south"]
    with pytest.raises(InputError, match="different values for kettle at the same times"):
        read_all([each.replace("north", "101").replace("south", "202") for each in lines])


def test_channels_are_chosen_renamed_and_merged():
    lines = table({"total": [3000] * 120, "kettle": KETTLE, "fridge": FRIDGE, "tv": FRIDGE})
    assert names(read_one(lines, only=("Kettle",))) == ["total", "kettle"]
    assert names(read_one(lines, leave_out=("total", "tv"))) == ["kettle", "fridge"]
    merged = read_one(lines, names={"kettle": "kitchen", "fridge": "kitchen"}, mains={"tv": True})
    np.testing.assert_allclose(stored(merged, "kitchen"), np.add(KETTLE, FRIDGE))
    assert channel(merged, "tv").is_mains
    with pytest.raises(InputError, match="no channel 'ketle'"):
        read_one(lines, only=("ketle",))


@pytest.mark.parametrize(
    ("name", "is_mains"),
    [
        ("Barn-Mains_A", True),
        ("House overall", True),
        ("sensor.grid_power", True),
        ("Total Consumption", True),
        ("GaragePV", True),
        ("Photovoltaics", True),
        ("Phase_A", True),
        ("Smart meter", True),
        ("Smart plug", False),
        ("Main bedroom", False),
        ("solar_thermal_pump", False),
        ("Home office", False),
        ("a", False),
    ],
)
def test_mains_are_known_by_name(name, is_mains):
    assert channel(read_one(table({name: KETTLE, "tv": FRIDGE})), name).is_mains == is_mains


@pytest.mark.parametrize(
    "choice",
    [{"leave_out": ("ketle",)}, {"names": {"ketle": "urn"}}, {"units": {"ketle": "kW"}}],
    ids=str,
)
def test_a_misspelt_name_is_refused_but_an_append_may_lack_a_channel(choice):
    with pytest.raises(InputError, match="no channel 'ketle' in these files, only kettle, fridge"):
        read_one(CLEAN, **choice)
    assert_clean(read_one(CLEAN, previous=read_one(CLEAN).channels, **choice))


def test_a_name_picked_from_a_survey_may_be_of_a_house_that_is_not_read():
    files = {"House_1.csv": CLEAN, "House_2.csv": table({"tv": FRIDGE, "oven": KETTLE})}
    choices = Choices(houses=("House_1",), leave_out=("tv",))
    assert_clean(*uploaded(lambda sources: list(read(sources, choices, is_typed=False)), files))


def test_a_choice_may_be_meant_for_one_house_of_several():
    files = {"House_1.csv": CLEAN, "House_2.csv": table({"tv": FRIDGE, "oven": KETTLE})}
    found = read_all(files, leave_out=("TV",), names={"kettle": "urn"})
    assert [names(each) for each in found] == [["urn", "fridge"], ["oven"]]


def test_leaving_everything_out_is_named_as_the_cause():
    with pytest.raises(InputError, match="Every channel of the house 'data' was left out"):
        read_one(CLEAN, leave_out=("kettle", "fridge"))


def test_doors_and_motion_sensors_are_no_appliances():
    devices = ["binary_sensor.washer_running", "binary_sensor.window_fan", "light.front_door"]
    others = ["binary_sensor.fridge_door", "binary_sensor.hall_motion_sensor_2"]
    rows = [
        f"{name},{state},{at(60 * hour)}"
        for name in devices + others
        for hour, state in enumerate(["on", "off", "on"])
    ]
    lines = ["entity_id,state,last_changed", *rows]
    assert names(read_one(lines)) == devices
    assert names(read_one(lines, units={others[0]: "state"})) == [*devices, others[0]]
