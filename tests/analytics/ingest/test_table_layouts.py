"""Tables whose units, names or times are not where they usually are."""

import pytest

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from tests.analytics.ingest.uploads import (
    FIRST,
    at,
    channel,
    kwh,
    look_at,
    names,
    read_all,
    read_one,
    seen,
    table,
    workbook,
)

HOURLY = [1, 0, 3, 0] * 6  # 24 in all


def energies(recording):
    return pytest.approx({each.name: each.grid_kwh for each in recording.report.channels})


def hours(scale, suffix=""):
    return [f"{each * scale:g}{suffix}" for each in HOURLY]


def long(heading, *cells):
    rows = (f"{at(60 * n)},{each.format(v)}" for n, v in enumerate(HOURLY) for each in cells)
    return [f"time,{heading}", *rows]


# In each, the TV uses 24 Wh.
UNITS = {
    "milliwatts in cells": table({"tv": hours(1000, " mW")}, 60),
    "microwatts in cells": table({"tv": hours(1e6, " µW")}, 60),
    "megawatts in cells": table({"tv": hours(1e-6, "MW")}, 60),
    "mixed prefixes": table({"tv": ["1000 mW", "0 W", "0.003 kW", "0 mW"] * 6}, 60),
    "milliwatt-hours in cells": table({"tv": hours(1000, " mWh")}, 60),
    "heading in mW": table({"tv (mW)": hours(1000)}, 60),
    "heading in MWh": table({"tv_MWh": hours(1e-6)}, 60),
    "heading in joules": table({"tv [J]": hours(3600)}, 60),
    "row of units": ["time,tv", ",kJ", *table({"tv": hours(3.6)}, 60)[1:]],
    "column of units": long("device,unit,value", "tv,mW,{}000"),
    "untidy column of units": long("device,unit,value", "tv,Wh.,{}"),
    "days counted further along": [
        "name,time,W",
        *(f"tv,{45306 + n / 24},{v}" for n, v in enumerate(HOURLY)),
    ],
    "unit in a label": long("device,value", "tv (mW),{}000"),
    "a query's name": table({"tv W.mean": hours(1)}, 60),
    "a query's tag": table({"Wh.sum {entity_id: tv}": hours(1)}, 60),
    "unit before a dot": table({"kWh.tv": hours(0.001)}, 60),
    "a counter's first": table({"tv.kWh.first": [7 + n / 1000 for n in range(25)]}, 60),
    "unit means device": long("unit,consumption", "tv,{}W"),
    "beside empty columns": long("name,make,model,power (W)", "tv,,,{}"),
}


@pytest.mark.parametrize("kind", UNITS)
def test_a_unit_is_read_wherever_it_is_written(kind):
    assert energies(read_one(UNITS[kind])) == {"tv": 0.024}


def test_fuel_is_left_out_and_a_microwave_is_no_megawatt():
    columns = dict.fromkeys(["Kitchen MW", "heating_therm", "site (kBtu)", "hob.m3"], hours(100))
    assert energies(read_one(table(columns, 60))) == {"Kitchen MW": 2.4}


def plug(*columns, day=0):
    rows = enumerate(zip(*columns, strict=True))
    return [";".join([at(1440 * day + n), *map(str, row)]) for n, row in rows]


def test_a_plugs_two_averages_are_one_appliance_that_its_folder_names():
    def file(watts, day):
        return plug([0, watts, watts, 0] * 15, [0, watts - 50, watts, 50] * 15, day=day)

    files = {
        "Kettle/dev_B1_2024.01.15.csv": file(2000, 0),
        "Kettle/dev_B1_2024.01.16.csv": file(2000, 1),
        "Lamp/dev_C2_2024.01.20.csv": file(60, 5),
        "Lamp/dev_D3_2024.01.21.csv": file(80, 6),
    }
    assert energies(read_one(files)) == {"Kettle": 2, "Lamp dev_C2": 0.03, "Lamp dev_D3": 0.04}


