"""Coarse rows are kept at their own step, and give what the same data gives by the minute."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from analytics.associations.activations import Activity
from analytics.ingest import Choices, Source, read
from analytics.model.blocks import Block, split_by_month
from analytics.model.channels import Stretch
from analytics.model.packing import pack
from analytics.prediction.steps import Steps
from analytics.prepare.appending import append_upload, new_house
from harness.houses import MONDAY, house_of, minute, real_house, real_recording, upload_of

DAY = 1440
START = minute("2024-03-29T00:00Z")  # a clock change and a month's end follow


@pytest.fixture
def upload(tmp_path):
    def of_rows(minutes):
        rng = np.random.default_rng(0)
        tv = rng.random(len(minutes)) * rng.choice([3, 9, 900], len(minutes))
        mains = tv + rng.normal(200, 3, len(tv))
        tv[30:40] = mains[30:40] = 0  # an outage
        tv[50:53] = np.nan
        time = pl.Series((START + minutes) * 60_000).cast(pl.Datetime("ms", "UTC"))
        table = pl.DataFrame({"time": time, "mains (W)": mains, "tv (W)": tv}).fill_nan(None)
        table.write_parquet(path := tmp_path / "rows.parquet")
        [recording] = read([Source(path, path.name)], Choices())
        return recording.channels, recording.blocks

    return of_rows


def by_the_minute(channels, blocks):
    """An upload as version 0.1.0 stored it, once migrated."""
    months = {at: Block.unpack(packed) for at, packed in blocks.items()}
    return (
        [replace(each, stretches=(Stretch(each.start, each.end, each.step),)) for each in channels],
        {at: pack(watts=b.watts, weight=b.weights.repeat(b.step)) for at, b in months.items()},
    )


def stretches_in_days(channel):
    return [((a - START) / DAY, (b - START) / DAY, step) for a, b, step in channel.stretches]


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kathmandu"])
@pytest.mark.parametrize(
    ("step", "first", "stored_step"),
    [(15, 0, 15), (60, 0, 60), (60, 30, 30), (15, 7, 1), (8, 0, 4)],
)
def test_coarse_rows_give_the_same_house_as_their_minutes(upload, zone, step, first, stored_step):
    channels, blocks = upload(np.arange(first, 6 * DAY, step))
    assert {Block.unpack(each).step for each in blocks.values()} == {stored_step}
    house, expected = (
        new_house(*each, zone) for each in ((channels, blocks), by_the_minute(channels, blocks))
    )
    assert house.appliances == expected.appliances
    assert house.outages == expected.outages != ()
    assert house.usage.pack() == expected.usage.pack()
    span = START + 7, START + 5 * DAY + 1
    assert_array_equal(house.watts("tv", *span), expected.watts("tv", *span))


def test_a_file_that_changes_its_step_has_a_stretch_for_each(upload):
    [mains, _], _ = upload(np.r_[0 : 2 * DAY : 30, 2 * DAY : 4 * DAY])
    assert stretches_in_days(mains) == [(0, 2, 30), (2, 4, 1)]


def test_appends_keep_each_stretch_and_the_step_is_that_of_most_of_the_record(upload):
    house = new_house(*upload(np.arange(0, 2 * DAY, 15)), "UTC")
    house = append_upload(house, *upload(np.arange(2 * DAY, 3 * DAY)))
    assert house.step == 15
    house = append_upload(house, *upload(np.arange(3 * DAY, 7 * DAY, 60)))
    assert stretches_in_days(house["mains"].channel) == [(0, 2, 15), (2, 3, 1), (3, 7, 60)]
    assert house.step == 60
    assert [Block.unpack(house.blocks[at]).step for at in sorted(house.blocks)] == [1, 60, 1, 60]
    house = append_upload(house, *upload(np.arange(7 * DAY, 14 * DAY)))
    assert house.step == 1


def test_an_hourly_day_among_minutes_counts_in_usage_but_does_not_pass_as_minutes(upload):
    house = new_house(*upload(np.r_[0 : 2 * DAY, 3 * DAY : 5 * DAY]), "UTC")
    house = append_upload(house, *upload(np.arange(2 * DAY, 3 * DAY, 60)))
    assert house.usage.observed[1, 2].all()
    unknown = np.flatnonzero(np.isnan(Steps.of(house).watts(house, "tv")))
    assert unknown[unknown > 60].tolist() == list(range(2 * DAY, 3 * DAY))
    assert list(Activity.of(house).unknown["tv"])[-1] == (START + 2 * DAY, START + 3 * DAY)


@pytest.mark.parametrize("order", [1, -1])
def test_emporias_hourly_file_takes_nothing_from_its_finer_one(order):
    files = [f"exports/8C9E94-Barn-{each}.csv" for each in ("15MIN", "1H")]
    first, second = map(real_recording, files[::order])
    house = new_house(first.channels, first.blocks, first.timezone)
    house, fine = append_upload(house, second.channels, second.blocks), real_house(files[0])
    assert house.step == 15
    assert house.outages == fine.outages != ()
    got, wanted = (
        np.array([each.watts(key, fine.start, fine.end) for key in fine.usage.keys])
        for each in (house, fine)
    )
    assert_array_equal(got, wanted)


def test_emporias_three_exports_give_one_house_in_any_order_and_when_repeated():
    files = [real_recording(f"exports/8C9E94-Barn-{each}.csv") for each in ("1MIN", "15MIN", "1H")]
    found = []
    for first, *later in files, files[::-1] * 2:
        house = new_house(first.channels, first.blocks, first.timezone)
        for each in later:
            house = append_upload(house, each.channels, each.blocks)
        found.append(dict(house.blocks))
    assert found[0] == found[1]


@pytest.mark.parametrize(("factor", "step"), [(1, 1), (1.5, 15)])
def test_coarse_rows_on_a_clock_that_lags_are_a_copy_unless_their_energy_differs(factor, step):
    heater = np.where((np.arange(2 * DAY) + 8) % 180 < 50, 4500.0, 0)
    rows = factor * np.roll(heater, 2).reshape(-1, 15).mean(axis=1)
    months = split_by_month(MONDAY, rows, np.full(len(rows), 1 / 15), 15)
    channels, _ = upload_of({"heater": rows.repeat(15)}, facts={"heater": {"step": 15}})
    blocks = {("heater", month): block.pack() for month, block in months}
    house = append_upload(house_of({"heater": heater}), channels, blocks)
    running = house.watts("heater", MONDAY + 172, MONDAY + 222)
    assert_array_equal(running, (heater if step == 1 else rows.repeat(15))[172:222])


def test_appended_coarse_rows_are_stored_as_one_import_stores_them(upload):
    channels, blocks = upload(np.arange(0, 6 * DAY, 15))
    first_days = {at: Block.unpack(packed) for at, packed in blocks.items()}
    for block in first_days.values():
        block.means[-96:], block.weights[-96:] = np.nan, 0
    old = by_the_minute(channels, {at: block.pack() for at, block in first_days.items()})
    house = append_upload(new_house(*old, "UTC"), channels, blocks)
    march = min(month for _, month in blocks)
    assert house.blocks["tv", march] == blocks["tv", march]


@pytest.mark.parametrize(
    "minutes", [np.arange(0, 6 * DAY, 15), np.r_[0 : 2 * DAY : 30, 2 * DAY : 4 * DAY]]
)
def test_repeating_what_an_older_store_holds_changes_nothing(upload, minutes):
    again = upload(minutes)
    old = new_house(*by_the_minute(*again), "UTC")
    house = append_upload(old, *again)
    assert (dict(house.blocks), house.appliances) == (dict(old.blocks), old.appliances)
