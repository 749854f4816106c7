"""Pairs and routines as findings: their words, their days, and how two periods differ."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from analytics.associations.compare import REAL_CHANGES
from analytics.associations.findings import candidates
from analytics.associations.joint_use import JointUse
from analytics.associations.pairs.compare import compare_pairs
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.pairs.evidence import joint_evidence, kw_range
from analytics.associations.pairs.table import LINKED, Pairs
from analytics.associations.presets import PRESETS
from analytics.associations.rules import mine
from analytics.model.days import EVERY_DAY
from tests.analytics.associations.hourly import MONDAY, at_hours, hourly_house, random_house

HALF = 112
HALVES = (
    replace(EVERY_DAY, end=MONDAY + timedelta(HALF - 1)),
    replace(EVERY_DAY, start=MONDAY + timedelta(HALF)),
)


def counted(house, days=EVERY_DAY):
    return mine_pairs(house, days, mine(house, days))


def compared(states, **limits):
    house = hourly_house(states)
    counts = [counted(house, each) for each in HALVES]
    return compare_pairs(house, HALVES, counts, replace(LINKED, **limits))


def daily(rng, before, after):
    return rng.random(2 * HALF) < np.repeat([before, after], HALF)


def test_a_sentence_has_the_ratio_its_counts_the_hours_and_the_power():
    nights = at_hours(np.arange(56) % 2, 23, 0, 1)
    [use] = JointUse.of_pairs(
        Pairs.passing(counted(hourly_house({"a": nights, "b": nights})), LINKED)
    )
    assert use.sentence(["TV", "Lamp"]) == (
        "TV and Lamp are on together 2.0 times as often as by chance: 84 hours against 42, "
        "mostly 0–2 h. They draw 0.20 kW."
    )
    late = replace(use, by_hour=np.bincount([23] * 5 + [0] * 3 + [12] * 2))
    assert late.when() == "mostly 23–1 h"
    assert replace(use, by_hour=np.ones(24, int)).when() == "at any hour"

    chain = replace(use, members=tuple("abc"), delays=(40, 150), is_chain=True, kw=np.nan)
    names = ["Washer", "Dryer", "Iron"]
    assert chain.sentence(names).startswith("Washer, then Dryer, then Iron run in turn 2.0 times")
    assert chain.sentence(names).endswith("84 runs against 42, mostly 0–2 h.")
    assert chain.order(names) == "Washer first, Dryer 40 min later, Iron 2.5 h later"


@pytest.mark.parametrize("seed", range(5))
def test_the_calendar_and_the_history_agree_with_the_pairs_table(seed):
    house = random_house(seed, days=90)
    table = Pairs.passing(counted(house), replace(LINKED, max_q=1)).table()
    assert len(table)
    for row in table.itertuples():
        found = joint_evidence(house, EVERY_DAY, (row.first, row.second))
        assert (found.calendar.outcome == "held").sum() == row.days_together
        assert found.over_time.antecedent.sum() == row.days_observed
        assert (found.history.status, str(found.history.last_day)) == (row.status, row.last_day)


def test_each_days_outcome_and_the_range_of_power():
    a, b = at_hours([1, 1, 1, 0, np.nan], 7), at_hours([1, 0, 0, 0, 1], 7)
    b[1, 20] = 1
    house = hourly_house({"a": a, "b": b})
    outcomes = ["held", "failed", "consequent only", "neither on", "not observed"]
    assert joint_evidence(house, EVERY_DAY, "ab").calendar.outcome.tolist() == outcomes
    chain = joint_evidence(house, EVERY_DAY, "ab", np.array([house.usage.days[1]]))
    assert chain.calendar.outcome.tolist()[:2] == ["failed", "held"]
    assert kw_range(house, EVERY_DAY, "ab") == pytest.approx((0.2, 0.2))
    assert kw_range(house, EVERY_DAY, "ab", [20]) is None
    inside = hourly_house({"a": a, "b": b}, part_of={"a": "b"})
    assert kw_range(inside, EVERY_DAY, "ab") == pytest.approx((0.1, 0.1))


@pytest.mark.parametrize(
    ("used", "follows", "alone", "change"),
    [
        ((0.4, 0.4), (0, 0.9), (0.2, 0.2), "appeared"),
        ((0.4, 0.4), (0.9, 0), (0.2, 0.2), "went"),
        ((0.5, 0.5), (0.5, 1), (0.02, 0.02), "stronger"),
        ((0.2, 0.6), (1, 1), (0, 0), "more often"),  # Its ratio falls, but they are never apart.
        ((0.4, 0.4), (0.8, 0.8), (0.1, 0.1), "same"),
    ],
)
def test_a_planted_change_is_named(used, follows, alone, change):
    rng = np.random.default_rng(1)
    first = daily(rng, *used)
    second = first & daily(rng, *follows) | daily(rng, *alone)
    states = {"a": at_hours(first, 19, 20), "b": at_hours(second, 19, 20)}
    [row] = compared(states).itertuples()
    assert row.change == change
    assert row.days_together_after == (first & second)[HALF:].sum()
    assert row.hours_together_after == 2 * row.days_together_after
    beyond = row.hours_together_after - row.hours_expected_after
    room = (row.hours_either_after + row.hours_together_after) / 2 - row.hours_expected_after
    assert row.agreement_after == pytest.approx(beyond / room, abs=1e-5)
    assert compared(states, hours=(7,)).empty


def test_long_evenings_make_no_more_changes_than_short_ones():
    """Counted as independent, twelve hours a day would show a change in about half the trials."""
    changes = 0
    for rng in map(np.random.default_rng, range(60)):
        first = daily(rng, 0.4, 0.4)
        second = first & daily(rng, 0.6, 0.6) | daily(rng, 0.2, 0.2)
        states = {"a": at_hours(first, *range(12)), "b": at_hours(second, *range(12))}
        changes += compared(states).change.isin(REAL_CHANGES).sum()
    assert changes <= 6


@pytest.mark.parametrize(
    ("times", "days", "is_offered"), [(1, 6, 0), (4, 6, 1), (4, 60, 0), (5, 60, 1)]
)
def test_a_few_meetings_are_no_near_miss(times, days, is_offered):
    met = at_hours(np.arange(days) < times, 7)
    strict = replace(PRESETS["default"].limits, min_days=6)
    assert (
        len(candidates(mine(hourly_house({"a": met, "b": met}), EVERY_DAY), strict)) == is_offered
    )
