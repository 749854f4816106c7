"""Files of many houses: in any order, and each house by its own conventions."""

import numpy as np
import polars as pl
import pytest

from analytics.errors import InputError
from analytics.ingest import Choices, Earlier, Source, fleets, open_fleet, read, survey, surveying
from analytics.ingest.base import limits
from analytics.ingest.formats import table
from analytics.ingest.tables import grouping, text
from analytics.model.blocks import read_steps
from analytics.model.clock import MINUTES_A_DAY
from harness.fleets import CIRCUITS, fleet_kw, house_id, write_fleet
from harness.houses import MONDAY

IDS = [house_id(n) for n in range(5)]


def sources(path):
    return [Source(path, path.name)]


def edited(path, *columns):
    pl.read_csv(path, infer_schema=False).with_columns(*columns).write_csv(path)
    return path


def stored(path, choices=Choices()):  # noqa: B008
    return {each.name: Earlier(choices, each.channels) for each in read(sources(path), choices)}


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 20_000)
    monkeypatch.setattr(grouping, "BATCH_ROWS", 700)
    monkeypatch.setattr(grouping, "PILE_HOUSES", 2)


@pytest.fixture
def parses(monkeypatch):
    calls, find = [], fleets.find_houses
    monkeypatch.setattr(fleets, "find_houses", lambda *args: calls.append(1) or find(*args))
    return calls


@pytest.mark.parametrize("by_time", [False, True])
@pytest.mark.parametrize("shape", ["long", "circuits"])
def test_each_house_gets_its_own_readings_in_any_order(tmp_path, small_batches, shape, by_time):
    path = write_fleet(tmp_path / "a.csv", 5, range(30, 32), shape, by_time)
    found = list(read(sources(path), Choices()))
    assert [each.source_id for each in found] == IDS
    span = MONDAY + 30 * MINUTES_A_DAY, MONDAY + 32 * MINUTES_A_DAY
    for recording, kw in zip(found, fleet_kw(range(5), range(30, 32)), strict=True):
        watts = [read_steps(recording.blocks, name, *span)[0] for name in CIRCUITS]
        np.testing.assert_allclose(np.transpose(watts), 1000 * kw.reshape(-1, 8), rtol=1e-6)


def test_garbled_cells_are_found_after_dealing_by_house(tmp_path, small_batches):
    path = write_fleet(tmp_path / "a.csv", 5, range(1), by_time=True)
    is_bad = pl.int_range(pl.len()).is_in([39, 3000])
    edited(path, pl.when(is_bad).then(pl.lit("oops")).otherwise("kW").alias("kW"))
    found = list(read(sources(path), Choices()))
    assert [each.report.readings_dropped for each in found] == [1, 0, 0, 0, 1]
    assert [each.lines for each in found[0].report.skipped] == [(41, 3002)]


@pytest.mark.parametrize("shape", ["long", "circuits", "meters"])
def test_a_night_is_parsed_once_and_read_as_each_house_alone(tmp_path, shape, parses):
    zone = Choices(timezone="America/Chicago")
    earlier = stored(write_fleet(tmp_path / "a.csv", 5, range(2), shape), zone)
    night = write_fleet(tmp_path / "b.csv", 5, range(2, 3), shape)
    edited(night, pl.nth(1).str.strip_suffix("Z"))
    with open_fleet(sources(night), Choices(), earlier.get) as fleet:
        assert fleet.houses == IDS
        for name in IDS[1::2]:
            alone = Choices(timezone=zone.timezone, houses=(name,))
            assert [fleet.read(name)] == list(
                read(sources(night), alone, previous=earlier[name][1])
            )
    assert len(parses) == 1


@pytest.mark.parametrize(
    ("suffix", "hours", "count"), [("Z", [0] * 5, 1), ("", [6, 5, 6, 5, 0], 3)]
)
def test_times_without_a_zone_are_read_in_each_house_s_own(tmp_path, parses, suffix, hours, count):
    path = write_fleet(tmp_path / "a.csv", 5, range(1))
    edited(path, pl.col("time").str.replace("Z", suffix))
    zones = ["America/Chicago", "America/New_York"] * 2
    earlier = {name: Earlier(Choices(zone), ()) for name, zone in zip(IDS, zones, strict=False)}
    with open_fleet(sources(path), Choices(), earlier.get) as fleet:
        found = list(map(fleet.read, IDS))
    assert [each.timezone for each in found] == [*zones, "UTC"]
    assert [(each.channels[0].start - MONDAY) / 60 for each in found] == hours
    assert len(parses) == count


