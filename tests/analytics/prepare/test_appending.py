import zipfile
from collections import UserDict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from analytics.errors import InputError
from analytics.ingest import Choices, Source, read
from analytics.model import clock
from analytics.model.channels import Gaps
from analytics.model.house import Role
from analytics.prepare.appending import append_upload, match_keys, new_house
from analytics.prepare.editing import Edits, apply_edits
from harness.houses import MONDAY, house_of, minute, real_house, upload_of
from harness.real_data import real_file

DAY = 1440
LENGTH = 12 * DAY
START = minute("2024-03-26T17:23Z")  # a clock change and a month's end follow
FACTS = {
    "mains": {"kind": "total"},
    "lamp": {"gaps": Gaps.OFF_AT_WALL, "part_of": "lights"},
    "iron": {"gaps": Gaps.OFF_AT_WALL},
    "heater": {"gaps": Gaps.EXACT},
}


def assert_same(house, expected):
    assert {each.key: each for each in house.appliances} == {
        each.key: each for each in expected.appliances
    }
    assert house.outages == expected.outages
    assert house.usage.days == expected.usage.days
    rows = [house.usage.keys.index(key) for key in expected.usage.keys]
    for name, table in expected.usage.tables.items():
        assert_array_equal(house.usage.tables[name][rows], table, err_msg=name)
    assert dict(house.blocks) == dict(expected.blocks)


def some_span(rng):
    start = int(rng.integers(LENGTH))
    return slice(
        start, start + int(rng.choice([2, 5, 90, 400, DAY, 3 * DAY]) * rng.uniform(1, 1.2))
    )


