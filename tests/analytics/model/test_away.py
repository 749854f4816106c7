import numpy as np
import pytest

from analytics.model.channels import Kind
from analytics.model.days import away_mask
from harness.houses import house_of, real_house
from tests.analytics.associations.hourly import at_hours, hourly_house

DAYS = np.arange(210)
HOLIDAY = (DAYS >= 100) & (DAYS < 114)


def away(house):
    return np.flatnonzero(away_mask(house)).tolist()


def used_on(share, names, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.random(len(DAYS)) < share for name in names}


def house_using(used, absent=False):
    return hourly_house(
        {name: at_hours(days & ~np.bool_(absent), 10) for name, days in used.items()}
    )


def test_days_without_laundry_are_seldom_away():
    houses = (house_using(used_on(0.45, ["washer", "dishwasher"], seed)) for seed in range(40))
    assert sum(away_mask(each).any() for each in houses) <= 4


def test_but_a_fortnight_without_it_is_although_the_heating_runs_on():
    used = {name: days & ~HOLIDAY for name, days in used_on(0.45, ["washer", "dishwasher"]).items()}
    found = away_mask(house_using(used | {"heat_pump": DAYS >= 0}))
    assert found[HOLIDAY].all() and found.sum() <= 17


def test_one_quiet_day_is_away_where_something_is_used_daily():
    used = used_on(0.95, ["kettle", "tv", "toaster"])
    assert away(house_using(used, absent=DAYS == 50)) == [50]


@pytest.mark.parametrize("in_use", [DAYS % 7 < 5, DAYS % 3 > 0])
def test_a_rhythm_of_appliances_that_are_used_together_is_no_absence(in_use):
    assert away(house_using(dict.fromkeys(["pc", "monitor", "printer", "lamp"], in_use))) == []


def test_the_total_confirms_one_quiet_day_and_refutes_a_long_spell():
    days = np.arange(56)
    washes = (days % 2 == 0) & ((days < 20) | (days > 40))
    washer = 2000.0 * at_hours(washes, 10)
    cooking = 1500.0 * at_hours(days != 7, 18)
    noise = np.random.default_rng(0).uniform(100, 130, 56 * 1440)
    series = {"washer": washer.ravel().repeat(60)}
    assert away(house_of(series)) == list(range(19, 42))
    total = (washer + cooking).ravel().repeat(60) + noise
    assert away(house_of(series | {"mains": total}, facts={"mains": {"kind": Kind.TOTAL}})) == [7]


def test_a_real_home_with_little_but_laundry_metered():
    house = real_house("opsd/residential_4.csv.gz", "Europe/Berlin")
    assert away_mask(house, "quiet").sum() > 130 and 25 <= away_mask(house).sum() <= 45
