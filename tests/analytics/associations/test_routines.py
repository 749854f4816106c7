import json
import pickle
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.pairs import PairsSettings, pair_counts
from analytics.analyses.routines import all_routines
from analytics.associations.activations import Activity
from analytics.associations.pairs.shuffling import StratifiedDays
from analytics.associations.pairs.table import LINKED, Pairs
from analytics.associations.presets import Status
from analytics.associations.routines.evidence import routine_evidence
from analytics.associations.routines.parts import Contrast
from analytics.associations.routines.table import pairs_left, passing, routine_table
from analytics.model.days import EVERY_DAY, DaySelection
from analytics.model.house import Role
from harness.houses import real_house
from tests.analytics.associations.hourly import at_hours, random_house, strata_of
from tests.analytics.associations.planting import (
    found_in,
    running,
    sets_in,
    subject_of,
    subject_with,
    with_days_shuffled,
)

DAYS = 168
CORNER = ("tv", "amp", "lamp")


def on_some_days(rng, share, *hours, days=DAYS):
    return at_hours(rng.random(days) < share, *hours) > 0


def tv_corner(seed, members=CORNER, alone=0.03):
    """On 4 evenings in 10, and each at any hour by itself."""
    rng = np.random.default_rng(seed)
    evenings = on_some_days(rng, 0.4, 19, 20)
    return {key: evenings | (rng.random((DAYS, 24)) < alone) for key in members}, rng


def laundry(seed, share=0.4, latest=900):
    """The dryer starts about 130 minutes after the washer, and the iron 90 after that."""
    rng = np.random.default_rng(seed)
    washes, days = rng.integers(420, latest, DAYS), rng.random(DAYS) < share
    dries, irons = (washes + after + rng.integers(-5, 6, DAYS) for after in (130, 220))
    return {
        "iron": running(irons, 30, days),
        "washer": running(washes, 90, days),
        "dryer": running(dries, 60, days),
    }, rng


def hourly(states):
    return {key: on.reshape(-1, 24, 60).any(axis=2) for key, on in states.items()}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("members", [CORNER, (*CORNER, "console", "subwoofer")])
def test_a_planted_routine_is_found_whole_and_no_bystander_joins(seed, members):
    states, rng = tv_corner(seed, members)
    states["hall"] = on_some_days(rng, 0.85, 18, 19, 20, 21)
    states["aerial"] = states["tv"] & (rng.random((DAYS, 24)) < 0.7)
    assert sets_in(states) == {frozenset(members)}


@pytest.mark.parametrize("seed", range(3))
def test_a_bystander_that_follows_one_member_only_in_the_evening_does_not_join(seed):
    states, rng = tv_corner(seed, alone=0)
    states["tv"] |= on_some_days(rng, 0.5, 19, 20) | on_some_days(rng, 0.5, 7, 8, 9)
    states["aerial"] = states["tv"] & on_some_days(rng, 0.8, 19, 20)
    assert sets_in(states) == {frozenset(CORNER)}


def test_a_routine_that_each_member_sometimes_misses_is_mostly_found_in_four_months():
    def found(seed):
        rng = np.random.default_rng(seed)
        evenings = on_some_days(rng, 0.4, 19, 20, days=112)
        joins, alone = (
            {key: on_some_days(rng, share, 19, 20, days=112) for key in CORNER}
            for share in (0.85, 0.15)
        )
        states = {key: (evenings & joins[key]) | alone[key] for key in CORNER}
        return sets_in(states | {"hall": on_some_days(rng, 0.85, 18, 19, 20, 21, days=112)})

    assert sum(found(seed) == {frozenset(CORNER)} for seed in range(20)) >= 14


