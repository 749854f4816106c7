import numpy as np
import pytest

from analytics.events.baselines import kriging
from analytics.events.baselines.kriging import Kriging, day_covariance
from analytics.events.baselines.weather import Weather


@pytest.mark.parametrize("length", [1, 2, 3])
def test_leaving_days_out_matches_a_plain_fit_without_them(length):
    rng = np.random.default_rng(0)
    kw, weather = rng.gamma(4, size=(30, 24)), Weather.of(rng.normal(8, 6, (30, 24)))
    kw[[3, 11]] = kw[rng.random(kw.shape) < 0.1] = np.nan
    shared = day_covariance(range(30), weather)
    runs = Kriging.fit(kw, shared, weather, signal=0.4, lags=3).left_out(length)
    for hour in (0, 9, 17):
        degrees, load = weather.features[:, hour], kw[:, hour] - np.nanmean(kw[:, hour])
        covariance = 0.4 * (shared + kriging.PER_DEGREE * degrees @ degrees.T) + kriging.MEAN
        for first in range(31 - length):
            out = np.arange(first, first + length)
            rest = np.setdiff1d(np.flatnonzero(~np.isnan(load)), out)
            weights = np.linalg.solve(covariance[rest][:, rest] + np.eye(len(rest)), load[rest])
            plain = np.nanmean(kw[:, hour]) + covariance[out][:, rest] @ weights
            assert runs[out[-1], :, hour] == pytest.approx(plain, abs=1e-3)


def test_the_joint_doubt_of_unlearnt_days_matches_a_plain_posterior():
    rng = np.random.default_rng(0)
    kw, weather = rng.gamma(4, size=(30, 24)), Weather.of(rng.normal(8, 6, (30, 24)))
    kw[out := np.array([3, 4, 11])] = kw[7, 9] = np.nan
    shared, degrees = day_covariance(range(30), weather), weather.features[:, 9]
    prior = 0.4 * (shared + kriging.PER_DEGREE * degrees @ degrees.T) + kriging.MEAN
    rest = np.flatnonzero(~np.isnan(kw[:, 9]))
    explained = prior[:, rest] @ np.linalg.solve(prior[rest][:, rest] + np.eye(26), prior[rest])
    found = Kriging.fit(kw, shared, weather, signal=0.4, lags=2).joint_doubt(3, out[1:], 9)
    assert found == pytest.approx((prior - explained)[3, out[1:]], abs=1e-3)
