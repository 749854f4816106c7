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
    return {each.key: sum(s.days for s in each.flat) for each in house.appliances if each.flat}


@pytest.mark.parametrize("name", ["fridge", "plug"])
@pytest.mark.parametrize("stuck_at", [0, 2, 100])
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
    assert flat_days(house_of({"kettle": KETTLE} | series)) == {}


def test_a_load_really_was_off_if_the_total_has_no_room_for_it():
    series = {"fridge": CYCLING * ~SPELL, "kettle": KETTLE}
    assert not flat_days(house_of(series | {"mains": sum(series.values()) + 10}, facts=MAINS))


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


def test_an_end_use_that_follows_the_seasons_gives_the_days_back():
    house = house_of({"plug": CYCLING * ~SPELL, "kettle": KETTLE})
    assert apply_edits(house, Edits(names={"plug": "Cellar"})).usage is house.usage
    edited = apply_edits(house, Edits(end_uses={"plug": "dehumidifier"}))
    assert flat_days(house) and not flat_days(edited) and edited.usage.observed.all()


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
