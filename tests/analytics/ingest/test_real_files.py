import zipfile

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, Source, read, survey
from analytics.prepare.appending import append_upload, new_house
from harness.houses import real_recording
from harness.real_data import real_file
from tests.analytics.ingest.uploads import names, read_one

FILES = {  # format, channels, mains, step
    "eco/01_plugs_csv.zip": ("ECO", 7, 0, 1),
    "eco/02_plugs_csv.zip": ("ECO", 12, 0, 1),
    "ukdale/house_1_month.csv.gz": ("Wide table", 52, 0, 1),
    "ukdale/house_2_month.zip": ("UK-DALE", 18, 0, 1),
    "ukdale/house_3_hourly_states.csv": ("Wide table", 4, 0, 60),
    "ukdale/house_4_month.csv.gz": ("Wide table", 5, 0, 1),
    "ukdale/house_1_raw_7h.zip": ("UK-DALE", 19, 1, 1),
    "redd/house_5.zip": ("REDD", 24, 0, 1),
    "refit/House_2.csv": ("REFIT", 10, 1, 1),
    "refit/house_2_months.zip": ("REFIT", 5, 1, 1),
    "exports/8C9E94-Barn-1MIN.csv": ("Emporia", 18, 2, 1),
    "exports/8C9E94-Barn-15MIN.csv": ("Emporia", 18, 2, 15),
    "exports/8C9E94-Barn-1H.csv": ("Emporia", 18, 2, 60),
}


@pytest.mark.parametrize("name", FILES)
def test_a_real_file_is_read_as_surveyed_and_its_energy_reconciles(name):
    recording, path = real_recording(name), real_file(name)
    [step] = {each.step for each in recording.channels}
    mains = sum(each.is_mains for each in recording.channels)
    assert (recording.format, len(recording.channels), mains, step) == FILES[name]
    assert recording.report.rows_skipped == 0
    for each in recording.report.channels:
        assert (each.grid_kwh or 0) == pytest.approx(each.source_kwh or 0, rel=0.02, abs=0.02)
    look = survey([Source(path, path.name)], Choices())
    assert [each.name for each in look.houses[0].channels] == names(recording)
    assert not look.questions


def test_emporias_daily_file_is_refused():
    with pytest.raises(InputError, match="too coarse"):
        real_recording("exports/8C9E94-Barn-1DAY.csv")


@pytest.mark.parametrize(
    ("name", "houses"),
    [
        ("meters/fontana_17_homes.csv.gz", 17),
        ("meters/london_mean_home.csv.gz", 1),
        ("exports/e-redes-sample.xlsx", 1),
    ],
)
def test_a_utilitys_file_gives_each_house_one_total(name, houses):
    recordings = list(read([Source(real_file(name), name)], Choices()))
    totals = [
        [each.kind for each in one.channels if each.kind != "temperature"] for one in recordings
    ]
    assert totals == [["total"]] * houses
    assert len({each.source_id for each in recordings}) == houses


def test_emporias_kilowatts_and_kilowatt_hours_agree():
    power, energy = (real_recording(f"exports/8C9E94-Barn-{each}.csv") for each in ("15MIN", "1H"))
    for fine, hourly in zip(power.report.channels, energy.report.channels, strict=True):
        assert fine.grid_kwh == pytest.approx(hourly.grid_kwh, rel=0.01)
        assert fine.gaps == hourly.gaps == 0  # through the spring change


def test_refit_month_by_month_equals_one_import():
    whole = real_recording("refit/house_2_months.zip")
    expected, house = new_house(whole.channels, whole.blocks, "UTC", 10), None
    with zipfile.ZipFile(real_file("refit/house_2_months.zip")) as archive:
        for name in sorted(archive.namelist()):
            previous = [each.channel for each in house.appliances] if house else ()
            part = read_one(archive.read(name), name, previous)
            if house:
                house = append_upload(house, part.channels, part.blocks)
            else:
                house = new_house(part.channels, part.blocks, "UTC", 10)
    assert (dict(house.blocks), house.outages) == (dict(expected.blocks), expected.outages)
    np.testing.assert_array_equal(house.usage.on, expected.usage.on)
