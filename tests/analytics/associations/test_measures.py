import numpy as np
import pytest
from scipy.stats import binomtest

from analytics.associations.measures import interval_over_days, wilson_interval
from analytics.associations.utility import utilities, utility_table
from analytics.model.days import EVERY_DAY
from tests.analytics.associations.hourly import at_hours, hourly_house


@pytest.mark.parametrize(("held", "days"), [(0, 7), (3, 5), (5, 5), (119, 122)])
def test_the_interval_is_wilsons(held, days):
    expected = binomtest(held, days).proportion_ci(method="wilson")
    assert wilson_interval(held, days) == pytest.approx(tuple(expected))


def test_utilities_by_hand():
    states = {
        "x": at_hours([1, 1, 1, 1, 0, np.nan], 8),
        "y": at_hours([1, 1, 0, 0] + [np.nan] * 2, 8),
    }
    found = utilities(hourly_house(states), EVERY_DAY)
    table = utility_table(found, {"x": "X", "y": "Y"}).set_index(["appliance", "hour"])
    assert table.loc["Y", 8].to_dict() == pytest.approx(
        {"days": 5, "days_observed": 4, "iu": 2, "eu": 0.4, "u": 0.8, "twu": 3.2, "ftu": 0.125}
    )
    assert table.loc[("X", 9), ["iu", "eu", "u", "twu", "ftu"]].tolist() == [0] * 5
    assert found.share_on[8].tolist() == [0.8, 0.5]


@pytest.mark.parametrize("agreement", [0, 0.5, 1])
def test_the_interval_covers_the_truth_however_much_a_days_hours_agree(agreement):
    rng, truth = np.random.default_rng(0), 0.8
    trials = rng.integers(0, 12, (500, 40))
    whole_days = trials * (rng.random(trials.shape) < truth)
    held = np.where(rng.random(trials.shape) < agreement, whole_days, rng.binomial(trials, truth))
    low, high = np.array([*map(interval_over_days, held, trials, strict=True)]).T
    assert np.mean((low <= truth) & (truth <= high)) > 0.93
