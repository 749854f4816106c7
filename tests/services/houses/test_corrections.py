"""A corrected house must equal the one that the right choices give from the start."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.prepare.correcting import Corrections
from harness.files import four_appliances
from harness.stores import import_file, renamed_run, run_jobs
from services.houses.corrections import key_of, request_corrections
from services.houses.undoing import undo
from services.jobs.records import get_job
from services.runs import open_run, report_of


@pytest.fixture
def write(sqlite_store, tmp_path):
    """Writes days of a simulated house, with no zone unless one is given."""

    def days(start, count, step=1, scale=1, unit="", zone=None, is_counter=False):
        index = pd.date_range(start, periods=count * 1440, freq="min", tz=zone, name="time")
        table = pd.DataFrame(four_appliances(count), index).resample(f"{step}min").mean() * scale
        table = table.cumsum() if is_counter else table
        table.add_suffix(unit and f" ({unit})").to_csv(path := tmp_path / "flat.csv")
        return path

    return days


def correct(run, **fields):
    job = request_corrections(run, Corrections(**fields))
    run_jobs("correction")
    assert get_job(job.id).error is None
    return open_run(run.house_id)


def assert_same(run, other):
    house, right = run.house, other.house
    assert (house.timezone, house.start, house.end) == (right.timezone, right.start, right.end)
    assert house.usage.keys == right.usage.keys
    np.testing.assert_allclose(house.usage.energy_wh, right.usage.energy_wh, rtol=1e-5)
    np.testing.assert_array_equal(house.usage.on_minutes, right.usage.on_minutes)
    for ours, theirs in zip(house.appliances, right.appliances, strict=True):
        assert (ours.role, ours.channel.stretches) == (theirs.role, theirs.channel.stretches)
        assert ours.channel.origins == theirs.channel.origins


def kwh(run, key):
    return run.house.usage.energy_wh[run.house.usage.keys.index(key)].sum() / 1000


@pytest.mark.parametrize("step", [1, 15, 60])
@pytest.mark.parametrize("wrong", ["America/Chicago", "Asia/Kolkata", "UTC"])
def test_a_german_file_read_in_another_zone_is_put_right_for_later_files_too(write, step, wrong):
    path = write("2024-01-29", 5, step)
    run = correct(import_file(path, timezone=wrong, unit="W"), source_timezone="europe/berlin")
    right = import_file(path, "Right", timezone="Europe/Berlin", unit="W")
    assert_same(run, right)
    kettle = run.house.usage.on[run.house.usage.keys.index("kettle")]
    assert np.flatnonzero(kettle.any(axis=0)).tolist() == [7]
    later = write("2024-02-03", 2, step)
    assert_same(import_file(later, to=run), import_file(later, to=right))


def test_each_clock_change_costs_a_corrected_zone_at_most_its_hour(write):
    path = write("2024-03-08", 26)  # Chicago's clocks change on the 10th, and Berlin's on the 31st.
    run = correct(import_file(path, timezone="America/Chicago"), source_timezone="Europe/Berlin")
    ours, theirs = run.house.usage, import_file(path, "Right", timezone="Europe/Berlin").house.usage
    lost = np.argwhere((ours.known_minutes < theirs.known_minutes).any(axis=0))
    assert lost.tolist() == [[2, 2]]
    np.testing.assert_array_equal(ours.on, theirs.on & ours.observed)


def test_times_that_were_in_utc_leave_the_house_in_its_zone(write):
    path = write("2024-01-01", 3)
    run = correct(import_file(path, timezone="America/Chicago"), source_timezone="UTC")
    assert_same(run, import_file(path, "Right", timezone="America/Chicago", source_timezone="UTC"))


@pytest.mark.parametrize(
    ("wrong", "right", "step", "scale"),
    [("W", "kW", 1, 1e-3), ("kW", "kWh", 15, 0.25e-3), ("Wh", "W", 30, 1), ("W", "Wh", 1, 1 / 60)],
)
def test_a_wrong_unit_is_put_right_for_later_files_too(write, wrong, right, step, scale):
    path = write("2024-01-01", 3, step, scale, wrong)
    keys = "tv", "lamp", "kettle", "fridge"
    run = correct(import_file(path), units=dict.fromkeys(keys, right))
    assert_same(run, import_file(path, "Right", units=dict.fromkeys(keys, right)))
    longer = import_file(write("2024-01-04", 2, step, scale, wrong), to=run)
    assert kwh(longer, "kettle") == pytest.approx(5 * 0.1)


def test_a_counter_changes_only_between_units_of_energy(write):
    run = import_file(write("2024-01-01", 3, 15, 0.25e-3, "Wh", is_counter=True))
    assert kwh(correct(run, units={"kettle": "kWh"}), "kettle") == pytest.approx(0.3)
    job = request_corrections(run, Corrections(units={"kettle": "W"}))
    run_jobs("correction")
    assert "running total" in get_job(job.id).error


def test_only_the_days_that_were_misread_are_corrected(write):
    first = import_file(write("2024-01-01", 3, 30, 1e-3, "kW"))
    run = import_file(write("2024-01-04", 2, 30, 1, "Wh"), to=first)
    with pytest.raises(InputError, match=r"read in Wh.* kW on different days"):
        correct(run, units={"kettle": "W"})
    run = correct(run, units={"kettle": "W"}, start=date(2024, 1, 4))
    assert kwh(run, "kettle") == pytest.approx(0.5)
    assert correct(run, units={"kettle": "W"}, start=date(2024, 1, 4)).id == run.id


def test_a_removed_channel_stays_out_until_that_is_undone(write):
    first = import_file(write("2024-01-01", 3))
    run = correct(first, removed=(key_of(first, "LAMP"),))
    assert run.info.cause == "lamp removed"
    assert "lamp" in first.house.usage.keys
    longer = import_file(write("2024-01-04", 2), to=run)
    right = import_file(write("2024-01-01", 3), "Right", leave_out=("lamp",))
    assert_same(longer, import_file(write("2024-01-04", 2), to=right))
    assert_same(undo(undo(longer)), first)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Name a channel"),
        ({"removed": ("oven",)}, "no channel 'oven'"),
        ({"removed": ("tv", "lamp", "kettle", "fridge")}, "Delete the house"),
        ({"source_timezone": "Europe/Berlin"}, "own offset"),
        ({"units": {"tv": "kW"}, "start": date(2030, 1, 1)}, "no readings on those days"),
    ],
)
def test_a_correction_that_does_not_apply_is_refused_at_once(write, fields, cause):
    run = import_file(write("2024-01-01", 1, zone="UTC"))
    with pytest.raises(InputError, match=cause):
        request_corrections(run, Corrections(**fields))


@pytest.mark.parametrize("first_heading", ["", "W"])
def test_a_unit_that_was_corrected_once_does_not_beat_a_later_files(write, first_heading):
    units = dict.fromkeys(("tv", "lamp", "kettle", "fridge"), "kW")
    run = import_file(write("2024-01-01", 2, 1, 1e-3, first_heading), units=units)
    run = import_file(write("2024-01-03", 2, 1, 1e-3, first_heading), to=run)
    run = import_file(write("2024-01-05", 2, 1, 1, "W"), to=run)
    assert kwh(run, "kettle") == pytest.approx(0.6)


@pytest.mark.parametrize("zone", ["America/Phoenix", "Europe/London", "America/Denver"])
@pytest.mark.parametrize("months", [("01", "07"), ("07", "01")])
def test_later_offsets_settle_a_zone_that_the_first_left_open(write, zone, months):
    run = import_file(write(f"2024-{months[0]}-10", 2, zone=zone))
    was = run.house.timezone
    run = import_file(write(f"2024-{months[1]}-10", 2, zone=zone), to=run)
    assert run.house.timezone == zone
    assert any("now shown in" in each for each in report_of(run).assumptions) == (was != zone)


def test_offsets_against_a_chosen_zone_are_reported_but_utc_is_not(write):
    run = import_file(write("2024-01-10", 2, zone="America/Phoenix"), timezone="America/Denver")
    run = import_file(write("2024-06-10", 2, zone="America/Phoenix"), to=run)
    assert run.house.timezone == "America/Denver"
    assert "They fit America/Phoenix." in report_of(run).assumptions[-1]
    run = import_file(write("2024-01-10", 2, zone="UTC"), "UTC", timezone="America/Denver")
    run = import_file(write("2024-06-10", 2, zone="UTC"), to=run)
    assert not any("offsets" in each for each in report_of(run).assumptions)


@pytest.mark.parametrize(
    ("zone", "choices"),
    [
        (None, {"timezone": "America/Chicago"}),
        (None, {"source_timezone": "America/Chicago"}),
        ("America/Chicago", {}),
    ],
)
def test_an_append_cannot_put_one_habit_at_two_hours(write, zone, choices):
    run = import_file(write("2024-01-01", 3))
    with pytest.raises(InputError, match="correct their zone first"):
        import_file(write("2024-01-04", 3, zone=zone), to=run, **choices)
    run = correct(run, source_timezone="America/Chicago")
    usage = import_file(write("2024-01-04", 3, zone=zone), to=run, **choices).house.usage
    assert usage.on[usage.keys.index("kettle")].sum(axis=0)[7] == 6


def test_a_removed_channel_gives_up_its_name(write):
    run = correct(import_file(write("2024-01-01", 1)), removed=("lamp",))
    run = renamed_run(run, {"tv": "lamp"})
    assert run.names["tv"] == "lamp" != run.names["lamp"]
    names = undo(undo(run)).names
    assert (names["tv"], names["lamp"]) == ("tv", "lamp")
