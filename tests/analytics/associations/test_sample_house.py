"""What the simulated house's rules and clusters lead an analyst to."""

import pytest

from analytics.associations.clusters import cluster
from analytics.associations.findings import main_findings
from analytics.associations.folding import folded_table
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import mine
from analytics.ingest import Choices, Source, read
from analytics.prepare import new_house
from analytics.simulation import SAMPLE_TIMEZONE, write_sample
from tests.analytics.associations.hourly import pairs_of

DEFAULT = PRESETS["default"]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.parquet"
    write_sample(path)
    [recording] = read([Source(path, path.name)], Choices(timezone=SAMPLE_TIMEZONE))
    return new_house(recording.channels, recording.blocks, recording.timezone)


def test_only_the_ended_habit_is_expired(house):
    table = folded_table(mine(house, DEFAULT.days), DEFAULT.limits)
    expired = pairs_of(table[table.status == Status.EXPIRED])
    assert expired == {("treadmill", "fan"), ("fan", "treadmill")}


def test_the_main_findings_are_of_different_habits(house):
    found = main_findings(mine(house, DEFAULT.days), DEFAULT.limits, most=4)
    told = {key for each in found for key in (each.antecedent, each.consequent)}
    assert len(told) == 8
    assert {"tv", "amplifier", "kettle"} <= told


def test_the_suggested_cut_finds_breakfast(house):
    clusters = cluster(house, DEFAULT.days, "together").suggested_cut().clusters
    assert {"kettle", "toaster", "coffee_machine"} in [set(each.members) for each in clusters]
