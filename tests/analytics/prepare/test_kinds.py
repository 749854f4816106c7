from dataclasses import replace

import numpy as np
import pytest

from analytics.describe.energy import own_kwh
from analytics.errors import InputError
from analytics.ingest import Choices, Source, read
from analytics.model.channels import Kind
from analytics.model.days import load_rows
from analytics.model.house import Role
from analytics.prepare.editing import Edits, apply_edits
from harness.files import write_table
from harness.houses import MONDAY, house_of

MINUTE = np.arange(3 * 1440)
CUT = (MINUTE < 2000) | (MINUTE >= 2100)
TV, USE = 100.0 * (MINUTE % 1440 > 1200), (200 + MINUTE % 3) * CUT
OUTAGES = ((MONDAY + 2000, MONDAY + 2100),)


def test_reading_a_file_decides_each_channels_kind(tmp_path):
    path = write_table(tmp_path / "a.csv", {"mains": USE, "solar": USE, "solar pump": TV})
    [recording] = read([Source(path, path.name)], Choices())
    assert [each.kind for each in recording.channels] == ["total", "generation", "load"]


@pytest.mark.parametrize(
    ("kind", "outages"), [("total", OUTAGES), ("net_total", OUTAGES), ("generation", ())]
)
def test_the_kind_and_not_the_name_says_what_shows_outages(kind, outages):
    house = house_of({"solar": USE, "tv": TV}, facts={"solar": {"kind": kind}})
    assert (house["solar"].role, house.outages) == (Role.MAINS, outages)


@pytest.mark.parametrize(
    ("name", "kind", "outages"), [("shed", Kind.TOTAL, OUTAGES), ("solar", Kind.GENERATION, ())]
)
def test_a_load_that_is_made_mains_gets_its_kind_from_its_name(name, kind, outages):
    house = apply_edits(house_of({name: USE, "tv": TV}), Edits(roles={name: Role.MAINS}))
    assert (house[name].kind, house.outages) == (kind, outages)
    assert apply_edits(house, Edits(roles={name: None}))[name].kind is Kind.LOAD


def test_a_total_that_is_made_an_appliance_is_a_load():
    house = house_of({"mains": USE, "tv": TV}, facts={"mains": {"kind": "total"}})
    house = apply_edits(house, Edits(roles={"mains": Role.APPLIANCE}))
    assert (house.top_level_keys, house.outages) == (("mains", "tv"), ())


def test_a_temperature_is_never_mined_summed_or_taken_for_mains():
    facts = {"mains": {"kind": "total"}, "outside": {"kind": "temperature", "step": 60}}
    house = house_of({"mains": USE, "tv": TV, "outside": 20 + MINUTE // 60 % 9}, facts=facts)
    assert (load_rows(house), house.top_level_keys, house.readings.mains) == (
        [1],
        ("tv",),
        ("mains",),
    )
    assert (house.outages, house.step, own_kwh(house)[2]) == (OUTAGES, 1, 0)
    assert not house.usage.energy_wh[2].any()
    assert replace(house["outside"], role=Role.APPLIANCE).kind is Kind.TEMPERATURE
    with pytest.raises(InputError, match="is a temperature"):
        apply_edits(house, Edits(roles={"outside": Role.MAINS}))
