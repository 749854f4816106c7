"""Made-up readings under the headings that vendors and public data sets use."""

import pytest

from tests.analytics.ingest.uploads import FIRST, at, read_one, table

HALF = [0, 1] * 30
PLUG_A, PLUG_B = "000D6F0000000001", "000D6F0000000002"


def times(factor):
    return [factor * each for each in HALF]


def epochs(columns, time):
    return table(columns, spelling=lambda when: str(int(when.timestamp())), time=time)


def shelly(watt_hours):
    columns = {"Active energy Wh (1)": times(watt_hours), "Returned energy Wh (1)": times(0)}
    return table(columns | {"Min V": [232] * 60}, step=10, time="Date/time UTC")


def ampds(watts):
    others = dict.fromkeys(["V", "I", "f", "DPF", "APF", "Pt", "Q", "S"], times(7))
    return epochs(others | {"P": times(watts)}, "unix_ts")


def tasmota(watts):
    others = dict.fromkeys(["Total", "Yesterday", "Today", "Period", "Factor", "Voltage"], times(7))
    return table(others | {"Power": times(watts)}, time="Time")


HOMEWIZARD = {"Import kWh": [5 + n / 100 for n in range(60)], "Export kWh": times(0)}
SENSE = [
    "# Totals may differ from your bill, for example after an outage",
    "DateTime,Device ID,Name,Device Type,Device Make,Device Location,Avg Wattage,kWh",
    *(f"{at(60 * n)},mains,Total Usage,,,,{500 + n % 2},0.5" for n in range(48)),
    *(f"{at(60 * n)},63ac,Dryer,Dryer,,,2000,2" for n in range(3, 48, 4)),
]
EGAUGE = {
    "Usage [kWh]": [5000 + n / 10 for n in range(61)],
    "Dryer [kWh]": [-300 - n // 2 / 20 for n in range(61)],
    "L1 Voltage [Vh]": [9e5 + 2 * n for n in range(61)],
}
SHELLY_PRO = {"a_total_act_energy": times(20), "a_max_act_power": times(1900)}
UCI = {"Global_active_power": times(4.2), "Global_reactive_power": times(0.4)}

# Each upload, and the kWh of each of its channels. A star marks mains.
EXPORTS = {
    "Shelly EM": (
        {"oven/em_data.csv": shelly(100), "boiler/em_data.csv": shelly(10.5)},
        {"oven": 3, "boiler": 0.315},
    ),
    "Shelly Pro": (
        {
            "panel.csv": epochs(SHELLY_PRO, "timestamp"),
            "oven.csv": epochs({"total_act_energy": times(9), "max_act_power": HALF}, "timestamp"),
        },
        {"Mains a*": 0.6, "oven": 0.27},
    ),
    "Shelly 3EM": (
        {f"{n}.csv": [each.replace("(1)", "(A)") for each in shelly(100)] for n in ("oven", "hob")},
        {"oven": 3, "hob": 3},
    ),
    "Tasmota": ({"tv.csv": tasmota(90), "oven.csv": tasmota(2000)}, {"tv": 0.045, "oven": 1}),
    "HomeWizard": (
        {f"{name}-2024-1-15-2024-1-16.csv": table(HOMEWIZARD, 15) for name in ("tv", "oven")},
        {"tv": 0.59, "oven": 0.59},
    ),
    "AMPds": (
        {"Electricity_WHE.csv": ampds(900), "Electricity_FGE.csv": ampds(120)},
        {"Electricity_WHE*": 0.45, "Electricity_FGE": 0.06},
    ),
    "UCI": (
        table(UCI | {"Sub_metering_1": times(38)}, 1, "%d/%m/%Y;%H:%M", time="Date;Time", sep=";"),
        {"Global_active_power*": 2.1, "Sub_metering_1": 1.14},
    ),
    "GREEND": (
        [
            *epochs({PLUG_A: times(60)}, "timestamp"),
            f"timestamp,{PLUG_A},{PLUG_B}",
            f"timestamp,{PLUG_B},{PLUG_A}",
            *(f"{(FIRST + n) * 60}.25,120,{'NULL' if n < 60 else 30}" for n in range(120)),
        ],
        {PLUG_A: 0.06, PLUG_B: 0.24},
    ),
    "Sense": (SENSE, {"Total Usage*": 24.024, "Dryer": 24}),
    "eGauge": (epochs(EGAUGE, "Date & Time"), {"Usage*": 6, "Dryer": 1.5}),
    "IoTaWatt": (
        table({"Dryer.Watts": times(1200), "Dryer.Amps": times(5), "Pump.Wh": times(2)}, sep=", "),
        {"Dryer": 0.6, "Pump": 0.06},
    ),
}


@pytest.mark.parametrize("vendor", EXPORTS)
def test_an_export_gives_each_channel_its_energy(vendor):
    content, expected = EXPORTS[vendor]
    recording = read_one(content)
    pairs = zip(recording.channels, recording.report.channels, strict=True)
    energy = {each.name + "*" * each.is_mains: report.grid_kwh for each, report in pairs}
    assert energy == pytest.approx(expected)
    assert {each.start for each in recording.channels} == {FIRST}
    assert not any(each.gaps for each in recording.report.channels)