def test_different_columns_without_headings_are_kept_apart_by_file_unless_it_is_a_period():
    first, second = [0, 600] * 30, [120, 0, 0] * 20
    rooms = read_one({"hall.csv": plug(first, second), "shed.csv": plug(second, first)})
    assert energies(rooms) == {
        "hall column 2": 0.3,
        "hall column 3": 0.04,
        "shed column 2": 0.04,
        "shed column 3": 0.3,
    }
    days = {f"log_2024-01-{15 + day}.csv": plug(first, second, day=day) for day in (0, 1)}
    assert energies(read_one(days)) == {"column 2": 0.6, "column 3": 0.08}


def across(heading, rows, spelling="%Y-%m-%dT%H:%M:%S.000Z", count=24):
    times = [at(60 * n, spelling) for n in range(count)]
    return [",".join([heading, *times]), *(",".join([k, *v]) for k, v in rows.items())]


ACROSS = across("Device", {"tv (Wh)": hours(1), "oven (Wh)": hours(100)}, "%d/%m/%Y %H:%M")


@pytest.mark.parametrize(
    "content",
    [
        ACROSS,
        ["Report", "", *ACROSS],
        [each.replace(",", "; ") for each in ACROSS],
        workbook(a=ACROSS),
    ],
    ids=["plain", "title", "semicolons", "Excel"],
)
def test_times_may_run_across_the_columns(content):
    recording = read_one(content)
    assert energies(recording) == {"tv": 0.024, "oven": 2.4}
    assert channel(recording, "tv").start == FIRST


@pytest.mark.parametrize("spell", ["{0}:00", "{1}:00", "{2}:00", "{0:02}:00 - {1:02}:00"])
def test_a_row_may_be_a_day_with_a_column_for_each_hour(spell):
    clocks = [spell.format(hour, hour + 1, (hour + 1) % 24) for hour in range(24)]
    rows = (
        ",".join([customer, at(1440 * day, "%d/%m/%Y"), "kWh", "24", *hours(1), "A"])
        for customer in ("7", "8")
        for day in (0, 1)
    )
    houses = read_all([",".join(["Customer,Date,Unit,Daily total", *clocks, "Quality"]), *rows])
    assert [each.source_id for each in houses] == ["7", "8"]
    [total] = houses[0].channels
    assert (total.start, total.is_mains) == (FIRST, True)
    assert seen(houses[0], total.name)[::60].tolist() == [1000 * each for each in HOURLY * 2]


def test_a_year_of_times_across_the_columns_is_not_too_wide():
    content = across("name", {"tv (Wh)": hours(1) * 365}, count=8760)
    assert energies(read_one(content)) == {"tv": 8.76}


def test_home_assistants_energy_dashboard_gives_devices_use_and_solar():
    rows = {
        "sensor.day,grid_consumption,kWh": hours(0.5),
        "sensor.night,grid_consumption,kWh": hours(0.25),
        "sensor.cost,grid_consumption_cost,EUR": hours(9),
        "sensor.back,grid_return,kWh": hours(0.125),
        "sensor.roof,solar_production,kWh": hours(0.375),
        "sensor.boiler,gas_consumption,kWh": hours(2),
        "sensor.tv,device_consumption,kWh": hours(0.1),
        ",calculated_consumed_grid,kWh": hours(0.75),
    }
    recording = read_one(across("entity_id,type,unit", rows))
    assert energies(recording) == {"sensor.tv": 2.4, "Solar": 9, "Total use": 24}
    assert [each.name for each in recording.channels if not each.is_mains] == ["sensor.tv"]
    assert any("sensor.boiler, sensor.cost" in each for each in recording.report.assumptions)


