import numpy as np
import pytest

from analytics.associations.cluster_use import ClusterUse, cluster_use
from tests.analytics.associations.hourly import at_hours, hourly_house

STATES = {  # An hour on uses 100 Wh.
    "circuit": at_hours([1, 1, 1, 1, np.nan], 20, 21) + at_hours([1, 0, 0, 0, 0], 7),
    "lamp": at_hours([1, 1, 0, 0, np.nan], 21),
    "idle": at_hours([0] * 5),
}
ALL = np.ones(5, bool)


def test_hours_and_kw_over_the_observed_days():
    use = cluster_use(hourly_house(STATES), ALL, ["circuit", "lamp"])
    assert use == ClusterUse((20, 21), pytest.approx(1.1 / 9), pytest.approx(1.1 / 4))


def test_a_part_is_not_counted_twice():
    house = hourly_house(STATES, part_of={"lamp": "circuit"})
    assert cluster_use(house, ALL, ["circuit", "lamp"]).kwh_a_day == pytest.approx(0.9 / 4)
    assert cluster_use(house, ALL, ["lamp"]).kwh_a_day == pytest.approx(0.2 / 4)


def test_what_is_never_on_in_the_chosen_days():
    house, late = hourly_house(STATES), np.arange(5) > 1
    assert cluster_use(house, late, ["lamp", "idle"]) == ClusterUse((), None, None)
