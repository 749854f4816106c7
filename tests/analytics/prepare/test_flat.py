from datetime import date

import numpy as np
import pytest

from analytics.describe.appliance_table import appliance_table
from analytics.describe.shape import UNMETERED, load_shape
from analytics.describe.use import use_of
from analytics.model.days import EVERY_DAY
from analytics.model.house import Role
from analytics.prepare.appending import append_upload
from analytics.prepare.editing import Edits, apply_edits
from analytics.prepare.flat import flat_notes
from harness.houses import MONDAY, house_of, real_house, upload_of

MINUTES = np.arange(40 * 1440)
DAY = MINUTES // 1440
CYCLING = np.where(MINUTES % 100 < 40, 100.0, 0)
KETTLE = np.where(MINUTES % 480 < 3, 2000.0, 0)
SPELL = (DAY >= 20) & (DAY < 30)
MAINS = {"mains": {"kind": "total"}}


def flat_days(house):
    """The days on which each load is unknown."""
    days = {a.key: sum(s.days for s in a.flat if s.is_failure) for a in house.appliances}
    return {key: count for key, count in days.items() if count}


def with_total(series, real):
    """The house whose total has the `real` watts of these loads, and noisy unmetered use."""
    rng = np.random.default_rng(0)
    unmetered = (200 + rng.exponential(300, 40 * 24) * (rng.random(40 * 24) < 0.4)).repeat(60)
    return house_of(series | {"mains": real + unmetered}, facts=MAINS)


@pytest.mark.parametrize(("name", "stuck_at"), [("fridge", 0), ("fridge", 2), ("plug", 100)])
def test_a_load_that_runs_round_the_clock_is_unknown_from_the_hour_when_it_sticks(name, stuck_at):
    failed = (MINUTES >= 19 * 1440 + 14 * 60) & (MINUTES < 30 * 1440 + 9 * 60)
    house = house_of({name: np.where(failed, stuck_at, CYCLING + 1), "kettle": KETTLE})
    assert (np.isnan(house.watts(name, house.start, house.end)) == failed).all()
    names = {each.key: each.name for each in house.appliances}
    table = appliance_table(house, names)
    assert table.flat_days.tolist() == [10, 0]
    assert table.known_minutes.tolist() == [(~failed).sum(), len(failed)]
    [note] = flat_notes(house, names)
    assert note.startswith(f"{name} went flat for 10 days, from 2024-01-21 to 2024-01-30.")


@pytest.mark.parametrize(
    "series",
    [
        pytest.param({"heat pump": CYCLING * ~SPELL}, id="a season"),
        pytest.param({"plug": CYCLING * abs(DAY - 25) * ~SPELL}, id="a season, by its taper"),
        pytest.param({"plug": CYCLING * SPELL}, id="a short season"),
        pytest.param({"fridge": CYCLING * ~SPELL, "kettle": KETTLE * ~SPELL}, id="a holiday"),
        pytest.param({"fridge": np.where(SPELL, np.nan, CYCLING)}, id="a gap"),
        pytest.param({"fridge": CYCLING * (DAY != 20)}, id="defrosting"),
        pytest.param({"tv": CYCLING * (MINUTES % 1440 > 1000) * ~SPELL}, id="a habit"),
        pytest.param({"router": np.full(len(DAY), 20.0)}, id="a steady load"),
    ],
)
def test_what_is_no_fault(series):
    assert not any(each.flat for each in house_of({"kettle": KETTLE} | series).loads)


@pytest.mark.parametrize(
    "series",
    [
        pytest.param({"fridge 2": CYCLING * ~SPELL, "fridge": CYCLING}, id="a second fridge"),
        pytest.param({"freezer": CYCLING * ~SPELL, "fridge": CYCLING}, id="a spare freezer"),
        pytest.param({"water heater": 30 * CYCLING * ~SPELL}, id="shed for days"),
        pytest.param({"aquarium": CYCLING * ~SPELL + 20}, id="a pump without its heater"),
        pytest.param({"circuit": (CYCLING + 50) * ~SPELL, "nas": CYCLING * ~SPELL}, id="a breaker"),
        pytest.param(
            {"fridge": CYCLING * ~SPELL, "freezer": CYCLING[::-1] * ~SPELL, "kettle": 0 * KETTLE},
            id="a holiday that no other load shows",
        ),
    ],
)
def test_readings_stand_where_nothing_contradicts_them(series):
    house = house_of({"kettle": KETTLE} | series)
    assert house.usage.observed.all()
    notes = flat_notes(house, {key: key for key in house.usage.keys})
    assert notes and all("count as they were read" in each for each in notes)


def test_a_freezer_is_no_spare_for_a_fridge():
    series = {"fridge": CYCLING * ~SPELL, "freezer": CYCLING[::-1], "kettle": KETTLE}
    assert flat_days(house_of(series)) == {"fridge": 10}