@pytest.mark.parametrize("spelling", [" %m/%d  %H:%M:%S", "%d.%m. %H:%M", "%b %d %I:%M %p"])
def test_dates_without_a_year_ask_for_it(spelling):
    content = table({"tv (W)": HOURLY * 2}, 60, spelling)
    assert [each.field for each in look_at(content).questions] == ["year"]
    with pytest.raises(OpenQuestion, match="have no year"):
        read_one(content)
    tv = channel(read_one(content, year=2024), "tv")
    assert (tv.start, tv.end) == (FIRST, FIRST + 48 * 60)
    with pytest.raises(InputError, match="from 1980 to 2089"):
        read_one(content, year=24)


def test_dates_without_a_year_run_on_into_the_next():
    rows = [f"{at(60 * n, '%m/%d %H:%M')},{50 + n % 2}" for n in range(-20 * 24, 0)]
    tv = channel(read_one(["time,tv (W)", *rows], year=2023), "tv")
    assert (tv.start, tv.end) == (FIRST - 20 * 1440, FIRST)


def meters(heading, labels, values, step=60, column="kWh"):
    rows = (f"{k},{at(step * n)},{v}" for k in labels for n, v in enumerate(values))
    return [f"{heading},timestamp,{column}", *rows]


HOUSE, PLUG = [0.5, 0.25, 1] * 8, [0, 0, 0.25] * 8
HOUSES = {
    "meter ids": meters("meter_id", ["M001", "M002"], HOUSE),
    "plain numbers": meters("Meter No", ["7001", "7002"], HOUSE),
    "a utility's ids": meters("MPAN", ["1200023305", "1200023306"], PLUG),
    "flats": meters("unit", ["Flat 1", "Flat 2"], PLUG),
    "a column each": table({"House 1 (kWh)": HOUSE, "House 2 (kWh)": HOUSE}, 60),
}


@pytest.mark.parametrize("kind", HOUSES)
def test_meters_of_houses_are_houses_with_a_total_and_a_source_id(kind):
    first, second = read_all(HOUSES[kind])
    assert first.source_id == first.name != second.name == second.source_id
    assert [each.is_mains for each in (*first.channels, *second.channels)] == [True, True]
    assert kwh(first, *names(first)) == pytest.approx(
        2 if kind in ("a utility's ids", "flats") else 14
    )


@pytest.mark.parametrize(
    ("heading", "labels", "values", "step"),
    [
        ("meter", ["fridge", "dryer"], HOUSE, 60),
        ("meter_id", ["fridge_1", "tv2"], HOUSE, 60),
        ("circuit", ["11", "12"], HOUSE, 60),
        ("meter", ["1", "2"], [0, 0, 0.01] * 8, 1),
    ],
)
def test_meters_of_appliances_are_one_house(heading, labels, values, step):
    assert names(read_one(meters(heading, labels, values, step))) == labels


@pytest.mark.parametrize(
    "content",
    [meters("meter", ["M001", "M002"], PLUG), table({"M001 kWh": HOUSE, "M002 kWh": HOUSE}, 60)],
    ids=["long", "wide"],
)
def test_doubtful_meters_are_asked_about(content):
    assert [each.field for each in look_at(content).questions] == ["meters_are_houses"]
    assert [each.name for each in read_all(content, meters_are_houses=True)] == ["M001", "M002"]
    house = read_one(content, meters_are_houses=False)
    assert names(house) == names(read_one(content, previous=house.channels)) == ["M001", "M002"]


def test_a_meter_id_beside_appliances_names_the_house():
    content = meters("meter_id", ["81", "82"], ["90,0", "0,2000"] * 9, column="tv (W),oven (W)")
    assert {each.name: names(each) for each in read_all(content)} == {
        "81": ["tv", "oven"],
        "82": ["tv", "oven"],
    }


@pytest.mark.parametrize("period", [11, 13, 21])
def test_a_fault_that_repeats_from_the_first_row_hides_no_other_rows(period):
    lines = table({"tv": [90, 95] * 260})
    lines[1::period] = ["soon,90"] * len(lines[1::period])
    report = read_one(lines).report
    assert (report.rows_read, report.rows_skipped) == (520, len(lines[1::period]))