def test_two_appliances_that_each_follow_a_third_are_seldom_taken_for_a_routine():
    def found(seed):
        rng = np.random.default_rng(seed)
        tv = on_some_days(rng, 0.5, 19, 20)
        return sets_in(
            {"tv": tv}
            | {
                key: (tv & on_some_days(rng, 0.65, 19, 20)) | on_some_days(rng, 0.1, 19, 20)
                for key in ("console", "lamp")
            }
        )

    assert sum(bool(found(seed)) for seed in range(40)) <= 3


@pytest.mark.parametrize(("home", "rate"), [(0.5, 0.3), (0.7, 0.5), (0.8, 0.7)])
def test_somebody_being_at_home_links_pairs_and_makes_no_routine(home, rate):
    rng = np.random.default_rng(0)
    is_home = on_some_days(rng, home, *range(8, 23))
    subject = subject_of({key: is_home & (rng.random((DAYS, 24)) < rate) for key in "abcde"})
    assert len(Pairs.passing(pair_counts(subject, EVERY_DAY), LINKED).x) == 10
    assert not all_routines(subject, EVERY_DAY)


def test_three_pairs_that_never_meet_are_no_routine():
    rng = np.random.default_rng(0)
    ab, bc, ac = (on_some_days(rng, 0.4, hour) for hour in (7, 12, 19))
    assert not sets_in({"a": ab | ac, "b": ab | bc, "c": bc | ac})


def test_background_loads_and_a_channels_own_part_take_no_part():
    states, _ = tv_corner(0, (*CORNER, "fridge", "socket"))
    [found] = sets_in(states, roles={"fridge": Role.BACKGROUND}, part_of={"tv": "socket"})
    assert found in ({*CORNER}, {"socket", "amp", "lamp"})
    assert not sets_in(laundry(0)[0], part_of={"iron": "washer"})
    assert not sets_in(laundry(0)[0], roles={"dryer": Role.BACKGROUND})


def test_one_corner_is_one_routine_and_an_appliance_may_have_two():
    states, rng = tv_corner(0, alone=0)
    # Each joins the corner on most of its evenings, whatever the other does.
    states |= {key: states["tv"] & on_some_days(rng, 0.8, 19, 20) for key in ("console", "player")}
    breakfast = on_some_days(rng, 0.5, 7)
    states |= {"kettle": breakfast, "toaster": breakfast, "lamp": states["lamp"] | breakfast}
    first, second = sorted(sets_in(states), key=len)
    assert first == {"kettle", "toaster", "lamp"}
    assert second in ({*CORNER, "console"}, {*CORNER, "player"})


def plainly(states, strata, rng):
    """Every subset is tried, each member by real shuffles, and each part by plain shares."""

    def all_on(keys):
        return np.all([states[key] for key in keys], axis=0)

    def holds(key, rest):
        own, others = states[key], all_on(rest)
        shuffled = sum(
            (own[rng.permuted(np.tile(rows, (200, 1)), axis=1)] & others[rows]).sum(axis=(1, 2))
            for rows in strata
        )
        parts = (all_on(each) for size in range(1, len(rest)) for each in combinations(rest, size))
        alone = [part & ~others for part in parts]
        needs_all = all(
            own[others].mean() - own[each].mean() > 0.25 for each in alone if each.any()
        )
        return shuffled.max() < (own & others).sum() and needs_all, shuffled.mean()

    found = {}
    for size in range(len(states), 2, -1):
        for keys in map(frozenset, combinations(states, size)):
            if all_on(keys).any(axis=1).sum() >= 5 and not any(
                len(keys & each) > 1 for each in found
            ):
                passed, expected = zip(*(holds(key, keys - {key}) for key in keys), strict=True)
                if all(passed):
                    found[keys] = all_on(keys).sum(), pytest.approx(max(expected), rel=0.03)
    return found


