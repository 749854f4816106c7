import json
from datetime import date
from itertools import combinations
from math import dist, hypot
from statistics import mean
from typing import get_args

import numpy as np
import pytest

from analytics.analyses.clusters import ClustersSettings, clustering
from analytics.analyses.subject import Subject
from analytics.associations.clusters import cluster, merge_table
from analytics.associations.counts import mine
from analytics.associations.network import network_order, ring
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.pairs.table import LINKED, Pairs
from analytics.associations.presets import Linkage, Measure
from analytics.model.days import EVERY_DAY, DaySelection
from analytics.model.house import Role
from harness.houses import real_house
from tests.analytics.associations.hourly import at_hours, hourly_house, random_house


def plain_distance(house, measure, x, y):
    on, observed = house.usage.on, house.usage.observed
    x, y = house.usage.keys.index(x), house.usage.keys.index(y)
    iu = on.sum(axis=1)
    if measure == "ftu":
        return dist((iu[x] / iu.max(axis=0)) ** 3, (iu[y] / iu.max(axis=0)) ** 3)
    if measure == "rhythm":
        return 1 - np.corrcoef(iu / observed.sum(axis=1))[x, y]
    return 1 - (on[x] & on[y]).sum() / ((on[x] | on[y]) & observed[x] & observed[y]).sum()


def groups(cut):
    return {frozenset(each.members) for each in cut.clusters}


@pytest.mark.parametrize("linkage", get_args(Linkage))
@pytest.mark.parametrize("measure", ["ftu", "rhythm", "together"])
def test_merges_cuts_and_silhouettes_equal_a_plain_implementation(measure, linkage):
    house = random_house(3, 60, appliances=8)
    keys, tree = house.usage.keys, cluster(house, EVERY_DAY, measure, linkage)
    apart = {(x, y): plain_distance(house, measure, x, y) for x in keys for y in keys}
    link = {"average": mean, "single": min, "complete": max}[linkage]
    left, scores = {frozenset([key]) for key in keys}, {}

    def between(pair):
        return link(apart[x, y] for x in pair[0] for y in pair[1])

    def silhouette(x, own):
        within = mean(apart[x, y] for y in own - {x})
        nearest = min(mean(apart[x, y] for y in other) for other in left - {own})
        return (nearest - within) / max(nearest, within)

    for merge in tree.merges:
        closest = min(combinations(left, 2), key=between)
        left = left - set(closest) | {closest[0] | closest[1]}
        assert merge.height == pytest.approx(between(closest))
        assert set(merge.members) == closest[0] | closest[1]
        cut = tree.cut_into(len(left))
        assert groups(cut) == groups(tree.cut(merge.height)) == groups(tree.cut(cut.height)) == left
        if len(left) > 1:
            score = sum(silhouette(x, own) for own in left if len(own) > 1 for x in own) / 8
            assert cut.silhouette == pytest.approx(score)
            scores[len(left)] = sum(len(own) > 1 for own in left) > 1, score
    assert len(left) == 1
    assert len(tree.suggested_cut().clusters) == max(scores, key=scores.get)


def test_brackets_stand_on_leaves_or_on_lower_brackets():
    tree = cluster(random_house(1, 40, appliances=9), EVERY_DAY, "ftu")
    free = {(0, place): (key,) for place, key in enumerate(tree.leaves)}
    for merge in tree.merges:
        feet = [free.pop((merge.heights[at], merge.places[at])) for at in (0, 3)]
        assert merge.members == feet[0] + feet[1]
        free[merge.height, (merge.places[0] + merge.places[3]) / 2] = merge.members
    assert list(free.values()) == [tree.leaves]


@pytest.fixture(scope="module")
def two_corners():
    days = np.arange(20)
    return hourly_house(
        {
            "tv": at_hours(days < 20, 21),
            "kettle": at_hours(days < 20, 7),
            "amp": at_hours(days < 18, 21),
            "toaster": at_hours(days < 16, 7),
            "mains": np.ones((20, 24)),
        },
        roles={"mains": Role.MAINS},
    )


def test_a_cut_gives_cards_and_branch_colours(two_corners):
    tree = cluster(two_corners, EVERY_DAY, "together")
    cut = tree.suggested_cut()
    assert groups(cut) == {frozenset({"tv", "amp"}), frozenset({"kettle", "toaster"})}
    evening, morning = (cut.clusters[at] for at in cut.branches[:2])
    assert (evening.profile[21], morning.profile[7], cut.branches[2]) == (0.95, 0.9, None)
    assert [len(tree.cut(height).clusters) for height in (0.099, 0.1, 0.2, 1)] == [4, 3, 2, 1]
    assert [len(tree.cut_into(k).clusters) for k in (0, 1, 4, 9)] == [1, 1, 4, 4]


