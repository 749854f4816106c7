import numpy as np
import pytest
from numpy.testing import assert_array_equal

from analytics.model.channels import Gaps
from harness.houses import MONDAY, house_of, minute

_ = np.nan


def plain_watts(plug, mains, gaps):
    """The gap rules, a minute at a time."""

    def held(series, at, reach):
        recent = [value for value in series[max(at - reach, 0) : at + 1] if not np.isnan(value)]
        return recent[-1] if recent and not np.isnan(series[at:]).all() else np.nan

    watts = [held(plug, at, 0 if gaps is Gaps.EXACT else 2) for at in range(len(plug))]
    if gaps is Gaps.OFF_AT_WALL:
        for at in range(*np.flatnonzero(~np.isnan(plug))[[0, -1]]):
            if np.isnan(watts[at]) and not np.isnan(held(mains, at, 2)):
                watts[at] = 0
    return watts


@pytest.mark.parametrize("gaps", Gaps)
@pytest.mark.parametrize("seed", range(5))
def test_any_span_agrees_with_the_plain_rules(gaps, seed):
    rng = np.random.default_rng(seed)
    plug, mains = np.where(rng.random((2, 200)) < 0.25, rng.integers(1, 99, (2, 200)), np.nan)
    start = minute("2024-01-31T22:20Z")
    facts = {"plug": {"gaps": gaps}, "mains": {"kind": "total"}}
    house = house_of({"plug": plug, "mains": mains}, start, facts=facts)
    expected = plain_watts(plug, mains, gaps)
    for first, last in [(0, 200), *np.sort(rng.integers(200, size=(20, 2))).tolist()]:
        assert_array_equal(house.watts("plug", start + first, start + last), expected[first:last])


def test_a_load_before_two_silent_days_lasts_two_more_minutes():
    house = house_of({"heater": [1500, *[_] * 2880, 0]})
    assert house.usage.energy_wh.sum() == 3 * 1500 / 60
    assert house.usage.known_minutes.sum() == 4


def test_an_appliance_is_unknown_outside_its_span_and_the_others_lose_nothing():
    facts = {"late": {"gaps": Gaps.OFF_AT_WALL}, "mains": {"kind": "total"}}
    house = house_of({"mains": [90] * 6, "tv": [1] * 6, "late": [_, _, 7, 7, _, _]}, facts=facts)
    assert_array_equal(house.watts("late", MONDAY, MONDAY + 6), [_, _, 7, 7, _, _])
    assert_array_equal(house.watts("tv", MONDAY, MONDAY + 6), [1] * 6)