@pytest.mark.parametrize("seed", range(6))
def test_routines_equal_those_of_a_plain_search(seed):
    states, rng = tv_corner(seed, "abcd"[: 2 + seed % 3], alone=0.05)
    states["e"] = on_some_days(rng, 0.8, 19, 20)
    states["f"] = states["a"] & (rng.random((DAYS, 24)) < 0.7)
    subject = subject_of(states)
    found = all_routines(subject, DaySelection())
    ours = {frozenset(each.members): (each.times, each.times_expected) for each in found}
    assert ours == plainly(states, strata_of(subject.house), rng)
    assert len(ours) == (seed % 3 > 0)


@pytest.mark.parametrize("seed", range(4))
def test_a_contrast_is_a_sum_of_two_by_two_tables(seed):
    house = random_house(seed, days=40)
    x, y, part = house.usage.on[:3]
    sums = np.zeros(3)
    for rows in strata_of(house):
        for hour in range(24):
            a, b = (each[rows, hour][part[rows, hour]].astype(float) for each in (x, y))
            if (n := len(a)) > 1:
                sums += (
                    n * np.cov(a, b, ddof=0)[0, 1],
                    n**2 * a.var() * b.var() / (n - 1),
                    n * b.var(),
                )
    days = StratifiedDays.of(house, DaySelection().mask(house))
    found = Contrast.like_for_like(days, *days.on[:3])
    assert (found.excess, found.variance, found.weight) == pytest.approx(tuple(sums))


def test_a_routine_has_what_its_sentence_needs_and_stands_for_its_pairs():
    states, rng = tv_corner(0, alone=0)
    evenings = states["tv"][:, 19].sum()
    states |= dict.fromkeys(("kettle", "toaster"), on_some_days(rng, 0.5, 7))
    subject = subject_of(states)
    [routine] = pickle.loads(pickle.dumps(all_routines(subject, EVERY_DAY)))
    assert (routine.times, routine.kw) == (2 * evenings, pytest.approx(0.3))
    assert (len(routine.days_together), routine.days_observed) == (evenings, DAYS)
    assert (routine.usual_hours, routine.delays, routine.status) == ((19, 20), (), Status.STEADY)
    pairs = Pairs.passing(pair_counts(subject, EVERY_DAY), LINKED)
    # The same hours and size as each of its pairs, with three loads in place of two.
    assert routine.strength == pytest.approx(1.5 * pairs.strength[0])
    assert pairs_left(pairs, [routine]).table()["first"].tolist() == ["kettle"]

    evidence = routine_evidence(routine.at((19,)))
    np.testing.assert_array_equal(evidence.is_active, states["tv"])
    assert evidence.calendar["times"].tolist() == states["tv"].sum(axis=1).tolist()
    assert evidence.calendar["day"][0] == "2024-01-01"
    assert evidence.by_hour["expected"].sum() == pytest.approx(pairs.expected[0])
    assert evidence.members["member"].tolist() == list(CORNER)
    assert evidence.members["expected"].tolist() == pytest.approx([pairs.expected[0]] * 3)


def test_a_routine_that_stopped_has_expired():
    states, _ = tv_corner(0, alone=0)
    states["amp"][-30:] = False
    assert found_in(states)[0].status is Status.EXPIRED


@pytest.mark.parametrize(
    ("limits", "shown"),
    [
        ({"hours": (20, 21)}, True),
        ({"hours": (7,)}, False),
        ({"involving": ("amp", "other")}, True),
        ({"involving": ("other",)}, False),
        ({"among": (*CORNER, "other")}, True),
        ({"among": ("tv", "amp")}, False),
        ({"antecedents": ("lamp",), "consequents": ("tv",)}, True),
        ({"statuses": (Status.NEW,)}, False),
        ({"min_kw": 0.25}, True),
        ({"min_kw": 0.35}, False),
        ({"min_ratio": 5}, False),
        ({"max_q": 0}, False),
    ],
)
def test_the_pairs_limits_apply(limits, shown):
    found = found_in(tv_corner(0, alone=0)[0])
    assert len(passing(found, replace(LINKED, **limits))) == shown


