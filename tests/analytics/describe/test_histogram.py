import numpy as np
import pytest

from analytics.describe.histogram import histogram
from harness.houses import house_of


@pytest.mark.parametrize("threshold", [0, 0.01, 7.3, 90, 1e6])
def test_the_bins_above_the_threshold_hold_exactly_the_minutes_on(threshold):
    watts = np.random.default_rng(0).choice([-2, 0, 7.3, 7.31, 90, 2000], 3000)
    house = house_of({"plug": watts}, threshold_w=threshold)
    found = histogram(house, "plug")
    edges, minutes = found.bins(threshold)
    assert (np.diff(edges) > 0).all()
    assert minutes.sum() == found.known == 3000
    assert found.on_minutes(threshold) == house.usage.on_minutes.sum()
    assert minutes[edges[:-1] >= threshold].sum() == found.on_minutes(threshold)


@pytest.mark.parametrize(("days", "is_sample"), [(400, False), (500, True)])
def test_only_a_long_record_is_sampled(days, is_sample):
    house = house_of({"plug": np.resize([12, 12, 12, 90], days * 1440)}, threshold_w=None)
    found = histogram(house, "plug")
    assert (found.is_sample, found.known < days * 1440) == (is_sample, is_sample)
    assert found.automatic_w == house["plug"].threshold_w
    assert found.on_minutes(found.automatic_w) == found.known / 4
