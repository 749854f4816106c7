from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.cluster import hierarchy

from analytics.analyses.clusters import ClustersSettings, clustering
from analytics.analyses.subject import Subject
from analytics.associations.clusters import cluster
from analytics.associations.counts import mine
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.presets import Measure
from analytics.associations.stability import block_distances, resample
from analytics.model.days import EVERY_DAY
from tests.analytics.associations.hourly import at_hours, hourly_house, random_house


def assert_same_distances(found, tree, keys):
    rows = [keys.index(key) for key in tree.leaves]
    np.fill_diagonal(found, 0)
    assert found[rows][:, rows] == pytest.approx(tree.distances, abs=1e-5)


def stabilities(states, **settings):
    found = clustering(Subject(hourly_house(states), {}), ClustersSettings(away=True, **settings))
    return {"+".join(sorted(each.cluster.members)): each.stability for each in found.described}


@pytest.mark.parametrize("measure", get_args(Measure))
def test_each_block_drawn_once_is_the_record_itself(measure):
    house = random_house(3, 60, appliances=6)
    pairs = mine_pairs(house, EVERY_DAY, mine(house, EVERY_DAY)) if measure == "linked" else None
    found = block_distances(house, np.array_split(np.arange(60), 9), measure, pairs)(np.ones(9))
    assert_same_distances(found, cluster(house, EVERY_DAY, measure), house.usage.keys)


@pytest.mark.parametrize("measure", ["ftu", "rhythm", "together"])
def test_weights_equal_a_record_with_those_days_repeated(measure):
    house, drawn = random_house(3, 60, appliances=6), np.array([2, 0, 1, 3, 0, 0])
    blocks = np.array_split(np.arange(60), 6)
    days = np.repeat(blocks, drawn, axis=0).ravel()
    tables = {name: table[:, days] for name, table in house.usage.tables.items()}
    repeated = replace(house, usage=replace(house.usage, **tables))
    found = block_distances(house, blocks, measure, None)(drawn)
    assert_same_distances(found, cluster(repeated, EVERY_DAY, measure), house.usage.keys)


def test_stability_equals_a_plain_count_over_the_trees():
    house = random_house(5, 30, appliances=9)
    cut = cluster(house, EVERY_DAY, "together").cut_into(4)
    resamples = resample(house, EVERY_DAY, "together", "average", None)
    keys, hits = np.array(resamples.keys), np.zeros(4)
    for joins, heights in zip(resamples.joins, resamples.heights, strict=True):
        tree = np.column_stack([joins, heights, np.full(8, 2)])
        labels = hierarchy.fcluster(tree, cut.height, "distance")
        again = [set(keys[labels == each]) for each in set(labels)]
        for at, members in enumerate(set(each.members) for each in cut.clusters):
            hits[at] += any(len(members & each) / len(members | each) >= 0.75 for each in again)
    assert 0 < hits.min() < 100
    assert resamples.stability(cut, by_height=True) == pytest.approx(hits / 100)


def test_a_habit_is_stable_and_what_one_day_made_is_not():
    film = at_hours(np.random.default_rng(0).random(50) < 0.5, 20, 21)
    once = at_hours(np.arange(50) == 9, 3)
    states = {"tv": film, "amp": film, "drill": once, "saw": once}
    found = stabilities(states, measure="together", cut=0.5)
    # A given day is in a resample with a chance of 1 − (49 / 50)⁵⁰.
    assert found == {"amp+tv": 1, "drill+saw": pytest.approx(0.636, abs=0.12)}
    assert found == stabilities(states, measure="together", cut=0.5)
    assert stabilities(states) == {"amp+tv": 1, "drill": 1, "saw": 1}


def test_a_cluster_that_only_a_tie_made_is_unstable():
    found = stabilities({f"a{hour}": at_hours([1] * 20, hour) for hour in range(6)}, k=5)
    [share] = [share for members, share in found.items() if "+" in members]
    assert share < 0.2


def test_a_few_days_say_nothing():
    assert stabilities({"a": at_hours([1] * 6, 7), "b": at_hours([1] * 6, 8)}) == dict.fromkeys(
        "ab"
    )