def test_a_routine_is_not_listed_at_hours_in_which_it_happened_only_once():
    states, _ = tv_corner(0, alone=0)
    for each in states.values():
        each[10, 7] = True
    assert not passing(found_in(states), replace(LINKED, hours=(7,)))


def test_the_analysis_gives_names_and_the_figures_of_the_chosen_hours():
    states, _ = tv_corner(0, alone=0)
    table = ANALYSES["routines"].frame(subject_of(states), PairsSettings(hour=20))
    assert list(table)[:5] == ["members", "times", "times_expected", "q_value", "kw_together"]
    assert json.loads(table["members"][0]) == ["Tv", "Amp", "Lamp"]
    assert table["times"].tolist() == [states["tv"][:, 20].sum()]
    assert routine_table([], {}).dtypes.equals(table.dtypes)


@pytest.mark.parametrize(("share", "latest"), [(0.4, 900), (0.7, 450)])
def test_a_chain_is_found_in_order_though_its_members_never_share_an_hour(share, latest):
    states, rng = laundry(0, share, latest)
    assert not np.all(list(hourly(states).values()), axis=0).any()
    washes = states["washer"].any(axis=1).sum()
    states["radio"] = running(rng.integers(700, 900, DAYS), 120, rng.random(DAYS) < 0.9)
    [chain] = found_in(states)
    assert (chain.members, chain.is_chain) == (("washer", "dryer", "iron"), True)
    assert (chain.times, chain.delays) == (washes, pytest.approx((130, 90), abs=2))
    assert chain.times_expected < 0.8 * washes
    assert routine_evidence(chain).calendar["times"].sum() == washes
    [coarse] = found_in(hourly(states))
    assert (coarse.members, coarse.delays[0]) == (chain.members, 120)


def test_what_follows_one_member_wherever_it_runs_does_not_join_its_chain():
    states, rng = laundry(1, latest=600)
    states["iron"] |= running(rng.integers(1000, 1200, DAYS), 30, rng.random(DAYS) < 0.6)
    minutes = np.flatnonzero(np.diff(states["iron"].ravel().astype(int)) == -1)
    lamp = np.zeros(DAYS * 1440, bool)
    lamp[minutes[rng.random(len(minutes)) < 0.6, None] + np.arange(100, 120)] = True
    assert sets_in(states | {"lamp": lamp.reshape(DAYS, -1)}) == {frozenset(states)}


def test_an_order_within_the_hour_is_told_only_where_the_data_shows_it():
    rng = np.random.default_rng(0)
    starts, days = 60 * rng.integers(18, 22, DAYS), rng.random(DAYS) < 0.4
    delays = {"lamp": 15, "tv": 0, "amp": 5}
    states = {key: running(starts + each, 40, days) for key, each in delays.items()}
    [fine], [coarse] = found_in(states), found_in(hourly(states))
    assert (fine.members, fine.delays, fine.is_chain) == (CORNER, (5, 10), False)
    assert (coarse.delays, coarse.times) == ((), fine.times)
    any_order = {key: running(starts + rng.integers(20, size=DAYS), 40, days) for key in CORNER}
    assert [each.delays for each in found_in(any_order)] == [()]


@cache
def uk_dale():
    house = real_house("ukdale/house_1_month.csv.gz", "Europe/London")
    return subject_with(house, Activity.of(house))


def test_uk_dale_1_has_its_office_and_its_tv_corner():
    office, corner = all_routines(uk_dale(), DaySelection())
    assert {*office.members} == {"laptop", "lcd_office", "hifi_office"}
    assert {*corner.members} == {"tv", "amp_livingroom", "subwoofer_livingroom", "htpc"}
    assert corner.times == 115 and 21 in corner.usual_hours


def test_it_loses_them_when_its_days_are_shuffled():
    rng = np.random.default_rng(0)
    trials = [with_days_shuffled(uk_dale(), rng) for _ in range(20)]
    assert sum(bool(all_routines(each, DaySelection())) for each in trials) <= 1
