"""What the simulated house's rules and clusters lead an analyst to."""

from analytics.analyses.routines import all_routines
from analytics.analyses.subject import Subject
from analytics.associations.clusters import cluster
from analytics.associations.findings import main_findings
from analytics.associations.folding import folded_table
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import mine
from tests.analytics.associations.hourly import pairs_of
from tests.analytics.simulation.imported import sample_house

DEFAULT = PRESETS["default"]


def test_only_the_ended_habit_is_expired():
    table = folded_table(mine(sample_house(), DEFAULT.days), DEFAULT.limits)
    expired = pairs_of(table[table.status == Status.EXPIRED])
    assert expired == {("treadmill", "fan"), ("fan", "treadmill")}


def test_the_main_findings_are_of_different_habits():
    found = main_findings(mine(sample_house(), DEFAULT.days), DEFAULT.limits, most=4)
    told = {key for each in found for key in (each.antecedent, each.consequent)}
    assert len(told) == 8
    assert {"tv", "amplifier", "kettle"} <= told


def test_the_suggested_cut_finds_breakfast():
    clusters = cluster(sample_house(), DEFAULT.days, DEFAULT.measure).suggested_cut().clusters
    assert {"kettle", "toaster", "coffee_machine"} in [set(each.members) for each in clusters]


def test_breakfast_is_a_routine_and_what_only_follows_the_tv_is_not():
    [found] = all_routines(Subject(sample_house(), {}), DEFAULT.days)
    assert {*found.members} == {"kettle", "toaster", "coffee_machine"}
    assert 7 in found.usual_hours
