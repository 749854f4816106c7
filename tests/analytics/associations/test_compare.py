from datetime import date

import numpy as np
import pytest

from analytics.associations.compare import REAL_CHANGES, Change, compare
from analytics.associations.presets import PRESETS
from analytics.associations.rules import mine
from analytics.model.days import EVERY_DAY, DaySelection
from tests.analytics.associations.hourly import at_hours, hourly_house, random_house, row_of

DEFAULT = PRESETS["default"].limits
FIRST_HALF = DaySelection(end=date(2024, 6, 30), away=True)
SECOND_HALF = DaySelection(start=date(2024, 7, 1), away=True)


def habit(used, followed, days=(182, 182), seed=0):
    """In each of two periods: x's share of the days, and how often y is on with it."""
    draws = np.random.default_rng(seed).random((2, sum(days)))
    x = draws[0] < np.repeat(used, days)
    return {"x": at_hours(x, 8), "y": at_hours(x & (draws[1] < np.repeat(followed, days)), 8)}


def change_between_halves(states):
    house = hourly_house(states)
    return row_of(compare(mine(house, FIRST_HALF), mine(house, SECOND_HALF), DEFAULT), "x", "y")


@pytest.mark.parametrize(
    ("used", "followed", "change"),
    [
        ((0.5, 0.5), (0.2, 0.9), Change.APPEARED),
        ((0.5, 0.5), (0.9, 0.2), Change.WENT),
        ((0.5, 0), (0.9, 0.9), Change.WENT),
        ((0.6, 0.6), (0.85, 1), Change.STRONGER),
        ((0.6, 0.6), (1, 0.85), Change.WEAKER),
        ((0.2, 0.6), (1, 1), Change.MORE_OFTEN),
        ((0.6, 0.2), (1, 1), Change.LESS_OFTEN),
        ((0.5, 0.5), (0.9, 0.9), Change.SAME),
    ],
)
def test_changes_between_two_periods(used, followed, change):
    assert change_between_halves(habit(used, followed)).change == change


def test_a_rule_that_always_held_has_not_appeared_because_it_now_passes_a_limit():
    states = habit((0.2, 0.6), (1, 1))
    states["y"][:182] = at_hours(np.ones(182), 8)  # on every day, so that the lift is 1
    row = change_between_halves(states)
    assert (row.change, row.passes_before, row.passes_after) == (Change.MORE_OFTEN, False, True)


@pytest.mark.parametrize(("days_left", "change"), [(0, Change.NO_DATA), (6, Change.UNCLEAR)])
def test_a_rule_has_not_gone_because_its_meter_has(days_left, change):
    states = habit((0.5, 0.5), (1, 1))
    states["y"][182 + days_left :] = np.nan
    row = change_between_halves(states)
    assert (row.change, row.passes_before, row.passes_after) == (change, True, False)


def test_a_steady_habit_near_a_limit_seldom_seems_to_change():
    changes = []
    for seed in range(40):
        house = hourly_house(habit((0.5, 0.5), (0.75, 0.75), seed=seed))
        changes += list(compare(mine(house, FIRST_HALF), mine(house, SECOND_HALF), DEFAULT).change)
    assert changes.count(Change.UNCLEAR) >= 10
    assert sum(change in REAL_CHANGES for change in changes) <= 4


def test_an_append_is_judged_by_its_own_days_and_may_add_appliances():
    states = habit((0.5, 0.5), (1, 0), days=(700, 10))
    before = hourly_house({key: each[:700] for key, each in states.items()})
    after = hourly_house({"added": states["x"]} | states)
    table = compare(mine(before, EVERY_DAY), mine(after, EVERY_DAY), DEFAULT)
    weaker = row_of(table, "x", "y")
    assert (weaker.change, weaker.confidence_before) == (Change.WEAKER, 1)
    assert weaker.confidence_after > 0.97
    assert row_of(table, "added", "x").change == Change.NO_DATA


def test_nothing_differs_from_itself():
    counts = mine(random_house(0, 130), EVERY_DAY)
    assert set(compare(counts, counts, DEFAULT).change) == {Change.SAME}


def test_two_empty_periods_give_an_empty_table():
    counts = mine(random_house(0, 30), DaySelection(end=date(1999, 1, 1)))
    assert compare(counts, counts, DEFAULT).empty
