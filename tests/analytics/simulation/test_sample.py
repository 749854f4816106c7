from datetime import date, datetime
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from analytics.associations.presets import PRESETS
from analytics.associations.rules import mine, rule_table
from analytics.describe.estimate import estimated_load
from analytics.describe.use import use_of
from analytics.model import clock
from analytics.model.house import Role
from analytics.prepare.containment import likely_containers
from analytics.simulation import SAMPLE_NAME, SAMPLE_TIMEZONE, STREET, write_house
from harness.houses import away_days
from tests.analytics.simulation.imported import sample_house

# Appliances in different groups, or in none, were made independently.
GROUPS = [
    {"tv", "amplifier", "games_console", "floor_lamp"},
    {"kettle", "toaster", "coffee_machine"},
    {"hob", "oven", "cooker_hood", "dishwasher"},
    {"washing_machine", "dryer"},
    {"computer", "monitor"},
    {"treadmill", "fan"},
]


@pytest.fixture(scope="module")
def house():
    return sample_house()


@pytest.fixture(scope="module")
def rules(house):
    table = rule_table(mine(house, PRESETS["default"].days), PRESETS["default"].limits)
    return {(rule.antecedent, rule.consequent, rule.hour): rule for rule in table.itertuples()}


def test_every_house_says_that_it_is_simulated():
    assert all("simulated" in name for name in (SAMPLE_NAME, *dict(STREET)))


def test_roles_are_as_planted(house):
    assert {each.key: each.role for each in house.meters if each.role != Role.APPLIANCE} == {
        "mains": Role.MAINS,
        **dict.fromkeys(["fridge", "freezer", "router"], Role.BACKGROUND),
    }
    assert likely_containers(house) == {}


def test_the_outage_and_the_holiday_are_found(house):
    [outage] = house.outages
    local = [clock.to_local(at, SAMPLE_TIMEZONE).replace(tzinfo=None) for at in outage]
    assert local == [datetime(2025, 5, 13, 14), datetime(2025, 5, 15, 10)]
    assert away_days(house) == tuple(date(2025, 8, day) for day in range(2, 16))


def test_the_planted_habits_are_rules(rules):
    for habit in [
        ("amplifier", "tv", 21),
        ("toaster", "kettle", 7),
        ("oven", "hob", 18),
        ("monitor", "computer", 11),
    ]:
        assert rules[habit].status == "steady"


def test_the_habit_that_ends_is_shown_as_expired(rules):
    assert rules["treadmill", "fan", 6].status == "expired"


def test_no_rule_joins_independent_appliances(rules):
    assert [rule for rule in rules if not any(set(rule[:2]) <= group for group in GROUPS)] == []


def test_the_dryer_only_starts_after_a_wash(house):
    washing, drying = (
        house[key].is_on(house.watts(key, house.start, house.end))
        for key in ("washing_machine", "dryer")
    )
    starts = np.flatnonzero(drying[1:] & ~drying[:-1])
    assert len(starts) > 80
    assert all(washing[start - 40 : start + 1].any() for start in starts)


def test_heating_and_cooling_follow_the_weather_and_are_estimated_from_the_mains(house):
    estimated = estimated_load(house, use_of(house))
    for side, key in ("heating", "heat_pump"), ("cooling", "air_conditioner"):
        metered = np.nansum(house.usage.mean_watts(key))
        assert np.nansum(estimated[side]) == pytest.approx(metered, rel=0.25)


def test_a_seed_fixes_a_household_and_neighbours_differ_over_the_same_dates(tmp_path):
    def table(seed):
        write_house(tmp_path / "house.parquet", seed)
        return pl.read_parquet((tmp_path / "house.parquet").read_bytes())

    tables = [table(seed) for _, seed in STREET[:3]]
    assert table(STREET[0][1]).equals(tables[0])
    for one, other in combinations(tables, 2):
        assert one["Time"].equals(other["Time"])
        assert one.columns != other.columns
        assert not one["TV (W)"].equals(other["TV (W)"])
