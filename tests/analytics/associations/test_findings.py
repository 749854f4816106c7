from dataclasses import replace

import numpy as np
import pytest

from analytics.associations.findings import candidates, main_findings
from analytics.associations.folding import folded_table, pair_map
from analytics.associations.presets import PRESETS, Limits
from analytics.associations.rules import mine, rule_table
from analytics.model.days import EVERY_DAY
from tests.analytics.associations.hourly import (
    at_hours,
    hourly_house,
    pairs_of,
    random_house,
    row_of,
)

DEFAULT = PRESETS["default"].limits


@pytest.fixture(scope="module")
def home():
    """A TV corner of four for three hours, and a toaster that is only used with the kettle."""
    evening, tea, toast = np.random.default_rng(0).random((3, 200)) < [[0.5], [0.6], [0.6]]
    corner = dict.fromkeys(["tv", "amp", "box", "lamp"], at_hours(evening, 22, 23, 0))
    kitchen = {"kettle": at_hours(tea, 7, 8), "toaster": at_hours(tea & toast, 7, 8)}
    return mine(hourly_house(corner | kitchen), EVERY_DAY)


def test_findings_tell_each_pair_once_and_reach_past_the_strongest_corner(home):
    found = main_findings(home, DEFAULT, most=99)
    assert len(found) == len({frozenset((each.antecedent, each.consequent)) for each in found}) == 7
    assert (found[0].slots, found[0].both_ways) == ((0, 22, 23), True)
    [toast] = [each for each in found[:3] if each.consequent == "kettle"]
    assert (toast.antecedent, toast.consequent, toast.both_ways) == ("toaster", "kettle", False)
    days = row_of(rule_table(home, DEFAULT), "toaster", "kettle", 7).days_together
    assert (toast.slot, toast.days_together, toast.days_antecedent) == (7, days, days)


def test_a_pooled_finding_counts_hours():
    house = hourly_house(dict.fromkeys("xy", at_hours([1, 0, 0, 0, 0, 0, 0] * 2, 8, 9)))
    [finding] = main_findings(mine(house, EVERY_DAY, "weekday"), Limits())
    assert (finding.slot, finding.days_together, finding.days_antecedent) == (1, 4, 4)


def test_two_that_are_on_every_evening_are_a_candidate():
    counts = mine(hourly_house(dict.fromkeys("xy", at_hours([1] * 30, 20))), EVERY_DAY)
    assert candidates(counts, DEFAULT)[["hour", "days_together", "lift"]].values.tolist() == [
        [20, 30, 1]
    ]


def test_candidates_say_why_they_fail():
    x, y = [1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 1, 0]
    states = {"x": at_hours(x, 8, 9), "y": at_hours(y, 8, 9), "always": np.ones((6, 24))}
    counts = mine(hourly_house(states), EVERY_DAY)
    assert rule_table(counts, DEFAULT).empty
    assert candidates(counts, DEFAULT)[["antecedent", "consequent", "reason"]].values.tolist() == [
        [
            "x",
            "y",
            "together only 3 of the 5 times needed; could be chance: q-value of 1 is over 0.05",
        ]
    ]
    assert candidates(counts, replace(DEFAULT, slots=(12,))).empty
    assert candidates(counts, Limits()).empty


def test_hours_fold_past_midnight(home):
    row = row_of(folded_table(home, DEFAULT), "tv", "amp")
    assert (row.when, row.rules, row.min_confidence, row.max_confidence) == ("22–1 h", 3, 1, 1)


def test_folds_and_the_map_agree_with_the_table():
    counts, limits = mine(random_house(0, 130), EVERY_DAY), Limits(min_confidence=0.5)
    table, folded = rule_table(counts, limits), folded_table(counts, limits)
    assert pairs_of(folded) == pairs_of(table)
    assert folded.strength.is_monotonic_decreasing
    for pair, rules in table.groupby(["antecedent", "consequent"]):
        row = row_of(folded, *pair)
        assert (row.rules, row.hour) == (len(rules), rules.hour.iloc[0])
        assert (row.min_lift, row.max_lift) == (rules.lift.min(), rules.lift.max())
        assert (row.first_day, row.last_day) == (rules.first_day.min(), rules.last_day.max())
        assert row.energy_kwh == pytest.approx(rules.energy_kwh.sum())

    drawn = pair_map(counts, limits, "lift", most=3)
    told = main_findings(counts, limits, most=3)
    assert drawn.pairs[0] == (folded.antecedent[0], folded.consequent[0])
    assert {(each.antecedent, each.consequent) for each in told} <= set(drawn.pairs)
    assert len(drawn.pairs) == min(3, len(folded))
    every = pair_map(counts, limits, most=len(folded)).pairs
    assert sorted(every) == sorted(zip(folded.antecedent, folded.consequent, strict=True))
    assert drawn.all_pairs == len(folded)
    lifts = table.pivot(index=["antecedent", "consequent"], columns="hour", values="lift")
    np.testing.assert_array_equal(drawn.values, lifts.reindex(list(drawn.pairs), columns=range(24)))


def test_no_rules_give_empty_views(home):
    none = Limits(min_lift=99)
    assert main_findings(home, none) == ()
    assert folded_table(home, none).empty
    assert pair_map(home, none).values.shape == (0, 24)
