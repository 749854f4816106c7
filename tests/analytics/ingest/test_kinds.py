import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from analytics.model.channels import Kind
from tests.analytics.ingest.uploads import (
    START,
    at,
    channel,
    look_at,
    read_one,
    reported,
    stored,
    table,
)

# Six simulated days, by the quarter of an hour.
RANDOM, ROWS = np.random.default_rng(0), 6 * 96
HOUR = np.arange(ROWS) / 4 % 24


def runs(watts, share):
    return watts * (RANDOM.random(ROWS // 3) < share).repeat(3)


def daily(mean, swing, peak_hour):
    days = np.sin(np.arange(ROWS) / 150)
    return (mean + swing * (np.cos((HOUR - peak_hour) * np.pi / 12) + days / 2)).round(1)


def sun(peak):
    clouds = RANDOM.uniform(0.3, 1, ROWS // 96).repeat(96) * RANDOM.uniform(0.7, 1, ROWS)
    return (
        peak * clouds * np.sin((HOUR - 6) * np.pi / 13).clip(0) * (abs(HOUR - 12.5) < 7)
    ).round()


OVEN, WASHER, TV = runs(2000, 0.1), runs(600, 0.15), runs(150, 0.3)
LOADS = {"oven": OVEN, "washer": WASHER, "tv": TV}
BASE = RANDOM.integers(150, 190, ROWS)
USE, SUN = OVEN + WASHER + TV + BASE, sun(4000)
IMPORT, EXPORT = (USE - SUN).clip(0), (SUN - USE).clip(0)
AIR, ZERO = daily(2, 6, 15), np.zeros(ROWS)
OFFICE = 400 * ((HOUR >= 9) & (HOUR < 17))
LOAD, TOTAL, NET, GENERATION, TEMPERATURE = Kind
OUT = None  # left out


def lines(columns, rows=slice(None), start=START):
    return table({name: each[rows] for name, each in columns.items()}, step=15, start=start)


def kinds(recording):
    return {each.name: each.kind for each in recording.channels}


def kwh_of(watts):
    return pytest.approx(watts.sum() / 4000)


def split_in_legs():
    return {"X": OVEN / 2 + WASHER + BASE, "Y": OVEN / 2 + TV + BASE[::-1]}


# Columns that stand beside LOADS, each with its kind.
CASES = {
    "numbered channels": {"CH1-Main Power": (USE - SUN, NET), "CH2-Solar": (-SUN, GENERATION)},
    "numbered mains": {"mains1": (BASE, TOTAL), "mains2": (USE - BASE, TOTAL)},
    "used": {"used": (USE, TOTAL), "Solar East": (SUN, GENERATION)},
    "Home Assistant": {
        "sensor.p1_meter_power": (USE - SUN, NET),
        "sensor.solaredge_current_power": (SUN, GENERATION),
    },
    "P1 with no solar": {"sensor.p1_meter_power": (USE, TOTAL)},
    "Emporia": {
        "Barn-Mains_A": (USE - SUN, NET),
        "Barn-Solar/Generation-Solar": (-SUN, GENERATION),
    },
    "unnamed total": {"M_X": (USE, TOTAL)},
    "a sum": {"Summe": (USE - BASE, TOTAL)},
    "unnamed legs": {name: (each, TOTAL) for name, each in split_in_legs().items()},
    "phases": {f"Phase {name}": (USE / 3, TOTAL) for name in "ABC"},
    "Finnish": {"Ostosähkö": (USE - SUN, NET), "Aurinko": (SUN, GENERATION)},
    "Polish": {"Pobór": (IMPORT, NET), "Oddanie": (EXPORT, NET), "Dach": (SUN, GENERATION)},
    "two roofs": {"Dach Ost": (SUN, GENERATION), "Dach West": (sun(1500), GENERATION)},
    "import and export": {"Import": (IMPORT, NET), "Export": (EXPORT, NET)},
    "imports called mains": {"mains": (IMPORT, NET), "pv": (SUN, GENERATION)},
    "a subpanel that exports": {"Garage subpanel": (BASE - SUN, NET)},
    "a subpanel under a total": {"mains": (3 * USE, TOTAL), "Annex": (USE, LOAD)},
    "a solar word": {"Garage solar": (SUN, GENERATION), "Solar shed": (BASE, LOAD)},
    "a solar heater's pump": {"solar_thermal_pump": (45 * (SUN > 800), LOAD)},
    "office hours": {"Büro": (OFFICE, LOAD)},
    "a reversed clamp": {"Werkstatt": (-runs(900, 0.3), LOAD)},
    "a large load": {"Sauna": (runs(6000, 0.5) + BASE, LOAD)},
    "words of totals": {"Main bedroom": (BASE, LOAD), "Home office": (OFFICE, LOAD)},
    "gas appliances": {"gas_oven": (TV, LOAD), "Gas boiler": (WASHER, LOAD)},
    "fuels": {
        "out.electricity.total.energy_consumption": (USE, TOTAL),
        "out.natural_gas.heating.energy_consumption": (OVEN, OUT),
        "out.site_energy.total.energy_consumption": (USE + OVEN, OUT),
        "heating_therm": (OVEN / 1e4, OUT),
        "total_mbtu": (USE / 1e5, OUT),
        "Gas (kWh)": (OVEN / 1000, OUT),
    },
    "short names of weather": {
        "T1": (daily(21, 1, 18), OUT),
        "RH_1": (daily(45, 5, 5), OUT),
        "T_out": (AIR, TEMPERATURE),
        "Press_mm_hg": (daily(750, 2, 1), OUT),
        "Windspeed": (runs(4, 0.5), OUT),
        "Tdewpoint": (AIR - 3, OUT),
    },
    "weather in Finnish": {
        "Kosteus": (daily(70, 15, 4), OUT),
        "Ulkona": (AIR, TEMPERATURE),
        "Sisällä": (daily(21, 1, 16), OUT),
        "Paine": (daily(1010, 4, 1), OUT),
    },
    "temperatures": {"kitchen_temp": (AIR + 15, OUT), "temperature": (AIR, TEMPERATURE)},
    "a room's temperature": {"temperature": (daily(21, 1, 18), OUT)},
    "appliances with a meter's word": {
        "Whole house fan": (TV, LOAD),
        "Mains water pump": (WASHER, LOAD),
        "Solar pump": (800 * (SUN > 800), LOAD),
        "PV diverter": (EXPORT, LOAD),
    },
    "meters with an appliance's word": {
        "Mains without heat pump": (USE, TOTAL),
        "sensor.growatt_ac_power": (SUN, GENERATION),
    },
    "a floor's circuit": {"Ground floor": (USE, LOAD)},
    "cooling that follows the sun": {"mains": (USE + SUN, TOTAL), "Kühlung": (SUN, LOAD)},
    "a server that drifts": {"NAS": (daily(45, 6, 15), LOAD)},
    "sunshine and rain": {"Solar radiation": (SUN / 5, OUT), "Rain": (runs(2, 0.1), OUT)},
    "a third meter": {"M3": (OFFICE, LOAD), "water_m3": (OFFICE, OUT)},
    "a router": {"Netzwerk": (RANDOM.uniform(9, 11, ROWS).round(1), LOAD)},
}


@pytest.mark.parametrize("case", CASES)
def test_each_column_is_taken_for_what_it_is(case):
    content = lines(LOADS | {name: values for name, (values, _) in CASES[case].items()})
    expected = dict.fromkeys(LOADS, LOAD) | {n: k for n, (_, k) in CASES[case].items() if k}
    assert kinds(read_one(content)) == expected
    survey = look_at(content)
    [house] = survey.houses
    assert {each.name: each.kind for each in house.channels} == expected
    assert len(house.ignored) == sum(kind is OUT for _, kind in CASES[case].values())
    assert not survey.questions


@pytest.mark.parametrize(
    "columns",
    [
        {"Kreis 4": TV + BASE, "Stehleuchte": TV},
        {"Sauna": OVEN + BASE, "Uhr": runs(3, 0.5), "Radio": runs(30, 0.2)},
        {"lighting": USE, **LOADS},
        {"L1": OVEN, "L2": OVEN},
        {"Leiste": TV + WASHER // 10 + 25, "tv": TV, "xbox": WASHER // 10},
        {"Kreis 1": OVEN + BASE, "Kreis 2": WASHER + BASE},
        {"Kreis 1": OVEN, "Kreis 2": BASE},
    ],
    ids=[
        "one lamp",
        "two tiny loads",
        "named as a load",
        "legs",
        "a power strip",
        "two circuits",
        "a base load",
    ],
)
def test_a_channel_that_is_larger_than_the_rest_need_not_be_a_total(columns):
    assert set(kinds(read_one(lines(columns))).values()) == {LOAD}


@pytest.mark.parametrize("sign", [1, -1])
def test_generation_is_stored_as_positive_and_exports_as_negative(sign):
    columns = {"import": IMPORT, "export": sign * EXPORT, "pv": sign * (SUN - 5 * (SUN == 0))}
    recording = read_one(lines(columns))
    np.testing.assert_allclose(stored(recording, "pv")[::15], SUN)
    net = stored(recording, "import") + stored(recording, "export")
    np.testing.assert_allclose(net[::15], USE - SUN)
    assert reported(recording, "export").source_kwh == kwh_of(-EXPORT)


def test_counters_are_judged_by_their_rises():
    columns = {"Z1": USE, "Dach": SUN} | LOADS
    counters = {f"{name} (kWh)": 100 + each.cumsum() / 4000 for name, each in columns.items()}
    found = kinds(read_one(lines(counters)))
    assert (found["Z1"], found["Dach"], found["oven"]) == (TOTAL, GENERATION, LOAD)


def test_a_net_total_counts_every_row_and_the_report_says_why():
    recording = read_one(lines({"Garage": BASE - SUN, "oven": OVEN}))
    assert reported(recording, "Garage").grid_kwh == kwh_of(BASE - SUN)
    assert recording.report.readings_dropped == 0
    assert "Garage goes below zero and back" in " ".join(recording.report.assumptions)


@pytest.mark.parametrize(
    ("heading", "values"),
    [("outside", AIR), ("T_out", AIR * 1.8 + 32), ("Temp (°F)", AIR * 1.8 + 32), ("Temp", AIR)],
)
def test_outdoor_temperature_is_stored_in_celsius(heading, values):
    recording = read_one(lines({"kWh": USE / 4000, heading: values}), "meter 7.csv")
    assert list(kinds(recording).values()) == [TOTAL, TEMPERATURE]
    np.testing.assert_allclose(stored(recording, heading)[::15], AIR, atol=1e-4)
    assert reported(recording, heading).grid_kwh is None


@pytest.mark.parametrize(
    ("zone", "is_fahrenheit"), [("America/Chicago", 1), ("Australia/Sydney", 0)]
)
def test_thirty_degrees_in_a_northern_january_are_fahrenheit(zone, is_fahrenheit):
    recording = read_one(lines({"kWh": USE / 4000, "outdoor temp": AIR + 24}), timezone=zone)
    celsius = (AIR - 8) / 1.8 if is_fahrenheit else AIR + 24
    np.testing.assert_allclose(stored(recording, "outdoor temp")[::15], celsius, atol=1e-4)


def test_a_temperature_alone_is_refused():
    with pytest.raises(InputError, match=r"an outdoor temperature \(T_out\), but no electricity"):
        read_one(lines({"T_out": AIR}))


def test_a_night_that_is_appended_keeps_each_kind_and_sign():
    columns = {"Pobór": IMPORT, "Oddanie": EXPORT, "Dach": -SUN, "Ulkona": AIR} | LOADS
    first = read_one(lines(columns))
    night = read_one(lines(columns, slice(20)), previous=first.channels)
    assert kinds(night) == kinds(first)
    noon = read_one(lines(columns, slice(44, 56)), previous=night.channels)
    for name, watts in {"Dach": SUN, "Oddanie": -EXPORT, "Ulkona": AIR}.items():
        np.testing.assert_allclose(stored(noon, name)[::15], watts[44:56], atol=1e-4)


def test_a_doubtful_total_is_asked_about():
    content = lines({"Z": USE - BASE + runs(300, 0.1)} | LOADS)
    with pytest.raises(OpenQuestion, match="Z includes the other channels"):
        read_one(content)
    assert [each.field for each in look_at(content).questions] == ["largest_is_total"]
    assert channel(read_one(content, largest_is_total=True), "Z").kind is TOTAL
    assert channel(read_one(content, largest_is_total=False), "Z").kind is LOAD
    assert channel(read_one(content, mains={"Z": True}), "Z").kind is TOTAL


def test_the_analyst_has_the_last_word():
    content = lines({"M_X": USE, "Dach": SUN, "Keller": -OFFICE, "Ulkona": AIR + 10} | LOADS)
    choices = {"mains": {"M_X": False}, "units": {"Ulkona": "W"}}
    recording = read_one(content, kinds={"Dach": LOAD, "Keller": GENERATION}, **choices)
    assert [name for name, kind in kinds(recording).items() if kind is not LOAD] == ["Keller"]
    assert reported(recording, "Keller").grid_kwh == kwh_of(OFFICE)


def shelly(watts):
    return lines({f"{phase}_total_act_energy": watts / 12 for phase in "abc"})


def homewizard(watts):
    return lines({"Import kWh": 5 + watts.cumsum() / 4000, "Export kWh": ZERO})


@pytest.mark.parametrize("export", [shelly, homewizard])
def test_a_meter_that_is_on_one_load_is_not_mains(export):
    assert set(kinds(read_one(export(USE), "Zähler.csv")).values()) == {TOTAL}
    recording = read_one(export(OVEN), "Zähler.csv")
    assert kinds(recording) == {"Zähler": LOAD}
    assert reported(recording, "Zähler").grid_kwh == kwh_of(OVEN[1:] if OVEN[0] else OVEN)
    assert kinds(read_one(export(USE), "Zähler.csv", recording.channels)) == {"Zähler": LOAD}


def test_one_device_from_sense_is_a_load():
    rows = [f"{at(60 * hour)},ab1,Dryer,Dryer,,{hour}00,0.{hour}" for hour in (7, 8, 3)]
    header = "DateTime,Device ID,Name,Device Type,Device Make,Avg Wattage,kWh"
    assert kinds(read_one([header, *rows])) == {"Dryer": LOAD}
