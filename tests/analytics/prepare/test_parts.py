import numpy as np
import pytest

from analytics.prepare.appending import append_upload
from analytics.prepare.containment import likely_containers
from analytics.prepare.editing import Edits, apply_edits
from harness.houses import house_of, real_house, upload_of
from tests.analytics.prepare.test_containment import spells

LOAD, OTHER = spells(0, 2000), spells(1, 300)
PATCHY = np.where(np.arange(len(LOAD)) < len(LOAD) // 2, 1, np.nan)


def parts(house):
    return {each.key: each.part_of for each in house.appliances if each.part_of}


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        ({"dishwasher": LOAD, "kitchen": LOAD + OTHER}, {"dishwasher": "kitchen"}),
        ({"a": LOAD, "b": LOAD + OTHER, "c": LOAD + OTHER + spells(2, 900)}, {"a": "b", "b": "c"}),
        ({"plug": LOAD, "clamp": 1.005 * LOAD}, {"plug": "clamp"}),
        ({"plug": LOAD, "clamp": LOAD * PATCHY}, {"clamp": "plug"}),
        ({"oven L1": LOAD, "kitchen L1": LOAD + OTHER}, {"oven_l1": "kitchen_l1"}),
        ({"oven 2": LOAD, "oven": LOAD}, {"oven_2": "oven"}),
    ],
)
def test_a_clear_part_counts_once_whichever_channel_came_first(series, expected):
    assert parts(house_of(series)) == expected
    first, *rest = reversed(series)
    later = upload_of({name: series[name] for name in rest})
    assert parts(append_upload(house_of({first: series[first]}), *later)) == expected


@pytest.mark.parametrize(
    "series",
    [
        {"dryer L1": LOAD + OTHER, "dryer L2": LOAD},
        {"heater A": LOAD, "heater B": LOAD},
        {"furnace": LOAD, "furnace 2": 1.005 * LOAD},
        {"dishwasher": LOAD, "kitchen": (LOAD + OTHER) * PATCHY},
        {"porch": spells(0, 60), "hall": np.maximum(spells(0, 60), spells(1, 60))},
        {"fan": spells(0, 300), "cellar": spells(0, 300) + LOAD * (np.arange(len(LOAD)) < 720)},
    ],
    ids=[
        "unequal legs",
        "equal legs",
        "numbered legs",
        "half metered",
        "equal lamps",
        "seldom more",
    ],
)
def test_a_doubtful_part_is_only_suggested(series):
    house = house_of(series)
    assert likely_containers(house) and not parts(house)


def hourly(series):
    means = {name: watts.reshape(-1, 60).mean(axis=1).repeat(60) for name, watts in series.items()}
    return house_of(means, threshold_w=None, facts={name: {"step": 60} for name in means})


def test_a_freezer_that_is_on_in_every_hour_is_found_in_its_circuit():
    freezer = np.where(np.arange(len(LOAD)) % 43 < 18, 90.0, 0)
    series = {"freezer": freezer, "cellar": freezer + spells(1, 100), "heater": 100 + OTHER}
    assert parts(hourly(series)) == {"freezer": "cellar"}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ukdale/house_1_month.csv.gz", {"kitchen_lights": "lighting_circuit"}),
        ("ukdale/house_2_month.zip", {}),
    ],
)
def test_hourly_copies_of_real_houses_have_the_parts_that_their_minutes_have(file, expected):
    house = real_house(file)
    span = house.start // 60 * 60, house.end // 60 * 60
    assert parts(hourly({a.key: house.watts(a.key, *span) for a in house.loads})) == expected


def test_the_analyst_may_turn_two_meters_round_or_keep_them_apart():
    house = house_of({"plug": LOAD, "clamp": LOAD})
    assert parts(apply_edits(house, Edits(part_of={"clamp": "plug"}))) == {"clamp": "plug"}
    apart = apply_edits(house, Edits(part_of={"plug": None}))
    assert parts(append_upload(apart, *upload_of({"plug": LOAD}, house.end))) == {}


def test_a_part_goes_when_later_data_contradicts_it():
    house = house_of({"dishwasher": LOAD, "kitchen": LOAD + OTHER})
    later = upload_of({"dishwasher": LOAD, "kitchen": OTHER}, house.end)
    assert parts(append_upload(house, *later)) == {}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ukdale/house_1_month.csv.gz", {"kitchen_lights": "lighting_circuit"}),
        ("redd/house_5.zip", {}),
        ("smartstar/HomeB-meter1_2014.csv.gz", {}),
        ("exports/8C9E94-Barn-15MIN.csv", {}),
    ],
)
def test_real_houses(file, expected):
    assert parts(real_house(file)) == expected
