from itertools import permutations

import numpy as np
import pytest

from analytics.associations.pooling import design_effect
from tests.analytics.associations.hourly import hourly_house


def test_the_effect_is_that_of_shuffling_whole_days():
    starts = np.random.default_rng(0).integers(6, 14, (2, 5, 1))
    x, y = (np.arange(24) >= starts) & (np.arange(24) < starts + 6)
    together = np.array([(x & y[list(order)]).sum(axis=0) for order in permutations(range(5))])
    expected = together.sum(axis=1).var() / together.var(axis=0).sum()
    found = design_effect(hourly_house({"x": x, "y": y}), np.ones(5, bool))
    assert expected > 2
    assert found[0, 1] == pytest.approx(expected, rel=1e-5)