def test_a_lone_repeated_hour_goes_on_from_each_house_s_record(tmp_path):
    def written(name, times):
        rows = [f"{house},2024-10-{time},tv,50" for house, own in times.items() for time in own]
        (tmp_path / name).write_text("\n".join(["house,time,appliance,W", *rows]))
        return tmp_path / name

    before, hour = (["26 23:00", *(f"27 0{h}:{m:02}" for m in (0, 15, 30, 45))] for h in (0, 1))
    choices = Choices("Europe/London")
    earlier = stored(written("a.csv", {"a": before, "b": before + hour[1:]}), choices)
    night = written("b.csv", {"a": hour[1:], "b": hour[1:]})
    with open_fleet(sources(night), choices, earlier.get) as fleet:
        a, b = (fleet.read(name).channels[0].start for name in "ab")
    assert (a, b) == (earlier["a"].channels[0].end, a + 60)


def test_one_bad_house_stops_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CHANNELS", 8)
    path = edited(
        write_fleet(tmp_path / "a.csv", 5, range(1)),
        pl.when(house=IDS[1]).then(pl.lit("900")).otherwise("kW").alias("kW"),
        pl.when(house=IDS[3]).then(pl.col("time")).otherwise("circuit").alias("circuit"),
    )
    with open_fleet(sources(path), Choices(), lambda _: None) as fleet:
        for name, cause in {IDS[1]: "more than a house can draw", IDS[3]: "8 channels"}.items():
            with pytest.raises(InputError, match=cause):
                fleet.read(name)
        assert len(fleet.read(IDS[4]).channels) == 8
    found = list(read(sources(path), Choices()))
    assert [each.name for each in found] == IDS[::2]
    assert f"Left out: House '{IDS[1]}': air has 96" in found[-1].report.assumptions[-2]


def test_a_house_s_report_has_only_its_own_assumptions(tmp_path):
    turned = pl.when(house=IDS[0], circuit="lights").then("-" + pl.col("kW")).otherwise("kW")
    path = edited(write_fleet(tmp_path / "a.csv", 2, range(1)), turned.alias("kW"))
    said = [" ".join(each.report.assumptions) for each in read(sources(path), Choices())]
    assert ["turned round" in each for each in said] == [True, False]


def test_a_survey_lists_the_first_houses_and_previews_some(tmp_path, monkeypatch):
    monkeypatch.setattr(surveying, "_LISTED_HOUSES", 4)
    monkeypatch.setattr(surveying, "_PREVIEWED_HOUSES", 1)
    pool = pl.when(house=IDS[2], circuit="car").then(pl.lit("pool")).otherwise("circuit")
    path = edited(write_fleet(tmp_path / "a.csv", 5, range(1)), pool.alias("circuit"))
    found = survey(sources(path), Choices())
    assert found.is_sample
    assert {each.name: len(each.channels) for each in found.houses} == dict(
        zip(IDS, [8, 0, 8, 0], strict=False)
    )


def test_a_sample_of_houses_that_take_turns_shows_their_step(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_BYTES", 10_000)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 20_000)
    found = survey(sources(write_fleet(tmp_path / "a.csv", 30, range(1), by_time=True)), Choices())
    assert found.is_sample
    assert {each.step_seconds for house in found.houses for each in house.channels} == {900}


@pytest.mark.parametrize("work", [survey, lambda *given: list(read(*given))])
def test_too_many_houses_are_refused(tmp_path, monkeypatch, work):
    monkeypatch.setattr(limits, "HOUSES", 4)
    with pytest.raises(InputError, match="more than 4 houses, the limit"):
        work(sources(write_fleet(tmp_path / "a.csv", 5, range(1))), Choices())


def test_a_column_called_house_is_power_if_it_has_one_value_at_a_time(tmp_path):
    rows = [f"2024-01-01 10:{n:02},{12_000 + 7 * n},{n % 3 * 60}" for n in range(60)]
    (path := tmp_path / "a.csv").write_text("\n".join(["time,house,tv", *rows]))
    [found] = read(sources(path), Choices())
    assert [each.name for each in found.channels] == ["house", "tv"]


def test_house_numbers_may_be_written_as_decimals(tmp_path):
    path = edited(write_fleet(tmp_path / "a.csv", 2, range(1)), pl.col("house") + ".0")
    assert [len(each.channels) for each in read(sources(path), Choices())] == [8, 8]
