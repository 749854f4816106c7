from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from analytics.associations.counts import mine
from analytics.associations.pairs.counts import PairTest, mine_pairs
from analytics.associations.pairs.shuffling import StratifiedDays, moments, p_value
from analytics.associations.pairs.table import LINKED, Pairs
from analytics.ingest import Choices, Source, read
from analytics.model.days import EVERY_DAY, DaySelection
from analytics.model.house import Role
from analytics.prepare.appending import new_house
from harness.houses import real_house
from harness.real_data import real_file
from tests.analytics.associations.hourly import (
    at_hours,
    hourly_house,
    random_house,
    strata_of,
    with_days_shuffled,
)

AT_HOME = DaySelection()


def linked(house, days=AT_HOME, **limits):
    counts = mine_pairs(house, days, mine(house, days))
    return Pairs.passing(counts, replace(LINKED, **limits)).table()


def names(table):
    return [{*pair} for pair in zip(table["first"], table["second"], strict=True)]


def first_pairs_moments(house):
    wanted = np.zeros((len(house.loads),) * 2, bool)
    wanted[0, 1] = True
    return moments(StratifiedDays.of(house, AT_HOME.mask(house)), wanted)[:, 0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_the_moments_equal_the_formulas_written_plainly(seed):
    house, expected = random_house(seed, gaps=seed % 2), np.zeros(3)
    for rows in strata_of(house):
        both = house.usage.observed[:2, rows].all(axis=0)
        on = np.ma.array(house.usage.on[:2, rows], mask=[~both, ~both])[:, both.any(axis=1)]
        if (n := on.shape[1]) > 1:
            x, y = (on - on.mean(axis=1, keepdims=True)).filled(0)
            c = x @ y.T
            third = n * (c**3).sum() / ((n - 1) * (n - 2)) if n > 2 else 0
            expected += np.trace(c), (c**2).sum() / (n - 1), third
    np.testing.assert_allclose(first_pairs_moments(house), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_the_p_value_is_that_of_a_plain_permutation_test(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(6, 20, (2, 42, 1))  # runs of three hours, some of them shared
    starts[1] = np.where(rng.random((42, 1)) < 0.15, *starts)
    x, y = (starts <= np.arange(24)) & (np.arange(24) < starts + 3)
    house, shuffles = hourly_house({"x": x, "y": y}), 20_000
    totals = np.zeros(shuffles)
    for rows in strata_of(house):
        orders = rng.permuted(np.tile(rows, (shuffles, 1)), axis=1)
        totals += (x[rows] & y[orders]).sum(axis=(1, 2))
    excess, variance, third = first_pairs_moments(house)
    assert (x & y).sum() - excess == pytest.approx(totals.mean(), abs=0.15)
    assert variance == pytest.approx(totals.var(), rel=0.04)
    plain = (totals >= (x & y).sum()).mean()
    assert p_value(excess, variance, third) == pytest.approx(plain, rel=0.1, abs=0.002)


@pytest.mark.parametrize("skew", [-1.5, -0.01, 0, 0.3, 2])
def test_the_tail_is_pearsons_third(skew):
    z = np.linspace(-4, 6, 21)
    ours = p_value(2 * z + 0.5, np.full(21, 4.0), np.full(21, 8.0 * skew))
    np.testing.assert_allclose(ours, stats.pearson3.sf(z, skew), rtol=1e-6, atol=1e-12)


def test_a_pair_that_meets_at_any_hour_is_linked_and_one_that_shares_a_clock_is_not():
    rng = np.random.default_rng(0)
    washer = np.arange(24) == rng.integers(6, 22, (84, 1))
    dryer = washer & (rng.random((84, 1)) < 0.5)
    tv, lamp = (at_hours(rng.random(84) < 0.8, 20, 21) for _ in range(2))
    house = hourly_house({"washer": washer, "dryer": dryer, "tv": tv, "lamp": lamp})
    [row] = linked(house, EVERY_DAY).itertuples()
    assert (row.first, row.second, row.hours_together) == ("dryer", "washer", dryer.sum())
    assert (row.kw_together, row.weak, row.days_observed) == (pytest.approx(0.2), False, 84)
    assert row.ratio == row.hours_together / row.hours_expected > 4


def test_chosen_hours_change_the_figures_and_the_order_but_not_the_test():
    days = np.random.default_rng(1).random((2, 70)) < 0.5
    morning, evening = at_hours(days[0], 7), at_hours(days[1], 19, 20)
    house = hourly_house({"a": morning, "b": morning + evening, "c": evening})
    all_day, two_hours = linked(house, EVERY_DAY), linked(house, EVERY_DAY, hours=(7, 19))
    assert names(all_day) == [{"b", "c"}, {"a", "b"}]
    assert all_day["main_hour"].tolist() == [19, 7]
    assert sorted(two_hours["hours_together"]) == sorted(days.sum(axis=1))
    assert set(two_hours["q_value"]) == set(all_day["q_value"])
    alone = linked(house, EVERY_DAY, hours=(7,))
    assert (names(alone), alone["size"][0]) == ([{"a", "b"}], pytest.approx(1))


def test_background_loads_and_parts_are_left_out_unless_asked_for():
    on = at_hours(np.random.default_rng(2).random(70) < 0.5, 12)
    states = dict.fromkeys(("circuit", "lamp", "fridge"), on)
    house = hourly_house(states, roles={"fridge": Role.BACKGROUND}, part_of={"lamp": "circuit"})
    assert linked(house, EVERY_DAY).empty
    assert len(linked(house, EVERY_DAY, part_of=True, background=True)) == 3


@cache
def twelve_homes():
    path = real_file("refit/twelve_homes.zip")
    recordings = read([Source(path, path.name)], Choices(timezone="Europe/London"))
    return [new_house(each.channels, each.blocks, each.timezone) for each in recordings]


def test_a_link_that_is_weak_over_the_day_is_weak_in_the_hours_when_both_are_mostly_on():
    rng = np.random.default_rng(0)
    is_home = at_hours(rng.random(364) < 0.9, 19, 20) > 0
    by_day = at_hours(np.ones(364, bool), *range(6, 18)) > 0
    states = {key: is_home | (by_day & (rng.random((364, 24)) < 0.3)) for key in ("tv", "lights")}
    house = hourly_house(states)
    counts = mine_pairs(house, EVERY_DAY, mine(house, EVERY_DAY))
    day, evening = (Pairs.passing(counts, replace(LINKED, hours=each)) for each in ((), (19, 20)))
    assert evening.size[0] == pytest.approx(1) and evening.ratio[0] < 1.15
    assert day.is_weak[0] and evening.is_weak[0]


def test_a_link_is_not_listed_at_hours_in_which_it_met_only_once():
    mornings = at_hours(np.random.default_rng(0).random(84) < 0.5, 7) > 0
    mornings[10, 19] = True
    house = hourly_house({"dryer": mornings, "tongs": mornings})
    counts = mine_pairs(house, EVERY_DAY, mine(house, EVERY_DAY))
    listed = [len(Pairs.passing(counts, replace(LINKED, hours=(each,))).x) for each in (7, 19)]
    assert listed == [1, 0]


def test_eco_1_has_its_laundry_and_its_breakfast():
    table = linked(real_house("eco/01_plugs_csv.zip"))
    assert names(table) == [{"dryer", "washing_machine"}, {"coffee_machine", "kettle"}]
    assert (table["hours_together"][0], round(table["ratio"][0], 1)) == (72, 2.6)
    assert table["weak"].tolist() == [False, True]


def test_the_twelve_refit_homes_have_links_and_lose_them_when_their_days_are_shuffled():
    assert sum(len(linked(each)) for each in twelve_homes()) >= 80
    rng = np.random.default_rng(0)
    trials = [with_days_shuffled(each, rng) for each in twelve_homes() for _ in range(10)]
    assert np.mean([len(linked(each)) > 0 for each in trials]) <= 0.07


def test_the_quick_judge_of_resamples_agrees_with_the_q_values():
    rng, once = np.random.default_rng(0), np.tri(40, k=-1, dtype=bool)
    variance = rng.uniform(0.1, 9, once.shape) * (rng.random(once.shape) < 0.9)
    third = rng.choice([-3, 0, 1, 30], once.shape) * variance**1.5
    test = PairTest(variance, variance, third, once & (rng.random(once.shape) < 0.9))
    for mean in (0, 2, 6):
        excess = rng.normal(mean, 2, once.shape) * np.sqrt(variance)
        expected = replace(test, excess=excess).q_values() <= 0.05
        assert expected.any() and np.array_equal(test.judge(0.05)(excess), expected)
