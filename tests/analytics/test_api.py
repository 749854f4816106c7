import inspect
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest

from analytics.analyses import ANALYSES
from analytics.api import House, InputError, ReadOptions, read, read_houses
from harness.files import four_appliances
from services.cli import main
from services.cli.options import FLAGS
from services.views.exports import to_csv

ZONE = "Europe/Zurich"
TIMES = pd.date_range("2024-03-25", periods=12 * 1440, freq="min", tz=ZONE)  # over a clock change
WIDE = pd.DataFrame(four_appliances(12), TIMES).rename(columns={"tv": "TV, big"})
WIDE.iloc[600:700, 3] = np.nan
LONG = WIDE.rename_axis(index="when", columns="device").stack().rename("watts").dropna()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    WIDE.to_csv(path := tmp_path_factory.mktemp("api") / "home.csv", index_label="time")
    return path


@pytest.fixture(scope="module")
def house(path):
    return read(path, timezone=ZONE)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (WIDE, {}),
        (WIDE.tz_localize(None), {"timezone": ZONE}),
        (WIDE.tz_convert(timezone(timedelta(hours=5, minutes=30))), {"timezone": ZONE}),
        (WIDE.set_axis(TIMES.as_unit("s").asi8), {"timezone": ZONE}),
        (WIDE.reset_index(names="stamp").iloc[::-1], {}),
        (WIDE.astype("Float64"), {}),
        (WIDE.astype(object), {}),
        (WIDE.set_axis(range(4), axis=1), {"names": dict(enumerate(WIDE))}),
        (LONG, {}),
        (LONG.reset_index().astype({"device": "category"}), {}),
        ([WIDE[:9000], WIDE[9000:]], {}),
    ],
)
def test_a_frame_gives_the_same_house_as_its_file(house, frame, options):
    same = read(frame, **options)
    pd.testing.assert_frame_equal(
        same.readings(step="1min"), house.readings(step="1min"), check_like=True
    )
    assert len(same.rules()) == len(house.rules()) > 0


def test_a_polars_frame_does_too(house, path):
    assert read(pl.read_csv(path), timezone=ZONE).appliances().equals(house.appliances())


@pytest.mark.parametrize("kind", [bool, "boolean", object])
def test_booleans_are_on_and_off(kind):
    found = read((WIDE > 0).astype(kind)).appliances().set_index("appliance")
    assert found.loc["kettle", "on_minutes"] == 36 and found["energy_kwh"].isna().all()


def test_the_methods_give_the_files_of_analyze(house, path, tmp_path):
    options = ["--timezone", ZONE, "--models", "spmm", "--step", "15min"]
    main(["analyze", str(path), "--out", str(tmp_path), *options])
    assert not list(tmp_path.glob("event*"))  # as the house has no events
    for name, analysis in (each for each in ANALYSES.items() if not each[0].startswith("event")):
        settings = {"models": ["spmm"]} if "models" in analysis.settings.model_fields else {}
        assert to_csv(getattr(house, name)(**settings)) == (tmp_path / f"{name}.csv").read_text()


@pytest.mark.parametrize("name", ["TV, big", "tv, BIG", "tv_big", ["TV, big"]])
def test_an_appliance_is_known_by_its_name_or_its_key(house, name):
    assert set(house.rules(when=name)["antecedent"]) == {"TV, big"}


def test_so_it_is_within_a_plan(house):
    plan = {"peak": 20, "classes": ["TV, big:schedulable:240"], "untie": ["Lamp:TV, big"]}
    moved = house.flexibility(**plan).query("reduction_kw > 0")
    assert set(moved["appliance"]) == {"(total)", "TV, big"}


def test_an_edit_of_a_frame_changes_no_later_one(house):
    frame = house.rules()
    frame.loc[:, "confidence"] = 0.0
    assert house.rules()["confidence"].min() >= 0.75


def test_no_rows_come_with_the_reason():
    with pytest.warns(UserWarning, match="too short for rules"):
        assert read(WIDE[:1440]).rules().empty


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda house: house.rules(hour=24), "hour=24.*from 0 to 23"),
        (lambda house: house.rules(huor=21), "huor=21.*no such setting"),
        (lambda house: house.rules(when="oven"), "no appliance 'oven', only TV, big, lamp"),
        (lambda house: house.rules(when=3), "when=3"),
        (lambda house: read("missing.csv"), "no file or folder missing.csv"),
        (lambda house: read([]), "nothing to read"),
        (lambda house: read({"tv": [1]}), "not dict"),
        (lambda house: read(pd.DataFrame()), "DataFrame"),
        (lambda house: read(WIDE.reset_index(drop=True)), "time"),
        (lambda house: read(WIDE, unit="mW"), "unit=mW"),
        (lambda house: read(WIDE, zone=ZONE), "no such setting"),
        (lambda house: read(WIDE, roles={"oven": "mains"}), "'oven'"),
    ],
)
def test_bad_input_names_its_cause(house, call, cause):
    with pytest.raises(InputError, match=cause):
        call(house)


def test_an_ambiguity_names_the_keyword_that_settles_it():
    day = WIDE[:1440].set_axis(TIMES[:1440].strftime("01/02/2024 %H:%M"))
    with pytest.raises(InputError, match=r"Pass day_first=True for .*, or day_first=False for"):
        read(day)
    assert str(read(day, day_first=True).appliances()["first_day"][0]) == "2024-02-01"


def test_several_houses_are_read_together_or_chosen():
    street = pd.concat({26: WIDE[:1440], 7: WIDE[:2880]}, names=["dataid", "time"])
    found = {name: len(each.readings(step="1h")) for name, each in read_houses(street).items()}
    assert found == {"26": 24, "7": 48}
    with pytest.raises(InputError, match=r"2 houses: .* Pass houses=\['\d+'\]"):
        read(street)
    assert read(street, houses=7).name == "7"


def test_every_option_and_column_is_described(house):
    beside_flags = "roles", "end_uses", "threshold", "weather", "events"
    assert ReadOptions.__annotations__.keys() == {*FLAGS, *beside_flags}
    assert all(name in read.__doc__ for name in ReadOptions.__annotations__)
    for name, analysis in ANALYSES.items():
        method, fields = getattr(House, name), analysis.settings.model_fields
        assert list(inspect.signature(method).parameters)[1:] == list(fields)
        assert all(f"{f} : " in method.__doc__ and each.description for f, each in fields.items())
        if name not in ("horizons", "event_summary", "readings"):  # another's columns, or channels
            frame = getattr(house, name)(**({"models": []} if "models" in fields else {}))
            assert [each for each in frame if f"`{each}`" not in method.__doc__] == []


def test_an_end_use_can_be_given_in_place_of_what_a_name_shows():
    table = read(WIDE[:1440], end_uses={"kettle": "Water heater", "lamp": "other"}).appliances()
    end_uses = table.set_index("key").end_use.dropna().to_dict()
    assert end_uses == {"tv_big": "tv", "kettle": "water_heater", "fridge": "fridge_or_freezer"}
