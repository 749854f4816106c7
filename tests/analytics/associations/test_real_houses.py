"""Figures from separate implementations and the associations paper's tables, on public data."""

from functools import cache

import pytest

from analytics.associations.clusters import cluster
from analytics.associations.findings import candidates
from analytics.associations.presets import PRESETS, Limits
from analytics.associations.rules import mine, rule_table, too_short
from harness.houses import away_days, real_house
from tests.analytics.associations.hourly import row_of

DEFAULT, PAPER = PRESETS["default"], PRESETS["paper"]
HOUSE_1, HOUSE_3 = "ukdale/house_1_month.csv.gz", "ukdale/house_3_hourly_states.csv"
ECO_2 = "eco/02_plugs_csv.zip"


@cache
def paper_house(name):
    return real_house(name, "Etc/GMT-2", PAPER.threshold_w)


def rules_of(house, preset):
    return rule_table(mine(house, preset.days), preset.limits)


@pytest.mark.parametrize(
    ("name", "rule", "days", "measures"),
    [
        (HOUSE_1, ("amp_livingroom", "tv", 21), (21, 22, 31), (0.9545, 0.3260, 0.9121)),
        (HOUSE_1, ("tv", "amp_livingroom", 22), (26, 26, 31), (1, 0.5900, 1)),
        (HOUSE_1, ("kitchen_lights", "tv", 23), (23, 25, 31), (0.92, 0.4636, 0.8839)),
        (HOUSE_3, ("electric_heater", "laptop", 2), (3, 5, 39), (0.6, 0.1029, 1)),
        (HOUSE_3, ("electric_heater", "laptop", 9), (5, 8, 39), (0.625, 0.1663, 1)),
    ],
)
def test_the_papers_rules(name, rule, days, measures):
    row = row_of(rules_of(paper_house(name), PAPER), *rule)
    assert (row.days_together, row.days_antecedent, row.days_observed) == days
    assert (row.confidence, row.ftu, row.utility_confidence) == pytest.approx(measures, abs=5e-5)


@pytest.mark.parametrize(("hour", "last_day"), [(2, "2013-03-26"), (9, "2013-04-03")])
def test_the_papers_exhibition_periods(hour, last_day):
    row = row_of(rules_of(paper_house(HOUSE_3), PAPER), "electric_heater", "laptop", hour)
    assert (row.first_day, row.last_day) == ("2013-03-12", last_day)


def test_the_number_of_rules_in_house_1():
    assert len(rules_of(paper_house(HOUSE_1), PAPER)) == 1266


def test_the_papers_clusters():
    tree = cluster(paper_house(HOUSE_3), PAPER.days, PAPER.measure, PAPER.linkage)
    assert [each.height for each in tree.merges] == pytest.approx([0.682, 1.918, 4.238], abs=5e-4)
    low, high = (sorted(sorted(each.members) for each in tree.cut(at).clusters) for at in (1, 2))
    assert low == [["electric_heater", "kettle"], ["laptop"], ["projector"]]
    assert high == [["electric_heater", "kettle", "projector"], ["laptop"]]


def test_the_standard_clusters_of_smart_b():
    house = real_house("smartstar/HomeB-meter1_2014.csv.gz", "America/New_York")
    cut = cluster(house, DEFAULT.days, DEFAULT.measure, DEFAULT.linkage).suggested_cut()
    found = [sorted(each.members) for each in cut.clusters]
    for members in (["ac", "furnace"], ["dryer_egauge", "washer"], ["panel_gfi_central_vac"]):
        assert members in found


def test_the_lamp_and_tv_of_eco_2():
    row = row_of(rules_of(real_house(ECO_2, threshold_w=10), DEFAULT), "lamp", "tv", 21)
    assert (row.days_together, row.days_antecedent, row.days_observed) == (119, 122, 214)
    assert row.lift == pytest.approx(1.1162, abs=5e-5)
    assert row.q_value == pytest.approx(5e-5, rel=0.2)


def test_the_away_days_of_eco_2():
    assert len(away_days(real_house(ECO_2))) == 12


@pytest.mark.parametrize(
    ("name", "timezone", "fewest", "most"),
    [
        (HOUSE_1, "Europe/London", 120, 180),
        ("ukdale/house_2_month.zip", None, 45, 75),
        ("ukdale/house_4_month.csv.gz", "Europe/London", 0, 5),
        ("eco/01_plugs_csv.zip", None, 0, 5),
        ("exports/8C9E94-Barn-15MIN.csv", None, 0, 5),
    ],
)
def test_the_number_of_default_rules(name, timezone, fewest, most):
    counts = mine(real_house(name, timezone), DEFAULT.days)
    assert fewest <= len(rule_table(counts, DEFAULT.limits)) <= most
    assert len(candidates(counts, DEFAULT.limits))


@pytest.mark.parametrize("name", ["ukdale/house_1_raw_7h.zip", "refit/House_2.csv"])
def test_records_too_short_for_rules(name):
    house = real_house(name)
    assert "too short" in too_short(house, Limits())
    assert rule_table(mine(house, PAPER.days), Limits()).empty