def test_the_table_lists_names_as_json(two_corners):
    names = {"tv": 'TV "55"', "amp": "Verstärker, alt", "kettle": "k", "toaster": "t"}
    table = merge_table(cluster(two_corners, EVERY_DAY, "together"), names)
    assert table.height.tolist() == [0.1, 0.2, 1]
    assert json.loads(table.members[0]) == ['TV "55"', "Verstärker, alt"]


def test_the_network_puts_companions_side_by_side(two_corners):
    nodes = {node.key: (node.x, node.y) for node in ring(network_order(two_corners))}
    assert [hypot(*at) for at in nodes.values()] == pytest.approx([1] * 4)
    for x, y in (("tv", "amp"), ("kettle", "toaster")):
        assert dist(nodes[x], nodes[y]) == pytest.approx(1)


@pytest.mark.parametrize("measure", get_args(Measure))
@pytest.mark.parametrize("appliances", [1, 2, 3])
@pytest.mark.parametrize("days", [EVERY_DAY, DaySelection(end=date(1999, 1, 1))])
def test_few_appliances_or_no_days(measure, appliances, days):
    tree = cluster(random_house(0, 20, appliances), days, measure)
    assert len(merge_table(tree, {key: key for key in tree.leaves})) == appliances - 1
    for cut in (tree.suggested_cut(), tree.cut(0), tree.cut_into(2)):
        assert tuple(key for each in cut.clusters for key in each.members) == tree.leaves
        assert np.isfinite(cut.height)


def test_tied_merges_are_parted_by_number_but_not_by_height():
    tree = cluster(hourly_house(dict.fromkeys("abcd", at_hours([1] * 5, 8))), EVERY_DAY, "ftu")
    assert len(tree.cut(0).clusters) == len(tree.suggested_cut().clusters) == 1
    assert len(tree.cut_into(3).clusters) == 3
    assert [tree.cut_into(k).parts_a_tie for k in (1, 2, 3, 4)] == [False, True, True, True]


@pytest.mark.parametrize("measure", get_args(Measure))
@pytest.mark.parametrize("seed", range(4))
def test_a_stated_height_gives_the_stated_number(measure, seed):
    tree = cluster(random_house(seed, 20, appliances=25), EVERY_DAY, measure)
    for k in range(1, 26):
        cut = tree.cut_into(k)
        assert len(cut.clusters) == k
        assert (len(tree.cut(tree.rounded(cut.height)).clusters) != k) == cut.parts_a_tie


def test_links_group_what_runs_together_and_not_what_shares_a_clock():
    rng = np.random.default_rng(0)
    film, other = rng.random((2, 84)) < 0.5
    rare = {f"rare{hour}": at_hours(rng.random(84) < 0.1, hour) for hour in (3, 9, 15)}
    states = {"tv": at_hours(film, 20, 21), "amp": at_hours(film, 20), **rare}
    house = hourly_house(states | {"lamp": at_hours(other, 20, 21), "fridge": np.ones((84, 24))})
    tree = cluster(house, EVERY_DAY, "linked")
    cut = tree.suggested_cut()
    assert {each for each in groups(cut) if len(each) > 1} == {frozenset({"tv", "amp"})}
    assert set(tree.leaves[:2]) == {"tv", "amp"}
    [size] = Pairs.passing(mine_pairs(house, EVERY_DAY, mine(house, EVERY_DAY)), LINKED).size
    assert [each.height for each in tree.merges] == pytest.approx([1 - size, *[1] * 5])


def test_rhythm_skips_unobserved_hours_and_puts_flat_profiles_at_one():
    partial = at_hours([1, 0, 0], 8)
    partial[:, 12:] = np.nan
    third = at_hours([1, 0, 0], *range(24))
    states = {"full": at_hours([1, 1, 1], 8, 20), "partial": partial, "flat": third, "too": third}
    tree = cluster(hourly_house(states), EVERY_DAY, "rhythm")
    assert set(tree.merges[0].members) == {"full", "partial"}
    assert [merge.height for merge in tree.merges] == [0, 1, 1]


def test_groups_are_numbered_first():
    rare = {f"rare{hour}": at_hours([1] + [0] * 9, hour) for hour in (3, 9, 15)}
    cut = cluster(hourly_house({"fridge": np.ones((10, 24)), **rare}), EVERY_DAY, "ftu").cut_into(2)
    sizes = [len(each.members) for each in cut.clusters]
    assert sorted(zip(cut.numbers, sizes, strict=True)) == [(1, 3), (2, 1)]


def test_a_group_of_weak_links_is_called_weak():
    house = real_house("refit/house_3_hourly.csv.gz")
    subject = Subject(house, {each.key: each.name for each in house.appliances})
    found = clustering(subject, ClustersSettings()).described
    weak = {frozenset(each.cluster.members): each.is_weak for each in found if each.is_group}
    assert weak.pop(frozenset({"kettle", "television"}))
    assert list(weak.values()) == [False, False]
