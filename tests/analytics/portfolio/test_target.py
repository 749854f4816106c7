from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from analytics.portfolio.target import select
from benchmarks.portfolio import FIRST_DAY, simulated_summary


def house(kw, first_day=FIRST_DAY):
    kw = np.array(kw, float)
    blank = simulated_summary(np.random.default_rng(0))
    return replace(blank, first_day=first_day, reduction_kw=kw, mean_kw=np.nanmean(kw))


def by_day(summary):
    days = enumerate(summary.reduction_kw.tolist(), summary.first_day)
    return {day: kw for day, kw in days if not np.isnan(kw)}


def plain_level(houses, fewest_days):
    shared = set.intersection(*map(set, houses))
    if len(shared) < fewest_days:
        return -1
    return np.percentile([sum(each[day] for each in houses) for day in shared], 10, method="lower")


def brute_force(houses, fewest_days, largest):
    """The highest dependable kW for each size of set."""
    days = list(map(by_day, houses))
    return {
        size: max(plain_level(each, fewest_days) for each in combinations(days, size))
        for size in range(1, largest + 1)
    }


@pytest.mark.parametrize("seed", range(12))
def test_small_cases_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    houses = [simulated_summary(rng, 70, late=45) for _ in range(7)]
    best = brute_force(houses, 28, 7)
    for target in (0.2, 1, 2, 50):
        found = select(houses, target)
        sizes = [size for size, level in best.items() if level >= target]
        assert found.is_proven and found.is_reached == bool(sizes)
        if sizes:
            assert len(found.houses) == sizes[0]
        assert found.dependable_kw == pytest.approx(best[sizes[0]] if sizes else max(best.values()))


def test_among_more_houses_the_set_is_sound_and_nearly_always_the_smallest():
    extra = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        houses = [simulated_summary(rng, 60, late=25) for _ in range(16)]
        for size, level in brute_force(houses, 28, 3).items():
            found = select(houses, 0.98 * level)
            chosen = [by_day(houses[at]) for at in found.houses]
            assert found.dependable_kw == pytest.approx(plain_level(chosen, 28))
            assert found.is_reached and not found.is_proven
            extra.append(len(found.houses) - size)
    assert max(extra) <= 1 and np.mean(np.array(extra) > 0) <= 0.15


def test_a_large_set_reaches_its_target_and_can_spare_no_house():
    rng = np.random.default_rng(1)
    houses = [simulated_summary(rng) for _ in range(200)]
    found = select(houses, 25)
    chosen = [by_day(houses[at]) for at in found.houses]
    assert len(set(found.houses)) == len(chosen) > 12 and plain_level(chosen, 28) >= 25
    assert all(plain_level(rest, 28) < 25 for rest in combinations(chosen, len(chosen) - 1))


def test_houses_that_are_undependable_alone_cover_for_each_other():
    found = select([house([2, 0] * 20), house([0.4] * 40), house([0, 2] * 20)], 2)
    assert (found.houses, found.dependable_kw, len(found.days)) == ((0, 2), 2, 40)


@pytest.mark.parametrize("copies", [1, 10])
def test_houses_of_other_years_are_never_added_and_are_named(copies):
    old, new = house([1.5] * 400, FIRST_DAY - 4000), house([2] * 40)
    found = select([old] * copies + [new] * copies, 3 * copies)
    assert not found.is_reached and found.dependable_kw == 2 * copies
    assert found.apart == tuple(range(copies))


def test_a_large_house_with_a_short_record_does_not_shut_the_others_out():
    others = [house([1] * 100, FIRST_DAY + 10 * (at > 1)) for at in range(15)]
    found = select([house([5] * 30), *others], 12)
    assert found.is_reached and len(found.houses) == 12


def test_nothing_is_chosen_from_too_few_days_or_no_load():
    found = select([house([1] * 27), house([0] * 50)], 1)
    assert (found.houses, found.apart, found.is_reached) == ((), (0,), False)
    assert select([], 1).houses == ()
    assert select([house([1] * 27)], 1, fewest_days=27).is_reached
