from datetime import date

import numpy as np
import pytest

from analytics.describe.appliance_table import appliance_table
from analytics.describe.flat import flat_notes, flat_spells
from harness.houses import house_of, real_house

MINUTES = np.arange(40 * 1440)
DAY = MINUTES // 1440
CYCLING = np.where(MINUTES % 100 < 40, 100.0, 0)
KETTLE = np.where(MINUTES % 480 < 3, 2000.0, 0)
SPELL = (DAY >= 20) & (DAY < 30)


@pytest.mark.parametrize("name", ["fridge", "plug 3"])
@pytest.mark.parametrize("stuck_at", [0, 2, 100])
def test_a_load_that_runs_round_the_clock_is_reported_when_it_sticks(name, stuck_at):
    house = house_of({name: np.where(SPELL, stuck_at, CYCLING), "kettle": KETTLE})
    [spell] = flat_spells(house)
    assert (spell.first_day, spell.last_day) == (date(2024, 1, 21), date(2024, 1, 30))
    names = {each.key: each.name for each in house.appliances}
    assert appliance_table(house, names).flat_days.tolist() == [10, 0]
    [note] = flat_notes([spell], names)
    assert f"for 10 days, from 2024-01-21 to 2024-01-30: {stuck_at} W" in note


@pytest.mark.parametrize(
    "series",
    [
        pytest.param({"heat pump": CYCLING * ~SPELL}, id="a season"),
        pytest.param({"plug": CYCLING * abs(DAY - 25) * ~SPELL}, id="a season, by its taper"),
        pytest.param({"fridge": CYCLING * ~SPELL, "kettle": KETTLE * ~SPELL}, id="a holiday"),
        pytest.param({"fridge": np.where(SPELL, np.nan, CYCLING)}, id="a gap"),
        pytest.param({"fridge": CYCLING * (DAY != 20)}, id="defrosting"),
        pytest.param({"tv": CYCLING * (MINUTES % 1440 > 1000) * ~SPELL}, id="a habit"),
        pytest.param({"router": np.full(len(DAY), 20.0)}, id="a steady load"),
    ],
)
def test_what_is_no_fault(series):
    assert flat_spells(house_of({"kettle": KETTLE} | series)) == []


def test_the_fridge_of_a_real_home_but_not_its_cooling_or_heating():
    house = real_house("smartstar/HomeB-meter1_2014.csv.gz", "America/New_York")
    [spell] = flat_spells(house)
    assert (spell.key, spell.first_day, spell.days) == ("fridge_r", date(2014, 8, 30), 72)
