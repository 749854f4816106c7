import numpy as np
import pytest

from analytics.prepare.containment import likely_containers
from harness.houses import MONDAY, house_of, real_house

DAYS = 20


def spells(seed, watts, days=DAYS):
    rng = np.random.default_rng(seed)
    on = np.repeat(rng.random(days * 48) < 0.2, 30)
    return on * rng.normal(watts, watts / 40, len(on))


def test_parts_are_found_inside_their_circuits_smallest_first():
    lamp, lights = spells(0, 60), spells(0, 60) + spells(1, 200)
    floor = 0.95 * (lights + spells(2, 900))
    found = likely_containers(house_of({"floor": floor, "lights": lights, "lamp": lamp}))
    assert found == {"lamp": ("lights", "floor"), "lights": ("floor",)}


@pytest.mark.parametrize("watts", [30, 60, 97, 400])
def test_appliances_that_are_always_used_together_include_nothing(watts):
    assert likely_containers(house_of({"tv": spells(0, 100), "amp": spells(0, watts)})) == {}


def test_a_socket_includes_parts_that_always_switch_together():
    tv, amp = spells(0, 100), spells(0, 60)
    found = likely_containers(house_of({"socket": tv + amp, "tv": tv, "amp": amp}))
    assert found == {"tv": ("socket",), "amp": ("socket",)}


def test_a_larger_load_that_is_always_on_includes_nothing():
    server = 500 + spells(1, 60)
    assert likely_containers(house_of({"server": server, "lamp": spells(0, 60)})) == {}


def test_two_meters_of_one_load_include_each_other():
    house = house_of({"a": spells(0, 60), "b": spells(0, 60)})
    assert likely_containers(house) == {"a": ("b",), "b": ("a",)}


def test_mains_are_not_listed():
    series = {"total": spells(0, 60) + spells(1, 200), "lamp": spells(0, 60), "tv": spells(1, 200)}
    assert likely_containers(house_of(series, facts={"total": {"kind": "total"}})) == {}


def test_only_the_minutes_before_the_end_count():
    lamp, rewired = spells(0, 60, days=200), 120 * 1440
    lights = spells(1, 200, days=200) + lamp * (np.arange(len(lamp)) < rewired)
    house = house_of({"lights": lights, "lamp": lamp})
    assert likely_containers(house, MONDAY + rewired) == {"lamp": ("lights",)}
    assert likely_containers(house) == likely_containers(house, MONDAY) == {}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ukdale/house_1_month.csv.gz", {"kitchen_lights": ("lighting_circuit",)}),
        ("ukdale/house_2_month.zip", {}),
        ("ukdale/house_3_hourly_states.csv", {}),
        ("eco/02_plugs_csv.zip", {"tv": ("entertainment",), "stereo": ("entertainment",)}),
        ("exports/8C9E94-Barn-1MIN.csv", {}),
    ],
)
def test_real_houses(file, expected):
    assert likely_containers(real_house(file)) == expected
