from dataclasses import replace

import numpy as np
import pytest

from analytics.flexibility.plan import EventWindow, Plan
from analytics.flexibility.replay import replay
from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from analytics.portfolio.predictability import predictability
from analytics.portfolio.recurring import recurring_rules
from analytics.portfolio.summarising import summarise
from analytics.portfolio.summary import HouseSummary, TypedRule
from benchmarks.portfolio import simulated_summary
from harness.files import four_appliances
from harness.houses import house_of
from tests.analytics.flexibility.made import history_of
from tests.analytics.simulation.imported import sample_house


def test_the_sample_house_survives_packing_with_the_default_plans_figures():
    house = sample_house()
    summary = HouseSummary.unpack(summarise(house).pack())
    impact, [days] = (
        replay(history_of(house), Plan()).impact,
        np.isfinite(summary.reduction_kw).nonzero(),
    )
    assert np.array_equal(days + summary.first_day, impact.days) and summary.days == len(days)
    assert np.array_equal(summary.reduction_kw[days], impact.reduction_kw)
    assert summary.dependable_kw == impact.dependable_kw
    assert summary.saving_a_day * len(days) == pytest.approx(impact.bills(EXAMPLE_TARIFF)[1].saving)
    assert ("washing machine", "dryer", 0) in [rule[:3] for rule in summary.rules]


def test_rules_are_kept_by_type_with_their_hours():
    summary = summarise(house_of(four_appliances()))
    assert TypedRule("TV", "light", 1 << 20 | 1 << 21, 1.0) in summary.rules
    assert summary.types == ["TV", "light", "kettle"] and summary.moved == []


def test_a_record_of_hours_has_no_figures():
    summary = summarise(house_of({"dryer": [2000] * 60 + [0] * 120}))
    assert summary.days == 0 and np.isnan([summary.mean_kw, summary.predictability]).all()


def test_predictability_equals_a_plain_loop_and_ignores_a_gap():
    watts = np.random.default_rng(0).uniform(100, 900, 50).round()
    watts[20:24] = np.nan
    error = load = 0
    for day in np.flatnonzero(~np.isnan(watts)):
        like = [watts[d] for d in range(day) if (d % 7 > 4) == (day % 7 > 4) and watts[d] > 0]
        if len(like) >= 3:
            error, load = error + abs(watts[day] - np.mean(like[-10:])), load + watts[day]
    ripple = np.tile([-1, 1], 50 * 720)  # or the meter would look frozen
    house = house_of({"heater": watts.repeat(1440) + ripple})
    assert predictability(house, EventWindow()) == (pytest.approx(1 - error / load, abs=1e-5), 40)


def test_recurring_rules_are_counted_among_houses_with_both_types():
    def house(types, *rules):
        rules = [TypedRule(*each) for each in rules]
        return replace(simulated_summary(np.random.default_rng(0)), types=types, rules=rules)

    lights = ("light", "light", 1 << 7, 0.8)
    table = recurring_rules(
        [
            house(["TV", "light", "light"], ("TV", "light", 0b111 << 19, 0.8), lights),
            house(["TV", "light", "light"], ("TV", "light", 0b11 << 20, 1.0), lights),
            house(["TV", "light"], ("TV", "light", 0b11 << 20, 0.9), ("TV", "light", 0, 0.6)),
            house(["TV", "light"]),
            house(["TV"]),
        ]
    )
    assert table.to_numpy().tolist() == [
        ["TV", "light", "Same hour", 3, 4, 0.75, 0.9, "20–22 h"],
        ["light", "light", "Same hour", 2, 2, 1, 0.8, "7–8 h"],
    ]
