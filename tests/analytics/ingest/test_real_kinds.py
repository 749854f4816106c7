import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, Source, survey
from harness.houses import real_recording
from harness.real_data import real_file
from tests.analytics.ingest.uploads import read_one

BARN = {"Barn-Mains_A": "total", "Barn-Mains_B": "total"}
SOLAR = {"grid_import": "net_total", "pv": "generation"}
NOT_LOADS = {
    "opsd/residential_1.csv.gz": SOLAR,
    "opsd/residential_2.csv.gz": {"grid_import": "total"},
    "opsd/residential_4.csv.gz": SOLAR | {"grid_export": "net_total"},
    "smartstar/HomeB-meter1_2014.csv.gz": {
        "use": "total",
        "gen": "generation",
        "Grid": "net_total",
    },
    "refit/house_3_hourly.csv.gz": {"Aggregate": "total", "outdoor_temp_c": "temperature"},
    "refit/House_2.csv": {"Aggregate": "total"},
    "meters/london_mean_home.csv.gz": {"total": "total", "temperature (°C)": "temperature"},
    "exports/8C9E94-Barn-1H.csv": BARN,
    "exports/8C9E94-Barn-15MIN.csv": BARN,
    "ukdale/house_4_month.csv.gz": {},
}


def not_loads(channels):
    return {each.name: each.kind for each in channels if each.kind != "load"}


@pytest.mark.parametrize("name", NOT_LOADS)
def test_a_real_file_is_surveyed_and_read_with_the_right_kinds(name):
    recording, path = real_recording(name), real_file(name)
    look = survey([Source(path, path.name)], Choices())
    assert not_loads(recording.channels) == not_loads(look.houses[0].channels) == NOT_LOADS[name]
    assert not look.questions


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("opsd/residential_4.csv.gz", " (kWh)"),
        ("refit/house_3_hourly.csv.gz", ""),
        ("exports/8C9E94-Barn-1H.csv", " (kWh)"),
        ("ukdale/house_4_month.csv.gz", ""),
    ],
)
def test_the_readings_alone_show_the_kinds(name, unit):
    frame = pd.read_csv(real_file(name), index_col=0).select_dtypes("number")
    codes = {f"X{n}": each.split(" (")[0] for n, each in enumerate(frame)}
    text = frame.set_axis([each + unit for each in codes], axis=1).rename_axis("time").to_csv()
    found = not_loads(read_one(text, day_first=False).channels)
    assert {codes[code]: kind for code, kind in found.items()} == NOT_LOADS[name]


@pytest.mark.parametrize("start", [0, 2000, 4500, 6500])
def test_a_fortnight_of_unnamed_imports_and_exports_is_a_net_total(start):
    frame = pd.read_csv(real_file("opsd/residential_4.csv.gz"), index_col=0)[start : start + 336]
    text = frame[["grid_import (kWh)", "grid_export (kWh)"]].set_axis(
        ["X (kWh)", "Y (kWh)"], axis=1
    )
    recording = read_one(text.to_csv())
    assert not_loads(recording.channels) == {"X": "net_total", "Y": "net_total"}
    assert recording.report.channels[1].grid_kwh < 0


def test_solar_that_a_file_writes_as_negative_keeps_its_energy():
    name = "opsd/residential_4.csv.gz"
    raw = pd.read_csv(real_file(name)).sum(numeric_only=True)
    kwh = {each.name: each.grid_kwh for each in real_recording(name).report.channels}
    assert kwh["pv"] == pytest.approx(-raw["pv (kWh)"], rel=1e-3)
    assert kwh["grid_export"] == pytest.approx(raw["grid_export (kWh)"], rel=1e-3)


@pytest.mark.parametrize(
    "name",
    ["refit/weather.csv.gz", "meters/fontana_weather.csv.gz", "smartstar/weather_2014.csv.gz"],
)
def test_a_weather_file_is_refused_for_having_no_electricity(name):
    with pytest.raises(InputError, match=r"has an outdoor temperature .* but no electricity"):
        real_recording(name)