@pytest.mark.parametrize(("name", "scale"), [("fridge", 1), ("plug", 1), ("water heater", 30)])
@pytest.mark.parametrize("in_circuit", [False, True])
def test_the_total_tells_a_failed_meter_from_a_load_that_was_off(name, scale, in_circuit):
    read = scale * CYCLING * ~SPELL
    for real, expected in (read, []), (scale * CYCLING, [True]):
        series = {name: read, "kettle": KETTLE} | ({"room": real + KETTLE} if in_circuit else {})
        house = with_total(series, real + KETTLE)
        assert [spell.is_failure for each in house.loads for spell in each.flat] == expected


@pytest.mark.parametrize(("name", "role"), [("fridge", Role.APPLIANCE), ("plug", Role.BACKGROUND)])
def test_the_role_that_the_note_names_overrules_the_verdict(name, role):
    house = house_of({name: CYCLING * ~SPELL, "kettle": KETTLE})
    assert f"to {role}" in flat_notes(house, {name: name})[0]
    edited = apply_edits(house, Edits(roles={name: role}))
    assert house.usage.observed.all() != edited.usage.observed.all()
    undone = apply_edits(edited, Edits(roles={name: None}))
    assert undone.appliances == house.appliances
    assert (undone.usage.known_minutes == house.usage.known_minutes).all()


def test_a_failed_meters_load_is_not_taken_for_unmetered_use():
    series = {"fridge": CYCLING * ~SPELL, "kettle": KETTLE, "mains": CYCLING + KETTLE + 10}
    house = house_of(series, facts=MAINS)
    shape = load_shape(house, use_of(house), EVERY_DAY)
    assert shape.loads["fridge",].mean.mean() == pytest.approx(40, abs=0.2)
    assert shape.rest[UNMETERED].mean.mean() == pytest.approx(10, abs=0.2)
    assert use_of(house).kwh == pytest.approx(series["mains"].sum() / 60_000)


def test_loads_that_stop_and_start_with_it_share_its_meter():
    series = {"fridge": CYCLING * ~SPELL, "microwave": KETTLE * ~SPELL, "kettle": KETTLE}
    series |= {"tv": KETTLE * ((DAY < 18) | (DAY >= 30)), "iron": KETTLE * np.isin(DAY, [19, 30])}
    assert flat_days(house_of(series)) == {"fridge": 10, "microwave": 10}


def test_a_name_or_an_end_use_changes_the_verdict():
    house = house_of({"plug": CYCLING * ~SPELL, "kettle": KETTLE})
    assert apply_edits(house, Edits(names={"plug": "Cellar"})).usage is house.usage
    assert not apply_edits(house, Edits(end_uses={"plug": "dehumidifier"}))["plug"].flat
    fridge = apply_edits(house, Edits(names={"plug": "Fridge"}))
    edited = apply_edits(fridge, Edits(end_uses={"plug": "dehumidifier"}))
    assert flat_days(fridge) and not flat_days(edited) and edited.usage.observed.all()


@pytest.mark.parametrize("seed", range(4))
def test_any_cut_of_the_record_gives_the_same_house(seed):
    rng, days = np.random.default_rng(seed), np.arange(80 * 1440) // 1440
    failed = ((days >= 10) & (days < 45)) | (days >= 74)
    series = {"fridge": (np.tile(CYCLING, 2) * 0.8 + 11) * ~failed, "kettle": np.tile(KETTLE, 2)}
    whole = house_of(series, timezone="Asia/Kolkata", threshold_w=None)
    cuts = [0, *np.sort(rng.integers(1, len(days), 6)).tolist(), len(days)]
    house = None
    for at in rng.permutation(7) if seed % 2 else range(7):
        piece = {name: watts[cuts[at] : cuts[at + 1]] for name, watts in series.items()}
        start = MONDAY + cuts[at]
        if house:
            house = append_upload(house, *upload_of(piece, start))
        else:
            house = house_of(piece, start, "Asia/Kolkata", threshold_w=None)
    assert house.appliances == whole.appliances
    for name, table in whole.usage.tables.items():
        np.testing.assert_array_equal(house.usage.tables[name], table)
    # The zeros are not taken for its standby, and do not stop it being in the background.
    assert (whole["fridge"].threshold_w, whole["fridge"].role) == (18.75, Role.BACKGROUND)


def test_the_four_circuits_on_a_real_homes_failed_meter_but_not_its_cooling_or_heating():
    house = real_house("smartstar/HomeB-meter1_2014.csv.gz", "America/New_York")
    circuits = "home_office_r", "dining_room_r", "microwave_r", "fridge_r"
    assert flat_days(house) == dict.fromkeys(circuits, 72)
    assert house["fridge_r"].flat[0].first_day == date(2014, 8, 30)
