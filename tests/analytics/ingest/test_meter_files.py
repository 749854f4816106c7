"""The files of a house's own meter, in which nothing need be called a total."""

from datetime import timedelta

import numpy as np
import pytest

from analytics import api
from analytics.describe.use import use_of
from analytics.ingest import Choices, Source, read
from analytics.prepare.appending import new_house
from tests.analytics.ingest.test_kinds import (
    EXPORT,
    GENERATION,
    HOUR,
    IMPORT,
    LOAD,
    NET,
    OVEN,
    SUN,
    TOTAL,
    TV,
    USE,
    ZERO,
    kinds,
    kwh_of,
    lines,
)
from tests.analytics.ingest.uploads import START, read_one, reported, stored, to_bytes

DAY = (HOUR >= 7) & (HOUR < 23)
LATER = START + timedelta(days=20)


def counter(watts):
    return 5000 + (np.cumsum(watts) - watts) / 4000


def use(recording):
    return use_of(new_house(recording.channels, recording.blocks, "UTC"))


@pytest.mark.parametrize(
    ("columns", "kind"),
    [
        ({"Förbrukning": USE}, TOTAL),
        ({"HT": USE * DAY, "NT": USE * ~DAY}, TOTAL),
        ({"Delivered": IMPORT, "Received": EXPORT}, NET),
        ({"Levering": IMPORT, "Teruglevering": EXPORT}, NET),
        ({"Import T1": USE * DAY, "Import T2": USE * ~DAY, "Export T1": ZERO}, NET),
        (
            {
                "Import": IMPORT,
                "Export T1": EXPORT * (HOUR < 17),
                "Export T2": EXPORT * (HOUR >= 17),
            },
            NET,
        ),
    ],
    ids=lambda each: ", ".join(each) if isinstance(each, dict) else "",
)
def test_a_meters_registers_add_up_to_the_house(columns, kind):
    recording = read_one(lines({f"{name} (kWh)": each / 4000 for name, each in columns.items()}))
    assert set(kinds(recording).values()) == {kind}
    has_sun = any(each is IMPORT for each in columns.values())
    found = use(recording)
    assert found.kwh == pytest.approx((USE - SUN * has_sun).sum() / 4000, rel=1e-4)
    assert found.meters.is_net == has_sun


@pytest.mark.parametrize(
    ("name", "watts", "kind"),
    [
        ("export.csv", USE, TOTAL),
        ("SCE export 2024-01.csv", USE, TOTAL),
        ("export.csv", OVEN, LOAD),
        ("Wohnzimmer.csv", TV + 25, LOAD),
    ],
)
def test_a_lone_column_is_judged_by_its_readings(name, watts, kind):
    recording = read_one(lines({"kWh": watts / 4000}), name)
    assert list(kinds(recording).values()) == [kind]
    assert recording.report.channels[0].grid_kwh == kwh_of(watts)


@pytest.mark.parametrize(
    "names", [("jan", "feb"), ("januar", "februar"), ("old meter", "new meter")]
)
def test_files_that_follow_one_another_are_one_total(names, tmp_path):
    for name, start in zip(names, (START, LATER), strict=True):
        (tmp_path / f"{name}.csv").write_bytes(to_bytes(lines({"kWh": USE / 4000}, start=start)))
    [recording] = read([Source(each, each.name) for each in tmp_path.iterdir()], Choices())
    assert list(kinds(recording).values()) == [TOTAL]
    assert use(recording).kwh == kwh_of(2 * USE)
    third = lines({"kWh": USE / 4000}, start=LATER + timedelta(days=20))
    assert kinds(read_one(third, "next.csv", recording.channels)) == kinds(recording)


def test_plugs_that_follow_one_another_stay_apart():
    files = {"a.csv": lines({"W": OVEN}), "b.csv": lines({"W": OVEN}, start=LATER)}
    assert kinds(read_one(files, "plugs.zip")) == {"a": LOAD, "b": LOAD}


def test_a_replaced_meter_is_one_total():
    is_old = np.arange(len(USE)) < 300
    columns = {"mains_old": np.where(is_old, USE, ""), "mains_new": np.where(is_old, "", USE)}
    recording = read_one(lines(columns | {"oven": OVEN}))
    assert kinds(recording) == {"mains_new": TOTAL, "oven": LOAD}
    assert use(recording).kwh == kwh_of(USE)


@pytest.mark.parametrize(
    ("imported", "exported", "expected"),
    [
        (IMPORT, EXPORT, {"Import": NET, "Export": NET}),
        (ZERO + 2, SUN, {"Dak generation": GENERATION}),
    ],
)
def test_homewizards_exports_are_read(imported, exported, expected):
    content = lines({"Import kWh": counter(imported), "Export kWh": counter(exported)})
    content = [each.replace(",", ";").replace(".", ",") for each in content]
    recording = read_one(content, "Dak.csv")
    assert kinds(recording) == expected
    assert abs(recording.report.channels[-1].grid_kwh) == kwh_of(exported)


def test_a_totals_counter_that_dips_has_not_exported():
    totals = counter(USE)
    totals[100:104] -= 3
    watts = stored(read_one(lines({"mains (kWh)": totals})), "mains")
    assert watts.min() >= 0
    assert watts.max() <= 2 * USE.max()
    assert watts.sum() / 15 == pytest.approx(USE[:-1].sum())


def test_a_counter_that_runs_backwards_in_the_sun_is_a_counter():
    recording = read_one(lines({"mains (kWh)": counter(USE - SUN)}))
    assert reported(recording, "mains").grid_kwh == kwh_of((USE - SUN)[:-1])


def test_the_report_names_a_plug_that_is_taken_as_off_between_its_rows(tmp_path):
    in_use = np.arange(len(USE)) % 96 < 4
    path = tmp_path / "a.csv"
    path.write_bytes(to_bytes(lines({"tv": TV, "vacuum": np.where(in_use, "900", "")})))
    assert "0 W in between: vacuum." in api.read(path).report.assumptions[-1]


def test_a_dead_total_is_unknown_and_not_zero():
    is_dead = np.arange(len(USE)) >= 4 * 96
    found = use(read_one(lines({"mains": USE * ~is_dead, "oven": OVEN})))
    assert np.nanmean(found.watts) == pytest.approx(USE[~is_dead].mean())