def troubled_series(rng):
    """Minutes with every kind of gap and outage, under a fine or a coarse mains meter."""
    series = {
        name: np.repeat(rng.random(LENGTH // 90) < share, 90) * 60.0
        for name, share in {"lamp": 0.1, "lights": 0.1, "iron": 0.02, "heater": 0.05}.items()
    }
    total = sum(series.values()) + rng.normal(rng.choice([30, 90]), 3, LENGTH)
    series["mains"] = total.round(rng.choice([1, 1, -2]))
    for _ in range(4):
        span, factor = some_span(rng), rng.choice([0, 0, 1, 1, np.nan])
        for watts in series.values():
            watts[span] = watts[span.start] * factor
    series["mains"][some_span(rng)] = 0
    for watts in series.values():
        for _ in range(3):
            watts[some_span(rng)] = np.nan
    series["iron"][: rng.integers(LENGTH // 2)] = np.nan
    series["lights"][rng.integers(LENGTH // 2, LENGTH) :] = np.nan
    return series


def cut_up(series, rng):
    """Uploads that between them hold every minute, some twice, and some channels late."""
    # Cuts do most harm where a gap or a frozen stretch begins.
    edges = np.flatnonzero(np.diff(np.isnan(list(series.values()))).any(axis=0)) + 1
    cuts = sorted({0, LENGTH, *rng.integers(LENGTH, size=3), *rng.choice(edges, 3)})
    pieces = []
    for first, last in pairwise(cuts):
        names, split = rng.permutation(list(series)).tolist(), rng.choice([0, 0, 1, 3])
        for group in names[:split], names[split:]:
            end = last + rng.choice([0, 0, 1, 700])
            part = {name: series[name][first:end] for name in group}
            pieces.append(upload_of(part, START + int(first), FACTS))
    pieces = [piece for piece in pieces if piece[0]]
    pieces.append(pieces[rng.integers(len(pieces))])
    return [pieces[at] for at in rng.permutation(len(pieces))] if rng.random() < 0.7 else pieces


@pytest.mark.parametrize("seed", range(60))
def test_any_cutting_into_appends_gives_the_same_house_as_one_import(seed):
    rng = np.random.default_rng(seed)
    series, zone = troubled_series(rng), ["Europe/London", "Asia/Kathmandu"][seed % 2]
    first, *rest = cut_up(series, rng)
    threshold_w = 10 if seed % 3 else None
    house = new_house(*first, zone, threshold_w)
    for upload in rest:
        house = append_upload(house, *upload, threshold_w=threshold_w)
    assert_same(house, house_of(series, START, zone, threshold_w, FACTS))


def test_refits_sixteen_months_appended_in_any_order_equal_one_import(tmp_path):
    whole = real_house("refit/house_2_months.zip")
    with zipfile.ZipFile(real_file("refit/house_2_months.zip")) as archive:
        archive.extractall(tmp_path)
    paths = np.random.default_rng(0).permutation(sorted(tmp_path.rglob("*.csv")))
    assert len(paths) == 16
    choices = Choices(timezone=whole.timezone)
    first, *rest = (month for path in paths for month in read([Source(path, path.name)], choices))
    house = new_house(first.channels, first.blocks, whole.timezone)
    for month in rest:
        house = append_upload(house, month.channels, month.blocks)
    assert_same(house, whole)


class Watched(UserDict):
    def __init__(self, blocks):
        super().__init__(blocks)
        self.read = set()

    def __getitem__(self, at):
        self.read.add(at)
        return super().__getitem__(at)


def watched_house(days):
    noise = np.random.default_rng(0).normal(200, 3, days * DAY)
    house = house_of({"mains": noise, "lamp": noise - 190, "heater": noise}, facts=FACTS)
    return replace(house, blocks=Watched(house.blocks))


def test_appending_a_day_reads_only_its_own_month_and_the_first():
    house = watched_house(days=102)
    day = dict.fromkeys(house.usage.keys, np.arange(DAY))
    append_upload(house, *upload_of(day, house.end, FACTS))
    assert {month for _, month in house.blocks.read} == set(
        map(clock.month_of, (house.start, house.end))
    )


def test_an_append_settles_an_automatic_threshold_and_leaves_the_old_house_as_it_was():
    before = house_of({"tv": [0] * 50 + [90] * 10}, threshold_w=None)
    standby = [12] * 900 + [90] * 100
    after = append_upload(before, *upload_of({"TV": standby, "amp": standby}, MONDAY + 60))
    assert {each.key: each.threshold_w for each in after.appliances} == {"tv": 20, "amp": 20}
    assert_same(before, house_of({"tv": [0] * 50 + [90] * 10}, threshold_w=None))


def test_two_names_of_one_appliance_in_one_upload_lose_nothing():
    upload = upload_of({"tv": [2, np.nan], "telly": [np.nan, 3]}, MONDAY + 1)
    house = append_upload(house_of({"tv": [1]}), *upload, known_names={"telly": "tv"})
    assert house.watts("tv", MONDAY, MONDAY + 3).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("old", "new", "keys"),
    [
        (["Washing machine"], ["washing_machine"], ["washing_machine"]),
        (["Küche"], ["KÜCHE"], ["kuche"]),
        (["tv"], ["TV", "tv"], ["tv_2", "tv"]),
        (["冰箱"], ["电视", "冰箱"], ["channel_2", "channel"]),
        (["x" * 60 + "a"], ["x" * 60 + "b"], ["x" * 60 + "_2"]),
    ],
)
def test_names_find_their_appliances(old, new, keys):
    house = house_of({name: [1] for name in old})
    assert match_keys(house, new, {}) == dict(zip(new, keys, strict=True))


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        (upload_of({"tv": [1]}, facts={"tv": {"is_state": True}}), "holds power, but"),
        (upload_of({"tv": [1]}, start=0), "from 1970 to 2024"),
    ],
)
def test_an_append_that_cannot_belong_is_refused(upload, message):
    with pytest.raises(InputError, match=message):
        append_upload(house_of({"tv": [1]}), *upload)


def test_edits_give_the_same_records_as_importing_that_way():
    series = troubled_series(np.random.default_rng(1))
    plain = house_of(series, facts=FACTS | {"mains": {}})
    house = apply_edits(plain, Edits(dict.fromkeys(series, 70), {"mains": Role.MAINS}))
    expected = house_of(series, threshold_w=70, facts=FACTS)
    assert house.outages == expected.outages != plain.outages
    assert house.usage.pack() == expected.usage.pack()
    assert_same(apply_edits(house, Edits(dict.fromkeys(series, 10), {"mains": None})), plain)


def test_an_analysts_role_and_parent_outlast_an_append():
    series = {"lamp": [0, 60], "lights": [0, 90]}
    house = house_of(series, facts=FACTS)
    assert house.containers("lamp") == ("lights",)
    house = apply_edits(house, Edits(roles={"lamp": Role.BACKGROUND}, part_of={"lamp": None}))
    lamp = append_upload(house, *upload_of(series, MONDAY + 2, FACTS))["lamp"]
    assert (lamp.role, lamp.part_of) == (Role.BACKGROUND, None)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (Edits(thresholds={"oven": 5}), "no appliance 'oven'"),
        (Edits(thresholds={"a": -1}), "0 W or more"),
        (Edits(thresholds={"a": np.nan}), "0 W or more"),
        (Edits(part_of={"a": "b", "b": "a"}), "part of itself"),
    ],
)
def test_bad_edits_are_refused(edits, message):
    with pytest.raises(InputError, match=message):
        apply_edits(house_of({"a": [1], "b": [1]}), edits)


def test_a_house_moved_to_another_zone_equals_one_imported_there():
    series = troubled_series(np.random.default_rng(0))
    house, expected = (house_of(series, START, zone, facts=FACTS) for zone in ("UTC", "Asia/Tokyo"))
    moved = apply_edits(house, Edits(timezone="asia/tokyo"))
    assert moved.timezone == "Asia/Tokyo"
    assert_same(moved, expected)
    with pytest.raises(InputError, match="not a time zone"):
        apply_edits(house, Edits(timezone="Mars"))
